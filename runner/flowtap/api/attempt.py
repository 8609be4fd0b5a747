"""One agent's attempt, from the project's set-up to its result in the report."""

import traceback
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from flowtap.api.script import Script, error_for
from flowtap.cli.host import Host
from flowtap.device.connection import Address
from flowtap.device.registry import PLATFORMS
from flowtap.engine.step_results import failure_of, status_of
from flowtap.errors import CouldNotTell, DeviceLost, FlowError, FlowtapError, Interrupted, StepFailed
from flowtap.project import Project, blank_flow, settings_for
from flowtap.results import Attempt, FlowResult
from flowtap.session import Session


@dataclass(frozen=True, kw_only=True)
class Test:
    """What an agent runs as: a test, or a block of a program."""

    __test__ = False  # to pytest

    result: FlowResult  # with no attempt yet
    lock: Path | None
    entries: str = ""  # whose entries in the lock file are its own
    row: int = 0
    is_whole: bool = False  # no other test or block runs steps under these entries
    variables: Mapping[str, object] = field(default_factory=dict)
    page: object = None  # the user's own, in Playwright
    opens: bool = True  # whether the project's web address is opened


class AgentAttempt:
    def __init__(self, host: Host, project: Project, test: Test) -> None:
        """Connect, and run the project's set-up. If that fails, the result is added and the error raised."""
        self._host, self._test = host, test
        try:
            flow = replace(blank_flow(project), path=Path(test.result.file).absolute())
            if not test.opens and PLATFORMS[flow.platform].must_open:
                flow = replace(flow, setup=flow.setup[1:])
            self._worker = host.worker_for(Address.of(settings_for(project, flow).device))
            self._worker.leave_file()
            with host.using(project, **({} if test.page is None else {"page": test.page})):
                self._session = session = Session(host.run, self._worker.connection, flow)
        except FlowtapError as error:
            failure = failure_of(error, host.run.secrets())
            self._add(Attempt(status=status_of(error), failure=failure))
            raise error_for(status_of(error), failure, error) from None
        session.recordings.row, secrets = test.row, session.variables.secrets
        session.variables.inputs |= {name: secrets.conceal_result(name, each) for name, each in test.variables.items()}
        self.writes = session.settings.mode in ("auto", "record")
        self.script = Script(session, test.lock, test.entries)
        session.on_step = self.script.note
        try:
            for step in flow.setup:
                self.script.check(session.run(step, "setup", watching_launch=True), session.error)
        except BaseException as error:
            self.end(error)
            raise

    def end(self, error: BaseException | None, *, reported: bool = True) -> FlowtapError | None:
        """Tear down and add the result. `error` is what ended the user's code. Returns what went wrong after that.

        The user's code has the last word on its own steps, since it may expect one to fail.
        """
        session, self.script.is_closed = self._session, True
        is_shown = self.script.settle(error)  # by its step
        outcome = None if error is None else _as_failure(error)
        if isinstance(outcome, Interrupted):
            self._host.stop.request()
        for step in session.flow.teardown:
            if not isinstance(outcome, Interrupted) and not isinstance(session.error, DeviceLost):
                session.run(step, "teardown")
        failure = None if outcome is None or is_shown else failure_of(outcome, session.variables.secrets)
        if outcome is None and self._test.is_whole:
            session.recordings.prune(self._test.lock, self._test.entries)
        attempt = session.finish(status_of(outcome) if outcome else "passed", failure)
        self._worker.recover(attempt)
        if self._test.page is not None:
            self._worker.connection.drop()  # while the user's browser is still there
        if reported:
            self._add(attempt)
        if error or attempt.status == "passed":
            return None
        late = attempt.failure or next(step.failure for step in attempt.steps if step.phase and step.failure)
        return error_for(attempt.status, late)

    def _add(self, attempt: Attempt) -> None:
        result, secrets = self._test.result, self._host.run.secrets()
        result.attempts.append(attempt)
        if (shown := secrets.redact(result.id)) != result.id:  # a test is named after its parameters
            result.id, result.name = f"{shown} {self._test.row}", secrets.redact(result.name)
            result.rerun = ""
        self._host.add(result)


def _as_failure(error: BaseException) -> FlowtapError:
    if isinstance(error, FlowtapError):
        return error
    if isinstance(error, KeyboardInterrupt):
        return Interrupted("stopped")
    log = "".join(traceback.format_exception(error, limit=-5))
    # pytest.fail and pytest.raises end a test with an exception of their own, which is no AssertionError.
    if isinstance(error, AssertionError) or type(error).__name__ == "Failed":
        return StepFailed(str(error) or "an assertion failed", log=log)
    kind = FlowError if isinstance(error, Exception) else CouldNotTell
    return kind(f"{type(error).__name__}: {error}", log=log)
