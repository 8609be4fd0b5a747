"""Turning the actions of a step into a recording that keeps their intent, not their strokes."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import takewhile, zip_longest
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
from flowtap.planning.effects import is_passing, is_same_screen
from flowtap.planning.plan import PerformedAction
from flowtap.planning.snapshot import ranked
from flowtap.recording.format import ActionRecording, Move, Part, Unrecordable
from flowtap.screen import Screen
from flowtap.screen.locators.target import Place, Target
from flowtap.screen.locators.traits import LONGEST_TEXT
from flowtap.screen.tree import Element
from flowtap.text.phrases import looks_repeated
from flowtap.text.values import contains
from flowtap.text.words import words_of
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
    goal: str, performed: Sequence[PerformedAction], end: Screen, values: Mapping[str, str], variables: Variables
) -> ActionRecording | Unrecordable:
    """The plain recording of a step. `values` become variables."""
    done = (past for past in reversed(performed) if _is_searching(past) or not past.outcome.error)
    search = list(takewhile(_is_searching, done))
    counted = len({id(past.plan) for past in search}) == 1 and not looks_repeated(goal)
    if search and isinstance(search[0].action, Scroll) and not counted:
        return Unrecordable("it scrolls until something that the model did not name")
    moves = moves_of(goal, performed, values, variables)
    ends = None if moves and is_passing(end) else templated(end.place(), values)
    return ActionRecording(tuple(moves), ends, "" if moves else end.fingerprint)


def moves_of(
    goal: str,
    performed: Sequence[PerformedAction],
    values: Mapping[str, str],
    variables: Variables,
    *,
    ranks: bool = True,
) -> list[Move]:
    """With `ranks`, one target may be kept by its place in a list. A program says for itself what it chooses."""
    moves: list[Move] = []
    search: list[PerformedAction] = []  # scrolls that were only a way of finding something
    for past, following in zip_longest(performed, performed[1:]):
        action = _qualified(_concrete(past.action, variables), goal, past)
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
        elif ranks and isinstance(sought, Target) and past.plan.planner == "model" and not _has_ranked(moves):
            action = with_locators(action, {"target": ranked(goal, sought, past.screen) or sought})
        search = []
        moves.append(_optional_if_tip(_kept(action, past, values), goal, past, following))
    return moves + _plain_scrolls(search, values, variables)


def is_copied(text: str, instructions: str, seen: Sequence[Screen]) -> bool:
    """Whether typed text came from a screen and not from the flow. That value may differ next time."""
    text = text.strip().casefold()
    labels = (element.label.casefold() for screen in seen for element in screen.elements)
    return bool(text) and text not in instructions.casefold() and any(text in label for label in labels)


def _qualified(action: Action, goal: str, past: PerformedAction) -> Action:
    """The action with any further wording of its row by which the goal names it, as in "Springfield, Oregon"."""
    target, found = locators_of(action).get("target"), past.located.get("target")
    if not (isinstance(target, Target) and found and (element := found.element) and past.plan.planner == "model"):
        return action
    if target.row and target.texts and _names_its_row(element, goal, target, past.screen):
        alone = replace(target, row=(), exact=tuple(dict.fromkeys((*target.exact, "texts"))))
        if past.screen.find(alone) is element:
            return with_locators(action, {"target": alone})
    known = set(words_of(" ".join((*target.texts, *target.row))))
    if target.role == "field" or known.isdisjoint(words_of(goal)):
        return action
    wanted = {word for word in words_of(goal) if not word.isdigit() and (len(word) > 3 or not word.isascii())} - known
    wanted |= {word.casefold() for word in re.findall(r"(?<=[ ,(])[A-Z][A-Za-z]{0,2}\b", goal)} - known - {"i", "a"}
    mates = [
        e for e in past.screen.elements if target.row and element.row and e.row is element.row and e is not element
    ]

    def naming(elements: Sequence[Element]) -> tuple[str, ...]:
        texts = (piece.text for each in elements for piece in each.texts)
        return tuple(text for text in texts if len(text) <= LONGEST_TEXT and not wanted.isdisjoint(words_of(text)))

    own, beside = naming([element]), naming([e for e in mates if not e.actionable or e.depth < element.depth])
    exact = tuple(dict.fromkeys((*target.exact, "texts")))
    tighter = replace(target, texts=(*target.texts, *own), row=(*target.row, *beside), exact=exact)
    is_better = (own or beside) and past.screen.find(tighter) is element
    return with_locators(action, {"target": tighter}) if is_better else action


def _names_its_row(element: Element, goal: str, target: Target, screen: Screen) -> bool:
    """Whether the goal names an item by this very control, so that the rest of its row is data that may change."""
    kind = element.role, element.id, element.node.column, element.container
    peers = [e.label for e in screen.elements if e.row and (e.role, e.id, e.node.column, e.container) == kind]
    is_own_name = len(set(peers)) == len(peers) > 2
    return (
        is_own_name
        and contains(goal, element.label)
        and set(words_of(goal)).isdisjoint(set(words_of(" ".join(target.row))) - set(words_of(element.label)))
    )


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
    if recorded and not is_same_screen(recorded.at, seen.at):  # which is where the move before it has to lead
        return replace(recorded, at=seen.at)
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
    return templated(Move(action, past.screen.place(), changes, parts), values)


def templated(struct: T, values: Mapping[str, str]) -> T:
    return map_texts(struct, escaped, _WORDING, partial(template_of, values=values))
