"""What a lock file holds. Every text in it is a template, so variables stay variables."""

from typing import Literal

import msgspec

from flowtap.actions import Action
from flowtap.assertions.types import Assertion
from flowtap.queries.extractor import Extractor
from flowtap.screen.element_text import worded
from flowtap.screen.locators.target import Place
from flowtap.screen.tree import Role

LOCK_VERSION = 2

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


class Branch(_Data, frozen=True):
    when: Assertion | None = None  # None is "otherwise"
    then: str = ""  # a sentence, which is carried out and recorded like a step of its own
    again: bool = False  # the conditions are then tested once more


class _Variant(_Data, frozen=True, kw_only=True, tag_field="kind"):
    """One way in which a step was worked out."""

    device: str = ""  # language and screen size
    row: int = 0  # of the flow's table
    caller: str = ""  # for a step that several flows or rows run, the one that recorded it
    given: dict[str, str] = {}  # values that it depends on in some way other than naming them
    branch: str = ""  # the part of a conditional step that it carries out
    background: str = ""  # a digest of the flow's context, which may have decided what was done or typed


class ActionRecording(_Variant, frozen=True, tag="actions"):
    moves: tuple[Move, ...] = ()
    ends: Place | None = None
    look: str = ""  # with no moves, the exact screen on which there was nothing to do

    @property
    def starts(self) -> Place | None:
        return self.moves[0].at if self.moves else self.ends


class BranchRecording(_Variant, frozen=True, tag="conditions"):
    branches: tuple[Branch, ...]


class AssertionRecording(_Variant, frozen=True, tag="check"):
    assertion: Assertion = msgspec.field(name="test")


class QueryRecording(_Variant, frozen=True, tag="query"):
    extractor: Extractor


class Unrecordable(_Variant, frozen=True, tag="needs_model"):
    reason: str


Variant = ActionRecording | BranchRecording | AssertionRecording | QueryRecording | Unrecordable


class Entry(_Data, frozen=True):
    step: str
    recordings: tuple[Variant, ...] = ()
    test: str = ""  # in the lock file of a Python module, the function that the step belongs to


class Lock(_Data, frozen=True):
    version: int
    steps: tuple[Entry, ...] = ()
