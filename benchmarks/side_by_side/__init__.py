"""One ten-step flow through flowtap and through Midscene, with the same device and the same decisions."""

import platform
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version

from benchmarks.side_by_side.flowtap_runner import Flowtap, last_attempt
from benchmarks.side_by_side.midscene_runner import NotInstalled, install
from benchmarks.side_by_side.runs import Run, Runner, Stage, folder_with_flow, open_stage
from benchmarks.table import Row, median_and_range
from flowtap.llm import count_tokens

_ROUNDS = 5


@dataclass
class _Runs:
    runner: Runner
    first: list[Run] = field(default_factory=list)
    second: list[Run] = field(default_factory=list)

    def add_round(self, stage: Stage) -> None:
        with folder_with_flow() as folder:
            self.first.append(stage.run(self.runner, folder))
            self.second.append(stage.run(self.runner, folder))


def measure(quick: bool = False) -> Iterator[Row]:
    rounds = 1 if quick else _ROUNDS
    ours, no_rules = _Runs(Flowtap()), _Runs(Flowtap(("--agent.rules", "false")))
    yield Row("flowtap", f"{version('flowtap')} on Python {platform.python_version()}; runs of each kind: {rounds}")
    try:
        midscene = install()
        peer = _Runs(midscene)
        yield Row("Midscene", f"{midscene.version} on Node {midscene.node_version}")
    except NotInstalled as reason:
        peer = None
        yield Row("Midscene", f"not run: {reason}")
    with open_stage() as stage:
        yield _planners(stage)  # which also has Python compile what it imports
        no_rules.add_round(stage)
        for _ in range(rounds):  # in turns, so that a busy spell falls on both
            for runs in filter(None, (ours, peer)):
                runs.add_round(stage)
    yield from _comparisons(ours, no_rules, peer)


def _planners(stage: Stage) -> Row:
    with folder_with_flow() as folder:
        stage.run(Flowtap(), folder)
        planners = [step.planner for step in last_attempt(folder).steps]
    by_rules, by_model = planners.count("rules"), planners.count("model")
    return Row("Steps of the first run", f"{by_rules} of {len(planners)} by rules, {by_model} by the model")


def _comparisons(ours: _Runs, no_rules: _Runs, peer: _Runs | None) -> Iterator[Row]:
    def compared(name: str, of: Callable[[_Runs], list[float]], unit: str = "", digits: int = 0, us: _Runs = ours):
        return _Comparison(name, of(us), of(peer) if peer else [], unit, digits)

    def tokens(runs: _Runs) -> list[float]:
        return [run.tokens for run in runs.first]

    counted = "Tokens" if _counts_exactly() else "Tokens (ESTIMATED: set TIKTOKEN_CACHE_DIR)"
    yield compared(f"{counted}, first run", tokens).times_less(15)
    yield compared(f"{counted}, first run, rules off", tokens, us=no_rules).row()
    yield compared("Model calls, first run", lambda runs: [run.calls for run in runs.first]).row()
    yield compared("Model calls, second run", lambda runs: [run.calls for run in runs.second]).at_most(0)
    yield compared("Time, second run", lambda runs: [run.cost.seconds for run in runs.second], "s", 2).times_less(10)
    yield compared("CPU time, second run", lambda runs: [run.cost.cpu_seconds for run in runs.second], "s", 2).row()
    memory = compared("Peak memory, second run", lambda runs: [run.cost.peak_mib for run in runs.second], "MiB")
    yield memory.at_most(60)
    yield compared("Output written", lambda runs: [run.written / 1e6 for run in runs.first], "MB", 2).at_most(0.5)


@dataclass(frozen=True)
class _Comparison:
    name: str
    ours: Sequence[float]
    peer: Sequence[float]  # empty if it was not run
    unit: str
    digits: int

    def row(self, goal: str = "", met: bool | None = None, remark: str = "") -> Row:
        figures = (median_and_range(side, self.unit, self.digits) for side in (self.ours, self.peer) if side)
        return Row(self.name, " against ".join(figures) + remark, goal, met)

    def at_most(self, limit: float) -> Row:
        return self.row(f"{limit} {self.unit}".strip(), statistics.median(self.ours) <= limit)

    def times_less(self, factor: int) -> Row:
        if not self.peer:
            return self.row(f"{factor}x less", remark="; Midscene not run")
        ratio = statistics.median(self.peer) / statistics.median(self.ours)
        return self.row(f"{factor}x less", ratio >= factor, f": {ratio:.1f}x")


def _counts_exactly() -> bool:
    """One token in the vocabulary, and several by an estimate from its length."""
    return count_tokens(" information") == 1
