"""Finding a day in a calendar, or the way to turn its pages."""

from datetime import date, timedelta
from typing import Literal

from flowtap.planning.programs import NoFit
from flowtap.recording.format import PickDate
from flowtap.screen import Screen
from flowtap.screen.tree import Element
from flowtap.text.dates import read_date

_SHORTEST_MONTH = 28
_DAY = timedelta(1)

Found = Element | Literal["previous", "next"]


def find_day(pick: PickDate, wanted: date, month: date | None, screen: Screen, today: date) -> tuple[Found, date]:
    """The day's element or the way to it, and the first date that shows. `month` is what the heading says."""
    cells = [each for each in screen.elements if each.role != "field"]
    days = _dated(cells, pick, today) if month is None else _numbered(cells, month)
    if month is None:  # a date that stands alone is a heading's, which stays as the pages turn
        days = {day: found for day, found in days.items() if not {day - _DAY, day + _DAY}.isdisjoint(days)}
    if not days:
        raise NoFit("no calendar like the recorded one is showing")
    if found := days.get(wanted):
        # A heading may repeat the chosen day, and a neighbouring month may show it dimmed.
        found = [each for each in found if each.actionable and "disabled" not in each.states] or found
        found = [each for each in found if each.texts[0].text.isdecimal()] or found
        if len(found) > 1:
            raise NoFit(f"the calendar shows {wanted} more than once")
        return found[0], min(days)
    if min(days) < wanted < max(days):
        raise NoFit(f"the calendar does not offer {wanted}")
    return "previous" if wanted < min(days) else "next", min(days)


def _dated(cells: list[Element], pick: PickDate, today: date) -> dict[date, list[Element]]:
    days: dict[date, list[Element]] = {}
    for cell in cells:
        try:
            read = {day for piece in cell.texts if (day := read_date(piece.text, pick.format, pick.locale, today))}
        except ValueError as error:
            raise NoFit(str(error)) from None
        if len(read) == 1:
            days.setdefault(read.pop(), []).append(cell)
    return days


def _numbered(cells: list[Element], month: date) -> dict[date, list[Element]]:
    """The run of cells that counts from 1. The days of the months before and after it lie outside that run."""
    runs: list[list[Element]] = []
    for cell in cells:
        number = next((int(piece.text) for piece in cell.texts if piece.text.isdecimal() and len(piece.text) < 3), 0)
        if number == 1:
            runs.append([cell])
        elif runs and number == len(runs[-1]) + 1:
            runs[-1].append(cell)
    whole = [run for run in runs if len(run) >= _SHORTEST_MONTH]
    if len(whole) != 1:
        return {}
    try:
        return {month.replace(day=number): [cell] for number, cell in enumerate(whole[0], 1)}
    except ValueError:
        raise NoFit("the calendar's days do not fit its heading") from None
