"""The recordings of one attempt at a flow: those that it starts with, and those that it earns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from flowtap.errors import FlowError
from flowtap.flow import PROJECT_FILE
from flowtap.flow.model import Call, Flow, Step
from flowtap.recording.format import LOCK_VERSION, Entry, Lock, Variant
from flowtap.recording.keys import Recordable, align, is_recordable, key_of
from flowtap.recording.lockfile import lock_path, read_lock, update_lock
from flowtap.recording.step import Edit, StepRecording
from flowtap.settings import Mode
from flowtap.variables import Variables, placeholders


class Recordings:
    """Raises FlowError for a lock file that cannot be read. Steps are known by identity, since texts repeat."""

    def __init__(self, flow: Flow, mode: Mode, row: int = 0) -> None:
        self._flow, self._mode, self._row = flow, mode, row
        self._files = steps_by_file(flow)
        self._stored: dict[int, tuple[Variant, ...]] = {}
        self._pending: list[tuple[Recordable, Edit]] = []
        self._confirmed: list[tuple[Recordable, Edit]] = []
        if mode != "live":
            for file, steps in self._files.items():
                self._load(file, steps)

    def covers(self, step: Step) -> bool:
        return isinstance(step, Recordable) and is_recordable(step) and step.cacheable and self._mode != "live"

    def of(self, step: Step, variables: Variables, device: str = "") -> StepRecording:
        if not isinstance(step, Recordable) or not self.covers(step):
            return StepRecording()
        key, reused = key_of(step), step.at.file != self._flow.path
        variants = self.variants(step)
        shelved: tuple[Variant, ...] = ()
        if self._mode == "record":
            variants, shelved = self._learnt(step), self._shelve(step, device, reused)
        return StepRecording(
            key=key,
            variants=variants,
            shelved=shelved,
            values={placeholder.text: variables.value(placeholder) for placeholder in placeholders(key)},
            device=device,
            row=self._row,
            reused=reused,
            on_edit=None if self._mode == "replay" else lambda edit: self._pending.append((step, edit)),
        )

    def variants(self, step: Step) -> tuple[Variant, ...]:
        return _edited(self._stored.get(id(step), ()), step, [*self._confirmed, *self._pending])

    def adopt(self, step: Recordable, variants: Sequence[Variant]) -> None:
        """Give a step what it earned while it stood somewhere else, in place of what it has."""
        self._confirmed += [(step, Edit(drop=self.variants(step))), *((step, Edit(add=each)) for each in variants)]

    def confirm(self) -> None:
        """A check has passed, or the whole flow: the steps up to here did their job."""
        self._confirmed += self._pending
        self._pending = []

    def discard(self) -> None:
        self._pending = []

    def save(self) -> list[str]:
        """Write what was confirmed. Returns any trouble as notes, since storage never changes a verdict."""
        notes = []
        for file, steps in self._files.items() if self._mode in ("auto", "record") else ():
            path = lock_path(file)
            if path.exists() or any(edit.add for step, edit in self._confirmed if step.at.file == file):
                try:
                    update_lock(path, partial(self._merged, file, steps), replace_damaged=self._mode == "record")
                except (OSError, FlowError) as error:
                    notes.append(f"The recording was not saved to {path}: {error}")
        return notes

    def _load(self, file: Path, steps: Sequence[Recordable]) -> None:
        try:
            entries = read_lock(lock_path(file)).steps
        except FlowError:
            if self._mode != "record":
                raise
            entries = ()
        pairs = align([entry.step for entry in entries], [key_of(step) for step in steps])
        self._stored.update({id(steps[current]): entries[stored].recordings for current, stored in pairs.items()})

    def _shelve(self, step: Recordable, device: str, reused: bool) -> tuple[Variant, ...]:
        """This device's old variants. They are dropped, unless the step has other callers, which may need them."""
        stored, learnt = self._stored.get(id(step), ()), self._learnt(step)
        old = tuple(each for each in stored if (each.device, each.row) == (device, self._row) and each not in learnt)
        if not reused:
            self._pending.append((step, Edit(drop=old)))
        return old

    def _learnt(self, step: Step) -> tuple[Variant, ...]:
        return _edited((), step, [*self._confirmed, *self._pending])

    def _merged(self, file: Path, steps: Sequence[Recordable], lock: Lock) -> Lock:
        keys = [key_of(step) for step in steps]
        pairs = align([entry.step for entry in lock.steps], keys)
        entries = [
            Entry(key, _edited(lock.steps[pairs[index]].recordings if index in pairs else (), step, self._confirmed))
            for index, (key, step) in enumerate(zip(keys, steps, strict=True))
        ]
        if file.name == PROJECT_FILE:
            # A project file's steps reach us a few at a time, so the rest are not known to be gone.
            updated = {pairs[index]: entry for index, entry in enumerate(entries) if index in pairs}
            added = [entry for index, entry in enumerate(entries) if index not in pairs]
            entries = [updated.get(index, entry) for index, entry in enumerate(lock.steps)] + added
        # An entry with nothing in it is kept only to hold the place of a step whose text repeats.
        recorded = {entry.step for entry in entries if entry.recordings}
        return Lock(LOCK_VERSION, tuple(entry for entry in entries if entry.step in recorded))


def steps_by_file(flow: Flow) -> dict[Path, list[Recordable]]:
    """The steps that can have a recording, those of sub-flows included, each once and in the order written."""
    files: defaultdict[Path, dict[int, Recordable]] = defaultdict(dict)
    for each in _flows_in(flow):
        for step in _own_steps(each):
            if isinstance(step, Recordable) and is_recordable(step):
                files[step.at.file][id(step)] = step
    return {file: sorted(steps.values(), key=lambda step: step.at.line) for file, steps in files.items()}


def _own_steps(flow: Flow) -> list[Step]:
    return [*flow.setup, *(step for task in flow.tasks for step in task.steps), *flow.teardown]


def _flows_in(flow: Flow) -> Iterator[Flow]:
    pending, seen = [flow], {id(flow)}
    while pending:
        yield (current := pending.pop())
        for step in _own_steps(current):
            if isinstance(step, Call) and id(step.flow) not in seen:
                seen.add(id(step.flow))
                pending.append(step.flow)


def _edited(variants: tuple[Variant, ...], step: Step, edits: Sequence[tuple[Recordable, Edit]]) -> tuple[Variant, ...]:
    for edited_step, edit in edits:
        if edited_step is step:
            variants = edit.applied(variants)
    return variants
