"""The planner that follows other flows' recordings. It passes whenever one may not hold here."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from flowtap.actions import Action, Described, Tap, Toggle, TypeText, locators_of, with_locators
from flowtap.errors import RecordingMiss
from flowtap.planning.plan import History, Miss, PerformedAction, Plan
from flowtap.planning.replay import ReplayPlanner
from flowtap.planning.reuse.entries import (
    Control,
    ElementAction,
    Phrasing,
    SolvedStep,
    Transition,
    adapted,
    is_called,
    phrasing_of,
    step_words,
    with_context,
)
from flowtap.planning.reuse.index import IndexQuery, look_up
from flowtap.planning.snapshot import Snapshot
from flowtap.recording.format import ActionRecording, BranchRecording, Move, ProgramRecording
from flowtap.recording.variants import StepRecording
from flowtap.screen import Screen
from flowtap.screen.locators.target import Place, Target
from flowtap.screen.rows import holds_items
from flowtap.screen.tree import Element
from flowtap.text.phrases import destination
from flowtap.text.similarity import Likeness, likeness, verbs_in
from flowtap.text.words import words_of
from flowtap.variables import Variables, escaped, texts_in

_PROPER_NAME = re.compile(r"(?<=[\w,] )[A-Z][a-z]+")
_UNDOING = frozenset({"delete", "clear", "reset", "disable", "stop", "hide", "decline", "block"})
_DENIAL = re.compile(r"\b(off|no|not|without|out|(un|de)(check|tick|select|activate|set)\w*)\b|关|取消|不", re.I)


class ReusePlanner:
    """Plans one step from the index. `spelled` are the actions that its words spell out."""

    uses_model = False

    def __init__(
        self, folder: Path, recording: StepRecording, variables: Variables, spelled: Sequence[Action], screen: Screen
    ) -> None:
        self._recording, self._variables, self._spelled = recording, variables, spelled
        words = step_words(recording.key, recording.branch)
        self._phrasings = self._phrasings_of(words)
        last_locator = spelled[-1].target if spelled and isinstance(spelled[-1], ElementAction) else None
        described = isinstance(last_locator, Described) and with_context(last_locator.text, recording.key)
        self._control_phrasings = self._phrasings_of(described) if described else []
        # A context may say which way to go, or what a name means.
        plain = not (recording.background or recording.key.startswith("do: "))
        self._destination = destination(words) if plain and " | " not in words else None
        question = IndexQuery(
            language=recording.device.partition(" ")[0],
            steps=[each.shape for each in self._phrasings],
            controls=[each.shape for each in self._control_phrasings],
            packages=[screen.package] if self._destination else [],
        )
        self._known = look_up(folder, question)
        self._route: ActionRecording | None = None

    def conditions(self, screen: Screen) -> BranchRecording | None:
        here = [path for path in self._known.paths if any(screen.is_at(place) for place in path.screens)]
        found = [each for each in self._adapted(here, self._phrasings) if isinstance(each, BranchRecording)]
        agreed = all((each.first, each.branches) == (found[0].first, found[0].branches) for each in found)
        return found[0] if found and agreed else None

    def program(self, screen: Screen) -> ProgramRecording | None:
        """Another flow's program for exactly these words on this screen, if there is one."""
        here = [
            path.variant
            for path in self._known.paths
            if isinstance(path.variant, ProgramRecording)
            and path.phrasing.text == self._phrasings[0].text
            and self._recording.suits(path.variant)
            and any(screen.is_at(place) for place in path.screens)
        ]
        return next((each for each in here if isinstance(each, ProgramRecording)), None)

    def plan(self, goal: str, snapshot: Snapshot, history: History) -> Plan | Miss | None:
        last = history.performed[-1] if history.performed else None
        if last and last.plan.planner == "shared" and not last.plan.recorded:
            return Miss(last.outcome.error, patient=False, final=True) if last.outcome.error else _DONE
        if last is None and self._destination and not history.miss:
            self._route = route_to(self._variables.fill(self._destination), snapshot.screen, self._known.transitions)
        answer = self._follow_route(self._route, goal, snapshot, history) if self._route else None
        answer = answer or self._follow_steps(goal, snapshot, history) or self._point(goal, snapshot, history)
        if answer is None and last and last.plan.planner == "shared":
            # The next screen may only be slow.
            return Miss(RecordingMiss("what another flow did for this step does not fit here", blame="recording"))
        return answer

    def _follow_route(
        self, route: ActionRecording, goal: str, snapshot: Snapshot, history: History
    ) -> Plan | Miss | None:
        rest = self._rest_of(route, history)
        if rest is None:
            return None
        here = (
            is_on(snapshot.screen, rest[0].at)
            if rest
            else route.ends is not None and is_on(snapshot.screen, route.ends)
        )
        return self._replayed(route, goal, snapshot, history, trusted=here) if route.moves else _DONE if here else None

    def _follow_steps(self, goal: str, snapshot: Snapshot, history: History) -> Plan | Miss | None:
        """The next move of the flows that solved this step from here, if they all agree on it."""
        answers: list[Plan] = []
        for variant in self._adapted(self._known.paths, self._phrasings):
            if not isinstance(variant, ActionRecording) or (rest := self._rest_of(variant, history)) is None:
                continue
            if self._recording.key.startswith("do: ") and not self._is_as_spelled(variant):
                continue
            trusted = self._is_trusted(variant, rest, goal, snapshot.screen)
            answer = self._replayed(variant, goal, snapshot, history, trusted=trusted)
            if isinstance(answer, Miss):
                return answer
            answers += [answer] if answer else []
        agreed = all(_does_the_same(each, answers[0], snapshot) for each in answers)
        return answers[0] if answers and agreed else None

    def _point(self, goal: str, snapshot: Snapshot, history: History) -> Plan | None:
        """Plan the step's last action on the control that the same words meant in another flow."""
        if len(history.performed) != len(self._spelled) - 1 or any(
            d.plan.planner == "shared" for d in history.performed
        ):
            return None
        action, screen = self._spelled[-1], snapshot.screen
        found: list[Element] = []
        for variant in self._adapted(self._known.controls, self._control_phrasings):
            assert isinstance(variant, ActionRecording)
            moves = self._variables.fill(variant.moves)
            located = holds_here(goal, moves, screen) and snapshot.resolve(moves[0].action)
            if located and covers_names(goal, moves, screen) and (element := located["target"].element):
                found.append(element)
        if not found or any(element is not found[0] for element in found) or not _can_take(found[0], action):
            return None
        return Plan(
            "shared",
            (with_locators(self._variables.fill(action), {"target": snapshot.locator_for(found[0])}),),
            done=True,
        )

    def _replayed(
        self, variant: ActionRecording, goal: str, snapshot: Snapshot, history: History, *, trusted: bool
    ) -> Plan | Miss | None:
        """Replay a variant as if the step had followed it from the start."""
        performed = [
            replace(past, plan=replace(past.plan, recorded=move))
            for past, move in zip(history.performed, variant.moves, strict=False)
        ]
        answer = ReplayPlanner("shared", [variant], self._variables).plan(goal, snapshot, History(performed))
        if isinstance(answer, Miss):
            return answer if answer.final and history.performed[-1].plan.planner == "shared" else None
        return answer if trusted else None

    def _rest_of(self, variant: ActionRecording, history: History) -> tuple[Move, ...] | None:
        """The variant's remaining moves, filled in, if it begins with what has been done so far."""
        moves, done = self._variables.fill(variant.moves), len(history.performed)
        return moves[done:] if len(moves) >= done and all(map(_is_same_action, history.performed, moves)) else None

    def _is_trusted(self, variant: ActionRecording, rest: Sequence[Move], goal: str, screen: Screen) -> bool:
        if not rest:
            # An action that the step spells out is all that it asks for. A goal must end where it did.
            spelled_out = self._recording.key.startswith("do: ") or self._is_as_spelled(variant)
            ends = self._variables.fill(variant.ends)
            return spelled_out or (ends is not None and is_same_screen(goal, ends, screen))
        begun = len(rest) < len(variant.moves)
        return holds_here(goal, rest, screen) and (begun or covers_names(goal, rest, screen))

    def _is_as_spelled(self, variant: ActionRecording) -> bool:
        recorded = [_without_locators(self._variables.fill(move.action)) for move in variant.moves]
        spelled = [_without_locators(self._variables.fill(action)) for action in self._spelled]
        return bool(spelled) and not self._destination and recorded == spelled

    def _phrasings_of(self, template: str) -> list[Phrasing]:
        """The text's phrasings: as it is, and with its values written in, as another flow may have them."""
        return [phrasing_of(text) for text in dict.fromkeys([template, escaped(self._variables.fill(template))])]

    def _adapted(
        self, entries: Sequence[SolvedStep | Control], phrasings: Sequence[Phrasing]
    ) -> Iterator[ActionRecording | BranchRecording]:
        for indexed in entries:
            ours = next(each for each in phrasings if each.shape == indexed.phrasing.shape)
            if isinstance(indexed.variant, ProgramRecording):
                continue
            if self._recording.has_background_of(indexed.variant) and (
                variant := adapted(indexed.variant, indexed.phrasing, ours, self._variables)
            ):
                yield variant


_DONE = Plan("shared", done=True)


def _is_same_action(past: PerformedAction, move: Move) -> bool:
    """Whether a past action did what the move does, even if they describe the element differently."""
    if _without_locators(past.action) != _without_locators(move.action) or not past.screen.is_at(move.at):
        return False
    return all(
        locator == locators_of(past.action)[name]
        or (isinstance(locator, Target) and (past.screen.find(locator) or locator) is past.located[name].element)
        for name, locator in locators_of(move.action).items()
    )


def _does_the_same(one: Plan, other: Plan, snapshot: Snapshot) -> bool:
    def meaning(plan: Plan) -> list[object]:
        return [(_without_locators(action), snapshot.resolve(action)) for action in plan.actions]

    return meaning(one) == meaning(other)


def _without_locators(action: Action) -> Action:
    return with_locators(action, dict.fromkeys(locators_of(action), Described("")))


def _can_take(element: Element, action: Action) -> bool:
    if isinstance(action, Toggle):
        return element.role in ("checkbox", "switch")
    return element.role == "field" or not isinstance(action, TypeText)


def route_to(name: str, screen: Screen, transitions: Sequence[Transition]) -> ActionRecording | None:
    """The shortest known route to the screen of that name. None unless exactly one screen has it."""
    goals = {_identity(hop.to): hop.to for hop in transitions if _leads_to(hop, name)}
    if len(goals) != 1:
        return None
    ((goal, place),) = goals.items()
    if is_on(screen, place):
        return ActionRecording((), place)
    first_hops = [hop for hop in transitions if is_on(screen, hop.moves[0].at) and screen.is_at(hop.moves[0].at)]
    pending: deque[tuple[tuple[Move, ...], Transition]] = deque(((), hop) for hop in first_hops)
    reached = {_identity(screen.place())}
    while pending:
        before, hop = pending.popleft()
        moves, here = before + hop.moves, _identity(hop.to)
        if here == goal:
            return ActionRecording(moves, hop.to)
        if here not in reached:
            reached.add(here)
            pending += ((moves, onward) for onward in transitions if _identity(onward.moves[0].at) == here)
    return None


def is_on(screen: Screen, place: Place) -> bool:
    """Whether this is that screen: by title where it has one, since another item's page is another goal."""
    return _identity(screen.place()) == _identity(place) if place.title else screen.is_at(place)


def _leads_to(hop: Transition, name: str) -> bool:
    return is_called(hop.to, name) or hop.called.casefold() == name.casefold()


def _identity(place: Place) -> Place:
    """The place without its controls, so that an empty cart and a full one are one stop on a route."""
    return Place(place.package, place.title, dialog=place.dialog, tab=place.tab) if place.title else place


def holds_here(goal: str, moves: Sequence[Move], screen: Screen) -> bool:
    """Whether the first of the remaining moves is right on this screen. All texts are filled in."""
    move = moves[0]
    if not is_same_screen(goal, move.at, screen):
        return False
    for locator in locators_of(move.action).values():
        if isinstance(locator, Target) and (element := screen.find(locator)):
            flips = isinstance(move.action, Tap) and _may_undo(goal, element)
            if flips or not _is_same_choice(goal, locator, element, screen):
                return False
    return True


def is_same_screen(goal: str, place: Place, screen: Screen) -> bool:
    """Whether this is that screen. Another item's page counts, unless the step names the recorded item."""
    retitled = likeness(place.title, screen.place().title) < Likeness.EQUIVALENT
    return screen.is_at(place) and not (retitled and set(words_of(place.title)) & set(words_of(goal)))


def covers_names(goal: str, moves: Sequence[Move], screen: Screen) -> bool:
    """Whether each name in the goal is on the screen or in the moves. Else they may act on another item."""
    recorded = texts_in([[move.action for move in moves], [move.at for move in moves[1:]]])
    shown = (piece.text for element in screen.elements for piece in element.texts)
    known = " ".join([*recorded, *shown]).casefold()
    return goal.istitle() or all(name.casefold() in known for name in _PROPER_NAME.findall(goal))


def _is_same_choice(goal: str, target: Target, element: Element, screen: Screen) -> bool:
    """Whether a list item is the same choice: the step names it, or the list around it looks as it did."""
    if not (target.row or (element.container and holds_items(element.container))):
        return True
    if any(name.casefold() in goal.casefold() for name in target.row or target.texts):
        return True
    now = screen.describe(element)
    return (now.neighbours, now.area) == (target.neighbours, target.area)


def _may_undo(goal: str, element: Element) -> bool:
    """Whether a tap might turn something off. A recorded tap does not say which way it went."""
    if element.states & {"checked", "selected"}:
        return True
    return element.role in ("checkbox", "switch") and bool(_DENIAL.search(goal) or verbs_in(goal) & _UNDOING)
