"""The steps of a draft: parsing them, and writing them as a flow."""

import itertools
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import yaml
from msgspec import structs

from flowtap.actions import Action, Install, PushFile
from flowtap.device.registry import PLATFORMS, platform_of
from flowtap.errors import FlowError
from flowtap.flow.document import YamlNode
from flowtap.flow.files import FlowFiles
from flowtap.flow.model import Act, Assert, Block, Call, Do, Flow, Locate, Note, Position, Query, Step, nested
from flowtap.flow.reader import FileReader
from flowtap.flow.steps import read_steps
from flowtap.planning.rules import actions_for
from flowtap.project import Project, parse_steps
from flowtap.project.loader import starts_like_a_step
from flowtap.recording.format import Variant
from flowtap.results import Status, StepResult

_NAMES_A_FILE = "names another file, which a draft cannot do; add it to the saved flow in an editor"
_ids = itertools.count(1)


@dataclass(eq=False)
class DraftStep:
    """One item of a flow's lists. It has one step, unless it is a scenario."""

    text: str  # YAML, without the list's dash
    steps: tuple[Step, ...]
    part: int | None = None  # with `number`, the item that it stands for in an opened file
    number: int | None = None
    recorded: tuple[tuple[Variant, ...], ...] = ()  # for each of its steps, and those nested in them
    result: StepResult | None = None
    before: str = ""  # the fingerprints of the screens on which it last began and ended
    after: str = ""
    preceded_by: tuple["DraftStep", ...] = ()  # in the draft, when it last ran
    in_order: bool = False  # whether the device had then been through those and no others
    id: int = field(default_factory=lambda: next(_ids))

    @property
    def step(self) -> Step:
        return self.steps[0]

    @property
    def variants(self) -> tuple[Variant, ...]:
        return tuple(itertools.chain(*self.recorded))

    @property
    def status(self) -> Status:
        return self.result.status if self.result else "skipped"

    @property
    def acts(self) -> bool:
        return not all(isinstance(step, Assert | Query | Locate | Note) for step in self.steps)

    @property
    def lacks_a_model(self) -> bool:
        """Whether it could not be tried, which says nothing against it."""
        return bool(
            self.result and self.result.failure and self.result.failure.blame == "model" and self.result.needs_model
        )

    @property
    def left_no_trace(self) -> bool:
        """Whether it did not pass, and the screen is as it was."""
        return bool(self.result and self.result.failure) and (not self.acts or self.before == self.after)


def drafted(written: str | dict[str, str], path: Path, project: Project) -> list[DraftStep]:
    """Parse steps in YAML, or a goal in plain words. Raises FlowError."""
    text = written if isinstance(written, str) else as_yaml(written)
    steps = parse_steps(text, path, without_subflows(project))
    if steps and not text.startswith("-") and starts_like_a_step(text):  # one item, which keeps its comments
        _refuse_files(steps)
        return [DraftStep(text.strip(), steps)]
    return [from_source(step, path, project) for step in steps]


def without_subflows(project: Project) -> Project:
    """The project with runFlow refused, so that a draft cannot be used to read any file."""

    class Files(FlowFiles):
        def steps(self, reader: FileReader, listed: YamlNode | None) -> tuple[Step, ...]:
            return read_steps(reader, listed, lambda given: given.refuse(_NAMES_A_FILE))

    return replace(project, files=Files(project.environment))


def from_source(step: Step, path: Path, project: Project) -> DraftStep:
    """Parse a step again from its own lines alone, so that what runs is what will be saved."""
    _refuse_files([step])
    text = textwrap.dedent(re.sub(r"\A(\s*)-(?=\s)", r"\1 ", step.source)).strip()
    again = parse_steps(text, path, project)
    if not is_same(again, [step]):
        raise FlowError(f"{step.at}: a draft needs each step to be short, and on lines of its own")
    return DraftStep(text, again)


def _refuse_files(steps: Sequence[Step]) -> None:
    for step in nested(steps):
        if getattr(step, "images", ()) or isinstance(getattr(step, "action", None), Install | PushFile):
            raise FlowError(f"{step.at}: this step {_NAMES_A_FILE}")


def is_same(one: Sequence[Step], other: Sequence[Step]) -> bool:
    """Whether the steps mean the same, wherever and however they are written."""

    def meaning(step: Step) -> object:
        if isinstance(step, Call):
            return step.flow.path.name, step.inputs
        if isinstance(step, Block):  # what it holds is compared in its turn
            return type(step), {
                **structs.asdict(step),
                "at": None,
                "source": None,
                "condition": None,
                "steps": len(step.steps),
            }
        images = {"images": ()} if getattr(step, "images", ()) else {}  # their paths depend on the flow's
        return type(step), {**structs.asdict(step), "at": None, "source": None, **images}

    return list(map(meaning, nested(one))) == list(map(meaning, nested(other)))


def steps_in(flow: Flow) -> list[Step]:
    return [*flow.setup, *(step for task in flow.tasks for step in task.steps), *flow.teardown]


def own_steps(flow: Flow) -> list[Step]:
    """The steps that stand in the flow's lists, without those that its project and its options add."""
    setup = [step for step in flow.setup if step.at.file == flow.path and not _is_opening(step, flow)]
    teardown = [step for step in flow.teardown if step.at.file == flow.path]
    return steps_in(structs.replace(flow, setup=tuple(setup), teardown=tuple(teardown)))


def _is_opening(step: Step, flow: Flow) -> bool:
    option = flow.options.get(PLATFORMS[flow.platform].opening)
    return step.at in (Position(flow.path, 1, 1), option and option.at)


def actions_of(step: Step) -> Sequence[Action]:
    """The actions that a step spells out."""
    return [step.action] if isinstance(step, Do) else actions_for(step.goal) or () if isinstance(step, Act) else ()


def flow_text(name: str, steps: Sequence[DraftStep], project: Project) -> str:
    platform = platform_of([project.platform])
    # An address from the command line is in no file, and the flow cannot do without it.
    opening = project.overrides.get(platform.opening) if platform.must_open else None
    options = f"\n  {as_yaml({platform.opening: opening.text})}" if opening else " {}"
    items = "".join("\n      - " + textwrap.indent(each.text, " " * 8).lstrip() for each in steps)
    title = as_yaml({"name": " ".join(name.split())})
    return f"{platform.section}:{options}\ntasks:\n  - {title}\n    flow:{items or ' []'}\n"


def as_yaml(mapping: dict[str, str]) -> str:
    return yaml.safe_dump(mapping, allow_unicode=True, sort_keys=False, width=1 << 20).strip()


def is_do(step: Step, *actions: type) -> bool:
    return isinstance(step, Do) and isinstance(step.action, actions)
