"""All that the engine asks of a device. Every call has a deadline, and trouble raises DeviceError."""

from dataclasses import dataclass
from typing import Literal, Protocol

from flowtap.actions import AppAction, TypingMode
from flowtap.results import DeviceInfo
from flowtap.screen import Screen
from flowtap.screen.tree import Point


@dataclass(frozen=True)
class Press:
    point: Point
    hold_ms: int = 0  # 0 is a plain tap
    double: bool = False


@dataclass(frozen=True)
class Stroke:
    start: Point
    end: Point
    duration_ms: int = 300
    style: Literal["swipe", "scroll", "drag"] = "swipe"  # a scroll ends without a fling; a drag holds first


@dataclass(frozen=True)
class Spread:
    """Two fingers either side of a centre, moving from one distance apart to another."""

    centre: Point
    start_gap: int
    end_gap: int
    duration_ms: int


Gesture = Press | Stroke | Spread


@dataclass(frozen=True)
class Incident:
    kind: Literal["crash", "hang"]
    package: str
    log: str


class Device(Protocol):
    """Only `read` and `screenshot` may be called from a second thread."""

    def info(self) -> DeviceInfo: ...

    def read(self) -> Screen:
        """The screen as it is now, never an older one."""

    def screenshot(self) -> bytes:
        """PNG or JPEG, in the orientation of the screen."""

    def touch(self, gesture: Gesture) -> None:
        """Sent at most once, whatever goes wrong."""

    def press(self, key: str) -> None:
        """A name in KEY_CODES."""

    def type_text(self, text: str, mode: TypingMode, delay_ms: int | None = None) -> bool:
        """Type at the focus, read back, and correct once. StepFailed gives both values; False means unchecked."""

    def hide_keyboard(self) -> None:
        """Never leaves the screen."""

    def manage(self, action: AppAction) -> str:
        """Launch, stop, install, clear or grant. Returns the package concerned, where it is known."""

    def shell(self, command: str, timeout_s: float) -> str:
        """A flow's own command. Returns stdout; a failing exit code or any stderr raises StepFailed."""

    def take_toast(self) -> str | None:
        """The last toast since the previous call."""

    def take_incidents(self) -> list[Incident]:
        """Crashes and hangs of any app since the previous call."""

    def diagnose(self, package: str) -> tuple[str, str]:
        """An app's version and the recent device log, for a failure. Empty where they cannot be had."""

    def close(self) -> None:
        """Stop the reader and restore settings. Never raises."""
