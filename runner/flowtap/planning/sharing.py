"""What other flows have learnt. The index is not even imported until a step would otherwise need a model."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from flowtap.actions import Action
from flowtap.planning.plan import History, Miss, Plan, Planner
from flowtap.planning.sight import Sight
from flowtap.recording.format import Branched, Unrecordable
from flowtap.recording.step import StepRecording
from flowtap.screen import Screen
from flowtap.variables import Variables

if TYPE_CHECKING:
    from flowtap.planning.borrowing import Borrowing


class SharedKnowledge:
    """That of the flows around one flow file. It holds nothing open."""

    def __init__(self, flow: Path, project_file: Path | None = None) -> None:
        self._flow, self._project_file = flow, project_file

    def planner(self, recording: StepRecording, variables: Variables, spelled: Sequence[Action] = ()) -> Planner | None:
        """`spelled` are the step's actions, where its words spell them out."""
        return _OnDemand(partial(self._borrowing, recording, variables, spelled)) if _may_borrow(recording) else None

    def conditions(self, recording: StepRecording, variables: Variables, screen: Screen) -> Branched | None:
        return self._borrowing(recording, variables, (), screen).conditions(screen) if _may_borrow(recording) else None

    def _borrowing(
        self, recording: StepRecording, variables: Variables, spelled: Sequence[Action], screen: Screen
    ) -> "Borrowing":
        from flowtap.planning.borrowing import Borrowing

        return Borrowing(self._folder(), recording, variables, spelled, screen)

    def _folder(self) -> Path:
        """The project's, else the working directory, if the flow is in it. A home folder is no project."""
        around = self._flow.resolve().parents
        wider = self._project_file.resolve().parent if self._project_file else Path.cwd()
        return wider if wider in around and not Path("~").expanduser().is_relative_to(wider) else around[0]


class _OnDemand:
    costly = False

    def __init__(self, begin: Callable[[Screen], "Borrowing"]) -> None:
        self._begin = begin
        self._borrowing: Borrowing | None = None

    def plan(self, goal: str, sight: Sight, history: History) -> Plan | Miss | None:
        self._borrowing = self._borrowing or self._begin(sight.screen)
        return self._borrowing.plan(goal, sight, history)


def _may_borrow(recording: StepRecording) -> bool:
    return recording.writable and not recording.of(Unrecordable)
