"""A flow that is still being written: its steps, how each last ran, and the text of its file."""

import itertools
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import yaml

from flowtap.actions import Install
from flowtap.device.registry import platform_of
from flowtap.errors import FlowError
from flowtap.flow import Project, parse_steps
from flowtap.flow.files import FlowFiles
from flowtap.flow.model import Check, Do, Locate, Note, Query, Step
from flowtap.flow.nodes import Node
from flowtap.flow.reading import Reading
from flowtap.flow.steps import read_steps
from flowtap.recording.format import Variant
from flowtap.results import Status, StepResult

_NAMES_A_FILE = "names another file, which a draft cannot do; add it to the saved flow in an editor"
_ids = itertools.count(1)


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
        return not isinstance(self.step, Check | Query | Locate | Note)


def drafted(written: str | dict[str, str], path: Path, project: Project) -> list[DraftStep]:
    """Steps in YAML, or a goal in plain words. Raises FlowError."""
    text = written if isinstance(written, str) else as_yaml(written)
    return [from_source(step, path, project) for step in parse_steps(text, path, without_subflows(project))]


def without_subflows(project: Project) -> Project:
    """A draft has no folder yet, and must not be a way to read any file."""

    class Files(FlowFiles):
        def steps(self, reading: Reading, listed: Node | None) -> tuple[Step, ...]:
            return read_steps(reading, listed, lambda given: given.refuse(_NAMES_A_FILE))

    return replace(project, files=Files(project.environment))


def from_source(step: Step, path: Path, project: Project) -> DraftStep:
    """Read again from its own lines alone, so that what runs is what will be saved."""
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
