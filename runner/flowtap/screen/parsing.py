"""Dumps into trees of nodes, and back: uiautomator, uiautomator2 and Appium XML, and HarmonyOS JSON."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn
from xml.parsers import expat

from flowtap.errors import UnreadableScreen
from flowtap.screen.tree import Bounds, Node

MAX_DUMP_SIZE = 32_000_000

_BOUNDS = re.compile(r"\[(-?\d{1,10}),(-?\d{1,10})\]\[(-?\d{1,10}),(-?\d{1,10})\]")
_EDITABLE_KINDS = ("EditText", "AutoCompleteTextView", "TextInput", "TextArea", "SearchField", "RichEditor")
_HARMONY_NAMES = {"type": "class", "description": "content-desc", "longClickable": "long-clickable"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_XML_ESCAPES = {ord(character): f"&#{ord(character)};" for character in '&<>"\n\r\t'}


def parse_windows(dump: str | bytes) -> tuple[Node, ...]:
    if len(dump) > MAX_DUMP_SIZE:
        raise UnreadableScreen(f"The screen's dump is larger than {MAX_DUMP_SIZE // 1_000_000} MB")
    is_json = re.match("[^<]*{", dump) if isinstance(dump, str) else re.match(b"[^<]*{", dump)
    try:
        windows = _from_harmony(json.loads(dump)) if is_json else _from_xml(dump)
    except (expat.ExpatError, ValueError, LookupError, RecursionError) as error:
        raise UnreadableScreen(f"The screen's dump is cut off or malformed: {error}") from None
    if not windows:
        raise UnreadableScreen("The screen's dump holds no window")
    return windows


def _from_xml(dump: str | bytes) -> tuple[Node, ...]:
    # The stack is explicit, so that depth costs no recursion. Appium names tags after classes, so tags are ignored.
    open_nodes: list[tuple[dict[str, str], list[Node]]] = []
    closed: list[list[Node]] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        if not open_nodes and tag != "hierarchy":
            raise ValueError(f"it starts with <{tag[:40]}>, not <hierarchy>")
        open_nodes.append((attributes, []))

    def end(_tag: str) -> None:
        attributes, children = open_nodes.pop()
        if open_nodes:
            open_nodes[-1][1].append(_node(attributes, children))
        else:
            closed.append(children)

    def refuse_doctype(*_: object) -> NoReturn:
        raise ValueError("it has a document type, which could define entities")

    parser = expat.ParserCreate("utf-8")
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.StartDoctypeDeclHandler = refuse_doctype
    # `uiautomator dump` prints a status line, which ends up before or after the document.
    opening = dump.find("<?xml") if isinstance(dump, str) else dump.find(b"<?xml")
    try:
        parser.Parse(dump[max(opening, 0) :], True)
    except expat.ExpatError:
        if not closed:
            raise
    return tuple(closed[0])


def _from_harmony(layout: Any) -> tuple[Node, ...]:
    entries = [(layout, "")]
    child_spans = []
    attributes = []
    for entry, package in entries:  # grows as it goes: breadth first, so each parent precedes its children
        given, children = entry["attributes"], entry.get("children", [])
        if not (isinstance(given, dict) and isinstance(children, list) and all(type(c) is dict for c in children)):
            raise ValueError("a node is not made of attributes and children")
        named: dict[str, str] = {
            _HARMONY_NAMES.get(name) or name: value for name, value in given.items() if isinstance(value, str)
        }
        named["package"] = named.get("bundleName") or package
        named["resource-id"] = named.get("id") or named.get("key", "")
        attributes.append(named)
        child_spans.append(range(len(entries), len(entries) + len(children)))
        entries.extend((child, named["package"]) for child in children)
    nodes: dict[int, Node] = {}
    for index in reversed(range(len(entries))):
        nodes[index] = _node(attributes[index], [nodes[child] for child in child_spans[index]])
    return (nodes[0],) if nodes[0].kind else nodes[0].children


def _node(attributes: Mapping[str, str], children: Sequence[Node]) -> Node:
    get = attributes.get
    kind, text = get("class", ""), get("text", "")
    editable = get("editable")
    return Node(
        bounds=_bounds(get("bounds")),
        kind=kind,
        package=get("package", ""),
        id=get("resource-id", "").rpartition(":id/")[2],
        text=text,
        description=get("content-desc", ""),
        hint=text if get("showing-hint") == "true" else get("hint", ""),
        clickable=get("clickable") == "true",
        long_clickable=get("long-clickable") == "true",
        checkable=get("checkable") == "true",
        checked=get("checked") == "true",
        editable=editable == "true" if editable else kind.endswith(_EDITABLE_KINDS),
        scrollable=get("scrollable") == "true",
        enabled=get("enabled") != "false",
        focused=get("focused") == "true",
        selected=get("selected") == "true",
        password=get("password") == "true",
        visible="false" not in (get("visible-to-user"), get("displayed"), get("visible")),
        drawing_order=int(get("drawing-order") or 0),
        children=tuple(children),
    )


def _bounds(text: str | None) -> Bounds:
    if not text:  # Appium lists a toast as a node with no place
        return 0, 0, 0, 0
    match = _BOUNDS.fullmatch(text)
    if not match:
        raise ValueError(f"{text[:40]!r} are not bounds")
    return int(match[1]), int(match[2]), int(match[3]), int(match[4])


def to_xml(windows: Sequence[Node]) -> str:
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', "<hierarchy>"]
    pending: list[Node | None] = list(reversed(windows))  # None closes a node
    while pending:
        node = pending.pop()
        if node is None:
            lines.append("</node>")
        elif node.children:
            lines.append(f"<node {_xml_attributes(node)}>")
            pending += [None, *reversed(node.children)]
        else:
            lines.append(f"<node {_xml_attributes(node)}/>")
    return "\n".join([*lines, "</hierarchy>", ""])


def _xml_attributes(node: Node) -> str:
    given = {
        "class": node.kind,
        "package": node.package,
        "resource-id": node.id,
        "text": node.text,
        "content-desc": node.description,
        "hint": node.hint,
        "clickable": node.clickable,
        "long-clickable": node.long_clickable,
        "checkable": node.checkable,
        "checked": node.checked,
        "editable": str(node.editable).lower() if node.editable or node.kind.endswith(_EDITABLE_KINDS) else "",
        "scrollable": node.scrollable,
        "enabled": "" if node.enabled else "false",
        "focused": node.focused,
        "selected": node.selected,
        "password": node.password,
        "visible-to-user": "" if node.visible else "false",
        "drawing-order": node.drawing_order,
        "bounds": "[{},{}][{},{}]".format(*node.bounds),
    }
    texts = {name: "true" if value is True else str(value) for name, value in given.items() if value}
    return " ".join(f'{name}="{_NOT_XML.sub("", text).translate(_XML_ESCAPES)}"' for name, text in texts.items())
