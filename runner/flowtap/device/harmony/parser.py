"""HarmonyOS `dumpLayout` JSON into nodes."""

import json
from collections.abc import Mapping
from typing import Any

from flowtap.screen.geometry import parse_bounds
from flowtap.screen.tree import Node, Widget
from flowtap.screen.visibility import mark_window

_EDITABLE = ("TextInput", "TextArea", "SearchField", "RichEditor")
_WIDGETS: dict[str, Widget] = {
    "Toggle": "switch",
    "Checkbox": "checkbox",
    "Radio": "radio",
    "Slider": "slider",
    "Image": "image",
    "LoadingProgress": "progress",
    "TextClock": "clock",
    "List": "list",
    "Grid": "grid",
    "WaterFlow": "grid",
    "Scroll": "scroll_view",
    "Swiper": "scroll_view",
    "Dialog": "dialog",
    "AlertDialog": "dialog",
    "Web": "web_view",
    "XComponent": "surface",
    "Canvas": "surface",
}


def parse_layout(dump: str | bytes) -> tuple[Node, ...]:
    """The layout's windows. Raises ValueError, LookupError or RecursionError."""
    root = _node(json.loads(dump), "")
    windows = (root,) if root.kind else root.children
    for window in windows:
        is_system = "systemui" in window.package or "launcher" in window.package
        mark_window(window, is_system=is_system, is_keyboard="inputmethod" in window.package)
    return windows


def _node(entry: Mapping[str, Any], package: str) -> Node:
    given, children = entry["attributes"], entry.get("children", [])
    if not (isinstance(given, dict) and isinstance(children, list) and all(type(c) is dict for c in children)):
        raise ValueError("a node is not made of attributes and children")
    get = {name: value for name, value in given.items() if isinstance(value, str)}.get
    kind, package = get("type", ""), get("bundleName") or package
    return Node(
        bounds=parse_bounds(get("bounds")),
        kind=kind,
        package=package,
        id=get("id") or get("key", ""),
        text=get("text", ""),
        description=get("description", ""),
        hint=get("hint", ""),
        clickable=get("clickable") == "true",
        long_clickable=get("longClickable") == "true",
        checkable=get("checkable") == "true",
        checked=get("checked") == "true",
        editable=kind in _EDITABLE,
        scrollable=get("scrollable") == "true",
        enabled=get("enabled") != "false",
        focused=get("focused") == "true",
        selected=get("selected") == "true",
        visible=get("visible") != "false",
        children=tuple([_node(child, package) for child in children]),
        widget=_WIDGETS.get(kind, ""),
    )
