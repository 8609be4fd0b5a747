"""Running steps on one device. Suites, `do`, the playground, tests and benchmarks all go through a `Session`.

with Session.open(RunContext(load_project()), lock=Path("cart.lock")) as session:
    result = session.run(step)
    attempt = session.finish()
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any, Literal

from msgspec.structs import replace

from flowtap.device.connection import Address, Connection
from flowtap.driver import Driver
from flowtap.engine.blocks import Blocks, Runner
from flowtap.engine.early_secrets import learn_passwords
from flowtap.engine.opening import OpeningLaunch
from flowtap.engine.secret_steps import redact_result
from flowtap.engine.step_results import blank_result, failure_of, status_of, tested_nothing
from flowtap.engine.step_runner import StepRunner
from flowtap.errors import DeviceLost, FlowtapError, Interrupted
from flowtap.flow import model
from flowtap.flow.model import Assert, Block, Call, Flow, Shell, Step, Task, nested
from flowtap.planning.reuse import Reuse
from flowtap.project import blank_flow, settings_for
from flowtap.results import Attempt, Failure, Status, StepResult, TaskResult, status_of_steps, worst
from flowtap.run_context import RunContext
from flowtap.screen import Screen

__all__ = ["RunContext", "Session"]

Phase = Literal["setup", "teardown"]


class Session:
    """One attempt at a flow, or any series of single steps. Whatever goes wrong in a step ends up in its result."""

    def __init__(
        self,
        run: RunContext,
        connection: Connection,
        flow: Flow | None = None,
        *,
        row: int = 0,
        lock: Path | None = None,
        within: "Session | None" = None,
    ) -> None:
        """Connect, if need be. Steps from outside `flow` are recorded in `lock`. Raises FlowError or DeviceError.

        A session `within` another starts from that one's page and results, as a case does from its file's beforeAll.
        """
        self.project, self.stop = run.project, run.stop.fork()
        self._written, self._first_written = run.written, len(run.written)
        self.flow = flow = flow or blank_flow(run.project)
        settings = run.adjust(settings_for(run.project, flow, run.variables(flow, connection.serial, row)))
        self.recordings = run.recordings(flow, settings.mode, row, lock)
        driver = connection.driver(settings.device, afresh=within is None)
        # Only now is the device's date known, which a row or the context may use.
        self.variables = run.variables(flow, connection.serial, row, run.sources(flow, row, driver))
        if within:
            self.variables.results, self.variables.secrets = dict(within.variables.results), within.variables.secrets
        self.settings = settings = run.adjust(settings_for(run.project, flow, self.variables))
        learn_passwords(flow, self.variables)
        self._seed = run.seed
        self.models = run.models.client(self.stop, driver.platform, settings)
        reuses = settings.reuse and settings.mode == "auto"
        self._runner = StepRunner(
            *(driver, settings, self.variables, self.models, self.recordings, self.stop),
            flow=flow,
            assets=run.assets,
            written=run.written,
            reuse=Reuse(flow.path, run.project.path) if reuses else None,
            review=run.review,
        )
        self.custom = self._runner.custom
        self.custom.session = self
        self._blocks = Blocks(self.variables)
        self._opening = OpeningLaunch(flow, self._runner, driver, self.recordings, self.variables, self.stop)
        self.driver: Driver = self._runner.device  # it never shows a secret
        self.on_progress: Callable[[StepResult], None] = lambda result: None  # a step has begun, or has a new round
        self.on_step: Callable[[StepResult], None] = lambda result: None  # a step has ended
        now = datetime.now(UTC).isoformat(timespec="seconds")
        self._attempt = Attempt(status="passed", started_at=now, device=driver.info())
        self._started, self._unnamed = time.monotonic(), 0

    @classmethod
    @contextmanager
    def open(
        cls,
        run: RunContext,
        address: Address | None = None,
        flow: Flow | None = None,
        *,
        lock: Path | None = None,
        on_wait: Callable[[str], None] = lambda message: None,
    ) -> Iterator["Session"]:
        """A session with a device to itself: the one at `address`, or else the one that the settings name."""
        address = (address or Address.of(run.settings.device)).resolved(run.settings.device, run.stop)
        with closing(Connection(address, run.stop)) as connection:
            connection.claim(on_wait)
            with closing(cls(run, connection, flow, lock=lock)) as session:
                yield session

    @property
    def error(self) -> FlowtapError | None:
        """Why the last step did not pass."""
        return self._runner.error

    @property
    def last_screen(self) -> Screen | None:
        return self._runner.observer.last

    def screen(self) -> Screen:
        """Read the screen, once it has loaded and is still."""
        self._runner.observer.expire()
        return self._runner.observer.loaded()

    def run(self, step: Step, phase: Phase | None = None, *, watching_launch: bool = False) -> StepResult:
        """Run one step. For a sub-flow, the result is that of its first step that did not pass, or of its last.

        With `watching_launch`, an app that the first launch leaves on the wrong screen is restarted, as in a flow.
        """
        self._runner.error = None
        if watching_launch:
            self._opening.expect(step)
        self._include_subflows(step)
        results = self._step(step, None, phase, live=True) or [
            replace(blank_result(step, self.variables), status="passed")
        ]
        if not self._attempt.tasks:
            self._attempt.tasks.append(TaskResult(name="steps", line=step.at.line))
        self._attempt.tasks[-1].steps += results
        self._redact()
        return next((result for result in results if result.failure), results[-1])

    def run_inside(self, step: Step) -> list[StepResult]:
        """Run a step for the custom step that is running. No listener hears of it, and the attempt does not list it."""
        listeners, self.on_step, self.on_progress = (self.on_step, self.on_progress), _ignore, _ignore
        try:
            self._include_subflows(step)
            return self._step(step, None, None, live=True)
        finally:
            self.on_step, self.on_progress = listeners

    def run_flow(self) -> Attempt:
        """Run the flow's set-up, tasks and tear-down, and finish."""

        def hook(name: str, steps: tuple[Step, ...], phase: Phase) -> list[TaskResult]:
            return self._tasks([Task(at=steps[0].at, name=name, steps=steps)], phase, live=True) if steps else []

        flow, tasks = self.flow, self._attempt.tasks
        with closing(self):
            self.stop.set_limit(self.settings.limits.flow_s)
            tasks += hook("set-up", flow.setup, "setup")
            tasks += self._tasks(flow.tasks, None, live=all(task.status == "passed" for task in tasks))
            self.stop.set_limit(self.settings.limits.flow_s)  # a flow that ran out of time still cleans up
            tasks += hook("tear-down", flow.teardown, "teardown")
            if not flow.is_hook and tested_nothing(self._attempt):
                self._attempt.failure = Failure(blame="flow", message="no step of its tasks ran, so it tested nothing")
            return self.finish()

    def finish(self, status: Status | None = None, failure: Failure | None = None) -> Attempt:
        """Give the verdict on all the steps that ran, and save their recordings.

        A caller that judges its own steps gives its `status`, and any `failure` that is no step's.
        """
        attempt = self._attempt
        if cleaned := self.custom.clean_up(self.on_step):
            attempt.tasks.append(TaskResult(name="clean-up", line=cleaned[0].line, steps=cleaned))
        attempt.status = "unsure" if attempt.failure else worst(task.status for task in attempt.tasks)
        if status:
            hooks = (step.status for step in attempt.steps if step.phase and step.failure)
            attempt.status, attempt.failure = worst([status, *hooks]), failure
        attempt.app, attempt.device_lost = self._runner.app, isinstance(self.error, DeviceLost)
        if attempt.status == "passed" and attempt.steps:
            try:
                self._runner.watchdog.check()  # the app may have died after the last action
            except FlowtapError as error:
                attempt.status, attempt.failure = status_of(error), failure_of(error, self.variables.secrets)
                attempt.device_lost = isinstance(error, DeviceLost)
        if attempt.status == "passed":
            self.recordings.confirm()
        if trouble := self._restore_device():
            attempt.status = worst([attempt.status, "unsure"])
            attempt.failure = attempt.failure or failure_of(trouble, self.variables.secrets)
        if self.variables.generated:
            attempt.notes.append(f"Values were generated from the seed {self._seed}: --seed {self._seed} repeats them.")
        version = self._redact()
        attempt.notes += self.recordings.save()
        if self.recordings.has_new:
            recordings, secrets = self.recordings, self.variables.secrets
            self._written.add(lambda: recordings.redact(secrets) and recordings.save(), version)
        self._written.sweep(self._first_written)
        attempt.duration_ms = round((time.monotonic() - self._started) * 1000)
        return attempt

    def close(self) -> None:
        """Clean up after custom steps, and put the device's state back. The connection stays open."""
        self.custom.clean_up(self.on_step)
        self._restore_device()

    def _restore_device(self) -> FlowtapError | None:
        self._runner.close()  # the last screenshots show the state that the steps saw
        return None if self.custom.keeps_pending else self._runner.control.restore()  # a beforeAll's states last

    def _include_subflows(self, step: Step) -> None:
        for each in nested([step]):
            if isinstance(each, Call):
                self.recordings.include(each.flow)

    def _redact(self) -> int:
        """Take secrets out of the earlier steps' results and recordings. Returns the version of those known."""
        secrets = self.variables.secrets
        version = secrets.shared.version
        if secrets:
            redact_result(self._attempt, secrets)
            self.recordings.redact(secrets)
        return version

    def _tasks(self, tasks: Sequence[Task], phase: Phase | None, *, live: bool) -> list[TaskResult]:
        """Run tasks in order, or with `live` false list their steps as skipped. Tear-down goes on whatever fails."""
        results = []
        for task in tasks:
            result = TaskResult(name=task.name, line=task.at.line, steps=self._steps("setup", task.setup, live))
            result.steps += self._steps(phase, task.steps, live and result.status == "passed")
            result.steps += self._steps("teardown", task.teardown, live)
            results.append(result)
            live = live and (result.status == "passed" or task.continue_on_error)
        return results

    def _steps(self, phase: Phase | None, steps: Sequence[Step], live: bool) -> list[StepResult]:
        results: list[StepResult] = []
        for step, following in zip_longest(steps, steps[1:]):
            live = live and not isinstance(self.error, Interrupted | DeviceLost)
            with self.stop.limited(step.limit_ms / 1000):
                results += (done := self._step(step, following, phase, live=live))
            live = live and (phase == "teardown" or step.continues or status_of_steps(done) == "passed")
        return results

    def _step(self, step: Step, following: Step | None, phase: Phase | None, *, live: bool) -> list[StepResult]:
        if isinstance(step, Block):
            runner = Runner(partial(self._steps, phase), partial(self._end_unrun, phase))
            return self._blocks.run(step, runner) if live else self._steps(phase, step.steps, live)
        if isinstance(step, Call):
            return self._call(step, phase, live=live)
        result = self._opening.run(step, following, self.on_progress) if live else blank_result(step, self.variables)
        result.phase = phase
        return [self._ended(step, result) if live else result]

    def _call(self, call: Call, phase: Phase | None, *, live: bool) -> list[StepResult]:
        variables, outer = self.variables, self.variables.inputs
        try:
            inputs = {name: variables.fill(template) for name, template in call.inputs.items()} if live else {}
        except FlowtapError as error:
            return [self._end_unrun(phase, call, blank_result(call, variables), error)]
        variables.inputs = {**outer, **{name: variables.secrets.conceal(name, text) for name, text in inputs.items()}}
        self.recordings.calls.append(call)
        tasks = self._tasks(call.flow.tasks, phase, live=live)
        self.recordings.calls.pop()
        variables.inputs = {name: outer[name] for name in outer if name in variables.inputs}  # unless a result took it
        return [step for task in tasks for step in task.steps]

    def _end_unrun(self, phase: Phase | None, step: Step, result: StepResult, error: FlowtapError | None) -> StepResult:
        """Finish the result of a step that the step runner did not run, such as a block."""
        result.phase, self._runner.error = phase, error
        if error:
            result.status, result.failure = status_of(error), failure_of(error, self.variables.secrets)
        return self._ended(step, result)

    def _ended(self, step: Step, result: StepResult) -> StepResult:
        """Keep or drop what was recorded so far, store the step's value, and tell the listener."""
        is_check = isinstance(step, Assert) and not isinstance(step, model.ScreenCondition)
        if status_of_steps([result]) != "passed":
            self.recordings.discard(undecided=is_check and result.status == "unsure")
        elif is_check:
            self.recordings.confirm()
        if isinstance(step, Assert) and is_check and step.wait_ms is None and result.status in ("passed", "failed"):
            self._store(result.name, _midscene_verdict(step, result))
        elif isinstance(step, model.Answering) and result.status == "passed":
            # A command's output ends with a newline, which nobody means to type.
            self._store(result.name, result.data, result.data.rstrip("\r\n") if isinstance(step, Shell) else None)
        self._written.sweep(self._first_written)
        self.on_step(result)
        return result

    def _store(self, name: str | None, value: Any, as_variable: Any = None) -> None:
        self._attempt.output[name or str(self._unnamed)] = value
        if name:
            self.variables.store(name, value if as_variable is None else as_variable)
        else:
            self._unnamed += 1


def _ignore(result: StepResult) -> None:
    pass


def _midscene_verdict(step: Assert, result: StepResult) -> dict[str, Any]:
    if result.failure is None:
        return {"pass": True, "thought": "; ".join(result.evidence)}
    message = f"Assertion failed: {step.message or result.title}\nReason: {result.failure.message}"
    return {"pass": False, "thought": result.failure.message, "message": message}
