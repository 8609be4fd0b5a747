"""The closed vocabulary in which a claim is stated. Tests are data: they read well in a lock file and run no code."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

import msgspec

from flowtap.screen.checks.patterns import compiled
from flowtap.screen.tree import Role

MAX_DEPTH = 6
MAX_PARTS = 64

_NARROWING = ("in_list", "nth")

Words = Annotated[str, msgspec.Meta(max_length=1000)]
Operator = Literal["=", "!=", "<", "<=", ">", ">="]
Condition = Literal["checked", "unchecked", "selected", "unselected", "enabled", "disabled", "focused", "unfocused"]
Take = Literal["one", "each", "sum", "product", "min", "max"]
# "showing" is a claim about what is on the display. "list" includes the rows that are scrolled out of sight.
Scope = Literal["showing", "list"]


def _refuse_variables(pattern: str) -> None:
    if "${" in pattern:
        raise ValueError("a pattern or format cannot hold a variable, whose value would act as a pattern")


class _Data(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Selector(_Data, frozen=True):
    """Which things on a screen are meant. Every field that is given must fit."""

    role: Role | None = None
    label: Words | None = None  # the whole of one piece of wording
    text: Words | None = None  # whole words, anywhere in the wording or in what a field holds
    id: Words | None = None
    beside: Words | None = None  # the value that this caption stands for
    row: Words | None = None  # in the row that has this label
    like: Words | None = None  # the wording's format, with # for each number
    cell: Annotated[int, msgspec.Meta(ge=1)] | None = None  # which text of its row, where there are no ids
    in_list: bool | None = None  # inside a list or a scrolling area, or outside them
    nth: int | None = None  # among those that fit: 1 is the first, -1 the last

    def __post_init__(self) -> None:
        if (
            all(getattr(self, name) is None for name in self.__struct_fields__ if name not in _NARROWING)
            or self.nth == 0
        ):
            raise ValueError("a selector must name something, and counts from 1")
        _refuse_variables(self.like or "")


Selectors = Annotated[tuple[Selector, ...], msgspec.Meta(min_length=1, max_length=16)]


class Numbers(_Data, frozen=True):
    """The number in one value, each number of a column, or what several add or multiply up to."""

    of: Selectors
    take: Take = "one"

    def __post_init__(self) -> None:
        if self.take == "one" and len(self.of) > 1:
            raise ValueError("several numbers need a way to take them, such as their sum")


class _Test(_Data, tag_field="test", frozen=True):
    pass


class ScreenIs(_Test, tag="screen", frozen=True):
    title: Words | None = None
    controls: Annotated[tuple[Selector, ...], msgspec.Meta(max_length=16)] = ()
    tab: Words | None = None  # the label of a tab that is selected

    def __post_init__(self) -> None:
        if self.title is None and not self.controls:
            raise ValueError("a screen test needs a title or controls")


class Present(_Test, tag="present", frozen=True):
    what: Selector


class Absent(_Test, tag="absent", frozen=True):
    what: Selector
    scope: Scope = "showing"


class Value(_Test, tag="value", frozen=True):
    of: Selector
    text: Words
    match: Literal["equals", "contains"] = "equals"
    each: bool = False  # every value of a column, not a single one
    scope: Scope = "showing"


class Pattern(_Test, tag="pattern", frozen=True):
    of: Selector
    pattern: Words  # RE2, against the whole value
    each: bool = False
    scope: Scope = "showing"

    def __post_init__(self) -> None:
        _refuse_variables(self.pattern)
        compiled(self.pattern)


class State(_Test, tag="state", frozen=True):
    of: Selector
    state: Condition


class Count(_Test, tag="count", frozen=True):
    of: Selector
    op: Operator
    number: Numbers | Words
    scope: Scope = "showing"


class Order(_Test, tag="order", frozen=True):
    """By position, each of these comes before the next. Otherwise their values are sorted."""

    of: Selectors
    by: Literal["position", "ascending", "descending", "a-z", "z-a"]
    scope: Scope = "showing"

    def __post_init__(self) -> None:
        if self.by == "position" and len(self.of) < 2:
            raise ValueError("an order by position needs two things")


class Compare(_Test, tag="compare", frozen=True):
    left: Numbers
    op: Operator
    right: Numbers | Words
    scope: Scope = "showing"


class Changed(_Test, tag="changed", frozen=True):
    """A value differs from what it was before the last action: with `op`, as `now op before`, or `by` so much."""

    of: Selector
    op: Literal["!=", "<", ">"] = "!="
    by: Words | None = None


class DialogShowing(_Test, tag="dialog", frozen=True):
    pass


class SpinnerShowing(_Test, tag="spinner", frozen=True):
    pass


class ErrorShowing(_Test, tag="error", frozen=True):
    """Approximate: wording that usually tells of an error. Its use is under `Not`."""


class _Compound(_Test, frozen=True):
    def __post_init__(self) -> None:
        for count, (_, depth) in enumerate(_walk(self, 1), start=1):
            if count > MAX_PARTS or depth > MAX_DEPTH:
                raise ValueError(f"a test may have {MAX_PARTS} parts, nested {MAX_DEPTH} deep")


class Not(_Compound, tag="not", frozen=True):
    of: "Test"


class Became(_Compound, tag="became", frozen=True):
    """It holds now, and did not before the last action."""

    of: "Test"


class AllOf(_Compound, tag="all_of", frozen=True):
    of: Annotated[tuple["Test", ...], msgspec.Meta(min_length=1)]


class AnyOf(_Compound, tag="any_of", frozen=True):
    of: Annotated[tuple["Test", ...], msgspec.Meta(min_length=1)]
    # The claim's words for alternatives that were never seen to hold, and so have no proven test.
    unseen: Annotated[tuple[Words, ...], msgspec.Meta(max_length=16)] = ()


Simple = (
    ScreenIs
    | Present
    | Absent
    | Value
    | Pattern
    | State
    | Count
    | Order
    | Compare
    | Changed
    | DialogShowing
    | SpinnerShowing
    | ErrorShowing
)
Test = Simple | Not | Became | AllOf | AnyOf


def all_of(*tests: Test) -> Test:
    return tests[0] if len(tests) == 1 else AllOf(tests)


def clauses(test: Test) -> tuple[Test, ...]:
    """The parts that must all hold."""
    return tuple(clause for part in test.of for clause in clauses(part)) if isinstance(test, AllOf) else (test,)


def parts(test: Test) -> list[Test]:
    """The test and everything nested in it."""
    return [part for part, _ in _walk(test, 1)]


def selectors(test: Test) -> list[Selector]:
    """Those of one part, without those of the tests inside it."""
    found: list[Selector] = []
    for value in msgspec.structs.astuple(test):
        held = value.of if isinstance(value, Numbers) else value if isinstance(value, tuple) else (value,)
        found += [each for each in held if isinstance(each, Selector)]
    return found


def _walk(test: Any, depth: int) -> Iterator[tuple[Test, int]]:
    yield test, depth
    if isinstance(test, AllOf | AnyOf):
        for part in test.of:
            yield from _walk(part, depth + 1)
    elif isinstance(test, Not | Became):
        yield from _walk(test.of, depth + 1)
