"""What a recording stores of a query: where its answer is, never the answer."""

from typing import Annotated, Literal

import msgspec

from flowtap.screen.checks import ScreenIs, Selector

ITEM = "."  # the field of a list whose items are plain values
TESTED = "keep "  # starts the name of a field that rows are chosen by, and that is no part of the answer

Formats = Annotated[tuple[str, ...], msgspec.Meta(max_length=64)]
Gives = Literal["list", "one", "count", "any"]
Operator = Literal["=", "!=", "<", "<=", ">", ">=", "contains", "min", "max", "has"]
Ordinal = Literal["first", "last", "nth"]


class Miss(Exception):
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
    op: Operator
    value: str = ""


class Position(_Data, frozen=True, tag="position", tag_field="keep"):
    op: Ordinal
    n: Annotated[int, msgspec.Meta(ge=1)]


class Table(_Data, frozen=True, tag="rows", tag_field="read"):
    container: str  # empty for rows that lie in no list
    fields: dict[str, Field]
    shapes: tuple[Shape, ...]
    skipped: tuple[tuple[str, ...], ...] = ()  # the cells of headers and adverts
    keep: tuple[Where | Position, ...] = ()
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
    ScreenIs: ("title", "tab"),
    Selector: ("label", "beside", "row"),
    Where: ("value",),
    Extractor: ("empty",),
}


def tables_in(source: Source | None) -> list[Table]:
    parts = source.fields.values() if isinstance(source, Record) else [source]
    return [part for part in parts if isinstance(part, Table)]
