"""Reading the UI tree and taking screenshots: through the jar, `uiautomator dump` or Portal."""

import base64
import math
import re
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from xml.etree import ElementTree

from flowtap.device.android.adb import TEMPORARY_FOLDER, Adb, ConnectionBroke, NoAnswer
from flowtap.device.android.jar import CHOOSE_JAR, FIRST_START_S, LOCK_HELD, START_S, Jar, JarRefused, JarUnavailable
from flowtap.device.android.platform import AndroidSettings
from flowtap.device.android.portal import Portal
from flowtap.device.android.system import Display
from flowtap.device.deadlines import attempts, budget
from flowtap.errors import DeviceError, UnreadableScreen
from flowtap.screen import Screen

CAPTURE_S = 13

_JAR_READ_S = 8
_JAR_RETRY_S = 30
_MAX_DEPTH = 200  # deeper nodes vanish silently, and the default is 50
_NO_WINDOW_S = 2
_NO_APP_S = 10  # an app that starts or hangs gives no tree
_FRESH_S = 1
_OTHER_DISPLAY = re.compile(r'display-id="[^0]')
_BETWEEN_WINDOWS = re.compile(r"\n(?=  <node |</hierarchy>)")
_ROTATION = re.compile(r'<hierarchy [^>]*?rotation="(\d)"')
_JAR_SCREENSHOT_S = 5
_JPEG_QUALITY = 80
_PNG_START = b"\x89PNG\r\n\x1a\n"


class _NoApp(UnreadableScreen):
    """No app's window has a tree. The jar then lists only the system bars."""


class JarReader:
    name = "jar"

    def __init__(self, jar: Jar, display: Display) -> None:
        self.jar, self._display = jar, display
        self._last: tuple[object, Screen] | None = None

    def read(self) -> Screen:
        try:
            dump = self.jar.query("dumpWindowHierarchy", False, _MAX_DEPTH, timeout_s=_JAR_READ_S) or ""
            rotation = 0 if self._display.id else _rotation_in(dump)  # it is the default display's
            if self._display.id or _OTHER_DISPLAY.search(dump):
                dump = self._on_our_display(dump)
        except ConnectionBroke as error:  # even after a restart
            raise JarUnavailable(f"the on-device reader keeps failing: {error}") from None
        except (JarRefused, ElementTree.ParseError) as error:
            raise UnreadableScreen(str(error)) from None
        screen = self._parsed(dump, self._display.size(rotation))
        if not screen.package:
            raise _NoApp("no app's window answers")
        return screen

    def _parsed(self, dump: str, size: tuple[int, int]) -> Screen:
        """A still screen is read at least twice, and parsed once. Its windows come in any order."""
        content = sorted(_BETWEEN_WINDOWS.split(dump)), size
        if self._last is None or self._last[0] != content:
            self._last = content, Screen.parse(dump, size)
        return self._last[1]

    def _on_our_display(self, dump: str) -> str:
        hierarchy = ElementTree.fromstring(dump)
        hierarchy[:] = [window for window in hierarchy if window.get("display-id", "0") == str(self._display.id)]
        return ElementTree.tostring(hierarchy, "unicode")


class DumpReader:
    name = "dump"

    def __init__(self, adb: Adb, display: Display) -> None:
        self._adb = adb
        self._display = display

    def read(self) -> Screen:
        # A failed dump exits 0 and leaves its file alone, so every dump gets a file of its own.
        path = f"{TEMPORARY_FOLDER}/flowtap-{uuid.uuid4().hex}.xml"
        output = self._adb.query(["uiautomator", "dump", path], ["cat", path], ["rm", "-f", path], timeout_s=CAPTURE_S)
        start, end = output.data.find(b"<?xml"), output.data.rfind(b"</hierarchy>")
        if 0 <= start < end:
            size = self._display.size(_rotation_in(output.stdout))
            return Screen.parse(output.data[start:end] + b"</hierarchy>", size)
        if start >= 0:
            raise UnreadableScreen("the dump is empty or cut off")
        if "idle state" in output.text:
            raise UnreadableScreen(
                "it keeps moving, so `uiautomator dump` gets no idle state. "
                f"Turn the device's animations off, install Portal, or {CHOOSE_JAR}"
            )
        raise UnreadableScreen(LOCK_HELD if "Killed" in output.text else output.gist)


def _rotation_in(dump: str) -> int:
    found = _ROTATION.search(dump)
    return int(found[1]) if found else 0


class Readers:
    """Chooses the reader. Android admits one client, so reads take turns and the jar stops before a dump."""

    def __init__(self, adb: Adb, settings: AndroidSettings) -> None:
        self._adb = adb
        self._wanted = settings.reader
        self.display = Display(adb, settings.display_id or 0)
        self._may_fall_back = settings.reader == "auto" and not self.display.id
        self.portal: Portal | None = None
        self._by_jar: JarReader | None = None
        self._turn = threading.RLock()
        self._retry_jar_at = math.inf
        self.latest: Screen | None = None
        self._began = self._ended = -math.inf  # of the latest reading

    @property
    def current(self) -> JarReader | Portal | DumpReader:
        """The reader in use. Its `read` tries once, and UnreadableScreen means that another try is worth making."""
        return self._by_jar or self.portal or DumpReader(self._adb, self.display)

    @property
    def jar(self) -> Jar | None:
        return reader.jar if (reader := self._by_jar) else None

    def start(self, await_awake: Callable[[], object]) -> None:
        """Anyone who reaches the jar's port controls the device, so `auto` starts it only behind an emulator's NAT."""
        if self._wanted == "jar" or (self._wanted == "auto" and self._adb.is_emulator):
            self._by_jar = JarReader(Jar(self._adb), self.display)
            self.running_jar(FIRST_START_S)
        elif self.display.id:
            raise DeviceError(f"only the jar can read another display. Drop displayId, or {CHOOSE_JAR}")
        elif self._wanted != "dump":
            portal = Portal.if_installed(self._adb, self.display)
            if not portal and self._wanted == "portal":
                raise DeviceError(
                    "DroidRun Portal is not installed. Install it on the device, or choose another reader"
                )
            await_awake()
            if portal and (self._wanted == "portal" or portal.works()):
                self.portal = portal
                portal.start()

    def running_jar(self, patience_s: float = START_S) -> Jar | None:
        """The jar, restarted if need be, or None where the shell must do."""
        if jar := self.jar:
            try:
                jar.start(patience_s)
            except JarUnavailable as error:
                self.give_up_jar(error)
        return self.jar

    def give_up_jar(self, reason: DeviceError) -> None:
        if not self._may_fall_back:
            raise reason
        with self._turn:
            if self.jar:
                self.jar.close()
                self._by_jar = None
                self._retry_jar_at = time.monotonic() + _JAR_RETRY_S

    def read(self) -> Screen:
        with self._turn, budget(CAPTURE_S):
            if time.monotonic() > self._retry_jar_at:
                self._by_jar, self._retry_jar_at = JarReader(Jar(self._adb), self.display), math.inf
            began = time.monotonic()
            self.latest = self._read_with_retries()
            self._began, self._ended = began, time.monotonic()
            return self.latest

    def read_since(self, moment: float) -> Screen:
        """The last reading if it began after that moment and is still fresh, or else a new one."""
        with self._turn:
            fresh = self._began > moment and time.monotonic() - self._ended < _FRESH_S
            return self.latest if self.latest and fresh else self.read()

    def close(self) -> None:
        self._retry_jar_at = math.inf
        if holder := self.jar or self.portal:
            holder.close()

    def _read_with_retries(self) -> Screen:
        # Between two windows there is briefly no root. A slow reader gets its three tries all the same.
        began, patience_s, reason = time.monotonic(), _NO_WINDOW_S, ""
        for tries, _ in enumerate(attempts(CAPTURE_S, self._adb.stop), 1):
            try:
                return self._read_once()
            except UnreadableScreen as error:
                reason = str(error)
                if isinstance(error, _NoApp):
                    patience_s = _NO_APP_S
            except NoAnswer:
                if not reason:
                    raise
                break  # a retry ran out of time, and the first failure says more
            if tries >= 3 and time.monotonic() > began + patience_s:
                break
        raise UnreadableScreen(
            f"the screen of device {self._adb.serial} cannot be read: {reason}. If nothing helps, restart the device"
        )

    def _read_once(self) -> Screen:
        try:
            return self.current.read()
        except JarUnavailable as error:
            self.give_up_jar(error)
            return self.current.read()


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
            with suppress(JarRefused, ConnectionBroke, NoAnswer):
                encoded = jar.call_if_running("takeScreenshot", 1, _JPEG_QUALITY, timeout_s=_JAR_SCREENSHOT_S)
                return base64.b64decode(encoded or "")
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
