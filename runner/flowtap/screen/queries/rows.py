"""A list as rows of cells, and the rows that its edges cut."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from flowtap.screen.geometry import area
from flowtap.screen.rows import edge_of
from flowtap.screen.tree import TOGGLES, Element, Node
from flowtap.screen.wording import cleaned, is_name

ADVERT = " advert"
_ADVERT_MARKS = {"ad", "ads", "advertisement", "sponsored", "promoted", "广告", "推广", "赞助"}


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
    """Rows of which a part is out of sight. Left in, each would pass for an item that lacks some fields."""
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
    """The tree has words in the row that are covered, or lie beyond the list."""
    shown = {cell.node for cell in row.cells} | {element.node for element in row.elements}
    return any(node.visible and cleaned(node.text) and node not in shown for node in row.node.walk())


def _is_end_of(row: Row, other: Row) -> bool:
    """Whether it is what would be left of the other row at this edge: smaller, and with that row's far end."""
    if row.edge is None or area(row.node.bounds) >= area(other.node.bounds):
        return False
    far_side = (row.edge + 2) % 4
    farthest = (max if far_side > 1 else min)(cell.node.bounds[far_side] for cell in other.cells)
    return not row.cells or any(c.name in row.shape for c in other.cells if c.node.bounds[far_side] == farthest)
