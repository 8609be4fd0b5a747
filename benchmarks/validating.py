"""`flowtap validate` on the ten-step flow, against importing both model SDKs."""

import os
import statistics
import sys
from collections.abc import Iterator

from benchmarks.processes import FLOWTAP, cost_of
from benchmarks.side_by_side.runs import FLOW
from benchmarks.table import Row, median_and_range

_ROUNDS = 9
_COMMANDS = ([FLOWTAP, "validate", FLOW.name], [sys.executable, "-c", "import openai, anthropic"])


def measure(quick: bool = False) -> Iterator[Row]:
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    _compiling, *rounds = (
        [cost_of(command, FLOW.parent, environment).seconds for command in _COMMANDS]
        for _ in range(1 + (1 if quick else _ROUNDS))
    )
    ours, sdks = zip(*rounds, strict=True)
    share = statistics.median(ours) / statistics.median(sdks)
    figures = f"{median_and_range(ours, 's', 2)} against {median_and_range(sdks, 's', 2)}: {share:.0%}"
    yield Row("`flowtap validate` against importing both SDKs", figures, "25%", share <= 0.25)
