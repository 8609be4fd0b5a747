"""Screens for gestures other than a plain tap, and a button that a plain tap misses."""

from __future__ import annotations

from functools import partial
from typing import Any

from flowtap.virtual.apps.lab.experiment import Experiment
from flowtap.virtual.ui import kit
from flowtap.virtual.ui.widget import INK, PAPER, TINT, Widget


def _pad(label: str, **given: Any) -> Widget:
    return kit.stack(kit.text(label, at=(0.5, 0.5)), **{"height": 96, "fill": TINT, "radius": 16, **given})


class Gestures(Experiment):
    name = "Gestures"

    def content(self) -> list[kit.Child]:
        lab, saw = self.app, self.app.gestures.append
        return [
            kit.text(f"Last gesture: {lab.gestures[-1] if lab.gestures else 'none'}", id="status"),
            _pad("Double tap me", id="double_tap", on_double_tap=partial(saw, "double tap")),
            _pad("Hold me", id="hold", on_tap=partial(saw, "tap"), on_long_press=partial(saw, "long press")),
            _pad("Swipe me", id="swipe", height=160, on_swipe=lambda direction: saw(f"swipe {direction}")),
            _pad(f"Zoom {lab.zoom:.0%}", id="photo", desc="Photo", weight=1, on_pinch=self._zoom),
        ]

    def _zoom(self, scale: float) -> None:
        self.app.zoom *= scale
        self.app.gestures.append("pinch out" if scale > 1 else "pinch in")


class DragAndDrop(Experiment):
    name = "Drag and drop"

    def content(self) -> list[kit.Child]:
        loose = [fruit for fruit in ("Apple", "Banana", "Cherry") if fruit not in self.app.dropped]
        fruits = (_pad(fruit, id="fruit", payload=fruit, weight=1, height=64) for fruit in loose)
        return [kit.row(*fruits, height=64, gap=12), self._container("Basket"), self._container("Bin")]

    def _container(self, name: str) -> Widget:
        dropped = self.app.dropped
        held = (kit.text(fruit) for fruit, place in dropped.items() if place == name)
        box = kit.card(kit.heading(name), *held, id=name.lower(), height=180)
        box.on_drop = lambda fruit: dropped.update({fruit: name})
        return box


class CoveredButton(Experiment):
    name = "Covered button"

    def content(self) -> list[kit.Child]:
        button, cover = self.choice("Accept"), self.choice("Chat with us")
        button.align, button.height = "start", 64
        cover.width, cover.height, cover.at, cover.fill, cover.color = 260, 80, (1, 0), INK, PAPER
        return [self.last_choice(), kit.stack(button, cover, height=80)]
