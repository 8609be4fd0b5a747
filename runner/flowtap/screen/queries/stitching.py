"""Joining the pages of a scrolled list into one, so that each row is there once."""

from dataclasses import dataclass, replace

from flowtap.screen import Screen
from flowtap.screen.checks.scene import Listing
from flowtap.screen.geometry import area, encloses, intersection
from flowtap.screen.queries.rows import Row, name_of_node, rows_of, runs_sideways
from flowtap.screen.tree import Bounds, Element, Node

_LEAST_AGREEMENT = 0.75  # of the texts that two pages share; the rest may be live data

_Mark = tuple[str, Bounds]


@dataclass(frozen=True)
class _Placed:
    row: Row
    box: Bounds  # as if the list had never moved
    page: int


class Stitcher:
    def __init__(self, screen: Screen, list_area: Element) -> None:
        self.axis = 0 if runs_sideways(list_area.node) else 1
        self.offset = 0  # pixels from where the list stood at first
        self._pages = 0
        self._placed: list[_Placed] = []
        self._take(list_area, _rows_in(screen, list_area))

    def add(self, screen: Screen, list_area: Element) -> int | None:
        """Take in the next page. Gives how far the list has moved, or None if the pages cannot be lined up."""
        rows = _rows_in(screen, list_area)
        shift = self._shift(_marks(rows))
        if shift is not None:
            self.offset += shift
            self._take(list_area, rows)
        return shift

    def listing(self, list_area: Element) -> Listing:
        kept: list[_Placed] = []
        for placed in sorted(self._placed, key=lambda each: (len(each.row.cells), area(each.box)), reverse=True):
            if not any(other.page != placed.page and _coincide(other.box, placed.box) for other in kept):
                kept.append(placed)
        kept.sort(key=lambda each: (each.box[self.axis], each.box[1 - self.axis]))
        # Every reading has nodes of its own, so each list within is given one that stands for it on all pages.
        lists: dict[str, Node | None] = {name_of_node(list_area.node): list_area.node}
        elements = (
            replace(element, container=lists.setdefault(name_of_node(element.container), element.container))
            for placed in kept
            for element in placed.row.elements
        )
        return Listing(list_area, tuple(elements))

    def _take(self, list_area: Element, rows: list[Row]) -> None:
        self._frame, self._marks = list_area.bounds, _marks(rows)
        self._pages += 1
        self._placed += [_Placed(row, self._moved(row.node.bounds, self.offset), self._pages) for row in rows]

    def _shift(self, marks: set[_Mark]) -> int | None:
        if marks == self._marks:
            return 0
        shifts = {old[self.axis] - new[self.axis] for was, old in self._marks for text, new in marks if was == text}
        ranked = sorted(((self._fit(marks, shift), shift) for shift in shifts), reverse=True)
        if not ranked or ranked[0][0][0] < _LEAST_AGREEMENT or (len(ranked) > 1 and ranked[1][0] == ranked[0][0]):
            return None
        return ranked[0][1]

    def _fit(self, marks: set[_Mark], shift: int) -> tuple[float, int]:
        """The share of texts that line up with the last page, and how many of those occur only once."""
        moved = {(text, self._moved(box, shift)) for text, box in marks}
        shared = {mark for mark in moved if encloses(self._frame, mark[1])}
        # A text that an edge clips has one side in common with its whole self.
        sides = {(text, side, box[side]) for text, box in self._marks for side in (self.axis, self.axis + 2)}
        agreed = [text for text, box in shared if {(text, s, box[s]) for s in (self.axis, self.axis + 2)} & sides]
        texts = [text for text, _ in marks]
        return len(agreed) / max(len(shared), 1), sum(texts.count(text) == 1 for text in agreed)

    def _moved(self, box: Bounds, by: int) -> Bounds:
        dx, dy = (0, by) if self.axis else (by, 0)
        return box[0] + dx, box[1] + dy, box[2] + dx, box[3] + dy


def _rows_in(screen: Screen, list_area: Element) -> list[Row]:
    inside = set(list_area.node.walk())
    return rows_of(element for element in screen.elements if element.node in inside and element.role != "list")


def _marks(rows: list[Row]) -> set[_Mark]:
    return {(cell.text, cell.node.bounds) for row in rows for cell in row.cells}


def _coincide(one: Bounds, other: Bounds) -> bool:
    return 2 * area(intersection(one, other)) > min(area(one), area(other))
