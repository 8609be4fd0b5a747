"""The planner that replays a recording."""

from collections.abc import Callable, Sequence

from flowtap.actions import Action, Launch, Ranked, ScrollUntil, Toggle, Wait, action_text, locators_of, with_locators
from flowtap.errors import RecordingMiss, StepFailed
from flowtap.planning.plan import History, Miss, PerformedAction, Plan, Planner
from flowtap.planning.snapshot import Snapshot
from flowtap.recording.format import ActionRecording, Move
from flowtap.results import PlannerName
from flowtap.screen import Screen
from flowtap.screen.changes import changes_between
from flowtap.screen.locators.target import Target
from flowtap.text.phrases import is_navigation
from flowtap.variables import Variables


class ReplayPlanner:
    uses_model = False

    def __init__(
        self,
        name: PlannerName,
        variants: Sequence[ActionRecording],
        variables: Variables,
        *,
        rules: Planner | None = None,
        same_outcome: Callable[[ActionRecording], bool] = lambda variant: False,
    ) -> None:
        """`same_outcome` says whether a variant was recorded with this run's data, and so must lead where it did."""
        self._name, self._variants, self._variables = name, variants, variables
        self._rules, self._same_outcome = rules, same_outcome

    def plan(self, goal: str, snapshot: Snapshot, history: History) -> Plan | Miss | None:
        done = [past.plan.recorded and past.plan.recorded.action for past in history.performed]
        alive = [each for each in self._variants if [move.action for move in each.moves[: len(done)]] == done]
        if not alive:
            return None
        if done and (miss := self._trouble(history.performed[-1], snapshot.screen, alive[0])):
            return miss
        # Another device's or row's way may be shorter, and being through with that is not being done.
        if len(alive[0].moves) == len(done) if done else any(self._idle(each, goal, snapshot.screen) for each in alive):
            return Plan(self._name, done=True)
        moves = [each.moves[len(done)] for each in alive if len(each.moves) > len(done)]
        moves.sort(key=lambda move: not self._is_at(move, snapshot.screen))
        if not moves:
            return None
        by_rules = self._rules and self._rules.plan(goal, snapshot, history)
        named = by_rules.actions if isinstance(by_rules, Plan) else ()
        for move in moves:
            action = self._filled(move.action)
            if self._fits(move, action, snapshot) and not _is_overruled(action, named, snapshot):
                return Plan(self._name, (action,), recorded=move)
        # Scrolling would change what words such as "the first result" name.
        return self._miss(moves[0], snapshot.screen, may_scroll=not named)

    def _filled(self, action: Action) -> Action:
        filled = self._variables.fill(action)
        in_words = isinstance(action, ScrollUntil) and not isinstance(action.shows, Target)
        return (
            with_locators(filled, {"shows": action.shows}) if isinstance(action, ScrollUntil) and in_words else filled
        )

    def _is_at(self, move: Move, screen: Screen) -> bool:
        return screen.is_at(self._variables.fill(move.at))

    def _idle(self, variant: ActionRecording, goal: str, screen: Screen) -> bool:
        """Whether the step again has nothing to do: on the very same screen, or if it is already at its goal."""
        if variant.moves:
            return False
        if is_navigation(goal) and variant.ends:
            return screen.is_at(self._variables.fill(variant.ends))
        return variant.look == screen.fingerprint and not (screen.opaque or screen.blank)

    def _fits(self, move: Move, action: Action, snapshot: Snapshot) -> bool:
        if isinstance(action, Launch | Wait):
            return True
        if any(isinstance(locator, Ranked) for locator in locators_of(action).values()):  # every list has a first item
            return self._is_at(move, snapshot.screen) and snapshot.resolve(action) is not None
        if locators_of(action):
            return snapshot.resolve(action) is not None
        sought = isinstance(action, ScrollUntil) and snapshot.find(action.shows)
        return bool(sought) or self._is_at(move, snapshot.screen)

    def _trouble(self, past: PerformedAction, screen: Screen, variant: ActionRecording) -> Miss | None:
        move, outcome = past.plan.recorded, past.outcome
        assert move is not None
        if outcome.error and isinstance(past.action, ScrollUntil):
            error = RecordingMiss(f"the recorded {outcome.error}", blame="changed")
            return Miss(error, patient=False, move=move)
        failure = outcome.error
        if outcome.no_effect and (move.changes or isinstance(past.action, Toggle)):
            message = f"{action_text(past.action)} changed the screen when it was recorded, and now changes nothing"
            failure = StepFailed(message, expected="a change on the screen", seen="no change")
        elif move.changes == "screen" and outcome.effect in ("content", "pixels") and self._same_outcome(variant):
            message = (
                f"{action_text(past.action)} led to another screen when it was recorded, and now stays on this one"
            )
            failure = StepFailed(message, expected="another screen", seen=changes_between(past.screen, screen))
        return Miss(failure, patient=False, final=True) if failure else None

    def _miss(self, move: Move, screen: Screen, *, may_scroll: bool) -> Miss:
        action, here = self._filled(move.action), str(screen.place())
        targets = locators_of(action).values()
        gone = next(
            (locator for locator in targets if not isinstance(locator, Target) or screen.find(locator) is None), None
        )
        if gone is None:
            message = f"the recorded move, {action_text(action)}, does not fit here"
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


def _is_overruled(action: Action, named: Sequence[Action], snapshot: Snapshot) -> bool:
    """Whether the step's own words plainly name another element today, such as a new first row."""
    return [type(each) for each in named] == [type(action)] and snapshot.resolve(named[0]) != snapshot.resolve(action)
