"""Android's calendar dialog."""

from __future__ import annotations

from calendar import SUNDAY, Calendar
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

from flowtap.virtual.ui import kit
from flowtap.virtual.ui.app import App, Page
from flowtap.virtual.ui.widget import ACCENT, PAPER, Widget


class DatePicker(Page[App]):
    name = "date-picker"

    def __init__(self, app: App, chosen: date, earliest: date, on_pick: Callable[[date], object]) -> None:
        super().__init__(app)
        self.chosen = chosen
        self.month = chosen.replace(day=1)
        self._earliest = earliest
        self._on_pick = on_pick

    def build(self) -> Widget:
        header = kit.column(
            kit.note(str(self.chosen.year), id="android:id/date_picker_header_year", size=15),
            kit.heading(f"{self.chosen:%a, %b} {self.chosen.day}", id="android:id/date_picker_header_date", size=28),
            id="android:id/date_picker_header",
            pad=(12, 4),
        )
        # As on Android, the month's name and the weekdays are only drawn: the days' descriptions give the month.
        title = kit.stack(kit.text(f"{self.month:%B %Y}", bold=True, at=(0.5, 0.5)), weight=1, height=48, opaque=True)
        turn = kit.row(
            kit.icon_button("previous", "Previous month", partial(self._turn, -1), id="android:id/prev"),
            title,
            kit.icon_button("next", "Next month", partial(self._turn, 1), id="android:id/next"),
        )
        weekdays = kit.row(*(kit.note(day, weight=1, align="center") for day in "SMTWTFS"), height=28, opaque=True)
        buttons = kit.row(
            kit.spacer(),
            kit.link("Cancel", self.app.dismiss, id="android:id/button2"),
            kit.link("OK", self._confirm, id="android:id/button1"),
            id="android:id/buttonPanel",
        )
        picker = kit.column(header, turn, weekdays, self._days(), class_name="android.widget.DatePicker")
        return kit.column(picker, buttons, id="android:id/parentPanel", pad=(12, 14), scroll=self.scroll)

    def _days(self) -> Widget:
        weeks = Calendar(SUNDAY).monthdatescalendar(self.month.year, self.month.month)
        cells = (
            self._day(day, (weekday / 6, week / 5))
            for week, days in enumerate(weeks)
            for weekday, day in enumerate(days)
            if day.month == self.month.month
        )
        days = kit.stack(*cells, id="android:id/month_view", class_name="android.view.View", height=252, pad=(4, 0))
        days.on_swipe = lambda direction: self._turn({"left": 1, "right": -1}.get(direction, 0))
        return days

    def _day(self, day: date, place: tuple[float, float]) -> Widget:
        cell = Widget(text=str(day.day), desc=f"{day:%d %B %Y}", at=place, width=40, height=40, align="center")
        cell.on_tap = partial(setattr, self, "chosen", day)
        cell.enabled, cell.checked = day >= self._earliest, day == self.chosen
        if cell.checked:
            cell.fill, cell.color, cell.radius = ACCENT, PAPER, 20
        return cell

    def _turn(self, months: int) -> None:
        self.month = (self.month + timedelta(15 + 30 * months)).replace(day=1)

    def _confirm(self) -> None:
        self.app.dismiss()
        self._on_pick(self.chosen)
