"""`content`, and behind it the provider of DroidRun Portal 0.7.2."""

import base64
import itertools
import json
from collections.abc import Iterator
from contextlib import suppress

from flowtap.virtual.android import PORTAL, PORTAL_SERVICE, Android
from flowtap.virtual.capture import as_delivered, read_windows
from flowtap.virtual.shell.process import Process
from flowtap.virtual.ui.nodes import ViewNode

_TREES = ("state", "state_full", "a11y_tree", "a11y_tree_full", "phone_state")


class _Failure(Exception):
    pass


def content(android: Android, process: Process) -> int:
    verb, *rest = process.args or ("",)
    pairs = list(zip(rest[::2], rest[1::2], strict=False))
    uri = dict(pairs).get("--uri", "")
    if verb not in ("query", "insert") or not uri.startswith("content://"):
        return process.print("usage: adb shell content [subcommand] [options]")
    if verb == "insert" and "--bind" not in rest:
        problem = "[ERROR] Bindings not specified. Did you specify --bind argument(s)?"
        return process.print("usage: adb shell content [subcommand] [options]", problem)
    authority, _, path = uri.removeprefix("content://").partition("?")[0].partition("/")
    if authority != PORTAL or not android.has_portal or dict(pairs).get("--user", "0") != str(android.user):
        missing = f"java.lang.IllegalStateException: Could not find provider: {authority}"
        return process.fail(f"Error while accessing provider:{authority}", missing, status=0)
    if verb == "insert":
        bindings = (value.split(":", 2) for option, value in pairs if option == "--bind")
        with suppress(_Failure, ValueError, KeyError):  # an insert never prints its outcome
            _insert(android, process, path, {name: value for name, _, value in bindings})
        return 0
    try:
        envelope = {"status": "success", "result": _query(android, process, path)}
    except _Failure as failure:
        envelope = {"status": "error", "error": str(failure)}
    row = f"Row: 0 result={json.dumps(envelope)}"
    return process.print(as_delivered(android, row) if path in _TREES else row)


def _need_service(android: Android) -> None:
    """A UiAutomation client suspends every accessibility service."""
    enabled = android.settings["secure"].get("enabled_accessibility_services", "").split(":")
    if android.automation_is_held or PORTAL_SERVICE not in enabled:
        raise _Failure("Accessibility service not available")


def _insert(android: Android, process: Process, path: str, values: dict[str, str]) -> None:
    _need_service(android)
    phone = android.phone
    process.pause(android.latencies.tap)
    match path:
        case "keyboard/input":
            text = base64.b64decode(values["base64_text"]).decode(errors="replace")
            (phone.type_text if values.get("clear") == "false" else phone.set_text)(text)
        case "keyboard/clear":
            phone.set_text("")
        case "keyboard/key":
            phone.key(int(values["key_code"]))
        case "overlay_visible":
            android.portal_overlay = values["visible"] == "true"


def _query(android: Android, process: Process, path: str) -> object:
    phone = android.phone
    if path in ("ping", "version"):
        return "pong" if path == "ping" else "0.7.2"
    if path == "packages":
        return [{"packageName": package, "label": phone.app(package).label} for package in phone.packages]
    if path not in _TREES:
        raise _Failure(f"Unknown endpoint: /{path}")
    _need_service(android)
    root = next((each.root for each in read_windows(android, process, android.latencies.tree) if each.active), None)
    if root is None:
        raise _Failure("No active window or root filtered out")
    focused = next((node for node in root.walk() if node.focused), None)
    state = {
        "packageName": root.package,
        "activityName": phone.component.replace("/", ""),
        "keyboardVisible": phone.keyboard_shown,
        "focusedElement": _names(focused) if focused else None,
    }
    if path == "state_full":
        screen = dict(zip(("width", "height"), phone.display_size, strict=True))
        return {"a11y_tree": _full(root), "phone_state": state, "device_context": {"screen_bounds": screen}}
    # The others are JSON inside a string.
    tree = _full(root) if path == "a11y_tree_full" else [_short(root, itertools.count(1))]
    return json.dumps({"state": {"a11y_tree": tree, "phone_state": state}, "phone_state": state}.get(path, tree))


def _names(node: ViewNode) -> dict[str, object]:
    return {"resourceId": node.resource_id, "className": node.class_name, "text": node.text}


def _short(node: ViewNode, numbers: Iterator[int]) -> dict[str, object]:
    return {
        "index": next(numbers),
        **_names(node),
        "bounds": ", ".join(map(str, node.bounds)),
        "children": [_short(child, numbers) for child in node.children],
    }


def _full(node: ViewNode) -> dict[str, object]:
    flags = ("checkable", "checked", "clickable", "editable", "enabled", "focusable", "focused", "password")
    return {
        **_names(node),
        "packageName": node.package,
        "contentDescription": node.content_desc,
        "hint": node.hint,
        "isShowingHintText": node.showing_hint,
        "isLongClickable": node.long_clickable,
        **{f"is{flag.title()}": getattr(node, flag) for flag in (*flags, "scrollable", "selected")},
        "boundsInScreen": dict(zip(("left", "top", "right", "bottom"), node.bounds, strict=True)),
        "children": [_full(child) for child in node.children],
    }
