"""Waiting for an action's effect, and no longer."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from flowtap.engine.observer import Observer
from flowtap.planning.plan import Outcome
from flowtap.recording.format import Effect
from flowtap.screen import Screen
from flowtap.screen.changes import changes_between
from flowtap.screen.element_text import quoted
from flowtap.screen.tree import Bounds

if TYPE_CHECKING:
    from flowtap.screen.pixels import BlockHashes


class EffectWatch:
    """Watches for an action's effect. Make it just before the action. Pixels are compared only if asked for."""

    def __init__(self, observer: Observer, before: Screen, *, pixels: bool) -> None:
        self._observer, self._before = observer, before
        self._pixels = self._hashes() if pixels else None
        self._unchanged = {before.fingerprint}
        if before.url and before.focused_field:  # a click takes the focus from a field, even on a dead button
            self._unchanged.add(before.edited(lambda node: replace(node, focused=False)).fingerprint)

    def outcome(self, patience_s: float, expected: Effect | None = None, loading_s: float = 0) -> Outcome:
        """Wait up to `patience_s` for a change, and `loading_s` longer if a spinner has appeared by then."""
        outcome = Outcome("nothing changed", no_effect=True)
        for screen in self._readings(patience_s, loading_s):
            if screen.fingerprint not in self._unchanged:
                screen = self._observer.settle()
            outcome = self._compare(screen) or outcome
            if screen.awaits_page and not self._before.awaits_page:
                continue
            # Where the recording went on to another screen, a spinner on this one is not yet the effect.
            if outcome.effect == "screen" or (outcome.effect and expected != "screen"):
                break
        return outcome

    def _readings(self, patience_s: float, loading_s: float) -> Iterator[Screen]:
        yield from self._observer.watch(patience_s)
        if loading_s and self._observer.look().busy and not self._before.busy:
            yield from self._observer.watch(loading_s)

    def _compare(self, screen: Screen) -> Outcome | None:
        if screen.fingerprint not in self._unchanged:
            was = self._before.place()
            if screen.is_at(was) and screen.place().title == was.title:
                return Outcome(changes_between(self._before, screen) or "the content moved", "content")
            return Outcome(f"now on {screen.place()}", "screen")
        if messages := self._observer.observe(screen).messages:
            return Outcome(f"a message showed: {quoted(messages[-1].label)}", "content")
        if self._pixels and (region := self._pixels.changed_region(self._hashes())):
            return Outcome(f"the picture changed {_where(region, screen)}", "pixels")
        return None

    def _hashes(self) -> "BlockHashes":
        from flowtap.screen.pixels import BlockHashes

        return BlockHashes.of(self._observer.screenshot(may_be_black=True))


def _where(region: Bounds, screen: Screen) -> str:
    (left, top, right, bottom), (width, height) = region, screen.size
    return f"{left / width:.0%}-{right / width:.0%} across, {top / height:.0%}-{bottom / height:.0%} down"
