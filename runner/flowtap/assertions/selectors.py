"""Turning a model's references to elements into selectors that still hold when the data changes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from flowtap.assertions import claims
from flowtap.assertions.columns import column_selectors, is_in_list, is_joined, is_on_page, place_among
from flowtap.assertions.evidence import Observation
from flowtap.assertions.reader import listed
from flowtap.assertions.references import Pointed, ReferenceReader
from flowtap.assertions.reply import InvalidClause
from flowtap.screen.element_text import name_of, quoted
from flowtap.screen.locators.selector import (
    Match,
    Selector,
    distinct,
    is_cancelled,
    is_item,
    offset_from,
    piece_number,
    pieces_of,
    row_of,
    select,
    whole_of,
)
from flowtap.screen.structure import bare, header_above, heading_of, steps_to
from flowtap.screen.tree import Element
from flowtap.screen.view import View
from flowtap.text.values import contains, folded, format_of, is_bare_number, tidy, words
from flowtap.text.words import is_name
from flowtap.variables import template_of

_LEADING_CAPTION = re.compile(r"([^\d:]+?) ?:|([^\d:]+) (?=[^ ]*\d)")
_ROWS_OF_DATA = 3
_HOW_TO_NAME = (
    "put what the claim calls it by (its caption, its row's name, its card's or section's heading) in `names`, "
    "or give its `list` and `pick` its place there"
)

_HOW_TO_LIST = "in `list`, give the same part of every item; if other lists are alike, put its heading in `names`"


class SelectorBuilder:
    """Builds selectors and tries each on the screen. They hold today's values, not yet templates."""

    def __init__(self, claim: str, values: Mapping[str, str], view: View, observed: Observation) -> None:
        self._claim, self._values, self._observed = claim, values, observed
        self.pointed = ReferenceReader(values, view).pointed
        self._elements = observed.with_list

    def thing(self, pointed: Pointed) -> Selector:
        """A selector that picks the element by what it says: for a presence, a state or an order."""
        match, element = pointed.match, pointed.match.element
        if pointed.pick in ("first", "last", "nth"):
            return self.value(pointed)
        if pointed.part and not contains(match.text, pointed.part):
            raise InvalidClause(f"{quoted(pointed.part)} is only a part of a word or number: copy whole ones")
        selector, bindings = self._by_wording(pointed), self._bindings(pointed, as_value=False)
        if element.value is not None:
            selector = replace(selector, role=element.role)
        is_listed = pointed.members or match.node.column or (is_in_list(element) and not self._is_lone_row(element))
        if is_listed or "under" in bindings:
            selector = _at(selector, self.whereabouts(pointed, anywhere="under" in bindings))
        selector = replace(selector, **bindings, struck=is_cancelled(match, self._elements))
        if element not in [each.element for each in self._select(selector) or select(selector, [element])]:
            raise _unpicked(pointed, bindings, f"no test finds {name_of(element)} by {quoted(pointed.words)}")
        return selector

    def only_thing(self, pointed: Pointed) -> Selector:
        """As `thing`, narrowed until no other control fits. A role comes last, since a release may change it."""
        selector, element = self.thing(pointed), pointed.match.element
        places = column_selectors([pointed.match], self._elements, is_list=False) if selector.wording else ()
        for each in (selector, *(_at(selector, place) for place in places), replace(selector, role=element.role)):
            found = self._select(each)
            controls = [match for match in found if match.element.actionable]
            if len(distinct(found)) == 1 or (element.actionable and [m.element for m in controls] == [element]):
                return each
        return selector

    def whereabouts(self, pointed: Pointed, *, anywhere: bool = False) -> Selector:
        """Where in its list a text is looked for. A row without ids is searched whole."""
        for place in self._columns(pointed, anywhere=anywhere):
            if place.in_list or not (place.like or place.cell):
                return place
        if pointed.match.element.container:
            return Selector(cell=1, in_list=True)
        raise self._no_list(pointed)

    def absent(self, text: str, pointed: Pointed | None) -> Selector:
        """A selector for a text in the list, row or card that the reference gives."""
        selector = Selector(text=text)
        if pointed is None:
            return selector
        if pointed.members or pointed.names or pointed.pick == "every":
            bindings = self._bindings(pointed, as_value=False, guessing=False)
            if pointed.members or "under" in bindings or not bindings:
                selector = _at(selector, self.whereabouts(pointed, anywhere="under" in bindings))
            return replace(selector, **bindings)
        if pointed.match.element.row is None:
            raise InvalidClause("for a text that must be nowhere, leave `of` empty; else give its `list` or `names`")
        return replace(selector, row=pointed.match.text)

    def is_data(self, pointed: Pointed) -> bool:
        """Whether the wording differs from row to row of a list, and the claim does not speak of it."""
        match = pointed.match
        column = self._select(Selector(id=match.node.id)) if match.node.id and match.piece else []
        texts = {each.text for each in column if each.element.row}
        return not pointed.part and len(texts) >= _ROWS_OF_DATA and not self._is_named(match.text)

    def value(self, pointed: Pointed) -> Selector:
        """A selector that picks one value by where it stands, whatever it says."""
        match = pointed.match
        if match.piece is None and match.element.value is None and match.element.texts:
            raise InvalidClause(f"{name_of(match.element)} has several texts: copy the one that is meant into `text`")
        rivals: list[Match] = []
        for selector in self._placed(pointed) if pointed.pick != "this" else self._bound(pointed):
            selector = replace(selector, struck=is_cancelled(match, self._elements))
            found = distinct(self._select(selector))
            if len(found) == 1 and found[0].is_at(match):
                return selector
            rivals = found if any(map(match.is_at, found)) and (not rivals or len(found) < len(rivals)) else rivals
        if pointed.pick != "this":
            column = listed(distinct(self._select(self.column(pointed))))
            raise InvalidClause(f"{quoted(match.text)} is not the {pointed.pick} of its list, which reads as {column}")
        if pointed.names and rivals:
            names = " and ".join(quoted(name.words) for name in pointed.names)
            raise InvalidClause(f"{names} in `names` fit {listed(rivals)}: add one, or use present if any will do")
        bindings = self._bindings(pointed, as_value=True)
        raise _unpicked(pointed, bindings, f"nothing tells {quoted(match.text)} from others like it")

    def column(self, pointed: Pointed, *, may_be_empty: bool = False) -> Selector:
        """A selector for the same place in every item of the list, or in those items that have its `names`.

        A group that `may_be_empty` is pointed at by its heading and by an item of another group.
        """
        bindings = self._bindings(pointed, as_value=False, guessing=False)
        if own := next((name for name in pointed.names if name.match.is_at(pointed.match)), None):
            bindings["text" if own.part else "label"] = own.words
        for place in self._columns(pointed, anywhere="under" in bindings):
            found = self._select(selector := replace(place, **bindings))
            if any(map(pointed.match.is_at, found)) or (may_be_empty and selector.under and not found):
                return replace(selector, but=pointed.but)
        raise self._no_list(pointed)

    def _no_list(self, pointed: Pointed) -> InvalidClause:
        trouble = f"nothing picks the list of {quoted(pointed.match.text)} and no other text"
        return _unpicked(pointed, self._bindings(pointed, as_value=False, guessing=False), trouble, _HOW_TO_LIST)

    def _columns(self, pointed: Pointed, *, anywhere: bool = False) -> Iterator[Selector]:
        match = pointed.match
        if match.piece is None and match.element.value is None and match.element.texts:
            match = pieces_of(match.element)[0]
        examples = [match, *(each for each in pointed.members if each.element is not match.element)]
        is_list = bool(pointed.members) or pointed.pick != "this"
        return column_selectors(examples, self._elements, is_list=is_list, anywhere=anywhere)

    def _placed(self, pointed: Pointed) -> Iterator[Selector]:
        found = distinct(self._select(column := self.column(pointed)))
        number = next((n for n, each in enumerate(found, 1) if each.is_at(pointed.match)), 1)
        yield replace(column, nth={"first": 1, "last": -1}.get(pointed.pick, number))

    def _bound(self, pointed: Pointed) -> Iterator[Selector]:
        """Selectors for one value, each with all that the claim calls it by."""
        match, element = pointed.match, pointed.match.element
        bindings = self._bindings(pointed, as_value=True)
        is_title = element is self._observed.title and not bindings
        places = [Selector(column=match.node.column)] if match.node.column else []
        header = header_above(element, match.node)
        if not match.node.column and is_name(header) and claims.mentions(self._claim, header):
            places += [Selector(column=header)]
        places += [Selector(title=True)] if is_title and not is_on_page(element) else []
        id = match.node.id or element.id
        places += [Selector(id=id)] if id and not is_on_page(element) else []
        # Under a heading on a page, the text before a value is more often data than a caption.
        is_named = "beside" in bindings or ("under" in bindings and is_on_page(element))
        captions = [] if is_named or is_item(element, self._elements) else self._captions(match)
        fixed = [
            Selector(beside=each) for each in captions if self._is_fixed(each) and not contains(pointed.wanted, each)
        ]
        is_worded = match.piece and format_of(match.text) != tidy(match.text) and words(format_of(match.text))
        like = [Selector(like=format_of(match.text))] if is_worded else []
        learnt = list(self._columns(pointed, anywhere=bool(bindings)))
        if not is_on_page(element) and not bindings:
            # With no id and no name, "the only text of its kind" is chance.
            learnt = [each for each in learnt if each.like or each.id]
        if element.value is not None:
            places += [Selector(role=element.role, label=piece.text) for piece in element.texts]
        places += [*learnt, *like, *fixed] if is_on_page(element) and not element.value else [*fixed, *like, *learnt]
        if "beside" in bindings:
            yield Selector(**bindings)
        yield from (replace(place, **bindings) for place in places)
        yield from (replace(place, **bindings, piece=piece_number(match)) for place in places)
        yield from [Selector(**bindings)] if "text" in bindings else []
        if bindings.keys() & {"row", "row_has", "level"}:  # only that row's texts can be mistaken for it
            mates = [
                m for each in select(Selector(cell=1, **bindings), self._elements) for m in self._row(each.element)
            ]
            yield from (replace(place, **bindings) for place in [place_among(match, mates)] if place)
        for name in pointed.names if "under" in bindings and "beside" not in bindings else ():
            if name.words == bindings["under"].wording and (offset := offset_from(name.match, match, self._elements)):
                tile = replace(Selector(beside=name.match.text, offset=offset, **bindings), under=None)
                yield from (tile, replace(tile, role=element.role))
        if element.value is not None:  # fields that have nothing else are known by their order
            fields = [each.element for each in self._select(Selector(role=element.role))]
            yield from [Selector(role=element.role, nth=fields.index(element) + 1)] if not element.texts else []

    def _bindings(self, pointed: Pointed, *, as_value: bool, guessing: bool = True) -> dict[str, Any]:
        """The selector's fields that tie an element to its names. Raises InvalidClause rather than drop one."""
        match, element = pointed.match, pointed.match.element
        bindings: dict[str, Any] = {}
        in_row: list[Selector] = []
        has_row = is_in_list(element) or not is_on_page(element)
        mates = row_of(element, self._elements) if has_row else [element]
        for name in pointed.names or (self._names_in_claim(pointed, as_value) if guessing else ()):
            text, is_own = name.words.rstrip(":： "), name.match.piece is match.piece and match.piece is not None
            is_caption = any(map(match.is_at, self._select(Selector(beside=text))))
            if folded(text) == folded(header_above(element, match.node)) or (is_own and not as_value):
                continue
            if (
                is_caption
                and as_value
                and "beside" not in bindings
                and (is_own or not is_item(element, self._elements))
            ):
                bindings["beside"] = text
            elif is_own:
                bindings["text"] = text
            elif name.match.element in mates:
                in_row.append(replace(_saying(name), column=name.match.node.column or None))
            elif "level" not in bindings and is_joined(name.match.element, element, self._elements):
                bindings["level"] = self._outside(name, element)
            elif "under" not in bindings:
                bindings["under"] = self._outside(name, element)
            else:
                both = f"{quoted(bindings['under'].wording)} and {quoted(name.words)}"
                raise InvalidClause(f"{both} are both outside its row, and only one may be: give each its own clause")
        if len(in_row) == 1 and in_row[0].label and not in_row[0].column:
            return {**bindings, "row": in_row[0].label}
        return {**bindings, "row_has": tuple(in_row)} if in_row else bindings

    def _outside(self, name: Pointed, element: Element) -> Selector:
        """A selector for a name outside the row, among the texts that are built as it is."""
        places = column_selectors([name.match], self._elements, is_list=False, anywhere=True)
        place = next((each for each in places if not (each.like or each.cell)), None)
        if place is None:
            return _saying(name)
        # With an id of its own it would have no rivals, and so would head the other sections too.
        ids = {bare(each) for step in steps_to(name.match.element) for each in step if each.startswith("#")}
        kind = steps_to(name.match.element, name.match.node)[0][0]
        if ids & {*place.inside}:
            wider = replace(place, inside=tuple(dict.fromkeys([kind, *(e for e in place.inside if e not in ids)])))
            rivals = [match.element for match in self._select(wider)]
            own = heading_of(element, rivals, [], self._elements)
            is_sibling = own is name.match.element or (
                own is not element and own and (own.node.heading or own.actionable)
            )
            place = wider if name.match.element in rivals and is_sibling else place
        return _at(_saying(name), place)

    def _names_in_claim(self, pointed: Pointed, as_value: bool) -> list[Pointed]:
        """Where the model gave no names: the caption, or the label in the same row, that the claim spells out."""
        match, element = pointed.match, pointed.match.element
        is_row = is_item(element, self._elements) and (is_in_list(element) or not is_on_page(element))
        if as_value and not is_row:
            named = [text for text in self._captions(match) if claims.mentions(self._claim, text)]
            named = [text for text in named if not contains(pointed.wanted, text)]
            return [Pointed(whole_of(element), text) for text in named[:1]]
        if as_value and (own := _LEADING_CAPTION.match(tidy(match.text))) and self._is_spelled_out(own[1] or own[2]):
            return [Pointed(match, own[1] or own[2])]
        mates = self._row(element) if is_row else []
        peers = [each for each in self._elements if each.container is element.container]
        return [
            Pointed(mate)
            for mate in mates
            if mate.text != match.text and self._is_spelled_out(mate.text) and not is_bare_number(mate.text)
            # A label that other rows have too, such as "Remove", names none of them.
            if len(distinct(select(Selector(label=mate.text), peers))) == 1
        ][:1]

    def _captions(self, match: Match) -> list[str]:
        leading = _LEADING_CAPTION.match(tidy(match.text)) if match.piece else None
        near = [e for e in self._elements if e.container is match.element.container]
        labels = [leading[1] or leading[2]] if leading else []
        # A button beside a value, such as "Decrease quantity", is no caption.
        owners = (e for e in near if e is match.element or not e.actionable)
        labels += [piece.text for owner in owners for piece in owner.texts if piece is not match.piece]
        return [
            label.rstrip(":： ")
            for label in labels
            if words(format_of(label)) and any(map(match.is_at, select(Selector(beside=label), near)))
        ]

    def _by_wording(self, pointed: Pointed) -> Selector:
        element = pointed.match.element
        texts = [pointed.match.text] if pointed.match.piece else [piece.text for piece in element.shown_texts]
        text = next((text for text in texts if self._is_named(text)), texts[0] if texts else None)
        if pointed.part:
            return Selector(text=pointed.part)
        if text is None and not (element.id or pointed.names):
            raise InvalidClause(f"{name_of(element)} has nothing to know it by: {_HOW_TO_NAME}")
        if text is None:
            return Selector(id=element.id) if element.id else Selector(role=element.role)
        if self._is_fixed(text) or contains(text, pointed.wanted):
            return Selector(label=text)
        held = next((value for value in self._values.values() if contains(text, value)), None)
        return Selector(text=held) if held else Selector(like=format_of(text))

    def _row(self, element: Element) -> list[Match]:
        return distinct([match for mate in row_of(element, self._elements) for match in pieces_of(mate)])

    def _is_lone_row(self, element: Element) -> bool:
        """Whether a page's list holds this alone, as its list of messages may."""
        return is_on_page(element) and all(
            e.row is element.row for e in self._elements if e.container is element.container
        )

    def _select(self, selector: Selector) -> Sequence[Match]:
        return select(selector, self._elements, self._observed.title)

    def _is_spelled_out(self, text: str) -> bool:
        return contains(self._claim, template_of(text, self._values))

    def _is_named(self, text: str) -> bool:
        return claims.mentions(self._claim, text) or any(contains(text, value) for value in self._values.values())

    def _is_fixed(self, text: str) -> bool:
        rest = re.sub(r"\$\{[^{}]*\}", "", template_of(text, self._values))
        return contains(self._claim, text) or all(digits in self._claim for digits in re.findall(r"\d[\d.,:/-]*", rest))


def _unpicked(pointed: Pointed, bindings: Mapping[str, Any], trouble: str, advice: str = _HOW_TO_NAME) -> InvalidClause:
    """Of the names, only a heading can be wrong: any that is not a caption, header or row mate is taken for one."""
    if pointed.names and (heading := bindings.get("under")):
        advice = f"it cannot be tied to {quoted(heading.wording)} in `names` as a heading. Use value for a caption"
    return InvalidClause(f"{trouble}: {advice}")


def _saying(name: Pointed) -> Selector:
    return Selector(text=name.part) if name.part else Selector(label=name.match.text)


def _at(selector: Selector, place: Selector) -> Selector:
    """The selector, confined to a place. A cell or a format stands for its whole list."""
    in_list = place.in_list if place.cell or place.like else None
    role = selector.role or (None if place.cell else place.role)
    return replace(
        selector, role=role, id=place.id or selector.id, column=place.column, inside=place.inside, in_list=in_list
    )
