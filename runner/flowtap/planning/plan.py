"""The interface that every planner shares, and what planners are given and return."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from flowtap.actions import Action
from flowtap.assertions.evidence import Listing
from flowtap.errors import FlowtapError
from flowtap.planning.effects import Change, Expected
from flowtap.planning.snapshot import Located, Snapshot
from flowtap.queries.page import Page
from flowtap.recording.format import Effect, Move
from flowtap.results import PlannerName
from flowtap.screen import Screen
from flowtap.screen.locators.target import Target
from flowtap.screen.tree import Element

# Reads a list from its start, to its end or until it has enough, and scrolls back.
ListReader = Callable[[Screen, Element, Callable[[Listing], bool] | None], Listing]


@dataclass(frozen=True)
class Plan:
    planner: PlannerName
    actions: tuple[Action, ...] = ()
    done: bool = False  # once its actions have been carried out
    recorded: Move | None = None  # the move that its one action replays
    expected: tuple[Expected, ...] = ()  # one of which that action has to do
    thought: str | None = None
    view: str | None = None


@dataclass(frozen=True)
class Miss:
    """The planner knows what to do, but not on this screen. The error stands if no later planner does better."""

    error: FlowtapError
    patient: bool = True  # a slow screen may yet bring what it needs
    final: bool = False  # no other planner may try
    move: Move | None = None  # the recorded move that does not fit
    maybe_hidden: Target | None = None  # its target, if that may only have been pushed out of sight
    was_made: bool = False  # the move was made, and had another effect


@dataclass(frozen=True)
class Outcome:
    report: str  # in a few words, for the next round and for the reader
    effect: Effect | None = None
    no_effect: bool = False  # it should have changed something, and did not
    error: FlowtapError | None = None  # it could not be done; its planner decides what that means
    change: Change | None = None
    unexpected: bool = False  # it had an effect, but none of those that were expected
    unconfirmed: bool = False  # nothing shows whether it worked


@dataclass(frozen=True)
class PerformedAction:
    plan: Plan
    action: Action
    screen: Screen  # on which it was done
    located: Mapping[str, Located]
    outcome: Outcome


@dataclass
class History:
    """What has happened so far in one step."""

    performed: list[PerformedAction] = field(default_factory=list)
    remark: str = ""  # why the last plan was not carried out to its end
    miss: Miss | None = None  # where the step's own recording stopped fitting
    missed_after: int = 0  # this many actions
    finished_by: PlannerName | None = None
    depends: set[str] = field(default_factory=set)  # what a model said that its plans depend on
    lists: list[tuple[int, Page]] = field(default_factory=list)  # read whole for a model, after this many actions
    set_aside: Sequence[Move] = ()  # recorded in another language: they still tell what has an effect


class Planner(Protocol):
    uses_model: bool  # so it is not shown a screen that is still loading

    def plan(self, goal: str, snapshot: Snapshot, history: History) -> Plan | Miss | None:
        """The next actions for the goal. None passes to the next planner."""


class OnDemand:
    """A planner that is made when its turn first comes, which in a replay is never."""

    uses_model = False

    def __init__(self, make: Callable[[Screen], Planner | None]) -> None:
        self._make = make
        self._planner: Planner | None = None

    def plan(self, goal: str, snapshot: Snapshot, history: History) -> Plan | Miss | None:
        self._planner = self._planner or self._make(snapshot.screen)
        return self._planner.plan(goal, snapshot, history) if self._planner else None
