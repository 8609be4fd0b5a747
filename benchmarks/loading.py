"""CPU time to validate one flow from a cold start, and to load suites that share a sub-flow."""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from flowtap.flow import load_flow, load_project

COLD_START = "import sys, flowtap.flow as f; f.load_flow(sys.argv[1], f.load_project())"
STEPS = "      - aiTap: item {0}\n      - aiWaitFor: item {0} shows\n        timeout: 5000\n      - sleep: 500\n"


def write_suite(folder: Path, size: int) -> list[Path]:
    (folder / "part.yaml").write_text("tasks:\n  - flow:\n" + STEPS.format("x") * 5)
    paths = [folder / f"{number}.yaml" for number in range(size)]
    for path in paths:
        path.write_text("tasks:\n  - flow:\n      - runFlow: part.yaml\n" + STEPS.format(path.stem) * 5)
    return paths


def cold_start_s(path: Path) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-c", COLD_START, path], check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = write_suite(Path(folder), 3000)
        print(f"cold start, one flow: {statistics.median(cold_start_s(paths[0]) for _ in range(5)):.2f} s")
        for size in (300, 3000):
            started = time.process_time()
            project = load_project(folder=Path(folder))
            for path in paths[:size]:
                load_flow(path, project)
            print(f"{size} flows of 16 steps: {time.process_time() - started:.2f} s")


if __name__ == "__main__":
    main()
