"""Whether a move that was right in another flow is right here. That flow had its own data and its own past."""

import re
from collections.abc import Sequence

from flowtap.actions import Tap, aims
from flowtap.recording.format import Move
from flowtap.screen import Screen
from flowtap.screen.meaning import Likeness, deeds_in, likeness
from flowtap.screen.rows import holds_items
from flowtap.screen.target import Place, Target
from flowtap.screen.tree import Element
from flowtap.screen.wording import words_of
from flowtap.variables import texts_in

_PROPER_NAME = re.compile(r"(?<=[\w,] )[A-Z][a-z]+")
_UNDOING = frozenset({"delete", "clear", "reset", "disable", "stop", "hide", "decline", "block"})
_DENIAL = re.compile(r"\b(off|no|not|without|out|(un|de)(check|tick|select|activate|set)\w*)\b|关|取消|不", re.I)


def holds_here(goal: str, moves: Sequence[Move], screen: Screen) -> bool:
    """Of the first of the moves that are still to be made. The goal and the moves are filled in."""
    move = moves[0]
    if not is_same_screen(goal, move.at, screen):
        return False
    for aim in aims(move.action).values():
        if isinstance(aim, Target) and (element := screen.find(aim)):
            flips = isinstance(move.action, Tap) and _may_undo(goal, element)
            if flips or not _is_same_choice(goal, aim, element, screen):
                return False
    return True


def is_same_screen(goal: str, place: Place, screen: Screen) -> bool:
    """A page about another thing counts, unless the step speaks of the thing that it was about."""
    retitled = likeness(place.title, screen.place().title) < Likeness.EQUIVALENT
    return screen.is_at(place) and not (retitled and set(words_of(place.title)) & set(words_of(goal)))


def covers_names(goal: str, moves: Sequence[Move], screen: Screen) -> bool:
    """To add the Red Kettle was a single tap on the kettle's own page, and is not that on the toaster's."""
    recorded = texts_in([[move.action for move in moves], [move.at for move in moves[1:]]])
    shown = (piece.text for element in screen.elements for piece in element.texts)
    known = " ".join([*recorded, *shown]).casefold()
    return goal.istitle() or all(name.casefold() in known for name in _PROPER_NAME.findall(goal))


def _is_same_choice(goal: str, target: Target, element: Element, screen: Screen) -> bool:
    """An item that the step does not name was chosen from a list, as "the first" is. The list must look as it did."""
    if not (target.row or (element.container and holds_items(element.container))):
        return True
    if any(name.casefold() in goal.casefold() for name in target.row or target.texts):
        return True
    now = screen.describe(element)
    return (now.neighbours, now.area) == (target.neighbours, target.area)


def _may_undo(goal: str, element: Element) -> bool:
    """A recorded tap does not say which way it turned a switch, so it is trusted only to turn one on."""
    if element.states & {"checked", "selected"}:
        return True
    return element.role in ("checkbox", "switch") and bool(_DENIAL.search(goal) or deeds_in(goal) & _UNDOING)
