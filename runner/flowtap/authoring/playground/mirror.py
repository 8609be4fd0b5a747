"""Mirroring the device's screen while somebody watches, and suggesting steps for an element that is clicked."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from flowtap.authoring.draft import as_yaml
from flowtap.driver import Driver
from flowtap.errors import FlowtapError, Interrupted, UnreadableScreen
from flowtap.screen import Screen
from flowtap.screen.locators.by_text import named
from flowtap.screen.tree import Element
from flowtap.variables import Variables, escaped

_FRAME_GAP_S = 0.04
_TREE_GAP_S = 1.0  # a web page's tree can arrive after its pixels
_RETRY_S = 0.5


@dataclass(frozen=True)
class Suggestion:
    verb: str
    step: str
    complete: bool = True  # else the person has yet to fill in its empty quotation marks


class Mirror:
    def __init__(self, device: Driver, is_busy: Callable[[], bool], on_change: Callable[[], None]) -> None:
        """While `is_busy`, only pictures are fetched, so that the engine's readings do not wait."""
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

    def offers(self, number: int) -> list[Suggestion]:
        screen = self._screen
        element = screen and screen.whole_view().element(number)
        return suggestions_for(screen, element) if screen and element else []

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


def suggestions_for(screen: Screen, element: Element) -> list[Suggestion]:
    def is_exact(name: str) -> bool:
        return named(screen, name, editable=element.role == "field", fill=Variables().fill) is element

    names = list(_names(screen, element))
    name = next(filter(is_exact, names), names[0])
    offers = []
    if element.role == "field":
        offers.append(Suggestion("Type", as_yaml({"aiAct": f'type "" in {name}'}), complete=False))
    elif element.role in ("switch", "checkbox"):
        now, other = ("checked", "off") if "checked" in element.states else ("unchecked", "on")
        offers.append(Suggestion(f"Turn {other}", as_yaml({"aiAct": f"turn {other} {name}"})))
        offers.append(Suggestion("Check", as_yaml({"aiAssert": f"{name} is {now}"})))
    elif element.role == "list":
        offers.append(Suggestion("Scroll", "aiAct: scroll down"))
    elif element.actionable:
        offers.append(Suggestion("Tap", as_yaml({"aiAct": f"tap {name}"})))
    if element.texts:
        offers.append(Suggestion("Check", as_yaml({"aiAssert": f"{_quoted(element.texts[0].text)} is visible"})))
    return offers


def _names(screen: Screen, element: Element) -> Iterator[str]:
    """Ways to name the element in a step, the plainest first."""
    labels = [_quoted(piece.text) for piece in element.texts[:1]]
    yield from (f"the {label} field" for label in labels if element.role == "field")
    yield from labels
    yield from (f"the {label} {element.role}" for label in labels)
    yield from (f"{label} next to {_quoted(text)}" for label in labels for text in screen.describe(element).row)
    if element.id:
        yield f"the element with id {escaped(element.id)}"
    yield f"the {element.role}"


def _quoted(text: str) -> str:
    return f"「{escaped(text)}」" if '"' in text else f'"{escaped(text)}"'
