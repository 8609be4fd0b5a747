"""Time and memory of `flowtap run` at the usual number of steps and flows, and at ten times as many."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.processes import FLOWTAP, cost_of
from benchmarks.table import Row, growth
from flowtap.report.stored import read_results
from flowtap.virtual import Phone, VirtualDevice

# Rules answer these, so no model is needed.
_VISIT = """\
      - aiTap: '"{page}"'
      - aiAssert: '"{row}" is visible'
      - aiTap: the back arrow
"""
_PAGES = (("Display", "Dark theme"), ("Sound", "Media volume"), ("Battery", "Battery Saver"))


def measure(quick: bool = False) -> Iterator[Row]:
    visits, flows = (1, 1) if quick else (10, 10)
    yield from _rows(f"{3 * visits} and {30 * visits} steps", _runs(1, visits), _runs(1, 10 * visits))
    yield from _rows(f"{flows} and {10 * flows} flows", _runs(flows, 1), _runs(10 * flows, 1))


def _rows(sizes: str, usual: list[tuple[float, float]], tenfold: list[tuple[float, float]]) -> Iterator[Row]:
    for run, small, large in zip(("recording", "replay"), usual, tenfold, strict=True):
        yield growth(f"{sizes}, {run}: time", small[0], large[0], "s")
        yield growth(f"{sizes}, {run}: peak memory", small[1], large[1], "MiB")


def _runs(flows: int, visits: int) -> list[tuple[float, float]]:
    """Seconds and MiB, to record and then to replay. Start-up is left out of the time, since it would hide growth."""
    steps = "".join(_VISIT.format(page=page, row=row) for page, row in (_PAGES * visits)[:visits])
    figures = []
    with tempfile.TemporaryDirectory() as name, VirtualDevice(phone=Phone(start="com.android.settings")) as device:
        folder = Path(name)
        for number in range(flows):
            (folder / f"{number}.yaml").write_text(f"android:\ntasks:\n  - flow:\n{steps}", encoding="utf-8")
        environment = {"PATH": os.defpath, "ANDROID_ADB_SERVER_PORT": str(device.adb_port)}
        for mode in ("auto", "replay"):
            cost = cost_of([FLOWTAP, "run", "*.yaml", "--device", device.serial, "--mode", mode], folder, environment)
            milliseconds = sum(flow.duration_ms for flow in read_results(folder / "flowtap-out").flows())
            figures.append((milliseconds / 1000, cost.peak_mib))
    return figures
