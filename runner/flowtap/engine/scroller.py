"""Scrolling by a distance, to the end, or until something shows."""

import math
import time

from flowtap import actions
from flowtap.actions import Described, Direction, locator_text
from flowtap.engine.input import OPPOSITE, InputSender, reach, scroll_area, scroll_stroke
from flowtap.engine.waits import EffectWatch
from flowtap.errors import CouldNotTell, StepFailed
from flowtap.planning.effects import Change
from flowtap.planning.plan import Outcome
from flowtap.screen import Screen
from flowtap.screen.geometry import centre, overlaps
from flowtap.screen.locators.by_text import matching
from flowtap.screen.locators.target import Place, Target
from flowtap.screen.rows import cut_rows, edge_of, runs_sideways
from flowtap.screen.tree import Bounds, Element, Point
from flowtap.settings import Limits
from flowtap.variables import Variables

_BRIEF_S = 0.3  # a list follows the finger at once, or not at all
_LEAST_DP = 12  # of an element, to be seen and touched
_MOST_REVEALS = 2
_SIDES: dict[Direction, int] = {"left": 0, "up": 1, "right": 2, "down": 3}  # as in bounds


class Scroller:
    def __init__(self, sender: InputSender, limits: Limits, variables: Variables) -> None:
        self._sender, self._observer, self._limits, self._variables = sender, sender.observer, limits, variables
        self._scrolled_on: Place | None = None

    def once(self, direction: Direction, within: Element | Point | None = None, distance: int | None = None) -> bool:
        """Scroll by most of a page, or less. Returns False if the end was already showing."""
        screen = self._observer.look()
        box = scroll_area(screen, direction, within)
        most = reach(box, direction)
        return self._stroke(box, direction, min(distance or most, most))

    def reveal(self, element: Element) -> bool:
        """Scroll an element that the tree has into full view. Returns False if nothing could be moved."""
        if element.node.ref:
            with self._sender.sending() as device:
                if device.reveal(element.node):
                    return True
        container, screen = element.container, self._observer.look()
        if container is None or not container.scrollable:
            return False
        axis = 0 if runs_sideways(container) else 1
        ways: tuple[Direction, Direction] = ("up", "down") if axis else ("left", "right")
        direction = ways[centre(element.bounds)[axis] > centre(container.bounds)[axis]]
        box = scroll_area(screen, direction, centre(container.bounds))
        return self._stroke(box, direction, reach(box, direction) // 3)

    def is_sliver(self, element: Element, screen: Screen) -> bool:
        """Whether an edge or a bar leaves too little of an element to see or touch."""
        if element.node.exposure or not (part := screen.exposed(element)):
            return not element.node.exposure
        edge, whole, least = edge_of(element.node, element.container), element.bounds, self._sender.pixels(_LEAST_DP)
        shown, full = ([box[axis + 2] - box[axis] for axis in (0, 1)] for box in (part, whole))
        is_cut = [2 * shown[axis] < full[axis] or edge in (axis, axis + 2) for axis in (0, 1)]
        return any(is_cut[axis] and shown[axis] < least for axis in (0, 1))

    def scroll(self, action: actions.Scroll, box: Bounds, *, moved_before: bool = False) -> Outcome:
        """`moved_before` says that a recording saw this scroll move the list."""
        most = reach(box, action.direction)
        left = (self._sender.pixels(action.distance) if action.unit == "dp" else action.distance) or most
        deadline = time.monotonic() + self._limits.scroll_ms / 1000
        moved = False
        while action.to_end or left > 0:
            # Equal strokes, since a short last one would be taken for a tap.
            length = most if action.to_end else math.ceil(left / math.ceil(left / most))
            if not self._stroke(box, action.direction, length + self._sender.slop()):
                if moved_before and not moved and self._has_more(box, action.direction):
                    return Outcome("the list did not move, although it has more to show", no_effect=True)
                return Outcome("reached the end" if moved else "already at the end", "content" if moved else None)
            left, moved = left - length, True
            if (action.to_end or left > 0) and time.monotonic() > deadline:
                told = f"no end within {self._limits.scroll_ms / 1000:g} s"
                advice = "If the list has one, raise limits.scrollMs; if not, scroll by a distance"
                return Outcome(told, "content", error=CouldNotTell(f"scrolling reached {told}. {advice}", blame="flow"))
        return Outcome("scrolled", "content")

    def seek(self, action: actions.ScrollUntil, box: Bounds) -> Outcome:
        limit_s = (action.limit_ms or self._limits.scroll_ms) / 1000
        deadline = time.monotonic() + limit_s
        # A recorded row may have moved to the other side of where the search begins.
        directions = [action.direction, *([] if isinstance(action.shows, Described) else [OPPOSITE[action.direction]])]
        reveals = 0
        while True:
            found = self._matching(screen := self._observer.look(), action.shows)
            if any(not (each.offscreen or self.is_sliver(each, screen)) for each in found):
                return Outcome("it shows")
            if time.monotonic() > deadline:
                return _not_found(action, screen, f"within the time limit of {limit_s:g} s")
            if found and reveals < _MOST_REVEALS and self.reveal(found[0]):
                reveals += 1
            elif not self._stroke(box, directions[0], reach(box, directions[0])):
                directions.pop(0)
                if not directions:
                    return _not_found(action, screen, "before the end of the list")

    def _matching(self, screen: Screen, wanted: Target | Described) -> list[Element]:
        if isinstance(wanted, Described):
            return matching(screen, wanted.text, fill=self._variables.fill)
        return list(filter(None, [screen.find(wanted)]))

    def _stroke(self, box: Bounds, direction: Direction, distance: int) -> bool:
        screen = self._observer.look()
        watch = EffectWatch(self._observer, screen, pixels=screen.is_drawn)
        doubt = self._sender.touch(scroll_stroke(screen, box, direction, max(distance, self._sender.slop(plus_dp=2))))
        change = watch.outcome(self._limits.find_ms / 1000 if screen.busy else _BRIEF_S).change
        if change and _has_scrolled(change, box):
            self._scrolled_on = screen.place()
            return True
        if doubt:
            raise doubt
        return False

    def _has_more(self, box: Bounds, direction: Direction) -> bool:
        """Whether the screen shows that the list goes on in this direction."""
        screen, side = self._observer.look(), _SIDES[direction]
        inside = [each for each in screen.elements if each.container and overlaps(each.container.bounds, box)]
        if screen.url:
            return any(each.offscreen and _is_beyond(each.bounds, box, side) for each in screen.elements)
        if any(row.edge == side for row in cut_rows(inside)):
            return True
        # A list that can scroll begins at its start.
        is_untouched = self._scrolled_on is None or not screen.is_at(self._scrolled_on)
        return side > 1 and is_untouched and any(each.container and each.container.scrollable for each in inside)


def _is_beyond(bounds: Bounds, box: Bounds, side: int) -> bool:
    return bounds[side - 2] >= box[side] if side > 1 else bounds[side + 2] <= box[side]


def _has_scrolled(change: Change, box: Bounds) -> bool:
    """Whether something changed within the list, and not only a banner elsewhere."""
    if change.effect != "content" or not change.differences:
        return change.effect is not None
    return any(
        overlaps(element.bounds, box) for each in change.differences for element in (each.old, each.new) if element
    )


def _not_found(action: actions.ScrollUntil, screen: Screen, limit: str) -> Outcome:
    message = f"{locator_text(action.shows)} did not show {limit}"
    error = CouldNotTell(f"{message}, but part of the screen cannot be read") if screen.opaque else StepFailed(message)
    return Outcome(f"not found {limit}", error=error)
