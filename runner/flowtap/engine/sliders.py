"""Bringing a slider to a value. Its range is not known, so it is touched and read until the value is right."""

import math
from collections.abc import Hashable
from decimal import Decimal

from flowtap.driver import Press
from flowtap.engine.input import InputSender
from flowtap.engine.waits import EffectWatch
from flowtap.errors import CouldNotTell, StepFailed
from flowtap.planning.plan import Outcome
from flowtap.screen import Screen
from flowtap.screen.geometry import holds
from flowtap.screen.tree import Element
from flowtap.text.values import number_of, numbers_in
from flowtap.text.words import plain

_MOST_TOUCHES = 16
_MOST_KEYS = 200
_REACH = 3  # elements, in reading order, within which a figure may be the slider's
_FOLLOW_S = 0.6
_THUMB_DP = 24  # a touch on the thumb grips it where it is
_OWN = "its own value"

_Figures = dict[Hashable, Decimal]


class Slider:
    def __init__(self, sender: InputSender, element: Element) -> None:
        self._sender, self._observer, self._element = sender, sender.observer, element
        left, top, right, bottom = element.bounds
        self._upright = bottom - top > right - left
        self._length, self._thickness = max(right - left, bottom - top), min(right - left, bottom - top)
        self._touched: int | None = None
        self._is_share = False

    def set(self, value: str) -> Outcome:
        wanted, is_share = number_of(value), "%" in plain(value)
        if wanted is None:
            raise StepFailed(f'a slider is set to a number, which "{value}" is not', blame="flow")
        self._is_share = is_share
        start = self._figures(self._observer.look())
        if start and all(figure == wanted for figure in start.values()):
            return Outcome(f"it was already at {value}")
        if self._element.node.ref and self._length < 2 * self._thickness:  # only its thumb is known
            return self._by_keys(_OWN, wanted, value)
        first = round((self._length - 1) * min(1, max(0, float(wanted) / 100))) if is_share else self._length // 2
        samples = {first: self._touch(first)}
        other = first + self._length // 3 * (1 if 2 * first < self._length else -1)
        if (source := _changed(start, samples[first])) is None:
            samples[other] = self._touch(other)
            source = _changed(samples[first], samples[other])
        if source is None and (len(start) == 1 or _OWN in start or (is_share and set(start.values()) - {0, 100})):
            return _not_set(value, start.get(_OWN, next(iter(start.values()))))
        if source is None and not is_share:
            return Outcome("its value does not show", error=CouldNotTell("the slider's value is nowhere on the screen"))
        if source is None or (is_share and source == _OWN and abs(samples[first][_OWN] - wanted) > 10):
            if other in samples:
                self._touch(first)
            return Outcome(f"moved to {value} of its length, but no such value can be read back", unconfirmed=True)
        return self._search({at: each[source] for at, each in samples.items() if source in each}, source, wanted, value)

    def _search(self, seen: dict[int, Decimal], source: Hashable, wanted: Decimal, value: str) -> Outcome:
        for _ in range(_MOST_TOUCHES):
            now = self._figures(self._observer.look()).get(source)
            if now == wanted:
                return Outcome(f"it is at {value}", "content")
            at = _next_place(seen, wanted, self._length)
            if at is None or (figure := self._touch(at).get(source)) is None:
                break
            seen[at] = figure
        return self._by_keys(source, wanted, value)

    def _by_keys(self, source: Hashable, wanted: Decimal, value: str) -> Outcome:
        """Arrow keys reach the values that lie between two pixels."""
        with self._sender.sending() as device:
            has_focus = bool(self._element.node.ref) and device.focus(self._element.node)
        seen: list[Decimal | None] = []
        while (now := self._figures(self._observer.look()).get(source)) != wanted:
            if now is None or now in seen or not has_focus or len(seen) > _MOST_KEYS:
                return _not_set(value, now)
            seen.append(now)
            self._sender.press("up" if now < wanted else "down")
        return Outcome(f"it is at {value}", "content")

    def _touch(self, at: int) -> _Figures:
        thumb = self._sender.pixels(_THUMB_DP)
        if self._touched is not None and abs(at - self._touched) < thumb:
            self._press(at + 3 * thumb * (1 if 2 * at < self._length else -1))
        self._press(at)
        return self._figures(self._observer.look())

    def _press(self, at: int) -> None:
        left, _, _, bottom = self._element.bounds
        (x, y), at = self._element.point, max(0, min(self._length - 1, at))
        watch = EffectWatch(self._observer, self._observer.look(), pixels=False)
        self._sender.touch(Press((x, bottom - 1 - at) if self._upright else (left + at, y)))  # reading back tells
        self._touched = at
        watch.outcome(_FOLLOW_S)

    def _figures(self, screen: Screen) -> _Figures:
        """The numbers that may be the slider's value: those printed around it, then its own."""
        at = next((index for index, each in enumerate(screen.elements) if self._is_it(each)), None)
        if at is None:
            raise CouldNotTell("the slider went out of sight while it was being set", blame="changed")
        figures: _Figures = {}
        for step in (-1, 1):
            for distance in range(1, _REACH + 1):
                near = (
                    screen.elements[at + step * distance] if 0 <= at + step * distance < len(screen.elements) else None
                )
                if near is None or near.role == "slider":
                    break
                shown = near.value or near.label
                if len(numbers := numbers_in(shown)) == 1 and ("%" in plain(shown) or not self._is_share):
                    figures[step * distance] = numbers[0]
        own = numbers_in(screen.elements[at].value or screen.elements[at].node.description)
        return figures | ({_OWN: own[0]} if own else {})

    def _is_it(self, element: Element) -> bool:
        ref = self._element.node.ref
        return element.role == "slider" and (
            element.node.ref == ref if ref else holds(element.bounds, self._element.point)
        )


def _changed(before: _Figures, after: _Figures) -> Hashable | None:
    return next((source for source, figure in after.items() if before.get(source) != figure), None)


def _next_place(seen: dict[int, Decimal], wanted: Decimal, length: int) -> int | None:
    """Where the value should be, by the places tried so far. None if no place is left between them."""
    if exact := [at for at, figure in seen.items() if figure == wanted]:
        return exact[0]
    places = sorted(seen, key=lambda at: abs(seen[at] - wanted))
    below, above = ([at for at in places if (seen[at] < wanted) == is_below] for is_below in (True, False))
    if below and above:
        one, other = min(((a, b) for a in below for b in above), key=lambda pair: abs(pair[0] - pair[1]))
        low, high = min(one, other) + 1, max(one, other) - 1
    else:
        one = places[0]
        other = next((at for at in places if seen[at] != seen[one]), one)
        low, high = 0, length - 1
    if one == other:
        guess = one + math.copysign(length // 8, wanted - seen[one])
    else:
        guess = one + float((wanted - seen[one]) / (seen[other] - seen[one])) * (other - one)
    at = max(low, min(high, round(guess)))
    return None if low > high or at in seen else at


def _not_set(value: str, seen: Decimal | None) -> Outcome:
    shown = "no value" if seen is None else f"{seen:f}"
    return Outcome(
        f"it stays at {shown}", error=StepFailed(f"the slider does not go to {value}", expected=value, seen=shown)
    )
