"""Hiding the soft keyboard. The keys that do it mean Back when there is none, so each is sent only while it is up."""

import time

from flowtap.actions import KEY_CODES
from flowtap.device.adb import Adb
from flowtap.device.deadlines import attempts
from flowtap.device.inputs import Inputs
from flowtap.device.readers import Readers
from flowtap.errors import DeviceError

_OPENING_S = 1.2  # from a tap until the keyboard is up
_BRIEFLY_S = 0.3
_SLOW_OPENING_S = 2
_CLOSING_S = 1


class Keyboard:
    def __init__(self, adb: Adb, readers: Readers, inputs: Inputs, back_first: bool) -> None:
        self._adb = adb
        self._readers = readers
        self._inputs = inputs
        self._keys = ["back", "escape"] if back_first else ["escape", "back"]
        self._patience_s = _OPENING_S

    def is_shown(self) -> bool:
        return "mInputShown=true" in self._adb.query(["dumpsys", "input_method"]).stdout

    def hide(self) -> None:
        if not (self._comes() and self._stays_up()):
            return
        # Where the keyboard lets Escape through, it closes a dialog.
        in_dialog = self._readers.read_since(self._inputs.last_sent).has_dialog
        for key in ["back"] if in_dialog else self._keys:
            self._inputs.key(KEY_CODES[key])
            if any(not self.is_shown() for _ in attempts(_CLOSING_S, self._adb.stop)):
                self._keys.sort(key=lambda other: other != key)  # many keyboards ignore one of them
                return
        raise DeviceError("the keyboard stayed open after Back. Set autoDismissKeyboard to false")

    def _comes(self) -> bool:
        """With a hardware keyboard it never does, so a wait in vain makes the next one brief."""
        wait_s = self._left_of(self._patience_s)
        shown = any(self.is_shown() for _ in attempts(wait_s, self._adb.stop))
        if shown or wait_s > 0:
            self._patience_s = _OPENING_S if shown else _BRIEFLY_S
        return shown

    def _stays_up(self) -> bool:
        """Android calls the keyboard shown from when it is asked for, but keys reach it only once it is up."""
        if self._readers.jar:  # the only reader that sees its window
            if self._readers.read_since(self._inputs.last_sent).keyboard:
                return True
            for _ in attempts(_SLOW_OPENING_S, self._adb.stop):
                if self._readers.read().keyboard:
                    break
        else:
            self._adb.stop.sleep(self._left_of(_OPENING_S))
        return self.is_shown()

    def _left_of(self, seconds_after_input: float) -> float:
        return self._inputs.last_sent + seconds_after_input - time.monotonic()
