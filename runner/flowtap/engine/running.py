"""One attempt at one flow: its set-up, its tasks and its tear-down."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import zip_longest
from typing import Any, Literal

from flowtap.engine.outcomes import blank_result, failure_of, status_of
from flowtap.engine.stepping import Rig, StepRunner
from flowtap.errors import DeviceLost, FlowtapError, Interrupted
from flowtap.flow.model import Call, Check, Flow, Locate, Query, Shell, Step, Task
from flowtap.results import Attempt, StepResult, TaskResult, worst

Phase = Literal["setup", "teardown"]


def run_flow(flow: Flow, rig: Rig) -> Attempt:
    """The app's, the device's and the model's trouble all end up in the attempt. Recordings are saved."""
    started = time.monotonic()
    run = FlowRun(flow, replace(rig, stop=rig.stop.within(rig.settings.limits.flow_s)))
    attempt = run.attempt
    try:
        run.whole(flow)
        run.finish()
    finally:
        run.steps.close()
    if attempt.status == "passed":
        rig.recordings.confirm()
    attempt.notes += rig.recordings.save()
    attempt.duration_ms = round((time.monotonic() - started) * 1000)
    return attempt


class FlowRun:
    """Also runs steps one by one, for a flow that is still being written."""

    def __init__(self, flow: Flow, rig: Rig) -> None:
        self._rig = rig
        self._unnamed = 0
        self.steps = StepRunner(rig, flow.handlers)
        now = datetime.now(UTC).isoformat(timespec="seconds")
        self.attempt = Attempt(status="passed", started_at=now, device=rig.device.info())

    def whole(self, flow: Flow) -> None:
        def hook(name: str, steps: tuple[Step, ...], phase: Phase) -> list[TaskResult]:
            return self._tasks([Task(at=steps[0].at, name=name, steps=steps)], phase, live=True) if steps else []

        tasks = self.attempt.tasks
        tasks += hook("set-up", flow.setup, "setup")
        tasks += self._tasks(flow.tasks, None, live=all(task.status == "passed" for task in tasks))
        self._rig.stop.renew()  # a flow that ran out of time still cleans up
        tasks += hook("tear-down", flow.teardown, "teardown")

    def step(
        self, step: Step, following: Step | None = None, phase: Phase | None = None, *, live: bool = True
    ) -> list[StepResult]:
        """A sub-flow gives a result for each of its steps."""
        if isinstance(step, Call):
            return self._call(step, phase, live)
        result = self.steps.run(step, following) if live else blank_result(step, self._rig.variables)
        result.phase = phase
        if live:
            self._account_for(step, result)
            self._rig.on_step(result)
        return [result]

    def finish(self) -> None:
        attempt = self.attempt
        attempt.status = worst(step.status for step in attempt.steps)
        attempt.app, attempt.device_lost = self.steps.app, isinstance(self.steps.error, DeviceLost)
        if attempt.status == "passed" and attempt.steps:
            try:
                self.steps.watchdog.check()  # the app may have died after the last action
            except FlowtapError as error:
                attempt.status, attempt.failure = status_of(error), failure_of(error, self._rig.variables.secrets)
                attempt.device_lost = isinstance(error, DeviceLost)

    @property
    def _halted(self) -> bool:
        return isinstance(self.steps.error, Interrupted | DeviceLost)

    def _tasks(self, tasks: Sequence[Task], phase: Phase | None, *, live: bool) -> list[TaskResult]:
        """With `live` false, every step is listed as skipped. Tear-down goes on whatever fails."""
        results = []
        for task in tasks:
            results.append(result := TaskResult(name=task.name, line=task.at.line))
            for step, following in zip_longest(task.steps, task.steps[1:]):
                go_on = live and not self._halted and (phase == "teardown" or result.status == "passed")
                result.steps += self.step(step, following, phase, live=go_on)
            live = live and (result.status == "passed" or task.continue_on_error)
        return results

    def _call(self, call: Call, phase: Phase | None, live: bool) -> list[StepResult]:
        variables = self._rig.variables
        outer = variables.inputs
        try:
            inputs = {name: variables.fill(template) for name, template in call.inputs.items()} if live else {}
        except FlowtapError as error:
            result = blank_result(call, variables)
            result.phase = phase
            result.status, result.failure = status_of(error), failure_of(error, variables.secrets)
            self._account_for(call, result)
            self._rig.on_step(result)
            return [result]
        variables.inputs = {**outer, **{name: variables.secrets.conceal(name, text) for name, text in inputs.items()}}
        tasks = self._tasks(call.flow.tasks, phase, live=live)
        variables.inputs = {name: outer[name] for name in outer if name in variables.inputs}  # unless a result took it
        return [step for task in tasks for step in task.steps]

    def _account_for(self, step: Step, result: StepResult) -> None:
        recordings = self._rig.recordings
        if result.status != "passed":
            recordings.discard()
        elif isinstance(step, Check):
            recordings.confirm()
        if isinstance(step, Check) and step.wait_ms is None and result.status in ("passed", "failed"):
            self._store(result.name, _verdict(step, result))
        elif isinstance(step, Query | Locate | Shell) and result.status == "passed":
            secrets = self._rig.variables.secrets
            if result.name and type(result.data) in (str, int) and secrets.is_secret(result.name):
                result.data = secrets.conceal(result.name, str(result.data).strip())
            # A command's output ends with a newline, which nobody means to type.
            self._store(result.name, result.data, result.data.rstrip("\r\n") if isinstance(step, Shell) else None)

    def _store(self, name: str | None, value: Any, as_variable: Any = None) -> None:
        self.attempt.output[name or str(self._unnamed)] = value
        if name:
            self._rig.variables.store(name, value if as_variable is None else as_variable)
        else:
            self._unnamed += 1


def _verdict(step: Check, result: StepResult) -> dict[str, Any]:
    """In the form of Midscene's results."""
    if result.failure is None:
        return {"pass": True, "thought": "; ".join(result.evidence)}
    reason = result.failure.message
    return {
        "pass": False,
        "thought": reason,
        "message": f"Assertion failed: {step.message or result.title}\nReason: {reason}",
    }
