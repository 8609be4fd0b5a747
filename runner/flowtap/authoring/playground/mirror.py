"""Mirroring the device's screen while somebody watches, and knowing what lies where on it."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from flowtap.authoring.playground.offers import Suggestion, suggestions_for
from flowtap.authoring.playground.runs import Runs
from flowtap.errors import FlowtapError, Interrupted, UnreadableScreen
from flowtap.screen import Screen
from flowtap.screen.tree import Bounds

_FRAME_GAP_S = 0.04
_TREE_GAP_S = 1.0  # a web page's tree can arrive after its pixels
_RETRY_S = 0.5
_SYSTEM_KEYS = ("back", "home")


@dataclass(frozen=True)
class _Target:
    """Something on the picture that can be clicked."""

    line: str
    bounds: Bounds
    offers: Callable[[], list[Suggestion]]


class Mirror:
    def __init__(self, runs: Runs, is_busy: Callable[[], bool], on_change: Callable[[], None]) -> None:
        """While `is_busy`, only pictures are fetched, so that the engine's readings do not wait."""
        self._runs, self._is_busy, self._on_change = runs, is_busy, on_change
        self._targets: list[_Target] = []
        self._read_at = 0.0
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._follow, name="mirror", daemon=True)
        self.watched = False
        self.frame = b""
        self.trouble: str | None = None
        self.size: tuple[int, int] | None = None  # in the units of the bounds, which a picture's pixels may not be

    @property
    def elements(self) -> list[dict[str, Any]]:
        shown = self._runs.draft.masks.masked
        return [
            {"number": n, "line": shown(each.line), "bounds": each.bounds} for n, each in enumerate(self._targets, 1)
        ]

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def offers(self, number: int) -> list[Suggestion]:
        return [offer for target in self._targets[max(0, number - 1) : number] for offer in target.offers()]

    def _follow(self) -> None:
        while not self._closed.wait(_RETRY_S if self.trouble else _FRAME_GAP_S):
            if not self.watched:
                continue
            trouble = None
            try:
                with self._runs.steady:
                    self._refresh()
            except Interrupted:
                continue  # a Stop is for the step that is running
            except FlowtapError as error:
                trouble = str(error)
            if trouble != self.trouble:
                self.trouble = trouble
                self._on_change()

    def _refresh(self) -> None:
        frame = self._runs.driver.screenshot()
        if frame != self.frame:
            self.frame, self._read_at = frame, 0.0
            self._on_change()
        if not self._is_busy() and time.monotonic() > self._read_at + _TREE_GAP_S:
            try:
                screen = self._runs.driver.read()
                self._targets, self.size = _targets(screen), screen.size
            except UnreadableScreen:
                self._targets = []  # the picture is still worth showing
            self._read_at = time.monotonic()
            self._on_change()


def _targets(screen: Screen) -> list[_Target]:
    """The elements of the planner's view, and the keys that the system draws, which are none of the app's."""
    view = screen.whole_view()
    targets = [
        _Target(line.strip(), element.bounds, partial(suggestions_for, screen, element))
        for element, line in zip(view.elements, view.text.split("\n"), strict=False)
    ]
    bars = (node for window in screen.windows if window.purpose == "system_bar" for node in window.walk())
    for node in bars:
        if key := next((name for name in (node.id, node.description.lower()) if name in _SYSTEM_KEYS), None):
            targets.append(_Target(f"the {key.title()} key", node.bounds, partial(_key_offers, key)))
    return targets


def _key_offers(key: str) -> list[Suggestion]:
    return [Suggestion("Press", f"aiAct: go {key}")]
