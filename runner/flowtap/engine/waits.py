"""Waiting for an action's effect."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import msgspec

from flowtap.engine.observer import Observer
from flowtap.planning.effects import Change, Expected, Fit, fit_of_any, has_same_words, is_at
from flowtap.planning.plan import Outcome
from flowtap.screen import Screen
from flowtap.screen.changes import Click, changes_between, differences
from flowtap.screen.element_text import quoted
from flowtap.screen.geometry import around, overlaps
from flowtap.screen.tree import Bounds, Element

if TYPE_CHECKING:
    from flowtap.screen.pixels import BlockHashes

_PROMPT_S = 0.3  # a change this soon after the input is its doing
_REPEAT_S = 2.5  # how long a doubtful change is watched, to see whether it goes on by itself
_FRAME_GAP_S = 0.12


class EffectWatch:
    """Watches for an action's effect. Make it just before the action. Pixels are compared only if asked for.

    For a click on a page, `pointed_at` is the screen with the pointer on the target.
    """

    def __init__(
        self,
        observer: Observer,
        before: Screen,
        *,
        pixels: bool,
        target: Element | None = None,
        pointed_at: Screen | None = None,
    ) -> None:
        self._observer, self._before, self._target = observer, before, target
        self._click = Click(target, before, pointed_at) if target and pointed_at else None
        self._pixels = self._hashes() if pixels else None
        self._moving: list[Bounds] = []
        if self._pixels and before.is_drawn:  # a game is never still
            observer.pause(_FRAME_GAP_S)
            earlier, self._pixels = self._pixels, self._hashes()
            self._moving = earlier.changed_blocks(self._pixels, margin=1)
        self._unchanged = {before.fingerprint}
        if before.url and before.focused_field:  # a click takes the focus from a field, even on a dead button
            self._unchanged.add(before.edited(lambda node: replace(node, focused=False)).fingerprint)

    def outcome(self, patience_s: float, expected: Sequence[Expected] = (), loading_s: float = 0) -> Outcome:
        """Wait up to `patience_s` for an expected change, or for any if none is given.

        The wait goes on for `loading_s` if the app is on its way by then.
        """
        started, doubted_at = time.monotonic(), None
        change, fit = Change(self._before, self._before), Fit.NO
        for number, screen in enumerate(self._readings(patience_s, loading_s, expected)):
            is_prompt = number == 0 or time.monotonic() - started < _PROMPT_S
            seen = self._change(self._observer.settle() if screen.fingerprint not in self._unchanged else screen)
            change = seen if seen.effect or seen.animated else change
            fit = max((each.fit(change) for each in expected), default=fit_of_any(change))
            if screen.awaits_page and not self._before.awaits_page:
                continue
            is_doubtful = fit == Fit.UNLESS_IT_GOES_ON and (not is_prompt or any(each.parts for each in expected))
            doubted_at = (doubted_at or time.monotonic()) if is_doubtful else None
            if fit and (doubted_at is None or time.monotonic() - doubted_at > _REPEAT_S):
                break
        if change.effect == "screen":
            self._observer.note_arrival(started)
        if fit and not change.effect and change.animated:  # the recorded part, which the action set going
            change = replace(change, effect="content", differences=change.animated)
        unexpected = not fit and bool(change.effect or any(each.leaves and not each.changes for each in expected))
        return Outcome(_report(change), change.effect, not change.effect, change=change, unexpected=unexpected)

    def is_moving(self, expected: Sequence[Expected]) -> bool:
        """Whether the picture was already moving where a change is expected, so that none would be evidence."""
        probe = Change(self._before, self._before, blocks=self._moving)
        return any(probe.shows(part) for each in expected for part in each.parts if part.what == "picture")

    def _readings(self, patience_s: float, loading_s: float, expected: Sequence[Expected]) -> Iterator[Screen]:
        yield from self._observer.watch(patience_s)
        if loading_s:
            now = self._observer.look()
            is_between = any(each.leaves for each in expected) and not now.is_at(self._before.place())
            if is_between or (now.busy and not self._before.busy):
                yield from self._observer.watch(loading_s)

    def _change(self, screen: Screen) -> Change:
        change, motion = (
            Change(self._before, screen, target=self._target, apps=self._observer.apps),
            self._observer.motion,
        )
        found = differences(self._before, screen) if screen.fingerprint not in self._unchanged else None
        if found and self._click:
            found = self._click.effects_among(found, screen) or None
        if found is not None:
            was = self._before.place()
            animated = [each for each in found if motion.is_animated(each)]
            if any(each.new is screen.title is not None for each in animated):  # a banner, taken for the title
                was = msgspec.structs.replace(was, title=screen.place().title)
            if not (has_same_words(screen.place().title, was.title) and is_at(screen, was)):
                return replace(change, effect="screen")
            # What an animation pushes aside has not been moved by the action either.
            own = [each for each in found if not (motion.is_animated(each) or (animated and each.moved))]
            change = replace(change, effect="content" if own or not found else None, differences=own, animated=animated)
        if messages := self._observer.observe(screen).messages:
            change = replace(change, effect="content", message=messages[-1].label)
        is_ignored = self._click and self._click.is_ignored(screen) and not screen.is_drawn
        if self._pixels and not is_ignored and (blocks := self._changed_blocks(self._pixels)):
            change = replace(change, effect=change.effect or "pixels", blocks=blocks)
        return change

    def _changed_blocks(self, before: "BlockHashes") -> list[Bounds]:
        blocks = before.changed_blocks(self._hashes())
        return [block for block in blocks if not any(overlaps(block, other) for other in self._moving)]

    def _hashes(self) -> "BlockHashes":
        from flowtap.screen.pixels import BlockHashes

        return BlockHashes.of(self._observer.screenshot(may_be_black=True))


def _report(change: Change) -> str:
    if change.effect == "screen":
        return f"now on {change.after.place()}"
    if change.effect == "pixels":
        left, top, right, bottom = around(change.blocks)
        return f"the picture changed {left}%-{right}% across, {top}%-{bottom}% down"
    if change.message and not change.differences:
        return f"a message showed: {quoted(change.message)}"
    if change.effect:
        return changes_between(change.before, change.after) or "the content moved"
    return "nothing changed" + " but what keeps changing by itself" * bool(change.animated)
