"""A checked suite: a short note for each flow to run. The flows themselves are read again when their turn comes."""

import os
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from flowtap.device.connection import Address
from flowtap.errors import FlowError
from flowtap.flow import Flow, Project, load_flow, output_path, settings_for, variable_names
from flowtap.recording.book import Recordings
from flowtap.session import own_inputs
from flowtap.settings import Settings
from flowtap.suite.finding import Found
from flowtap.suite.inspection import Inspection
from flowtap.variables import Variables

_FLOWS_KEPT = 16


@dataclass(frozen=True, slots=True)
class Case:
    """One flow, or one row of its table."""

    id: str
    name: str
    path: Path
    row: int  # from 1; 0 without a table
    tags: tuple[str, ...]
    group: str | None
    address: Address  # the device that its own options ask for
    output: Path | None


class Suite:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.cases: list[Case] = []
        self.referenced: set[str] = set()  # the variables that any flow uses
        self._settings: Settings | None = None
        self._groups = {path: name for name, paths in project.groups.items() for path in paths}
        self._times_named: Counter[str] = Counter()
        self._loading = threading.Lock()
        self._load = lru_cache(_FLOWS_KEPT)(partial(load_flow, project=project))

    def add(self, inspection: Inspection, files: Iterable[Found]) -> None:
        """Problems go to `inspection`, and leave their flow out."""
        for found in files:
            if flow := inspection.flow(found.path, skip_subflow=not found.named):
                with inspection.noting():
                    self.cases += self._cases_of(flow)
        for hook in filter(None, (self.project.before_all, self.project.after_all)) if self.cases else ():
            with inspection.noting():
                self._admit(hook)

    @property
    def settings(self) -> Settings:
        """The first flow's. The mode and the models in them hold for the whole run."""
        return self._settings or settings_for(self.project)

    def flow(self, case: Case) -> Flow:
        with self._loading:
            return self._load(case.path)

    def group_before(self, case: Case) -> Sequence[Path]:
        """The flows that this one depends on."""
        members = self.project.groups[case.group] if case.group else ()
        return members[: members.index(case.path.resolve())] if members else ()

    def _cases_of(self, flow: Flow) -> Iterator[Case]:
        if required := [name for name, default in (flow.inputs or {}).items() if default is None]:
            raise FlowError(f"{flow.path}:1:1: this sub-flow needs the input {required[0]}; run a flow that calls it")
        file = Path(os.path.relpath(flow.path, self.project.folder)).as_posix()
        self._times_named[file] += 1
        again = f" ({times})" if (times := self._times_named[file]) > 1 else ""
        group = self._groups.get(flow.path.resolve())
        for row in range(1, len(flow.rows) + 1) or [0]:
            variables = self._variables(flow, row)
            settings = settings_for(self.project, flow, variables)
            self._settings = self._settings or settings
            suffix = (f" [row {row}]" if row else "") + again
            address, output = Address.of(settings.device), output_path(self.project, flow, variables)
            yield Case(file + suffix, flow.path.stem + suffix, flow.path, row, flow.tags, group, address, output)
        self._admit(flow)

    def _variables(self, flow: Flow, row: int) -> Variables:
        """As far as they are known before there is a device."""
        variables = Variables({**self.project.environment, **dict.fromkeys(self.project.per_device, "")})
        variables.inputs = own_inputs(flow, row, variables)
        return variables

    def _admit(self, flow: Flow) -> None:
        self.referenced |= variable_names(flow)
        Recordings(flow, self.settings.mode)  # raises for a damaged lock file
