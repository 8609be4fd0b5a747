"""The operating system's state: processes, the foreground, focus, the keyboard and timers."""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Literal, NamedTuple, TypeVar

from flowtap.virtual.apps import BUILT_IN
from flowtap.virtual.apps.launcher import Launcher
from flowtap.virtual.apps.switches import Switches
from flowtap.virtual.phone import prompts
from flowtap.virtual.phone.conditions import Conditions, Notification
from flowtap.virtual.phone.prompts import Prompt
from flowtap.virtual.ui.app import App
from flowtap.virtual.ui.field import Field
from flowtap.virtual.ui.widget import Handler

AppT = TypeVar("AppT", bound=App)

_TOAST_SECONDS = 2.0
KEPT_EVENTS = 2000  # of each kind: taps, toasts and incidents


class Toast(NamedTuple):
    text: str
    package: str
    at: float  # by the phone's clock


class Incident(NamedTuple):
    kind: Literal["crash", "hang"]
    package: str
    pid: int
    at: float  # seconds since the epoch, as the log has it
    detail: str
    locked: bool = False  # whether the lock screen showed


@dataclass(slots=True)
class Timings:
    transition: float = 0
    launch: float = 0
    keyboard: float = 0
    paste: float = 0  # from the keys until the app reads the clipboard


class System:
    def __init__(self, switches: Switches, data_seed: int, clock: Callable[[], float], today: date) -> None:
        self.switches = switches
        self.data_seed = data_seed
        self.now = clock()
        self._epoch = datetime(today.year, today.month, today.day, 9, 30, tzinfo=UTC).timestamp() - self.now
        self.timings = Timings()
        self.revision = 0  # goes up whenever the screen may have changed
        self.awake = True
        self.locked = False
        self.hides_error_dialogs = False
        self.clipboard = ""
        self.conditions = Conditions()
        self.focus: Field | None = None
        self.keyboard_shown = False
        self.prompts: list[Prompt] = []
        self.toasts: list[Toast] = []
        self.incidents: list[Incident] = []
        self.navigated_at = self.starting_until = float("-inf")
        self._clock = clock
        self._timers: list[tuple[float, int, Handler]] = []
        self._serials = itertools.count(4100)
        self.apps: dict[str, App] = {kind.package: kind(self) for kind in BUILT_IN}
        self.foreground = self.apps[Launcher.package]
        self.go_home()

    @property
    def time(self) -> float:
        """Seconds since 1970, for the shell, the log and the apps alike. The phone's time zone is UTC."""
        return self._epoch + self._clock()

    @property
    def today(self) -> date:
        return datetime.fromtimestamp(self.time, UTC).date()

    def app(self, kind: type[AppT]) -> AppT:
        app = self.apps[kind.package]
        assert isinstance(app, kind)
        return app

    def after(self, seconds: float, action: Handler) -> None:
        if seconds > 0:
            heapq.heappush(self._timers, (self.now + seconds, next(self._serials), action))
        else:
            action()

    def catch_up(self) -> None:
        """Runs the timers that have fallen due, each at its own time. No thread runs in between."""
        now = self._clock()
        while self._timers and self._timers[0][0] <= now:
            self.now, _, action = heapq.heappop(self._timers)
            action()
            self.revision += 1
        self.now = now

    def navigate(self) -> None:
        self.blur()
        self.navigated_at = self.now

    def launch(self, app: App) -> None:
        self.conditions.shade_open = False
        if app is not self.foreground:
            self.navigate()
            self.starting_until = float("-inf")
        if app.pid is None:
            app.pid = next(self._serials)
            self.starting_until = self.now + self.timings.launch
        self.foreground = app
        if not app.pages:
            app.pages.append(app.first_page())

    def open_notification(self, notification: Notification) -> None:
        self.conditions.notifications.remove(notification)
        self.launch(self.apps.get(notification.package, self.foreground))

    def go_home(self) -> None:
        self.launch(self.apps[Launcher.package])

    def stop(self, app: App) -> None:
        app.pid, app.dialog, app.pages = None, None, []
        self.prompts = [prompt for prompt in self.prompts if prompt.about != app.package]
        if app is self.foreground:
            self.go_home()

    def back(self) -> None:
        app = self.foreground
        if self.conditions.shade_open:
            self.conditions.shade_open = False
        elif self.keyboard_shown:
            self.keyboard_shown = False
        elif self.prompts:
            if self.prompts[-1].cancellable:
                self.prompts.pop()
        elif app.dialog:
            app.dismiss()
        elif not app.pages[-1].takes_back():
            app.close()

    def focus_on(self, field: Field) -> None:
        if field is not self.focus and field.select_on_focus:
            field.select_all()
        self.focus = field

        def show_keyboard() -> None:
            self.keyboard_shown |= self.focus is field

        self.after(self.timings.keyboard + field.keyboard_delay, show_keyboard)

    def blur(self) -> None:
        self.focus, self.keyboard_shown = None, False

    def toast(self, text: str, package: str) -> None:
        self.toasts.append(Toast(text, package, self.now))
        del self.toasts[:-KEPT_EVENTS]
        self.after(_TOAST_SECONDS, lambda: None)  # repaints the screen without it

    @property
    def visible_toast(self) -> str:
        return self.toasts[-1].text if self.toasts and self.now < self.toasts[-1].at + _TOAST_SECONDS else ""

    def crash(self, package: str, dialog: bool = False) -> None:
        self._report("crash", package, "java.lang.IllegalStateException: Unexpected state")
        if package in self.apps:
            self.stop(self.apps[package])
        if dialog:
            self.ask(prompts.crashed(self, package))

    def hang(self, package: str, dialog: bool = False) -> None:
        self._report("hang", package, "Input dispatching timed out")
        if dialog or not self.hides_error_dialogs:
            self.ask(prompts.not_responding(self, package))
        elif package in self.apps:
            self.stop(self.apps[package])

    def ask(self, prompt: Prompt) -> None:
        self.blur()
        self.prompts.append(prompt)

    def request_permission(self, app: App, permission: str, wording: str) -> None:
        if permission not in app.granted:
            self.ask(prompts.permission(self, app, permission, wording))

    def _report(self, kind: Literal["crash", "hang"], package: str, detail: str) -> None:
        pid = self.apps[package].pid if package in self.apps else None
        self.incidents.append(Incident(kind, package, pid or next(self._serials), self.time, detail, self.locked))
        del self.incidents[:-KEPT_EVENTS]
