"""DroidRun's Portal, an accessibility service that the user has installed, through its content provider."""

import base64
import json
from collections.abc import Mapping
from typing import Any

from flowtap.device.android.adb import Adb
from flowtap.device.android.parser import with_roles
from flowtap.errors import DeviceError, UnreadableScreen
from flowtap.screen import Screen
from flowtap.screen.tree import Node

_PACKAGES = ("com.mobilerun.portal", "com.droidrun.portal")
_ADVICE = (
    "Portal needs version 0.4.2 or later, its accessibility service switched on (off and on again if it already is), "
    "and no other UI automation tool running"
)


class Portal:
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
