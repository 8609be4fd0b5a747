"""Choosing the program that runs a step: its own, or one that another flow has for the same words."""

from collections.abc import Callable
from functools import partial

from flowtap.engine.context import StepContext
from flowtap.engine.list_reader import read_list
from flowtap.planning.outcomes import Strictness
from flowtap.planning.plan import History, Miss, Plan, Planner
from flowtap.planning.reuse import Reuse
from flowtap.planning.snapshot import Snapshot
from flowtap.recording.format import ActionRecording, ProgramRecording
from flowtap.results import PlannerName


class ProgramChoice:
    """A planner. With no program of the step's own, it looks for another flow's when its turn comes."""

    uses_model = False

    def __init__(
        self, context: StepContext, reuse: Reuse | None, strictness: Callable[[ProgramRecording], Strictness]
    ) -> None:
        self._context, self._reuse = context, reuse
        self.chosen, self.is_done = self._own(), False
        self._planner = self._running("recording", self.chosen, strictness(self.chosen)) if self.chosen else None

    def plan(self, goal: str, snapshot: Snapshot, history: History) -> Plan | Miss | None:
        if self._reuse and not (self.chosen or history.performed):
            self.chosen = self._reuse.program(self._context.recording, self._context.variables, snapshot.screen)
            self._planner = self._running("shared", self.chosen, "any") if self.chosen else None
        answer = self._planner.plan(goal, snapshot, history) if self._planner else None
        self.is_done = isinstance(answer, Plan) and answer.done
        return answer

    def _own(self) -> ProgramRecording | None:
        """The step's own program, unless its plain moves were recorded for a closer row or device."""
        recording = self._context.recording
        if not (programs := recording.of(ProgramRecording)):
            return None
        screen = self._context.observer.look()
        best = min(programs, key=lambda each: not (each.starts and screen.is_at(each.starts)))
        plain = [each for each in recording.of(ActionRecording) if each.moves and not each.trace]
        return None if plain and recording.distance(plain[0]) < recording.distance(best) else best

    def _running(self, name: PlannerName, program: ProgramRecording, strictness: Strictness) -> Planner:
        from flowtap.planning.programs.planner import ProgramPlanner

        context = self._context
        reader = partial(read_list, context)
        return ProgramPlanner(name, program, context.variables, context.recording.values, reader, strictness)
