"""Running a project's own step. Its function gets a thread of its own, so that one that hangs can be left behind."""

import inspect
import queue
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path, PurePath
from typing import Any

import msgspec
from msgspec.structs import replace

from flowtap.engine.context import StepContext
from flowtap.engine.step_results import blank_result, failure_of, status_of
from flowtap.errors import CouldNotTell, FlowError, FlowtapError, StepFailed
from flowtap.flow.custom_steps import filled_arguments
from flowtap.flow.model import Custom
from flowtap.results import StepResult
from flowtap.stop import Stop
from flowtap.variables import Variables

_POLL_S = 0.01
_OWN_FOLDER = str(Path(__file__).parents[2])
_Job = tuple[Callable[[], Any], Future[Any]]


class CustomCalls:
    """The custom steps of one session, and the clean-up that they have left."""

    def __init__(self, variables: Variables) -> None:
        self._variables = variables
        self.pending: list[CustomCall] = []
        self.keeps_pending = False  # another session will clean up, as afterAll does for beforeAll
        self.session: object = None  # for the steps' agents

    def run(self, step: Custom, context: StepContext) -> None:
        call = CustomCall(step, context.result)
        try:
            call.run(context, step.function.agent_for(self.session, call) if step.function.asks_for("agent") else None)
        finally:
            self.pending += [call] if call.needs_clean_up else []

    def clean_up(self, on_step: Callable[[StepResult], None]) -> list[StepResult]:
        """Run all clean-up, the latest first, whatever fails."""
        results = []
        while self.pending and not self.keeps_pending:
            call, started = self.pending.pop(), time.monotonic()
            result = replace(blank_result(call.step, self._variables), status="passed", phase="teardown", name=None)
            result.title = f"clean up after {call.step.function.name}"
            try:
                call.clean_up()
            except FlowtapError as error:
                result.status, result.failure = status_of(error), failure_of(error, self._variables.secrets)
            result.duration_ms = round((time.monotonic() - started) * 1000)
            results.append(result)
            on_step(result)
        return results


class CustomCall:
    """One call of a step's function, and later of its clean-up, on one thread."""

    def __init__(self, step: Custom, result: StepResult) -> None:
        self.step, self.result, self._stack = step, result, _CleanUp()
        self._jobs: queue.SimpleQueue[_Job | None] | None = None
        self._requests: queue.SimpleQueue[_Job] = queue.SimpleQueue()
        self._serving: queue.SimpleQueue[_Job | None] | None = None  # the jobs of the thread that may use the agent
        self._thread = threading.local()
        self._abandoned = False

    @property
    def needs_clean_up(self) -> bool:
        return self._stack.used or self._abandoned

    def run(self, context: StepContext, agent: object) -> None:
        function, secrets = self.step.function, context.variables.secrets
        supplied = {
            name: each for name, each in (("agent", agent), ("cleanup", self._stack)) if function.asks_for(name)
        }
        arguments = {**filled_arguments(self.step, context.variables), **supplied}
        try:
            value = self._wait(partial(self._call, arguments), context.stop)
        finally:
            context.observer.expire()  # it may have changed what the app shows
            if not self._stack.used:
                self._end_thread()
        try:
            data = msgspec.json.decode(msgspec.json.encode(value, enc_hook=_plain))
        except (TypeError, ValueError, RecursionError) as error:
            raise FlowError(f"{function.name} must return plain data, such as a dict or a dataclass: {error}") from None
        context.result.data = secrets.conceal_result(self.step.name or function.name, data)

    def clean_up(self) -> None:
        """Undo what the step registered. That is done after a stop too, and has the step's own time limit."""
        try:
            self._wait(self._stack.close, Stop())
        finally:
            self._end_thread()

    def on_session_thread(self, work: Callable[[], Any]) -> Any:
        """Do the agent's work where all other steps run. A function that was left behind is refused."""
        future: Future[Any] = Future()
        self._requests.put((work, future))
        while self._serving is not None and getattr(self._thread, "jobs", self._serving) is self._serving:
            if wait([future], _POLL_S).done:
                return future.result()
        future.cancel()
        raise CouldNotTell(f"the step {self.step.function.name} has ended, so its agent can no longer be used")

    def _call(self, arguments: dict[str, Any]) -> Any:
        value = self.step.function.function(**arguments)
        if inspect.isgenerator(value):  # what follows its yield is clean-up, as in a pytest fixture
            generator = value
            return self._stack.enter_context(contextmanager(lambda: generator)())
        if inspect.iscoroutine(value):
            import asyncio

            return asyncio.run(value)
        return value

    def _wait(self, work: Callable[[], Any], stop: Stop) -> Any:
        if self._jobs is None:
            self._jobs = queue.SimpleQueue()
            threading.Thread(target=self._serve, args=[self._jobs], name=self.step.function.name, daemon=True).start()
        future: Future[Any] = Future()
        name, limit_s = self.step.function.name, self.step.timeout_ms / 1000
        deadline, self._serving = time.monotonic() + limit_s, self._jobs
        self._jobs.put((work, future))
        try:
            while not future.done():
                stop.check()
                if time.monotonic() > deadline:
                    raise CouldNotTell(f"{name} did not return within its timeout of {limit_s:g} s", blame="flow")
                with suppress(queue.Empty):
                    _do(*self._requests.get(timeout=_POLL_S))
        finally:
            self._serving = None
            if not future.done():
                self._abandoned = self.step.function.asks_for("cleanup")
                self._end_thread()
        if error := future.exception():
            raise _as_failure(name, error)
        return future.result()

    def _serve(self, jobs: queue.SimpleQueue[_Job | None]) -> None:
        self._thread.jobs = jobs
        for job in iter(jobs.get, None):
            _do(*job)

    def _end_thread(self) -> None:
        if self._jobs:
            self._jobs.put(None)
        self._jobs = None


class _CleanUp(ExitStack):
    @property
    def used(self) -> bool:
        return bool(self._exit_callbacks)  # type: ignore[attr-defined]


def _do(work: Callable[[], Any], future: Future[Any]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work())
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            future.set_exception(error)


def _plain(value: object) -> str:
    if isinstance(value, PurePath):
        return str(value)
    raise TypeError(f"it gave a {type(value).__name__}")


def _as_failure(name: str, error: BaseException) -> FlowtapError:
    """An AssertionError is the app's failure, and any other exception the flow's. Both keep the user's traceback."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(_OWN_FOLDER)]
    log, last = "".join(report.format()), next(reversed(report.stack), None)
    if isinstance(error, FlowtapError):  # from the agent
        error.log = error.log or log
        return error
    place = f" ({Path(last.filename).name}:{last.lineno})" if last else ""
    if isinstance(error, AssertionError):
        return StepFailed(f"{name}: {str(error) or (last and last.line) or 'an assertion failed'}{place}", log=log)
    return FlowError(f"{name} raised {type(error).__name__}: {error}{place}", log=log)
