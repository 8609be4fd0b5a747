"""A loaded flow: frozen, typed, with source positions. Its texts are still templates."""

import math
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from flowtap.actions import Action

if TYPE_CHECKING:
    from flowtap.flow.document import YamlNode
    from flowtap.flow.step_functions import StepFunction


class Position(Struct, frozen=True):
    file: Path
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Problem(Struct, frozen=True):
    at: Position
    message: str
    warning: bool = False

    def __str__(self) -> str:
        return f"{self.at}: {'warning: ' if self.warning else ''}{self.message}"


class Reference(Struct, frozen=True):
    """One use of a variable."""

    path: str
    at: Position
    # "none": it has a default, or the flow supplies it. "missing": it was needed while loading, and was not set.
    need: Literal["none", "required", "missing"]

    @property
    def name(self) -> str:
        return self.path.partition(".")[0]


class _Step(Struct, frozen=True, kw_only=True):
    at: Position
    source: str  # the step's lines, as written
    limit_ms: float = math.inf
    continues: bool = False  # the steps after it still run if it does not pass


class _Worded(_Step, frozen=True, kw_only=True):
    """A step whose words may take a planner or a judge to understand."""

    context: str | None = None
    images: tuple[tuple[str, str], ...] = ()  # name, and a path or URL
    cacheable: bool = True
    send_screenshot: bool = True
    files: tuple[str, ...] = ()  # for a file chooser that it opens
    files_folder: str | None = None  # from which a planner may choose one instead


class Act(_Worded, frozen=True, kw_only=True):
    goal: str


class Do(_Worded, frozen=True, kw_only=True):
    """One action that the flow spells out. Its targets are `Described`."""

    action: Action


class Assert(_Worded, frozen=True, kw_only=True):
    claim: str
    wait_ms: int | None = None  # set for aiWaitFor, None for aiAssert
    holds_ms: int = 0  # how long the claim must stay true
    interval_ms: int = 3000  # the least time between two questions to a model
    message: str | None = None
    name: str | None = None


class Query(_Worded, frozen=True, kw_only=True):
    demand: str
    returns: Literal["data", "string", "number", "boolean"] = "data"
    fields: tuple[tuple[str, str], ...] = ()  # name and description, where the flow gave a mapping
    name: str | None = None


class Locate(_Worded, frozen=True, kw_only=True):
    description: str
    name: str | None = None


class Sleep(_Step, frozen=True, kw_only=True):
    ms: float | str  # a string is a template


class Shell(_Step, frozen=True, kw_only=True):
    command: str
    timeout_ms: int = 60_000
    name: str | None = None


class DeviceRequest(_Step, frozen=True, kw_only=True):
    """A request to the device's automation server."""

    method: str
    endpoint: str
    data: Any = None
    name: str | None = None


class Script(_Step, frozen=True, kw_only=True):
    code: str
    name: str | None = None


class Note(_Step, frozen=True, kw_only=True):
    title: str
    content: str = ""


class Custom(_Step, frozen=True, kw_only=True):
    """One of the project's own steps."""

    function: "StepFunction"
    arguments: Mapping[str, Any]
    timeout_ms: float
    name: str | None = None


class Call(_Step, frozen=True, kw_only=True):
    """A sub-flow. Its steps are recorded beside its own file, once for all callers."""

    flow: "Flow"
    inputs: Mapping[str, str] = {}  # with the sub-flow's defaults filled in


class Http(_Step, frozen=True, kw_only=True):
    url: str
    method: str = "GET"
    query: Mapping[str, str] = {}
    headers: Mapping[str, str] = {}
    body: tuple[Literal["json", "form", "body"], Any] | None = None
    statuses: tuple[int, ...] = ()  # with none, any from 200 to 299
    timeout_ms: int = 30_000  # for all of it, polling included
    until: str | None = None  # an expression
    interval_ms: int = 500
    name: str | None = None


class SetVariables(_Step, frozen=True, kw_only=True):
    values: Mapping[str, Any]


class AssertThat(_Step, frozen=True, kw_only=True):
    expression: str
    message: str | None = None


class ScreenCondition(Assert, frozen=True, kw_only=True):
    """A claim that decides whether other steps run. Its result's data is its truth."""

    keyword: str  # "when" or "while"


class ValueCondition(_Step, frozen=True, kw_only=True):
    keyword: str
    template: str  # one placeholder, or true or false


Condition = ScreenCondition | ValueCondition


class When(_Step, frozen=True, kw_only=True):
    condition: Condition
    steps: "tuple[Step, ...]"


class Repeat(_Step, frozen=True, kw_only=True):
    """A loop. It has one of `times`, `condition` and `items`."""

    steps: "tuple[Step, ...]"
    times: str | None = None
    condition: Condition | None = None
    items: Any = None  # a list of templates, or one that gives a list
    variable: str = "item"
    most: int  # turns


Answering = Query | Locate | Shell | DeviceRequest | Script | Custom | Http  # these have data to store
Block = When | Repeat
DataStep = Http | SetVariables | AssertThat | ValueCondition  # these never look at the screen
Step = (
    Act
    | Do
    | Assert
    | Query
    | Locate
    | Sleep
    | Shell
    | DeviceRequest
    | Script
    | Note
    | Custom
    | Call
    | DataStep
    | Block
)


class Task(Struct, frozen=True, kw_only=True):
    at: Position
    name: str
    steps: tuple[Step, ...]
    continue_on_error: bool = False
    tags: tuple[str, ...] = ()  # this and the following are a case's
    setup: tuple[Step, ...] = ()
    teardown: tuple[Step, ...] = ()

    @property
    def with_hooks(self) -> tuple[Step, ...]:
        return *self.setup, *self.steps, *self.teardown


class Handler(Struct, frozen=True, kw_only=True):
    """A conditional sentence that is tested before every step."""

    at: Position
    name: str
    sentence: str


class Flow(Struct, frozen=True, kw_only=True):
    path: Path
    platforms: tuple[str, ...] = ()  # those that it has sections for
    platform: str  # its key in the registry; empty for a project's hook that suits every platform
    tasks: tuple[Task, ...]
    setup: tuple[Step, ...] = ()  # the `launch` option is the last of these
    teardown: tuple[Step, ...] = ()
    handlers: tuple[Handler, ...] = ()
    tags: tuple[str, ...] = ()
    rows: tuple[Mapping[str, Any], ...] = ()
    rows_file: Path | None = None
    inputs: Mapping[str, str | None] | None = None  # set for a sub-flow: each default, or None where there is none
    options: Mapping[str, "YamlNode"] = {}  # its own; `settings_for` reads them
    own_names: frozenset[str] = frozenset()  # of its inputs, columns and named results
    references: tuple[Reference, ...] = ()
    warnings: tuple[Problem, ...] = ()
    is_hook: bool = False  # it prepares for other flows or cleans up after them, and so need not test anything
    has_cases: bool = False  # each task is a result of its own, and the set-up and tear-down run once around them all
    whole: "Flow | None" = None  # the file of cases that this is a part of

    def case(self, number: int) -> "Flow":
        """One case as a flow, counted from 1."""
        task = self.tasks[number - 1]
        return self.part(task.setup, (replace(task, setup=(), teardown=()),), task.teardown)

    def part(self, setup: tuple[Step, ...], tasks: tuple[Task, ...], teardown: tuple[Step, ...]) -> "Flow":
        part = replace(self, setup=setup, tasks=tasks, teardown=teardown)
        return replace(part, is_hook=not tasks, has_cases=False, whole=self)

    @property
    def case_name(self) -> str:
        return self.tasks[0].name if self.whole and self.tasks else ""


def nested(steps: Iterable[Step]) -> Iterator[Step]:
    """Each step, followed by the conditions and steps inside it. Those of a sub-flow are not among them."""
    for step in steps:
        yield step
        if isinstance(step, Block):
            yield from filter(None, [step.condition])
            yield from nested(step.steps)


def all_steps(flow: Flow) -> list[Step]:
    """Every step that the flow itself holds, at any depth."""
    return list(nested([*flow.setup, *(step for task in flow.tasks for step in task.with_hooks), *flow.teardown]))


def steps_with_subflows(flow: Flow) -> Iterator[Step]:
    """Every step of the flow's file, and of those that it calls. Each sub-flow is visited once."""
    pending, seen = [flow.whole or flow], set()
    while pending:
        for step in all_steps(pending.pop()):
            yield step
            if isinstance(step, Call) and id(step.flow) not in seen:
                seen.add(id(step.flow))
                pending.append(step.flow)


def repeated_steps(flow: Flow) -> list[Step]:
    """The flow's steps that run many times, each time perhaps from another screen."""
    flow = flow.whole or flow
    around_cases = (step for task in flow.tasks[:1] for step in (*task.setup, *task.teardown))
    return list(nested([*around_cases, *(step for step in all_steps(flow) if isinstance(step, Repeat))]))
