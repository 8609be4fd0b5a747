"""A loaded flow: frozen, typed, with source positions. Its texts are still templates."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from flowtap.actions import Action

if TYPE_CHECKING:
    from flowtap.flow.document import YamlNode
    from flowtap.flow.step_functions import StepFunction


@dataclass(frozen=True)
class Position:
    file: Path
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Problem:
    at: Position
    message: str
    warning: bool = False

    def __str__(self) -> str:
        return f"{self.at}: {'warning: ' if self.warning else ''}{self.message}"


@dataclass(frozen=True)
class Reference:
    """One use of a variable."""

    path: str
    at: Position
    # "none": it has a default, or the flow supplies it. "missing": it was needed while loading, and was not set.
    need: Literal["none", "required", "missing"]

    @property
    def name(self) -> str:
        return self.path.partition(".")[0]


@dataclass(frozen=True, kw_only=True)
class _Step:
    at: Position
    source: str  # the step's lines, as written


@dataclass(frozen=True, kw_only=True)
class _Worded(_Step):
    """A step whose words may take a planner or a judge to understand."""

    context: str | None = None
    images: tuple[tuple[str, str], ...] = ()  # name, and a path or URL
    cacheable: bool = True
    send_screenshot: bool = True
    files: tuple[str, ...] = ()  # for a file chooser that it opens
    files_folder: str | None = None  # from which a planner may choose one instead


@dataclass(frozen=True, kw_only=True)
class Act(_Worded):
    goal: str


@dataclass(frozen=True, kw_only=True)
class Do(_Worded):
    """One action that the flow spells out. Its targets are `Described`."""

    action: Action


@dataclass(frozen=True, kw_only=True)
class Assert(_Worded):
    claim: str
    wait_ms: int | None = None  # set for aiWaitFor, None for aiAssert
    interval_ms: int = 3000  # the least time between two questions to a model
    message: str | None = None
    name: str | None = None


@dataclass(frozen=True, kw_only=True)
class Query(_Worded):
    demand: str
    returns: Literal["data", "string", "number", "boolean"] = "data"
    fields: tuple[tuple[str, str], ...] = ()  # name and description, where the flow gave a mapping
    name: str | None = None


@dataclass(frozen=True, kw_only=True)
class Locate(_Worded):
    description: str
    name: str | None = None


@dataclass(frozen=True, kw_only=True)
class Sleep(_Step):
    ms: float | str  # a string is a template


@dataclass(frozen=True, kw_only=True)
class Shell(_Step):
    command: str
    timeout_ms: int = 60_000
    name: str | None = None


@dataclass(frozen=True, kw_only=True)
class Script(_Step):
    code: str
    name: str | None = None


@dataclass(frozen=True, kw_only=True)
class Note(_Step):
    title: str
    content: str = ""


@dataclass(frozen=True, kw_only=True)
class Custom(_Step):
    """One of the project's own steps."""

    function: "StepFunction"
    arguments: Mapping[str, Any]
    timeout_ms: float
    name: str | None = None


@dataclass(frozen=True, kw_only=True)
class Call(_Step):
    """A sub-flow. Its steps are recorded beside its own file, once for all callers."""

    flow: "Flow"
    inputs: Mapping[str, str] = field(default_factory=dict)  # with the sub-flow's defaults filled in


Step = Act | Do | Assert | Query | Locate | Sleep | Shell | Script | Note | Custom | Call


@dataclass(frozen=True, kw_only=True)
class Task:
    at: Position
    name: str
    steps: tuple[Step, ...]
    continue_on_error: bool = False


@dataclass(frozen=True, kw_only=True)
class Handler:
    """A conditional sentence that is tested before every step."""

    at: Position
    name: str
    sentence: str


@dataclass(frozen=True, kw_only=True)
class Flow:
    path: Path
    platform: str  # its key in the registry; empty for a project's hook that suits every platform
    tasks: tuple[Task, ...]
    setup: tuple[Step, ...] = ()  # the `launch` option is the last of these
    teardown: tuple[Step, ...] = ()
    handlers: tuple[Handler, ...] = ()
    tags: tuple[str, ...] = ()
    rows: tuple[Mapping[str, Any], ...] = ()
    rows_file: Path | None = None
    inputs: Mapping[str, str | None] | None = None  # set for a sub-flow: each default, or None where there is none
    options: Mapping[str, "YamlNode"] = field(default_factory=dict)  # its own; `settings_for` reads them
    own_names: frozenset[str] = frozenset()  # of its inputs, columns and named results
    references: tuple[Reference, ...] = ()
    warnings: tuple[Problem, ...] = ()
