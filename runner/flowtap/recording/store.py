"""The recordings of one session: loading them, giving each step those that fit, and saving new ones."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TypeGuard, TypeVar

import msgspec

from flowtap.actions import Action, TypeText
from flowtap.errors import FlowError
from flowtap.flow.model import Call, Flow, Step, repeated_steps, steps_with_subflows
from flowtap.project import PROJECT_FILE
from flowtap.recording.format import LOCK_VERSION, ActionRecording, Branch, Entry, Lock, Unrecordable, Variant
from flowtap.recording.keys import Recordable, align, by_occurrence, is_recordable, key_of
from flowtap.recording.lockfile import lock_path, read_lock, update_lock
from flowtap.recording.secrets import without_secrets
from flowtap.redaction import Secrets
from flowtap.screen.locators.target import Target
from flowtap.settings import Mode
from flowtap.variables import Variables, escaped, placeholders, template_of, texts_in

V = TypeVar("V", bound=Variant)
_MAX_VARIANTS = 40
_NO_ROW = -1


@dataclass(frozen=True)
class Edit:
    """A change to one step's variants. It can be applied again to a file that another run has changed since."""

    drop: tuple[Variant, ...] = ()
    add: Variant | None = None

    def applied(self, variants: Sequence[Variant]) -> tuple[Variant, ...]:
        first = next((index for index, old in enumerate(variants) if old in self.drop), len(variants))
        kept = [old for old in variants if old not in self.drop]
        if self.add is not None and self.add not in kept:
            kept.insert(first, self.add)  # in the old one's place, so that a repair is a small diff
        return tuple(kept[-_MAX_VARIANTS:])


@dataclass(frozen=True)
class StepRecording:
    """One step's recordings. The default is for a step that is neither replayed nor recorded."""

    key: str = ""
    variants: tuple[Variant, ...] = ()
    superseded: tuple[Variant, ...] = ()  # these may not serve, but may be replaced
    values: dict[str, str] = field(default_factory=dict)  # of the step's placeholders
    device: str = ""
    row: int = 0
    branch: str = ""
    background: str = ""
    reused: bool = False  # other flows or rounds run this step too, perhaps from other screens
    caller: str = ""
    fresh: tuple[Variant, ...] = ()  # those of `variants` that this run has recorded
    on_edit: Callable[[Edit], None] | None = None

    @property
    def writable(self) -> bool:
        return self.on_edit is not None

    @property
    def traceable(self) -> dict[str, str]:
        """The values that can have come from nowhere else: neither from another variable nor from the step's words."""
        words = self.key
        for placeholder in placeholders(self.key):
            words = words.replace(placeholder.text, " ")
        values = list(self.values.values())
        return {
            name: value
            for name, value in self.values.items()
            if values.count(value) == 1 and template_of(words, {name: value}) == escaped(words)
        }

    @property
    def usable(self) -> list[Variant]:
        return [variant for variant in self.variants if self._fits(variant)]

    def of(self, kind: type[V]) -> list[V]:
        """The variants of one kind that can serve here, those from this row and this device first."""
        fitting = [variant for variant in self.usable if isinstance(variant, kind)]
        return sorted(fitting, key=lambda variant: (variant.row != self.row, variant.device != self.device))

    def from_other_row(self, variant: Variant) -> bool:
        """Whether a variant comes from another row of the table, which may rightly lead to another screen."""
        return variant.row != self.row

    def in_other_languages(self) -> list[ActionRecording]:
        anywhere = replace(self, device="")
        return [variant for variant in anywhere.of(ActionRecording) if not self._fits(variant)]

    def for_branch(self, branch: Branch) -> "StepRecording":
        return replace(self, branch=branch.then, reused=self.reused or branch.again)

    def under(self, context: str) -> "StepRecording":
        return replace(self, background=context and hashlib.sha256(context.encode()).hexdigest()[:12])

    def keep(self, variant: Variant, replacing: Variant | None = None) -> None:
        """Record a variant in place of its earlier version. It is saved once a later check or the flow passes."""
        if self.on_edit is None:
            return
        new = msgspec.structs.replace(
            variant,
            device=self.device,
            row=self.row,
            caller=self.caller if isinstance(variant, ActionRecording) else "",
            given=self._pinned(variant),
            branch=self.branch,
            background=self.background,
        )
        outdated = [old for old in (*self.variants, *self.superseded) if self._outdates(new, old)]
        if replacing is not None and not self.from_other_row(replacing) and not isinstance(replacing, ActionRecording):
            outdated.append(replacing)
        self.on_edit(Edit(tuple(outdated), new))

    def _fits(self, variant: Variant) -> bool:
        same_language = not variant.device or not self.device or variant.device.split()[0] == self.device.split()[0]
        if variant.background not in ("", self.background) and self._types_unnamed_text(variant):
            return False  # which the flow's context gave, and that is now another
        return same_language and variant.branch == self.branch and variant.given.items() <= self.values.items()

    def _types_unnamed_text(self, variant: Variant) -> bool:
        actions = [move.action for move in variant.moves] if isinstance(variant, ActionRecording) else []
        return any(isinstance(each, TypeText) and each.text.casefold() not in self.key.casefold() for each in actions)

    def _pinned(self, variant: Variant) -> dict[str, str]:
        """The values that a variant depends on without naming them, as a tap on "L" does on "large"."""
        if isinstance(variant, Unrecordable):
            return {}
        parts = [_deciding(move.action) for move in variant.moves] if isinstance(variant, ActionRecording) else variant
        used = "\n".join(texts_in(parts))
        relevant = {name: value for name, value in self.values.items() if not self.branch or name in self.branch}
        return {name: value for name, value in relevant.items() if name not in used}

    def _outdates(self, new: Variant, old: Variant) -> bool:
        if (old.device, old.row) != (new.device, new.row) or not self._fits(old):
            return False
        if not (isinstance(old, ActionRecording) and isinstance(new, ActionRecording)):
            return True
        # A branch may meet another dialog on each run, and any step may have nothing to do on some.
        may_start_elsewhere = self.reused or bool(self.branch)
        if (old.caller != new.caller or old in self.fresh) and old.caller and _outcome(old) != _outcome(new):
            return False  # each caller, and each turn of a loop, may rightly lead elsewhere
        if self.reused and old in self.fresh and [m.action for m in old.moves] != [m.action for m in new.moves]:
            return False  # an earlier turn needs it
        return bool(old.moves) == bool(new.moves) and not (may_start_elsewhere and old.starts != new.starts)


def _outcome(recording: ActionRecording) -> object:
    return recording.ends, [(move.changes, move.parts) for move in recording.moves]


def _deciding(action: Action) -> list[object]:
    """An action's parts, without the neighbours that only help to find a target."""
    return [
        msgspec.structs.replace(part, neighbours=())
        if isinstance(part, Target) and "neighbours" not in part.exact
        else part
        for part in msgspec.structs.astuple(action)
    ]


def why_not_replayed(step: Recordable, variants: Sequence[Variant]) -> str | None:
    """Why a step needs a model on every run. None if it has a recording, or may yet get one."""
    if not step.cacheable:
        return "it is marked cacheable: false"
    reasons = [variant.reason for variant in variants if isinstance(variant, Unrecordable)]
    return reasons[0] if reasons and len(reasons) == len(variants) else None


@dataclass(eq=False)
class _Slot:
    """One step's entry in a lock file."""

    step: Recordable
    key: str
    stored: tuple[Variant, ...]
    reused: bool  # other flows run this step too
    confirmed: list[Edit] = field(default_factory=list)
    twins: Sequence["_Slot"] | None = None  # in Python, the earlier steps with the same words


@dataclass
class _LockFile:
    path: Path | None
    match: Callable[[Sequence[str], Sequence[str]], dict[int, int]]  # the stored position for each step
    complete: bool  # every step of its file has a slot, so any other entry is out of date
    slots: list[_Slot] = field(default_factory=list)
    entries: tuple[Entry, ...] = ()  # as stored, for steps that come one at a time
    test: str | None = None  # set for Python's steps, which take only the entries of this test
    shared: bool = False


class RecordingStore:
    """A flow's steps are recorded beside their own files. Any other step is recorded in `lock`, if that is given.

    Raises FlowError for a lock file that cannot be read.
    """

    def __init__(self, flow: Flow, mode: Mode, row: int = 0, lock: Path | None = None) -> None:
        self._flow, self._mode, self.row = flow, mode, row
        self._slots: dict[int, _Slot] = {}  # by the step's identity, since texts repeat
        self._pending: list[tuple[_Slot, Edit]] = []
        self._loose = _LockFile(lock, by_occurrence, complete=False, entries=self._read(lock))
        self._files = [self._loose]
        self.calls: list[Call] = []  # the sub-flows that are running, the outermost first
        self.include(flow)

    def include(self, flow: Flow) -> None:
        """Load the lock files of a flow and its sub-flows, unless that has been done."""
        repeated = set(map(id, repeated_steps(flow)))
        for file, steps in steps_by_file(flow).items():
            if id(steps[0]) in self._slots:
                continue
            # A project file's steps arrive a few at a time.
            self._files.append(lock := _LockFile(lock_path(file), align, complete=file.name != PROJECT_FILE))
            entries, keys = self._read(lock.path), [key_of(step) for step in steps]
            found = align([entry.step for entry in entries], keys)
            for index, step in enumerate(steps):
                stored = entries[found[index]].recordings if index in found else ()
                reused = file != self._flow.path or id(step) in repeated
                lock.slots.append(_Slot(step, keys[index], stored, reused))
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

    def covers(self, step: Step) -> TypeGuard[Recordable]:
        return isinstance(step, Recordable) and is_recordable(step) and step.cacheable and self._mode != "live"

    def of(self, step: Step, variables: Variables, device: str = "") -> StepRecording:
        if not self.covers(step):
            return StepRecording()
        slot = self._slot(step)
        variants = self.variants(step)
        superseded: tuple[Variant, ...] = ()
        if self._mode == "record":
            variants = self._edited((), slot)
            # This device's old variants are dropped, unless other callers of the step may need them.
            superseded = tuple(v for v in slot.stored if (v.device, v.row) == (device, self.row) and v not in variants)
            self._pending += [] if slot.reused else [(slot, Edit(drop=superseded))]
        reused = slot.reused
        if slot.twins is not None:
            slot.reused = True  # a loop may bring it back on another screen
            variants += self._borrowed(slot.twins)
        return StepRecording(
            key=slot.key,
            variants=variants,
            superseded=superseded,
            values={placeholder.text: variables.value(placeholder) for placeholder in placeholders(slot.key)},
            device=device,
            row=self.row,
            reused=reused,
            caller=self._caller() if reused or self.row else "",
            fresh=tuple(variant for variant in variants if variant not in slot.stored),
            on_edit=None if self._mode == "replay" else lambda edit: self._pending.append((slot, edit)),
        )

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

    def discard(self) -> None:
        """A step has not passed. Python code may have expected that, so there the end of the test decides."""
        if self._loose.test is None:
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
        changed = False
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
                    update_lock(lock.path, partial(_merged, lock), replace_damaged=self._mode == "record")
                except (OSError, FlowError) as error:
                    notes.append(f"The recording was not saved to {lock.path}: {error}")
        return notes

    def _caller(self) -> str:
        """The flow's name, and a digest of the inputs as it writes them. Their values may be secret."""
        inputs = [sorted(call.inputs.items()) for call in self.calls if call.inputs]
        digest = hashlib.sha256(ascii(inputs).encode()).hexdigest()[:6] if inputs else ""
        return f"{self._flow.path.name} {digest}".strip()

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
            stored = [entry.recordings for entry in self._loose.entries if entry.step == key][len(earlier) :]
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
        return _applied([*slot.confirmed, *(edit for each, edit in self._pending if each is slot)], variants)


def _merged(file: _LockFile, lock: Lock) -> Lock:
    """The lock as it is on disk now, with this run's confirmed edits applied."""
    test = file.test or ""
    own = [entry for entry in lock.steps if entry.test == test]
    found = file.match([entry.step for entry in own], [slot.key for slot in file.slots])
    entries = [
        Entry(slot.key, _applied(slot.confirmed, own[found[index]].recordings if index in found else ()), test)
        for index, slot in enumerate(file.slots)
    ]
    if not file.complete:
        updated = {found[index]: entry for index, entry in enumerate(entries) if index in found}
        added = [entry for index, entry in enumerate(entries) if index not in found]
        entries = [updated.get(index, entry) for index, entry in enumerate(own)] + added
    # An entry with nothing in it is kept only to hold the place of a step whose text repeats.
    recorded = {entry.step for entry in entries if entry.recordings}
    kept = [*(entry for entry in lock.steps if entry.test != test), *(e for e in entries if e.step in recorded)]
    return Lock(LOCK_VERSION, tuple(sorted(kept, key=lambda entry: entry.test)))  # whichever worker was first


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
