"""How long a replayed action of the ten-step flow takes on a device with realistic latencies."""

import statistics
from collections.abc import Iterator

from benchmarks.side_by_side.flowtap_runner import Flowtap, last_attempt
from benchmarks.side_by_side.runs import folder_with_flow, open_stage
from benchmarks.table import Row, median_and_range
from flowtap.results import StepResult
from flowtap.virtual import REALISTIC

_REPLAYS = 5
_GOAL_S = 0.9


def measure(quick: bool = False) -> Iterator[Row]:
    seconds = []
    with open_stage(REALISTIC) as stage, folder_with_flow() as folder:
        stage.run(Flowtap(), folder)
        for _ in range(1 if quick else _REPLAYS):
            stage.run(Flowtap(("--mode", "replay")), folder)
            _launch, *steps = last_attempt(folder).steps
            seconds += [each for step in steps for each in _of_actions(step)]
    p95 = statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    yield Row(f"Replayed action, P95 of {len(seconds)}", f"{p95:.2f} s", f"{_GOAL_S} s", p95 <= _GOAL_S)
    yield Row("Replayed action, median", median_and_range(seconds, "s", 2))


def _of_actions(step: StepResult) -> list[float]:
    """A step's time, from finding its first target to a still screen, is shared among its actions."""
    actions = [action for each in step.rounds for action in each.plan]
    return [step.duration_ms / 1000 / len(actions) for _ in actions]
