"""Reading a scrolling list from end to end, for queries and checks that speak of all its rows."""

import time
from collections.abc import Callable, Sequence

from flowtap.actions import Direction
from flowtap.assertions.evidence import Listing
from flowtap.engine.context import StepContext
from flowtap.errors import CouldNotTell
from flowtap.queries.page import Stitcher
from flowtap.screen import Screen
from flowtap.screen.geometry import area, centre, intersection
from flowtap.screen.rows import Row, name_of_node
from flowtap.screen.tree import Element, Node
from flowtap.text.words import CLOCK

_DIRECTIONS: tuple[tuple[Direction, Direction], ...] = (("left", "right"), ("up", "down"))
_LAZY_S = 0.3  # for more rows to start loading, once the end shows
_NEAR_ENOUGH = 0.04  # of the list's length; a shorter stroke would be a tap


def read_list(
    context: StepContext, screen: Screen, list_area: Element, enough: Callable[[Listing], bool] | None = None
) -> Listing:
    """Read every row once, in order, and scroll back. Raises CouldNotTell rather than give a part.

    Only `enough` lets it stop early, with the rows from the list's start so far.
    """
    if list_area.node.ref and _is_all_there(context, list_area.node, rows := _content(screen, list_area.node)):
        return Listing(list_area, rows)
    walk = _Walk(context, list_area)
    walk.to_end(forward=False)
    walk.to_end(forward=True, enough=enough)
    walk.back_to_start()
    return walk.stitcher.listing(list_area)


def read_on_show(context: StepContext, list_area: Element, cut: Sequence[Row]) -> Listing:
    """Read the rows on show, scrolling those that are cut into view, and scroll back."""
    walk = _Walk(context, list_area)
    axis = walk.stitcher.axis
    middle = centre(list_area.bounds)[axis]
    for forward in sorted({centre(row.node.bounds)[axis] > middle for row in cut}):
        walk.move(forward, walk.length // 4 + abs(walk.stitcher.offset))
    walk.back_to_start()
    return walk.stitcher.listing(list_area, first_page=True)


def _content(screen: Screen, area: Node) -> tuple[Element, ...]:
    same = next((node for window in screen.windows for node in window.walk() if node.ref == area.ref), area)
    inside = set(same.walk())
    return tuple(element for element in screen.elements if element.node in inside and element.role != "list")


def _is_all_there(context: StepContext, area: Node, known: Sequence[Element]) -> bool:
    """Whether a page that also reports its hidden rows has reported them all. Some add rows only as they scroll."""
    observer, reveal = context.observer, context.executor.scroller.reveal
    by_height, start = sorted(known, key=lambda each: each.point[1]), observer.look().fingerprint
    is_whole = bool(known)
    for end in (*by_height[-1:], *by_height[:1]):
        reveal(end)
        for screen in observer.watch(_LAZY_S * end.offscreen):
            is_whole = is_whole and not screen.busy and _wording(_content(screen, area)) == _wording(known)
    if (in_view := [each for each in by_height if not each.offscreen]) and observer.look().fingerprint != start:
        reveal(in_view[len(in_view) // 2])
    return is_whole


def _wording(elements: Sequence[Element]) -> list[str]:
    return [CLOCK.sub("", element.label) for element in elements if element.texts]


class _Walk:
    def __init__(self, context: StepContext, list_area: Element) -> None:
        self._context, self._area = context, list_area
        screen = context.observer.look()
        self.stitcher = Stitcher(screen, self._area_on(screen))
        axis = self.stitcher.axis
        self.length = list_area.bounds[axis + 2] - list_area.bounds[axis]
        self._limit_s = context.settings.limits.scroll_ms / 1000
        self._deadline = time.monotonic() + self._limit_s

    def to_end(self, forward: bool, enough: Callable[[Listing], bool] | None = None) -> None:
        while True:
            if enough and enough(self.stitcher.listing(self._area)):
                return
            if not self.move(forward, self.length // 2):
                break
            if time.monotonic() > self._deadline:
                raise CouldNotTell(f"the list showed no end within {self._limit_s:g} s, so it cannot be read whole")
        if self._context.observer.look().busy:
            raise CouldNotTell("the list is still loading, so it cannot be read whole")

    def back_to_start(self) -> None:
        while (left := abs(self.stitcher.offset)) > _NEAR_ENOUGH * self.length:
            if (
                not self.move(self.stitcher.offset < 0, min(left, self.length // 2))
                or abs(self.stitcher.offset) >= left
            ):
                return

    def move(self, forward: bool, distance: int) -> bool:
        """Scroll and take in the new page. Returns whether there was more to see."""
        observer = self._context.observer
        was_loading = observer.look().busy
        self._context.executor.scroller.once(_DIRECTIONS[self.stitcher.axis][forward], self._area, distance)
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
