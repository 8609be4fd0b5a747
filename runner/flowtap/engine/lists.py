"""Reading a scrolling list from end to end, for queries and checks that speak of all its rows."""

import time

from flowtap.actions import Direction
from flowtap.engine.context import StepContext
from flowtap.errors import CouldNotTell
from flowtap.screen import Screen
from flowtap.screen.checks.scene import Listing
from flowtap.screen.geometry import area, intersection
from flowtap.screen.queries.rows import name_of_node
from flowtap.screen.queries.stitching import Stitcher
from flowtap.screen.tree import Element

_DIRECTIONS: tuple[tuple[Direction, Direction], ...] = (("left", "right"), ("up", "down"))
_NEAR_ENOUGH = 0.04  # of the list's length; a shorter stroke would be a tap


def read_list(context: StepContext, list_area: Element) -> Listing:
    """Every row once, in order. The list is left where it was. Raises CouldNotTell rather than give a part."""
    walk = _Walk(context, list_area)
    walk.to_end(forward=False)
    walk.to_end(forward=True)
    walk.back_to_start()
    return walk.stitcher.listing(list_area)


class _Walk:
    def __init__(self, context: StepContext, list_area: Element) -> None:
        self._context, self._area = context, list_area
        screen = context.observer.look()
        self.stitcher = Stitcher(screen, self._area_on(screen))
        axis = self.stitcher.axis
        self._length = list_area.bounds[axis + 2] - list_area.bounds[axis]
        self._limit_s = context.settings.limits.scroll_ms / 1000
        self._deadline = time.monotonic() + self._limit_s

    def to_end(self, forward: bool) -> None:
        while self._move(forward, self._length // 2):
            if time.monotonic() > self._deadline:
                raise CouldNotTell(f"the list showed no end within {self._limit_s:g} s, so it cannot be read whole")
        if self._context.observer.look().busy:
            raise CouldNotTell("the list is still loading, so it cannot be read whole")

    def back_to_start(self) -> None:
        while (left := self.stitcher.offset) > _NEAR_ENOUGH * self._length:
            if not self._move(False, min(left, self._length // 2)) or self.stitcher.offset >= left:
                return

    def _move(self, forward: bool, distance: int) -> bool:
        """Whether there was more to see."""
        observer = self._context.observer
        was_loading = observer.look().busy
        self._context.performer.scroll_once(_DIRECTIONS[self.stitcher.axis][forward], self._area, distance)
        screen = observer.loaded() if observer.look().busy else observer.look()
        shift = self.stitcher.add(screen, self._area_on(screen))
        if shift is None:
            raise CouldNotTell("the list's pages cannot be lined up: its rows look alike, or change as it scrolls")
        return shift != 0 or (was_loading and not screen.busy)

    def _area_on(self, screen: Screen) -> Element:
        name, box = name_of_node(self._area.node), self._area.bounds
        lists = [e for e in screen.elements if e.role == self._area.role and name_of_node(e.node) == name]
        if not lists:
            raise CouldNotTell("the list went away while it was being read")
        return max(lists, key=lambda each: (area(intersection(each.bounds, box)), -area(each.bounds)))
