"""What a step has to work with."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from flowtap.engine.observing import Observer
from flowtap.engine.performing import Performer
from flowtap.flow.model import Check
from flowtap.planning.sharing import SharedKnowledge
from flowtap.recording.step import StepRecording
from flowtap.results import StepResult
from flowtap.screen.checks import Test
from flowtap.screen.tree import Bounds
from flowtap.settings import Settings
from flowtap.stopping import Stop
from flowtap.variables import Variables

if TYPE_CHECKING:
    from flowtap.llm import ModelSession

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
