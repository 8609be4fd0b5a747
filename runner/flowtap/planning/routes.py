"""The shortest known way to a screen."""

from collections import deque
from collections.abc import Sequence

from flowtap.recording.format import Acted, Move
from flowtap.recording.lessons import Transition, is_called
from flowtap.screen import Screen
from flowtap.screen.target import Place


def route_to(name: str, screen: Screen, transitions: Sequence[Transition]) -> Acted | None:
    """None unless exactly one known screen has that name, and plain navigation is known to lead there from here."""
    goals = {_identity(hop.to): hop.to for hop in transitions if _leads_to(hop, name)}
    if len(goals) != 1:
        return None
    ((goal, place),) = goals.items()
    if is_on(screen, place):
        return Acted((), place)
    first_hops = [hop for hop in transitions if is_on(screen, hop.moves[0].at) and screen.is_at(hop.moves[0].at)]
    pending: deque[tuple[tuple[Move, ...], Transition]] = deque(((), hop) for hop in first_hops)
    reached = {_identity(screen.place())}
    while pending:
        before, hop = pending.popleft()
        moves, here = before + hop.moves, _identity(hop.to)
        if here == goal:
            return Acted(moves, hop.to)
        if here not in reached:
            reached.add(here)
            pending += ((moves, onward) for onward in transitions if _identity(onward.moves[0].at) == here)
    return None


def is_on(screen: Screen, place: Place) -> bool:
    """By its name where it has one, since a page about another thing is another destination."""
    return _identity(screen.place()) == _identity(place) if place.title else screen.is_at(place)


def _leads_to(hop: Transition, name: str) -> bool:
    return is_called(hop.to, name) or hop.called.casefold() == name.casefold()


def _identity(place: Place) -> Place:
    """An empty cart and a full one have different controls, and are one stop on a route."""
    return Place(place.package, place.title, dialog=place.dialog, tab=place.tab) if place.title else place
