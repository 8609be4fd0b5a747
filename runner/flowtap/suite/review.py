"""Replacing recorded checks after a redesign, with the user's consent, and writing nothing else."""

import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from flowtap.assertions.types import Assertion
from flowtap.flow.model import Assert, Flow, Step
from flowtap.recording.format import AssertionRecording
from flowtap.recording.store import RecordingStore
from flowtap.recording.variants import Edit, StepRecording
from flowtap.settings import Mode
from flowtap.variables import Variables


class Reviewer:
    """Asks the user once about each distinct change, however many flows share it."""

    def __init__(self, ask: Callable[[Assert, Assertion, Assertion], bool]) -> None:
        self._ask = ask
        self._asking = threading.Lock()
        self.decisions: list[tuple[Assertion, Assertion, bool]] = []  # old, new, and whether the user agreed

    def review(self, check: Assert, old: Assertion, new: Assertion) -> bool:
        with self._asking:
            for *change, agreed in self.decisions:
                if change == [old, new]:
                    return agreed
            self.decisions.append((old, new, agreed := self._ask(check, old, new)))
            return agreed

    def recordings(self, flow: Flow, _mode: Mode, row: int, _lock: Path | None) -> RecordingStore:
        return _AgreedOnly(flow, row, self._is_agreed)

    def _is_agreed(self, edit: Edit) -> bool:
        return isinstance(edit.add, AssertionRecording) and any(
            ok and new == edit.add.assertion for _, new, ok in self.decisions
        )


class _AgreedOnly(RecordingStore):
    def __init__(self, flow: Flow, row: int, is_agreed: Callable[[Edit], bool]) -> None:
        super().__init__(flow, "auto", row)
        self._is_agreed, self._changed = is_agreed, False

    def of(self, step: Step, variables: Variables, device: str = "") -> StepRecording:
        recording = super().of(step, variables, device)
        if not (write := recording.on_edit) or not recording.of(AssertionRecording):
            return replace(recording, on_edit=None)

        def filtered(edit: Edit) -> None:
            if self._is_agreed(edit):
                self._changed = True
                write(edit)

        return replace(recording, on_edit=filtered)

    def save(self) -> list[str]:
        return super().save() if self._changed else []
