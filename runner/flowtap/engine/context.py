"""What a step has to work with."""

from collections.abc import Callable
from dataclasses import dataclass, field

from flowtap.engine.observing import Observer
from flowtap.engine.performing import Performer
from flowtap.errors import NeedsModel
from flowtap.flow.model import Check, Query
from flowtap.llm import ModelSession
from flowtap.planning.sharing import SharedKnowledge
from flowtap.recording.step import StepRecording, why_not_replayed
from flowtap.results import StepResult
from flowtap.screen.checks import Test
from flowtap.screen.tree import Bounds
from flowtap.settings import Settings
from flowtap.stopping import Stop
from flowtap.variables import Variables

# Shown a check whose recorded test failed, that test, and a newly proven one. True replaces the old with the new.
Review = Callable[[Check, Test, Test], bool]


@dataclass(frozen=True)
class StepContext:
    settings: Settings
    variables: Variables
    stop: Stop
    models: "ModelSession"
    observer: Observer
    performer: Performer
    recording: StepRecording
    result: StepResult  # filled in as the step goes
    outlines: list[Bounds] = field(default_factory=list)  # the evidence, on the last screen read
    knowledge: SharedKnowledge | None = None
    review: Review | None = None
    progress: Callable[[], None] = lambda: None  # tells listeners that the result has grown

    def may_ask_model(self, step: Check | Query) -> bool:
        """Whether a model may answer this step. In replay, that is only for a step that cannot be recorded."""
        allowed = self.settings.mode != "replay" or why_not_replayed(step, self.recording.usable) is not None
        return allowed and self.models.available("insight")

    def require_model(self, step: Check | Query) -> None:
        """Raise NeedsModel, with what to do about it, unless a model may answer this step."""
        if self.may_ask_model(step):
            return
        reason = why_not_replayed(step, self.recording.usable)
        self.result.needs_model = reason or "it has no recording"
        if self.settings.mode != "replay":
            self.models.require("insight")
        advice = "let a model answer it with --judge" if reason else "record it with --mode auto"
        noun = "check" if isinstance(step, Check) else "query"
        raise NeedsModel(
            f"this {noun} needs a model, since {self.result.needs_model}: {advice} and --model PROVIDER:NAME"
        )
