"""The recordings of one session: loading them, giving each step those that fit, and saving new ones."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TypeGuard

import msgspec
from msgspec import Struct

from flowtap.device.registry import platform_of
from flowtap.errors import FlowError
from flowtap.flow.model import Act, Call, Flow, Step, repeated_steps, steps_with_subflows
from flowtap.project import PROJECT_FILE
from flowtap.recording.format import LOCK_VERSION, Entry, Lock, Unrecordable, Variant
from flowtap.recording.inputs import images_digest, row_name
from flowtap.recording.keys import Recordable, align, by_occurrence, is_recordable, key_of, without_guesses
from flowtap.recording.lockfile import lock_path, read_lock, update_lock
from flowtap.recording.passwords import filled, stored_as, with_gaps
from flowtap.recording.secrets import without_secrets
from flowtap.recording.variants import Edit, StepRecording
from flowtap.redaction import Secrets
from flowtap.settings import Mode
from flowtap.variables import Variables, placeholders

_NO_ROW = -1


class _Slot(Struct, eq=False):
    """One step's entry in a lock file."""

    step: Recordable
    key: str
    stored: tuple[Variant, ...]
    reused: bool  # other flows run this step too
    confirmed: list[Edit] = []
    task: str = ""
    twins: Sequence["_Slot"] | None = None  # in Python, the earlier steps with the same words


class _LockFile(Struct):
    path: Path | None
    match: Callable[[Sequence[str], Sequence[str]], dict[int, int]]  # the stored position for each step
    complete: bool  # every step of its file has a slot, so any other entry is out of date
    slots: list[_Slot] = []
    entries: tuple[Entry, ...] = ()  # as stored, for steps that come one at a time
    test: str | None = None  # set for Python's steps, which take only the entries of this test
    shared: bool = False
    prunes: bool = False  # its test has been recorded afresh to its end, so any other entry of it is out of date


class RecordingStore:
    """A flow's steps are recorded beside their own files. Any other step is recorded in `lock`, if that is given.

    Raises FlowError for a lock file that cannot be read.
    """

    def __init__(self, flow: Flow, mode: Mode, row: int = 0, lock: Path | None = None) -> None:
        self._flow, self._mode, self.row = flow, mode, row
        self._prefix = platform_of([flow.platform]).recording_prefix
        self._slots: dict[int, _Slot] = {}  # by the step's identity, since texts repeat
        self._pending: list[tuple[_Slot, Edit]] = []
        self._loose = _LockFile(lock, by_occurrence, complete=False, entries=self._read(lock))
        self._files = [self._loose]
        self.calls: list[Call] = []  # the sub-flows that are running, the outermost first
        self._passwords: set[str] = set()  # those that steps write out
        self.include(flow)

    def include(self, flow: Flow) -> None:
        """Load the lock files of a flow and its sub-flows, unless that has been done."""
        repeated = set(map(id, repeated_steps(flow)))
        for file, steps in steps_by_file(flow).items():
            if id(steps[0]) in self._slots:
                continue
            # A project file's steps arrive a few at a time.
            self._files.append(lock := _LockFile(lock_path(file), align, complete=file.name != PROJECT_FILE))
            tasks = _tasks_of(steps, flow)
            entries, keys = self._read(lock.path), [key_of(step) for step in steps]
            found = _matched(lock, entries, keys, tasks)
            for index, step in enumerate(steps):
                stored = _recordings(entries[found[index]], keys[index]) if index in found else ()
                reused = file != self._flow.path or id(step) in repeated
                lock.slots.append(_Slot(step, keys[index], stored, reused, task=tasks[index]))
                self._slots[id(step)] = lock.slots[-1]

    @contextmanager
    def in_script(self, lock: Path | None, test: str, *, shared: bool) -> Iterator[None]:
        """Record the steps from outside any flow among one test's entries. With `shared`, many flows run them."""
        file = next((each for each in self._files if (each.path, each.test) == (lock, test)), None)
        if file is None:
            entries = tuple(entry for entry in self._read(lock) if entry.test == test)
            self._files.append(file := _LockFile(lock, by_occurrence, False, [], entries, test, shared))
        outer, self._loose = self._loose, file
        try:
            yield
        finally:
            self._loose = outer

    def prune(self, lock: Path | None, test: str) -> None:
        """A test has passed, and it alone has these entries. If it was recorded afresh, drop those that it left out."""
        for file in self._files:
            file.prunes |= self._mode == "record" and (file.path, file.test) == (lock, test)

    def covers(self, step: Step) -> TypeGuard[Recordable]:
        return isinstance(step, Recordable) and is_recordable(step) and step.cacheable and self._mode != "live"

    def of(self, step: Step, variables: Variables, device: str = "") -> StepRecording:
        if not self.covers(step):
            return StepRecording()
        slot, device = self._slot(step), self._prefix + device
        variants = self.variants(step)
        superseded: tuple[Variant, ...] = ()
        row = row_name(self._flow.rows, self.row, variables.secrets)
        if self._mode == "record":
            variants = self._edited((), slot)
            # This device's old variants are dropped, unless other callers of the step may need them.
            superseded = tuple(
                v for v in slot.stored if v.device == device and v.row in (row, self.row) and v not in variants
            )
            self._pending += [] if slot.reused else [(slot, Edit(drop=superseded))]
        reused = slot.reused
        if slot.twins is not None:
            slot.reused = True  # a loop may bring it back on another screen
            variants += self._borrowed(slot.twins)
        is_compared = self._mode != "replay" or any(variant.images for variant in variants)
        recording = StepRecording(
            key=slot.key,
            variants=variants,
            superseded=superseded,
            values={placeholder.text: variables.value(placeholder) for placeholder in placeholders(slot.key)},
            device=device,
            row=row,
            row_number=self.row,
            images=images_digest(step, variables.fill) if is_compared else "",
            reused=reused,
            caller=self._caller() if reused or self.row else "",
            fresh=tuple(variant for variant in variants if variant not in slot.stored),
            lock=next((file.path for file in self._files if slot in file.slots), None),
            on_edit=None if self._mode == "replay" else lambda edit: self._pending.append((slot, edit)),
        )
        return recording if isinstance(step, Act) else recording.resumed()  # an action has yet to be given its context

    def variants(self, step: Step) -> tuple[Variant, ...]:
        slot = self._slots.get(id(step))
        return self._edited(slot.stored, slot) if slot else ()

    def adopt(self, step: Recordable, variants: Sequence[Variant]) -> None:
        """Replace a step's recordings with those that were made while it stood somewhere else."""
        if is_recordable(step):
            self._slot(step).confirmed += [Edit(drop=self.variants(step)), *(Edit(add=each) for each in variants)]

    def confirm(self) -> None:
        """Keep what was recorded since the last call. A check has passed, so those steps did their job."""
        for slot, edit in self._pending:
            slot.confirmed.append(edit)
        self._pending = []

    def discard(self, *, undecided: bool = False) -> None:
        """A step has not passed. Python code may have expected that, so there the end of the test decides.

        If it is a check that was only `undecided`, the work before it is kept as unconfirmed.
        """

        def marked(variant: Variant) -> Variant:
            return msgspec.structs.replace(variant, unconfirmed=True)

        if self._loose.test is not None:
            return
        for slot, edit in self._pending:
            is_kept = undecided and edit.add and not isinstance(edit.add, Unrecordable)
            slot.confirmed.append(
                Edit(tuple(map(marked, edit.drop)), marked(edit.add) if edit.add and is_kept else None)
            )
        self._pending = []

    @property
    def has_new(self) -> bool:
        return any(edit.add for slot in self._slots.values() for edit in slot.confirmed)

    def redact(self, secrets: Secrets) -> bool:
        """Take secrets out of what was recorded. Returns whether there were any: saving again then replaces them."""

        def redacted(slot: _Slot, edit: Edit) -> Edit:
            dropped = [without_secrets(old, slot.key, secrets) for old in edit.drop]
            new = edit.add and without_secrets(edit.add, slot.key, secrets)
            also = filter(None, [*dropped, edit.add if new != edit.add else None])
            return Edit((*edit.drop, *(each for each in also if each not in edit.drop)), new)

        self._pending = [(slot, redacted(slot, edit)) for slot, edit in self._pending]
        written = secrets.shared.written - self._passwords
        self._passwords |= written
        changed = any(each in slot.key for each in written for slot in self._slots.values())
        for slot in self._slots.values():
            old, slot.confirmed = slot.confirmed, [redacted(slot, edit) for edit in slot.confirmed]
            changed |= [edit.add for edit in old] != [edit.add for edit in slot.confirmed]
        return changed

    def save(self) -> list[str]:
        """Write what was confirmed. Returns any trouble as notes, since storage never changes a verdict."""
        notes = []
        for lock in self._files if self._mode in ("auto", "record") else ():
            if lock.path and (lock.path.exists() or any(edit.add for slot in lock.slots for edit in slot.confirmed)):
                try:
                    self._update(lock.path, partial(_merged, lock, self._passwords, self._prefix))
                except (OSError, FlowError) as error:
                    notes.append(f"The recording was not saved to {lock.path}: {error}")
        return notes

    def _update(self, path: Path, change: Callable[[Lock], Lock]) -> None:
        update_lock(path, change, replace_damaged=self._mode == "record")

    def _caller(self) -> str:
        """The flow's name, and a digest of the inputs as it writes them. Their values may be secret."""
        inputs = [sorted(call.inputs.items()) for call in self.calls if call.inputs]
        digest = hashlib.sha256(ascii(inputs).encode()).hexdigest()[:6] if inputs else ""
        return " ".join(filter(None, [self._flow.path.name, self._flow.case_name, digest]))

    def _read(self, path: Path | None) -> tuple[Entry, ...]:
        try:
            return read_lock(path).steps if path and self._mode != "live" else ()
        except FlowError:
            if self._mode != "record":
                raise
            return ()

    def _slot(self, step: Recordable) -> _Slot:
        """The step's slot. One from outside any flow takes the next stored entry with its key."""
        if id(step) not in self._slots:
            key = key_of(step)
            earlier = [slot for slot in self._loose.slots if slot.key == key]
            entries = self._loose.entries
            stored_key = stored_as(key, entries)[0]
            taken = sum(stored_as(slot.key, entries)[0] == stored_key for slot in self._loose.slots)
            stored = [_recordings(entry, key) for entry in entries if entry.step == stored_key][taken:]
            slot = self._slots[id(step)] = _Slot(step, key, stored[0] if stored else (), self._loose.shared)
            slot.twins = None if self._loose.test is None else earlier
            self._loose.slots.append(slot)
        return self._slots[id(step)]

    def _borrowed(self, twins: Sequence[_Slot]) -> tuple[Variant, ...]:
        """Recordings of the same words on other lines. They are tried as another row's are."""
        found = (each for slot in twins for each in self._edited(() if self._mode == "record" else slot.stored, slot))
        usable = (each for each in found if not isinstance(each, Unrecordable))
        return tuple(msgspec.structs.replace(each, row=_NO_ROW) for each in usable)

    def _edited(self, variants: tuple[Variant, ...], slot: _Slot) -> tuple[Variant, ...]:
        edits = [*slot.confirmed, *(edit for each, edit in self._pending if each is slot)]
        return tuple(each for each in _applied(edits, variants) if each.is_for(self._prefix))


def _matched(file: _LockFile, entries: Sequence[Entry], keys: Sequence[str], tasks: Sequence[str]) -> dict[int, int]:
    stored, keys = [entry.step for entry in entries], [stored_as(key, entries)[0] for key in keys]
    found = file.match(stored, keys)
    return without_guesses(found, stored, keys, [entry.task for entry in entries], tasks) if file.complete else found


def _recordings(entry: Entry, key: str) -> tuple[Variant, ...]:
    return filled(entry.recordings, stored_as(key, [entry])[1])


def _tasks_of(steps: Sequence[Recordable], flow: Flow) -> list[str]:
    """The name of each step's task."""
    flows = [flow, *(step.flow for step in steps_with_subflows(flow) if isinstance(step, Call))]
    tasks = next((each.tasks for each in flows if each.path == steps[0].at.file), ())
    return [next((task.name for task in reversed(tasks) if task.at.line <= step.at.line), "") for step in steps]


def _merged(file: _LockFile, passwords: set[str], prefix: str, lock: Lock) -> Lock:
    """The lock as it is on disk now, with this run's confirmed edits applied."""
    test = file.test or ""
    own = [entry for entry in lock.steps if entry.test == test]
    found = _matched(file, own, [slot.key for slot in file.slots], [slot.task for slot in file.slots])
    spread = Counter(key for key, _ in {(slot.key, slot.task) for slot in file.slots})
    entries = []
    for index, slot in enumerate(file.slots):
        variants = _applied(slot.confirmed, _recordings(own[found[index]], slot.key) if index in found else ())
        key, variants = with_gaps(slot.key, variants, {*passwords, *stored_as(slot.key, own)[1].values()})
        entries.append(Entry(key, variants, test, slot.task * (spread[slot.key] > 1)))
    if not file.complete:
        updated = {found[index]: entry for index, entry in enumerate(entries) if index in found}
        added = [entry for index, entry in enumerate(entries) if index not in found]
        rest = [_for_others(entry, prefix) if file.prunes else entry for entry in own]
        entries = [updated.get(index, entry) for index, entry in enumerate(rest)] + added
    # An entry with nothing in it is kept only to hold the place of a step whose text repeats.
    recorded = {entry.step for entry in entries if entry.recordings}
    kept = [*(entry for entry in lock.steps if entry.test != test), *(e for e in entries if e.step in recorded)]
    if [(e.step, e.recordings) for e in kept] == [(e.step, e.recordings) for e in lock.steps]:
        return lock  # a task's name alone is not worth a change
    return Lock(LOCK_VERSION, tuple(sorted(kept, key=lambda entry: entry.test)))  # whichever worker was first


def _for_others(entry: Entry, prefix: str) -> Entry:
    """The entry with only the recordings of other platforms, on which a test may take other steps."""
    return msgspec.structs.replace(entry, recordings=tuple(v for v in entry.recordings if not v.is_for(prefix)))


def steps_by_file(flow: Flow) -> dict[Path, list[Recordable]]:
    """The steps that can have a recording, those of sub-flows included, each once and in the order written."""
    files: defaultdict[Path, dict[int, Recordable]] = defaultdict(dict)
    for step in steps_with_subflows(flow):
        if isinstance(step, Recordable) and is_recordable(step):
            files[step.at.file][id(step)] = step
    return {file: sorted(steps.values(), key=attrgetter("at.line", "at.column")) for file, steps in files.items()}


def _applied(edits: Sequence[Edit], variants: tuple[Variant, ...]) -> tuple[Variant, ...]:
    for edit in edits:
        variants = edit.applied(variants)
    return variants
