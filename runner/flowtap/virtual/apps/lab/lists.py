"""Lists that end, never end, run sideways, or lie inside each other."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from typing import TYPE_CHECKING

from flowtap.virtual.apps.lab.experiment import Experiment
from flowtap.virtual.ui import kit
from flowtap.virtual.ui.widget import PAPER, Scroll, Widget

if TYPE_CHECKING:
    from flowtap.virtual.apps.lab.app import Lab

_BATCH = 50


def _rows(lab: Lab, noun: str, count: int) -> list[Widget]:
    def row(label: str) -> Widget:
        return kit.list_item(label, fill=PAPER, on_tap=partial(lab.pressed.append, label))

    return [kit.lazy(56, partial(row, f"{noun} {number}")) for number in range(1, count + 1)]


def _tiles(lab: Lab, noun: str, count: int) -> list[Widget]:
    labels = (f"{noun} {number}" for number in range(1, count + 1))
    return [kit.chip(label, partial(lab.pressed.append, label), width=140, height=120) for label in labels]


class ShortList(Experiment):
    name = "Short list"

    def content(self) -> list[kit.Child]:
        return [self.last_choice(), kit.recycler(self.scroll, _rows(self.app, "Row", 30), id="list")]


class EndlessList(Experiment):
    name = "Endless list"
    loaded = _BATCH

    def content(self) -> list[kit.Child]:
        if self.scroll.offset > self.scroll.limit * (1 - _BATCH / 2 / self.loaded):
            self.loaded += _BATCH
        return [self.last_choice(), kit.recycler(self.scroll, _rows(self.app, "Row", self.loaded), id="list")]


class Carousel(Experiment):
    name = "Carousel"

    def content(self) -> list[kit.Child]:
        return [self.last_choice(), kit.carousel(self.scroll, _tiles(self.app, "Card", 15), id="carousel")]


class NestedLists(Experiment):
    name = "Nested lists"

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self.inner: defaultdict[str, Scroll] = defaultdict(Scroll)

    def content(self) -> list[kit.Child]:
        lab = self.app
        page = kit.scroller(
            self.scroll,
            kit.heading("Albums"),
            kit.carousel(self.inner["albums"], _tiles(lab, "Album", 10), id="albums"),
            kit.heading("Songs"),
            kit.recycler(self.inner["songs"], _rows(lab, "Song", 20), id="songs", weight=0, height=224),
            kit.heading("Artists"),
            kit.column(*_rows(lab, "Artist", 15)),
            id="page",
        )
        return [self.last_choice(), page]
