"""A suite's cases, one for each flow or row, and which of them a run takes in what order."""

import hashlib
import os
import threading
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from msgspec import structs

from flowtap.device.connection import Address
from flowtap.device.registry import PLATFORMS
from flowtap.errors import FlowError
from flowtap.flow.model import Flow
from flowtap.flow.reader import variable_names
from flowtap.project import Project, load_flow, output_path, settings_for
from flowtap.recording.store import RecordingStore, steps_by_file
from flowtap.run_context import own_inputs
from flowtap.settings import DeviceSettings, Settings
from flowtap.suite.validation import FoundFile, Validation
from flowtap.variables import Variables

_FLOWS_KEPT = 16


@dataclass(frozen=True, slots=True)
class Case:
    """One flow, one row of its table, or one case of a file that has several."""

    id: str
    name: str
    path: Path
    row: int  # from 1; 0 without a table
    tags: tuple[str, ...]
    group: str | None
    address: Address  # the device that its own options ask for
    output: Path | None
    named: bool = False  # by its own path, and not through a folder or a glob
    number: int = 0  # in a file of cases, from 1
    title: str = ""  # the name that it has there
    naming: str = ""  # the same for all the cases of one naming of that file, which run together
    platform: str = ""


class Suite:
    def __init__(self, project: Project, *, is_batch: bool = False) -> None:
        self.project, self.is_batch = project, is_batch
        self.cases: list[Case] = []
        self.setup: list[Case] = []  # the first cases, which prepare for the others
        self.files: set[Path] = set()  # that hold any of the steps
        self.referenced: set[str] = set()  # the variables that any flow uses
        self.runs_alone = False  # the flows that need no device share their state
        self.devices: dict[str, DeviceSettings] = {}  # by platform, those of its first flow
        self._settings: Settings | None = None
        self._groups = {path: name for name, paths in project.groups.items() for path in paths}
        self._times_named: Counter[str] = Counter()
        self._loading = threading.Lock()
        self._load = lru_cache(_FLOWS_KEPT)(lambda path, platform: load_flow(path, project.on(platform)))

    def add(self, validation: Validation, files: Iterable[FoundFile]) -> None:
        """Add the cases of these files. Problems go to `validation`, and leave their flow out."""
        for found in files:
            for flow in validation.flows(found, to_run=True):
                with validation.noting():
                    self.cases += [replace(case, named=found.named) for case in self._cases_of(flow)]
        for hook in filter(None, (self.project.before_all, self.project.after_all)) if self.cases else ():
            with validation.noting():
                self._admit(hook)

    @property
    def settings(self) -> Settings:
        """The first flow's settings, a device flow's if there is one. Their mode and models hold for the whole run."""
        return self._settings or settings_for(self.project)

    def flow(self, case: Case) -> Flow:
        with self._loading:
            flow = self._load(case.path, case.platform)
        flow = flow.case(case.number) if case.number else flow
        return structs.replace(flow, is_hook=True) if case in self.setup and self.cases != self.setup else flow

    def group_before(self, case: Case) -> Sequence[Path]:
        """The flows that this one depends on."""
        members = self.project.groups[case.group] if case.group else ()
        return members[: members.index(case.path.resolve())] if members else ()

    def _cases_of(self, flow: Flow) -> Iterator[Case]:
        if required := [name for name, default in (flow.inputs or {}).items() if default is None]:
            raise FlowError(f"{flow.path}:1:1: this sub-flow needs the input {required[0]}; run a flow that calls it")
        file = Path(os.path.relpath(flow.path, self.project.folder)).as_posix()
        on = f" [{flow.platform}]" if flow.platforms[1:] or self.project.flags.platforms[1:] else ""
        self._times_named[file + on] += 1
        again = on + (f" ({times})" if (times := self._times_named[file + on]) > 1 else "")
        group = self._groups.get(flow.path.resolve())
        for row in range(1, len(flow.rows) + 1) or [0]:
            variables = self._variables(flow, row)
            settings = settings_for(self.project, flow, variables)
            platform = PLATFORMS[flow.platform]
            if self._settings is None or (PLATFORMS[self._settings.device.platform].pool and not platform.pool):
                self._settings = settings
            self.devices.setdefault(flow.platform, settings.device)
            self.runs_alone |= platform.runs_alone(settings.device)
            suffix = (f" [row {row}]" if row else "") + again
            address, output = Address.of(settings.device), output_path(self.project, flow, variables)
            name = flow.path.stem + suffix
            case = Case(file + suffix, name, flow.path, row, flow.tags, group, address, output, platform=flow.platform)
            yield from _cases_in(flow, case) if flow.has_cases else [case]
        self._admit(flow)

    def _variables(self, flow: Flow, row: int) -> Variables:
        """A flow's variables, as far as they are known before there is a device."""
        variables = Variables({**self.project.environment, **dict.fromkeys(self.project.per_device, "")})
        variables.inputs = own_inputs(flow, row, variables)
        return variables

    def _admit(self, flow: Flow) -> None:
        self.referenced |= variable_names(flow)
        self.files |= {flow.path, flow.rows_file or flow.path, *steps_by_file(flow)}
        RecordingStore(flow, self.settings.mode)  # raises for a damaged lock file


def _cases_in(flow: Flow, file: Case) -> Iterator[Case]:
    seen: Counter[str] = Counter()
    for number, task in enumerate(flow.tasks, 1):
        seen[task.name] += 1
        title = task.name if seen[task.name] == 1 else f"{task.name} ({seen[task.name]})"
        own = replace(file, number=number, title=title, naming=file.id, tags=(*file.tags, *task.tags))
        yield replace(own, id=f"{file.id} [{title}]", name=f"{file.name} [{title}]")


Chain = tuple[Case, ...]  # cases that run in order on one device: a group, a file of cases, or a single one


@dataclass(frozen=True, kw_only=True)
class Selection:
    tags: Collection[str] = ()  # any of these
    excluded_tags: Collection[str] = ()
    ids: Collection[str] | None = None
    row: int | None = None
    titles: Collection[str] = ()  # of cases
    shard: tuple[int, int] | None = None

    def wants(self, case: Case) -> bool:
        tagged = not self.tags or any(tag in self.tags for tag in case.tags)
        excluded = any(tag in self.excluded_tags for tag in case.tags)
        named = (self.ids is None or case.id in self.ids) and (not self.titles or case.title in self.titles)
        return tagged and not excluded and named and self.row in (None, case.row)


def select(suite: Suite, selection: Selection) -> list[Chain]:
    """The chains to run. A wanted member of a group brings those before it. Selecting nothing is an error."""
    if not suite.cases:
        raise FlowError("there is no flow to run; sub-flows and the project file do not count")
    chains = []
    for chain in chains_of(suite, suite.cases):
        last = {case.group: place for place, case in enumerate(chain) if case.group and selection.wants(case)}
        if kept := [c for place, c in enumerate(chain) if selection.wants(c) or place < last.get(c.group or "", 0)]:
            chains.append(tuple(kept))
    if not chains:
        raise FlowError(_why_nothing(suite.cases, selection))
    if selection.ids is not None or selection.row or selection.titles:  # what is run again needs its set-up again
        chosen = {case for chain in chains for case in chain}
        chains = chains_of(suite, [case for case in suite.setup if case not in chosen]) + chains
    return _shard(chains, *selection.shard) if selection.shard else chains


def digest_of(suite: Suite, selection: Selection) -> str:
    """The same for all shards of a run, on any machine, and another for other flows or other versions of them."""
    ids = sorted(case.id for chain in select(suite, replace(selection, shard=None)) for case in chain)
    contents = sorted({file.read_bytes().replace(b"\r\n", b"\n") for file in suite.files})
    return hashlib.sha256(ascii([ids, contents]).encode()).hexdigest()[:16]


def chains_of(suite: Suite, cases: Sequence[Case]) -> list[Chain]:
    """The cases as chains. A group takes the place of the first of its members to be named, unless it is listed."""
    phones = dict.fromkeys(case.address.runs for case in cases if not case.address.pool)
    if len(phones) > 1 and any(case.group for case in cases):  # a group runs whole on each
        platforms = dict.fromkeys(case.address.runs for case in cases)
        return [chain for key in platforms for chain in chains_of(suite, [c for c in cases if c.address.runs == key])]
    last_of = _listed_groups(suite, cases)
    chains: dict[str | Case, list[Case]] = {}
    opener, until = None, -1  # of the chain that runs from a listed group's first member to its last
    for place, case in enumerate(cases):
        key: str | Case = case.group or case
        if case.group is None or case.group in last_of:
            is_same_file = bool(case.naming) and place > 0 and cases[place - 1].naming == case.naming
            if opener is None or (place > until and not is_same_file) or case.address != opener.address:
                opener = case
            key, until = opener, max(until, last_of.get(case.group or "", -1))
        chains.setdefault(key, []).append(case)
    return [
        tuple(sorted(chain, key=lambda case: len(suite.group_before(case))) if isinstance(key, str) else chain)
        for key, chain in chains.items()
    ]


def _listed_groups(suite: Suite, cases: Sequence[Case]) -> dict[str, int]:
    """The last place of each group that keeps the order in which its members are named.

    A batch file means its order, and so does naming a member twice. A shell's glob does neither.
    """
    members: dict[str, list[Case]] = {}
    for case in cases:
        members.setdefault(case.group or "", []).append(case)
    listed = {
        group
        for group, each in members.items()
        if all(case.named for case in each)
        and (suite.is_batch or len({(case.path, case.row, case.number) for case in each}) < len(each))
    }
    return {case.group: place for place, case in enumerate(cases) if case.group and case.group in listed}


def _shard(chains: list[Chain], index: int, count: int) -> list[Chain]:
    """One shard's chains. They are dealt by length and id alone, so that every machine deals alike."""
    if len(chains) < index:
        raise FlowError(f"shard {index}/{count} would be empty, with {len(chains)} to share out; use fewer shards")
    loads, mine = [0] * min(count, len(chains)), set()
    for chain in sorted(chains, key=lambda chain: (-len(chain), chain[0].id)):
        lightest = loads.index(min(loads))
        loads[lightest] += len(chain)
        if lightest == index - 1:
            mine.add(chain)
    return [chain for chain in chains if chain in mine]


def _why_nothing(cases: Sequence[Case], selection: Selection) -> str:
    if selection.ids is not None and not any(case.id in selection.ids for case in cases):
        return "--last-failed selects no flow: none of these failed in the last run"
    if selection.titles and all(case.title not in selection.titles for case in cases):
        return "--case selects nothing: no case has that name"
    if selection.row and all(case.row != selection.row for case in cases):
        return f"--row selects no flow: none of these has a row {selection.row}"
    known = ", ".join(sorted({tag for case in cases for tag in case.tags}))
    return "the tags select no flow; " + (f"those in use are {known}" if known else "no flow has a tag")
