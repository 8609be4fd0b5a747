"""Hiding the soft keyboard. The keys that do it mean Back when there is none, so each is sent only while it is up."""

import time

from flowtap.actions import KEY_CODES
from flowtap.device.adb import Adb
from flowtap.device.deadlines import attempts
from flowtap.device.inputs import Inputs
from flowtap.device.readers import Readers
from flowtap.errors import DeviceError

_OPENING_S = 0.7
_CLOSING_S = 1


class Keyboard:
    def __init__(self, adb: Adb, readers: Readers, inputs: Inputs, back_first: bool) -> None:
        self._adb = adb
        self._readers = readers
        self._inputs = inputs
        self._keys = ["back", "escape"] if back_first else ["escape", "back"]

    def is_shown(self) -> bool:
        return "mInputShown=true" in self._adb.query(["dumpsys", "input_method"]).stdout

    def hide(self) -> None:
        self._let_it_open()
        if not self.is_shown():
            return
        for key in self._keys:
            self._inputs.key(KEY_CODES[key])
            if any(not self.is_shown() for _ in attempts(_CLOSING_S, self._adb.stop)):
                self._keys.sort(key=lambda other: other != key)  # many keyboards ignore one of them
                return
        raise DeviceError("the keyboard stayed open after Escape and Back. Set autoDismissKeyboard to false")

    def _let_it_open(self) -> None:
        """Android calls the keyboard shown from when it is asked for, but keys reach it only once it is up."""
        since = self._inputs.last_sent
        while time.monotonic() < self._inputs.last_sent + _OPENING_S:
            if self._readers.jar and self._readers.read_since(since).keyboard:  # other readers do not see it
                return
            since = time.monotonic()
            self._adb.stop.sleep(0.05)
