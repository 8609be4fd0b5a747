"""One device and one draft. Each step runs through the engine, and keeps the recording that it earns."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from flowtap.actions import AppAction, PressKey
from flowtap.authoring.draft import DraftStep, drafted
from flowtap.engine.running import FlowRun
from flowtap.errors import FlowError, FlowtapError
from flowtap.flow import Flow, Project, load_flow
from flowtap.flow.model import Act, Do, Step
from flowtap.planning.rules import actions_for
from flowtap.recording.keys import Recordable
from flowtap.results import StepResult
from flowtap.screen import Screen
from flowtap.suite.connections import Connection
from flowtap.suite.rigging import Rigging
from flowtap.variables import placeholders

_SHORTEST_PASTED_SECRET = 6  # a shorter value is as likely to be an ordinary word


class Session:
    def __init__(self, rigging: Rigging, connection: Connection) -> None:
        """Connects. Raises FlowError or DeviceError."""
        self.project = rigging.project
        self.steps: list[DraftStep] = []
        self.running: DraftStep | None = None
        self.on_progress: Callable[[], None] = lambda: None
        self.on_step: Callable[[StepResult], None] = lambda result: None
        self.flow = blank_flow(self.project)
        rig = rigging.rig(self.flow, connection)
        self.rig = replace(rig, on_progress=self._progress, on_step=lambda result: self.on_step(result))
        self._run = FlowRun(self.flow, self.rig)
        self.device = self._run.steps.device  # it never shows a secret

    @property
    def error(self) -> FlowtapError | None:
        """Of the last step."""
        return self._run.steps.error

    @property
    def is_blank(self) -> bool:
        """No step so far could begin a flow."""
        return all(each.result and each.result.failure for each in self.steps)

    def look(self) -> Screen:
        self._run.steps.observer.expire()
        return self._run.steps.observer.loaded()

    def concealed(self, text: str) -> str:
        """A person's words, with secrets as variables again: a shell fills in "${NAME}" before we see it."""
        variables = self.rig.variables
        for name, value in self.project.environment.items():
            if len(value) >= _SHORTEST_PASTED_SECRET and re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text):
                variables.secrets.conceal(name, value)
        for placeholder in placeholders(text):
            if placeholder.name in variables.given:
                variables.value(placeholder)  # from here on, the screen does not show it
        return variables.secrets.redact(text)

    def parse(self, written: str | dict[str, str]) -> list[DraftStep]:
        return drafted(written, self.flow.path, self.project)

    def add(self, steps: Sequence[DraftStep]) -> bool:
        """Run steps at the end of the draft, up to the first that does not pass."""
        for each in steps:
            self.steps.append(each)
            if not self.run(each):
                return False
        return True

    def begin(self, first: DraftStep, *, afresh: bool) -> None:
        """Make a blank draft start as its replay will: with the project's set-up, and then in a known app."""
        if not self.is_blank:
            return
        self.set_up()
        if not _chooses_its_app(first.step):
            app = self.look().package
            # What cannot be launched, such as a dialog of the system, must not be stopped.
            if app and self.run(launch := self.parse({"launch": app})[0]):
                if afresh:
                    self.add([*self.parse({"terminate": app}), launch])
                else:
                    self.steps.append(launch)

    def set_up(self) -> None:
        for step in self.flow.setup:
            for result in self._run.step(step, phase="setup"):
                if result.failure:
                    raise self.error or FlowError(result.failure.message)

    def run(self, draft: DraftStep) -> bool:
        observer, recordings = self._run.steps.observer, self.rig.recordings
        if isinstance(draft.step, Recordable):
            recordings.adopt(draft.step, draft.variants)
        draft.before = observer.last.fingerprint if observer.last else ""
        self.running = draft
        try:
            (draft.result,) = self._run.step(draft.step)
        finally:
            self.running = None
        draft.after = observer.last.fingerprint if observer.last else ""
        recordings.confirm()
        draft.variants = recordings.variants(draft.step)
        self.on_progress()
        return draft.status == "passed"

    def _progress(self, result: StepResult) -> None:
        if self.running:
            self.running.result = result
        self.on_progress()


def _chooses_its_app(step: Step) -> bool:
    actions = [step.action] if isinstance(step, Do) else actions_for(step.goal) if isinstance(step, Act) else None
    return any(isinstance(each, AppAction) or each == PressKey("home") for each in (actions or ())[:1])


def root_of(project: Project) -> Path:
    return project.path.parent if project.path else Path.cwd()


def blank_flow(project: Project) -> Flow:
    """It brings the project's set-up and pop-up handlers."""
    content = b"android: {}\ntasks:\n  - name: draft\n    flow: []\n"
    return load_flow(root_of(project) / "(draft)", project, content=content)
