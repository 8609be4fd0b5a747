"""What a query is answered from: a screen, with the pages of a scrolled list joined into one."""

import copy
from dataclasses import replace
from functools import cached_property

from msgspec import Struct

from flowtap.assertions.evidence import Listing, Observation
from flowtap.assertions.secrets import Reveal, revealed_elements, revealed_screen
from flowtap.screen import Screen, view
from flowtap.screen.geometry import area, intersection
from flowtap.screen.rows import Row, cut_rows, lists_of, name_of_node, rows_of, runs_sideways
from flowtap.screen.tree import Bounds, Element, Node
from flowtap.screen.view import View

_LEAST_AGREEMENT = 0.7  # of the texts that two pages share; the rest may be live data
_ROUNDING = 1  # pixels

_Marks = set[tuple[tuple[str, int, int], int]]  # which side of which text in which column, and where that side is


class Page:
    """A screen with one list from end to end, or with that list's rows on show made whole. Cut rows are left out.

    The model and the recording are given the same page, so they agree on what is on show.
    """

    def __init__(self, screen: Screen, listing: Listing | None = None, on_show: Listing | None = None) -> None:
        self.screen = screen
        self.listing = listing
        elements = Observation(screen, listings=[rows for rows in (listing, on_show) if rows]).with_list
        self.cut = [] if listing else cut_rows(elements)
        left_out = {element for row in self.cut for element in row.elements}
        self.elements = tuple(e for e in elements if e not in left_out)
        self.lists = lists_of(self.elements)

    def revealed(self, reveal: Reveal) -> "Page":
        """A copy with the texts that its placeholders stand for."""
        page, twins = copy.copy(self), revealed_elements(self.elements, reveal)
        page.screen, page.elements = revealed_screen(self.screen, reveal), tuple(twins.get(e, e) for e in self.elements)
        page.lists = lists_of(page.elements)
        return page

    @cached_property
    def view(self) -> View:
        return view.whole_view(self.elements, (0, 0, *self.screen.size))

    @property
    def wording(self) -> tuple[str, ...]:
        """All that the screen says, apart from what was typed."""
        return tuple(e.label for e in self.screen.elements if e.texts and e.role != "field")


def area_to_walk(screen: Screen, around: Node | None) -> Element | None:
    """The innermost area that scrolls this node, or with no node the screen's main one."""
    areas = [element for element in screen.elements if element.node.scrollable and element.role == "list"]
    if around is None:
        return max(areas, key=lambda each: (not runs_sideways(each.node), area(each.bounds), each.depth), default=None)
    # A pager around a short list holds other tabs, not more rows.
    holding = [e for e in areas if around in e.node.walk() and (e.node is around or e.node.widget != "pager")]
    return max(holding, key=lambda each: each.depth, default=None)


class _Placed(Struct, frozen=True):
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
        """Take in the next page. Returns how far the list moved, or None if the pages cannot be lined up."""
        rows = _rows_in(screen, list_area)
        shift = self._shift(self._marks_of(rows, list_area))
        if shift is not None:
            self.offset += shift
            self._take(list_area, rows)
        return shift

    def listing(self, list_area: Element, *, first_page: bool = False) -> Listing:
        """The rows so far, each once. With `first_page`, only those of which some text showed at first."""
        shown = [placed.box for placed in self._placed if placed.page == 1 and placed.row.cells]
        kept: list[_Placed] = []
        for placed in sorted(self._placed, key=lambda each: (len(each.row.cells), area(each.box)), reverse=True):
            if not any(other.page != placed.page and _coincide(other.box, placed.box) for other in kept):
                kept.append(placed)
        kept = [placed for placed in kept if not first_page or any(_coincide(box, placed.box) for box in shown)]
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
        self._marks = self._marks_of(rows, list_area)
        self._pages += 1
        self._placed += [_Placed(row, self._moved(row.node.bounds, self.offset), self._pages) for row in rows]

    def _marks_of(self, rows: list[Row], list_area: Element) -> _Marks:
        """Where each text begins and ends, to line pages up by. A side on the list's edge is only clipped."""
        start, end = list_area.bounds[self.axis], list_area.bounds[self.axis + 2]
        return {
            ((cell.text, side, cell.node.bounds[1 - self.axis]), cell.node.bounds[side])
            for row in rows
            for cell in row.cells
            for side in (self.axis, self.axis + 2)
            if start < cell.node.bounds[side] < end
        }

    def _shift(self, marks: _Marks) -> int | None:
        if marks == self._marks:
            return 0
        shifts = {old - new for was, old in self._marks for mark, new in marks if was == mark}
        ranked = sorted(((self._fit(marks, shift), shift) for shift in shifts), reverse=True)
        if not ranked or ranked[0][0][1] < _LEAST_AGREEMENT:
            return None
        fit, best = ranked[0]
        if any(other == fit and abs(shift - best) > 2 * _ROUNDING for other, shift in ranked):
            return None
        close = (shift for _, shift in ranked if abs(shift - best) <= 2 * _ROUNDING)
        best = max(close, key=lambda shift: sum((mark, at + shift) in self._marks for mark, at in marks))
        return 0 if abs(best) <= 2 * _ROUNDING else best

    def _fit(self, marks: _Marks, shift: int) -> tuple[int, float]:
        """How many different texts line up with the last page, and what share of all texts."""
        start, end = min(at for _, at in self._marks), max(at for _, at in self._marks)
        shared = {(mark, at + shift) for mark, at in marks if start <= at + shift <= end}
        slack = range(-_ROUNDING, _ROUNDING + 1)
        agreed = [mark for mark, at in shared if any((mark, at + off) in self._marks for off in slack)]
        share = len(agreed) / len(shared)
        return len(set(agreed)) if share >= _LEAST_AGREEMENT else 0, share

    def _moved(self, box: Bounds, by: int) -> Bounds:
        dx, dy = (0, by) if self.axis else (by, 0)
        return box[0] + dx, box[1] + dy, box[2] + dx, box[3] + dy


def _rows_in(screen: Screen, list_area: Element) -> list[Row]:
    inside = set(list_area.node.walk())
    return rows_of(e for e in screen.elements if e.node in inside and e.role != "list" and not e.offscreen)


def _coincide(one: Bounds, other: Bounds) -> bool:
    return 2 * area(intersection(one, other)) > min(area(one), area(other))
