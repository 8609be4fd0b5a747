"""What happened in a run. Console, JSON, JUnit, HTML and pytest read only this, so they cannot disagree."""

from collections.abc import Iterable
from typing import Any, Literal

import msgspec

from flowtap.errors import Blame
from flowtap.screen.tree import Bounds

RESULTS_VERSION = 1

# "unsure" is "could not tell". A step is "skipped" when an earlier one ended its task, or its `when` is false.
Status = Literal["passed", "failed", "unsure", "interrupted", "skipped"]
PlannerName = Literal["flow", "recording", "shared", "rules", "model"]


class _Result(msgspec.Struct, omit_defaults=True, kw_only=True):
    pass


class Usage(_Result):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
        )

    def __sub__(self, other: "Usage") -> "Usage":
        return self + Usage(calls=-other.calls, input_tokens=-other.input_tokens, output_tokens=-other.output_tokens)

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Failure(_Result):
    blame: Blame
    message: str
    expected: str | None = None
    seen: str | None = None
    candidates: list[str] = []
    changes: str | None = None  # what the last action changed on the screen
    screen: str = ""  # on which it happened
    error: str = ""  # the wording on that screen that tells of an error
    subject: str = ""  # the element that was found, and is wrong or does nothing
    lacking: list[str] = []  # the wording that the step needed, and that is nowhere on the screen
    recorded: str = ""  # what the step's recording has at this point
    log: str | None = None
    tree: str | None = None  # a file, relative to the output folder


class Round(_Result):
    planner: PlannerName
    view: str | None = None  # what the model saw
    thought: str | None = None
    plan: list[str] = []
    outcome: str = ""


class Repair(_Result):
    before: str
    after: str

    def __str__(self) -> str:
        return (
            f"{self.before} was worked out anew" if self.before == self.after else f"{self.before} is now {self.after}"
        )


class Picture(_Result):
    file: str  # relative to the output folder
    size: tuple[int, int]  # the screen's own pixels, which outlines are given in
    outlines: list[Bounds] = []


class ActionResult(_Result):
    """One action of a step. What came after it is in the next one's picture, or else in the step's."""

    text: str
    screen: str = ""  # on which it was done
    control: str = ""  # its text, without what differs between the rows of a list
    item: str = ""  # the row that it was done to
    outcome: str = ""
    effect: Literal["screen", "content", "pixels"] | None = None
    unconfirmed: bool = False  # nothing on the screen shows whether it worked
    before: Picture | None = None


class StepResult(_Result):
    kind: str
    title: str
    file: str
    line: int
    source: str
    status: Status
    planner: PlannerName | None = None
    phase: Literal["setup", "teardown"] | None = None
    unneeded: bool = False  # it is skipped by its `when`, or Python code caught its failure; the rest may still pass
    start_ms: int = 0  # since the attempt began
    duration_ms: int = 0
    timing_ms: dict[str, int] = {}  # read, model, act, wait
    usage: Usage = msgspec.field(default_factory=Usage)
    rounds: list[Round] = []
    actions: list[ActionResult] = []
    name: str | None = None
    data: Any = None
    evidence: list[str] = []
    repairs: list[Repair] = []
    handled: list[str] = []  # pop-up handlers that fired
    needs_model: str | None = None  # why the next run cannot do this step without one
    notes: list[str] = []
    before: Picture | None = None
    after: Picture | None = None
    failure: Failure | None = None

    @property
    def unconfirmed(self) -> bool:
        return self.status == "passed" and any(action.unconfirmed for action in self.actions)


class TaskResult(_Result):
    name: str
    line: int
    steps: list[StepResult] = []

    @property
    def status(self) -> Status:
        return status_of_steps(self.steps)


class DeviceInfo(_Result):
    serial: str
    model: str = ""
    api_level: int = 0
    locale: str = ""
    density: int = 160
    reader: str = ""


class Attempt(_Result):
    status: Status
    started_at: str = ""
    duration_ms: int = 0
    device: DeviceInfo | None = None
    app: str | None = None  # package and version, looked up on a failure
    device_lost: bool = False
    tasks: list[TaskResult] = []  # set-up and tear-down are tasks too
    failure: Failure | None = None  # trouble outside any step
    notes: list[str] = []
    output: dict[str, Any] = {}  # named and numbered results, in Midscene's flat form

    @property
    def steps(self) -> list[StepResult]:
        return [step for task in self.tasks for step in task.steps]


class FlowResult(_Result):
    id: str  # unique within a suite, and the same in every shard
    name: str
    file: str
    tags: list[str] = []
    rerun: str = ""  # the command that runs this flow alone
    attempts: list[Attempt] = []

    @property
    def status(self) -> Status:
        return self.attempts[-1].status if self.attempts else "skipped"

    @property
    def flaky(self) -> bool:
        earlier = self.attempts[:-1]
        return self.status == "passed" and any(not attempt.device_lost for attempt in earlier)

    @property
    def duration_ms(self) -> int:
        return sum(attempt.duration_ms for attempt in self.attempts)

    @property
    def usage(self) -> Usage:
        return sum((step.usage for attempt in self.attempts for step in attempt.steps), Usage())


class Origin(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """What tells one run of a shard from another."""

    shard: tuple[int, int]
    started: float  # seconds since 1970
    ended: float
    selection: str = ""  # a digest of the flows that were dealt out
    run_id: str = ""
    repeats: int = 0  # how often the same shard had just run into the same folder


class RunResult(_Result):
    version: int
    flowtap: str = ""
    mode: str = ""
    started_at: str = ""
    duration_ms: int = 0
    shard: tuple[int, int] | None = None
    merged_shards: list[tuple[int, int]] = []  # in a report that was put together from several
    merged_from: list[str] = []  # their folders
    origins: list[Origin] = []  # of its shards
    doubts: list[str] = []  # why what was merged may not be one whole run
    unfinished: bool = False  # still going, or killed
    interrupted: bool = False
    signal: int | None = None  # what interrupted it
    failure: Failure | None = None  # trouble outside any flow
    other_usage: Usage = msgspec.field(default_factory=Usage)  # of beforeAll and afterAll, where they are not listed
    notes: list[str] = []
    flows: list[FlowResult] = []


def worst(statuses: Iterable[Status]) -> Status:
    """The worst of the statuses. A failure outranks "could not tell", and anything undone outranks a pass."""
    seen = set(statuses)
    ranking: tuple[Status, ...] = ("failed", "unsure", "interrupted", "skipped")
    return next((status for status in ranking if status in seen), "passed")


def status_of_steps(steps: Iterable[StepResult]) -> Status:
    return worst(step.status for step in steps if not step.unneeded)


def has_run(steps: Iterable[StepResult]) -> bool:
    """Whether any step did something, as the test of a condition and the heading of a turn do not."""
    return any(step.status != "skipped" and step.kind not in ("when", "while", "repeat") for step in steps)
