"""The playground's commands. Its state lives here, so a closed tab loses nothing. One job runs at a time."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from flowtap.authoring.draft_file import replay_advice
from flowtap.authoring.draft_steps import DraftStep
from flowtap.authoring.flow_files import flow_file
from flowtap.authoring.manager import Manager
from flowtap.authoring.playground.offers import Suggestion, alternatives_to
from flowtap.authoring.playground.open_flow import OpenFlow
from flowtap.authoring.playground.runs import Runs
from flowtap.authoring.playground.typed_text import reworded, typed_steps
from flowtap.engine.step_results import status_of
from flowtap.errors import FlowError, FlowtapError, NeedsModel
from flowtap.flow.model import Act
from flowtap.formatting import relative
from flowtap.planning.rules import actions_for, branches_for
from flowtap.results import Status


@dataclass
class Activity:
    """The last thing that was asked for, and what came of it."""

    asked: str
    status: Status | None = None  # None while it runs
    message: str = ""
    notes: list[str] = field(default_factory=list)
    answers: dict[str, Any] = field(default_factory=dict)
    alternatives: list[Suggestion] = field(default_factory=list)
    again: "_Work | None" = None


_Work = Callable[[Activity], None]


class Controller:
    def __init__(self, runs: Runs, stopping: threading.Event) -> None:
        """`stopping` is the event behind the sessions' Stop. It is cleared after each job."""
        self.runs, self.draft, self._stopping = runs, runs.draft, stopping
        self.root, self.flow = self.draft.project.folder.resolve(), OpenFlow(self.draft)
        self.activity: Activity | None = None
        self.manager: Manager | None = None
        self.on_change: Callable[[], None] = lambda: None
        self._lock = threading.RLock()
        self._job: threading.Thread | None = None
        self.draft.on_progress = lambda: self.on_change()

    @property
    def busy(self) -> bool:
        return self._job is not None

    @property
    def file(self) -> str:
        return relative(self.flow.path, self.root) if self.flow.path else ""

    @property
    def unsaved(self) -> str:
        """The draft as a flow if it has unsaved changes, or else ""."""
        return self.draft.shown(self.flow.text) if self.flow.is_edited else ""

    @contextmanager
    def unchanging(self) -> Iterator[None]:
        """Keep any edit from being seen half done."""
        with self._lock:
            yield

    def submit(self, text: str, offer: Suggestion | None = None) -> None:
        """Run the text as steps if rules or the flow format understand it, and else as a request."""
        with self._idle():
            text = self.draft.concealed(text.strip())
            steps = typed_steps(text, self.draft)
            if offer:
                steps[0].recorded = (offer.recorded,)
            self.draft.hide_passwords(steps)
            in_words = isinstance(steps[0].step, Act) and steps[0].step.goal == text
            has_manager = self.draft.session.models.available("manager")
            if has_manager and in_words and not (actions_for(text) or branches_for(text)):
                self._start(text, partial(self._fulfil, text))
            else:
                self._start(text, partial(self._add, steps))

    def take(self, offer: Suggestion, text: str) -> None:
        if offer.asks == "password":
            self.draft.masks.add([text])
        self.submit(offer.with_text(text).step, offer)

    def retry(self) -> None:
        with self._idle():
            if not (self.activity and self.activity.again and self.activity.status != "passed"):
                raise FlowError("there is nothing to try again")
            self._start(self.activity.asked, self.activity.again)

    def rerun(self, step_id: int) -> None:
        """Run one step again, on the screen as it is."""
        with self._idle():
            step = self._step(step_id)
            self._start(step.text, partial(self._go_on, [step]))

    def run_all(self, *, proving: bool) -> None:
        def run(activity: Activity) -> None:
            if proving:
                self.flow.require_unchanged()
            self.runs.run_whole(self.flow.loaded(), proving=proving)
            activity.message = "It replays with no model." if proving else ""

        with self._idle():
            if proving and (self.flow.is_edited or not self.flow.path):
                raise FlowError("save the flow first, since that is what is replayed")
            self._start(f"Replay {self.file}" if proving else "Run the whole flow", run)

    def reword(self, step_id: int, text: str) -> None:
        with self._editing():
            draft, old = self.draft, self._step(step_id)
            if text.strip() == draft.shown(old.text):
                return
            texts = reworded(old, draft.concealed(draft.masks.unmasked(text.strip(), old.text)), draft)
            if texts != [old.text]:
                steps = draft.closing if old in draft.closing else draft.steps
                at = steps.index(old)
                steps[at : at + 1] = [DraftStep(each, (), old.part, old.number) for each in texts]

    def rename(self, part: int, name: str) -> None:
        with self._editing():
            if name != self.draft.shown(self.flow.task_names.get(part, "")):
                self.flow.rename(part, self.draft.concealed(name))

    def drop(self, step_id: int | None) -> None:
        """Remove one step, or with None begin a new flow."""
        with self._editing():
            if step_id is None:
                self.flow.clear()
            else:
                step = self._step(step_id)
                (self.draft.closing if step in self.draft.closing else self.draft.steps).remove(step)

    def undo(self) -> None:
        with self._idle():
            self.flow.undo()
            self.activity = None

    def save(self, name: str, *, overwrite: bool) -> None:
        with self._idle():
            path = flow_file(self.root, name)
            notes = self.flow.save(path, overwrite=overwrite)
            self.activity = Activity(f"Saved {name}", "passed", replay_advice(path, self.draft.project), notes)

    def open(self, name: str) -> None:
        with self._editing():
            self.flow.open(flow_file(self.root, name))
        self.activity = Activity(f"Opened {name}", "passed")
        self.on_change()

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

    @contextmanager
    def _editing(self) -> Iterator[None]:
        with self._idle():
            with self.flow.editing():
                yield
            self.draft.hide_passwords(self.draft.all_steps)
            self.activity = None

    def _start(self, asked: str, work: _Work) -> None:
        activity = self.activity = Activity(asked, again=work)
        self.flow.remember()

        def run() -> None:
            status: Status = "unsure"
            try:
                work(activity)
                status = "passed"
            except FlowtapError as error:
                status, activity.message = status_of(error), str(error)
            finally:
                with self._lock:
                    self._stopping.clear()
                    self.flow.forget_if_unchanged()
                    self._job, self.manager, activity.status = None, None, status
                self.on_change()

        self._job = threading.Thread(target=run, name="playground job", daemon=True)
        self._job.start()

    def _fulfil(self, request: str, activity: Activity) -> None:
        draft, earlier = self.draft, len(self.draft.steps)

        def again(activity: Activity) -> None:
            draft.steps[earlier:] = [each for each in draft.steps[earlier:] if not each.left_no_trace]
            self._fulfil(request, activity)

        activity.again = again
        self.runs.use(self.flow.loaded())
        self.manager = manager = Manager(draft, request, keeping=True, on_thought=self._think)
        try:
            activity.notes = manager.fulfil()
        finally:
            activity.answers = manager.answers
        activity.message = ""
        self.flow.name_if_new(manager.request)

    def _think(self, thought: str) -> None:
        if self.activity:
            self.activity.message = thought
        self.on_change()

    def _add(self, steps: list[DraftStep], activity: Activity) -> None:
        draft = self.draft
        try:
            self.runs.use(self.flow.loaded())
            draft.begin(steps[0], afresh=False)
        finally:
            draft.steps += steps  # all of them, however far they get
            activity.again = partial(self._go_on, steps)
        try:
            self._go_on(steps, activity)
        except NeedsModel:
            if steps[1:] or not steps[0].left_no_trace:
                raise
            draft.steps.remove(steps[0])
            activity.again = None
            with suppress(FlowtapError):
                activity.alternatives = alternatives_to(activity.asked, draft.session.screen())
            raise NeedsModel(
                "It was not added, since it needs a model and none is set. Quote the screen's own wording, "
                "click on the picture, or start with --model."
            ) from None

    def _go_on(self, steps: Sequence[DraftStep], activity: Activity) -> None:
        """Run steps up to the first that does not pass, which is where another try begins."""
        self.runs.use(self.flow.loaded())
        for index, each in enumerate(steps):
            activity.again = partial(self._go_on, steps[index:])
            if not self.draft.run(each) and (error := self.draft.session.error):
                raise error

    def _step(self, step_id: int) -> DraftStep:
        step = next((each for each in self.draft.all_steps if each.id == step_id), None)
        if step is None:
            raise FlowError("that step is no longer in the flow")
        return step
