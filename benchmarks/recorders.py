"""What the commands that record a benchmark's flows have in common."""

import argparse
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from flowtap.project import Flags
from flowtap.results import Attempt

T = TypeVar("T")


class Recorder:
    """Reads the command line, which chooses a model and some of the flows. A flow's folder is named after its app."""

    def __init__(self, module: str, description: str | None, flows: Sequence[Path]) -> None:
        parser = argparse.ArgumentParser(f"python -m {module}", description=description)
        parser.add_argument("names", nargs="*", metavar="NAME", help="only these apps or flows")
        parser.add_argument("--model", required=True, metavar="PROVIDER:NAME")
        parser.add_argument("--base-url", required=True, metavar="URL")
        parser.add_argument("--at-once", type=int, default=1, metavar="N")
        given = parser.parse_args()
        if unknown := set(given.names) - {name for path in flows for name in (path.parent.name, path.stem)}:
            parser.error(f"there is no app or flow {min(unknown)}")
        self.flows = [path for path in flows if not given.names or {path.parent.name, path.stem} & set(given.names)]
        options = {"mode": "record", "agent.reuseRecordings": "false"}
        self._flags = Flags(model=given.model, base_url=given.base_url, options=options)
        self._at_once = given.at_once

    def record_each(self, record: Callable[[Path, Flags], T]) -> list[T]:
        with ThreadPoolExecutor(self._at_once) as pool:
            return list(pool.map(lambda path: record(path, self._flags), self.flows))


def print_outcome(path: Path, outcome: object, attempt: Attempt) -> None:
    unrecorded = [f"\n    line {step.line}: {step.needs_model}" for step in attempt.steps if step.needs_model]
    print(f"{path.parent.name}/{path.stem}: {outcome}", *unrecorded, flush=True)
