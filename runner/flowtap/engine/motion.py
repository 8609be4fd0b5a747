"""What changes or moves on the screen while no input is sent."""

import math
import time
from collections import Counter
from collections.abc import Hashable

from flowtap.screen import Screen
from flowtap.screen.changes import Difference, differences
from flowtap.screen.tree import Element

_ANIMATED_AFTER = 2  # changes: a single one may be the late effect of some input
_STOPPED_S = 3.0
_STEP_SHARE = 0.35  # of the time that a page took to appear
_AT_REST_S = 0.25  # Android reports a moving view's place only a few times a second


class Motion:
    def __init__(self) -> None:
        self._changes: Counter[Hashable] = Counter()
        self._changed_at: dict[Hashable, float] = {}
        self._moved_at: dict[Hashable, float] = {}
        self._arriving_until = 0.0
        self._read_at = 0.0  # when the latest reading began
        self._quickest_s = math.inf

    def note_reading(self, began: float, took_s: float) -> None:
        self._read_at, self._quickest_s = began, min(self._quickest_s, took_s)

    def see(self, previous: Screen | None, screen: Screen) -> None:
        """Compare two readings. `previous` is None if input was sent between them."""
        found, now = differences(previous, screen) if previous else [], time.monotonic()
        for slot in {each.slot for each in found if each.in_carousel or not each.moved}:
            self._changes[slot] += 1
            self._changed_at[slot] = now
        self._moved_at |= {_name(each.element): now for each in found if each.moved}

    def is_animated(self, difference: Difference) -> bool:
        return self._changes[difference.slot] >= _ANIMATED_AFTER

    def is_moving(self, element: Element) -> bool:
        """Whether it has yet to be seen at rest for long enough."""
        # Two readings see the screen at least this far apart, wherever within a reading that happens.
        rested_s = self._read_at + self._quickest_s - self._moved_at.get(_name(element), -math.inf)
        return self._read_at < self._arriving_until or rested_s < _AT_REST_S

    def note_arrival(self, at: float, after_s: float) -> None:
        """A page that was slow to appear is probably still sliding in, in steps that are slow too."""
        self._arriving_until = at + min(_AT_REST_S, _STEP_SHARE * after_s)

    def forget_stopped(self) -> None:
        """Before an action, forget all but lasting animations. What changed only a few times was an action's effect."""
        now = time.monotonic()
        going = {slot for slot, at in self._changed_at.items() if now - at < _STOPPED_S}
        self._changes = Counter({s: n for s, n in self._changes.items() if s in going and n > 2 * _ANIMATED_AFTER})
        self._changed_at = {slot: self._changed_at[slot] for slot in self._changes}
        self._moved_at = {}


def _name(element: Element) -> Hashable:
    return element.role, element.id, element.label
