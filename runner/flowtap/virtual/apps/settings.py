"""The system's settings: a tree of preference pages, and a search over them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple

from flowtap.virtual.ui import kit
from flowtap.virtual.ui.app import App, Page
from flowtap.virtual.ui.field import Field
from flowtap.virtual.ui.widget import ACCENT, PAPER, TINT, Widget

if TYPE_CHECKING:
    from flowtap.virtual.phone.system import System


class Preference(NamedTuple):
    kind: Literal["page", "switch", "slider", "network", "fact"]
    title: str
    summary: str = ""
    icon: str = ""


_PAGES = {
    "Settings": (
        Preference("page", "Network & internet", "Wi-Fi, airplane mode", "wifi"),
        Preference("page", "Display", "Brightness, dark theme", "sun"),
        Preference("page", "Sound", "Volume, Do Not Disturb", "speaker"),
        Preference("page", "Battery", "100%", "battery"),
        Preference("page", "System", "Languages, time, developer tools", "gear"),
        Preference("page", "About phone", "Virtual Phone", "info"),
    ),
    "Network & internet": (
        Preference("page", "Wi-Fi", "Choose a network"),
        Preference("switch", "Airplane mode"),
        Preference("switch", "Data Saver"),
    ),
    "Wi-Fi": (
        Preference("switch", "Use Wi-Fi"),
        *(Preference("network", name, icon="wifi") for name in ("Home", "Office", "Library Guest")),
    ),
    "Display": (
        Preference("slider", "Brightness level"),
        Preference("switch", "Adaptive brightness"),
        Preference("switch", "Dark theme", "Use a dark background"),
        Preference("switch", "Auto-rotate screen"),
    ),
    "Sound": (Preference("slider", "Media volume"), Preference("switch", "Do Not Disturb")),
    "Battery": (Preference("switch", "Battery Saver"), Preference("switch", "Battery percentage")),
    "System": (
        Preference("fact", "Languages", "English (United States)"),
        Preference("page", "Date & time", "GMT+00:00"),
        Preference("page", "Developer options", "Tools for building apps"),
    ),
    "Date & time": (Preference("switch", "Set time automatically"), Preference("switch", "Use 24-hour format")),
    "Developer options": (
        Preference("fact", "Memory", "2.1 GB of 8 GB used"),
        Preference("switch", "Stay awake", "Screen will never sleep while charging"),
        Preference("switch", "OEM unlocking", "Allow the bootloader to be unlocked"),
        Preference("switch", "USB debugging", "Debug mode when USB is connected"),
        Preference("switch", "Wireless debugging", "Debug mode when Wi-Fi is connected"),
        Preference("switch", "Show taps", "Show visual feedback for taps"),
        Preference("switch", "Pointer location", "Overlay the current touch data"),
    ),
    "About phone": (Preference("fact", "Device name", "Virtual Phone"), Preference("fact", "Build number", "VP1A.01")),
}
_ON_AT_FIRST = {"Use Wi-Fi", "Adaptive brightness", "Set time automatically"}


def _shown(text: str) -> str:
    return text.replace("Wi-Fi", "Wi\N{NON-BREAKING HYPHEN}Fi")  # as Android's own strings have it


class Settings(App):
    package = "com.android.settings"
    label = "Settings"
    activity = ".Settings"
    icon = "gear"
    color = "#55607a"

    def __init__(self, system: System) -> None:
        super().__init__(system)
        everything = [preference for page in _PAGES.values() for preference in page]
        self.switches = {item.title: item.title in _ON_AT_FIRST for item in everything if item.kind == "switch"}
        self.levels = {item.title: 50 for item in everything if item.kind == "slider"}
        self.network = "Home"

    def first_page(self) -> Preferences:
        return Preferences(self, "Settings")

    def toggle(self, title: str) -> None:
        if title == "Stay awake" and self.has_bug("wrong-switch-toggled"):
            title = "OEM unlocking"
        if title == "USB debugging" and not self.switches[title]:
            self.show(ConfirmDebugging(self))
        else:
            self.switches[title] = not self.switches[title]


class Preferences(Page[Settings]):
    def __init__(self, settings: Settings, title: str) -> None:
        super().__init__(settings)
        self.name = title
        if settings.has_bug("switch-does-not-stick"):
            settings.switches.update({item.title: False for item in _PAGES[title] if item.kind == "switch"})

    def build(self) -> Widget:
        app = self.app
        search = kit.icon_button("search", "Search Settings", lambda: app.open(Search(app)), id="search_action_bar")
        bar = (
            kit.toolbar(self.name, None, search)
            if self.name == "Settings"
            else kit.toolbar(_shown(self.name), app.close)
        )
        shown = (item for item in _PAGES[self.name] if item.kind != "network" or app.switches["Use Wi-Fi"])
        rows = kit.recycler(self.scroll, map(self._row, shown), id="recycler_view")
        return kit.scaffold(bar, kit.column(rows, id="android:id/list_container", weight=1), fill=PAPER)

    def _row(self, preference: Preference) -> Widget:
        app, (kind, title, summary, icon) = self.app, preference
        lead = kit.icon(icon, 40, id="android:id/icon", fill=TINT, color=ACCENT, radius=20, pad=(9, 9))
        item = partial(kit.list_item, _shown(title), lead=lead if icon else None)
        match kind:
            case "page":
                return item(_shown(summary), on_tap=lambda: app.open(Preferences(app, title)))
            case "switch":
                control = kit.switch(app.switches[title], id="android:id/switch_widget")
                return item(summary, trail=control, on_tap=partial(app.toggle, title))
            case "network":
                status = "Connected" if app.network == title else "Saved"
                return item(status, on_tap=partial(setattr, app, "network", title))
            case "slider":
                level = app.levels[title]
                bar = kit.slider(level / 100, lambda to: app.levels.update({title: round(to * 100)}), id="seekbar")
                return kit.column(item(f"{level}%"), kit.column(bar, pad=(20, 0)))
            case "fact":
                return item(summary)


class Search(Page[Settings]):
    name = "Search"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.query = Field("Search settings", on_enter=settings.system.blur)

    def build(self) -> Widget:
        field = kit.edit(self.query, id="android:id/search_src_text", weight=1, border=None)
        bar = kit.row(kit.icon_button("back", "Navigate up", self.app.close), field, id="search_bar", pad=(4, 2))
        wanted = self.query.text.strip().casefold()
        results = list(self._results(wanted)) if wanted else []
        if wanted and not results:
            return kit.scaffold(bar, kit.empty_state("search", "No results", "Try another word."), fill=PAPER)
        return kit.scaffold(bar, kit.recycler(self.scroll, results, id="list_results"), fill=PAPER)

    def _results(self, wanted: str) -> Iterator[Widget]:
        for page, preferences in _PAGES.items():
            for kind, title, *_ in preferences:
                if wanted in title.casefold():
                    yield kit.list_item(
                        _shown(title), _shown(page), on_tap=partial(self._go, title if kind == "page" else page)
                    )

    def _go(self, title: str) -> None:
        # The search closes behind its result, so Back leads to the first page.
        self.app.restart_at(Preferences(self.app, title))


class ConfirmDebugging(Page[Settings]):
    name = "confirm-debugging"

    def build(self) -> Widget:
        return kit.alert(
            "Allow USB debugging?",
            "A computer that you connect will be able to install apps and read the log.",
            kit.link("Cancel", self.app.dismiss, id="android:id/button2"),
            kit.link("OK", self._allow, id="android:id/button1"),
        )

    def _allow(self) -> None:
        self.app.dismiss()
        self.app.switches["USB debugging"] = True
