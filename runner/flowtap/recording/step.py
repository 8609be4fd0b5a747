"""One step's view of the recordings: what fits this run, and a place to put what it learns."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import msgspec

from flowtap.actions import Action, TypeText
from flowtap.recording.format import Acted, Branch, Unrecordable, Variant
from flowtap.recording.keys import Recordable
from flowtap.screen.target import Target
from flowtap.variables import escaped, placeholders, template_of, texts_in

V = TypeVar("V", bound=Variant)
_MAX_VARIANTS = 40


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
    """The default is that of a step that is neither replayed nor recorded."""

    key: str = ""
    variants: tuple[Variant, ...] = ()
    shelved: tuple[Variant, ...] = ()  # these may not serve, but may be replaced
    values: dict[str, str] = field(default_factory=dict)  # of the step's placeholders
    device: str = ""
    row: int = 0
    branch: str = ""
    background: str = ""
    reused: bool = False  # other flows or rounds run this step too, perhaps from other screens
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

    def borrowed(self, variant: Variant) -> bool:
        """It comes from another row of the table, which may rightly have led to another screen."""
        return variant.row != self.row

    def for_branch(self, branch: Branch) -> "StepRecording":
        return replace(self, branch=branch.then, reused=self.reused or branch.again)

    def under(self, context: str) -> "StepRecording":
        return replace(self, background=context and hashlib.sha256(context.encode()).hexdigest()[:12])

    def keep(self, variant: Variant, replacing: Variant | None = None) -> None:
        """Store it once a later check passes, or the flow does. It takes the place of its own earlier version."""
        if self.on_edit is None:
            return
        new = msgspec.structs.replace(
            variant,
            device=self.device,
            row=self.row,
            given=self._pinned(variant),
            branch=self.branch,
            background=self.background,
        )
        outdated = [old for old in (*self.variants, *self.shelved) if self._outdates(new, old)]
        if replacing is not None and not self.borrowed(replacing) and not isinstance(replacing, Acted):
            outdated.append(replacing)
        self.on_edit(Edit(tuple(outdated), new))

    def _fits(self, variant: Variant) -> bool:
        same_language = not variant.device or not self.device or variant.device.split()[0] == self.device.split()[0]
        if variant.background not in ("", self.background) and self._types_unnamed_text(variant):
            return False  # which the flow's context gave, and that is now another
        return same_language and variant.branch == self.branch and variant.given.items() <= self.values.items()

    def _types_unnamed_text(self, variant: Variant) -> bool:
        actions = [move.action for move in variant.moves] if isinstance(variant, Acted) else []
        return any(isinstance(each, TypeText) and each.text.casefold() not in self.key.casefold() for each in actions)

    def _pinned(self, variant: Variant) -> dict[str, str]:
        """With `select ${size}`, a tap on "L" is right only while the size is "large"."""
        if isinstance(variant, Unrecordable):
            return {}
        parts = [_deciding(move.action) for move in variant.moves] if isinstance(variant, Acted) else variant
        used = "\n".join(texts_in(parts))
        relevant = {name: value for name, value in self.values.items() if not self.branch or name in self.branch}
        return {name: value for name, value in relevant.items() if name not in used}

    def _outdates(self, new: Variant, old: Variant) -> bool:
        if (old.device, old.row) != (new.device, new.row) or not self._fits(old):
            return False
        if not (isinstance(old, Acted) and isinstance(new, Acted)):
            return True
        # A branch may meet another dialog on each run, and any step may have nothing to do on some.
        may_start_elsewhere = self.reused or bool(self.branch)
        return bool(old.moves) == bool(new.moves) and not (may_start_elsewhere and old.starts != new.starts)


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
