"""What a tap step costs on an instant device with the default settings, which keep a screenshot of every step."""

import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.table import Row, median_and_range
from benchmarks.virtual_runs import run_on
from flowtap.results import Attempt
from flowtap.virtual import VirtualDevice

_GOAL_MS = 100
_ROUND = ("Pebble Speaker", "Cart", "Navigate up", "Navigate up")  # each tap leads to another screen
_PROCESS_EVENTS = ("subprocess.Popen", "os.system", "os.exec", "os.fork", "os.posix_spawn", "os.spawn")


def tap_through(folder: Path, rounds: int, mode: str) -> tuple[Attempt, list[str]]:
    """The attempt, and the processes that were opened while it ran, from connecting to closing."""
    path = folder / "taps.yaml"
    steps = "".join(f"      - aiTap: {label}\n" for label in _ROUND * rounds)
    path.write_text(f"android:\ntasks:\n  - name: taps\n    flow:\n{steps}", encoding="utf-8")
    opened: list[str] = []
    sys.addaudithook(lambda event, details: opened.append(str(details[0:2])) if event in _PROCESS_EVENTS else None)
    with VirtualDevice() as virtual:
        attempt = run_on(virtual, path, mode=mode)
        assert (attempt.status, len(virtual.phone.taps)) == ("passed", len(_ROUND) * rounds), attempt
    return attempt, opened.copy()


def measure(quick: bool = False) -> list[Row]:
    rows, processes = [], 0
    with TemporaryDirectory() as folder:
        for mode, how in (("auto", "by rules"), ("replay", "replayed")):
            attempt, opened = tap_through(Path(folder), 5 if quick else 25, mode)
            times, processes = [step.duration_ms for step in attempt.steps], processes + len(opened)
            met = statistics.median(times) <= _GOAL_MS
            rows.append(Row(f"Tap step, {how}", median_and_range(times, "ms"), f"at most {_GOAL_MS} ms", met))
    return [*rows, Row("Processes opened on the host", str(processes), "0", processes == 0)]
