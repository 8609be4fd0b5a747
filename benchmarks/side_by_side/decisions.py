"""What the scripted model decides. Each runner gets these same decisions, in its own reply format."""

from collections import Counter

from flowtap.virtual import Phone

ROWS = ["Memory", "Stay awake", "OEM unlocking", "USB debugging", "Wireless debugging", "Show taps", "Pointer location"]

_LABELS = {
    "the search icon": "Search Settings",
    "the search field": "Search settings",
    "the first search result": "Developer options",
    "the back arrow": "Navigate up",
    "the System row": "System",
}
_TAPS = {
    "open USB debugging and confirm the dialog": ("USB debugging", "OK"),
    "open Developer options and turn on Stay awake": ("Developer options", "Stay awake"),
}


class Decisions:
    """For one run. A goal takes one call for each screen: one for each tap, and one to see that it is met."""

    def __init__(self, phone: Phone) -> None:
        self.phone = phone
        self._asked: Counter[str] = Counter()

    def label_of(self, description: str) -> str:
        return _LABELS.get(description, description)

    def next_tap(self, goal: str) -> str | None:
        rest = _TAPS[goal][self._asked[goal] :]
        self._asked[goal] += 1
        return rest[0] if rest else None

    def row_titles(self) -> list[str]:
        return [node.text for node in self.phone.active_window().root.walk() if node.resource_id == "android:id/title"]

    def is_debugging_on(self) -> bool:
        return self.phone.settings.switches["USB debugging"]
