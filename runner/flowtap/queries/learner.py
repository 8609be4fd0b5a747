"""Deriving an extractor that gives the same answer as a model did. QueryMiss says why there is none."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from flowtap.assertions.anchors import screen_assertion
from flowtap.assertions.evidence import Observation
from flowtap.assertions.matchers import evaluate
from flowtap.assertions.screens import layout_of
from flowtap.assertions.types import ScreenIs
from flowtap.queries.evaluate import container_of, read
from flowtap.queries.extractor import (
    Extractor,
    Gives,
    QueryMiss,
    Record,
    Single,
    Source,
    Table,
    formats_of,
    is_whole,
    tables_in,
)
from flowtap.queries.page import Page
from flowtap.queries.table_learner import RowFilter, learn_table, merged
from flowtap.screen import Screen
from flowtap.screen.locators.selector import Match, Selector, is_cancelled, piece_number, pieces_of, select
from flowtap.screen.rows import holds_items
from flowtap.screen.tree import TOGGLES, Element, Node
from flowtap.text.values import contains, format_of, words
from flowtap.text.words import id_words, is_name

_CAPTION_REACH = 2  # elements before a value, in reading order
_CODE = re.compile(r"[A-Za-z]#|#[A-Za-z]{3}")  # in a format: letters and digits run together


@dataclass(frozen=True)
class Answer:
    """A model's answer, with its account of where that came from."""

    data: Any
    how: str = "copied"  # or count, any or other
    rules: tuple[RowFilter, ...] = ()
    cited: tuple[Element, ...] = ()
    whole_list: bool = False
    is_secret: Callable[[str], bool] = lambda text: False  # whether a text of the screen shows one

    @property
    def gives(self) -> Gives:
        return "count" if self.how == "count" else "any" if self.how == "any" else "list"

    @property
    def is_of_rows(self) -> bool:
        parts = self.data.values() if isinstance(self.data, dict) else [self.data]
        return self.gives != "list" or any(isinstance(part, list) for part in parts)

    @property
    def finds_no_rows(self) -> bool:
        is_nothing = self.data == [] if self.gives == "list" else not self.data
        return is_nothing and not any(rule.column for rule in self.rules)


def learn(demand: str, answer: Answer, page: Page, old: Extractor | None, others: Sequence[Screen] = ()) -> Extractor:
    """Derive an extractor, keeping what `old` knew of other rows. It must not apply on the `others`."""
    if answer.how == "other":
        raise QueryMiss("the answer takes judgement or calculation")
    if answer.finds_no_rows:
        return _with_empty_state(answer, page, old or Extractor(whole_list=answer.whole_list))
    learner = _Learner(demand, answer, page)
    source = learner.source()
    assertion = learner.screen_assertion(source, others)
    new = Extractor(assertion, source, answer.whole_list, old.empty if old else (), answer.gives)
    for extractor in (_merged(old, new), new):
        try:
            if read(extractor, page) == answer.data:
                return extractor
        except QueryMiss:
            continue
    raise QueryMiss("reading fixed places on the screen does not give the same answer")


def _with_empty_state(answer: Answer, page: Page, extractor: Extractor) -> Extractor:
    messages = [e for e in answer.cited if e.role == "text" and e is not page.screen.title and is_name(e.label)]
    if not messages or page.screen.busy or page.screen.opaque:
        raise QueryMiss("nothing on the screen tells an empty list from one that has not loaded")
    states = tuple(dict.fromkeys((*extractor.empty, page.wording)))
    return msgspec.structs.replace(extractor, empty=states, empty_gives=answer.gives)


def _merged(old: Extractor | None, new: Extractor) -> Extractor:
    def both(before: Source | None, now: Any) -> Any:
        if isinstance(before, Record) and isinstance(now, Record):
            return Record({name: both(before.fields.get(name), part) for name, part in now.fields.items()})
        if isinstance(before, Single) and isinstance(now, Single) and before.at == now.at:
            return Single(now.at, tuple(sorted({*before.formats, *now.formats})))
        return merged(before, now) if isinstance(before, Table) and isinstance(now, Table) else now

    return msgspec.structs.replace(new, source=both(old.source if old else None, new.source))


def _assertion_without(data: set[Node], screen: Screen, others: Sequence[Screen]) -> ScreenIs | None:
    """A screen assertion that holds both with and without the data, since another text may seem the title."""
    assertion = screen_assertion(screen.edited(lambda node: None if node in data else node), others)
    assertion = assertion and msgspec.structs.replace(assertion, layout=assertion.layout and layout_of(screen))
    if assertion is None or evaluate(assertion, Observation(screen)).truth:
        return assertion
    return msgspec.structs.replace(assertion, heading=None) if assertion.labels or assertion.layout else None


def _is_named_for(name: str, place: Selector | str) -> bool:
    naming = "" if isinstance(place, str) else f"{place.beside or place.row or ''} {place.id or ''}"
    return bool(name) and set(id_words(name)) <= set(id_words(naming))


class _Learner:
    def __init__(self, demand: str, answer: Answer, page: Page) -> None:
        self._demand, self._answer, self._page = demand, answer, page
        self._values: set[Node] = set()

    def source(self) -> Source:
        data, gives, rules = self._answer.data, self._answer.gives, self._answer.rules
        if gives != "list":
            if not any(rule.column for rule in rules):
                raise QueryMiss("it is unclear which rows are counted")
            return self._table([], gives)
        if isinstance(data, dict) and not (rules and not any(isinstance(part, list) for part in data.values())):
            if rules and len(data) > 1:
                raise QueryMiss("it is unclear to which part of the answer the choice of rows applies")
            return Record({name: self._part(part, name) for name, part in data.items()})
        return self._table([data], "one") if rules and not isinstance(data, list) else self._part(data, "")

    def screen_assertion(self, source: Source, others: Sequence[Screen]) -> ScreenIs:
        """An assertion that identifies the screen without the answer's data, which is free to change."""
        page = self._page
        data = {*self._values, *(p.node for e in page.elements for p in e.texts if self._answer.is_secret(p.text))}
        for table in tables_in(source):
            container = container_of(table, page)
            rows = (row.node for row in page.lists[container] if row.shape not in table.skipped)
            data.update(node for root in ([container] if container else rows) for node in root.walk())
        other_lists = {node for each in page.lists if each and holds_items(each) for node in each.walk()}
        assertion = _assertion_without(data | other_lists, page.screen, others) or _assertion_without(
            data, page.screen, others
        )
        if assertion is None and page.screen.has_dialog:  # a choice of options, and nothing else
            return ScreenIs(layout=layout_of(page.screen), dialog=True)
        if assertion is None:
            raise QueryMiss("nothing but the answer tells this screen from others")
        return assertion

    def _part(self, data: Any, name: str) -> Single | Table:
        if isinstance(data, list):
            return self._table(data, "list")
        if isinstance(data, dict) or data is None or data == "":
            raise QueryMiss(f'"{name or "the answer"}" is not a value on the screen')
        return self._single(data, name)

    def _table(self, items: list[Any], gives: Gives) -> Table:
        if not items and not self._answer.rules:
            raise QueryMiss("a part of the answer is an empty list")
        tables, misses = [], []
        for rows in sorted(self._page.lists.values(), key=len, reverse=True):
            try:
                tables.append(learn_table(rows, items, self._answer.rules, gives))
            except QueryMiss as miss:
                misses.append(miss)
        if len(tables) != 1:
            raise QueryMiss("the answer fits several lists") if tables or not misses else misses[0]
        if gives == "list" and not items:
            raise QueryMiss("no row was chosen, so the places of the fields are unknown")
        return tables[0]

    def _single(self, value: Any, name: str) -> Single:
        found = {match: formats for match in self._pieces(value) if (formats := formats_of(value, match.text))}
        cited = [match for match in found if match.element in self._answer.cited]
        matches = cited or ([] if isinstance(value, bool) else list(found))
        matches = [match for match in matches if any(map(is_whole, found[match]))] or matches
        places = [self._place_of(match) for match in matches]
        # Two fields may hold the same today, and each has its own caption.
        places = [place for place in places if _is_named_for(name, place[0])] or places
        if not places:
            raise QueryMiss(f'"{name or "the answer"}" is not a value on the screen')
        self._values.update(match.node for match in found if not isinstance(value, bool))
        formats = {format for _, text in places for format in formats_of(value, text)}
        return Single(tuple(dict.fromkeys(place for place, _ in places)), tuple(sorted(formats)))

    def _pieces(self, value: Any) -> Iterator[Match]:
        for element in self._page.elements:
            if not isinstance(value, bool):
                yield from pieces_of(element)
            elif element.role in TOGGLES:
                yield Match(element, "on" if "checked" in element.states else "off")

    def _place_of(self, match: Match) -> tuple[Selector | Literal["title"], str]:
        """The first description that fits this text alone, and the text that it gives."""
        if match.element is self._page.screen.title and not (match.node.id or any(map(str.isdigit, match.text))):
            return "title", match.text
        is_state = match.element.role in TOGGLES and match.piece is None
        for each in self._selectors(match, is_state):
            selector = msgspec.structs.replace(each, struck=is_cancelled(match, self._page.elements))
            found = select(selector, self._page.elements)
            if len(found) == 1 and (found[0].element is match.element if is_state else found[0].is_at(match)):
                return selector, match.text if is_state else found[0].text
        raise QueryMiss("a value has no caption or id to find it by")

    def _selectors(self, match: Match, is_state: bool) -> Iterator[Selector]:
        """Selectors for a value. Those with the demand's own words come first, as they survive a swap."""
        element, id = match.element, match.node.id or None
        if is_state:
            yield from (Selector(role=element.role, label=piece.text) for piece in element.texts[:1])
            yield from [Selector(role=element.role, id=id)] if id else []
            return
        index = self._page.elements.index(element)
        near = self._page.elements[max(0, index - _CAPTION_REACH) : index + 1]
        mates = [other for other in self._page.elements if element.row and other.row is element.row]
        captions = self._labels(near[::-1], match)
        # A format keeps every letter, and tells where the digits are.
        has_format = any(map(str.isdigit, match.text)) and not self._answer.is_secret(match.text)
        like = format_of(match.text) if has_format else None
        rows = [label for label in self._labels(mates, match) if contains(self._demand, label)]
        # The next code will have other letters, and this one may yet be typed as a password.
        code, like = (like, None) if like and _CODE.search(like) else (None, like)
        for row in rows:
            yield from [Selector(row=row, id=id)] if id else []
            yield from [Selector(row=row, like=like)] if like else []
        yield from (Selector(beside=text) for text in captions if set(words(text)) & set(words(self._demand)))
        yield from [Selector(id=id), Selector(id=id, piece=piece_number(match))] if id else []
        # "Order A-17" carries its own caption.
        own = match.text.partition(":")[0] if ":" in match.text else match.text.rpartition(" ")[0]
        yield from [Selector(beside=own)] if is_name(own) and not self._is_data(own) else []
        yield from [Selector(like=like)] if like and is_name(like) and not self._is_data(like) else []
        yield from (Selector(beside=text) for text in captions)
        if code:
            yield from (Selector(row=row, like=code) for row in rows)
            yield from [Selector(like=code)] if is_name(code) and not self._is_data(code) else []

    def _labels(self, elements: Sequence[Element], value: Match) -> list[str]:
        texts = (piece.text for element in elements for piece in element.texts if piece is not value.piece)
        return [text for text in texts if is_name(text) and not self._is_data(text)]

    def _is_data(self, text: str) -> bool:
        """Whether the text is part of the answer, which a recording must not hold."""
        data = self._answer.data
        parts = [part for part in (data.values() if isinstance(data, dict) else [data]) if isinstance(part, str)]
        return self._answer.is_secret(text) or any(contains(text, part) or contains(part, text) for part in parts)
