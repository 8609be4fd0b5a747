"""The device's `uitest` program, which reads the screen and sends input. Its display must be on for either."""

import re
import secrets
import threading
from contextlib import suppress

from flowtap.device.deadlines import attempts
from flowtap.device.harmony.hdc import CALL_S, Hdc, Output, command_line
from flowtap.device.harmony.parser import read_layout
from flowtap.errors import DeviceError, FlowtapError, UnreadableScreen
from flowtap.screen import Screen
from flowtap.stop import Stop

_POWER = "hidumper -s RenderService -a screen"
_IS_ON = "POWER_STATUS_ON"
_ASLEEP = "flowtap: asleep"
_RETRY_S = 3
_AWAKE_MS = 86_400_000


class Uitest:
    def __init__(self, hdc: Hdc) -> None:
        self._hdc = hdc
        self.turn = threading.Lock()  # of two calls that overlap, one hangs
        self._tells_power = self._keeps_awake = False
        self.size = 0, 0

    def wake(self) -> bool:
        """Turn the display on, and keep it so. Returns whether it was off."""
        power = self._hdc.query(_POWER).text
        self._tells_power = "POWER_STATUS_" in power
        if found := re.search(r"render (?:size: |resolution=)(\d+)x(\d+)", power):
            self.size = int(found[1]), int(found[2])
        self._keeps_awake = True
        self._hdc.query(f"power-shell wakeup; power-shell timeout -o {_AWAKE_MS}")
        if _IS_ON in power or not self._tells_power:
            return False
        if not any(_IS_ON in self._hdc.query(_POWER).text for _ in attempts(_RETRY_S, self._hdc.stop)):
            raise DeviceError("the display is off and does not wake. Turn it on and unlock it")
        return True

    def let_sleep(self) -> None:
        if self._keeps_awake:
            self._hdc.send("power-shell timeout -r")

    def read(self) -> Screen:
        for _ in attempts(_RETRY_S, self._hdc.stop, pause_s=0.1):
            path = _temporary("json")
            with self.turn:
                said = self._awake(
                    self._hdc.query(self._if_on(f"uitest dumpLayout -p {path} && cat {path}; rm {path}"))
                )
            before, _saved, dump = said.text.partition(f"saved to:{path}")
            try:
                windows, size = read_layout(dump) if dump else ((), self.size)
                if windows:
                    self.size = size
                    return Screen(windows, size)
                why = "it holds no window" if dump else Output(before, said.code).gist
            except (ValueError, LookupError, RecursionError) as error:
                why = f"it is cut off or malformed: {error}"
        raise UnreadableScreen(f"cannot read the screen's layout: {why}")

    def screenshot(self) -> bytes:
        path = _temporary("jpeg")
        try:
            self._awake(self._hdc.query(self._if_on(f"snapshot_display -f {path}")))
            picture = self._hdc.fetch(path)
        finally:
            with suppress(FlowtapError):  # it may show a secret
                Hdc(self._hdc.path, Stop(), self._hdc.serial).send(f"rm -f {path}", _RETRY_S)
        if not picture.startswith(b"\xff\xd8"):
            raise DeviceError("the device's screenshot is no picture")
        return picture

    def input(self, *words: str | int, lasts_s: float = 0) -> None:
        with self.turn:
            line = self._if_on(command_line("uitest", "uiInput", *words))
            said = self._awake(self._hdc.send(line, CALL_S + lasts_s))
        if said.code or "No Error" not in said.text:  # a failed injection exits with 0
            raise DeviceError(f"the device did not take the {words[0]}: {said.gist}")

    def _if_on(self, line: str) -> str:
        """The shell line, run only if the display is on. A sleeping device would report success too."""
        return f"if {_POWER} | grep -q {_IS_ON}; then {line}; else echo {_ASLEEP}; fi" if self._tells_power else line

    def _awake(self, said: Output) -> Output:
        if said.text.strip() == _ASLEEP:
            raise DeviceError("the display has gone off. Turn it on and unlock it")
        return said


def _temporary(suffix: str) -> str:
    return f"/data/local/tmp/flowtap-{secrets.token_hex(8)}.{suffix}"
