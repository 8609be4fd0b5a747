"""The state of a text field."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(slots=True, eq=False)
class Field:
    hint: str = ""
    text: str = ""
    password: bool = False
    rewrite: Callable[[str], str] | None = None  # what the app makes of each new value
    on_enter: Callable[[], object] | None = None
    select_on_focus: bool = False
    keyboard_delay: float = 0  # on top of the phone's
    cursor: int = 0
    anchor: int = 0  # the other end of the selection

    @property
    def shown(self) -> str:
        return "•" * len(self.text) if self.password else self.text

    @property
    def selection(self) -> slice:
        return slice(min(self.anchor, self.cursor), max(self.anchor, self.cursor))

    def move_to(self, position: int) -> None:
        self.cursor = self.anchor = max(0, min(len(self.text), position))

    def select_all(self) -> None:
        self.anchor, self.cursor = 0, len(self.text)

    def set(self, text: str) -> None:
        self.select_all()
        self.insert(text)

    def insert(self, text: str) -> None:
        tail = self.text[self.selection.stop :]
        value = self.text[: self.selection.start] + text + tail
        self.text = self.rewrite(value) if self.rewrite else value
        self.move_to(len(self.text) - len(tail))

    def delete(self, direction: int) -> None:
        """Removes the selection, or else the character before (-1) or after (1) the cursor."""
        if self.anchor == self.cursor:
            self.anchor = max(0, min(len(self.text), self.cursor + direction))
        self.insert("")
