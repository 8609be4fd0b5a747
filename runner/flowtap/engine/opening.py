"""Restarting an app that a flow's opening launch only brought to the front, on a page left by an earlier run."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from flowtap.actions import Action, AppAction, DeviceAction, Grant, Launch, Scroll, Terminate, Wait, locators_of
from flowtap.device.deadlines import attempts
from flowtap.driver import Driver
from flowtap.engine.lookahead import flattened
from flowtap.engine.step_runner import StepRunner
from flowtap.errors import FlowtapError, NeedsModel, RecordingMiss, StepFailed
from flowtap.flow.model import Act, Assert, Condition, Custom, DataStep, Do, Flow, Note, Query, Shell, Sleep, Step
from flowtap.planning.rules import actions_for, branches_for
from flowtap.recording.format import ActionRecording, BranchRecording, Move, ProgramRecording
from flowtap.recording.store import RecordingStore
from flowtap.results import StepResult
from flowtap.screen import Screen
from flowtap.screen.locators.target import Target
from flowtap.stop import Stop
from flowtap.variables import Variables

_LOADING_S = 3
_Progress = Callable[[StepResult], None]


class OpeningLaunch:
    """Runs a flow's steps, and restarts its app once if the opening launch left it on the wrong screen.

    A recording shows that at once. With none, the first step shows it by failing before it has sent any input.
    """

    def __init__(
        self,
        flow: Flow,
        runner: StepRunner,
        device: Driver,
        recordings: RecordingStore,
        variables: Variables,
        stop: Stop,
    ) -> None:
        self._runner, self._device, self._recordings = runner, device, recordings
        self._variables, self._stop = variables, stop
        self._setup = list(flattened(flow.setup))
        self._ahead = [*self._setup, *flattened(step for task in flow.tasks for step in task.with_hooks)]
        self._has_begun = False
        self._used: set[str] = set()  # apps whose screen is the flow's own doing
        self._resumed: tuple[Step, str] | None = None  # the opening launch and its package, until the first step
        self._untaken: list[Step] = []  # "if" steps since then, which may have something to do after a restart

    def expect(self, step: Step) -> None:
        """Treat a step that is not in the flow's file as the flow's next step."""
        self._ahead = list(flattened([step]))

    def run(self, step: Step, following: Step | None, on_progress: _Progress) -> StepResult:
        observer = self._runner.observer
        inputs = observer.actions
        result = self._runner.run(step, following, on_progress)
        place = next((index for index, each in enumerate(self._ahead) if each is step), None)
        if place is None:
            if observer.actions != inputs:  # as in a later turn of a loop; a restart would undo it
                self._resumed = None
            return result
        del self._ahead[: place + 1]
        if self._is_preparation(step):
            return result
        if self._resumed and observer.actions == inputs and result.status == "passed" and self._is_conditional(step):
            self._untaken.append(step)
            return result
        resumed, self._resumed = self._resumed, None
        untaken, self._untaken = self._untaken, []
        is_opening = not self._has_begun or any(step is each for each in self._setup)
        if (is_opening or resumed) and _launches(step):
            result = self._after_launch(step, result, on_progress) if is_opening else result
        elif resumed and observer.actions == inputs and _may_be_on_wrong_screen(self._runner.error):
            result = self._again_after_restart(*resumed, result, [*untaken, step], following, on_progress)
        self._has_begun = True
        if observer.last and not self._resumed:
            self._used.add(observer.last.package)
        return result

    def _after_launch(self, launch: Step, result: StepResult, on_progress: _Progress) -> StepResult:
        package = self._device.resumed_app() if result.status == "passed" else ""
        if not package or package in self._used:
            return result
        first = self._first_recordings(launch)
        if first and not self._shows_start_of(first):
            return self._again_after_restart(launch, package, result, [], None, on_progress)
        # A recording with no moves fits only the very same screen, which its step has yet to see.
        self._resumed = None if any(each.moves for each in first) else (launch, package)
        return result

    def _again_after_restart(
        self,
        launch: Step,
        package: str,
        first: StepResult,
        then: Sequence[Step],
        following: Step | None,
        on_progress: _Progress,
    ) -> StepResult:
        """Restart the app and run `then`. The last result takes the place of the first try."""
        result = first
        for step in (Do(at=launch.at, source=launch.source, action=Terminate(package)), launch, *then):
            is_shown = step is (then[-1] if then else launch)
            result = self._runner.run(step, following, on_progress if is_shown else lambda _: None)
            first.usage += result.usage
            if result.status != "passed":
                break
        why = (
            f"this step had ended with: {first.failure.message}"
            if first.failure
            else "the first recorded screen was not there"
        )
        result.notes[:0] = [*first.notes, f"restarted {package}, since the launch had only raised it and {why}"]
        result.duration_ms += result.start_ms - first.start_ms
        result.start_ms, result.usage = first.start_ms, first.usage
        return result

    def _first_recordings(self, launch: Step) -> list[ActionRecording]:
        """Those of the first step that acts, if the screen is still the launch's by then."""
        for step in self._ahead:
            if isinstance(step, Condition):
                break  # what follows may not run
            if self._is_conditional(step):
                continue  # it may have nothing to do
            variants = self._recordings.variants(step)
            if places := [each.starts for each in variants if isinstance(each, ProgramRecording) and each.starts]:
                return [ActionRecording((Move(Wait(0), place),)) for place in places]  # its rows may be anywhere
            if recorded := [each for each in variants if isinstance(each, ActionRecording)]:
                return [each for each in recorded if not (each.moves and isinstance(each.moves[0].action, Launch))]
            if not (self._keeps_screen(step) or _actions_of(step) == _actions_of(launch)):
                break
        return []

    def _shows_start_of(self, recordings: Sequence[ActionRecording]) -> bool:
        with suppress(FlowtapError):  # the next step meets it again, and reports it
            for _ in attempts(_LOADING_S, self._stop):
                screen = self._runner.device.read()
                if any(self._starts_on(screen, recording) for recording in recordings):
                    return True
                if not (screen.busy or screen.blank):
                    break
            return False
        return True

    def _starts_on(self, screen: Screen, recording: ActionRecording) -> bool:
        if recording.starts and not screen.is_at(self._variables.fill(recording.starts)):
            return False
        # The right page may have been left scrolled.
        locators = locators_of(self._variables.fill(recording.moves[0].action)).values() if recording.moves else ()
        scrolls = any(element.node.scrollable for element in screen.elements)
        return not scrolls or all(screen.find(each) for each in locators if isinstance(each, Target))

    def _is_preparation(self, step: Step) -> bool:
        if isinstance(step, Custom):
            return not step.function.asks_for("agent")
        if isinstance(step, Shell):
            return not self._device.may_change_screen(step.command)
        manages = isinstance(step, Do) and isinstance(step.action, AppAction | DeviceAction) and not _launches(step)
        return manages or isinstance(step, Sleep | Note | DataStep | Condition)

    def _is_conditional(self, step: Step) -> bool:
        variants = self._recordings.variants(step)
        if any(isinstance(variant, BranchRecording) for variant in variants):
            return True
        return not variants and isinstance(step, Act) and bool(branches_for(step.goal))

    def _keeps_screen(self, step: Step) -> bool:
        if isinstance(step, Do):
            return isinstance(step.action, Grant | Scroll | Wait)
        return isinstance(step, Assert | Query) or self._is_preparation(step)


def _actions_of(step: Step) -> tuple[Action, ...]:
    if isinstance(step, Act):
        return actions_for(step.goal) or ()
    return (step.action,) if isinstance(step, Do) else ()


def _launches(step: Step) -> bool:
    return [type(action) for action in _actions_of(step)] == [Launch]


def _may_be_on_wrong_screen(error: FlowtapError | None) -> bool:
    """Whether a restart could cure this error. One with a log is a crash, which is never tried again."""
    return isinstance(error, StepFailed | NeedsModel | RecordingMiss) and error.log is None
