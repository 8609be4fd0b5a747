"""Typing on a phone that only takes keys: type the text, read it back, and correct it once."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from flowtap.actions import TypingMode
from flowtap.device.deadlines import attempts
from flowtap.device.fields import (
    ECHO_S,
    FOCUS_S,
    NO_FOCUS,
    content,
    find_again,
    focused_field,
    holds,
    joined_from,
    not_typed,
    refuse_untypable,
)
from flowtap.errors import StepFailed
from flowtap.screen import Screen
from flowtap.screen.tree import Node
from flowtap.stop import Stop


class Typist(ABC):
    """A platform supplies the keys. `field` is None where the tree shows none, as in a game."""

    def __init__(self, read: Callable[[], Screen], stop: Stop, delay_ms: int) -> None:
        self._read, self.stop, self.delay_ms = read, stop, delay_ms

    @abstractmethod
    def clear(self, field: Node | None) -> None: ...

    @abstractmethod
    def insert(self, field: Node | None, text: str) -> None: ...

    def move_to_end(self) -> None:
        return

    def holds(self, field: Node, text: str) -> bool | None:
        """Whether the field holds the text. None if the tree cannot tell."""
        return holds(field, text)

    def kept(self, field: Node) -> str | None:
        """What the field holds before text is appended. None if the tree cannot tell."""
        return content(field)

    def type(self, text: str, mode: TypingMode) -> bool:
        """Returns False if the text could not be read back."""
        text = "" if mode == "clear" else text
        refuse_untypable(text)
        screen, field = self._await_focus()
        self._write(field, text, append=mode == "append")
        if field is None:
            return False
        if (old := self.kept(field) if mode == "append" else "") is None:
            return False
        verdict, now = self._read_back(field, screen, old + text)
        # A second Enter would submit the form again, and a password's old text is not known.
        if now and verdict is False and now.focused and "\n" not in text and not (old and field.password):
            self._write(now, old + text, append=False)
            verdict, now = self._read_back(field, screen, old + text)
        if now and verdict is False:
            raise not_typed(now, old + text)
        return bool(verdict)

    def _await_focus(self) -> tuple[Screen, Node | None]:
        for _ in attempts(FOCUS_S, self.stop):
            screen = self._read()
            if field := focused_field(screen):
                return screen, field
        if screen.keyboard is None:
            raise StepFailed(NO_FOCUS)
        return screen, None

    def _write(self, field: Node | None, text: str, *, append: bool) -> None:
        if field is None or field.text:
            self.move_to_end() if append else self.clear(field)
        if text:
            self.insert(field, text)

    def _read_back(self, field: Node, before: Screen, text: str) -> tuple[bool | None, Node | None]:
        """The verdict, and the field as it is now. The app may have submitted it, and so emptied or removed it."""
        for _ in attempts(ECHO_S, self.stop):
            screen = self._read()
            now = find_again(field, before, screen)
            if now is None or (text.endswith("\n") and not content(now)):
                verdict = None
            elif text and joined_from(now, screen) == text:  # a code that runs on into the next boxes
                return True, now
            elif (verdict := self.holds(now, text) or self.holds(now, text.removesuffix("\n"))) is not False:
                break
        return verdict, now
