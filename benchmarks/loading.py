"""CPU time to load suites that share a sub-flow."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.table import Row, growth
from flowtap.project import load_flow, load_project

STEPS = "      - aiTap: item {0}\n      - aiWaitFor: item {0} shows\n        timeout: 5000\n      - sleep: 500\n"


def write_suite(folder: Path, size: int) -> list[Path]:
    (folder / "part.yaml").write_text("tasks:\n  - flow:\n" + STEPS.format("x") * 5)
    paths = [folder / f"{number}.yaml" for number in range(size)]
    for path in paths:
        path.write_text("tasks:\n  - flow:\n      - runFlow: part.yaml\n" + STEPS.format(path.stem) * 5)
    return paths


def loading_s(size: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        paths = write_suite(Path(folder), size)
        started = time.process_time()
        project = load_project(folder=Path(folder))
        for path in paths:
            load_flow(path, project)
        return time.process_time() - started


def measure(quick: bool = False) -> Iterator[Row]:
    size = 30 if quick else 300
    yield growth(f"{size} and {10 * size:,} flows of 16 steps: CPU time", loading_s(size), loading_s(10 * size), "s")
