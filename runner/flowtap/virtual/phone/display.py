"""Lays out the windows that are on show, and keeps them until something changes."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from flowtap.virtual.phone import chrome
from flowtap.virtual.phone.conditions import shade
from flowtap.virtual.phone.keys import DELETE, Keys
from flowtap.virtual.phone.system import System
from flowtap.virtual.ui.layout import Box, Layout
from flowtap.virtual.ui.nodes import ViewNode, Window, WindowKind
from flowtap.virtual.ui.widget import Widget

if TYPE_CHECKING:
    from PIL.Image import Image

_TRANSITION_FRAMES = 8
_SLIDE_DP = 16  # for each frame that a transition still has to run


@dataclass(slots=True, eq=False)
class Frame:
    """What the display shows at one moment."""

    size: tuple[int, int]
    drawn: tuple[Window, ...]  # from the bottom up
    windows: tuple[Window, ...]  # those that accessibility reports: a dialog hides what lies under it
    toast: ViewNode | None
    lit: bool
    image: Image | None = None
    encoded: dict[tuple[str, int], bytes] = field(default_factory=dict)

    @property
    def active(self) -> Window:
        return next(window for window in self.windows if window.active)


class Display:
    def __init__(self, system: System, size: tuple[int, int], density: int) -> None:
        self.size = size
        self.scale = density / 160
        self.rotation = 0
        self.keys = Keys(system, lambda: self.frame().active.root)
        self._system = system
        self._frame: Frame | None = None
        self._frame_key: object = None
        self._fixtures: dict[tuple[WindowKind, Box], Window] = {}

    @property
    def rotated_size(self) -> tuple[int, int]:
        return (self.size[1], self.size[0]) if self.rotation % 2 else self.size

    @property
    def frames_left(self) -> int:
        """Of the running transition."""
        system = self._system
        left = system.navigated_at + system.timings.transition - system.now
        return int(left / system.timings.transition * _TRANSITION_FRAMES) + 1 if left > 0 else 0

    @property
    def stale(self) -> bool:
        """In the first half of a transition the old screen still shows, but no longer takes touches."""
        return self.frames_left > _TRANSITION_FRAMES // 2

    @property
    def busy(self) -> bool:
        return bool(self.frames_left or self._system.foreground.pages[-1].refresh)

    def frame(self) -> Frame:
        system = self._system
        refresh = system.foreground.pages[-1].refresh
        starting = system.now < system.starting_until
        key = (system.revision, self.frames_left, starting, refresh and system.now // refresh)
        if self._frame is None or (key != self._frame_key and not self.stale):
            self._frame, self._frame_key = self._compose(starting), key
        return self._frame

    def _compose(self, starting: bool) -> Frame:
        system = self._system
        width, height = (side / self.scale for side in self.rotated_size)
        content = self._content(width, height, starting)
        bottom = height - chrome.NAVIGATION_BAR_HEIGHT
        bars = [
            self._fixture("status_bar", (0, 0, width, chrome.STATUS_BAR_HEIGHT)),
            self._fixture("navigation_bar", (0, bottom, width, chrome.NAVIGATION_BAR_HEIGHT)),
        ]
        if system.keyboard_shown:
            tall = min(250, height * 0.4)
            bars.append(self._fixture("keyboard", (0, bottom - tall, width, tall)))
        toast = None
        if system.visible_toast:
            toast = Layout("android", self.scale).root(chrome.toast(system.visible_toast), (0, 0, width, height))
        return Frame(self.rotated_size, (*content, *bars), (content[-1], *bars), toast, system.awake)

    def _content(self, width: float, height: float, starting: bool) -> list[Window]:
        system, app = self._system, self._system.foreground
        if (is_locked := system.locked or not system.awake) or system.conditions.shade_open:
            cover = (
                chrome.lock_screen(lambda: setattr(system, "locked", False))
                if is_locked
                else shade(system.conditions.notifications, system.open_notification)
            )
            root = Layout(chrome.SYSTEM_UI, self.scale).root(cover, (0, 0, width, height))
            return [Window("app", "NotificationShade", root, active=True)]
        page, title = app.pages[-1], f"{app.package}/{app.package}{app.activity}"
        dialogs = [(prompt.package, prompt.title, prompt.content) for prompt in system.prompts]
        if app.dialog and not starting:
            dialogs.insert(0, (app.package, title, system.switches.applied(app.dialog.build())))
        body = chrome.splash(app.icon, app.color) if starting else system.switches.applied(page.build())
        body.pad = (body.pad[0], body.pad[1] + self.frames_left * _SLIDE_DP)
        root = Layout(app.package, self.scale, system.focus).root(chrome.decor(body), (0, 0, width, height))
        windows = [Window("app", title, root, active=not dialogs, secure=page.secure)]
        for number, (package, name, content) in enumerate(dialogs, 1):
            root = self._centred(package, content, width, height)
            windows.append(Window("dialog", name, root, active=number == len(dialogs)))
        return windows

    def _centred(self, package: str, content: Widget, width: float, height: float) -> ViewNode:
        layout = Layout(package, self.scale, self._system.focus)
        wide = min(width - 48, 360)
        tall = min(layout.height(content, wide), height - 2 * chrome.NAVIGATION_BAR_HEIGHT)
        return layout.root(chrome.dialog_decor(content), ((width - wide) / 2, (height - tall) / 2, wide, tall))

    def _fixture(self, kind: WindowKind, box: Box) -> Window:
        if (kind, box) not in self._fixtures:
            if kind == "keyboard":
                package, title = chrome.KEYBOARD, "InputMethod"
                widget = chrome.keyboard(self.keys.type_text, lambda: self.keys.press(DELETE))
            elif kind == "status_bar":
                package, title, widget = chrome.SYSTEM_UI, "StatusBar", chrome.status_bar()
            else:
                package, title = chrome.SYSTEM_UI, "NavigationBar0"
                widget = chrome.navigation_bar(self._system.back, self._system.go_home)
            self._fixtures[kind, box] = Window(kind, title, Layout(package, self.scale).root(widget, box))
        return self._fixtures[kind, box]
