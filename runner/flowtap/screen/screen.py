"""One reading of a device's display."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from flowtap.screen.elements import elements_of
from flowtap.screen.finding import Candidate
from flowtap.screen.geometry import area, holds
from flowtap.screen.naming import name_of
from flowtap.screen.parsing import parse_windows, to_xml
from flowtap.screen.target import Place, Target
from flowtap.screen.tree import Bounds, Element, Node
from flowtap.screen.view import View, ViewOptions

_DEFAULT_OPTIONS = ViewOptions()


class Screen:
    def __init__(self, windows: Sequence[Node]) -> None:
        self.windows = tuple(windows)
        self._app = [w for w in windows if "systemui" not in w.package and "inputmethod" not in w.package]
        self.size = max((w.bounds[2] for w in windows), default=0), max((w.bounds[3] for w in windows), default=0)
        self.package = self._app[-1].package if self._app else ""
        self.has_dialog = bool(self._app) and self._app[-1].bounds[0] > 0
        self.keyboard: Bounds | None = next((w.bounds for w in windows if "inputmethod" in w.package), None)
        self.opaque = tuple(n.bounds for w in self._app for n in w.walk() if n.kind.endswith("SurfaceView"))
        self.busy = any(n.kind.endswith("ProgressBar") for w in self._app for n in w.walk())

    @classmethod
    def parse(cls, dump: str | bytes) -> "Screen":
        return cls(parse_windows(dump))

    @cached_property
    def elements(self) -> tuple[Element, ...]:
        return elements_of(self._app[-1:])

    @property
    def title(self) -> Element | None:
        return next((element for element in self.elements if element.role == "text"), None)

    @property
    def blank(self) -> bool:
        return not any(element.texts or element.value for element in self.elements)

    @property
    def fingerprint(self) -> str:
        seen = [(e.role, e.label, e.value, sorted(e.states), e.bounds) for e in self.elements]
        return hashlib.sha256(repr(seen).encode()).hexdigest()[:16]

    def view(self, goal: str | None = None, options: ViewOptions = _DEFAULT_OPTIONS) -> View:
        return self.whole_view()

    def whole_view(self) -> View:
        lines = (f"{number} {name_of(element)}" for number, element in enumerate(self.elements, 1))
        return View("\n".join(lines), self.elements, complete=True)

    def element_at(self, x: int, y: int) -> Element | None:
        there = [e for e in self.elements if holds(e.bounds, (x, y)) and e.role != "list"]
        return min(there, key=lambda e: (not e.actionable, area(e.bounds)), default=None)

    def locate(self, instruction: str) -> Element | None:
        from flowtap.screen.locating import locate

        return locate(self, instruction)

    def describe(self, element: Element) -> Target:
        mates = [e for e in self.elements if element.row and e.row is element.row and e is not element and e.texts]
        row = (mates[0].texts[0].text,) if mates else ()
        return Target(element.role, tuple(piece.text for piece in element.texts), element.id, row)

    def find(self, target: Target) -> Element | None:
        fitting = [element for element in self.elements if self.describe(element) == target]
        return fitting[0] if len(fitting) == 1 else None

    def closest(self, target: Target) -> list[Candidate]:
        return [Candidate(element, True) for element in self.elements if target.id and element.id == target.id]

    def place(self) -> Place:
        return Place(self.package, self.title.label if self.title else "", dialog=self.has_dialog)

    def is_at(self, place: Place) -> bool:
        return self.place() == place

    def edited(self, change: Callable[[Node], Node | None]) -> "Screen":
        return Screen([copy for window in self.windows if (copy := window.edited(change))])

    def with_texts(self, lines: Iterable[tuple[str, Bounds]]) -> "Screen":
        from dataclasses import replace

        read = tuple(Node(bounds, "ocr", self.package, text=text) for text, bounds in lines)
        return self.edited(lambda n: replace(n, children=n.children + read) if n is self._app[-1] else n)

    def to_xml(self) -> str:
        return to_xml(self.windows)
