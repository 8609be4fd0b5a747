"""Sends each touch to its window and carries out what the gesture means."""

from __future__ import annotations

from functools import partial

from flowtap.virtual.phone.display import Display
from flowtap.virtual.phone.system import KEPT_EVENTS, System
from flowtap.virtual.ui.gestures import DOUBLE_TAP_GAP, LONG_PRESS, Fling, Gesture, Touch, slide, touched
from flowtap.virtual.ui.metrics import position_at
from flowtap.virtual.ui.nodes import Bounds, ViewNode

_FLING_SHARES = (0.45, 0.3, 0.17, 0.08)


class Touchscreen:
    def __init__(self, system: System, display: Display) -> None:
        self.taps: list[tuple[int, int]] = []
        self._system = system
        self._display = display
        self._gesture: Gesture | None = None
        self._down_at = 0.0
        self._last_tap: tuple[Bounds, float] | None = None

    def down(self, touch: Touch) -> None:
        root = self._root_at(touch.x, touch.y)
        self._gesture = Gesture(root, touch, self._display.scale) if root else None
        self._down_at = self._system.now

    def move(self, touch: Touch) -> None:
        if self._gesture:
            self._gesture.move(touch)

    def up(self, touch: Touch) -> None:
        self.move(touch)
        gesture, self._gesture = self._gesture, None
        if gesture is None:
            return
        if not gesture.moved:
            self.taps.append((round(gesture.down.x), round(gesture.down.y)))
            del self.taps[:-KEPT_EVENTS]
            self._press(gesture, held=touch.at - gesture.down.at >= LONG_PRESS)
        elif fling := gesture.release():
            self._coast(fling)

    def pinch(self, x: float, y: float, scale: float) -> None:
        root = self._root_at(x, y)
        if root and (handlers := [view.widget.on_pinch for view in touched(root, x, y) if view.widget.on_pinch]):
            handlers[0](scale)

    def _root_at(self, x: float, y: float) -> ViewNode | None:
        if not self._system.awake:
            return None
        frame = self._display.frame()
        return next((window for window in reversed(frame.windows) if window.root.contains(x, y)), frame.active).root

    def _press(self, gesture: Gesture, held: bool) -> None:
        system, (x, y, _) = self._system, gesture.down
        if self._display.stale:
            return
        if not gesture.views:
            if not system.prompts and not self._display.frame().active.root.contains(x, y):
                system.foreground.dismiss()
            return
        view = gesture.views[0]
        widget = view.widget
        if not widget.enabled:
            return
        if widget.field:
            scale = self._display.scale
            inset = (x - view.frame[0]) / scale - widget.pad[0]
            widget.field.move_to(position_at(widget.field.shown, widget.size, inset))
            if held:
                widget.field.select_all()
            system.focus_on(widget.field)
        elif widget.on_slide:
            slide(view, x)
        elif held and widget.on_long_press:
            widget.on_long_press()
        elif widget.on_double_tap and self._is_second_tap(view):
            widget.on_double_tap()
        elif widget.on_tap:
            widget.on_tap()

    def _is_second_tap(self, view: ViewNode) -> bool:
        last, (shortest, longest) = self._last_tap, DOUBLE_TAP_GAP
        second = last is not None and last[0] == view.frame and shortest <= self._down_at - last[1] <= longest
        self._last_tap = None if second else (view.frame, self._system.now)
        return second

    def _coast(self, fling: Fling) -> None:
        for step, share in enumerate(_FLING_SHARES, 1):
            delay = self._system.timings.transition * step / len(_FLING_SHARES)
            self._system.after(delay, partial(fling.scroll.move, round(fling.distance * share)))
