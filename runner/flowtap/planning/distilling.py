"""From what was done in a step to what is worth replaying: the intent, not the strokes."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TypeVar

from flowtap.actions import Action, Described, Launch, Ranked, Scroll, ScrollUntil, TypeText, aimed, aims
from flowtap.phrases import looks_repeated
from flowtap.planning.plan import Deed
from flowtap.planning.ranking import ranked
from flowtap.recording.format import Acted, Move, Unrecordable
from flowtap.screen import Screen
from flowtap.screen.target import Place, Target
from flowtap.variables import Fields, Variables, escaped, map_texts, template_of

T = TypeVar("T")

# The fields that hold wording from a screen or a goal. Ids, roles and packages never come from a variable.
_WORDING: Fields = {
    Target: ("texts", "row", "neighbours"),
    Place: ("title", "landmarks", "tab", "content"),
    TypeText: ("text",),
    Launch: ("app",),
    Described: ("text",),
}


def distil(
    goal: str, background: str, deeds: Sequence[Deed], end: Screen, values: Mapping[str, str], variables: Variables
) -> Acted | Unrecordable:
    """The goal and the background are all that the flow told the planner. `values` become placeholders."""
    if copied := _copied_text(f"{goal}\n{background}", deeds):
        return Unrecordable(f"it types a value read from the screen, in {copied}; capture that with aiString")
    moves: list[Move] = []
    search: list[Deed] = []  # scrolls that were only a way of finding something
    for deed in deeds:
        action = _concrete(deed.action, variables)
        if _is_searching(deed):
            search.append(deed)
            continue
        if deed.outcome.error:
            continue
        sought = aims(action).get("target")
        if search and isinstance(sought, Target) and not _is_fixed(sought, search[0].screen):
            moves.append(_move(_seek(search, sought), search[0], values))
        elif search:
            moves += _plain_scrolls(search, values, variables)
        elif isinstance(sought, Target) and deed.plan.planner == "model" and not _has_ranked(moves):
            action = aimed(action, {"target": ranked(goal, sought, deed.screen) or sought})
        search = []
        moves.append(_kept(action, deed, values))
    counted = len({id(deed.plan) for deed in search}) == 1 and not looks_repeated(goal)
    if search and isinstance(search[-1].action, Scroll) and not counted:
        return Unrecordable("it scrolls until something that the model did not name")
    moves += _plain_scrolls(search, values, variables)
    return Acted(tuple(moves), _templated(end.place(), values), "" if moves else end.fingerprint)


def _is_searching(deed: Deed) -> bool:
    action = deed.action
    if deed.plan.planner != "model":
        return False
    return isinstance(action, ScrollUntil) or (isinstance(action, Scroll) and not (action.distance or action.to_end))


def _has_ranked(moves: Sequence[Move]) -> bool:
    return any(isinstance(aims(move.action).get("target"), Ranked) for move in moves)


def _is_fixed(target: Target, screen: Screen) -> bool:
    """It shows however the screen is scrolled, so the scrolling was not for its sake."""
    element = screen.find(target)
    return element is not None and element.container is None


def _seek(search: Sequence[Deed], shows: Target | Described) -> ScrollUntil:
    first = search[0].action
    assert isinstance(first, Scroll | ScrollUntil)
    return ScrollUntil(first.direction, shows, first.target)


def _plain_scrolls(search: Sequence[Deed], values: Mapping[str, str], variables: Variables) -> list[Move]:
    last = _concrete(search[-1].action, variables) if search else None
    if isinstance(last, ScrollUntil) and not search[-1].outcome.error:
        return [_move(_seek(search, last.shows), search[0], values)]
    return [_move(deed.action, deed, values) for deed in search if not deed.outcome.error]


def _concrete(action: Action, variables: Variables) -> Action:
    """Words that are searched for stay a template while they are carried out."""
    in_words = isinstance(action, ScrollUntil) and isinstance(action.shows, Described)
    return aimed(action, {"shows": variables.fill(action.shows)}) if in_words and hasattr(action, "shows") else action


def _kept(action: Action, deed: Deed, values: Mapping[str, str]) -> Move:
    recorded, seen = deed.plan.recorded, _move(action, deed, values)
    if recorded and deed.plan.planner == "shared":
        return Move(recorded.action, seen.at, seen.changes)  # with this flow's data, it may have had another effect
    return recorded or seen


def _move(action: Action, deed: Deed, values: Mapping[str, str]) -> Move:
    # A list's end is no error, so a scroll promises no change.
    changes = None if isinstance(action, Scroll | ScrollUntil) else deed.outcome.effect
    return Move(_templated(action, values), _templated(deed.screen.place(), values), changes)


def _copied_text(instructions: str, deeds: Sequence[Deed]) -> str | None:
    """The screen from which the model copied something to type. That value will be another next time."""
    for index, deed in enumerate(deeds):
        text = deed.action.text.strip().casefold() if isinstance(deed.action, TypeText) else ""
        if text and deed.plan.planner == "model" and text not in instructions.casefold():
            for earlier in deeds[: index + 1]:
                if any(text in element.label.casefold() for element in earlier.screen.elements):
                    return str(earlier.screen.place())
    return None


def _templated(struct: T, values: Mapping[str, str]) -> T:
    return map_texts(struct, escaped, _WORDING, partial(template_of, values=values))
