"""One device and one draft. Each step runs through the engine, and keeps the recording that it earns."""

import re
from collections.abc import Callable, Sequence

from flowtap.actions import AppAction, PressKey
from flowtap.authoring.draft import DraftStep, drafted
from flowtap.errors import FlowError
from flowtap.flow.model import Act, Do, Step
from flowtap.planning.rules import actions_for
from flowtap.recording.keys import Recordable
from flowtap.results import StepResult
from flowtap.session import Session
from flowtap.variables import placeholders

_SHORTEST_PASTED_SECRET = 6  # a shorter value is as likely to be an ordinary word


class Draft:
    def __init__(self, session: Session) -> None:
        self.session, self.project = session, session.project
        self.steps: list[DraftStep] = []
        self.running: DraftStep | None = None
        self.on_progress: Callable[[], None] = lambda: None
        session.on_progress = self._progress

    @property
    def is_blank(self) -> bool:
        """No step so far could begin a flow."""
        return all(each.result and each.result.failure for each in self.steps)

    def concealed(self, text: str) -> str:
        """A person's words, with secrets as variables again: a shell fills in "${NAME}" before we see it."""
        variables = self.session.variables
        for name, value in self.project.environment.items():
            if len(value) >= _SHORTEST_PASTED_SECRET and re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text):
                variables.secrets.conceal(name, value)
        for placeholder in placeholders(text):
            if placeholder.name in variables.given:
                variables.value(placeholder)  # from here on, the screen does not show it
        return variables.secrets.redact(text)

    def parse(self, written: str | dict[str, str]) -> list[DraftStep]:
        return drafted(written, self.session.flow.path, self.project)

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
            app = self.session.screen().package
            # What cannot be launched, such as a dialog of the system, must not be stopped.
            if app and self.run(launch := self.parse({"launch": app})[0]):
                if afresh:
                    self.add([*self.parse({"terminate": app}), launch])
                else:
                    self.steps.append(launch)

    def set_up(self) -> None:
        for step in self.session.flow.setup:
            if failure := self.session.run(step, "setup").failure:
                raise self.session.error or FlowError(failure.message)

    def run(self, each: DraftStep) -> bool:
        session, recordings = self.session, self.session.recordings
        if isinstance(each.step, Recordable):
            recordings.adopt(each.step, each.variants)
        each.before = session.last_screen.fingerprint if session.last_screen else ""
        self.running = each
        try:
            each.result = session.run(each.step)
        finally:
            self.running = None
        each.after = session.last_screen.fingerprint if session.last_screen else ""
        recordings.confirm()
        each.variants = recordings.variants(each.step)
        self.on_progress()
        return each.status == "passed"

    def _progress(self, result: StepResult) -> None:
        if self.running:
            self.running.result = result
        self.on_progress()


def _chooses_its_app(step: Step) -> bool:
    actions = [step.action] if isinstance(step, Do) else actions_for(step.goal) if isinstance(step, Act) else None
    return any(isinstance(each, AppAction) or each == PressKey("home") for each in (actions or ())[:1])
