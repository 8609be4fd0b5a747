"""The typed form in which a model restates a claim."""

from typing import Any, Literal, get_args

import msgspec

from flowtap.llm.replies import BOOLEAN, INTEGER, TEXT, Schema, choice, listing, record

Kind = Literal[
    "screen", "present", "absent", "items", "value", "sum", "product", "state", "count", "order", "changed", "looks",
    "dialog", "no_dialog", "no_error", "spinner", "no_spinner", "unseen", "unstated", "url", "page_title",
]  # fmt: skip
Relation = Literal["order", "position", "every", "only", "comparison", "absence", "change", "looks"]
OF_A_PAGE = ("url", "page_title")
_OPS = (
    "", "=", "!=", "<", "<=", ">", ">=", "contains", "mentions", "starts", "ends", "letters", "matches", "control",
    "exactly", "exactly_in_order", "includes", "before", "right_before", "unbroken", "ascending", "descending", "a-z",
    "z-a", "oldest_first", "newest_first", "up", "down", "checked", "unchecked", "selected", "unselected", "enabled",
    "disabled", "focused", "unfocused", "struck", "unstruck",
)  # fmt: skip


class InvalidClause(Exception):
    """A clause cannot be made into an assertion. The reason is meant for the model, and says what to do instead."""


class Name(msgspec.Struct, frozen=True):
    line: int
    text: str


class Reference(Name, frozen=True):
    names: tuple[Name, ...]
    members: tuple[int, ...] = msgspec.field(name="list")
    pick: str


class Clause(msgspec.Struct, frozen=True):
    says: str
    of: tuple[Reference, ...]
    op: str
    values: tuple[str, ...]
    flags: tuple[str, ...]
    choice: str
    kind: Kind = msgspec.field(name="test")


def stating_schema(*, is_page: bool) -> dict[str, Schema]:
    """The fields that a reply has beside its verdict."""
    name = {"line": INTEGER, "text": TEXT}
    pick = choice("this", "every", "others", "first", "last", "nth")
    clause = record(
        says=TEXT,
        test=choice(*(kind for kind in get_args(Kind) if is_page or kind not in OF_A_PAGE)),
        of=listing(record(**name, names=listing(record(**name)), list=listing(INTEGER), pick=pick)),
        op=choice(*_OPS),
        values=listing(TEXT),
        flags=listing(choice("new", "in_view")),
        choice=TEXT,
    )
    return {"relations": listing(choice(*get_args(Relation))), "clauses": listing(clause)}


CONFIRMATION = record(unchecked=TEXT, implies=BOOLEAN)


def clauses_in(reply: Any) -> list[Clause]:
    return msgspec.convert(reply["clauses"], list[Clause])
