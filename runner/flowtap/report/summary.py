"""A run's verdict and summary. The exit code and every output take them from here, so they cannot disagree."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import msgspec

from flowtap.formatting import STATUS_WORDS, clipped, counted
from flowtap.report.causes import Cause, FlowFailure, grouped, problems_of, trail_of
from flowtap.results import FlowResult, RunResult, Status, StepResult, Usage, worst

_MOST_NAMED = 20


class Gap(msgspec.Struct, frozen=True):
    """Something wrong with the run as a whole, which keeps it from passing whatever its flows did."""

    status: Status
    message: str


class RunVerdict(msgspec.Struct, frozen=True):
    status: Status
    exit_code: int
    counts: dict[Status, int]  # of flows
    gaps: list[Gap]

    def __str__(self) -> str:
        counts = ", ".join(f"{number:,} {STATUS_WORDS[status]}" for status, number in self.counts.items() if number)
        total = counted(sum(self.counts.values()), "flow")
        return f"{STATUS_WORDS[self.status].capitalize()}: {total}" + (f" ({counts})" if counts else "")


def verdict_of(run: RunResult, flow_statuses: Iterable[Status]) -> RunVerdict:
    seen = Counter(flow_statuses)
    gaps = _gaps(run, seen.total())
    status = worst([*seen, *(gap.status for gap in gaps)])
    if status not in ("passed", "failed"):
        status = "interrupted" if run.interrupted else "unsure"
    exit_code = 128 + run.signal if run.signal else {"passed": 0, "failed": 1}.get(status, 3)
    return RunVerdict(status, exit_code, {each: seen[each] for each in STATUS_WORDS}, gaps)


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
    gaps += [Gap("unsure", doubt) for doubt in run.doubts]
    if not (flows or gaps):
        gaps.append(Gap("unsure", "no flow was run"))
    return gaps


def _missing_shards(present: list[tuple[int, int]]) -> Iterator[str]:
    total = present[0][1] if present else 0
    return (f"{number}/{total}" for number in range(1, total + 1) if (number, total) not in present)


class Remark(msgspec.Struct, frozen=True):
    """Something to know about one step."""

    flow: str
    attempt: int
    step: int | None
    file: str
    line: int
    text: str


class FlowBrief(msgspec.Struct, frozen=True):
    """All that is kept in memory of a finished flow."""

    id: str
    name: str
    file: str
    tags: list[str]
    status: Status
    attempts: int
    steps: int
    duration_ms: int
    usage: Usage
    problems: list[FlowFailure]
    trail: tuple[str, ...]  # its actions, if it passed
    results: list[Remark]  # of its queries
    troubles: str  # what every attempt's failures said, for searching
    flaky: list[Remark]
    healed: list[Remark]
    needs_model: list[Remark]


class Summary(msgspec.Struct):
    run: RunResult  # without its flows
    verdict: RunVerdict
    flows: list[FlowBrief]
    causes: list[Cause]
    usage: Usage
    report: Path | None = None

    @property
    def without_result(self) -> list[str]:
        """The ids of the flows that never ran, or were running when the run was killed."""
        return [flow.id for flow in self.flows if not flow.attempts]

    @property
    def remarks(self) -> dict[str, list[Remark]]:
        """The remarks by heading. A step that many flows share is listed once."""
        lists = {
            "Flaky flows": [remark for flow in self.flows for remark in flow.flaky],
            "Healed steps": _once([remark for flow in self.flows for remark in flow.healed]),
            "Steps that still need a model": _once([remark for flow in self.flows for remark in flow.needs_model]),
        }
        return {heading: remarks for heading, remarks in lists.items() if remarks}


def summary_of(run: RunResult, flows: Sequence[FlowBrief]) -> Summary:
    return Summary(
        run=msgspec.structs.replace(run, flows=[], notes=list(run.notes)),
        verdict=verdict_of(run, (flow.status for flow in flows)),
        flows=list(flows),
        causes=grouped(
            (problem for flow in flows for problem in flow.problems),
            {action for flow in flows for action in flow.trail},
        ),
        usage=sum((flow.usage for flow in flows), run.other_usage),
    )


def brief_of(flow: FlowResult) -> FlowBrief:
    last = len(flow.attempts)
    steps = list(enumerate(flow.attempts[-1].steps, 1)) if last else []

    def remark(number: int, step: StepResult, text: str) -> Remark:
        return Remark(flow.id, last, number, step.file, step.line, clipped(text))

    failures = [
        failure
        for each in flow.attempts
        for failure in (each.failure, *(step.failure for step in each.steps))
        if failure
    ]
    said = [text for each in failures for text in (each.message, each.expected, each.seen, each.screen, each.error)]
    said += [problem.exception for number in range(1, last + 1) for problem in problems_of(flow, number)]
    return FlowBrief(
        id=flow.id,
        name=flow.name,
        file=flow.file,
        tags=flow.tags,
        status=flow.status,
        attempts=last,
        steps=len(steps),
        duration_ms=flow.duration_ms,
        usage=flow.usage,
        problems=problems_of(flow, last) if last else [],
        trail=tuple(set(trail_of(step for _, step in steps))) if flow.status == "passed" else (),
        results=[
            remark(n, step, _answer(step)) for n, step in steps if step.kind == "query" and step.status == "passed"
        ],
        troubles="\n".join(dict.fromkeys(clipped(text, 1000) for text in said if text)),
        flaky=[_flakiness(flow)] if flow.flaky else [],
        healed=[remark(n, step, str(fix)) for n, step in steps for fix in step.repairs],
        needs_model=[remark(n, step, f"{step.title}: {step.needs_model}") for n, step in steps if step.needs_model],
    )


def _answer(query: StepResult) -> str:
    data = query.data
    value = counted(len(data), "row") if isinstance(data, list) else json.dumps(data, ensure_ascii=False, default=str)
    return f"{query.name or query.title}: {clipped(value, 80)}"


def _flakiness(flow: FlowResult) -> Remark:
    number = next(number for number, attempt in enumerate(flow.attempts, 1) if not attempt.device_lost)
    text = f"{flow.name} passed on attempt {len(flow.attempts)}"
    for problem in problems_of(flow, number):
        return Remark(flow.id, number, problem.step, problem.file, problem.line, f"{text}, after: {problem.message}")
    return Remark(flow.id, number, None, flow.file, 1, text)


def _once(remarks: list[Remark]) -> list[Remark]:
    return list({(remark.file, remark.line, remark.text): remark for remark in remarks}.values())
