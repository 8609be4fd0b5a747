"""The playground's device: a session for single steps, and whole runs that start as a replay does."""

import copy
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import replace
from functools import partial

from flowtap.actions import Launch, Terminate
from flowtap.authoring.draft import Draft
from flowtap.authoring.draft_steps import actions_of, steps_in
from flowtap.device.connection import Connection
from flowtap.driver import Driver
from flowtap.errors import CouldNotTell, DeviceError, FlowtapError, Interrupted, StepFailed
from flowtap.flow.model import Call, Flow, Step
from flowtap.llm import Models
from flowtap.project import hook_flow
from flowtap.recording.store import RecordingStore
from flowtap.results import Attempt, StepResult
from flowtap.session import RunContext, Session
from flowtap.settings import DeviceSettings, Settings
from flowtap.stop import Stop
from flowtap.variables import map_texts

Connect = Callable[[], AbstractContextManager[Connection]]


class _UnsavedStore(RecordingStore):
    """Only Save writes a lock file."""

    def save(self) -> list[str]:
        return []


class _SameDriver(Connection):
    """A connection that gives a new session the driver as it is. Making it ready for a flow closes a web page."""

    def __init__(self, connection: Connection, stop: Stop) -> None:
        super().__init__(connection.address, stop)
        self._connection = connection
        self.kept: tuple[DeviceSettings, Driver] | None = None

    def driver(self, settings: DeviceSettings, *, afresh: bool = True) -> Driver:
        if self.kept is None or self.kept[0] != settings:
            self.kept = None
            self.kept = settings, self._connection.driver(settings)
        return self.kept[1]


class Runs:
    def __init__(self, run: RunContext, connect: Connect) -> None:
        """Raises FlowError or DeviceError if there is no device to begin with."""
        self._run, self._connect, self._held = run, connect, ExitStack()
        run.recordings = _UnsavedStore
        self.steady = threading.RLock()  # while this is held, the driver stays connected
        self._connection: _SameDriver | None = None
        self._usable = True  # whether the draft's session has an open driver
        try:
            self.draft = Draft(Session(run, self._connected()))
            if self.draft.opens_itself:  # or there is nothing to click on
                self.draft.set_up()
        except BaseException:
            self._held.close()
            raise

    @property
    def driver(self) -> Driver:
        if not self._usable:
            raise DeviceError("the device is not connected; run a step to try again")
        return self.draft.session.driver

    def close(self) -> None:
        self._held.close()

    def use(self, flow: Flow) -> None:
        """Have single steps run under this flow's options, with the values that earlier steps have read."""
        old = self.draft.session
        if not self._usable or (old.flow.path, old.flow.options) != (flow.path, flow.options):
            self._carry_on(flow)

    def run_whole(self, flow: Flow, *, proving: bool) -> None:
        """Run the draft's flow from a fresh start. With `proving`, replay every row from the lock files alone."""
        draft, run = self.draft, self._without_model() if proving else self._run
        try:
            for row in range(1, len(flow.rows) + 1 if proving else 2) or [1]:
                for each in draft.all_steps:
                    each.result = None
                self._start_afresh(run, flow)
                session = self._switch(run, flow, row)
                if not proving:
                    draft.lend_recordings(flow, session.recordings)
                where = f"row {row}: " if flow.rows[1:] else ""
                _require_passed(self._followed(session, keeping=not proving), where)
        finally:
            if self._usable:  # a session that has run a flow is finished
                self._carry_on(flow)

    def _carry_on(self, flow: Flow) -> None:
        old, new = self.draft.session.variables, self._switch(self._run, flow, 1).variables
        for name, value in old.results.items():
            new.store(name, map_texts(map_texts(value, old.secrets.reveal), partial(new.secrets.conceal, name)))

    def _connected(self) -> _SameDriver:
        self._connection = self._connection or _SameDriver(self._held.enter_context(self._connect()), self._run.stop)
        return self._connection

    def _switch(self, run: RunContext, flow: Flow, row: int) -> Session:
        with self.steady:
            try:
                session = Session(run, self._connected(), flow, row=row if flow.rows else 0)
            except (DeviceError, Interrupted):
                self._usable = False
                raise
            self.draft.attach(session)
            self._usable = True
        return session

    def _start_afresh(self, run: RunContext, flow: Flow) -> None:
        """A replay gets a new virtual device, browser or driver. On another device, it finds the app stopped."""
        if self._connected().address.private:
            with self.steady:
                self._usable, self._connection = False, None
                self._held.close()
        elif app := _opening_app(flow):
            session = self._switch(run, flow, 1)
            with suppress(StepFailed):  # the launch will say what is wrong
                session.driver.manage(Terminate(session.variables.fill(app)))
        self.draft.restarted()
        if hook := run.project.before_all and hook_flow(run.project.before_all, run.project, flow.platform):
            _require_passed(self._switch(run, hook, 0).run_flow(), "beforeAll: ")
            self._connected().kept = None

    def _followed(self, session: Session, *, keeping: bool) -> Attempt:
        """Run the session's flow, and give each result to the draft's step that it belongs to."""
        draft = self.draft
        owners = {id(step): each for each in draft.all_steps for step in each.steps}
        ahead = deque((owners.get(id(top)), step) for top in steps_in(session.flow) for step in _written_out([top]))

        def on_progress(result: StepResult) -> None:
            places = [(str(step.at.file), step.at.line) for _, step in ahead]
            if (result.file, result.line) in places:
                for _ in range(places.index((result.file, result.line))):
                    ahead.popleft()
                if (each := ahead[0][0]) and each.result is None and session.last_screen:
                    each.before = session.last_screen.fingerprint
                draft.running = each
            draft.progress(result)

        def on_step(result: StepResult) -> None:
            on_progress(result)
            each, step = ahead.popleft() if ahead else (None, None)
            if each and (result.status != "passed" or not ahead or ahead[0][0] is not each):
                draft.ended(each, keeping=keeping)
            elif step and not each and result.phase == "teardown":
                draft.strayed()
            session.recordings.confirm()
            draft.running = None

        session.on_progress, session.on_step = on_progress, on_step
        try:
            return session.run_flow()
        finally:
            draft.running = None

    def _without_model(self) -> RunContext:
        def replaying(settings: Settings) -> Settings:
            return replace(self._run.adjust(settings), mode="replay", judge=False, model=None, role_models={})

        run = copy.copy(self._run)  # which shares the secrets that are known by now
        run.adjust, run.settings = replaying, replaying(run.settings)
        run.models = Models(run.settings)
        return run


def _written_out(steps: Sequence[Step]) -> Iterator[Step]:
    for step in steps:
        yield from _written_out(steps_in(step.flow)) if isinstance(step, Call) else [step]


def _opening_app(flow: Flow) -> str | None:
    actions = (action for step in _written_out(steps_in(flow)) for action in actions_of(step))
    first = next((action for action in actions if isinstance(action, Launch)), None)
    return first.app if first and ":" not in first.app.partition("${")[0] else None


def _require_passed(attempt: Attempt, where: str) -> None:
    failing = next((step for step in attempt.steps if step.failure), None)
    if failure := failing.failure if failing else attempt.failure:
        errors: dict[str, type[FlowtapError]] = {"failed": StepFailed, "interrupted": Interrupted}
        step = f"{failing.title}: " if failing and failing.phase else ""
        raise errors.get(attempt.status, CouldNotTell)(f"{where}{step}{failure.message}")
