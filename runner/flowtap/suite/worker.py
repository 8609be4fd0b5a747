"""One device's share of a suite: beforeAll, attempts at flows, and afterAll."""

import os
import traceback
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from flowtap.actions import SetDevice
from flowtap.device.connection import Connection
from flowtap.engine.step_results import failure_of, status_of
from flowtap.engine.steps.custom import CustomCall, CustomCalls
from flowtap.errors import CouldNotTell, DeviceError, DeviceLost, FlowtapError
from flowtap.flow.model import Do, Flow
from flowtap.project import hook_flow, output_path
from flowtap.redaction import Secrets
from flowtap.report.console import StepListener
from flowtap.results import Attempt, Failure, FlowResult, TaskResult, Usage
from flowtap.session import RunContext, Session
from flowtap.settings import DeviceSettings
from flowtap.suite.midscene import redact_output, write_output
from flowtap.variables import Variables


class _OpenFile(Struct):
    """A file of cases, between its beforeAll and its afterAll."""

    flow: Flow
    session: Session | None = None  # that ran its beforeAll
    is_ready: bool = False


class Worker:
    def __init__(
        self,
        connection: Connection,
        run_context: RunContext,
        on_bad_hook: Callable[[FlowResult], None],
        device: DeviceSettings | None = None,
    ) -> None:
        """`on_bad_hook` gets the result of a beforeAll or afterAll that did not pass."""
        self._device = device or run_context.settings.device
        self.connection, self.serial = connection, connection.serial
        self._run_context, self._on_bad_hook = run_context, on_bad_hook
        self.trouble: DeviceError | None = None  # why the device can no longer be used
        self._before_all: Flow | None = None
        self._clean_up: list[CustomCall] = []  # of beforeAll's custom steps, which lasts until afterAll
        self._file: _OpenFile | None = None
        self.other_usage = Usage()  # of the set-up and tear-down that gave no result

    def set_up(self) -> bool:
        """Connect and run beforeAll. Returns whether the device is ready for flows."""
        self._connect()
        hook = self._before_all = self._own(self._run_context.project.before_all)
        return not self.trouble and (hook is None or self._passes(hook.tasks[0].name, hook))

    def tear_down(self) -> None:
        self.leave_file()
        hook = self._own(self._run_context.project.after_all)
        if hook and not self.trouble and not self._run_context.stop.requested:
            self._passes(hook.tasks[0].name, replace(hook, tasks=(), teardown=hook.tasks[0].steps))
        if self._before_all and self._clean_up:
            calls = CustomCalls(Variables(secrets=self._run_context.secrets()))
            calls.pending = self._clean_up
            task = TaskResult(name="clean-up", line=1, steps=calls.clean_up(lambda result: None))
            if task.status != "passed":
                name, attempt = f"clean-up on {self.serial}", Attempt(status=task.status, tasks=[task])
                self._on_bad_hook(FlowResult(id=name, name=name, file=str(self._before_all.path), attempts=[attempt]))

    def attempt(self, load: Callable[[], Flow], row: int = 0, watch: StepListener | None = None) -> Attempt:
        """Run one attempt, and never raise. After device trouble it reconnects, or else sets `trouble`."""
        return self.recover(self._guarded(lambda: self._attempt(load(), row, watch)))

    def leave_file(self, watch: StepListener | None = None, *, must_pass: bool = True) -> list[TaskResult]:
        """Run the afterAll of the file whose cases ran last. If it passes, returns its steps for the last result."""
        file, self._file = self._file, None
        if file is None or (opener := file.session) is None:
            return []
        try:
            if self.trouble or self._run_context.stop.requested:
                return []
            closing = file.flow.part((), (), file.flow.teardown)
            attempt = self._guarded(lambda: self._run(closing, 0, watch, opener))
            if attempt.device_lost and not must_pass:
                return []
            return _named("afterAll", attempt) if self._file_hook_passes("afterAll", closing, attempt) else []
        finally:
            opener.custom.keeps_pending = False
            opener.close()

    def recover(self, attempt: Attempt) -> Attempt:
        failures = filter(None, [attempt.failure, *(step.failure for step in attempt.steps)])
        if any(failure.blame == "device" for failure in failures) and not self._run_context.stop.requested:
            self.leave_file(must_pass=False)  # what beforeAll did may go with the driver, so it will run again
            self.connection.drop()
            with suppress(FlowtapError):
                self._connect()
                self._set_states_again()
        # Running it again on another device must not hide what the app did wrong on this one.
        attempt.device_lost = (attempt.device_lost or self.trouble is not None) and attempt.status == "unsure"
        return attempt

    def _own(self, hook: Flow | None) -> Flow | None:
        platform = self.connection.address.pool or self._device.platform
        return hook and hook_flow(hook, self._run_context.project, platform)

    def _connect(self) -> None:
        if self.connection.address.pool:  # each flow's own options say how to start it
            return
        try:
            self.connection.driver(self._device)
        except DeviceError as error:
            self.trouble = error

    def _passes(self, name: str, hook: Flow) -> bool:
        attempt = self.attempt(lambda: hook)
        name = f"{name} on {self.serial}"
        result = FlowResult(id=name, name=name, file=str(hook.path), attempts=[attempt])
        if attempt.status != "passed" and not (attempt.device_lost and self.trouble):
            self._on_bad_hook(result)
        else:
            self.other_usage += result.usage
        return attempt.status == "passed"

    def _set_states_again(self) -> None:
        """A driver that closes puts back what beforeAll has set."""
        hook = self._before_all
        own = hook.tasks[0].steps if hook else ()
        steps = tuple(step for step in own if isinstance(step, Do) and isinstance(step.action, SetDevice))
        if hook and steps and not (self.trouble or self.connection.address.pool):
            self._before_all = again = replace(hook, tasks=(replace(hook.tasks[0], steps=steps),))
            if (attempt := self._guarded(lambda: self._run(again, 0, None))).status != "passed":
                self.trouble = DeviceError(f"{self.serial} did not take beforeAll's setDevice again ({attempt.status})")

    def _attempt(self, flow: Flow, row: int, watch: StepListener | None) -> Attempt:
        if self._file and self._file.flow.path != flow.path:
            self.leave_file()
        if flow.whole is None:
            return self._run(flow, row, watch)
        before: list[TaskResult] = []
        if self._file is None:
            self._file = _OpenFile(flow.whole)
            opening = flow.whole.part(flow.whole.setup, (), ())
            attempt = self._guarded(lambda: self._run(opening, 0, watch))
            if attempt.device_lost:
                return attempt  # so that the file is queued for another device
            self._file.is_ready = self._file_hook_passes("beforeAll", opening, attempt)
            before = _named("beforeAll", attempt)
        if not self._file.is_ready:
            return Attempt(status="skipped", notes=["its file's beforeAll did not pass"])
        attempt = self._run(flow, row, watch, self._file.session)
        attempt.tasks[:0] = before
        return attempt

    def _file_hook_passes(self, hook: str, flow: Flow, attempt: Attempt) -> bool:
        if attempt.status != "passed":
            file = Path(os.path.relpath(flow.path, self._run_context.project.folder)).as_posix()
            name = f"{hook} of {file} on {self.serial}"
            self._on_bad_hook(FlowResult(id=name, name=name, file=str(flow.path), attempts=[attempt]))
        return attempt.status == "passed"

    def _run(self, flow: Flow, row: int, watch: StepListener | None, within: Session | None = None) -> Attempt:
        session = Session(self._run_context, self.connection, flow, row=row, within=within)
        secrets, output = session.variables.secrets, output_path(session.project, flow, session.variables)
        if flow is self._before_all:
            session.custom.pending, session.custom.keeps_pending = self._clean_up, True
        elif self._file and flow.whole and not within:  # its beforeAll
            self._file.session, session.custom.keeps_pending = session, True
        elif within and not flow.tasks:  # its afterAll, which cleans up after both
            session.custom.pending, within.custom.pending = within.custom.pending, []
        if watch:
            session.on_progress, session.on_step = watch.on_progress, watch.on_step
        attempt = session.run_flow()
        if output and attempt.output:
            attempt.notes += write_output(output, attempt.output)
            self._run_context.written.add(partial(redact_output, output, secrets))
        return attempt

    def _guarded(self, run: Callable[[], Attempt]) -> Attempt:
        secrets, started = self._run_context.secrets(), datetime.now(UTC).isoformat(timespec="seconds")
        try:
            return run()
        except FlowtapError as error:
            lost = isinstance(error, DeviceLost)
            failure = failure_of(error, secrets)
            return Attempt(status=status_of(error), started_at=started, failure=failure, device_lost=lost)
        except Exception as error:
            return Attempt(status="unsure", started_at=started, failure=own_failure(error, secrets))


def _named(hook: str, attempt: Attempt) -> list[TaskResult]:
    return [TaskResult(name=hook, line=task.line, steps=task.steps) for task in attempt.tasks]


def own_failure(error: Exception, secrets: Secrets) -> Failure:
    """The failure for a bug in flowtap. Its traceback goes to the report, as the log."""
    message = f"flowtap itself failed, which is a bug in flowtap: {type(error).__name__}: {error}"
    return failure_of(CouldNotTell(message, log="".join(traceback.format_exception(error))), secrets)
