"""Reading the UI tree and taking screenshots: through the jar, `uiautomator dump` or Portal."""

import base64
import json
import math
import re
import threading
import time
import uuid
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any
from xml.etree import ElementTree

from flowtap.device.android.adb import TEMPORARY_FOLDER, Adb, ConnectionBroke, NoAnswer
from flowtap.device.android.jar import FIRST_START_S, LOCK_HELD, START_S, Jar, JarRefused, JarUnavailable
from flowtap.device.android.parser import with_roles
from flowtap.device.android.platform import AndroidSettings
from flowtap.device.deadlines import attempts, budget
from flowtap.errors import DeviceError, UnreadableScreen
from flowtap.screen import Screen
from flowtap.screen.tree import Node

_PACKAGES = ("com.mobilerun.portal", "com.droidrun.portal")
_ADVICE = (
    "Portal needs version 0.4.2 or later, its accessibility service switched on (off and on again if it already is), "
    "and no other UI automation tool running"
)
CAPTURE_S = 13

_JAR_READ_S = 8
_JAR_RETRY_S = 30
_MAX_DEPTH = 200  # deeper nodes vanish silently, and the default is 50
_NO_WINDOW_S = 2
_NO_APP_S = 10  # an app that starts or hangs gives no tree
_FRESH_S = 1
_OTHER_DISPLAY = re.compile(r'display-id="[^0]')
_JAR_SCREENSHOT_S = 5
_JPEG_QUALITY = 80
_PNG_START = b"\x89PNG\r\n\x1a\n"


class Portal:
    """DroidRun's Portal, an accessibility service that the user has installed, through its content provider."""

    name = "portal"

    def __init__(self, adb: Adb) -> None:
        self._adb = adb
        self._package = ""

    def start(self) -> None:
        installed = self._adb.query(["pm", "list", "packages", ".portal"]).stdout.split()
        self._package = next((package for package in _PACKAGES if f"package:{package}" in installed), "")
        if not self._package:
            raise DeviceError("DroidRun Portal is not installed. Install it on the device, or choose another reader")
        self._insert("overlay_visible", "visible:b:false")  # its numbered boxes would be in every screenshot

    def close(self) -> None:
        if self._package:
            self._insert("overlay_visible", "visible:b:true")

    def read(self) -> Screen:
        output = self._adb.query(["content", "query", "--uri", f"content://{self._package}/state_full?filter=false"])
        try:
            envelope = json.loads(output.stdout.partition("result=")[2])
            if envelope["status"] != "success":
                raise UnreadableScreen(f"{envelope.get('error') or envelope.get('message')}. {_ADVICE}")
            state = envelope.get("result") or envelope["data"]
            package = state.get("phone_state", {}).get("packageName") or ""
            return Screen([with_roles(_node(state["a11y_tree"], package))])
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise UnreadableScreen(f"Portal's answer holds no whole tree. {_ADVICE}") from None

    def replace_text(self, text: str) -> None:
        if text:
            self._insert("keyboard/input", f"base64_text:s:{base64.b64encode(text.encode()).decode()}")
        else:
            self._insert("keyboard/clear")

    def _insert(self, path: str, *binding: str) -> None:
        options = ["--bind", *binding] if binding else []
        self._adb.query(["content", "insert", "--uri", f"content://{self._package}/{path}", *options])


def _node(given: Mapping[str, Any], package: str) -> Node:
    get, box = given.get, given["boundsInScreen"]
    text, package = get("text") or "", get("packageName") or package
    return Node(
        bounds=(int(box["left"]), int(box["top"]), int(box["right"]), int(box["bottom"])),
        kind=get("className") or "",
        package=package,
        id=(get("resourceId") or "").rpartition(":id/")[2],
        text=text,
        description=get("contentDescription") or "",
        hint=text if get("isShowingHintText") else get("hint") or "",
        clickable=get("isClickable", False),
        long_clickable=get("isLongClickable", False),
        checkable=get("isCheckable", False),
        checked=get("isChecked", False),
        editable=get("isEditable", False),
        scrollable=get("isScrollable", False),
        enabled=get("isEnabled", True),
        focused=get("isFocused", False),
        selected=get("isSelected", False),
        password=get("isPassword", False),
        visible=get("isVisibleToUser", True),
        drawing_order=get("drawingOrder", 0),
        children=tuple(_node(child, package) for child in get("children") or ()),
    )


class _NoApp(UnreadableScreen):
    """No app's window has a tree. The jar then lists only the system bars."""


class JarReader:
    name = "jar"

    def __init__(self, jar: Jar, display_id: int) -> None:
        self._jar = jar
        self._display_id = display_id

    def read(self) -> Screen:
        try:
            dump = self._jar.query("dumpWindowHierarchy", False, _MAX_DEPTH, timeout_s=_JAR_READ_S) or ""
            if self._display_id or _OTHER_DISPLAY.search(dump):
                dump = self._on_our_display(dump)
        except ConnectionBroke as error:  # even after a restart
            raise JarUnavailable(f"the on-device reader keeps failing: {error}") from None
        except (JarRefused, ElementTree.ParseError) as error:
            raise UnreadableScreen(str(error)) from None
        screen = Screen.parse(dump)
        if not screen.package:
            raise _NoApp("no app's window answers")
        return screen

    def _on_our_display(self, dump: str) -> str:
        hierarchy = ElementTree.fromstring(dump)
        hierarchy[:] = [window for window in hierarchy if window.get("display-id", "0") == str(self._display_id)]
        return ElementTree.tostring(hierarchy, "unicode")


class DumpReader:
    name = "dump"

    def __init__(self, adb: Adb) -> None:
        self._adb = adb

    def read(self) -> Screen:
        # A failed dump exits 0 and leaves its file alone, so every dump gets a file of its own.
        path = f"{TEMPORARY_FOLDER}/flowtap-{uuid.uuid4().hex}.xml"
        output = self._adb.query(["uiautomator", "dump", path], ["cat", path], ["rm", "-f", path], timeout_s=CAPTURE_S)
        start, end = output.data.find(b"<?xml"), output.data.rfind(b"</hierarchy>")
        if 0 <= start < end:
            return Screen.parse(output.data[start:end] + b"</hierarchy>")
        if start >= 0:
            raise UnreadableScreen("the dump is empty or cut off")
        if "idle state" in output.text:
            raise UnreadableScreen(
                "it keeps moving, so `uiautomator dump` gets no idle state. "
                "Use the jar or Portal as the reader, or turn the device's animations off"
            )
        raise UnreadableScreen(LOCK_HELD if "Killed" in output.text else output.gist)


class Readers:
    """Chooses the reader. Android admits one client, so reads take turns and the jar stops before a dump."""

    def __init__(self, adb: Adb, settings: AndroidSettings) -> None:
        self._adb = adb
        self._display_id = settings.display_id or 0
        self._may_fall_back = settings.reader == "auto" and not self._display_id
        if self._display_id and settings.reader in ("dump", "portal"):
            raise DeviceError(f"the {settings.reader} reader cannot choose a display. Use the jar, or drop displayId")
        self.portal = Portal(adb) if settings.reader == "portal" else None
        self.jar = Jar(adb) if settings.reader in ("auto", "jar") else None
        self._turn = threading.RLock()
        self._retry_jar_at = math.inf
        self.latest: Screen | None = None
        self._began = self._ended = -math.inf  # of the latest reading

    @property
    def current(self) -> JarReader | Portal | DumpReader:
        """The reader in use. Its `read` tries once, and UnreadableScreen means that another try is worth making."""
        return JarReader(self.jar, self._display_id) if self.jar else self.portal or DumpReader(self._adb)

    def start(self) -> None:
        if self.portal:
            self.portal.start()
        self.running_jar(FIRST_START_S)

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
                self.jar = None
                self._retry_jar_at = time.monotonic() + _JAR_RETRY_S

    def read(self) -> Screen:
        with self._turn, budget(CAPTURE_S):
            if time.monotonic() > self._retry_jar_at:
                self.jar, self._retry_jar_at = Jar(self._adb), math.inf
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
            with suppress(JarRefused, JarUnavailable, ConnectionBroke, NoAnswer), budget(_JAR_SCREENSHOT_S):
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
