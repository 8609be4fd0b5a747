"""Screenshots: a JPEG from the jar, which is quicker to encode, or else a PNG from `screencap`."""

import base64
import re
from contextlib import suppress
from functools import cached_property

from flowtap.device.adb import Adb, ConnectionBroke, NoAnswer
from flowtap.device.deadlines import budget
from flowtap.device.jar import JarRefused, JarUnavailable
from flowtap.device.readers import CAPTURE_S, Readers
from flowtap.errors import DeviceError

_JAR_S = 5
_JPEG_QUALITY = 80
_PNG_START = b"\x89PNG\r\n\x1a\n"


class Screenshots:
    def __init__(self, adb: Adb, readers: Readers, display_id: int | None) -> None:
        self._adb = adb
        self._readers = readers
        self._display_id = display_id

    def take(self) -> bytes:
        with budget(CAPTURE_S):
            return self._from_jar() or self._from_screencap()

    def _from_jar(self) -> bytes | None:
        if (jar := self._readers.jar) and not self._display_id:
            with suppress(JarRefused, JarUnavailable, ConnectionBroke, NoAnswer), budget(_JAR_S):
                return base64.b64decode(jar.call("takeScreenshot", 1, _JPEG_QUALITY) or "")
        return None

    def _from_screencap(self) -> bytes:
        display = ["-d", self._physical_id] if self._display_id else []
        output = self._adb.query(["screencap", "-p", *display])
        start = output.data.find(_PNG_START)  # a warning can come first
        if start >= 0 and b"IEND" in output.data[-12:]:
            return output.data[start:]
        if output.data:
            raise DeviceError("the device sent a broken screenshot. Check its cable or network, or restart it")
        raise DeviceError(
            f"the device gave no screenshot ({output.gist}), as happens for a secure window (FLAG_SECURE). "
            "Use a build of the app without that flag"
        )

    @cached_property
    def _physical_id(self) -> str:
        displays = self._adb.query(["dumpsys", "display"]).stdout
        found = re.search(rf"displayId[= ]{self._display_id}\b[^\n]*?uniqueId[= ]['\"]local:(\d+)", displays)
        if not found:
            raise DeviceError(f"display {self._display_id} is not a physical display of the device. Check displayId")
        return found[1]
