"""DroidRun's Portal, an accessibility service that the user has installed, through its content provider."""

import base64
import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from flowtap.device.android.adb import Adb, Output
from flowtap.device.android.parser import with_roles
from flowtap.device.android.system import Display
from flowtap.device.deadlines import attempts
from flowtap.errors import DeviceError, UnreadableScreen
from flowtap.screen import Screen
from flowtap.screen.tree import Node

_PACKAGES = ("com.mobilerun.portal", "com.droidrun.portal")
_ADVICE = (
    "Portal needs version 0.4.2 or later, its accessibility service switched on (off and on again if it already is), "
    "and no other UI automation tool running"
)
_TRIAL_S = 1


class Portal:
    name = "portal"

    def __init__(self, adb: Adb, display: Display, package: str) -> None:
        self._adb = adb
        self._display = display
        self._package = package

    @classmethod
    def if_installed(cls, adb: Adb, display: Display) -> "Portal | None":
        installed = adb.query(["pm", "list", "packages", *adb.as_user, ".portal"]).stdout.split()
        return next((cls(adb, display, package) for package in _PACKAGES if f"package:{package}" in installed), None)

    def works(self) -> bool:
        """Whether it gives a tree. It may be too old, or its service may be off."""
        for _ in attempts(_TRIAL_S, self._adb.stop, pause_s=0.2):
            with suppress(UnreadableScreen):
                self.read()
                return True
        return False

    def start(self) -> None:
        output = self._insert("overlay_visible", "visible:b:false")  # its numbered boxes would be in every screenshot
        if output.text:
            raise DeviceError(f"Portal does not answer ({output.gist}). {_ADVICE}")

    def close(self) -> None:
        self._insert("overlay_visible", "visible:b:true")

    def read(self) -> Screen:
        output = self._content("query", "state_full?filter=false")
        try:
            envelope = json.loads(output.stdout.partition("result=")[2])
            if envelope["status"] != "success":
                raise UnreadableScreen(f"{envelope.get('error') or envelope.get('message')}. {_ADVICE}")
            state = envelope.get("result") or envelope["data"]
            package = state.get("phone_state", {}).get("packageName") or ""
            size = self._size(state.get("device_context", {}).get("screen_bounds"))
            return Screen([with_roles(_node(state["a11y_tree"], package))], size)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise UnreadableScreen(f"Portal's answer holds no whole tree. {_ADVICE}") from None

    def replace_text(self, text: str) -> bool:
        """Returns False if the request was refused."""
        if text:
            output = self._insert("keyboard/input", f"base64_text:s:{base64.b64encode(text.encode()).decode()}")
        else:
            output = self._insert("keyboard/clear", "clear:b:true")
        return not (output.text or output.code)

    def _size(self, bounds: Mapping[str, int] | None) -> tuple[int, int]:
        """The display's size. Portal gives no rotation, so the shape of its bounds tells which way up it is."""
        if not bounds:
            return 0, 0
        width, height = self._display.size(0)
        return (width, height) if (width > height) == (bounds["width"] > bounds["height"]) else (height, width)

    def _insert(self, path: str, binding: str) -> Output:
        """Send a command, which needs a binding. Success is silent, and a failure also exits with 0."""
        return self._content("insert", path, "--bind", binding)

    def _content(self, verb: str, path: str, *options: str) -> Output:
        uri = f"content://{self._package}/{path}"
        return self._adb.query(["content", verb, "--uri", uri, *self._adb.as_user, *options])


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
