"""The interface between flowtap and whatever it drives. It is public: see docs/reference/drivers.md."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from flowtap.actions import AppAction, ClearCookies, SetCookies, TypingMode
from flowtap.errors import DeviceError, FlowError, InputInDoubt, StepFailed
from flowtap.results import DeviceInfo
from flowtap.screen import Screen
from flowtap.screen.tree import Node, Point

__all__ = [
    "DeviceError",
    "DeviceInfo",
    "Driver",
    "Hover",
    "Incident",
    "InputInDoubt",
    "Node",
    "Press",
    "Screen",
    "Spread",
    "StepFailed",
    "Stroke",
]


@dataclass(frozen=True)
class Press:
    point: Point
    hold_ms: int = 0  # 0 is a plain tap
    double: bool = False
    secondary: bool = False  # the mouse's right button


@dataclass(frozen=True)
class Hover:
    point: Point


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


Gesture = Press | Hover | Stroke | Spread


@dataclass(frozen=True)
class Incident:
    kind: Literal["crash", "hang"]
    package: str
    log: str


class Driver(ABC):
    """One device. Raise StepFailed when the app is at fault, and DeviceError when the device is."""

    platform = "app"  # as in a prompt's "one step of an Android test"
    touch_slop_dp = 8  # how much of a stroke is ignored before a list follows the finger
    marks_passwords = True  # False if a password field may show itself to be one only once it has text

    @abstractmethod
    def read(self) -> Screen:
        """The screen as it is now, never an older one. It may be called from a second thread."""

    @abstractmethod
    def screenshot(self) -> bytes:
        """A PNG or JPEG in the coordinates of the tree. It may be called from a second thread."""

    @abstractmethod
    def touch(self, gesture: Gesture) -> None:
        """Send the gesture at most once. Raise InputInDoubt if it may or may not have arrived."""

    @abstractmethod
    def type_text(self, text: str, mode: TypingMode, delay_ms: int | None = None) -> bool:
        """Type in the focused field and read it back. Returns False if it cannot be read back."""

    def info(self) -> DeviceInfo:
        return DeviceInfo(serial=type(self).__name__)

    def now(self) -> datetime:
        """The date and time that the device's apps show, with no time zone. By default, this computer's."""
        return datetime.now()

    def press(self, key: str) -> None:
        """Press a key, by its name in `actions.KEYS`."""
        raise FlowError("this driver cannot press keys: it has no press method")

    def hide_keyboard(self) -> None:
        """Hide the soft keyboard, if there is one, without leaving the screen."""
        return

    def has_unseen_keyboard(self) -> bool:
        """Whether a soft keyboard is showing that `read` cannot report."""
        return False

    def manage(self, action: AppAction) -> str:
        """Launch, stop, install, uninstall, clear or grant. Returns the package concerned, where it is known."""
        raise FlowError("this driver cannot launch, stop or prepare apps: it has no manage method")

    def shell(self, command: str, timeout_s: float) -> str:
        """Run a flow's own command and return its output. A command that fails raises StepFailed."""
        raise FlowError("this driver cannot run commands: it has no shell method")

    def evaluate(self, script: str) -> Any:
        """Run a flow's own JavaScript and return its value. A script that throws raises StepFailed."""
        raise FlowError("this driver cannot run scripts: it has no evaluate method")

    def request(self, method: str, endpoint: str, data: Any) -> Any:
        """Send a flow's own request to the device's automation server, once, and return the whole reply."""
        raise FlowError("this driver cannot send requests: it has no request method")

    def offer_files(self, files: Sequence[Path], folder: Path | None) -> bool:
        """Give `files` to any file chooser from now on, or else list `folder` in it. Returns if the last were taken."""
        raise FlowError("this driver cannot choose files: it has no offer_files method")

    def save_state(self, name: str, app: str) -> Any:
        """What `restore_state` will need. It is called before a flow first sets a state."""
        raise DeviceError(f"this driver cannot set {name}: it has no save_state method")

    def set_state(self, name: str, value: str, app: str) -> None:
        """Set a state such as "network", and read it back. `app` is the one under test, if that is known."""
        raise DeviceError(f"this driver cannot set {name}: it has no set_state method")

    def restore_state(self, name: str, saved: Any) -> None:
        """Put a state back, also after a stop."""
        raise DeviceError(f"this driver cannot put {name} back: it has no restore_state method")

    def push_file(self, file: Path, to: str) -> str:
        """Copy a file to the device, by default to where its kind belongs. Returns its path there."""
        raise FlowError("this driver cannot take files: it has no push_file method")

    def change_cookies(self, action: SetCookies | ClearCookies) -> None:
        raise FlowError("this driver has no cookies: it has no change_cookies method")

    def reveal(self, node: Node) -> bool:
        """Scroll a node of the last reading into view. Returns False if only strokes can do that."""
        return False

    def focus(self, node: Node) -> bool:
        """Give a node of the last reading the focus. Returns False if only a tap can do that."""
        return False

    def take_toast(self) -> str | None:
        """The last toast since the previous call."""
        return None

    def shows_unread_toast(self) -> bool:
        """Whether a toast is showing that `take_toast` cannot report. It may hold a secret."""
        return False

    def why_no_toasts(self) -> str:
        """What keeps `take_toast` from seeing toasts at present, if anything. Steps about one are then refused."""
        return ""

    def silent_server(self) -> str:
        """The address of the app's own server, if that has stopped answering. The app is then not to blame."""
        return ""

    def resumed_app(self) -> str:
        """The package that the last launch may only have brought to the front, where it was left. Else empty."""
        return ""

    def take_incidents(self) -> list[Incident]:
        """Crashes and hangs of any app since the previous call."""
        return []

    def diagnose(self, package: str) -> tuple[str, str]:
        """An app's version and the recent device log, for a failure. Empty where they cannot be had."""
        return "", ""

    def reads_when_idle(self) -> bool:
        """Whether `read` itself waits for a still screen, so that one reading is enough."""
        return False

    def has_mouse(self) -> bool:
        """Whether a pointer arrives on a target before it is pressed."""
        return False

    def is_system_app(self, package: str) -> bool:
        """Whether the package belongs to the platform, and so is never the app under test."""
        return False

    def may_change_screen(self, command: str) -> bool:
        """Whether the effect of this shell command is worth waiting for."""
        return True

    def close(self) -> None:
        """Free the device and restore its settings. Never raises."""
        return
