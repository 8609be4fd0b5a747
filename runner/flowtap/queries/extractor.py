"""What a recording stores of a query: where its answer is and how it is written, never the answer.

A format is such as `$<number>`, `Order <code>` or `… · <number> MB`. In it, # is some other number and … is some other
part of a text that has separators.
"""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import msgspec

from flowtap.assertions.types import ScreenIs
from flowtap.screen.element_text import quoted
from flowtap.screen.locators.selector import Selector
from flowtap.text.numbers import DIGITS
from flowtap.text.values import numbers_in
from flowtap.text.words import is_name

ITEM = "."  # the field of a list whose items are plain values
TESTED = "keep "  # starts the name of a field that rows are chosen by, and that is no part of the answer

Formats = Annotated[tuple[str, ...], msgspec.Meta(max_length=64)]
Gives = Literal["list", "one", "count", "any"]
FilterOperator = Literal["=", "!=", "<", "<=", ">", ">=", "contains", "min", "max", "has"]
Ordinal = Literal["first", "last", "nth"]
TEXT = "<text>"
CODE = "<code>"  # text that has a digit, such as a price, a date or an order number
NUMBER = "<number>"
SWITCH = "<switch>"
STATES = {"on": True, "off": False}

_OTHER = "…"
_SLOT = re.compile(f"({TEXT}|{CODE}|{NUMBER})")
_SEPARATOR = re.compile(r"( ?[·•|] ?|, | [-–—] )")
_DIGITS = f"(?>{DIGITS})"
_SIGNED = rf"(?:(?<!\w)[-−][^\w\s]?)?{_DIGITS}"
_PLURAL = re.compile(r"([a-z]{3,}?)s?\b")
_LONGEST_AFFIX = 60


class QueryMiss(Exception):
    """The screen holds something that the extractor does not account for, or lacks something that it needs."""


class _Data(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Field(_Data, frozen=True):
    formats: Formats = ()
    missing: Literal[""] | None = None  # its value in a row whose shape has no place for it


class Shape(_Data, frozen=True):
    """One way in which an item's row is built. Where a field has several places, they must agree."""

    cells: tuple[str, ...]
    places: dict[str, tuple[int, ...]]

    def __post_init__(self) -> None:
        if not all(0 <= index < len(self.cells) for place in self.places.values() for index in place):
            raise ValueError("a field's place must be one of the row's cells")


class Where(_Data, frozen=True, tag="where", tag_field="keep"):
    field: str
    op: FilterOperator
    value: str = ""


class ByPosition(_Data, frozen=True, tag="position", tag_field="keep"):
    op: Ordinal
    n: Annotated[int, msgspec.Meta(ge=1)]


class Table(_Data, frozen=True, tag="rows", tag_field="read"):
    container: str  # empty for rows that lie in no list
    fields: dict[str, Field]
    shapes: tuple[Shape, ...]
    skipped: tuple[tuple[str, ...], ...] = ()  # the cells of headers and adverts
    keep: tuple[Where | ByPosition, ...] = ()
    gives: Gives = "list"

    def __post_init__(self) -> None:
        if not {rule.field for rule in self.keep if isinstance(rule, Where)} <= self.fields.keys():
            raise ValueError("rows can be kept only by one of their fields")


class Single(_Data, frozen=True, tag="value", tag_field="read"):
    """One value. Where it has several places, they must agree."""

    at: Annotated[tuple[Selector | Literal["title"], ...], msgspec.Meta(min_length=1)]
    formats: Formats


class Record(_Data, frozen=True, tag="record", tag_field="read"):
    fields: dict[str, Single | Table]


Source = Single | Table | Record


class Extractor(_Data, frozen=True):
    screen: ScreenIs | None = None  # both are None while only an empty list has been seen
    source: Source | None = None
    whole_list: bool = False
    empty: tuple[tuple[str, ...], ...] = ()  # all that the screen says, for each empty state seen
    empty_gives: Gives = "list"


# The fields that hold wording from a screen or a demand. Ids and shapes never come from a variable.
WORDING: dict[type, tuple[str, ...]] = {
    ScreenIs: ("title", "tab", "heading", "labels", "route"),
    Selector: ("label", "beside", "row"),
    Where: ("value",),
    Extractor: ("empty",),
}


def tables_in(source: Source | None) -> list[Table]:
    parts = source.fields.values() if isinstance(source, Record) else [source]
    return [part for part in parts if isinstance(part, Table)]


def formats_of(value: Any, text: str) -> set[str]:
    """Every format under which this text reads as this value."""
    if isinstance(value, bool):
        return {SWITCH} if STATES.get(text) is value else set()
    if isinstance(value, str):
        slot = CODE if _is_code(value) else TEXT
        spans = [match.span() for match in re.finditer(rf"(?<![0-9A-Za-z]){re.escape(value)}(?![0-9A-Za-z])", text)]
    else:
        slot = NUMBER
        spans = [match.span() for match in re.finditer(_SIGNED, text)]
    found = {_format(text[:start], slot, text[end:]) for start, end in spans}
    return {format for format in found if len(format) <= _LONGEST_AFFIX and _under(format, text) == value}


def is_whole(format: str) -> bool:
    return format in (TEXT, CODE, SWITCH)


def value_in(texts: Sequence[str], formats: Sequence[str]) -> Any:
    """The one value that all these texts hold."""
    values = []
    for text in texts:
        found = [value for format in formats if (value := _under(format, text)) is not None]
        if not found:
            raise QueryMiss(f"{quoted(text, 80)} is not written like {' or '.join(map(quoted, formats))}")
        values += found
    if len(set(values)) != 1:
        raise QueryMiss(f"it is unclear which value is meant in {', '.join(quoted(text, 80) for text in texts)}")
    return values[0]


def _is_code(value: str) -> bool:
    return any(map(str.isdigit, value)) and (not is_name(value) or " " not in value)


def _format(before: str, slot: str, after: str) -> str:
    def masked(parts: list[str]) -> list[str]:
        return [part if index % 2 else _OTHER for index, part in enumerate(parts)]

    *earlier, prefix = _SEPARATOR.split(before)
    suffix, *later = _SEPARATOR.split(after)
    own = re.sub(_DIGITS, "#", prefix) + slot + re.sub(_DIGITS, "#", suffix)
    return "".join([*masked(earlier), own, *reversed(masked(later[::-1]))])


def _under(format: str, text: str) -> Any:
    if format == SWITCH:
        return STATES.get(text)
    wanted = _SEPARATOR.split(format)
    if len(wanted) > 1:
        # The value itself may hold a separator of another kind.
        parts = re.split(f"({'|'.join(map(re.escape, wanted[1::2]))})", text)
        own = [pair for pair in zip(wanted[::2], parts[::2], strict=False) if pair[0] != _OTHER]
        if wanted[1::2] != parts[1::2] or len(own) != 1:
            return None
        format, text = own[0]
    if len(pieces := _SLOT.split(format)) != 3:
        return None
    prefix, slot, suffix = pieces
    match = re.fullmatch(f"{_literal(prefix)}({_SIGNED if slot == NUMBER else '.+?'}){_literal(suffix)}", text, re.S)
    if slot == TEXT and not text and not prefix + suffix:
        return ""
    if match is None or (slot == CODE and not any(map(str.isdigit, match[1]))):
        return None
    if slot != NUMBER:
        return match[1]
    numbers = numbers_in(match[1])
    return next((int(number) if number == int(number) else float(number) for number in numbers), None)


def _literal(affix: str) -> str:
    """The pattern for the text around a value. It serves both "1 item" and "2 items"."""
    return f"(?:#|{_DIGITS})".join(_PLURAL.sub(r"\1s?", re.escape(words)) for words in affix.split("#"))
