"""Repairing recordings after a redesign. A lock file is written only if the user agrees to its diff."""

import difflib
import threading
from collections.abc import Callable
from pathlib import Path

from flowtap.assertions.pictures import remove_unused
from flowtap.flow.model import Flow
from flowtap.recording.format import Lock
from flowtap.recording.lockfile import dump_lock, read_lock
from flowtap.recording.store import RecordingStore
from flowtap.settings import Mode

_LINES_AROUND = 4


class Reviewer:
    """Asks the user once about each distinct change, however many flows share it."""

    def __init__(self, ask: Callable[[Path, list[str]], bool]) -> None:
        self._ask = ask
        self._asking = threading.Lock()
        self.decisions: dict[tuple[str, ...], bool] = {}  # by the lines that change

    def agrees(self, path: Path, old: str, new: str) -> bool:
        diff = list(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm="", n=_LINES_AROUND))[2:]
        change = tuple(line for line in diff if line.startswith(("+", "-")))
        with self._asking:
            if change not in self.decisions:
                self.decisions[change] = self._ask(path, diff)
            return self.decisions[change]

    def recordings(self, flow: Flow, _mode: Mode, row: int, _lock: Path | None) -> RecordingStore:
        return _AgreedOnly(flow, row, self)


class _AgreedOnly(RecordingStore):
    def __init__(self, flow: Flow, row: int, reviewer: Reviewer) -> None:
        super().__init__(flow, "auto", row)
        self._reviewer = reviewer
        self._agreed: dict[Path, bool] = {}  # a second save only takes out secrets

    def _update(self, path: Path, change: Callable[[Lock], Lock]) -> None:
        old = read_lock(path)
        if path not in self._agreed and (new := change(old)) != old:
            self._agreed[path] = self._reviewer.agrees(path, dump_lock(old), dump_lock(new))
            if not self._agreed[path]:
                remove_unused(path, dump_lock(new), dump_lock(old))
        if self._agreed.get(path):
            super()._update(path, change)
