"""Reads one finger's path as Android's views do: tap, long press, scroll, fling, swipe, slide, or drag and drop."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from flowtap.virtual.ui.nodes import ViewNode
from flowtap.virtual.ui.widget import Axis, Direction, Scroll

LONG_PRESS = 0.4
DOUBLE_TAP_GAP = (0.04, 0.3)
_SLOP_DP = 8
_SWIPE_DP = 48
_FLING_DP_PER_SECOND = (50, 8000)
_VELOCITY_WINDOW = 0.1


class Touch(NamedTuple):
    x: float
    y: float
    at: float


class Fling(NamedTuple):
    scroll: Scroll
    distance: int


def touched(node: ViewNode, x: float, y: float) -> list[ViewNode]:
    """The views that may take a touch at this point, innermost first. Passive views let it through."""
    if not node.contains(x, y):
        return []
    inner = next(filter(None, (touched(layer, x, y) for layer in reversed(node.layers))), [])
    return [*inner, node] if node.widget.takes_touches else inner


class Gesture:
    """One finger, from the moment it comes down on a window."""

    def __init__(self, root: ViewNode, down: Touch, scale: float) -> None:
        self.down = down
        self.views = touched(root, down.x, down.y)
        self._root = root
        self._scale = scale
        self._path = [down]
        self._axis: Axis | None = None
        self._dragging = False
        self._scrolled = 0

    @property
    def moved(self) -> bool:
        return self._axis is not None

    def first(self, wanted: Callable[[ViewNode], object]) -> ViewNode | None:
        return next((view for view in self.views if wanted(view)), None)

    def move(self, touch: Touch) -> None:
        # Android reports nothing while a finger rests, which is why a pause before lifting still flings.
        if touch[:2] == self._path[-1][:2]:
            return
        self._path.append(touch)
        across, along = abs(touch.x - self.down.x), abs(touch.y - self.down.y)
        slop = _SLOP_DP * self._scale
        if not self.moved and max(across, along) > slop:
            self._axis = "row" if across > along else "column"
            held = touch.at - self.down.at >= LONG_PRESS
            self._dragging = held and self.first(lambda view: view.widget.payload) is not None
        if self.moved:
            travel = self._travel(self.down, touch)
            wanted = round(math.copysign(max(0, abs(travel) - slop), travel))
            rest, self._scrolled = wanted - self._scrolled, wanted
            for scroll in self._scrolls():
                rest = scroll.move(rest)

    def release(self) -> Fling | None:
        """Ends a gesture that moved."""
        end = self._path[-1]
        if self._dragging:
            self._drop(end)
        elif self._axis == "row" and (view := self.first(lambda view: view.widget.on_slide)):
            slide(view, end.x)
        elif scrolls := self._scrolls():
            distance = self._fling_distance()
            room = [scroll for scroll in scrolls if scroll.offset != (scroll.limit if distance > 0 else 0)]
            return Fling(room[0], distance) if room and distance else None
        elif abs(travel := self._travel(self.down, end)) >= _SWIPE_DP * self._scale:
            self._swipe(travel)
        return None

    def _travel(self, start: Touch, end: Touch) -> float:
        return start.x - end.x if self._axis == "row" else start.y - end.y

    def _scrolls(self) -> list[Scroll]:
        widgets = [] if self._dragging else [view.widget for view in self.views]
        return [widget.scroll for widget in widgets if widget.scroll and widget.axis == self._axis]

    def _drop(self, end: Touch) -> None:
        source = self.first(lambda view: view.widget.payload)
        receivers = [view.widget.on_drop for view in touched(self._root, end.x, end.y) if view.widget.on_drop]
        if source and receivers:
            receivers[0](source.widget.payload)

    def _swipe(self, travel: float) -> None:
        ways: tuple[Direction, Direction] = ("right", "left") if self._axis == "row" else ("down", "up")
        if handlers := [view.widget.on_swipe for view in self.views if view.widget.on_swipe]:
            handlers[0](ways[travel > 0])

    def _fling_distance(self) -> int:
        end = self._path[-1]
        start = next((touch for touch in self._path[:-1] if end.at - touch.at <= _VELOCITY_WINDOW), self._path[-2])
        travel = self._travel(start, end)
        slowest, fastest = _FLING_DP_PER_SECOND
        speed = min(fastest, abs(travel) / self._scale / max(end.at - start.at, 0.001))
        if speed < slowest:
            return 0
        # The curve of Android's scroller at its default friction, in density-independent pixels.
        return round(math.copysign(778 * (speed / 2224) ** 1.736 * self._scale, travel))


def slide(view: ViewNode, x: float) -> None:
    left, _, right, _ = view.frame
    if view.widget.on_slide:
        view.widget.on_slide(max(0, min(1, (x - left) / (right - left))))
