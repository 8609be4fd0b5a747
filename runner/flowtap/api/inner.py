"""The agent of a project's own step. What it does is shown as part of that step, and recorded beside its file."""

from collections.abc import Callable
from typing import TypeVar
from weakref import WeakKeyDictionary

from flowtap.api.agent import Agent
from flowtap.api.script import Script
from flowtap.engine.steps.custom import CustomCall
from flowtap.errors import FlowtapError
from flowtap.flow.model import Step
from flowtap.recording.lockfile import lock_path
from flowtap.results import StepResult, status_of_steps
from flowtap.session import Session

T = TypeVar("T")

# Each call of a step runs the same lines again, and must find the same recordings.
_known_steps: WeakKeyDictionary[Session, dict[tuple[object, ...], tuple[Step, ...]]] = WeakKeyDictionary()


class _InnerScript(Script):
    def __init__(self, session: Session, call: CustomCall) -> None:
        file = session.project.files.custom_steps.path
        super().__init__(session, file and lock_path(file), call.step.function.name, shared=True)
        self._call, self._steps = call, _known_steps.setdefault(session, {})

    def _on_session(self, work: Callable[[], T]) -> T:
        return super()._on_session(lambda: self._call.on_session_thread(work))  # type: ignore[no-any-return]

    def _perform(self, step: Step) -> StepResult:
        outer, results = self._call.result, self._session.run_inside(step)
        for each in results:
            outer.rounds += each.rounds
            outer.actions += each.actions
            outer.repairs += each.repairs
            outer.handled += each.handled
            outer.evidence += each.evidence
            outer.notes += [f"{each.kind}: {each.title} ({each.status})", *each.notes]
            outer.needs_model = outer.needs_model or each.needs_model
        status = status_of_steps(results)
        return next((each for each in results if each.failure and each.status == status), results[-1])

    def check(self, result: StepResult, cause: FlowtapError | None) -> StepResult:
        try:
            return super().check(result, cause)
        except FlowtapError as error:
            error.args = (result.failure and result.failure.message,)  # the outer step shows the rest
            raise


class InnerAgent(Agent):
    def __init__(self, session: Session, call: CustomCall) -> None:
        self._script = _InnerScript(session, call)

    def close(self, error: BaseException | None = None) -> None:
        """The flow owns the device."""
