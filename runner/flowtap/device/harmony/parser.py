"""HarmonyOS `dumpLayout` JSON into nodes."""

import json
import re
from collections.abc import Mapping
from typing import Any

from flowtap.redaction import is_secret_name
from flowtap.screen.geometry import parse_bounds
from flowtap.screen.rows import runs_sideways
from flowtap.screen.tree import Node, Widget
from flowtap.screen.visibility import mark_window

SYSTEM_UI = re.compile(r"^com\.ohos\.(sceneboard|systemui|launcher)$")

_EDITABLE = ("TextInput", "TextArea", "SearchField", "RichEditor")
_WIDGETS: dict[str, Widget] = {
    **dict.fromkeys(("Slider", "Rating"), "slider"),
    **dict.fromkeys(("LoadingProgress", "Progress"), "progress"),
    **dict.fromkeys(("Grid", "WaterFlow"), "grid"),
    **dict.fromkeys(("Dialog", "AlertDialog", "ModalPage", "SheetWrapper", "MenuWrapper"), "dialog"),
    **dict.fromkeys(("XComponent", "Canvas"), "surface"),
    "Toggle": "switch",
    "Checkbox": "checkbox",
    "Radio": "radio",
    "Select": "dropdown",
    "TextPicker": "picker",
    "Image": "image",
    "TextClock": "clock",
    "List": "list",
    "Scroll": "scroll_view",
    "Swiper": "pager",
    "Web": "web_view",
}
_MASKED = re.compile(r"[*•●]+")
_SECURE_KEYBOARD = "CanvasKeyboard"
_NO_EDGE = 1 << 30


def parse_layout(dump: str | bytes) -> tuple[Node, ...]:
    return read_layout(dump)[0]


def read_layout(dump: str | bytes) -> tuple[tuple[Node, ...], tuple[int, int]]:
    """The layout's windows, and the display's size. Raises ValueError, LookupError or RecursionError."""
    root = _node(json.loads(dump), "", _NO_EDGE)
    windows = (root,) if root.kind else root.children
    for window in windows:
        mark_window(
            window, is_system=bool(SYSTEM_UI.search(window.package)), is_keyboard="inputmethod" in window.package
        )
    for keyboard in (window for window in windows if window.purpose == "keyboard"):
        is_secure = any(node.id == _SECURE_KEYBOARD for node in keyboard.walk())
        for window in (window for window in windows if not window.purpose):
            if window.bounds[3] == keyboard.bounds[1]:  # it has made room, and is no dialog for being small
                window.bounds = (*window.bounds[:3], root.bounds[3])
            for node in window.walk() if is_secure else ():
                node.password |= node.editable and node.focused
    return windows, root.bounds[2:]


def _node(entry: Mapping[str, Any], package: str, floor: int) -> Node:
    given = entry["attributes"] if isinstance(entry, dict) else None
    if not (isinstance(given, dict) and isinstance(listed := entry.get("children", []), list)):
        raise ValueError("a node is not made of attributes and children")
    get = {name: value for name, value in given.items() if isinstance(value, str)}.get
    kind, package = get("type", ""), get("bundleName") or package
    left, top, right, bottom = parse_bounds(get("bounds"))
    scrollable = get("scrollable") == "true" and kind != "Refresh"  # the list within that is what scrolls
    # Older versions give the rows below a list's end. Those above it may lie under a collapsing title, and take taps.
    children = tuple([_node(child, package, min(floor, bottom) if scrollable else floor) for child in listed])
    node = Node(
        bounds=(left, top, right, min(bottom, floor)),
        kind=kind,
        package=package,
        id=get("id") or get("key", ""),
        text=get("text", ""),
        description=get("description", "").strip(),
        hint=get("hint", "") if kind in _EDITABLE else "",  # a toggle gives its own type
        clickable=get("clickable") == "true",
        long_clickable=get("longClickable") == "true" and kind != "Swiper",
        checkable=get("checkable") == "true",
        checked=get("checked") == "true",
        editable=kind in _EDITABLE,
        scrollable=scrollable,
        enabled=get("enabled") != "false",
        focused=get("focused") == "true",
        selected=get("selected") == "true",
        visible=get("visible") != "false",
        children=children,
        widget=_WIDGETS.get(kind, ""),
    )
    _refine(node)
    return node


def _refine(node: Node) -> None:
    if node.kind == "TextInput":
        _mark_password(node)
    elif node.kind == "Scroll":  # its one child lays the content out
        left, top, right, bottom = node.bounds
        content = node.children[0] if len(node.children) == 1 else node
        node.horizontal = right - left > bottom - top and runs_sideways(content)
    elif node.kind == "TabBar":
        for tab in node.children:
            for part in tab.walk():
                part.clickable = part is tab
            tab.widget = "tab"
    elif node.kind == "UIExtensionComponent" and not node.children:  # another process draws it
        node.widget = "surface"
    elif node.kind == "Search" and any(child.editable for child in node.children):
        node.text, node.clickable, node.long_clickable = "", False, False
    elif node.kind == "Badge" or (node.kind == "TitleBar" and node.children):
        node.text = ""  # a part of it has what is really shown


def _mark_password(field: Node) -> None:
    """Mark a password field, which has no flag: by its masked text, or if empty by its eye icon or its name."""
    eyes = [part for part in field.children if part.clickable and [icon.kind for icon in part.children] == ["Image"]]
    is_named = is_secret_name(field.hint) or is_secret_name(field.id)
    field.password = bool(_MASKED.fullmatch(field.text) if field.text else eyes or is_named)
    for eye in eyes if field.password else ():
        eye.id = eye.id or "reveal_password"
