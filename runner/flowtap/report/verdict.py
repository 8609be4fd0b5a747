"""The one place that says how a run went. The exit code and every output take it from here."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

import msgspec

from flowtap.formatting import STATUS_WORDS, counted
from flowtap.results import RunResult, Status, worst

_MOST_NAMED = 20


class Gap(msgspec.Struct, frozen=True):
    """Something wrong with the run as a whole, which keeps it from passing whatever its flows did."""

    status: Status
    message: str


class Verdict(msgspec.Struct, frozen=True):
    status: Status
    exit_code: int
    counts: dict[Status, int]  # of flows
    gaps: list[Gap]

    def __str__(self) -> str:
        counts = ", ".join(f"{number:,} {STATUS_WORDS[status]}" for status, number in self.counts.items() if number)
        total = counted(sum(self.counts.values()), "flow")
        return f"{STATUS_WORDS[self.status].capitalize()}: {total}" + (f" ({counts})" if counts else "")


def verdict_of(run: RunResult, flow_statuses: Iterable[Status]) -> Verdict:
    seen = Counter(flow_statuses)
    gaps = _gaps(run, seen.total())
    status = worst([*seen, *(gap.status for gap in gaps)])
    if status not in ("passed", "failed"):
        status = "interrupted" if run.interrupted else "unsure"
    exit_code = 128 + run.signal if run.signal else {"passed": 0, "failed": 1}.get(status, 3)
    return Verdict(status, exit_code, {each: seen[each] for each in STATUS_WORDS}, gaps)


def _gaps(run: RunResult, flows: int) -> list[Gap]:
    gaps = []
    if run.failure:
        gaps.append(Gap("failed" if run.failure.blame in ("app", "changed") else "unsure", run.failure.message))
    if run.interrupted or run.signal:
        gaps.append(Gap("interrupted", "the run was interrupted"))
    if run.unfinished:
        gaps.append(Gap("unsure", "the run did not finish: it was killed, or is still going"))
    if missing := list(islice(_missing_shards(run.merged_shards), _MOST_NAMED + 1)):
        named = ", ".join(missing[:_MOST_NAMED]) + (" and more" if missing[_MOST_NAMED:] else "")
        gaps.append(Gap("unsure", f"shards {named} are missing" if missing[1:] else f"shard {named} is missing"))
    if not (flows or gaps):
        gaps.append(Gap("unsure", "no flow was run"))
    return gaps


def _missing_shards(present: list[tuple[int, int]]) -> Iterator[str]:
    total = present[0][1] if present else 0
    return (f"{number}/{total}" for number in range(1, total + 1) if (number, total) not in present)
