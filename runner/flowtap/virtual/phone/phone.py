"""The phone as a person or a debugging bridge meets it."""

from __future__ import annotations

import io
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from operator import attrgetter
from time import monotonic
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from flowtap.virtual.apps.browser import Browser
from flowtap.virtual.apps.game import Game
from flowtap.virtual.apps.lab import Lab
from flowtap.virtual.apps.settings import Settings
from flowtap.virtual.apps.shop import Shop
from flowtap.virtual.apps.sideloaded import Placeholder, sideloaded
from flowtap.virtual.apps.switches import Switches
from flowtap.virtual.phone.conditions import Conditions
from flowtap.virtual.phone.display import Display, Frame
from flowtap.virtual.phone.system import Incident, System, Toast
from flowtap.virtual.phone.touchscreen import Touchscreen
from flowtap.virtual.ui.app import App
from flowtap.virtual.ui.gestures import LONG_PRESS, Touch
from flowtap.virtual.ui.nodes import ViewNode, Window

if TYPE_CHECKING:
    from PIL.Image import Image

T = TypeVar("T")
AppT = TypeVar("AppT", bound=App)

_SWIPE_STEPS = 20


class _Reading(Generic[T]):
    """An attribute of one of the phone's parts, as it stands now."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __get__(self, phone: Phone, owner: object = None) -> T:
        with phone._reading():
            value: T = attrgetter(self._path)(phone)
            return value


class _Setting(_Reading[T]):
    def __set__(self, phone: Phone, value: T) -> None:
        part, _, name = self._path.rpartition(".")
        with phone._changing():
            setattr(attrgetter(part)(phone), name, value)


class Phone:
    """Safe to share between threads. It never sleeps; times are seconds, and points are pixels as now rotated."""

    transition_time = _Setting[float]("_system.timings.transition")
    launch_time = _Setting[float]("_system.timings.launch")
    keyboard_delay = _Setting[float]("_system.timings.keyboard")
    rotation = _Setting[int]("_display.rotation")
    clipboard = _Setting[str]("_system.clipboard")
    paste_delay = _Setting[float]("_system.timings.paste")
    awake = _Setting[bool]("_system.awake")
    locked = _Setting[bool]("_system.locked")

    display_size = _Reading[tuple[int, int]]("_display.rotated_size")
    conditions = _Reading[Conditions]("_system.conditions")
    busy = _Reading[bool]("_display.busy")
    keyboard_shown = _Reading[bool]("_system.keyboard_shown")
    foreground = _Reading[str]("_system.foreground.package")
    toasts = _Reading[list[Toast]]("_system.toasts")
    visible_toast = _Reading[str]("_system.visible_toast")
    incidents = _Reading[list[Incident]]("_system.incidents")
    taps = _Reading[list[tuple[int, int]]]("_touchscreen.taps")

    def __init__(
        self,
        changes: Iterable[str] = (),
        bugs: Iterable[str] = (),
        data_seed: int = 0,
        *,
        start: str | None = Shop.package,
        size: tuple[int, int] = (1080, 2400),
        density: int = 420,
        clock: Callable[[], float] = monotonic,
        today: date = date(2027, 3, 9),
    ) -> None:
        switches = Switches(changes, bugs)
        self.size, self.density = switches.display or (size, density)
        self._lock = threading.RLock()
        self._system = System(switches, data_seed, clock, today)
        self._display = Display(self._system, self.size, self.density)
        self._touchscreen = Touchscreen(self._system, self._display)
        if start:
            self._system.launch(self._system.apps[start])
        self._system.navigated_at = float("-inf")

    @contextmanager
    def _reading(self) -> Iterator[System]:
        with self._lock:
            self._system.catch_up()
            yield self._system

    @contextmanager
    def _changing(self) -> Iterator[System]:
        with self._reading() as system:
            yield system
            system.revision += 1

    def time(self) -> float:
        """Seconds since 1970, by the phone's own calendar."""
        return self._system.time

    # Looking

    def _frame(self) -> Frame:
        with self._reading():
            return self._display.frame()

    def windows(self) -> tuple[Window, ...]:
        """From the bottom up. The same tuple comes back until something changes."""
        return self._frame().windows

    def active_window(self) -> Window:
        return self._frame().active

    def focused_field(self) -> ViewNode | None:
        return next((node for node in self.active_window().root.walk() if node.focused), None)

    def find(self, label: str) -> ViewNode:
        """The first view drawn in the active window with this text, description or id."""
        for node in self.active_window().root.walk_drawn():
            if label in (node.text, node.content_desc, node.resource_id.rpartition("/")[2]):
                return node
        raise LookupError(f"nothing on the screen is called {label!r}")

    def screenshot(self) -> Image:
        return self._painted(self._frame()).copy()

    def png(self) -> bytes:
        return self._encoded("PNG", "compress_level", 1)

    def jpeg(self, quality: int = 80) -> bytes:
        return self._encoded("JPEG", "quality", quality)

    def _painted(self, frame: Frame) -> Image:
        from flowtap.virtual.ui.painting import paint  # Pillow is slow to import

        if frame.image is None:
            windows = frame.drawn if frame.lit else ()
            frame.image = paint(frame.size, self._display.scale, windows, frame.toast)
        return frame.image

    def _encoded(self, kind: str, option: str, value: int) -> bytes:
        frame = self._frame()
        if (kind, value) not in frame.encoded:
            buffer = io.BytesIO()
            options: dict[str, Any] = {option: value}
            self._painted(frame).copy().save(buffer, kind, **options)  # saving writes to the image's attributes
            frame.encoded[kind, value] = buffer.getvalue()
        return frame.encoded[kind, value]

    # Touching and typing

    def touch(self, path: Sequence[Touch]) -> None:
        """One finger's whole path, from coming down to lifting."""
        with self._changing():
            self._touchscreen.down(path[0])
            for touch in path[1:-1]:
                self._touchscreen.move(touch)
            self._touchscreen.up(path[-1])

    def pointer(self, action: Literal["down", "move", "up"], x: float, y: float) -> None:
        """One event of a path that is timed by the clock."""
        with self._changing() as system:
            getattr(self._touchscreen, action)(Touch(x, y, system.now))

    def tap(self, x: float, y: float, duration: float = 0) -> None:
        self.touch([Touch(x, y, 0), Touch(x, y, duration)])

    def swipe(self, x1: float, y1: float, x2: float, y2: float, duration: float = 0.3) -> None:
        shares = (step / _SWIPE_STEPS for step in range(_SWIPE_STEPS + 1))
        self.touch([Touch(x1 + (x2 - x1) * share, y1 + (y2 - y1) * share, duration * share) for share in shares])

    def drag(self, x1: float, y1: float, x2: float, y2: float) -> None:
        self.touch([Touch(x1, y1, 0), Touch(x2, y2, LONG_PRESS + 1)])

    def pinch(self, x: float, y: float, scale: float) -> None:
        with self._changing():
            self._touchscreen.pinch(x, y, scale)

    def key(self, code: int, ctrl: bool = False, delay: float = 0) -> None:
        with self._changing() as system:
            system.after(delay, lambda: self._display.keys.press(code, ctrl))

    def type_text(self, text: str) -> None:
        with self._changing():
            self._display.keys.type_text(text)

    def set_text(self, text: str) -> bool:
        """Replaces the focused field's value. False if no field has the focus."""
        with self._changing() as system:
            if system.focus:
                system.focus.set(text)
            return system.focus is not None

    # Apps

    @property
    def packages(self) -> list[str]:
        with self._reading() as system:
            return list(system.apps)

    @property
    def component(self) -> str:
        with self._reading() as system:
            return f"{system.foreground.package}/{system.foreground.activity}"

    def app(self, package: str) -> App:
        with self._reading() as system:
            return system.apps[package]

    def pid(self, package: str) -> int | None:
        with self._reading() as system:
            return system.apps[package].pid if package in system.apps else None

    def launch(self, package: str, other_activity: bool = False) -> bool:
        with self._changing() as system:
            if app := system.apps.get(package):
                system.launch(app)
                if other_activity:
                    app.open(Placeholder(app))
            return app is not None

    def open_url(self, url: str) -> bool:
        with self._changing() as system:
            return any(app.open_url(url) for app in system.apps.values())

    def force_stop(self, package: str) -> None:
        with self._changing() as system:
            if package in system.apps:
                system.stop(system.apps[package])

    def clear_data(self, package: str) -> bool:
        with self._changing() as system:
            if app := system.apps.get(package):
                system.apps[package] = type(app)(system)
                system.stop(app)
            return app is not None

    def install(self, package: str, label: str = "") -> None:
        with self._changing() as system:
            self.force_stop(package)
            system.apps.setdefault(package, sideloaded(package, label or package)(system))

    def uninstall(self, package: str) -> bool:
        with self._changing() as system:
            if package not in system.apps or package.startswith("com.android."):
                return False
            system.stop(system.apps.pop(package))
            return True

    def grant(self, package: str, permission: str) -> None:
        with self._changing() as system:
            system.apps[package].granted.add(permission)

    def revoke(self, package: str, permission: str) -> None:
        with self._changing() as system:
            system.apps[package].granted.discard(permission)

    def crash(self, package: str, dialog: bool = False) -> None:
        with self._changing() as system:
            system.crash(package, dialog)

    def hang(self, package: str, dialog: bool = True) -> None:
        """Without `dialog`, the setting hide_error_dialogs decides between a dialog and the app's end."""
        with self._changing() as system:
            system.hang(package, dialog)

    def hide_error_dialogs(self, hidden: bool) -> None:
        self._system.hides_error_dialogs = hidden

    def toast(self, text: str) -> None:
        with self._changing() as system:
            system.foreground.toast(text)

    @contextmanager
    def changing_conditions(self) -> Iterator[Conditions]:
        with self._changing() as system:
            yield system.conditions
            if system.conditions.shade_open:
                system.blur()

    def _built_in(self, kind: type[AppT]) -> AppT:
        # The caller may set the app's state, so the screen is laid out again.
        with self._changing() as system:
            return system.app(kind)

    @property
    def shop(self) -> Shop:
        return self._built_in(Shop)

    @property
    def settings(self) -> Settings:
        return self._built_in(Settings)

    @property
    def browser(self) -> Browser:
        return self._built_in(Browser)

    @property
    def game(self) -> Game:
        return self._built_in(Game)

    @property
    def lab(self) -> Lab:
        return self._built_in(Lab)
