"""A run in brief: what the console, the job summary and the report's first screen all show."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from flowtap.formatting import clipped
from flowtap.report.causes import Cause, Problem, grouped, problems_of
from flowtap.report.verdict import Verdict, verdict_of
from flowtap.results import FlowResult, RunResult, Status, StepResult, Usage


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
    problems: list[Problem]
    flaky: list[Remark]
    healed: list[Remark]
    needs_model: list[Remark]


class Summary(msgspec.Struct):
    run: RunResult  # without its flows
    verdict: Verdict
    flows: list[FlowBrief]
    causes: list[Cause]
    usage: Usage
    report: Path | None = None

    @property
    def remarks(self) -> dict[str, list[Remark]]:
        """By heading. A step that many flows share is listed once."""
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
        causes=grouped(problem for flow in flows for problem in flow.problems),
        usage=sum((flow.usage for flow in flows), run.other_usage),
    )


def brief_of(flow: FlowResult) -> FlowBrief:
    last = len(flow.attempts)
    steps = list(enumerate(flow.attempts[-1].steps, 1)) if last else []

    def remark(number: int, step: StepResult, text: str) -> Remark:
        return Remark(flow.id, last, number, step.file, step.line, clipped(text))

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
        flaky=[_flakiness(flow)] if flow.flaky else [],
        healed=[remark(n, step, f"{fix.before} is now {fix.after}") for n, step in steps for fix in step.repairs],
        needs_model=[remark(n, step, f"{step.title}: {step.needs_model}") for n, step in steps if step.needs_model],
    )


def _flakiness(flow: FlowResult) -> Remark:
    number = next(number for number, attempt in enumerate(flow.attempts, 1) if not attempt.device_lost)
    text = f"{flow.name} passed on attempt {len(flow.attempts)}"
    for problem in problems_of(flow, number):
        return Remark(flow.id, number, problem.step, problem.file, problem.line, f"{text}, after: {problem.message}")
    return Remark(flow.id, number, None, flow.file, 1, text)


def _once(remarks: list[Remark]) -> list[Remark]:
    return list({(remark.file, remark.line, remark.text): remark for remark in remarks}.values())
