"""What other flows have learnt, as the fallback of a step's own recording."""

from typing import Protocol

from flowtap.planning.plan import Planner
from flowtap.recording.step import StepRecording
from flowtap.variables import Variables


class SharedKnowledge(Protocol):
    def planner(
        self, sentence: str, recording: StepRecording, variables: Variables, rules: Planner | None
    ) -> Planner | None: ...
