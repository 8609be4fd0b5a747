"""The jar's UiSelector: a bit mask that says which of its fields count."""

import operator
import re
from collections.abc import Callable, Iterable
from typing import Any

from flowtap.virtual.ui.nodes import ViewNode, Window


def _fits(text: str, pattern: str) -> object:
    return re.fullmatch(pattern, text)


_TEXT_TESTS: dict[str, Callable[[Any, Any], object]] = {
    "": operator.eq,
    "Contains": operator.contains,
    "Matches": _fits,
    "StartsWith": str.startswith,
}
# In the order of their bits: the field, the node's attribute, and the test.
_FIELDS: list[tuple[str, str, Callable[[Any, Any], object]]] = [
    *((f"text{kind}", "text", test) for kind, test in _TEXT_TESTS.items()),
    ("className", "class_name", operator.eq),
    ("classNameMatches", "class_name", _fits),
    *((f"description{kind}", "content_desc", test) for kind, test in _TEXT_TESTS.items()),
    *((flag, flag, operator.eq) for flag in ("checkable", "checked", "clickable")),
    ("longClickable", "long_clickable", operator.eq),
    *((flag, flag, operator.eq) for flag in ("scrollable", "enabled", "focusable", "focused", "selected")),
    ("packageName", "package", operator.eq),
    ("packageNameMatches", "package", _fits),
    ("resourceId", "resource_id", operator.eq),
    ("resourceIdMatches", "resource_id", _fits),
    ("index", "index", operator.eq),
]
_INSTANCE = 1 << len(_FIELDS)


def select(windows: Iterable[Window], selector: dict[str, Any]) -> list[ViewNode]:
    if selector.get("childOrSibling"):
        raise ValueError("child and sibling selectors are not simulated")
    mask = selector.get("mask", 0)
    fields = [field for bit, field in enumerate(_FIELDS) if mask >> bit & 1]
    nodes = [
        node
        for window in windows
        for node in window.root.walk()
        if all(test(getattr(node, attribute), selector[name]) for name, attribute, test in fields)
    ]
    return nodes[selector["instance"] :][:1] if mask & _INSTANCE else nodes
