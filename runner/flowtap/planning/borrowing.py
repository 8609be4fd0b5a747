"""The planner that follows other flows' recordings. It passes whenever it is in doubt."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from flowtap.actions import Action, Described, Toggle, TypeText, aimed, aims
from flowtap.errors import RecordingMiss
from flowtap.phrases import destination
from flowtap.planning.plan import Deed, History, Miss, Plan
from flowtap.planning.replaying import Replay
from flowtap.planning.routes import is_on, route_to
from flowtap.planning.sight import Sight
from flowtap.planning.transfer import covers_names, holds_here, is_same_screen
from flowtap.recording.format import Acted, Branched, Move
from flowtap.recording.index import Question, look_up
from flowtap.recording.lessons import Control, Pointing, TaskPath, step_words, with_context
from flowtap.recording.phrasing import Phrasing, adapted, phrasing_of
from flowtap.recording.step import StepRecording
from flowtap.screen import Screen
from flowtap.screen.target import Target
from flowtap.screen.tree import Element
from flowtap.variables import Variables, escaped


class Borrowing:
    """One step's dealings with the index. `spelled` are its actions, where its words spell them out."""

    def __init__(
        self, folder: Path, recording: StepRecording, variables: Variables, spelled: Sequence[Action], screen: Screen
    ) -> None:
        self._recording, self._variables, self._spelled = recording, variables, spelled
        words = step_words(recording.key, recording.branch)
        self._phrasings = self._ways_to_say(words)
        last_aim = spelled[-1].target if spelled and isinstance(spelled[-1], Pointing) else None
        described = isinstance(last_aim, Described) and with_context(last_aim.text, recording.key)
        self._control_phrasings = self._ways_to_say(described) if described else []
        # A context may say which way to go, or what a name means.
        plain = not (recording.background or recording.key.startswith("do: "))
        self._destination = destination(words) if plain and " | " not in words else None
        question = Question(
            language=recording.device.partition(" ")[0],
            steps=[each.shape for each in self._phrasings],
            controls=[each.shape for each in self._control_phrasings],
            packages=[screen.package] if self._destination else [],
        )
        self._known = look_up(folder, question)
        self._route: Acted | None = None

    def conditions(self, screen: Screen) -> Branched | None:
        here = [path for path in self._known.paths if any(screen.is_at(place) for place in path.screens)]
        found = [each for each in self._in_our_terms(here, self._phrasings) if isinstance(each, Branched)]
        return found[0] if found and all(each.branches == found[0].branches for each in found) else None

    def plan(self, goal: str, sight: Sight, history: History) -> Plan | Miss | None:
        last = history.deeds[-1] if history.deeds else None
        if last and last.plan.planner == "shared" and not last.plan.recorded:
            return Miss(last.outcome.error, patient=False, final=True) if last.outcome.error else _DONE
        if last is None and self._destination and not history.miss:
            self._route = route_to(self._variables.fill(self._destination), sight.screen, self._known.transitions)
        answer = self._travel(self._route, goal, sight, history) if self._route else None
        answer = answer or self._retrace(goal, sight, history) or self._point(goal, sight, history)
        if answer is None and last and last.plan.planner == "shared":
            # The next screen may only be slow.
            return Miss(RecordingMiss("what another flow did for this step does not fit here", blame="recording"))
        return answer

    def _travel(self, route: Acted, goal: str, sight: Sight, history: History) -> Plan | Miss | None:
        rest = self._rest_of(route, history)
        if rest is None:
            return None
        here = is_on(sight.screen, rest[0].at) if rest else route.ends is not None and is_on(sight.screen, route.ends)
        return self._replayed(route, goal, sight, history, trusted=here) if route.moves else _DONE if here else None

    def _retrace(self, goal: str, sight: Sight, history: History) -> Plan | Miss | None:
        """Every flow that has solved this step from here must agree on what comes next."""
        answers: list[Plan] = []
        for variant in self._in_our_terms(self._known.paths, self._phrasings):
            if not isinstance(variant, Acted) or (rest := self._rest_of(variant, history)) is None:
                continue
            if self._recording.key.startswith("do: ") and not self._is_as_spelled(variant):
                continue
            trusted = self._is_trusted(variant, rest, goal, sight.screen)
            answer = self._replayed(variant, goal, sight, history, trusted=trusted)
            if isinstance(answer, Miss):
                return answer
            answers += [answer] if answer else []
        agreed = all(_does_the_same(each, answers[0], sight) for each in answers)
        return answers[0] if answers and agreed else None

    def _point(self, goal: str, sight: Sight, history: History) -> Plan | None:
        """The step's last action, on the control that its words meant to another flow."""
        if len(history.deeds) != len(self._spelled) - 1 or any(d.plan.planner == "shared" for d in history.deeds):
            return None
        action, screen = self._spelled[-1], sight.screen
        found: list[Element] = []
        for variant in self._in_our_terms(self._known.controls, self._control_phrasings):
            assert isinstance(variant, Acted)
            moves = self._variables.fill(variant.moves)
            located = holds_here(goal, moves, screen) and sight.resolve(moves[0].action)
            if located and covers_names(goal, moves, screen) and (element := located["target"].element):
                found.append(element)
        if not found or any(element is not found[0] for element in found) or not _can_take(found[0], action):
            return None
        return Plan("shared", (aimed(self._variables.fill(action), {"target": sight.aim_at(found[0])}),), done=True)

    def _replayed(
        self, variant: Acted, goal: str, sight: Sight, history: History, *, trusted: bool
    ) -> Plan | Miss | None:
        """What `Replay` makes of it, as if the step had followed this variant from the start."""
        deeds = [
            replace(deed, plan=replace(deed.plan, recorded=move))
            for deed, move in zip(history.deeds, variant.moves, strict=False)
        ]
        answer = Replay("shared", [variant], self._variables).plan(goal, sight, History(deeds))
        if isinstance(answer, Miss):
            return answer if answer.final and history.deeds[-1].plan.planner == "shared" else None
        return answer if trusted else None

    def _rest_of(self, variant: Acted, history: History) -> tuple[Move, ...] | None:
        """Its remaining moves, filled in, if it begins with what has been done so far."""
        moves, done = self._variables.fill(variant.moves), len(history.deeds)
        return moves[done:] if len(moves) >= done and all(map(_is_same_deed, history.deeds, moves)) else None

    def _is_trusted(self, variant: Acted, rest: Sequence[Move], goal: str, screen: Screen) -> bool:
        if not rest:
            # An action that the step spells out is all that it asks for. A goal must end where it did.
            spelled_out = self._recording.key.startswith("do: ") or self._is_as_spelled(variant)
            ends = self._variables.fill(variant.ends)
            return spelled_out or (ends is not None and is_same_screen(goal, ends, screen))
        begun = len(rest) < len(variant.moves)
        return holds_here(goal, rest, screen) and (begun or covers_names(goal, rest, screen))

    def _is_as_spelled(self, variant: Acted) -> bool:
        recorded = [_without_aims(self._variables.fill(move.action)) for move in variant.moves]
        spelled = [_without_aims(self._variables.fill(action)) for action in self._spelled]
        return bool(spelled) and not self._destination and recorded == spelled

    def _ways_to_say(self, template: str) -> list[Phrasing]:
        """As it is, and with its values written in, as another flow may have them."""
        return [phrasing_of(text) for text in dict.fromkeys([template, escaped(self._variables.fill(template))])]

    def _in_our_terms(
        self, lessons: Sequence[TaskPath | Control], phrasings: Sequence[Phrasing]
    ) -> Iterator[Acted | Branched]:
        for lesson in lessons:
            ours = next(each for each in phrasings if each.shape == lesson.phrasing.shape)
            if lesson.variant.background == self._recording.background and (
                variant := adapted(lesson.variant, lesson.phrasing, ours, self._variables)
            ):
                yield variant


_DONE = Plan("shared", done=True)


def _is_same_deed(deed: Deed, move: Move) -> bool:
    """Two flows may describe one element in different words."""
    if _without_aims(deed.action) != _without_aims(move.action) or not deed.screen.is_at(move.at):
        return False
    return all(
        aim == aims(deed.action)[name]
        or (isinstance(aim, Target) and (deed.screen.find(aim) or aim) is deed.located[name].element)
        for name, aim in aims(move.action).items()
    )


def _does_the_same(one: Plan, other: Plan, sight: Sight) -> bool:
    def meaning(plan: Plan) -> list[object]:
        return [(_without_aims(action), sight.resolve(action)) for action in plan.actions]

    return meaning(one) == meaning(other)


def _without_aims(action: Action) -> Action:
    return aimed(action, dict.fromkeys(aims(action), Described("")))


def _can_take(element: Element, action: Action) -> bool:
    if isinstance(action, Toggle):
        return element.role in ("checkbox", "switch")
    return element.role == "field" or not isinstance(action, TypeText)
