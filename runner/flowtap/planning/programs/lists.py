"""The items of a list as a program sees them: which rows they are, their columns, and finding one of them again."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from flowtap.actions import InRow
from flowtap.formatting import clipped
from flowtap.planning.programs import NoFit
from flowtap.queries.page import Page
from flowtap.recording.format import Column, Items
from flowtap.screen.element_text import quoted
from flowtap.screen.rows import ADVERT, Cell, Row, holds_items, name_of_node
from flowtap.screen.tree import TOGGLES, Element
from flowtap.text.values import folded
from flowtap.text.words import is_name

_FIGURE = " figure"
_ROW_NUMBER = re.compile(r"(?<=[-_.:])\d+")  # in an id such as price-17


def row_of(element: Element, page: Page) -> Row | None:
    return next((row for row in page.lists.get(element.container, ()) if element in row.elements), None)


def items_like(example: Row, cells: Mapping[str, Cell], page: Page) -> Items:
    """The description of the list that this row is an item of. `cells` are its columns, by name."""
    columns = {}
    for name, cell in cells.items():
        same = [other for other in example.cells if _key(other) == _key(cell)]
        columns[name] = Column(_key(cell), same.index(cell) + 1 if len(same) > 1 else 0, len(same) * (len(same) > 1))
    container = example.container
    items = Items(name_of_node(container), tuple(dict.fromkeys(map(_key, example.cells))), columns)
    if not (container and holds_items(container)):
        items = Items(items.container, items.cells, columns, row=example.node.kind)
    others = (row for row in page.lists[container] if _is_unknown(items, row))
    skipped = tuple(dict.fromkeys(tuple(map(_key, row.cells)) for row in others))
    heading = _heading_of(page.lists[container], page) if len(_lists_with(items, page)) > 1 else ""
    return Items(items.container, items.cells, columns, items.row, heading, skipped)


def require_count(items: Items, page: Page, said: int) -> None:
    """Raise NoFit unless the screen has about as many items as a model says. One pick cannot show what was missed."""
    found, slack = sum(is_item(items, row) for row in rows_in(items, page)), said // 8
    if not said - slack - len(page.cut) <= found <= said + slack + len(page.cut):
        others = ", ".join(named(row) for row in rows_in(items, page) if row.cells and not is_item(items, row))
        unlike = f"; unlike it: {clipped(others, 300)}. If those are items, take another example" * bool(others)
        raise NoFit(f"{found} rows on that screen are built like the example, and not {said}{unlike}")


def rows_in(items: Items, page: Page) -> list[Row]:
    """All the rows of the list, its headers included."""
    found = [rows for rows in _lists_with(items, page) if items.heading in ("", _heading_of(rows, page))]
    if len(found) != 1:
        raise NoFit(f"{len(found)} lists have rows like the recorded ones" if found else "the recorded list is gone")
    return found[0]


def rows_if_any(items: Items, page: Page) -> list[Row]:
    try:
        return rows_in(items, page)
    except NoFit:
        return []


def is_item(items: Items, row: Row) -> bool:
    keys = tuple(map(_key, row.cells))
    if keys in items.skipped or any(key.endswith(ADVERT) for key in keys):
        return False
    own, wanted = ({key.removesuffix(_FIGURE) for key in each} for each in (keys, items.cells))
    if items.row:  # outside a real list, anything may lie beside the items
        is_alike = 2 * len(own & wanted) > max(len(own), len(wanted))
        return is_alike and row.node.kind == items.row
    return 2 * len(own & wanted) > len(wanted) or sum(key.startswith("#") for key in own & wanted) > 1


def values_of(items: Items, rows: Sequence[Row]) -> list[tuple[Row, dict[str, Any]]]:
    """Each item with its columns. Raises NoFit rather than leave out a row that may be an item."""
    found: list[tuple[Row, dict[str, Any]]] = []
    heading = ""
    for row in rows:
        if _is_unknown(items, row):
            raise NoFit(f"the row {named(row)} is built like none that was recorded")
        if is_item(items, row):
            found.append((row, {**columns_of(items, row), "position": len(found) + 1, "heading": heading}))
        elif len(row.cells) == 1 and not row.elements[0].actionable:
            heading = row.cells[0].text
    for name in items.columns:
        if found and all(values[name] is None for _, values in found):
            raise NoFit(f'no row has the recorded column "{name}"')
    return found


def columns_of(items: Items, row: Row) -> dict[str, Any]:
    controls = [element for element in row.elements if element.actionable]
    return {
        "text": " ".join(dict.fromkeys(cell.text for cell in row.cells if not _is_state(cell))),
        "checked": any(element.states & {"checked", "selected"} for element in row.elements),
        "enabled": not controls or any("disabled" not in element.states for element in controls),
        **{name: _text_in(column, items, row) for name, column in items.columns.items()},
    }


def named(row: Row) -> str:
    texts = [cell.text for cell in row.cells if not _is_state(cell)]
    return quoted(" ".join(dict.fromkeys(texts)), 70)


def same_row(wanted: Row, known: Sequence[Row], showing: Sequence[Row], *, is_whole: bool) -> Row | None:
    """The row of `showing` that is one of `known`, whose figures may have changed. `is_whole`: all rows are showing."""
    exact = [row for row in showing if _wording(row) == _wording(wanted)]
    twins = [row for row in known if _wording(row) == _wording(wanted)]
    if len(twins) > 1 and wanted in twins and exact:
        # The twins before it may have been dealt with, and look different now or be gone.
        index = twins.index(wanted) - (len(twins) - len(exact))
        if not (is_whole and 0 <= index < len(exact)):
            raise NoFit(f"several rows say {named(wanted)}, and they cannot be told apart")
        return exact[index]
    found = exact or [row for row in showing if may_be(row, wanted, known)]
    if len(found) > 1:
        raise NoFit(f"several rows are like {named(wanted)}")
    return found[0] if found else None


def has_twin(row: Row, known: Sequence[Row]) -> bool:
    return sum(named(other) == named(row) for other in known) > 1


def may_be(row: Row, wanted: Row, known: Sequence[Row]) -> bool:
    """Whether the row has the wanted one's names, and is at least as much like it as like any other."""
    own, others = _wording(row), [_wording(other) for other in known if other is not wanted]
    texts = [cell for cell in wanted.cells if not _is_state(cell)]
    telling = [cell for cell in texts if not others or any((_key(cell), cell.text) not in each for each in others)]
    names = [cell for cell in telling if is_name(cell.text)][:2] or telling or texts
    agreed = (own & _wording(wanted)).total()
    return all((_key(cell), cell.text) in own for cell in names) and all((own & o).total() <= agreed for o in others)


def control_like(element: Element, name: str, items: Items, page: Page) -> InRow:
    """A description that finds this element's counterpart in any item."""
    row = row_of(element, page)
    assert row is not None
    peers = [e for other in rows_in(items, page) if other is not row and is_item(items, other) for e in other.elements]
    peers = [each for each in peers if (each.role, each.node.column) == (element.role, element.node.column)]
    id = element.id if not peers or any(each.id == element.id for each in peers) else ""
    peers = [each for each in peers if id in ("", each.id)]
    data = {_text_in(column, items, row) for column in items.columns.values()}
    is_data = any(piece.text in data for piece in element.texts) or element.node is row.node or element.role in TOGGLES
    is_fixed = any(each.label == element.label for each in peers) if peers and not is_data else not is_data
    control = InRow(name, element.role, id, element.label if is_fixed else "", element.node.column)
    alike = _controls(control, row)
    nth = alike.index(element) + 1 if len(alike) > 1 else 0
    return InRow(name, control.role, id, control.label, control.column, nth)


def control_in(control: InRow, row: Row) -> Element:
    found = _controls(control, row)
    if len(found) < max(control.nth, 1) or (len(found) > 1 and not control.nth):
        raise NoFit(f"the row {named(row)} has {'no' if not found else 'not just one'} {control.kind}")
    return found[max(control.nth, 1) - 1]


def _controls(control: InRow, row: Row) -> list[Element]:
    return [
        each
        for each in row.elements
        if (each.role, each.node.column) == (control.role, control.column)
        and control.id in ("", each.id)
        and folded(control.label) in ("", folded(each.label))
    ]


def _text_in(column: Column, items: Items, row: Row) -> str | None:
    texts = [cell.text for cell in row.cells if _key(cell) == column.cell]
    if not texts and len(row.cells) == len(items.cells) and not column.nth:
        # With no id, a cell's name says whether it holds a figure, and a name may happen to be one.
        twin = row.cells[items.cells.index(column.cell)] if column.cell in items.cells else None
        texts = [twin.text] if twin and _key(twin).removesuffix(_FIGURE) == column.cell.removesuffix(_FIGURE) else []
    is_in_table = any(cell.node.column for cell in row.cells) and column.cell.startswith("#")
    if is_in_table and (not column.nth or len(set(texts)) == 1):
        return " ".join(dict.fromkeys(texts))
    if column.nth and len(texts) == column.of:
        return texts[column.nth - 1]
    if len(set(texts)) > 1 or (column.nth and texts and not column.cell.startswith("#")):
        raise NoFit(f"it is unclear which text of the row {named(row)} is meant")
    return texts[0] if texts else None


def _lists_with(items: Items, page: Page) -> list[list[Row]]:
    lists = (rows for node, rows in page.lists.items() if name_of_node(node) == items.container)
    return [rows for rows in lists if any(is_item(items, row) for row in rows)]


def _is_unknown(items: Items, row: Row) -> bool:
    keys = tuple(map(_key, row.cells))
    is_other = keys in items.skipped or any(key.endswith(ADVERT) for key in keys) or is_item(items, row)
    is_passive = len(keys) < 2 and not any(element.actionable and element.texts for element in row.elements)
    return not (items.row or is_other or is_passive)


def _heading_of(rows: Sequence[Row], page: Page) -> str:
    before = page.elements[: page.elements.index(rows[0].elements[0])]
    return next((each.label for each in reversed(before) if each.role == "text" and is_name(each.label)), "")


def _key(cell: Cell) -> str:
    """A cell's name without its role where it has an id or a header, as one row's text is another's link."""
    name = cell.name.partition(" ")[2]
    if not name.startswith("#"):
        return cell.name
    return name if cell.node.column else _ROW_NUMBER.sub("*", name)


def _is_state(cell: Cell) -> bool:
    return cell.name.endswith(" state")


def _wording(row: Row) -> Counter[tuple[str, str]]:
    return Counter((_key(cell), cell.text) for cell in row.cells)
