"""The planner that follows recordings."""

from collections.abc import Callable, Sequence

from flowtap.actions import Action, Launch, Ranked, ScrollUntil, Toggle, Wait, aimed, aims
from flowtap.errors import RecordingMiss, StepFailed
from flowtap.phrases import is_navigation
from flowtap.planning.plan import Deed, History, Miss, Plan, Planner
from flowtap.planning.sight import Sight
from flowtap.recording.format import Acted, Move
from flowtap.results import Planner as PlannerName
from flowtap.screen import Screen
from flowtap.screen.changes import changes_between
from flowtap.screen.target import Target
from flowtap.variables import Variables
from flowtap.wording import say


class Replay:
    costly = False

    def __init__(
        self,
        name: PlannerName,
        variants: Sequence[Acted],
        variables: Variables,
        *,
        rules: Planner | None = None,
        same_outcome: Callable[[Acted], bool] = lambda variant: False,
    ) -> None:
        """`same_outcome` says whether a variant was recorded with this run's data, and so must lead where it did."""
        self._name, self._variants, self._variables = name, variants, variables
        self._rules, self._same_outcome = rules, same_outcome

    def plan(self, goal: str, sight: Sight, history: History) -> Plan | Miss | None:
        done = [deed.plan.recorded and deed.plan.recorded.action for deed in history.deeds]
        alive = [each for each in self._variants if [move.action for move in each.moves[: len(done)]] == done]
        if not alive:
            return None
        if done and (miss := self._trouble(history.deeds[-1], sight.screen, alive[0])):
            return miss
        # Another device's or row's way may be shorter, and being through with that is not being done.
        if len(alive[0].moves) == len(done) if done else any(self._idle(each, goal, sight.screen) for each in alive):
            return Plan(self._name, done=True)
        moves = [each.moves[len(done)] for each in alive if len(each.moves) > len(done)]
        moves.sort(key=lambda move: not self._is_at(move, sight.screen))
        if not moves:
            return None
        by_rules = self._rules and self._rules.plan(goal, sight, history)
        named = by_rules.actions if isinstance(by_rules, Plan) else ()
        for move in moves:
            action = self._filled(move.action)
            if self._fits(move, action, sight) and not _is_overruled(action, named, sight):
                return Plan(self._name, (action,), recorded=move)
        # Scrolling would change what words such as "the first result" name.
        return self._miss(moves[0], sight.screen, may_scroll=not named)

    def _filled(self, action: Action) -> Action:
        filled = self._variables.fill(action)
        in_words = isinstance(action, ScrollUntil) and not isinstance(action.shows, Target)
        return aimed(filled, {"shows": action.shows}) if isinstance(action, ScrollUntil) and in_words else filled

    def _is_at(self, move: Move, screen: Screen) -> bool:
        return screen.is_at(self._variables.fill(move.at))

    def _idle(self, variant: Acted, goal: str, screen: Screen) -> bool:
        """Having had nothing to do is repeated only on the very same screen, unless being there was the goal."""
        if variant.moves:
            return False
        if is_navigation(goal) and variant.ends:
            return screen.is_at(self._variables.fill(variant.ends))
        return variant.look == screen.fingerprint and not (screen.opaque or screen.blank)

    def _fits(self, move: Move, action: Action, sight: Sight) -> bool:
        if isinstance(action, Launch | Wait):
            return True
        if any(isinstance(aim, Ranked) for aim in aims(action).values()):  # every list has a first item
            return self._is_at(move, sight.screen) and sight.resolve(action) is not None
        if aims(action):
            return sight.resolve(action) is not None
        sought = isinstance(action, ScrollUntil) and sight.find(action.shows)
        return bool(sought) or self._is_at(move, sight.screen)

    def _trouble(self, deed: Deed, screen: Screen, variant: Acted) -> Miss | None:
        move, outcome = deed.plan.recorded, deed.outcome
        assert move is not None
        if outcome.error and isinstance(deed.action, ScrollUntil):
            error = RecordingMiss(f"the recorded {outcome.error}", blame="changed")
            return Miss(error, patient=False, move=move)
        failure = outcome.error
        if outcome.futile and (move.changes or isinstance(deed.action, Toggle)):
            message = f"{say(deed.action)} changed the screen when it was recorded, and now changes nothing"
            failure = StepFailed(message, expected="a change on the screen", seen="no change")
        elif move.changes == "screen" and outcome.effect in ("content", "pixels") and self._same_outcome(variant):
            message = f"{say(deed.action)} led to another screen when it was recorded, and now stays on this one"
            failure = StepFailed(message, expected="another screen", seen=changes_between(deed.screen, screen))
        return Miss(failure, patient=False, final=True) if failure else None

    def _miss(self, move: Move, screen: Screen, *, may_scroll: bool) -> Miss:
        action, here = self._filled(move.action), str(screen.place())
        targets = aims(action).values()
        gone = next((aim for aim in targets if not isinstance(aim, Target) or screen.find(aim) is None), None)
        if gone is None:
            message = f"the recorded move, {say(action)}, does not fit here"
            return Miss(RecordingMiss(message, expected=str(self._variables.fill(move.at)), seen=here), move=move)
        closest = screen.closest(gone) if isinstance(gone, Target) else []
        error = RecordingMiss(
            f"the recorded {str(gone).removeprefix('the ')} is gone",
            expected=str(gone),
            seen=here,
            candidates=[str(candidate) for candidate in closest],
            blame="recording" if any(candidate.close for candidate in closest) else "changed",
        )
        scrolls = may_scroll and self._is_at(move, screen) and any(each.node.scrollable for each in screen.elements)
        return Miss(error, move=move, maybe_hidden=gone if scrolls and isinstance(gone, Target) else None)


def _is_overruled(action: Action, named: Sequence[Action], sight: Sight) -> bool:
    """Where the step's own words plainly name another element today, such as a new first row, they win."""
    return [type(each) for each in named] == [type(action)] and sight.resolve(named[0]) != sight.resolve(action)
