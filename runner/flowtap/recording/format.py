"""What a lock file holds. Every text in it is a template, so variables stay variables."""

from collections.abc import Iterator, Sequence
from typing import Literal

import msgspec

from flowtap.actions import Action, action_text
from flowtap.assertions.types import Assertion
from flowtap.queries.extractor import Extractor
from flowtap.screen.element_text import worded
from flowtap.screen.locators.selector import Selector
from flowtap.screen.locators.target import Place, Target
from flowtap.screen.tree import Role

LOCK_VERSION = 2
ANY_BACKGROUND = "any"
NO_BACKGROUND = "none"  # among others; alone, it is left out

# What an action was seen to change: which screen shows, something on it, or only its pixels.
Effect = Literal["screen", "content", "pixels"]


class _Data(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Part(_Data, frozen=True):
    """Something on a screen that an action changed, whatever data it then showed."""

    # The action's target, something in its row, in some list or on its own, only positions, a toast, or pixels.
    what: Literal["target", "row", "list", "element", "layout", "message", "picture"]
    role: Role | None = None
    id: str = ""
    text: str = ""
    neighbours: tuple[str, ...] = ()  # the names just before and after it
    region: tuple[int, ...] = ()  # of a picture: left, top, right and bottom, in percent
    alone: bool = False  # of a row: it left its list, and no other row did

    def __str__(self) -> str:
        if self.what == "element" and self.role:
            return f"the {worded(self.role, (self.text,) if self.text else (), self.id)}"
        return {"row": "its row", "list": "a list", "message": "the messages"}.get(self.what, f"the {self.what}")


class Move(_Data, frozen=True):
    action: Action
    at: Place
    changes: Effect | None = None
    parts: tuple[Part, ...] = ()
    optional: bool = False  # it only closed the tip that `parts` describes, so it is made only if that shows


class Perform(Move, frozen=True, tag="move", tag_field="op"):
    """A move in a program. Its texts may have `${= ...}` over what the program has read."""

    def __str__(self) -> str:
        return action_text(self.action)


class _Instruction(_Data, frozen=True, tag_field="op"):
    """A field that is not said to be anything else holds an expression over what the program has read."""


class Read(_Instruction, frozen=True, tag="read"):
    name: str
    text: Selector | Literal["title"]

    def __str__(self) -> str:
        return f"read {self.name}"


class Column(_Data, frozen=True):
    cell: str  # its name in a row
    nth: int = 0  # where a row has several cells of that name: which one, and of how many
    of: int = 0


class Items(_Data, frozen=True):
    """Which rows of which list are its items, and where their columns are."""

    container: str
    cells: tuple[str, ...]  # the names of one item's cells
    columns: dict[str, Column]
    row: str = ""  # the kind of an item's node, where the container is no real list
    heading: str = ""  # above the list, where the screen has several like it
    skipped: tuple[tuple[str, ...], ...] = ()  # the cells of rows that are no items


class Choose(_Instruction, frozen=True, tag="choose"):
    """Choose among all the items of a list, and run `each` for every chosen one."""

    name: str
    items: Items
    at: Place
    where: str = ""
    least: str = ""
    greatest: str = ""
    skip: str = ""
    take: str = ""  # with none, all that are left
    drains: bool = False  # its turns take their rows out of the list
    empty: tuple[str, ...] = ()  # what the screen says once there are none
    each: "tuple[Instruction, ...]" = ()

    @property
    def rule(self) -> str:
        parts = {"where": self.where, "least": self.least, "greatest": self.greatest, "skip": self.skip}
        return ", ".join([*(f"{name} {part}" for name, part in parts.items() if part), f"take {self.take or 'all'}"])

    def __str__(self) -> str:
        return f"choose {self.name} ({self.rule})" + _listed(self.each)


class Repeat(_Instruction, frozen=True, tag="repeat"):
    times: str = ""
    until: str = ""
    each: "tuple[Instruction, ...]" = ()

    def __str__(self) -> str:
        return (f"repeat until {self.until}" if self.until else f"repeat {self.times} times") + _listed(self.each)


class Adjust(_Instruction, frozen=True, tag="adjust"):
    """Step a number up or down until it is right."""

    value: str
    to: str
    up: Move | None = None
    down: Move | None = None

    def __str__(self) -> str:
        return f"adjust {self.value} to {self.to}"


class PickDate(_Instruction, frozen=True, tag="date"):
    """Turn a calendar's pages to a date, and tap it."""

    date: str
    at: Place
    format: str = ""  # a pattern, in which each day says its date
    locale: str = ""
    month: str = ""  # that is showing, where days say only their numbers
    previous: Target | None = None
    next: Target | None = None

    def __str__(self) -> str:
        return f"pick the date {self.date}"


class Require(_Instruction, frozen=True, tag="require"):
    """A part of the goal that was already so: an element with its value and state, or else a test."""

    target: Target | None = None
    value: str | None = None
    on: bool = False
    test: str = ""

    def __str__(self) -> str:
        return f"require {self.target or self.test}"


Instruction = Perform | Read | Choose | Repeat | Adjust | PickDate | Require


def instructions_in(program: Sequence[Instruction]) -> Iterator[Instruction]:
    for each in program:
        yield each
        yield from instructions_in(getattr(each, "each", ()))


def _listed(program: Sequence[Instruction]) -> str:
    return f" [{'; '.join(map(str, program))}]" if program else ""


class Branch(_Data, frozen=True):
    when: Assertion | None = None  # None is "otherwise"
    then: str = ""  # a sentence, which is carried out and recorded like a step of its own
    again: bool = False  # the conditions are then tested once more


class _Variant(_Data, frozen=True, kw_only=True, tag_field="kind"):
    """One way in which a step was worked out."""

    device: str = ""  # language and screen size, after "web:" or the like on all but Android
    row: str | int = 0  # of the flow's table, by its first values; version 1 has its number
    caller: str = ""  # for a step that several flows or rows run, the one that recorded it
    shared_with: str = ""  # a digest of each other row or caller that has passed with it, and so is held to it
    given: dict[str, str] = {}  # values that it depends on in some way other than naming them
    branch: str = ""  # the part of a conditional step that it carries out
    background: str = ""  # a digest of each of the flow's contexts under which it was worked out
    images: str = ""  # a digest of the step's reference images
    unconfirmed: bool = False  # the check after it could not be decided, so replay does not trust it

    def is_for(self, prefix: str) -> bool:
        """Whether it was recorded on the platform whose recordings start so."""
        return self.device[: self.device.find(":") + 1] == prefix


class ActionRecording(_Variant, frozen=True, tag="actions"):
    moves: tuple[Move, ...] = ()
    ends: Place | None = None
    look: str = ""  # with no moves, the exact screen on which there was nothing to do
    trace: bool = False  # version 1 made it for words that suggest data, without asking what they meant

    @property
    def starts(self) -> Place | None:
        return self.moves[0].at if self.moves else self.ends


class ProgramRecording(_Variant, frozen=True, tag="program"):
    """A goal that depends on data, worked out again on each run."""

    program: tuple[Instruction, ...]
    inputs: dict[str, str] = {}  # the step's placeholders, by their names in expressions
    ends: Place | None = None

    @property
    def starts(self) -> Place | None:
        return next((each.at for each in self.program if isinstance(each, Perform | Choose | PickDate)), None)

    @property
    def is_plain(self) -> bool:
        """Whether it only repeats moves."""
        return all(isinstance(each, Perform) and "${=" not in repr(each.action) for each in self.program)


class BranchRecording(_Variant, frozen=True, tag="conditions"):
    branches: tuple[Branch, ...]
    first: str = ""  # a sentence that is carried out before the first test


class AssertionRecording(_Variant, frozen=True, tag="check"):
    assertion: Assertion = msgspec.field(name="test")
    loaded: str = ""  # a digest of the screen when it had loaded, on which an absence needs no waiting
    error_free: bool = False  # the last action had brought no message that reads like an error


class QueryRecording(_Variant, frozen=True, tag="query"):
    extractor: Extractor


class Unrecordable(_Variant, frozen=True, tag="needs_model"):
    reason: str


Variant = ActionRecording | ProgramRecording | BranchRecording | AssertionRecording | QueryRecording | Unrecordable


class Entry(_Data, frozen=True):
    step: str
    recordings: tuple[Variant, ...] = ()
    test: str = ""  # in the lock file of a Python module, the function that the step belongs to
    task: str = ""  # for a step whose words another task has too


class Lock(_Data, frozen=True):
    version: int
    steps: tuple[Entry, ...] = ()
