"""The playground's commands. Its state lives here, so a closed tab loses nothing. One job runs at a time."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from flowtap.assertions.from_rules import assertion_for
from flowtap.authoring.draft import Draft, DraftStep, flow_text, from_source, without_subflows
from flowtap.authoring.draft_file import replay_advice, save
from flowtap.authoring.manager import Manager
from flowtap.authoring.playground.files import flow_file, kept_head
from flowtap.engine.step_results import status_of
from flowtap.errors import FlowError, FlowtapError
from flowtap.flow.model import Act, Call
from flowtap.planning.rules import actions_for, branches_for
from flowtap.project import load_flow
from flowtap.recording.store import RecordingStore
from flowtap.results import Status


@dataclass
class Activity:
    """The last thing that was asked for, and what came of it."""

    asked: str
    status: Status | None = None  # None while it runs
    message: str = ""
    notes: list[str] = field(default_factory=list)
    answers: dict[str, Any] = field(default_factory=dict)


class Controller:
    def __init__(self, draft: Draft, stopping: threading.Event) -> None:
        """`stopping` is the event behind the session's Stop. It is cleared after each job."""
        self.draft, self._stopping = draft, stopping
        self.root = draft.project.folder
        self.activity: Activity | None = None
        self.manager: Manager | None = None
        self.on_change: Callable[[], None] = lambda: None
        self.file = ""
        self._name = ""  # of the task: the first request that was met
        self._saved: list[str] = []
        self._lock = threading.Lock()
        self._job: threading.Thread | None = None
        draft.on_progress = lambda: self.on_change()

    @property
    def busy(self) -> bool:
        return self._job is not None

    @property
    def unsaved(self) -> str:
        """The draft as a flow if it has unsaved changes, or else ""."""
        steps = list(self.draft.steps)
        return flow_text(self._name or "draft", steps) if steps and [s.text for s in steps] != self._saved else ""

    @property
    def has_manager(self) -> bool:
        return self.draft.session.models.available("manager")

    def submit(self, text: str) -> None:
        """Run the text as one step if rules or the flow format understand it, and else as a request."""
        with self._idle():
            text = self.draft.concealed(text.strip())
            steps = self._parsed(text)
            if self.has_manager and _is_in_words(steps, text) and not (actions_for(text) or branches_for(text)):
                manager = Manager(self.draft, text, keeping=True, on_thought=self._think)
                self._start(text, lambda activity: self._fulfil(manager, activity))
            else:
                self._start(text, lambda _: self._add(steps))

    def rerun(self, step_id: int | None) -> None:
        """Run one step again on the screen as it is, or with None the whole draft."""
        with self._idle():
            steps = list(self.draft.steps) if step_id is None else [self._step(step_id)]

            def run(_: Activity) -> None:
                if step_id is None:
                    for each in steps:
                        each.result = None
                    self.draft.set_up()
                self._require(all(map(self.draft.run, steps)))

            self._start("Run the whole flow" if step_id is None else steps[0].text, run)

    def reword(self, step_id: int, text: str) -> None:
        with self._idle():
            steps, old = self.draft.steps, self._step(step_id)
            new = self._parsed(self.draft.concealed(text.strip()))
            if [each.text for each in new] != [old.text]:
                steps[steps.index(old) : steps.index(old) + 1] = new

    def drop(self, step_id: int | None) -> None:
        """Remove one step, or with None all of them."""
        with self._idle():
            if step_id is None:
                self.draft.steps.clear()
                self.file, self._name = "", ""
            else:
                self.draft.steps.remove(self._step(step_id))
            self.activity = None

    def save(self, name: str, *, overwrite: bool) -> None:
        with self._idle():
            path, steps, project = flow_file(self.root, name), self.draft.steps, self.draft.project
            head = kept_head(path, project)
            notes = save(steps, self._name or path.stem, path, project, overwrite=overwrite, head=head)
            self.file, self._saved = name, [each.text for each in steps]
            self.activity = Activity(f"Saved {name}", "passed", replay_advice(path, project), notes)

    def open(self, name: str) -> None:
        """Load a flow's steps and their recordings as the draft."""
        with self._idle():
            path, project = flow_file(self.root, name), without_subflows(self.draft.project)
            flow = load_flow(path, project)
            recordings, steps = RecordingStore(flow, "replay"), []
            for step in (*flow.setup, *(step for task in flow.tasks for step in task.steps)):
                if not isinstance(step, Call):  # the project's set-up runs by itself
                    steps.append(each := from_source(step, self.draft.session.flow.path, project))
                    each.variants = recordings.variants(step)
                    self.draft.concealed(each.text)
            self.draft.steps[:], self._saved = steps, [each.text for each in steps]
            self._name = flow.tasks[0].name if flow.tasks else ""
            self.file, self.activity = name, Activity(f"Opened {name}", "passed")
            try:
                kept_head(path, project)
            except FlowError as error:
                self.file, self.activity.message = (
                    "",
                    f"Only its steps were taken, and its options do not apply. {error}.",
                )

    def stop(self) -> None:
        with self._lock:
            if self._job:
                self._stopping.set()

    def close(self) -> None:
        self.stop()
        if job := self._job:
            job.join()

    @contextmanager
    def _idle(self) -> Iterator[None]:
        with self._lock:
            if self._job:
                raise FlowError("something is still running. Wait for it, or stop it")
            yield
        self.on_change()

    def _start(self, asked: str, work: Callable[[Activity], None]) -> None:
        activity = self.activity = Activity(asked)

        def run() -> None:
            status: Status = "unsure"
            try:
                work(activity)
                status = "passed"
            except FlowtapError as error:
                status, activity.message = status_of(error), self.draft.session.variables.secrets.redact(str(error))
            finally:
                with self._lock:
                    self._stopping.clear()
                    self._job, self.manager, activity.status = None, None, status
                self.on_change()

        self._job = threading.Thread(target=run, name="playground job", daemon=True)
        self._job.start()

    def _fulfil(self, manager: Manager, activity: Activity) -> None:
        self.manager = manager
        try:
            activity.notes = manager.fulfil()
        finally:
            activity.answers = manager.answers
        activity.message, self._name = "", self._name or manager.request

    def _think(self, thought: str) -> None:
        if self.activity:
            self.activity.message = thought
        self.on_change()

    def _add(self, steps: list[DraftStep]) -> None:
        self.draft.begin(steps[0], afresh=False)
        self._require(self.draft.add(steps))

    def _require(self, passed: bool) -> None:
        if not passed and (error := self.draft.session.error):
            raise error

    def _parsed(self, text: str) -> list[DraftStep]:
        steps = self.draft.parse(text)
        if not steps:
            raise FlowError("that is no step")
        is_claim = _is_in_words(steps, text) and not actions_for(text) and assertion_for(text)
        return self.draft.parse({"aiAssert": text}) if is_claim else steps

    def _step(self, step_id: int) -> DraftStep:
        step = next((each for each in self.draft.steps if each.id == step_id), None)
        if step is None:
            raise FlowError("that step is no longer in the flow")
        return step


def _is_in_words(steps: list[DraftStep], text: str) -> bool:
    """Whether the text was not YAML, and so was taken whole as a goal."""
    return isinstance(steps[0].step, Act) and steps[0].step.goal == text
