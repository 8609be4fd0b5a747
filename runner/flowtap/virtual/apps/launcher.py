"""The home screen."""

from __future__ import annotations

from functools import partial

from flowtap.virtual.ui.app import App, Page
from flowtap.virtual.ui.kit import column, icon, row, scaffold, spacer, text
from flowtap.virtual.ui.widget import PAPER, Widget

_COLUMNS = 4


class Launcher(App):
    package = "com.android.launcher3"
    label = "Launcher"
    activity = ".Launcher"
    icon = "home"

    def first_page(self) -> Home:
        return Home(self)


class Home(Page[Launcher]):
    name = "home"

    def takes_back(self) -> bool:
        return True

    def build(self) -> Widget:
        cells = [self._shortcut(app) for app in self.app.system.apps.values() if app is not self.app]
        cells += [spacer() for _ in range(-len(cells) % _COLUMNS)]
        rows = (row(*cells[start : start + _COLUMNS]) for start in range(0, len(cells), _COLUMNS))
        today = self.app.system.today
        date = text(f"{today:%A, %B} {today.day}", id="date", size=26, pad=(16, 32))
        return scaffold(date, column(*rows, id="workspace", gap=24), id="launcher", fill="#dfe3fb", pad=(12, 12))

    def _shortcut(self, app: App) -> Widget:
        # A launcher draws the icon inside the label's own view.
        picture = icon(app.icon, 60, fill=app.color, color=PAPER, radius=30, pad=(15, 15))
        shortcut = column(picture, text(app.label, size=13), weight=1, gap=6, align="center", opaque=True)
        shortcut.class_name, shortcut.text, shortcut.desc = "android.widget.TextView", app.label, app.label
        shortcut.on_tap = partial(self.app.system.launch, app)
        return shortcut
