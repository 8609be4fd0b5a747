"""Time and memory of `flowtap run` on a flow of the usual length, and on one ten times as long."""

import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks.processes import FLOWTAP, cost_of
from benchmarks.table import Row, growth
from flowtap.report.results_file import read_results
from flowtap.virtual import Phone, VirtualDevice

# Rules answer these, so no model is needed.
_VISIT = """\
      - aiTap: '"{}"'
      - aiAssert: '"{}" is visible'
      - aiTap: the back arrow
"""
_PAGES = (("Display", "Dark theme"), ("Sound", "Media volume"), ("Battery", "Battery Saver"))


def measure(quick: bool = False) -> Iterator[Row]:
    visits = 1 if quick else 10
    for run, usual, tenfold in zip(("recording", "replay"), _runs(visits), _runs(10 * visits), strict=True):
        what = f"{3 * visits} and {30 * visits} steps, {run}"
        yield growth(f"{what}: time", usual[0], tenfold[0], "s")
        yield growth(f"{what}: peak memory", usual[1], tenfold[1], "MiB")


def _runs(visits: int) -> Iterator[tuple[float, float]]:
    """Seconds and MiB, to record and then to replay. Start-up is left out of the time, since it would hide growth."""
    steps = "".join(_VISIT.format(*page) for page in islice(cycle(_PAGES), visits))
    with tempfile.TemporaryDirectory() as name, VirtualDevice(phone=Phone(start="com.android.settings")) as device:
        folder = Path(name)
        (folder / "flow.yaml").write_text(f"android:\ntasks:\n  - flow:\n{steps}", encoding="utf-8")
        for mode in ("auto", "replay"):
            command = [FLOWTAP, "run", "flow.yaml", "--device", device.serial, "--mode", mode]
            cost = cost_of(command, folder, {"ANDROID_ADB_SERVER_PORT": str(device.adb_port)})
            (flow,) = read_results(folder / "flowtap-out").flows()
            yield flow.duration_ms / 1000, cost.peak_mib
