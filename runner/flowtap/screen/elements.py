"""Nodes into elements: labels merge into the control that owns them."""

from collections.abc import Sequence

from flowtap.screen.geometry import area, centre
from flowtap.screen.tree import Element, Node, Role, State, Text


def elements_of(windows: Sequence[Node]) -> tuple[Element, ...]:
    found: list[tuple[Node, list[Text], Node | None, Node | None]] = []
    pending: list[tuple[Node, list[Text] | None, Node | None, Node | None]] = [(w, None, None, None) for w in windows]
    while pending:
        node, owner, row, container = pending.pop()
        shown = "" if node.editable else node.text
        texts = [Text(" ".join(t.split()), node) for t in [shown or node.description or node.hint] if t.strip()]
        is_list = node.scrollable or node.kind.endswith(("ListView", "RecyclerView", "GridView"))
        if node.visible and area(node.bounds):
            if is_list or node.clickable or node.checkable or node.editable:
                found.append((node, texts, row, container))
                owner = None if is_list else texts
            elif owner is not None:
                owner += texts
            elif texts:
                found.append((node, texts, row, container))
        for child in reversed(node.children):
            pending.append((child, None, child, node) if is_list else (child, owner, row, container))
    return tuple(_element(*each) for each in found)


def _element(node: Node, texts: list[Text], row: Node | None, container: Node | None) -> Element:
    role: Role = "button" if node.clickable else "text" if texts else "list"
    if node.editable:
        role = "field"
    elif node.checkable:
        role = "switch" if "Switch" in node.kind else "radio" if "Radio" in node.kind else "checkbox"
    flags: dict[State, bool] = {
        "checked": node.checked,
        "selected": node.selected,
        "focused": node.focused,
        "disabled": not node.enabled,
        "password": node.password,
    }
    value = ("" if node.text == node.hint else node.text) if node.editable else None
    states = frozenset(state for state, on in flags.items() if on)
    actionable = role not in ("text", "list")
    return Element(
        role, tuple(texts), node.bounds, centre(node.bounds), node, value, states, actionable, row, container
    )
