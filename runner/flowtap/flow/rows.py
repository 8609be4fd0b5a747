"""A flow's table of rows: written in the flow, or read from a CSV or JSON file."""

import csv
import io
import json
import os
import re
from itertools import chain, product, repeat
from pathlib import Path
from typing import Any

from flowtap.flow.document import YamlNode, read_bytes
from flowtap.flow.model import Position, Problem
from flowtap.flow.problems import InvalidFile, quoted
from flowtap.flow.reader import FileReader
from flowtap.variables import escaped

MAX_ROWS = 1000

Rows = tuple[dict[str, str], ...]
_SEPARATORS = ",;\t|"
_MOST_TITLES, _LONGEST_HEADER = 20, 10_000
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]
_ONLY_A_PLACEHOLDER = re.compile(r"\$\{\w+(:-[^{}]*)?\}")


def read_rows(reader: FileReader, given: YamlNode) -> tuple[Rows, Path | None]:
    """Each row's templates by column, and the file that they are from. Problems are noted in `reader`."""
    if not isinstance(given.value, str):
        return _from_table(reader, given), None
    path = Path(os.path.normpath(given.at.file.parent / given.text))
    if "${" in given.text or not given.text.isprintable() or not os.path.isfile(path):  # noqa: PTH113
        reader.error(given.at, f"rows cannot find the file {quoted(given.text)}; it is a plain path from this file")
        return (), None
    try:
        return _from_table(reader, _table_in(reader, path)), path
    except InvalidFile as invalid:
        reader.problems += invalid.problems
        return (), None


def _from_table(reader: FileReader, table: YamlNode) -> Rows:
    columns = dict.fromkeys(name for row in table.items for name in row.entries)
    for row in table.items:
        if missing := next((name for name in columns if name not in row.entries), None):
            reader.error(row.at, f"this row has no {quoted(missing)}, which another row has")
    reader.note_templates(table)
    return tuple({name: node.text for name, node in row.entries.items()} for row in table.items)


def _table_in(reader: FileReader, path: Path) -> YamlNode:
    if path.suffix.lower() not in (".csv", ".tsv", ".txt", ".json"):
        raise _refusal(path, 1, "rows are read from a .csv or .json file; export the sheet as CSV")
    content = read_bytes(path)
    rows = _json_rows(path, content) if path.suffix.lower() == ".json" else _csv_rows(reader, path, content)
    if not 0 < len(rows) <= MAX_ROWS:
        raise _refusal(path, 1, f"the file has {len(rows):,} rows of data, and a flow takes 1 to {MAX_ROWS:,}")
    return YamlNode(Position(path, 1, 1), rows)


def _row(at: Position, cells: dict[str, str]) -> YamlNode:
    """A row of literal texts. A cell that is only `${NAME}` stays a variable, to keep passwords out of the file."""
    texts = {name: cell if _ONLY_A_PLACEHOLDER.fullmatch(cell) else escaped(cell) for name, cell in cells.items()}
    return YamlNode(at, {name: YamlNode(at, text, text) for name, text in texts.items()})


def _json_rows(path: Path, content: bytes) -> list[YamlNode]:
    try:
        listed = json.loads(content, parse_float=str, parse_int=str)  # so that 1.10 stays as it is written
    except (ValueError, RecursionError) as error:
        raise _refusal(path, getattr(error, "lineno", 1), f"not valid JSON: {getattr(error, 'msg', error)}") from None
    if not (isinstance(listed, list) and all(isinstance(row, dict) for row in listed)):
        raise _refusal(path, 1, 'the file must hold a list of objects, such as [{"email": "ann@shop.example"}]')

    def cell(value: Any, name: str, number: int) -> str:
        if isinstance(value, dict | list):
            raise _refusal(path, 1, f"{quoted(name)} in row {number} must be one value, and not a list or an object")
        return value if isinstance(value, str) else "" if value is None else json.dumps(value)

    at = Position(path, 1, 1)
    return [_row(at, {name: cell(value, name, n) for name, value in row.items()}) for n, row in enumerate(listed, 1)]


def _csv_rows(reader: FileReader, path: Path, content: bytes) -> list[YamlNode]:
    from charset_normalizer import from_bytes

    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False)
    decoded = min(readings, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if decoded is None:
        raise _refusal(path, 1, 'cannot decode the file; save it as "CSV UTF-8"')
    if not (decoded.encoding.startswith("utf") or content.isascii()):
        reader.warn(Position(path, 1, 1), f'read as {decoded.encoding}; if that is wrong, save it as "CSV UTF-8"')
    lines = io.StringIO(str(decoded).removeprefix("\ufeff"), newline="").readlines()
    start, separator = _header_place(lines, reader)
    table = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    try:
        records = [(start + table.line_num, [cell.strip() for cell in cells]) for cells in table if _filled(cells)]
    except csv.Error as error:
        raise _refusal(path, start + table.line_num, f"not valid CSV: {error}; check its quotation marks") from None
    line, header = records[0] if records else (1, [])
    names = _as_the_flow_spells(header, reader)
    if repeated := next((name for name in names if name and names.count(name) > 1), None):
        raise _refusal(path, line, f"two columns are called {quoted(repeated)}")
    rows = []
    for line, cells in records[1:]:
        if _filled(cells[len(names) :]):
            message = f"this row has more cells than the header's {len(names)}; quote a cell that has a separator"
            raise _refusal(path, line, message)
        if len(cells) == 1 and _filled(names) > 2:
            raise _refusal(path, line, f"{quoted(cells[0])} is no row of this table's columns; delete the line")
        named = zip(names, chain(cells, repeat("")), strict=False)
        rows.append(_row(Position(path, line, 1), {name: cell for name, cell in named if name}))
    return rows


def _header_place(lines: list[str], reader: FileReader) -> tuple[int, str]:
    """The header's line and its separator. Titles may stand above it, so it is the line that names most variables."""
    names = {name.casefold() for name in _names_used(reader)}

    def fit(place: tuple[int, str]) -> tuple[int, bool, int, int]:
        cells = next(csv.reader([lines[place[0]][:_LONGEST_HEADER]], delimiter=place[1], skipinitialspace=True), [])
        known = len(names & {cell.strip().casefold() for cell in cells})
        return known, _filled(cells) > 1 and not known, -place[0], len(cells)

    return max(product(range(min(len(lines), _MOST_TITLES)), _SEPARATORS), key=fit, default=(0, ","))


def _as_the_flow_spells(header: list[str], reader: FileReader) -> list[str]:
    """A column "Email" serves as ${email}, unless the flow or the environment has both names."""
    used = _names_used(reader)
    spellings = {name.casefold(): name for name in sorted(used - {*header}) if not reader.is_given(name)}
    return [name if name in used else spellings.get(name.casefold(), name) for name in header]


def _names_used(reader: FileReader) -> set[str]:
    used = re.findall(r"\$\{([^{}]*)\}", "\n".join(reader.document.lines))
    return {*used, *re.findall(r"\w+", " ".join(used))}


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _refusal(path: Path, line: int, message: str) -> InvalidFile:
    return InvalidFile([Problem(Position(path, line, 1), message)])
