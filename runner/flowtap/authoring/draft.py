"""A flow that is still being written. Each step runs in a session, and keeps its result and its recording."""

import itertools
import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import yaml

from flowtap.actions import AppAction, Install, PressKey
from flowtap.device.registry import platform_of
from flowtap.errors import FlowError
from flowtap.flow.document import YamlNode
from flowtap.flow.files import FlowFiles
from flowtap.flow.model import Act, Assert, Do, Locate, Note, Query, Step
from flowtap.flow.reader import FileReader
from flowtap.flow.steps import read_steps
from flowtap.planning.rules import actions_for
from flowtap.project import Project, parse_steps
from flowtap.recording.format import Variant
from flowtap.recording.keys import Recordable
from flowtap.results import Status, StepResult
from flowtap.session import Session
from flowtap.variables import placeholders

_NAMES_A_FILE = "names another file, which a draft cannot do; add it to the saved flow in an editor"
_ids = itertools.count(1)
_SHORTEST_PASTED_SECRET = 6  # a shorter value is as likely to be an ordinary word


@dataclass(eq=False)
class DraftStep:
    text: str  # YAML, without the list's dash
    step: Step
    variants: tuple[Variant, ...] = ()
    result: StepResult | None = None
    before: str = ""  # the fingerprints of the screens on which it last began and ended
    after: str = ""
    id: int = field(default_factory=lambda: next(_ids))

    @property
    def status(self) -> Status:
        return self.result.status if self.result else "skipped"

    @property
    def acts(self) -> bool:
        return not isinstance(self.step, Assert | Query | Locate | Note)


def drafted(written: str | dict[str, str], path: Path, project: Project) -> list[DraftStep]:
    """Parse steps in YAML, or a goal in plain words. Raises FlowError."""
    text = written if isinstance(written, str) else as_yaml(written)
    return [from_source(step, path, project) for step in parse_steps(text, path, without_subflows(project))]


def without_subflows(project: Project) -> Project:
    """The project with runFlow refused, so that a draft cannot be used to read any file."""

    class Files(FlowFiles):
        def steps(self, reader: FileReader, listed: YamlNode | None) -> tuple[Step, ...]:
            return read_steps(reader, listed, lambda given: given.refuse(_NAMES_A_FILE))

    return replace(project, files=Files(project.environment))


def from_source(step: Step, path: Path, project: Project) -> DraftStep:
    """Parse a step again from its own lines alone, so that what runs is what will be saved."""
    if getattr(step, "images", ()) or isinstance(getattr(step, "action", None), Install):
        raise FlowError(f"{step.at}: this step {_NAMES_A_FILE}")
    text = textwrap.dedent(re.sub(r"\A(\s*)-(?=\s)", r"\1 ", step.source)).strip()
    again = parse_steps(text, path, project)
    if [replace(each, at=step.at, source=step.source) for each in again] != [step]:
        raise FlowError(f"{step.at}: a draft needs each step to be short, and on lines of its own")
    return DraftStep(text, again[0])


def flow_text(name: str, steps: Sequence[DraftStep]) -> str:
    items = "".join("- " + textwrap.indent(each.text, "  ").lstrip() + "\n" for each in steps)
    title = as_yaml({"name": " ".join(name.split())})
    return f"{platform_of().section}: {{}}\ntasks:\n  - {title}\n    flow:\n{textwrap.indent(items, ' ' * 6)}"


def as_yaml(mapping: dict[str, str]) -> str:
    return yaml.safe_dump(mapping, allow_unicode=True, sort_keys=False, width=1 << 20).strip()


def is_do(step: Step, *actions: type) -> bool:
    return isinstance(step, Do) and isinstance(step.action, actions)


class Draft:
    def __init__(self, session: Session) -> None:
        self.session, self.project = session, session.project
        self.steps: list[DraftStep] = []
        self.running: DraftStep | None = None
        self.on_progress: Callable[[], None] = lambda: None
        session.on_progress = self._progress

    @property
    def is_blank(self) -> bool:
        """Whether no step so far could begin a flow."""
        return all(each.result and each.result.failure for each in self.steps)

    def concealed(self, text: str) -> str:
        """Turn secrets in a person's words back into variables, since a shell fills "${NAME}" in first."""
        variables = self.session.variables
        for name, value in self.project.environment.items():
            if len(value) >= _SHORTEST_PASTED_SECRET and re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text):
                variables.secrets.conceal(name, value)
        for placeholder in placeholders(text):
            if placeholder.name in variables.given:
                variables.value(placeholder)  # from here on, the screen does not show it
        return variables.secrets.as_variables(text)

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
