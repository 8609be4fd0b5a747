"""The device's screen, followed for as long as somebody watches."""

import threading
import time
from collections.abc import Callable
from typing import Any

from flowtap.authoring.playground.offers import Offer, offers_for
from flowtap.driver import Driver
from flowtap.errors import FlowtapError, Interrupted, UnreadableScreen
from flowtap.screen import Screen

_FRAME_GAP_S = 0.04
_TREE_GAP_S = 1.0  # a web page's tree can arrive after its pixels
_RETRY_S = 0.5


class Mirror:
    def __init__(self, device: Driver, is_busy: Callable[[], bool], on_change: Callable[[], None]) -> None:
        """While `is_busy`, the tree is left to the engine, since readings take turns."""
        self._device, self._is_busy, self._on_change = device, is_busy, on_change
        self._screen: Screen | None = None
        self._read_at = 0.0
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._follow, name="mirror", daemon=True)
        self.watched = False
        self.frame = b""
        self.trouble: str | None = None
        self.elements: list[dict[str, Any]] = []

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def offers(self, number: int) -> list[Offer]:
        screen = self._screen
        element = screen and screen.whole_view().element(number)
        return offers_for(screen, element) if screen and element else []

    def _follow(self) -> None:
        while not self._closed.wait(_RETRY_S if self.trouble else _FRAME_GAP_S):
            if not self.watched:
                continue
            trouble = None
            try:
                self._refresh()
            except Interrupted:
                continue  # a Stop is for the step that is running
            except FlowtapError as error:
                trouble = str(error)
            if trouble != self.trouble:
                self.trouble = trouble
                self._on_change()

    def _refresh(self) -> None:
        frame = self._device.screenshot()
        if frame != self.frame:
            self.frame, self._read_at = frame, 0.0
            self._on_change()
        if not self._is_busy() and time.monotonic() > self._read_at + _TREE_GAP_S:
            try:
                self._screen = self._device.read()
            except UnreadableScreen:
                self._screen = None  # the picture is still worth showing
            self._read_at = time.monotonic()
            self.elements = _outlines(self._screen) if self._screen else []
            self._on_change()


def _outlines(screen: Screen) -> list[dict[str, Any]]:
    """Each element's line in the planner's view, with its bounds."""
    view = screen.whole_view()
    return [
        {"number": number, "line": line.strip(), "bounds": element.bounds}
        for number, (element, line) in enumerate(zip(view.elements, view.text.split("\n"), strict=False), 1)
    ]
