"""The platform-neutral UI tree, and the elements that people see in it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal

Bounds = tuple[int, int, int, int]
Point = tuple[int, int]
Role = Literal["button", "field", "checkbox", "switch", "radio", "tab", "slider", "image", "text", "list", "surface"]
State = Literal["checked", "selected", "focused", "disabled", "password", "struck"]

# What a node is, on any platform. Buttons, fields and texts need none, since their flags and wording say it.
Widget = Literal[
    "", "switch", "checkbox", "radio", "slider", "picker", "dropdown", "tab", "image", "progress", "clock", "card",
    "list", "grid", "lazy_list", "scroll_view", "pager", "drawer_layout", "dialog",
    "web_view", "surface", "custom_view", "ocr_text",
]  # fmt: skip
# What a node is for, where the platform's own interface gives it a fixed job.
Purpose = Literal[
    "", "system_bar", "keyboard", "alert_panel", "title", "menu_entry", "confirm", "error_wait", "error_close",
    "navigation", "row", "header", "label", "alert", "status",
]  # fmt: skip
# The platform's own hit test, where it has one. A blocked node can be seen, but something else takes its touches.
Exposure = Literal["", "clear", "offscreen", "blocked", "covered"]
TOGGLES = ("switch", "checkbox", "radio")

_ICON_REACH = 4
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_XML_ESCAPES = {ord(character): f"&#{ord(character)};" for character in '&<>"\n\r\t'}


@dataclass(slots=True, eq=False)
class Node:
    """One node of a dump. Never changed after parsing: `Screen.edited` makes copies."""

    bounds: Bounds
    kind: str = ""  # the platform's class name, which is only ever compared with another node's
    package: str = ""
    id: str = ""  # without the package prefix
    text: str = ""
    description: str = ""
    hint: str = ""
    clickable: bool = False
    long_clickable: bool = False
    checkable: bool = False
    checked: bool = False
    editable: bool = False
    scrollable: bool = False
    enabled: bool = True
    focused: bool = False
    selected: bool = False
    password: bool = False
    visible: bool = True
    children: tuple["Node", ...] = field(default=(), repr=False)
    drawing_order: int = 0  # among its siblings, later on top; 0 when the dump does not say
    widget: Widget = ""
    purpose: Purpose = ""
    horizontal: bool = False  # it scrolls sideways
    rows_clickable: bool = False  # it takes the taps on its rows, which are then not marked clickable
    label: str = ""  # the caption that the platform ties to this control
    heading: int = 0  # its level, from 1
    column: str = ""  # the header above its table cell
    options: tuple[str, ...] = ()  # of a drop-down
    struck: bool = False  # its text has a line through it
    unseen: bool = False  # it does not show its description: it prints other words, or its picture did not load
    markup: str = ""  # "a.link li#first": what it is made of in a page, then the wrappers that hold nothing else
    exposure: Exposure = ""  # if a window has one, its nodes' bounds are whole, and may lie outside it
    point: Point | None = None  # where the hit test reached it
    ref: str = ""  # the driver's own name for it, which holds from one reading to the next
    url: str = ""  # this and the following are a window's
    title: str = ""
    loading: bool = False
    pending: bool = False  # a short timer or a request that input set going may yet undo what it shows
    unanswered: bool = False  # it has done nothing about the last click, so only the pointer or the focus changed it

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))

    def edited(self, change: "Callable[[Node], Node | None]") -> "Node | None":
        """A copy in which each node is replaced, or dropped with all below it. `change` sees the original nodes."""
        replacements: list[tuple[Node, Node]] = []
        pending = [self]
        while pending:
            node = pending.pop()
            if replacement := change(node):
                replacements.append((node, replacement))
                pending.extend(reversed(replacement.children))
        copies: dict[Node, Node] = {}
        for node, replacement in reversed(replacements):
            children = tuple(copies[child] for child in replacement.children if child in copies)
            copies[node] = replacement if children == replacement.children else replace(replacement, children=children)
        return copies.get(self)


@dataclass(frozen=True, slots=True)
class Text:
    """One piece of an element's wording, cleaned and never shortened, with the node that shows it."""

    text: str
    node: Node
    is_shown: bool = True  # or else it only names the element, and is no evidence for a claim


@dataclass(frozen=True, slots=True, eq=False)
class Element:
    """A control with its labels merged in, a scrollable area, an opaque surface, or a free-standing text."""

    role: Role
    texts: tuple[Text, ...]  # for a field, its hint or caption; what it holds is its value
    bounds: Bounds
    point: Point  # where a tap lands: a part that is really exposed
    node: Node
    value: str | None = None  # a field's content ("" when it only shows its hint), or a slider's position
    states: frozenset[State] = frozenset()
    actionable: bool = False
    row: Node | None = None  # the list row or card that it belongs to
    container: Node | None = None  # the nearest scrollable area or list around it
    depth: int = 1  # 1, plus the elements that it lies within
    parents: Mapping[Node, Node] = field(default_factory=dict, repr=False)  # of every node in its window

    @property
    def id(self) -> str:
        """The element's id. A control with neither words nor an id takes that of the icon in it."""
        if self.node.id or self.texts or not self.actionable:
            return self.node.id
        return next((node.id for node in islice(self.node.walk(), _ICON_REACH) if node.id), "")

    @property
    def offscreen(self) -> bool:
        """Whether it has to be scrolled to. Only some platforms report such elements."""
        return self.node.exposure == "offscreen"

    @property
    def label(self) -> str:
        return " ".join(piece.text for piece in self.texts)

    @property
    def shown_texts(self) -> list[Text]:
        return [piece for piece in self.texts if piece.is_shown]

    @property
    def shown_label(self) -> str:
        return " ".join(piece.text for piece in self.shown_texts)


def to_xml(windows: Sequence[Node]) -> str:
    """The tree as it is saved with a failure, in a form that `Screen.parse` reads back."""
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
        "editable": node.editable or "false",
        "scrollable": node.scrollable,
        "enabled": "" if node.enabled else "false",
        "focused": node.focused,
        "selected": node.selected,
        "password": node.password,
        "visible-to-user": "" if node.visible else "false",
        "drawing-order": node.drawing_order,
        "widget": node.widget,
        "purpose": node.purpose,
        "horizontal": node.horizontal,
        "rows-clickable": node.rows_clickable,
        "label": node.label,
        "heading": node.heading,
        "column": node.column,
        "options": "\n".join(node.options),
        "struck": node.struck,
        "unseen": node.unseen,
        "markup": node.markup,
        "exposure": node.exposure,
        "url": node.url,
        "pane-title": node.title,
        "loading": node.loading,
        "bounds": "[{},{}][{},{}]".format(*node.bounds),
    }
    texts = {name: "true" if value is True else str(value) for name, value in given.items() if value}
    return " ".join(f'{name}="{_NOT_XML.sub("", text).translate(_XML_ESCAPES)}"' for name, text in texts.items())
