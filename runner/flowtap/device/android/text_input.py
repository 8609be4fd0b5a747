"""Typing into the focused field: write the text, read it back, and correct it once."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from msgspec import Struct

from flowtap.actions import TypingMode
from flowtap.device.android.adb import Adb, ConnectionBroke, NoAnswer
from flowtap.device.android.inputs import KEY_CODES, Inputs, Keyboard
from flowtap.device.android.jar import CHOOSE_JAR, JarRefused, JarUnavailable, selector
from flowtap.device.android.readers import Readers
from flowtap.device.deadlines import attempts
from flowtap.device.fields import (
    ECHO_S,
    FOCUS_S,
    NO_FOCUS,
    content,
    fields_of,
    find_again,
    focused_field,
    holds,
    joined_from,
    not_typed,
    refuse_untypable,
)
from flowtap.errors import DeviceError, StepFailed
from flowtap.screen import Screen
from flowtap.screen.tree import Node
from flowtap.stop import Stop
from flowtap.text.echoes import bare

_KEYABLE = re.compile(r"[ -~\n]*")
_PIECE = 24  # longer runs of keys can arrive out of order
_DELETES_PER_CALL = 200
_UNKNOWN_LENGTH = 100
_FIRST_API_WITH_HINTS = 26


class NoClipboard(DeviceError):
    pass


def has_keys(text: str) -> bool:
    return bool(_KEYABLE.fullmatch(text))


def pieces(text: str, size: int) -> Iterator[str]:
    """Arguments for `input text`, which turns %s into a space unless the two arrive apart."""
    for part in re.split(r"(?<=%)(?=s)", text):
        for start in range(0, len(part), size):
            yield part[start : start + size]


class Clipboard:
    """The device's clipboard, on loan for pasting."""

    def __init__(self, readers: Readers) -> None:
        self._readers = readers
        self._earlier = ""
        self.in_use = False

    def put(self, text: str) -> bool:
        if not (jar := self._readers.running_jar()):
            return False
        with suppress(JarRefused):
            self._earlier = self._earlier if self.in_use else jar.query("getClipboard") or self._earlier
        was_in_use, self.in_use = self.in_use, True  # already, since a call that breaks may have arrived
        try:
            jar.query("setClipboard", "flowtap", text)
        except JarRefused:
            self.in_use = was_in_use
            return False
        return True

    def wipe(self) -> None:
        """Take the text off, since it may be a secret. If that fails, `restore` tries again."""
        if self.in_use and (jar := self._readers.jar):
            with suppress(JarRefused, JarUnavailable, ConnectionBroke, NoAnswer):
                jar.query("setClipboard", "flowtap", "")
                self.in_use = False

    def restore(self) -> None:
        """Put the earlier text back. Only at the end: Android 13 shows a preview, which a screenshot would catch."""
        jar = self._readers.jar
        if jar and (self.in_use or (self._earlier and not jar.query("getClipboard"))):
            jar.query("setClipboard", "flowtap", self._earlier)
        self.in_use, self._earlier = False, ""


class TextEntry:
    def __init__(self, adb: Adb, readers: Readers, inputs: Inputs, clipboard: Clipboard, delay_ms: int) -> None:
        self.clipboard = clipboard
        self._adb = adb
        self._readers = readers
        self._inputs = inputs
        self._delay_s = delay_ms / 1000

    def can_set(self) -> bool:
        return bool(self._readers.portal or self._readers.running_jar())

    def prefers_keys(self, text: str) -> bool:
        return has_keys(text) and (self._delay_s > 0 or not self.can_set())

    def set(self, field: Node, text: str) -> bool:
        """Replace the whole value, with no key events. False if that was plainly not done."""
        if portal := self._readers.portal:
            if not portal.replace_text(text):
                return False
        elif jar := self._readers.running_jar():
            focused = selector(focused=True, className=field.kind)  # each window has a focused node of its own
            try:
                with suppress(ConnectionBroke):  # reading the field back shows what came of it
                    if text:
                        jar.call("setText", focused, text)
                    else:
                        jar.call("clearTextField", focused)
            except JarRefused:
                return False
        else:
            return False
        self._inputs.note_sent()
        return True

    def insert(self, text: str) -> None:
        """Add text at the cursor."""
        if has_keys(text):
            for piece in pieces(text, 1 if self._delay_s else _PIECE):
                self._inputs.command("text", piece)
                self._adb.stop.sleep(self._delay_s)
        elif self.clipboard.put(text):
            self._inputs.paste()
        else:
            raise NoClipboard(
                "nothing was typed: this text needs the clipboard, which cannot be set here. "
                f"Replace the field's whole text, or {CHOOSE_JAR}"
            )

    def move_to_end(self) -> None:
        self._inputs.key(KEY_CODES["end"])

    def delete(self, count: int) -> None:
        """Delete on both sides of the cursor, because End stops at the end of a line."""
        for done in range(0, count, _DELETES_PER_CALL):
            pairs = [KEY_CODES["backspace"], KEY_CODES["delete"]] * min(_DELETES_PER_CALL, count - done)
            self._inputs.command("keyevent", KEY_CODES["end"], *pairs, lasts_ms=20 * len(pairs))


class _Reading(Struct, frozen=True):
    field: Node
    screen: Screen


class TextInput(Struct, frozen=True):
    readers: Readers
    inputs: Inputs
    entry: TextEntry
    keyboard: Keyboard
    api_level: int
    stop: Stop

    def type(self, text: str, mode: TypingMode) -> bool:
        """Type the text and check it. Returns False if it could not be read back."""
        text = "" if mode == "clear" else text
        self._check_text(text)
        try:
            return self._type(text, mode)
        finally:
            self.entry.clipboard.wipe()  # only now, since an app may read it well after the keys

    def _type(self, text: str, mode: TypingMode) -> bool:
        before = self._await_focus()
        if before is None:
            return self._type_blind(text, mode)
        if mode == "append":
            self._append(before, text)
        else:
            self._replace(before, text)
        after = self._latest(before)
        return after is not None and not _is_unreadable(after.field)

    def _check_text(self, text: str) -> None:
        refuse_untypable(text)
        if not (has_keys(text) or self.entry.can_set()):
            raise DeviceError(
                f"nothing was typed: with the dump reader only printable ASCII can be. Install Portal, or {CHOOSE_JAR}"
            )

    def _await_focus(self) -> _Reading | None:
        screen = None
        for _ in attempts(FOCUS_S, self.stop):
            screen = self.readers.read() if screen else self.readers.read_since(self.inputs.last_sent)
            if field := focused_field(screen):
                return _Reading(field, screen)
        return None

    def _type_blind(self, text: str, mode: TypingMode) -> bool:
        """Type with no focused field in the tree, as in a game or on some web pages."""
        if not self.keyboard.is_shown():
            raise StepFailed(NO_FOCUS)
        if not (has_keys(text) or self.readers.jar):
            raise DeviceError(
                f"nothing was typed: outside a text field, only the jar types more than ASCII: {CHOOSE_JAR}"
            )
        screen = self.readers.read_since(self.inputs.last_sent)
        if mode == "append":
            self.entry.move_to_end()
        else:
            self.entry.delete(_UNKNOWN_LENGTH)
        self.entry.insert(text)
        for _ in attempts(ECHO_S if fields_of(screen) or self.entry.clipboard.in_use else 0, self.stop):
            now = self.readers.read()
            pairs = [(was, find_again(was, screen, now)) for was in fields_of(screen)]
            changed = [(was, field) for was, field in pairs if field and field.text != was.text]
            if any(
                holds(field, text) or (mode == "append" and holds(field, was.text + text)) for was, field in changed
            ):
                return True
        if len(changed) == 1 and text:  # several may share a code, and an emptied one may show its hint
            raise not_typed(changed[0][1], text)
        return False

    def _replace(self, before: _Reading, text: str) -> None:
        # In an unreadable field nothing would show that the app ignored a value that was set. Keys always reach it.
        by_keys = self.entry.prefers_keys(text) or (_is_unreadable(before.field) and has_keys(text))
        self._write(before.field, text, by_keys)
        if wrong := self._mismatch(before, text):
            self._correct(wrong, text, by_keys=not by_keys)

    def _append(self, before: _Reading, text: str) -> None:
        old = content(before.field)
        # Two dots are how an emoji reads through the jar, and writing them back would lose it.
        rewritable = not (before.field.password or (self.readers.jar and ".." in old))
        may_be_hint = self._may_show_hint(before.field)
        by_keys = self.entry.prefers_keys(text) or not rewritable or may_be_hint
        if by_keys:
            self.entry.move_to_end()
            self.entry.insert(text)
        else:
            self.entry.set(before.field, old + text)
        wrong = self._read_back(
            before, lambda now: holds(now.field, old + text) or (may_be_hint and holds(now.field, text))
        )
        if not wrong:
            return
        if may_be_hint and not _was_content(old, text, wrong.field.text):
            old = ""
        if not rewritable:
            raise not_typed(wrong.field, old + text)
        self._correct(wrong, old + text, by_keys=not by_keys)

    def _correct(self, wrong: _Reading, text: str, by_keys: bool) -> None:
        """Write the text again, by the other method if possible, since the field may dislike the first."""
        if wrong.field.focused:
            self._write(wrong.field, text, by_keys or not self.entry.can_set())
            still_wrong = self._mismatch(wrong, text)
        else:
            still_wrong = self._continue_in_next_boxes(wrong, text)
        if still_wrong:
            raise not_typed(still_wrong.field, text)

    def _write(self, field: Node, text: str, by_keys: bool) -> None:
        if not by_keys and self.entry.set(field, text):
            return
        self.entry.delete(_UNKNOWN_LENGTH if field.password else 2 * len(content(field)))
        try:
            self.entry.insert(text)
        except NoClipboard:
            if not self.entry.set(field, text):
                raise

    def _continue_in_next_boxes(self, wrong: _Reading, text: str) -> _Reading | None:
        """Finish a code that is split over boxes, each of which passes the focus on once it is full."""
        so_far = joined_from(wrong.field, wrong.screen)
        if so_far == text:
            return None
        if not (so_far and text.startswith(so_far) and focused_field(wrong.screen)):
            return wrong
        self.entry.insert(text[len(so_far) :])
        return self._read_back(wrong, lambda now: joined_from(now.field, now.screen) == text)

    def _mismatch(self, before: _Reading, text: str) -> _Reading | None:
        wrong = self._read_back(before, lambda now: holds(now.field, text))
        if wrong and not text and self._may_show_hint(wrong.field) and self._is_hint(wrong):
            return None
        return wrong

    def _read_back(self, before: _Reading, is_right: Callable[[_Reading], bool]) -> _Reading | None:
        """The field if it holds the wrong text, else None. One that has gone was submitted by the app."""
        for _ in attempts(ECHO_S, self.stop):
            now = self._reread(before)
            if now and is_right(now):
                return None
        return now

    def _reread(self, before: _Reading) -> _Reading | None:
        self.readers.read()
        return self._latest(before)

    def _latest(self, before: _Reading) -> _Reading | None:
        screen = self.readers.latest or before.screen
        field = find_again(before.field, before.screen, screen)
        return _Reading(field, screen) if field else None

    def _may_show_hint(self, field: Node) -> bool:
        reports_hints = self.readers.current.name != "dump" and self.api_level >= _FIRST_API_WITH_HINTS
        return bool(field.text) and not (field.hint or reports_hints)

    def _is_hint(self, reading: _Reading) -> bool:
        """Whether the field's text is only its hint, which typing one character would replace."""
        self.entry.insert("0")
        probed = self._reread(reading)
        self.entry.delete(1)
        return probed is not None and len(probed.field.text) <= 1 and probed.field.text != reading.field.text


def _was_content(old: str, typed: str, now: str) -> bool:
    """Whether what a field showed is still at its start after typing. A hint is not, however the field groups text."""
    old, typed, now = map(bare, (old, typed, now))
    return now.startswith(old) and (not typed.startswith(old) or len(now) > len(typed))


def _is_unreadable(field: Node) -> bool:
    return field.password and not field.text
