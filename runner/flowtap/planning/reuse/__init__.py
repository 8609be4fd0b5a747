"""Reusing other flows' recordings. The index is imported only when a step would otherwise need a model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from flowtap.actions import Action
from flowtap.planning.plan import OnDemand, Planner
from flowtap.recording.format import BranchRecording, ProgramRecording, Unrecordable
from flowtap.recording.variants import StepRecording
from flowtap.screen import Screen
from flowtap.variables import Variables

if TYPE_CHECKING:
    from flowtap.planning.reuse.planner import ReusePlanner


class Reuse:
    """Gives one flow access to the recordings of those around it. It holds nothing open."""

    def __init__(self, flow: Path, project_file: Path | None = None) -> None:
        self._flow, self._project_file = flow, project_file

    def planner(
        self, recording: StepRecording, variables: Variables, spell: Callable[[], Sequence[Action] | None]
    ) -> Planner | None:
        """The planner for one step, if it may reuse. `spell` gives the actions that its words spell out."""
        if not _may_reuse(recording):
            return None
        return OnDemand(lambda screen: self._planner(recording, variables, spell() or (), screen))

    def program(self, recording: StepRecording, variables: Variables, screen: Screen) -> ProgramRecording | None:
        """The program that other flows have for the same words on this screen."""
        return self._planner(recording, variables, (), screen).program(screen) if _may_reuse(recording) else None

    def conditions(self, recording: StepRecording, variables: Variables, screen: Screen) -> BranchRecording | None:
        return self._planner(recording, variables, (), screen).conditions(screen) if _may_reuse(recording) else None

    def _planner(
        self, recording: StepRecording, variables: Variables, spelled: Sequence[Action], screen: Screen
    ) -> "ReusePlanner":
        from flowtap.planning.reuse.planner import ReusePlanner

        return ReusePlanner(self._folder(), recording, variables, spelled, screen)

    def _folder(self) -> Path:
        """The folder to search: the project's, else the working directory, else the flow's. Never the home."""
        around = self._flow.resolve().parents
        wider = self._project_file.resolve().parent if self._project_file else Path.cwd()
        return wider if wider in around and not Path("~").expanduser().is_relative_to(wider) else around[0]


def _may_reuse(recording: StepRecording) -> bool:
    return recording.writable and not recording.of(Unrecordable)
