"""Turning a model's references to elements into selectors that still hold when the data changes."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from flowtap.assertions import claims
from flowtap.assertions.evidence import Observation
from flowtap.screen.element_text import name_of, quoted
from flowtap.screen.locators.selector import (
    Match,
    Selector,
    cells_by_row,
    distinct,
    is_item,
    list_of,
    pieces_of,
    row_of,
    rows_like,
    select,
    whole_of,
)
from flowtap.screen.rows import holds_items
from flowtap.screen.tree import Element
from flowtap.screen.view import View
from flowtap.text.values import contains, folded, format_of, is_bare_number, numbers_in, tidy, words
from flowtap.variables import template_of

_REFERENCE = re.compile(r"\s*(?P<all>all\s+)?(?P<number>\d{1,6})\s*(?::\s*(?P<text>.*?))?\s*", re.DOTALL)
_LEADING_CAPTION = re.compile(r"([^\d:]+?) ?:|([^\d:]+) (?=[^ ]*\d)")
_ROWS_OF_DATA = 3


class InvalidClause(Exception):
    """A clause cannot be made into an assertion. The reason is meant for the model."""


@dataclass(frozen=True)
class ElementRef:
    match: Match
    part: str | None = None  # some words of it, where the model named less than the whole
    every_row: bool = False


class SelectorBuilder:
    """Builds selectors and tries each on the screen. They hold today's values, not yet templates."""

    def __init__(self, claim: str, values: Mapping[str, str], view: View, observed: Observation) -> None:
        self._claim, self._values, self._view, self._observed = claim, values, view, observed

    def pointed(self, reference: str) -> ElementRef:
        parsed = _REFERENCE.fullmatch(reference)
        element = self._view.element(int(parsed["number"])) if parsed else None
        if parsed is None or element is None:
            raise InvalidClause(f"{quoted(reference)} is no reference to an element")
        every_row, text = bool(parsed["all"]), (parsed["text"] or "").strip('"')
        for name, value in self._values.items():
            text = text.replace(name, value)
        if not text or (element.value is not None and contains(f"{element.label} {element.value}", text)):
            return ElementRef(whole_of(element), every_row=every_row)
        if whole := [match for match in pieces_of(element) if folded(match.text) == folded(text)]:
            return ElementRef(whole[0], every_row=every_row)
        if holding := [match for match in pieces_of(element) if contains(match.text, text)]:
            return ElementRef(holding[0], text, every_row)
        raise InvalidClause(f"element {parsed['number']} does not say {quoted(text)}")

    def narrowed(self, pointed: ElementRef, wanted: str) -> ElementRef:
        """Narrow a reference to the one text of its element that says what is wanted, or else has a number."""
        pieces = [] if pointed.match.piece else pieces_of(pointed.match.element)
        saying = [match for match in pieces if contains(match.text, wanted)]
        meant = saying or [match for match in pieces if numbers_in(match.text)]
        return ElementRef(meant[0], every_row=pointed.every_row) if len(meant) == 1 else pointed

    def thing(self, pointed: ElementRef) -> Selector:
        """A selector that picks the element by what it says: for a presence, a state or an order."""
        element = pointed.match.element
        role = element.role  # or else what was typed into a field could stand in for it
        texts = [pointed.match.text] if pointed.match.piece else [piece.text for piece in element.texts]
        text = next((text for text in texts if self._is_named(text)), texts[0] if texts else None)
        if text is None and not element.id:
            raise InvalidClause(f"{name_of(element)} has nothing to know it by")
        if text is None:
            selector = Selector(role=role, id=element.id)
        elif pointed.part:
            selector = Selector(role=role, text=pointed.part)
        elif self._is_fixed(text):
            selector = Selector(role=role, label=text)
        else:
            held = next((value for value in self._values.values() if contains(text, value)), None)
            selector = Selector(role=role, text=held) if held else Selector(role=role, like=format_of(text))
        if element.node.column:
            selector = replace(selector, column=element.node.column)  # a message may name it too
        if row := self.row_name(element, besides=text):
            return replace(selector, row=row)
        if element.container and holds_items(element.container):
            selector = replace(selector, in_list=True)  # a heading may repeat what was searched for
        return next(self._at_named_place(selector, element), selector)

    def is_data(self, pointed: ElementRef) -> bool:
        """Whether the wording differs from row to row of a list, and the claim does not speak of it."""
        match = pointed.match
        column = select(Selector(id=match.node.id), self._observed.with_list) if match.node.id and match.piece else []
        texts = {each.text for each in column if each.element.row}
        return len(texts) >= _ROWS_OF_DATA and not self._is_named(match.text)

    def value(self, pointed: ElementRef) -> Selector:
        """A selector that picks a value by where it stands, whatever it says."""
        match = pointed.match
        if match.piece is None and match.element.value is None:
            raise InvalidClause(f"say which text of {name_of(match.element)} is meant, as number:text")
        row = self.row_name(match.element, besides=match.text)
        places = list(self._places(match, row))
        columns = [] if row else [*self._columns(match), *places]
        placed = [each for column in columns for each in self._at_named_place(column, match.element)]
        for selector in (*placed, *(place if place.beside == row else replace(place, row=row) for place in places)):
            found = distinct(select(selector, self._observed.with_list))
            if len(found) == 1 and found[0].is_at(match):
                return selector
        raise InvalidClause(f"{quoted(match.text)} has no label, id or row in the claim that tells it from the others")

    def column(self, pointed: ElementRef, *, any_part: bool = False) -> Selector:
        """A selector for the same place in every row. With `any_part`, for counting, any place will do."""
        element = pointed.match.element
        whole = [Match(element, element.label), *pieces_of(element)]
        pieces = [pointed.match, *(whole if any_part or not pointed.match.piece else ())]
        if element.row is None:
            raise InvalidClause(f"{name_of(element)} is not in a row of a list")
        if selector := next((column for match in pieces for column in self._columns(match)), None):
            return selector
        raise InvalidClause(f"no id or format picks {quoted(pointed.match.text)} in every row and nothing else")

    def row_name(self, element: Element, besides: str | None = None) -> str | None:
        """The label by which the claim speaks of this element's row."""
        mates = row_of(element, self._observed.with_list) if element.row else []
        labels = [(mate, piece.text) for mate in mates for piece in mate.texts]
        # A label that other rows have too, such as "Remove", names none of them. Columns tell a page's tables apart.
        peers = [e for e in self._observed.with_list if not element.node.exposure or e.container is element.container]
        own = [
            (mate, label)
            for mate, label in labels
            if label != besides and self._is_named(label) and not is_bare_number(label)
            if len(distinct(select(Selector(label=label), peers))) == 1
        ]
        if whole := [label for _, label in own if contains(self._claim, template_of(label, self._values))]:
            return whole[0]
        # A shared word is chance where the claim names a place, or names the row by this very text.
        if not own or claims.places_named(self._claim) or (labels[0][1] == besides and self._is_named(besides)):
            return None
        heading = labels[0][0] if labels[0][0].role != element.role else element
        return next((label for mate, label in own if mate in (element, heading) or not mate.actionable), None)

    def _columns(self, match: Match) -> Iterator[Selector]:
        """The selectors that pick this place in every row of its list, and nothing else."""
        element, elements = match.element, self._observed.with_list
        if element.row is None:
            return
        options = [Selector(id=match.node.id)] if match.node.id else []
        options = [Selector(element.role, column=match.node.column), *options] if match.node.column else options
        like = [Selector(like=format_of(match.text)) if match.piece else Selector(role=element.role)]
        # A format with no number in it is only today's text.
        is_wording = match.piece and format_of(match.text) == tidy(match.text)
        options += [*self._cell(match), *like] if is_wording else [*like, *self._cell(match)]
        alike = rows_like([element], elements)
        for selector in (each for option in options for each in (option, replace(option, in_list=True))):
            found = distinct(select(selector, elements))
            rows = [each.element.row for each in found]
            same_list = all(each.element.row and list_of(each.element) == list_of(element) for each in found)
            if same_list and len(set(rows)) == len(rows) and alike <= set(rows):
                yield selector

    def _cell(self, match: Match) -> list[Selector]:
        row = match.element.row
        cells = cells_by_row(self._observed.with_list)[row] if row else []
        return [Selector(match.element.role, cell=number) for number, cell in enumerate(cells, 1) if cell.is_at(match)]

    def _places(self, match: Match, row: str | None) -> Iterator[Selector]:
        """Selectors for a value's place. A caption in the claim comes first: an id misses swapped labels."""
        element, in_data = match.element, is_item(match.element, self._observed.with_list)
        leading = _LEADING_CAPTION.match(tidy(match.text)) if match.piece else None
        near = [e for e in self._observed.with_list if e.container is element.container]
        labels = [leading[1] or leading[2]] if leading else []
        # A button beside a value, such as "Decrease quantity", is no caption.
        labels += [p.text for e in near if e is element or not e.actionable for p in e.texts if p is not match.piece]
        captions = [
            label.rstrip(":： ")
            for label in labels
            if words(format_of(label)) and any(m.is_at(match) for m in select(Selector(beside=label), near))
        ]
        if match.node.column:
            yield from (Selector(role, column=match.node.column) for role in (None, element.role))
        yield from (Selector(beside=caption) for caption in captions if self._is_named(caption))
        if match.node.exposure and not match.node.column:  # a table may have the same name as a cell
            yield from (Selector(beside=caption, column="") for caption in captions if self._is_named(caption))
        if id := match.node.id or element.id:
            yield Selector(id=id)
        yield from (Selector(beside=caption) for caption in captions if self._is_fixed(caption) and not in_data)
        if match.piece and format_of(match.text) != tidy(match.text):
            has_words = bool(words(format_of(match.text)))
            if has_words or element.row:
                yield Selector(like=format_of(match.text), in_list=True if element.container and element.row else None)
        yield from self._cell(match) if row else ()
        if match.piece and format_of(match.text) == tidy(match.text) and self._is_named(match.text):
            yield from (Selector(beside=caption) for caption in captions if self._is_fixed(caption) and not row)
            in_list = element.container is not None and holds_items(element.container)
            yield Selector(role=element.role, label=match.text, in_list=in_list or None)

    def _at_named_place(self, selector: Selector, element: Element) -> Iterator[Selector]:
        # The first of those that say "Lamp" is not the first row.
        says_itself = selector.label or selector.text or selector.beside
        elements = self._observed.with_list
        if not is_item(element, elements) or (says_itself and len(select(selector, elements)) < 2):
            return
        for place in claims.places_named(self._claim):
            placed = replace(selector, nth=place)
            if [match.element for match in select(placed, self._observed.with_list)] == [element]:
                yield placed

    def _is_named(self, text: str) -> bool:
        return claims.mentions(self._claim, text) or any(contains(text, value) for value in self._values.values())

    def _is_fixed(self, text: str) -> bool:
        rest = re.sub(r"\$\{[^{}]*\}", "", template_of(text, self._values))
        return contains(self._claim, text) or all(digits in self._claim for digits in re.findall(r"\d[\d.,:/-]*", rest))
