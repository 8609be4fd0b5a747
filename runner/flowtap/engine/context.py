"""Everything that a running step can use."""

from collections.abc import Callable
from dataclasses import dataclass, field

from flowtap.engine.executor import Executor
from flowtap.engine.observer import Observer
from flowtap.errors import NeedsModel
from flowtap.flow.model import Assert, Query
from flowtap.llm import ModelClient
from flowtap.planning.reuse import Reuse
from flowtap.recording.variants import StepRecording, why_not_replayed
from flowtap.results import StepResult
from flowtap.screen.tree import Bounds
from flowtap.settings import Settings
from flowtap.stop import Stop
from flowtap.variables import Variables


@dataclass(frozen=True)
class StepContext:
    settings: Settings
    variables: Variables
    stop: Stop
    models: "ModelClient"
    observer: Observer
    executor: Executor
    recording: StepRecording
    result: StepResult  # filled in as the step goes
    outlines: list[Bounds] = field(default_factory=list)  # the evidence, on the last screen read
    reuse: Reuse | None = None
    review: bool = False  # a failed recording is worked out again, for the user to approve
    next_screen_varies: bool = False  # the next step tests what shows, or waits for it
    ends_a_turn: bool = False  # of a `while`, whose last turn changes the screen in another way
    progress: Callable[[], None] = lambda: None  # tells listeners that the result has grown

    def may_ask_model(self, step: Assert | Query) -> bool:
        """Whether a model may answer this step. In replay, that is only for a step that cannot be recorded."""
        allowed = self.settings.mode != "replay" or why_not_replayed(step, self.recording.usable) is not None
        return allowed and self.models.available("insight")

    def require_model(self, step: Assert | Query) -> None:
        """Raise NeedsModel, with what to do about it, unless a model may answer this step."""
        if self.may_ask_model(step):
            return
        reason = why_not_replayed(step, self.recording.usable)
        self.result.needs_model = reason or "it has no recording"
        if self.settings.mode != "replay":
            self.models.require("insight")
        advice = "let a model answer it with --judge" if reason else "record it with --mode auto"
        noun = "assertion" if isinstance(step, Assert) else "query"
        raise NeedsModel(
            f"this {noun} needs a model, since {self.result.needs_model}: {advice} and --model PROVIDER:NAME"
        )
