"""Where an element stands in the tree: the parts around it, its counterparts, and the heading that it comes under."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from flowtap.screen.rows import holds_items
from flowtap.screen.tree import Element, Node
from flowtap.text.words import cleaned

_MOST_IN_A_CARD = 12
_STEP = re.compile(r"[#.]?[^#.]+")


def lineage(element: Element, node: Node | None = None) -> list[Node]:
    """The element's node, or the given node within it, and then its ancestors."""
    line = [node or element.node]
    while parent := element.parents.get(line[-1]):
        line.append(parent)
    return line


def steps_of(node: Node) -> tuple[tuple[str, ...], ...]:
    """What a node is made of, innermost first. Each step is a kind, then `#id` and `.class` names."""
    if node.markup or node.exposure or node.ref:
        return _parsed(node.markup)
    return ((node.kind.rpartition(".")[2], *[f"#{node.id}"] * bool(node.id)),)


def steps_to(element: Element, node: Node | None = None) -> list[tuple[str, ...]]:
    return [step for each in lineage(element, node) for step in steps_of(each)]


def names_around(element: Element, node: Node | None = None) -> set[str]:
    """Every kind, id and class around a node. A release may turn an id into a class, so they are not told apart."""
    return {bare(name) for step in steps_to(element, node) for name in step}


def bare(name: str) -> str:
    return name.lstrip("#.")


def common_ancestor(elements: Sequence[Element]) -> Node | None:
    shared = set.intersection(*(set(lineage(element)) for element in elements))
    return next((node for node in lineage(elements[0]) if node in shared), None)


def header_above(element: Element, node: Node) -> str:
    """The header of a node's column. Where a table does not say, it is the first row's cell in the same place."""
    if node.column or not (element.row and element.container and holds_items(element.container)):
        return node.column
    # An app's list has only the rows in view, so its first is any row.
    first, is_whole = element.container.children[0], node.exposure or element.container.widget == "grid"
    if first is element.row or not is_whole or sum(bool(each.text.strip()) for each in first.walk()) < 2:
        return ""
    left, _, right, _ = node.bounds
    overlaps = {
        each: min(right, each.bounds[2]) - max(left, each.bounds[0]) for each in first.walk() if each.text.strip()
    }
    header = max(overlaps, key=overlaps.__getitem__, default=None)
    return cleaned(header.text) if header and overlaps[header] > 0 else ""


def heading_of(
    element: Element, headings: Sequence[Element], alike: Sequence[Element], order: Sequence[Element]
) -> Element | None:
    """The one of the headings that an element comes under: that of its own card, or else the last before it.

    `alike` are the element's counterparts. A heading whose card has one of its own heads nothing else.
    """
    position = {each: index for index, each in enumerate(order)}
    preceding = [each for each in headings if position[each] <= position[element]]
    for around in lineage(element):
        inside = [each for each in headings if around in lineage(each)]
        earlier = [each for each in inside if each in preceding]
        # A heading after the element is its own only within a card.
        is_card = len(inside) == 1 and not around.scrollable and around in element.parents
        if earlier or (is_card and sum(around in lineage(each) for each in order) <= _MOST_IN_A_CARD):
            heading = (earlier or inside)[-1]
            card = set(_below(around, heading))
            is_taken = any(other.node in card for other in alike if other not in (element, heading))
            return None if is_taken and element.node not in card else heading
    # Rows from several readings of a list share no tree.
    return preceding[-1] if preceding and preceding[-1].parents is not element.parents else None


def _below(ancestor: Node, element: Element) -> Iterator[Node]:
    """The nodes of the ancestor's child that holds the element."""
    line = lineage(element)
    return line[max(0, line.index(ancestor) - 1)].walk()


@lru_cache(maxsize=4096)
def _parsed(markup: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(_STEP.findall(step)) for step in markup.split())
