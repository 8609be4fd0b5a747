"""Turning the wheels of a number, date or time picker to a value, and reading them back."""

import re
import time
from collections.abc import Sequence
from datetime import date

from flowtap.driver import Press
from flowtap.engine.input import InputSender
from flowtap.errors import CouldNotTell, StepFailed
from flowtap.planning.plan import Outcome
from flowtap.screen.geometry import centre, holds, same_line
from flowtap.screen.tree import Element
from flowtap.settings import Limits
from flowtap.text.dates import locale_named, read_date
from flowtap.text.values import folded, number_of

_TIME = re.compile(r"(\d\d?):(\d\d)\s*(\D*)")
_ANY_DAY = date(2000, 1, 1)
_DATE_FORMS = ("y-M-d", "d MMMM y", "MMMM d, y", "MMMM d y", "long", "medium", "short")


class Wheels:
    def __init__(self, sender: InputSender, limits: Limits, locale: str) -> None:
        self._sender, self._observer, self._limits, self._locale = sender, sender.observer, limits, locale

    def set(self, wheel: Element, value: str) -> Outcome:
        pickers = (each for each in self._observer.look().elements if each.node.widget == "picker")
        line = sorted((each for each in pickers if same_line(each.bounds, wheel.bounds)), key=lambda each: each.bounds)
        wanted = self._as_date(line, value) or _as_time(line, value) or {wheel: value}
        was = [self._value(each) for each in wanted]
        # One wheel can carry another along, as the days do the months.
        for each in [*wanted, *wanted]:
            self._turn(each, wanted[each])
        now = [self._value(each) for each in wanted]
        if not all(map(self._is_same, now, wanted.values())):
            error = StepFailed(f"the picker does not go to {value}", expected=value, seen=" ".join(now))
            return Outcome(f"it stays at {' '.join(now)}", error=error)
        return Outcome(f"it was already at {value}") if now == was else Outcome(f"it is at {value}", "content")

    def _turn(self, wheel: Element, wanted: str) -> None:
        deadline = time.monotonic() + self._limits.scroll_ms / 1000
        now = self._value(wheel)
        ranks = self._rank(now), self._rank(wanted)
        back = ranks[0] is not None and ranks[1] is not None and ranks[1] < ranks[0]
        for goes_back in (back, not back):
            seen: list[str] = []
            while not self._is_same(now, wanted) and now not in seen:
                if time.monotonic() > deadline:
                    raise CouldNotTell(f"the wheel did not reach {wanted} within limits.scrollMs", blame="flow")
                seen.append(now)
                now = self._step(wheel, now, goes_back)
            if seen and now != seen[-1]:  # it is there, or has come full circle
                return

    def _step(self, wheel: Element, value: str, goes_back: bool) -> str:
        left, top, right, bottom = wheel.bounds
        self._sender.touch(Press(((left + right) // 2, top + (bottom - top) * (1 if goes_back else 5) // 6)))
        for _ in self._observer.watch(self._limits.find_ms / 3000):
            if self._value(wheel) != value:
                break
        return self._value(wheel)

    def _value(self, wheel: Element) -> str:
        for each in self._observer.look().elements:
            if each.node.widget == "picker" and holds(each.bounds, centre(wheel.bounds)):
                return each.value or ""
        raise CouldNotTell("the picker went out of sight while it was being set", blame="changed")

    def _is_same(self, shown: str, wanted: str) -> bool:
        rank = self._rank(wanted)
        return folded(shown).replace(".", "") == folded(wanted).replace(".", "") or (
            rank is not None and rank == self._rank(shown)
        )

    def _rank(self, text: str) -> float | None:
        """The text's number, or its month's."""
        number = number_of(text)
        return self._month(text) if number is None else float(number)

    def _month(self, text: str) -> int | None:
        day = self._date(text, ["MMMM"])
        return day.month if day else None

    def _date(self, text: str, forms: Sequence[str]) -> date | None:
        readings = (read_date(text, form, locale, _ANY_DAY) for locale in (self._locale, "en") for form in forms)
        return next(filter(None, readings), None)

    def _as_date(self, line: list[Element], value: str) -> dict[Element, str]:
        years = [each for each in line if (self._rank(each.value or "") or 0) > 999]
        if len(line) != 3 or len(years) != 1 or not (day := self._date(value, _DATE_FORMS)):
            return {}
        rest = [each for each in line if each is not years[0]]
        named = [each for each in rest if self._month(each.value or "")]
        pattern = locale_named(self._locale).date_formats["short"].pattern
        month = named[0] if named else rest[pattern.index("d") < pattern.index("M")]
        return {years[0]: str(day.year), month: str(day.month), rest[month is rest[0]]: str(day.day)}


def _as_time(line: list[Element], value: str) -> dict[Element, str]:
    numbered = [each for each in line if number_of(each.value or "") is not None]
    periods = [each for each in line if each not in numbered]
    if not (match := _TIME.fullmatch(value.strip())) or len(numbered) != 2:
        return {}
    hour, period = int(match[1]), match[3].replace(".", "")
    if not periods:
        hour = hour % 12 + 12 * (period.lower() == "pm") if period else hour
        return {numbered[0]: str(hour), numbered[1]: match[2]}
    period = period or ("PM" if hour >= 12 else "AM")
    return {numbered[0]: str(hour % 12 or 12), numbered[1]: match[2], periods[0]: period}
