"""Deriving a list's rows and fields, by lining a model's answer up with the screen."""

from collections.abc import Sequence
from typing import Any, cast, get_args

from msgspec import Struct

from flowtap.queries.extractor import (
    ITEM,
    TESTED,
    TEXT,
    ByPosition,
    Field,
    FilterOperator,
    Gives,
    Ordinal,
    QueryMiss,
    Shape,
    Table,
    Where,
    formats_of,
    is_whole,
)
from flowtap.screen.rows import ADVERT, Row, is_known_by_id, name_of_node
from flowtap.text.values import is_bare_number, number_of
from flowtap.text.words import id_words

NO_VALUE = ("min", "max", "has")
_MOST_FORMATS = 4  # with more, what surrounds the value is data and not a unit

_Cells = tuple[str, ...]
_Places = dict[str, tuple[int, ...]]
_Pair = tuple[Row, dict[str, Any]]


class RowFilter(Struct, frozen=True):
    """One step of a model's account of how it chose rows."""

    op: str
    column: str  # what the tested column says in any one row
    value: str


def learn_table(rows: Sequence[Row], answers: Sequence[Any], rules: Sequence[RowFilter], gives: Gives) -> Table:
    items = [answer if isinstance(answer, dict) else {ITEM: answer} for answer in answers]
    if any(isinstance(value, list | dict) for item in items for value in item.values()):
        raise QueryMiss("an item of the answer has parts of its own")
    pairs = _aligned(rows, items)
    shapes: dict[_Cells, _Places] = {row.shape: {} for row, _ in pairs}
    fields = {name: _field(name, pairs, shapes) for name in dict.fromkeys(name for item in items for name in item)}
    keep: list[Where | ByPosition] = []
    tested: dict[str, tuple[_Cells, int]] = {}
    for number, rule in enumerate(rules, 1):
        if rule.op in get_args(Ordinal):
            keep.append(ByPosition(cast(Ordinal, rule.op), _count(rule.value)))
            continue
        name = f"{TESTED}{number}"
        row, index = _column(rule, rows, shapes)
        fields[name], tested[name] = _tested_field(rule, row.cells[index].text), (row.shape, index)
        keep.append(Where(name, cast(FilterOperator, rule.op), "" if rule.op in NO_VALUE else rule.value))
    if not items:
        shapes = {cells: {} for cells, _ in tested.values()}
    for cells, places in shapes.items():
        places.update({name: _same_cell(*column, cells) for name, column in tested.items()})
    skipped = []
    for cells in dict.fromkeys(row.shape for row in rows if row.shape not in shapes):
        if sibling := _sibling_places(cells, shapes, tested, selective=bool(rules)):
            shapes[cells] = sibling
        else:
            skipped.append(cells)
    built = tuple(Shape(cells, {name: at for name, at in places.items() if at}) for cells, places in shapes.items())
    return Table(name_of_node(rows[0].container), fields, built, tuple(skipped), tuple(keep), gives)


def merged(old: Table, new: Table) -> Table:
    """The new table, with the shapes and formats of the old one that today's screen did not show."""
    if (old.container, old.keep, old.gives, list(old.fields)) != (new.container, new.keep, new.gives, list(new.fields)):
        return new
    today = {*(shape.cells for shape in new.shapes), *new.skipped}
    fields = {
        name: Field(tuple(sorted({*field.formats, *was.formats})), "" if "" in (field.missing, was.missing) else None)
        for (name, field), was in zip(new.fields.items(), old.fields.values(), strict=True)
    }
    shapes = (*(shape for shape in old.shapes if shape.cells not in today), *new.shapes)
    skipped = (*(cells for cells in old.skipped if cells not in today), *new.skipped)
    return Table(new.container, fields, shapes, skipped, new.keep, new.gives)


def _aligned(rows: Sequence[Row], items: Sequence[dict[str, Any]]) -> list[_Pair]:
    """Each item with its row, in the screen's order."""
    pairs = []
    start = 0
    for number, item in enumerate(items, 1):
        values = [value for value in item.values() if _is_given(value)]
        best, chosen = -1, None
        for index in range(start, len(rows)):
            holders = [[cell.text for cell in rows[index].cells if formats_of(value, cell.text)] for value in values]
            if values and all(holders):
                exact = sum(any(map(_is_exact, [v] * len(h), h)) for v, h in zip(values, holders, strict=True))
                if exact > best:
                    best, chosen = exact, index
                if exact == len(values):
                    break
        if chosen is None:
            raise QueryMiss(f"item {number} of the answer is not the text of a row, in the list's order")
        pairs.append((rows[chosen], item))
        start = chosen + 1
    return pairs


def _field(name: str, pairs: Sequence[_Pair], shapes: dict[_Cells, _Places]) -> Field:
    """Derive one field of the table, and note its place in each shape."""
    formats: set[str] = set()
    for cells, places in shapes.items():
        seen = [(row, item.get(name)) for row, item in pairs if row.shape == cells]
        if not any(_is_given(value) for _, value in seen):
            continue
        fitting = {
            index: [formats_of(value, row.cells[index].text) if value is not None else set() for row, value in seen]
            for index in range(len(cells))
        }
        indexes = [index for index, each in fitting.items() if all(each)]
        whole = [index for index in indexes if all(any(map(is_whole, each)) for each in fitting[index])]
        named = [index for index in whole or indexes if id_words(name) and set(id_words(name)) <= _words(cells[index])]
        places[name] = tuple(named or whole or indexes)
        if not places[name]:
            raise QueryMiss(f'"{name}" has no fixed place in the rows')
        formats.update(*(each for index in places[name] for each in fitting[index]))
    if len(formats) > _MOST_FORMATS:
        raise QueryMiss(f'"{name}" is only a part of a text that differs from row to row')
    used = {cells[index] for cells, places in shapes.items() for index in places.get(name, ()) if "#" in cells[index]}
    if any(name not in places and used & set(cells) for cells, places in shapes.items()):
        raise QueryMiss(f'"{name}" was left out of a row that has it')
    return Field(tuple(sorted(formats)), "" if any(item.get(name) == "" for _, item in pairs) else None)


def _column(rule: RowFilter, rows: Sequence[Row], shapes: dict[_Cells, _Places]) -> tuple[Row, int]:
    found = [(row, index) for row in rows for index, cell in enumerate(row.cells) if cell.text == rule.column]
    found = [place for place in found if place[0].shape in shapes] or found
    # Only an id tells that two cells in different places are the same column.
    columns = {row.shape[i] if is_known_by_id(row.shape, i) else (row.shape, i) for row, i in found}
    if len(columns) != 1:
        raise QueryMiss("the column that rows are chosen by is unclear")
    return found[0]


def _tested_field(rule: RowFilter, example: str) -> Field:
    number = number_of(example)
    as_text = rule.op in ("has", "contains") or (rule.op in ("=", "!=") and not is_bare_number(example))
    if as_text:
        return Field((TEXT,))
    if number is None:
        raise QueryMiss("rows are compared by a text that is not one number")
    return Field(tuple(sorted(formats_of(float(number), example))))


def _same_cell(source: _Cells, index: int, cells: _Cells) -> tuple[int, ...]:
    """Where a cell of one shape is in another, if it is there at all."""
    if cells == source:
        return (index,)
    if source[index] not in cells:
        return ()
    if not (is_known_by_id(source, index) and cells.count(source[index]) == 1):
        raise QueryMiss("rows are built in several ways, with no ids to tell their parts apart")
    return (cells.index(source[index]),)


def _sibling_places(
    cells: _Cells, shapes: dict[_Cells, _Places], tested: dict[str, tuple[_Cells, int]], selective: bool
) -> _Places | None:
    """The fields' places in a row that the answer left out, if it is an item all the same."""
    if any(cell.endswith(ADVERT) for cell in cells):
        return None
    for source, places in shapes.items():
        given = {name: place for name, place in places.items() if place}
        has = {name: all(source[index] in cells for index in place) for name, place in given.items()}
        by_id = all(is_known_by_id(source, index) for place in given.values() for index in place)
        if all(has.values()) and (by_id or selective):
            found = {
                name: tuple(i for at in place for i in _same_cell(source, at, cells)) for name, place in given.items()
            }
            return found | {name: _same_cell(*column, cells) for name, column in tested.items()}
    # Where rules choose among rows, the answer cannot show whether a row that shares much with an item is one.
    if selective and any(2 * sum(cell in cells for cell in source) > len(source) for source in shapes):
        raise QueryMiss("a row that the answer left out may or may not be an item")
    return None


def _count(value: str) -> int:
    if not value.isdecimal() or int(value) < 1:
        raise QueryMiss("rows are chosen by a position that is no number")
    return int(value)


def _is_given(value: Any) -> bool:
    return value is not None and value != ""


def _is_exact(value: Any, text: str) -> bool:
    return text == value if isinstance(value, str) else isinstance(value, bool) or is_bare_number(text)


def _words(cell: str) -> set[str]:
    return set(id_words(cell.partition("#")[2]))
