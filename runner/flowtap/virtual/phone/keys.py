"""What each of Android's key codes does."""

from __future__ import annotations

from collections.abc import Callable
from string import ascii_lowercase, digits

from flowtap.virtual.phone.system import System
from flowtap.virtual.ui.field import Field
from flowtap.virtual.ui.nodes import ViewNode

HOME, BACK, LEFT, RIGHT, POWER = 3, 4, 21, 22, 26
DELETE, ESCAPE, FORWARD_DELETE, MOVE_HOME, MOVE_END = 67, 111, 112, 122, 123
APP_SWITCH, SLEEP, WAKE_UP, CUT, COPY, PASTE = 187, 223, 224, 277, 278, 279

_CHARACTERS = {
    **dict(enumerate(digits, 7)),
    **dict(enumerate(ascii_lowercase, 29)),
    **{55: ",", 56: ".", 61: "\t", 62: " ", 66: "\n", 69: "-", 76: "/", 77: "@", 160: "\n"},
}
_SHORTCUTS = {"x": CUT, "c": COPY, "v": PASTE}


class Keys:
    def __init__(self, system: System, active_root: Callable[[], ViewNode]) -> None:
        self._system = system
        self._active_root = active_root

    def press(self, code: int, ctrl: bool = False) -> None:
        system = self._system
        if code in (POWER, SLEEP, WAKE_UP):
            system.awake = not system.awake if code == POWER else code == WAKE_UP
            system.locked |= not system.awake
        elif system.locked or not system.awake:
            return
        elif code in (HOME, APP_SWITCH):
            system.go_home()
        elif code == ESCAPE and system.foreground.dialog and not system.prompts:
            system.foreground.dismiss()  # the keyboard lets it through, and a dialog closes on it
        elif code in (BACK, ESCAPE):
            system.back()
        elif code in _CHARACTERS and not ctrl:
            self.type_text(_CHARACTERS[code])
        elif system.focus and _CHARACTERS.get(code) == "a":
            system.focus.select_all()
        elif system.focus:
            self._edit(system.focus, _SHORTCUTS.get(_CHARACTERS.get(code, ""), code))

    def type_text(self, text: str) -> None:
        for character in text:
            field = self._system.focus
            if character == "\t":
                self._focus_next()
            elif field and character != "\n":
                field.insert(character)
            elif field and field.on_enter:
                field.on_enter()
            elif field:
                self._focus_next()

    def _focus_next(self) -> None:
        fields = [node.widget.field for node in self._active_root().walk_drawn() if node.widget.field]
        focus = self._system.focus
        if following := (fields[fields.index(focus) + 1 :] if focus in fields else fields):
            following[0].move_to(len(following[0].text))
            self._system.focus_on(following[0])
        else:
            self._system.keyboard_shown = False

    def _edit(self, field: Field, code: int) -> None:
        moves = {LEFT: field.cursor - 1, RIGHT: field.cursor + 1, MOVE_HOME: 0, MOVE_END: len(field.text)}
        if code in moves:
            field.move_to(moves[code])
        elif code in (DELETE, FORWARD_DELETE):
            field.delete(-1 if code == DELETE else 1)
        elif code == PASTE:
            self._system.after(self._system.timings.paste, lambda: field.insert(self._system.clipboard))
        elif code in (CUT, COPY) and field.text[field.selection] and not field.password:
            self._system.clipboard = field.text[field.selection]
            if code == CUT:
                field.insert("")
