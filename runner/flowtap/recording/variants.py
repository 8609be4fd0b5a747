"""One step's recordings: which of them serve here, and what a new one replaces."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from flowtap.actions import Action
from flowtap.recording.doubts import ADVICE, doubt_about
from flowtap.recording.format import (
    ANY_BACKGROUND,
    NO_BACKGROUND,
    ActionRecording,
    AssertionRecording,
    Branch,
    ProgramRecording,
    Unrecordable,
    Variant,
    instructions_in,
)
from flowtap.recording.inputs import UNREADABLE
from flowtap.recording.keys import Recordable
from flowtap.screen.locators.target import Target
from flowtap.variables import escaped, placeholders, template_of, texts_in

V = TypeVar("V", bound=Variant)
_MAX_VARIANTS = 40


class Edit(Struct, frozen=True):
    """A change to one step's variants. It can be applied again to a file that another run has changed since."""

    drop: tuple[Variant, ...] = ()
    add: Variant | None = None

    def applied(self, variants: Sequence[Variant]) -> tuple[Variant, ...]:
        drop = list(map(_unshared, self.drop))  # other rows may have taken one up since
        first = next((index for index, old in enumerate(variants) if _unshared(old) in drop), len(variants))
        # The same recording from another caller, row or context is kept once.
        twin = next((old for old in variants if self.add and _essence(old) == _essence(self.add)), None)
        kept = [old for old in variants if _unshared(old) not in drop or old is twin]
        if self.add and twin:
            both = {"background": _either(twin, self.add), "shared_with": _sharers(twin, self.add)}
            kept[kept.index(twin)] = msgspec.structs.replace(twin, **both)
        elif self.add:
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
    row: str | int = 0
    row_number: int = 0
    images: str = ""
    branch: str = ""
    background: str = ""
    reused: bool = False  # other flows or rounds run this step too, perhaps from other screens
    caller: str = ""
    fresh: tuple[Variant, ...] = ()  # those of `variants` that this run has recorded
    lock: Path | None = None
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
        return sorted(fitting, key=self.distance)

    def distance(self, variant: Variant) -> tuple[bool, bool, bool]:
        return self.from_other_row(variant), self._is_by_other_row(variant), variant.device != self.device

    def why_unusable(self) -> str:
        """Why the step's recordings do not serve, if it has some and none does."""
        reasons = [self._objection(each) for each in self.variants if each.branch == self.branch]
        return reasons[0] if reasons and all(reasons) else ""

    def from_other_row(self, variant: Variant) -> bool:
        """Whether a variant comes from another row of the table, which may rightly lead to another screen."""
        return self._is_by_other_row(variant) and not self.shares(variant)

    def shares(self, variant: Variant) -> bool:
        """Whether this row or caller has passed with another's variant before. It is then as good as its own."""
        return _digest(self.row, self._caller_of(variant)) in variant.shared_with.split()

    def share(self, variant: Variant) -> None:
        """Note that a variant has served here, so that a later run cannot take another outcome for this row's own."""
        is_own = not self._is_by_other_row(variant) and variant.caller == self.caller
        if self.on_edit and variant.caller and not (is_own or self.shares(variant)):
            self.on_edit(Edit(add=msgspec.structs.replace(variant, row=self.row, caller=self.caller, shared_with="")))

    def in_other_languages(self) -> list[ActionRecording]:
        anywhere = replace(self, device="")
        return [variant for variant in anywhere.of(ActionRecording) if not self._fits(variant)]

    def for_branch(self, branch: Branch) -> "StepRecording":
        return replace(self, branch=branch.then, reused=self.reused or branch.again).resumed()

    def under(self, context: str) -> "StepRecording":
        return replace(self, background=context and hashlib.sha256(context.encode()).hexdigest()[:12]).resumed()

    def resumed(self) -> "StepRecording":
        """Take up the work of a run whose check could not be decided. A check of this run can then confirm it."""
        now = self
        if self.on_edit is None:
            return self
        for old in self.variants:
            if old.unconfirmed and self._fits(new := msgspec.structs.replace(old, unconfirmed=False)):
                edit = Edit((old, *(each for each in now.variants if self._outdates(new, each))), new)
                self.on_edit(edit)
                now = replace(now, variants=edit.applied(now.variants))
        return now

    def keep(self, variant: Variant, replacing: Variant | None = None, *, by_rules: bool = False) -> Variant | None:
        """Record a variant in place of its earlier version. It is saved once a later check or the flow passes.

        What was made `by_rules` owes nothing to the flow's context.
        """
        if self.on_edit is None:
            return None
        new = msgspec.structs.replace(
            variant,
            device=self.device,
            row=self.row,
            caller=self._caller_of(variant),
            shared_with="",
            given=self._pinned(variant),
            branch=self.branch,
            background=ANY_BACKGROUND if by_rules and self.key.startswith("act: ") else self.background,
            images=self.images,
        )
        outdated = [old for old in (*self.variants, *self.superseded) if self._outdates(new, old)]
        if (
            replacing is not None
            and not self._is_by_other_row(replacing)
            and not isinstance(replacing, ActionRecording)
        ):
            outdated.append(replacing)
        self.on_edit(Edit(tuple(outdated), new))
        return new

    def forget_end(self, kept: ActionRecording) -> None:
        """Drop the recording's last screen. It went away by itself, so a faster run may never see it."""
        if self.on_edit:
            self.on_edit(Edit((kept,), msgspec.structs.replace(kept, ends=None)))

    def suits(self, variant: Variant) -> bool:
        """Whether a variant was made for this language and branch, and from these inputs."""
        return variant.branch == self.branch and not self._other_input(variant)

    def has_background_of(self, variant: Variant) -> bool:
        return not {ANY_BACKGROUND, self.background or NO_BACKGROUND}.isdisjoint(
            variant.background.split() or [NO_BACKGROUND]
        )

    def _is_by_other_row(self, variant: Variant) -> bool:
        return variant.row not in (self.row, self.row_number)

    def _caller_of(self, variant: Variant) -> str:
        return self.caller if isinstance(variant, ActionRecording | ProgramRecording) else ""

    def _fits(self, variant: Variant) -> bool:
        return variant.branch == self.branch and not self._objection(variant)

    def _objection(self, variant: Variant) -> str:
        if variant.images and self.images == UNREADABLE:
            return "its reference image cannot be read, and may have changed"
        if other := self._other_input(variant):
            return f"it was recorded with another {other}"
        return objection_to(variant, self.key)

    def _other_input(self, variant: Variant) -> str:
        if variant.device and self.device and variant.device.split()[0] != self.device.split()[0]:
            return "language"
        if not self.has_background_of(variant):
            return "aiActContext"
        if variant.images not in ("", self.images):  # version 1 does not say
            return "reference image"
        return next((f"value of {name}" for name, was in variant.given.items() if self.values.get(name) != was), "")

    def _pinned(self, variant: Variant) -> dict[str, str]:
        """The values that a variant depends on without naming them, as a tap on "L" does on "large"."""
        if isinstance(variant, Unrecordable):
            return {}
        parts = [deciding(move.action) for move in variant.moves] if isinstance(variant, ActionRecording) else variant
        used = "\n".join(texts_in(parts))
        if isinstance(variant, ProgramRecording):
            used = "\n".join(texts_in([variant.inputs, *map(_naming, instructions_in(variant.program))]))
        relevant = {name: value for name, value in self.values.items() if not self.branch or name in self.branch}
        return {name: value for name, value in relevant.items() if name not in used}

    def _outdates(self, new: Variant, old: Variant) -> bool:
        if isinstance(old, ActionRecording) and old.trace and self.suits(old):
            return not isinstance(new, ActionRecording) or bool(new.moves)  # whoever made it, it may be stale
        if old.device != new.device or self._is_by_other_row(old) or not self.suits(old):
            return False
        if isinstance(old, ProgramRecording) and isinstance(new, ActionRecording | ProgramRecording):
            is_idle = isinstance(new, ActionRecording) and not new.moves
            return not (is_idle or ((self.reused or self.branch) and old.starts != new.starts))
        if not (isinstance(old, ActionRecording) and isinstance(new, ActionRecording)):
            return True
        # A branch may meet another dialog on each run, and any step may have nothing to do on some.
        may_start_elsewhere = self.reused or bool(self.branch)
        if (old.caller != new.caller or old in self.fresh) and old.caller and _outcome(old) != _outcome(new):
            return False  # each caller, and each turn of a loop, may rightly lead elsewhere
        if self.reused and old in self.fresh and [m.action for m in old.moves] != [m.action for m in new.moves]:
            return False  # an earlier turn needs it
        return bool(old.moves) == bool(new.moves) and not (may_start_elsewhere and old.starts != new.starts)


def _essence(variant: Variant) -> Variant:
    return msgspec.structs.replace(variant, row=0, caller="", background="", shared_with="")


def _unshared(variant: Variant) -> Variant:
    return msgspec.structs.replace(variant, shared_with="")


def _digest(row: str | int, caller: str) -> str:
    return hashlib.sha256(ascii((row, caller)).encode()).hexdigest()[:6]


def _sharers(kept: Variant, twin: Variant) -> str:
    if (kept.row, kept.caller) == (twin.row, twin.caller) or not isinstance(kept, ActionRecording | AssertionRecording):
        return kept.shared_with
    return " ".join(sorted({*kept.shared_with.split(), _digest(twin.row, twin.caller)}))


def _either(one: Variant, other: Variant) -> str:
    digests = sorted({digest for each in (one, other) for digest in each.background.split() or [NO_BACKGROUND]})
    return ANY_BACKGROUND if ANY_BACKGROUND in digests else "" if digests == [NO_BACKGROUND] else " ".join(digests)


def _naming(instruction: object) -> list[object]:
    """The parts of an instruction that may name one of the step's values."""
    action = getattr(instruction, "action", None)
    return deciding(action) if action else [getattr(instruction, name, None) for name in ("text", "target", "value")]


def _outcome(recording: ActionRecording) -> object:
    return recording.ends, [(move.changes, move.parts) for move in recording.moves]


def deciding(action: Action) -> list[object]:
    """An action's parts, without the neighbours that only help to find a target."""
    return [
        msgspec.structs.replace(part, neighbours=())
        if isinstance(part, Target) and "neighbours" not in part.exact
        else part
        for part in msgspec.structs.astuple(action)
    ]


def objection_to(variant: Variant, key: str) -> str:
    """Why replay cannot trust a variant on any run, if so."""
    if variant.unconfirmed:
        return "its recording is unconfirmed, as the assertion after it could not be decided"
    doubt = isinstance(variant, ActionRecording) and doubt_about(key, variant)
    return f"{doubt}: {ADVICE}" if doubt else ""


def why_not_replayed(step: Recordable, variants: Sequence[Variant]) -> str | None:
    """Why a step needs a model on every run. None if it has a recording, or may yet get one."""
    if not step.cacheable:
        return "it is marked cacheable: false"
    reasons = [variant.reason for variant in variants if isinstance(variant, Unrecordable)]
    return reasons[0] if reasons and len(reasons) == len(variants) else None
