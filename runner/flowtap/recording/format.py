"""What a lock file holds. Every text in it is a template, so variables stay variables."""

from typing import Literal

import msgspec

from flowtap.actions import Action
from flowtap.assertions.types import Assertion
from flowtap.queries.extractor import Extractor
from flowtap.screen.locators.target import Place

LOCK_VERSION = 2

# What an action was seen to change: which screen shows, something on it, or only its pixels.
Effect = Literal["screen", "content", "pixels"]


class _Data(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Move(_Data, frozen=True):
    action: Action
    at: Place
    changes: Effect | None = None


class Branch(_Data, frozen=True):
    when: Assertion | None = None  # None is "otherwise"
    then: str = ""  # a sentence, which is carried out and recorded like a step of its own
    again: bool = False  # the conditions are then tested once more


class _Variant(_Data, frozen=True, kw_only=True, tag_field="kind"):
    """One way in which a step was worked out."""

    device: str = ""  # language and screen size
    row: int = 0  # of the flow's table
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
