"""The platform-neutral UI tree, and the elements that people see in it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal

Bounds = tuple[int, int, int, int]
Point = tuple[int, int]
Role = Literal["button", "field", "checkbox", "switch", "radio", "tab", "slider", "image", "text", "list", "surface"]
State = Literal["checked", "selected", "focused", "disabled", "password"]

_ICON_REACH = 4


@dataclass(slots=True, eq=False)
class Node:
    """One node of a dump. Never changed after parsing: `Screen.edited` makes copies."""

    bounds: Bounds
    kind: str = ""  # the platform's class name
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

    @property
    def id(self) -> str:
        """A control with neither words nor an id goes by the id of the icon in it."""
        if self.node.id or self.texts or not self.actionable:
            return self.node.id
        return next((node.id for node in islice(self.node.walk(), _ICON_REACH) if node.id), "")

    @property
    def label(self) -> str:
        return " ".join(piece.text for piece in self.texts)
