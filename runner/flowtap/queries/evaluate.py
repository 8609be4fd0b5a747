"""Applying an extractor to a page. It gives the whole answer or raises QueryMiss, never a part or a guess."""

import operator
from collections.abc import Sequence
from itertools import combinations
from typing import Any, Literal

from flowtap.assertions.evidence import Observation
from flowtap.assertions.matchers import evaluate
from flowtap.queries.extractor import (
    ITEM,
    SWITCH,
    TEXT,
    ByPosition,
    Extractor,
    QueryMiss,
    Record,
    Shape,
    Single,
    Source,
    Table,
    Where,
    value_in,
)
from flowtap.queries.page import Page
from flowtap.redaction import Secrets
from flowtap.screen.element_text import quoted
from flowtap.screen.locators.selector import Selector, describe_selector, is_cancelled, select
from flowtap.screen.rows import Row, is_known_by_id, is_part_of, name_of_node
from flowtap.screen.tree import TOGGLES, Node
from flowtap.text.values import OPERATORS, folded, number_of
from flowtap.variables import map_texts

_MOST_CELLS = 12
_Item = dict[str, Any]


def read(extractor: Extractor, page: Page) -> Any:
    if page.wording in extractor.empty and not (page.screen.busy or page.screen.opaque):
        return {"count": 0, "any": False}.get(extractor.empty_gives, [])
    return _read(require_screen(extractor, page), page, extractor.whole_list)


def read_redacted(extractor: Extractor, page: Page, secrets: Secrets) -> Any:
    """Read the answer that the page would give with nothing hidden, and hide any secret in that."""
    if not secrets.hidden:
        return read(extractor, page)

    def reveal(text: str) -> str:
        # Apart from the others, a part of a secret would not be recognised again.
        return secrets.replace(text, lambda slot, hidden: slot if hidden.is_part else hidden.shown)

    try:
        return map_texts(read(map_texts(extractor, reveal), page.revealed(reveal)), secrets.redact)
    except QueryMiss as miss:
        raise QueryMiss(secrets.redact(str(miss))) from None


def require_screen(extractor: Extractor, page: Page) -> Source:
    """The extractor's source. Raises QueryMiss unless this is the screen to read it from."""
    if extractor.screen is None or extractor.source is None:
        raise QueryMiss("the query was recorded on an empty list, and the screen now says something else")
    finding = evaluate(extractor.screen, Observation(page.screen))
    if not finding.truth:
        raise QueryMiss(f"expected {finding.expected}, but saw {finding.seen}")
    return extractor.source


def text_at(place: Selector | Literal["title"], page: Page, formats: Sequence[str]) -> str:
    if place == "title":
        if page.screen.title is None:
            raise QueryMiss("the screen has no title")
        return page.screen.title.label
    matches = select(place, page.elements)
    if len(matches) != 1:
        raise QueryMiss(f"{len(matches)} things fit {describe_selector(place)}")
    if is_cancelled(matches[0], page.elements) and not place.struck:
        raise QueryMiss(f"{describe_selector(place)} is crossed out")
    element = matches[0].element
    if SWITCH in formats and element.role in TOGGLES:
        return "on" if "checked" in element.states else "off"
    return matches[0].text


def container_of(table: Table, page: Page) -> Node | None:
    named = [node for node in page.lists if name_of_node(node) == table.container]
    found = [node for node in named if any(_places_in(table, row) is not None for row in page.lists[node])]
    if len(found) > 1:
        raise QueryMiss(f"{len(found)} lists have such rows")
    if not found:
        raise QueryMiss("no row is built like a recorded item, and this is no empty state that was seen before")
    return found[0]


def _read(source: Source, page: Page, whole_list: bool) -> Any:
    match source:
        case Record():
            return {name: _read(part, page, whole_list) for name, part in source.fields.items()}
        case Single():
            return value_in([text_at(place, page, source.formats) for place in source.at], source.formats)
        case Table():
            container = container_of(source, page)
            walked = page.listing.area.node if page.listing else None
            if whole_list and container and container.scrollable and container is not walked:
                raise QueryMiss("the list is only partly in view")
            items = [item for row in page.lists[container] if (item := _item(source, row)) is not None]
            for rule in source.keep:
                items = _by_position(rule, items) if isinstance(rule, ByPosition) else _where(rule, items)
            return _result(source, items)


def _item(table: Table, row: Row) -> _Item | None:
    places = _places_in(table, row)
    if places is None:
        if row.shape in table.skipped or _is_cut_non_item(table, row):
            return None
        said = " ".join(quoted(cell.text, 40) for cell in row.cells) or "with no text"
        raise QueryMiss(f"the row {said} is built like none that was recorded")
    return {
        name: value_in([row.cells[index].text for index in places[name]], field.formats)
        if places.get(name)
        else field.missing
        for name, field in table.fields.items()
    }


def _places_in(table: Table, row: Row) -> dict[str, tuple[int, ...]] | None:
    """Each field's cells in a row, or None if it is no known item. Cells with ids may have moved."""
    if shape := next((shape for shape in table.shapes if shape.cells == row.shape), None):
        return shape.places
    for shape in () if row.shape in table.skipped else table.shapes:
        read = (index for place in shape.places.values() for index in place)
        if sorted(shape.cells) == sorted(row.shape) and all(is_known_by_id(shape.cells, index) for index in read):
            return {name: tuple(row.shape.index(shape.cells[i]) for i in at) for name, at in shape.places.items()}
    lacking = [] if row.shape in table.skipped else [each for each in table.shapes if is_part_of(row.shape, each.cells)]
    return next(filter(None, (_places_without_some(table, shape, row) for shape in lacking)), None)


def _places_without_some(table: Table, shape: Shape, row: Row) -> dict[str, tuple[int, ...]] | None:
    """The fields' cells in a row that lacks only parts that are never read, if it can be taken in no other way."""
    if len(row.cells) < 2 or len(shape.cells) > _MOST_CELLS or row.edge is not None:
        return None  # it may be a header, or be cut off

    def fits(name: str, text: str) -> bool:
        try:
            return value_in([text], table.fields[name].formats) is not None
        except QueryMiss:
            return False

    read = {index: name for name, at in shape.places.items() for index in at}
    readings = set()
    for kept in combinations(range(len(shape.cells)), len(row.cells)):
        texts = {index: cell.text for index, cell in zip(kept, row.cells, strict=True)}
        if tuple(shape.cells[index] for index in kept) != row.shape:
            continue
        if not all(fits(name, texts[index]) for index, name in read.items() if index in texts):
            continue
        # A price is not missing where an unread part would be written just like one.
        lost = [name for index, name in read.items() if index not in texts and TEXT not in table.fields[name].formats]
        if not any(fits(name, text) for name in lost for index, text in texts.items() if index not in read):
            readings.add(tuple(kept.index(index) if index in kept else -1 for index in read))
    if len(readings) != 1 or -1 in (found := readings.pop()):
        return None
    moved = dict(zip(read, found, strict=True))
    return {name: tuple(moved[index] for index in at) for name, at in shape.places.items()}


def _is_cut_non_item(table: Table, row: Row) -> bool:
    may_be_item = any(is_part_of(row.shape, shape.cells) for shape in table.shapes)
    return row.edge is not None and not may_be_item and any(is_part_of(row.shape, cells) for cells in table.skipped)


def _by_position(rule: ByPosition, items: list[_Item]) -> list[_Item]:
    return {"first": items[: rule.n], "last": items[-rule.n :], "nth": items[rule.n - 1 : rule.n]}[rule.op]


def _where(rule: Where, items: list[_Item]) -> list[_Item]:
    values = [item[rule.field] for item in items]
    if rule.op == "has":
        kept = [value is not None for value in values]
    elif rule.op in ("=", "!=", "contains") and not any(isinstance(value, int | float) for value in values):
        assertion = operator.contains if rule.op == "contains" else OPERATORS[rule.op]
        kept = [assertion(folded(value or ""), folded(rule.value)) for value in values]
    elif rule.op == "contains" or not all(isinstance(value, int | float) for value in values):
        raise QueryMiss("a row lacks the value that rows are chosen by")
    elif rule.op in ("min", "max"):
        best = (min if rule.op == "min" else max)(values, default=None)
        kept = [value == best for value in values]
    elif (limit := number_of(rule.value)) is None:
        raise QueryMiss(f"{quoted(rule.value)} is not a number")
    else:
        kept = [OPERATORS[rule.op](value, float(limit)) for value in values]
    return [item for item, is_kept in zip(items, kept, strict=True) if is_kept]


def _result(table: Table, items: list[_Item]) -> Any:
    if table.gives in ("count", "any"):
        return len(items) if table.gives == "count" else bool(items)
    hidden = {rule.field for rule in table.keep if isinstance(rule, Where)}
    answers = [item[ITEM] if ITEM in item else {k: v for k, v in item.items() if k not in hidden} for item in items]
    if table.gives == "list":
        return answers
    if len(answers) != 1:
        raise QueryMiss(f"{len(answers)} rows fit where one is meant")
    return answers[0]
