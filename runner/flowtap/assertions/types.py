"""Every kind of assertion. They are data, so a lock file runs no code."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Any, Literal

import msgspec

from flowtap.screen.locators.selector import Selector, Words, refuse_variables
from flowtap.text.moments import DateOrder
from flowtap.text.values import contains

MAX_DEPTH = 6
MAX_PARTS = 64
MAX_TEXTS = 300


Operator = Literal["=", "!=", "<", "<=", ">", ">="]
Condition = Literal[
    "checked", "unchecked", "selected", "unselected", "enabled", "disabled", "focused", "unfocused", "struck",
    "unstruck",
]  # fmt: skip
TextMatch = Literal["equals", "differs", "contains", "starts", "ends", "letters"]  # "letters" may be a part of a word
Take = Literal["one", "each", "sum", "product", "min", "max"]
# "showing" is a claim about what is on the display. "list" includes the rows that are scrolled out of sight.
Scope = Literal["showing", "list"]


@lru_cache(maxsize=64)
def compiled(pattern: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    options.max_mem = 1 << 20
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        raise ValueError(f"{pattern!r} is not an RE2 pattern") from error


def matches(pattern: str, text: str) -> bool:
    return compiled(pattern).fullmatch(text) is not None


def literal_digits(pattern: str) -> list[str]:
    """The runs of digits that a pattern spells out, apart from its classes and repeat counts."""
    return re.findall(r"\d{2,}", re.sub(r"\[[^\]]*\]|\{[^}]*\}", " ", pattern))


class _Data(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


Selectors = Annotated[tuple[Selector, ...], msgspec.Meta(min_length=1, max_length=16)]
# The statements that a phrase was part of when it was recorded, as in `_ as *`. Another might deny it.
Contexts = Annotated[tuple[Words, ...], msgspec.Meta(max_length=16)]


class Numbers(_Data, frozen=True):
    """The number in one value, each number of a column, or what several add or multiply up to."""

    of: Selectors
    take: Take = "one"

    def __post_init__(self) -> None:
        if self.take == "one" and len(self.of) > 1:
            raise ValueError("several numbers need a way to take them, such as their sum")


class _Assertion(_Data, tag_field="test", frozen=True):
    pass


class ScreenIs(_Assertion, tag="screen", frozen=True):
    """The title and the controls must show, and no other tab be selected. The rest are weak signs, which vote."""

    title: Words | None = None
    controls: Annotated[tuple[Selector, ...], msgspec.Meta(max_length=16)] = ()
    tab: Words | None = None  # the label of a tab that is selected
    heading: Words | None = None  # a title that the claim does not name
    labels: Annotated[tuple[Words, ...], msgspec.Meta(max_length=16)] = ()  # with # for each number
    layout: Annotated[str, msgspec.Meta(max_length=8192)] = ""  # a digest of its ids
    route: Words | None = None  # a web page's path
    dialog: bool = False  # it must be one

    def __post_init__(self) -> None:
        if self.title is None and not (self.controls or self.heading or self.labels or self.layout or self.dialog):
            raise ValueError("a screen test needs a title, controls or signs")


class Present(_Assertion, tag="present", frozen=True):
    what: Selector
    contexts: Contexts = ()


class Absent(_Assertion, tag="absent", frozen=True):
    what: Selector
    scope: Scope = "showing"


class Value(_Assertion, tag="value", frozen=True):
    of: Selector
    text: Words
    match: TextMatch = "equals"
    each: bool = False  # every value of a column, not a single one
    scope: Scope = "showing"
    contexts: Contexts = ()


class Items(_Assertion, tag="items", frozen=True):
    """A list's items are these and no others."""

    of: Selector
    are: Annotated[tuple[Words, ...], msgspec.Meta(min_length=1, max_length=MAX_PARTS)]
    match: Literal["equals", "contains"] = "equals"
    ordered: bool = False
    scope: Scope = "showing"


class Unbroken(_Assertion, tag="unbroken", frozen=True):
    """Nothing stands between the rows that have these cells, such as a group's heading or an advert."""

    of: Selector
    scope: Scope = "showing"


class Offers(_Assertion, tag="offers", frozen=True):
    """The choices of a drop-down."""

    of: Selector
    how: Literal["exactly", "exactly_in_order", "includes", "excludes"]
    are: Annotated[tuple[Words, ...], msgspec.Meta(min_length=1, max_length=MAX_PARTS)]


class Pattern(_Assertion, tag="pattern", frozen=True):
    of: Selector
    pattern: Words  # RE2, against the whole value
    each: bool = False
    scope: Scope = "showing"

    def __post_init__(self) -> None:
        refuse_variables(self.pattern)
        compiled(self.pattern)


class HasState(_Assertion, tag="state", frozen=True):
    of: Selector
    state: Condition
    each: bool = False
    scope: Scope = "showing"


class Count(_Assertion, tag="count", frozen=True):
    of: Selector
    op: Operator
    number: Numbers | Words
    scope: Scope = "showing"


class Order(_Assertion, tag="order", frozen=True):
    """These come in this order by position, or else their values are sorted."""

    of: Selectors
    by: Literal["position", "ascending", "descending", "a-z", "z-a", "oldest", "newest"]
    scope: Scope = "showing"
    among: Selector | None = None  # by position: none of these stands between them
    dates: DateOrder = "ymd"
    language: Words = "en"  # of the names of months

    def __post_init__(self) -> None:
        if self.by == "position" and len(self.of) < 2:
            raise ValueError("an order by position needs two things")


class Compare(_Assertion, tag="compare", frozen=True):
    left: Numbers
    op: Operator
    right: Numbers | Words
    scope: Scope = "showing"
    times: Words | None = None  # the right side is multiplied by this, and then has `plus` added
    plus: Words | None = None


class Changed(_Assertion, tag="changed", frozen=True):
    """A value differs from what it was before the last action: with `op`, as `now op before`, or `by` so much."""

    of: Selector
    op: Literal["!=", "<", ">"] = "!="
    by: Words | None = None


class PageSays(_Assertion, tag="page", frozen=True):
    """A web page's address or title. An address also equals its path."""

    part: Literal["url", "page_title"]
    text: Words
    match: Literal["equals", "contains"] = "equals"


class DialogShowing(_Assertion, tag="dialog", frozen=True):
    pass


class SpinnerShowing(_Assertion, tag="spinner", frozen=True):
    pass


class ErrorShowing(_Assertion, tag="error", frozen=True):
    """The screen has wording that usually tells of an error. It is approximate, and used under `Not`."""


class NothingNew(_Assertion, tag="nothing_new", frozen=True):
    """The screen has no message that the recorded one lacked. Any other might be an error, in any language."""

    texts: Annotated[tuple[Words, ...], msgspec.Meta(max_length=MAX_TEXTS)] = ()  # with # for each number
    data: Annotated[tuple[Selector, ...], msgspec.Meta(max_length=MAX_TEXTS)] = ()  # places whose wording varies
    dialog: bool = False


class Looks(_Assertion, tag="looks", frozen=True):
    """An element, or with none the whole screen, has the pixels of a picture beside the lock file."""

    picture: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{16}\.png$")]
    of: Selector | None = None


class _Compound(_Assertion, frozen=True):
    def __post_init__(self) -> None:
        for count, (_, depth) in enumerate(_walk(self, 1), start=1):
            if count > MAX_PARTS or depth > MAX_DEPTH:
                raise ValueError(f"a test may have {MAX_PARTS} parts, nested {MAX_DEPTH} deep")


class Not(_Compound, tag="not", frozen=True):
    of: "Assertion"


class Became(_Compound, tag="became", frozen=True):
    """The assertion holds now, and did not before the last action."""

    of: "Assertion"


class AllOf(_Compound, tag="all_of", frozen=True):
    of: Annotated[tuple["Assertion", ...], msgspec.Meta(min_length=1)]


class AnyOf(_Compound, tag="any_of", frozen=True):
    of: Annotated[tuple["Assertion", ...], msgspec.Meta(min_length=1)]
    # The claim's words for alternatives that were never seen to hold, and so have no proven assertion.
    unseen: Annotated[tuple[Words, ...], msgspec.Meta(max_length=16)] = ()


Simple = (
    ScreenIs
    | Present
    | Absent
    | Value
    | Items
    | Unbroken
    | Offers
    | Pattern
    | HasState
    | Count
    | Order
    | Compare
    | Changed
    | PageSays
    | DialogShowing
    | SpinnerShowing
    | ErrorShowing
    | NothingNew
    | Looks
)
Assertion = Simple | Not | Became | AllOf | AnyOf


def all_of(*assertions: Assertion) -> Assertion:
    flat = tuple(dict.fromkeys(clause for assertion in assertions for clause in clauses(assertion)))
    return flat[0] if len(flat) == 1 else AllOf(flat)


def clauses(assertion: Assertion) -> tuple[Assertion, ...]:
    """The parts that must all hold."""
    return (
        tuple(clause for part in assertion.of for clause in clauses(part))
        if isinstance(assertion, AllOf)
        else (assertion,)
    )


def parts(assertion: Assertion) -> list[Assertion]:
    """The assertion and everything nested in it."""
    return [part for part, _ in _walk(assertion, 1)]


def selectors(assertion: Assertion) -> list[Selector]:
    """The selectors of one part, without those of the assertions inside it."""
    found: list[Selector] = []
    for value in msgspec.structs.astuple(assertion):
        held = value.of if isinstance(value, Numbers) else value if isinstance(value, tuple) else (value,)
        found += [each for each in held if isinstance(each, Selector)]
    return found


def _walk(assertion: Any, depth: int) -> Iterator[tuple[Assertion, int]]:
    yield assertion, depth
    if isinstance(assertion, AllOf | AnyOf):
        for part in assertion.of:
            yield from _walk(part, depth + 1)
    elif isinstance(assertion, Not | Became):
        yield from _walk(assertion.of, depth + 1)


def with_branches_of(old: Assertion, new: Assertion) -> Assertion:
    """The old assertion, with the alternatives that the new one has proven added to its open choices."""
    choices = [clause for clause in clauses(new) if isinstance(clause, AnyOf)]
    if not any(isinstance(clause, AnyOf) and clause.unseen for clause in clauses(old)):
        return new
    if len(choices) != sum(isinstance(clause, AnyOf) for clause in clauses(old)):
        return old
    return all_of(
        *(_joined(clause, choices.pop(0)) if isinstance(clause, AnyOf) else clause for clause in clauses(old))
    )


def _joined(old: AnyOf, new: AnyOf) -> AnyOf:
    if not old.unseen:
        return old
    still_unseen = (a for a in old.unseen if any(contains(a, b) or contains(b, a) for b in new.unseen))
    return AnyOf(tuple(dict.fromkeys((*old.of, *new.of))), tuple(still_unseen))
