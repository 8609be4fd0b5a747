"""The ways to get text into the focused field. Any of them can fail without a sign."""

import re
from collections.abc import Iterator
from contextlib import suppress

from flowtap.actions import KEY_CODES
from flowtap.device.adb import Adb, ConnectionBroke
from flowtap.device.inputs import Inputs
from flowtap.device.jar import JarRefused, selector
from flowtap.device.readers import Readers
from flowtap.errors import DeviceError
from flowtap.screen.tree import Node

_KEYABLE = re.compile(r"[ -~\n]*")
_PIECE = 24  # longer runs of keys can arrive out of order
_DELETES_PER_CALL = 200


class NoClipboard(DeviceError):
    pass


def has_keys(text: str) -> bool:
    return bool(_KEYABLE.fullmatch(text))


def pieces(text: str, size: int) -> Iterator[str]:
    """Arguments for `input text`, which turns %s into a space unless the two arrive apart."""
    for part in re.split(r"(?<=%)(?=s)", text):
        for start in range(0, len(part), size):
            yield part[start : start + size]


class TextEntry:
    def __init__(self, adb: Adb, readers: Readers, inputs: Inputs, delay_ms: int) -> None:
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
            portal.replace_text(text)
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
        elif not self._paste(text):
            raise NoClipboard(
                "nothing was typed: this text needs the clipboard, which cannot be set here. "
                "Use the jar as the reader, or replace the field's whole text"
            )

    def move_to_end(self) -> None:
        self._inputs.key(KEY_CODES["end"])

    def delete(self, count: int) -> None:
        """Delete on both sides of the cursor, because End stops at the end of a line."""
        for done in range(0, count, _DELETES_PER_CALL):
            pairs = [KEY_CODES["backspace"], KEY_CODES["delete"]] * min(_DELETES_PER_CALL, count - done)
            self._inputs.command("keyevent", KEY_CODES["end"], *pairs, lasts_ms=20 * len(pairs))

    def _paste(self, text: str) -> bool:
        jar = self._readers.running_jar()
        if not jar:
            return False
        try:
            jar.query("setClipboard", "flowtap", text)
        except JarRefused:
            return False
        jar.call("pasteClipboard")
        self._inputs.note_sent()
        jar.query("setClipboard", "flowtap", "")  # the text may be a secret
        return True
