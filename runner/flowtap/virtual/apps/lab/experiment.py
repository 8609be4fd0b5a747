"""The frame that all of the lab's screens share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

from flowtap.virtual.ui import kit
from flowtap.virtual.ui.app import Page
from flowtap.virtual.ui.widget import Widget

if TYPE_CHECKING:
    from flowtap.virtual.apps.lab.app import Lab  # noqa: F401 (named in the base class's quoted argument)


class Experiment(Page["Lab"]):
    @abstractmethod
    def content(self) -> Sequence[kit.Child]: ...

    def build(self) -> Widget:
        body = kit.column(*self.content(), weight=1, pad=(16, 16), gap=12)
        return kit.scaffold(kit.toolbar(self.name, self.app.close), body)

    def choice(self, label: str) -> Widget:
        """A button that only notes that it was pressed."""
        return kit.button(label, lambda: self.app.pressed.append(label))

    def last_choice(self) -> Widget:
        return kit.text(f"Selected: {self.app.pressed[-1] if self.app.pressed else 'nothing'}", id="status")
