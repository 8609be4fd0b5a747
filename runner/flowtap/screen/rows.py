"""Lists, the rows and cards in them, each row's cells, and the rows that a list's edge cuts off."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from flowtap.screen.geometry import area, same_line
from flowtap.screen.tree import TOGGLES, Element, Node
from flowtap.screen.visibility import VisibleNode
from flowtap.text.words import cleaned, is_name

_MOST_WORDS_IN_A_CARD = 12
_MOST_PARTS_IN_A_LINE = 6
_EDGE_SLACK = 2  # pixels
ADVERT = " advert"
_ADVERT_MARKS = {"ad", "ads", "advertisement", "sponsored", "promoted", "广告", "推广", "赞助"}


def holds_items(node: Node) -> bool:
    """Whether the node's children are items of data, not the parts of a layout."""
    return node.widget in ("list", "grid")


def is_container(node: Node) -> bool:
    is_control = node.editable or node.widget in ("dropdown", "slider") or (node.text and not node.children)
    return not is_control and (node.scrollable or holds_items(node) or node.widget in ("scroll_view", "pager"))


def runs_sideways(node: Node) -> bool:
    """Whether a list scrolls sideways, judged by its widget or else by the layout of its rows."""
    if node.horizontal or node.widget == "pager":
        return True
    if node.ref:  # a platform that names its nodes says so too
        return False
    rows = [child.bounds for child in node.children if area(child.bounds)]
    return len(rows) > 1 and max(row[1] for row in rows) < min(row[3] for row in rows)


def edge_of(row: Node, container: Node | None) -> int | None:
    """The index, within bounds, of the side on which a row may go on beyond its list."""
    if container is None or not container.scrollable:
        return None
    box, frame = row.bounds, container.bounds
    axis = 0 if runs_sideways(container) else 1
    if box[axis + 2] >= frame[axis + 2] - _EDGE_SLACK:
        return axis + 2
    return axis if box[axis] <= frame[axis] + _EDGE_SLACK else None


def group(nodes: Sequence[VisibleNode]) -> dict[VisibleNode, tuple[Node | None, Node | None]]:
    """The row and the container of each node. The outermost row wins, until another list begins."""
    groups: dict[VisibleNode, tuple[Node | None, Node | None]] = {nodes[0]: (None, None)}
    window = area(nodes[0].box)
    for parent in nodes:
        row, container = groups[parent]
        is_list = is_container(parent.node)
        # Where all the content is known, scrolling says nothing about what is data.
        if is_list and (holds_items(parent.node) or not nodes[0].node.exposure):
            container = parent.node
        if not parent.children or (row and not (is_list and _is_repetitive(parent))):
            groups.update(dict.fromkeys(parent.children, (row, container)))
            continue
        shapes = Counter(map(_shape, parent.children))
        for child in parent.children:
            is_small = child.words <= _MOST_WORDS_IN_A_CARD and 2 * area(child.box) <= window
            repeats = shapes[_shape(child)] > 1
            if holds_items(parent.node) or (is_list and parent.node.widget == "lazy_list"):
                is_row = is_small or repeats or child.node.purpose == "row"
            else:
                is_row = is_small and _has_parts(child) and (_is_card(child, repeats) or _is_line(child))
            groups[child] = (child.node if is_row else None, container)
    return groups


def _is_repetitive(parent: VisibleNode) -> bool:
    return holds_items(parent.node) or len(parent.children) > 1


def _shape(shown: VisibleNode) -> tuple[object, ...]:
    first = shown.children[0].node if shown.children else shown.node
    return shown.node.kind, shown.node.id, first.kind, first.id, shown.controls > 0


def _has_parts(shown: VisibleNode) -> bool:
    return shown.words > 0 and shown.words + shown.controls > 1 and bool(shown.children)


def _is_card(shown: VisibleNode, repeats: bool) -> bool:
    """Whether the node is a card. A table of labels and values is not: each of its lines is a row."""
    is_table = not shown.controls and sum(map(_is_line, shown.children)) > 1
    looks_so = repeats or shown.node.widget == "card"
    return shown.node.clickable or (looks_so and not is_table)


def _is_line(shown: VisibleNode) -> bool:
    parts = [child for child in shown.children if child.words or child.controls or child.node.clickable]
    return 1 < len(parts) <= _MOST_PARTS_IN_A_LINE and all(same_line(parts[0].box, part.box) for part in parts[1:])


@dataclass(frozen=True)
class Cell:
    name: str  # what it is in any row, whatever it says
    text: str
    node: Node


@dataclass(frozen=True, eq=False)
class Row:
    """A row of a list, or an element that stands alone."""

    node: Node
    elements: tuple[Element, ...]

    @property
    def container(self) -> Node | None:
        return self.elements[0].container

    @cached_property
    def cells(self) -> tuple[Cell, ...]:
        return tuple(cell for element in self.elements for cell in self._cells_of(element))

    @cached_property
    def shape(self) -> tuple[str, ...]:
        return tuple(cell.name for cell in self.cells)

    @cached_property
    def edge(self) -> int | None:
        return edge_of(self.node, self.container)

    @cached_property
    def _depths(self) -> dict[Node, int]:
        depths = {self.node: 0}
        for node in self.node.walk():
            depths.update(dict.fromkeys(node.children, depths[node] + 1))
        return depths

    def _cells_of(self, element: Element) -> Iterator[Cell]:
        role, node = element.role, element.node
        if role != "field":  # a field's own wording only names it
            for piece in element.texts:
                yield Cell(f"{role} {self._name(piece.node, piece.text)}", piece.text, piece.node)
        if role in TOGGLES:
            yield Cell(f"{role} {name_of_node(node)} state", "on" if "checked" in element.states else "off", node)
        elif element.value is not None or role in ("list", "surface"):
            yield Cell(f"{role} {name_of_node(node)} value", element.value or "", node)

    def _name(self, node: Node, text: str) -> str:
        if node.column:
            return f"#{node.column}"
        # With no id, a badge and a subtitle differ only by their depth, and by being words or a figure.
        place = "" if node.id else f"/{self._depths.get(node, 0)}{'' if is_name(text) else ' figure'}"
        return name_of_node(node) + place + ADVERT * (text.casefold() in _ADVERT_MARKS)


def name_of_node(node: Node | None) -> str:
    if node is None:
        return ""
    return f"#{node.id}" if node.id else node.kind.rpartition(".")[2]


def rows_of(elements: Iterable[Element]) -> list[Row]:
    groups: dict[Node, list[Element]] = {}
    for element in elements:
        groups.setdefault(element.row or element.node, []).append(element)
    return [Row(node, tuple(members)) for node, members in groups.items()]


def lists_of(elements: Iterable[Element]) -> dict[Node | None, list[Row]]:
    lists: dict[Node | None, list[Row]] = {}
    for row in rows_of(elements):
        lists.setdefault(row.container, []).append(row)
    return lists


def cut_rows(elements: Sequence[Element]) -> list[Row]:
    """The rows of which a part is out of sight. Each would pass for an item that lacks some fields."""
    cut = []
    for container, rows in lists_of(elements).items():
        if container is None or not container.scrollable:
            continue
        whole = [row for row in rows if row.edge is None and not _hides_words(row)]
        for row in rows:
            fuller = [other for other in rows if is_part_of(row.shape, other.shape)]
            if not fuller or any(element.role == "list" for element in row.elements):
                continue
            if any(other.shape == row.shape and area(other.node.bounds) <= area(row.node.bounds) for other in whole):
                continue
            if _hides_words(row) or any(_is_end_of(row, other) for other in fuller):
                cut.append(row)
    return cut


def is_known_by_id(cells: Sequence[str], index: int) -> bool:
    return "#" in cells[index] and cells.count(cells[index]) == 1


def is_part_of(shape: Sequence[str], other: Sequence[str]) -> bool:
    return len(shape) < len(other) and Counter(shape) < Counter(other)


def _hides_words(row: Row) -> bool:
    """Whether the row has words that are covered, or lie beyond the list."""
    shown = {cell.node for cell in row.cells} | {element.node for element in row.elements}
    return any(node.visible and cleaned(node.text) and node not in shown for node in row.node.walk())


def _is_end_of(row: Row, other: Row) -> bool:
    """Whether the row is what this edge would leave of the other row: smaller, and with its far end."""
    if row.edge is None or area(row.node.bounds) >= area(other.node.bounds):
        return False
    far_side = (row.edge + 2) % 4
    farthest = (max if far_side > 1 else min)(cell.node.bounds[far_side] for cell in other.cells)
    return not row.cells or any(c.name in row.shape for c in other.cells if c.node.bounds[far_side] == farthest)
