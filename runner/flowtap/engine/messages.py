"""Toasts, and messages that came and went since an action."""

from flowtap.screen import Screen
from flowtap.screen.geometry import overlaps
from flowtap.screen.tree import Element

_MOST_AT_ONCE = 2  # when more texts go together, the content was replaced


class Messages:
    def __init__(self, before: Screen | None = None) -> None:
        self.toasts: list[str] = []
        self._before = before
        self._previous: Screen | None = None
        self._brief: list[str] = []

    @property
    def shown(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.toasts + self._brief))

    def see(self, screen: Screen) -> None:
        previous, self._previous = self._previous, screen
        if self._before is None or previous is None or previous.fingerprint == screen.fingerprint:
            return
        gone, came = _texts_only_in(previous, screen), _texts_only_in(screen, previous)
        if previous.busy or len(gone) > _MOST_AT_ONCE or not screen.is_at(previous.place()):
            return
        old = {element.label for element in self._before.elements}
        for element in gone:
            # A value that another took the place of is out of date, and no evidence of anything.
            replaced = any(overlaps(element.bounds, other.bounds) for other in came)
            if element.label not in old and element.row is None and not replaced:
                self._brief.append(element.label)


def _texts_only_in(screen: Screen, other: Screen) -> list[Element]:
    labels = {element.label for element in other.elements}
    return [element for element in screen.elements if element.role == "text" and element.label not in labels]
