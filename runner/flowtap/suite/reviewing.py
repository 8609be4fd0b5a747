"""Replacing recorded checks after a redesign, with the user's consent, and writing nothing else."""

import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from flowtap.flow import Flow
from flowtap.flow.model import Check, Step
from flowtap.recording.book import Recordings
from flowtap.recording.format import Tested
from flowtap.recording.step import Edit, StepRecording
from flowtap.screen.checks import Test
from flowtap.settings import Mode
from flowtap.variables import Variables


class Reviewer:
    """Asks once for each distinct change, however many flows share it."""

    def __init__(self, ask: Callable[[Check, Test, Test], bool]) -> None:
        self._ask = ask
        self._asking = threading.Lock()
        self.decisions: list[tuple[Test, Test, bool]] = []  # old, new, and whether the user agreed

    def review(self, check: Check, old: Test, new: Test) -> bool:
        with self._asking:
            for *change, agreed in self.decisions:
                if change == [old, new]:
                    return agreed
            self.decisions.append((old, new, agreed := self._ask(check, old, new)))
            return agreed

    def recordings(self, flow: Flow, _mode: Mode, row: int, _lock: Path | None) -> Recordings:
        return _AgreedOnly(flow, row, self._is_agreed)

    def _is_agreed(self, edit: Edit) -> bool:
        return isinstance(edit.add, Tested) and any(ok and new == edit.add.test for _, new, ok in self.decisions)


class _AgreedOnly(Recordings):
    def __init__(self, flow: Flow, row: int, is_agreed: Callable[[Edit], bool]) -> None:
        super().__init__(flow, "auto", row)
        self._is_agreed, self._changed = is_agreed, False

    def of(self, step: Step, variables: Variables, device: str = "") -> StepRecording:
        recording = super().of(step, variables, device)
        if not (write := recording.on_edit) or not recording.of(Tested):
            return replace(recording, on_edit=None)

        def filtered(edit: Edit) -> None:
            if self._is_agreed(edit):
                self._changed = True
                write(edit)

        return replace(recording, on_edit=filtered)

    def save(self) -> list[str]:
        return super().save() if self._changed else []
