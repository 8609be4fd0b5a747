"""Two seeded bugs at a time: the report must count them, and must not hide one in the other's group."""

import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path

from benchmarks.shop_flows import FOLDER
from benchmarks.table import Row
from benchmarks.virtual_runs import run_on
from flowtap.bundled import bundled
from flowtap.report.summary import brief_of, summary_of
from flowtap.results import RESULTS_VERSION, FlowResult, RunResult
from flowtap.settings import Limits
from flowtap.virtual import Phone, VirtualDevice
from flowtap.virtual.apps.switches import BUGS

_QUICK = ("wrong-item-added", "missing-filter-button", "wrong-total", "price-mismatch")
_LIMITS = Limits(check_ms=300, find_ms=300, effect_ms=1000)  # the virtual device answers at once


def _run(path, bugs):
    with VirtualDevice(phone=Phone(bugs=bugs)) as virtual:
        attempt = run_on(virtual, path, mode="replay", keep_screenshots="none", limits=_LIMITS)
    return brief_of(FlowResult(id=path.name, name=path.stem, file=path.name, attempts=[attempt]))


def _culprits(problem, alone):
    """The bugs that a failure is down to: those that give the same one alone, or else stop its flow soonest."""
    own = {bug: brief.problems[0] for bug, brief in alone.items() if brief.problems}
    same = {bug for bug, each in own.items() if (each.step, each.seen) == (problem.step, problem.seen)}
    return same or {bug for bug, each in own.items() if each.step == min(other.step for other in own.values())}


def _judged(pair, paths, alone):
    """How many of the two bugs show, how many groups there are, and whether one holds failures of both."""
    # A flow that passes with either bug is taken to pass with both.
    met = [path for path in paths if any(alone[bug, path].problems for bug in pair)]
    briefs = [_run(path, pair) if path in met else alone[pair[0], path] for path in paths]
    causes = summary_of(RunResult(version=RESULTS_VERSION), briefs).causes
    by_name = {path.name: {bug: alone[bug, path] for bug in pair} for path in paths}
    blamed = [[_culprits(problem, by_name[problem.flow]) for problem in cause.problems] for cause in causes]
    everywhere = [bugs for group in blamed for bugs in group]
    showing = 0 if not everywhere else 1 if set.intersection(*everywhere) else 2
    hides = any(not set.intersection(*group) for group in blamed)
    if hides or showing != len(causes):
        print(pair, "hidden" * hides, [cause.flows for cause in causes], file=sys.stderr)
    return showing, len(causes), hides


def measure(quick=False):
    bugs = _QUICK if quick else list(BUGS)
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(3) as pool:
        for folder in (bundled("flows/examples"), FOLDER):
            shutil.copytree(folder, scratch, dirs_exist_ok=True)
        paths = sorted(Path(scratch).glob("*.yaml"))
        runs = [(bug, path) for bug in bugs for path in paths]
        alone = dict(zip(runs, pool.map(lambda run: _run(run[1], run[:1]), runs), strict=True))
        pairs = list(pool.map(lambda pair: _judged(pair, paths, alone), combinations(bugs, 2)))
    right = sum(showing == groups for showing, groups, _ in pairs)
    hidden = sum(hides for *_, hides in pairs)
    return [
        Row("Pairs with a group for each bug that shows", f"{right} of {len(pairs)}", "80%", right >= 0.8 * len(pairs)),
        Row("Pairs with one bug in the other's group", str(hidden), "0", not hidden),
        Row("Pairs in which only one bug shows", str(sum(showing < 2 for showing, *_ in pairs))),
    ]
