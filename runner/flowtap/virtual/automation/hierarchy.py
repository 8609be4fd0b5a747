"""The screen as XML, in the two dialects of AccessibilityNodeInfoDumper."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from flowtap.virtual.ui.nodes import ViewNode, Window

_DECLARATION = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>"
_CONTROL = r"\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f"
_MARKUP = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_NEEDS_CARE = re.compile(r'[\x00-\x1f\x7f-\x9f&<>"\U00010000-\U0010ffff]')
_UNNAMED_CLASSES = ("GridView", "GridLayout", "ListView", "TableLayout")


def stock_dump(window: Window, rotation: int, *, compressed: bool) -> str:
    """One window on one line, with no hints. Raises ValueError for a NUL, as the real serializer throws."""

    def element(node: ViewNode) -> str:
        attributes = ({"NAF": "true"} if _is_unnamed(node) else {}) | _attributes(node)
        start = "<node " + " ".join(f"{name}={_stock_value(value)}" for name, value in attributes.items())
        children = "".join(map(element, _children(node, compressed)))
        return f"{start}>{children}</node>" if children else f"{start} />"

    return f'{_DECLARATION}<hierarchy rotation="{rotation}">{element(window.root)}</hierarchy>'


def jar_dump(windows: Iterable[Window], rotation: int, *, compressed: bool, max_depth: int, display: int = 0) -> str:
    body = [_jar_window(window.root, compressed, max_depth, display) for window in windows]
    start = f'<hierarchy rotation="{rotation}"'
    return "\r\n".join([_DECLARATION, f"{start}>", *body, "</hierarchy>"] if body else [_DECLARATION, f"{start} />"])


@lru_cache(maxsize=32)  # a wait reads the same windows many times
def _jar_window(root: ViewNode, compressed: bool, max_depth: int, display: int) -> str:
    def lines(node: ViewNode, depth: int) -> Iterator[str]:
        attributes = _attributes(node)
        attributes |= {"visible-to-user": "true", "drawing-order": str(node.index + 1 if depth > 1 else 0)}
        attributes |= {"hint": node.hint, "display-id": str(display)}
        indent = "  " * depth
        start = f"{indent}<node " + " ".join(f'{name}="{_jar_value(value)}"' for name, value in attributes.items())
        children = _children(node, compressed) if depth <= max_depth else []
        yield f"{start}>" if children else f"{start} />"
        for child in children:
            yield from lines(child, depth + 1)
        if children:
            yield f"{indent}</node>"

    return "\r\n".join(lines(root, 1))


def _attributes(node: ViewNode) -> dict[str, str]:
    flags = {
        "checkable": node.checkable,
        "checked": node.checked,
        "clickable": node.clickable,
        "enabled": node.enabled,
        "focusable": node.focusable,
        "focused": node.focused,
        "scrollable": node.scrollable,
        "long-clickable": node.long_clickable,
        "password": node.password,
        "selected": node.selected,
    }
    return {
        "index": str(node.index),
        "text": node.text,
        "resource-id": node.resource_id,
        "class": node.class_name,
        "package": node.package,
        "content-desc": node.content_desc,
        **{name: "true" if flag else "false" for name, flag in flags.items()},
        "bounds": "[{},{}][{},{}]".format(*node.bounds),
    }


def _children(node: ViewNode, compressed: bool) -> list[ViewNode]:
    """Compression leaves out the views that only lay out others."""
    if not compressed:
        return [*node.children, *node.past_edge]
    return [kept for child in node.children for kept in ([child] if _matters(child) else _children(child, True))]


def _matters(node: ViewNode) -> bool:
    acts = node.clickable or node.long_clickable or node.focusable or node.scrollable or node.checkable
    return acts or bool(node.text or node.content_desc)


def _is_unnamed(node: ViewNode) -> bool:
    if not (node.clickable and node.enabled) or node.class_name.endswith(_UNNAMED_CLASSES):
        return False
    return not any(each.text or each.content_desc for each in node.walk())


def _stock_value(text: str) -> str:
    if not _NEEDS_CARE.search(text):
        return f'"{text}"'
    if "\0" in text:
        raise ValueError("Illegal character (U+0)")
    escaped = _escaped(text)
    return "'{}'".format(escaped.replace("&quot;", '"').replace("'", "&apos;")) if '"' in text else f'"{escaped}"'


def _jar_value(text: str) -> str:
    """The jar judges UTF-16 units one at a time, so each half of an emoji becomes a dot."""
    if not _NEEDS_CARE.search(text):
        return text
    return _escaped(re.sub(r"[\U00010000-\U0010ffff]", "..", text).replace("\0", "."))


def _escaped(text: str) -> str:
    text = re.sub(f"[{_CONTROL}]", ".", text)
    return _NEEDS_CARE.sub(lambda found: _MARKUP.get(found[0], f"&#{ord(found[0])};"), text)
