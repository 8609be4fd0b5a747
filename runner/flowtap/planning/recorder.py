"""Turning the actions of a step into a recording that keeps their intent, not their strokes."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import zip_longest
from typing import TypeVar

from msgspec.structs import replace

from flowtap.actions import (
    Action,
    Described,
    Exact,
    Launch,
    Ranked,
    Scroll,
    ScrollUntil,
    SetValue,
    Tap,
    TypeText,
    locators_of,
    with_locators,
)
from flowtap.planning.effects import is_passing
from flowtap.planning.plan import PerformedAction
from flowtap.planning.snapshot import ranked
from flowtap.recording.format import ActionRecording, Move, Part, Unrecordable
from flowtap.screen import Screen
from flowtap.screen.locators.target import Place, Target
from flowtap.text.phrases import looks_repeated
from flowtap.variables import Fields, Variables, escaped, map_texts, template_of

T = TypeVar("T")

# The fields that hold wording from a screen or a goal. Ids, roles and packages never come from a variable.
_WORDING: Fields = {
    Target: ("texts", "row", "neighbours", "part"),
    SetValue: ("value",),
    Place: ("title", "landmarks", "tab", "content", "route"),
    Part: ("text", "neighbours"),
    TypeText: ("text",),
    Launch: ("app",),
    Described: ("text",),
    Exact: ("id", "text"),
}


def record_actions(
    goal: str,
    background: str,
    performed: Sequence[PerformedAction],
    end: Screen,
    values: Mapping[str, str],
    variables: Variables,
) -> ActionRecording | Unrecordable:
    """The recording of a step. The goal and background are all that the flow said; `values` become variables."""
    if copied := _copied_text(f"{goal}\n{background}", performed):
        return Unrecordable(f"it types a value read from the screen, in {copied}; capture that with aiString")
    moves: list[Move] = []
    search: list[PerformedAction] = []  # scrolls that were only a way of finding something
    for past, following in zip_longest(performed, performed[1:]):
        action = _concrete(past.action, variables)
        if _is_searching(past):
            search.append(past)
            continue
        if past.outcome.error:
            continue
        sought = locators_of(action).get("target")
        if search and isinstance(sought, Target) and not _is_fixed(sought, search[0].screen):
            moves.append(_move(_seek(search, sought), search[0], values))
        elif search:
            moves += _plain_scrolls(search, values, variables)
        elif isinstance(sought, Target) and past.plan.planner == "model" and not _has_ranked(moves):
            action = with_locators(action, {"target": ranked(goal, sought, past.screen) or sought})
        search = []
        moves.append(_optional_if_tip(_kept(action, past, values), goal, past, following))
    counted = len({id(past.plan) for past in search}) == 1 and not looks_repeated(goal)
    if search and isinstance(search[-1].action, Scroll) and not counted:
        return Unrecordable("it scrolls until something that the model did not name")
    moves += _plain_scrolls(search, values, variables)
    ends = None if moves and is_passing(end) else _templated(end.place(), values)
    return ActionRecording(tuple(moves), ends, "" if moves else end.fingerprint)


def _is_searching(past: PerformedAction) -> bool:
    action = past.action
    if past.plan.planner != "model":
        return False
    return isinstance(action, ScrollUntil) or (isinstance(action, Scroll) and not (action.distance or action.to_end))


def _has_ranked(moves: Sequence[Move]) -> bool:
    return any(isinstance(locators_of(move.action).get("target"), Ranked) for move in moves)


def _is_fixed(target: Target, screen: Screen) -> bool:
    """Whether the target shows however the screen is scrolled, so that the scrolling was not for it."""
    element = screen.find(target)
    return element is not None and element.container is None


def _seek(search: Sequence[PerformedAction], shows: Target | Described) -> ScrollUntil:
    first = search[0].action
    assert isinstance(first, Scroll | ScrollUntil)
    return ScrollUntil(first.direction, shows, first.target)


def _plain_scrolls(search: Sequence[PerformedAction], values: Mapping[str, str], variables: Variables) -> list[Move]:
    last = _concrete(search[-1].action, variables) if search else None
    if isinstance(last, ScrollUntil) and not search[-1].outcome.error:
        return [_move(_seek(search, last.shows), search[0], values)]
    return [_move(past.action, past, values) for past in search if not past.outcome.error]


def _concrete(action: Action, variables: Variables) -> Action:
    """The action with the words that it searches for filled in. They are a template while it runs."""
    in_words = isinstance(action, ScrollUntil) and isinstance(action.shows, Described)
    return (
        with_locators(action, {"shows": variables.fill(action.shows)})
        if in_words and hasattr(action, "shows")
        else action
    )


def _kept(action: Action, past: PerformedAction, values: Mapping[str, str]) -> Move:
    recorded, seen = past.plan.recorded, _move(action, past, values)
    if recorded and (past.plan.planner == "shared" or past.outcome.unexpected):
        return replace(seen, action=recorded.action)  # with this flow's data, it may have had another effect
    return recorded or seen


def _optional_if_tip(move: Move, goal: str, past: PerformedAction, following: PerformedAction | None) -> Move:
    """Make a model's tap optional if it only closed a tip that was in the way, since that may not show again."""
    change = past.outcome.change
    if not (change and following and past.plan.planner == "model" and isinstance(past.action, Tap)):
        return move
    first, second = (
        each.located["target"].element if each.located.get("target") else None for each in (past, following)
    )
    is_same = bool(first and second and (first.label, first.id) == (second.label, second.id))
    tip = change.closed_tip(was_repeated=is_same and isinstance(following.action, Tap))
    if not tip or tip[0].text.casefold() in goal.casefold():
        return move
    return replace(move, parts=map_texts(tip, escaped), optional=True)


def _move(action: Action, past: PerformedAction, values: Mapping[str, str]) -> Move:
    outcome = past.outcome
    changes = None if isinstance(action, ScrollUntil) else outcome.effect  # what it seeks may already show
    parts = outcome.change.parts() if outcome.change and changes else ()
    return _templated(Move(action, past.screen.place(), changes, parts), values)


def _copied_text(instructions: str, performed: Sequence[PerformedAction]) -> str | None:
    """The screen from which the model copied something to type, if any. That value may differ next time."""
    for index, past in enumerate(performed):
        text = past.action.text.strip().casefold() if isinstance(past.action, TypeText) else ""
        if text and past.plan.planner == "model" and text not in instructions.casefold():
            for earlier in performed[: index + 1]:
                if any(text in element.label.casefold() for element in earlier.screen.elements):
                    return str(earlier.screen.place())
    return None


def _templated(struct: T, values: Mapping[str, str]) -> T:
    return map_texts(struct, escaped, _WORDING, partial(template_of, values=values))
