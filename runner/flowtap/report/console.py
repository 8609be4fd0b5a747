"""Results as lines of styled text, and printing them on standard output as a run goes."""

import re
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from msgspec import Struct

from flowtap.formatting import STATUS_WORDS, clipped, counted, duration, printable, relative, spending, write
from flowtap.report.causes import Cause
from flowtap.report.summary import Summary
from flowtap.results import Failure, FlowResult, Status, StepResult

Line = list[tuple[str, str]]  # text, and a style in rich's notation

_MARKS: dict[Status, tuple[str, str]] = {
    "passed": ("ok", "green"),
    "failed": ("FAIL", "bold red"),
    "unsure": ("??", "bold yellow"),
    "interrupted": ("STOP", "bold yellow"),
    "skipped": ("--", "dim"),
}
_UNDER_MARK = " " * 7
_MOST_PLACES, _MOST_REMARKS = 5, 10
# A CI runner takes such text in a log for a command.
_COMMAND = re.compile(r"^(\s*:)(?=:)|(##)(?=(?:vso)?\[)")


def plain(line: Line) -> str:
    return "".join(printable(text) for text, _ in line)


def step_line(step: StepResult) -> str:
    return plain(_step(step)).strip()


def failure_lines(failure: Failure) -> list[str]:
    details = [("expected", failure.expected), ("seen", failure.seen)]
    details += [("closest", candidate) for candidate in failure.candidates]
    return _labelled(failure.message, details)


def _labelled(message: str, details: Iterable[tuple[str, str | None]]) -> list[str]:
    lines = [message, *(f"{label + ':':<9} {text}" for label, text in details if text)]
    return [printable(clipped(line, 1000)) for line in lines]


def step_lines(step: StepResult) -> Iterator[Line]:
    yield _step(step)
    if step.failure and step.status != "interrupted":
        first, *rest = failure_lines(step.failure)
        yield [(f"{_UNDER_MARK}{relative(step.file)}:{step.line}: {first}", _MARKS[step.status][1])]
        yield from ([(_UNDER_MARK + line, "")] for line in rest)
    for repair in step.repairs:
        yield [(f"{_UNDER_MARK}healed: {repair}", "cyan")]
    for note in [*(f"handled: {name}" for name in step.handled), *(f"note: {note}" for note in step.notes)]:
        yield [(_UNDER_MARK + clipped(note), "dim")]


def attempt_line(flow: FlowResult, number: int, serial: str) -> Line:
    again = f", attempt {number}" if number > 1 else ""
    return [(flow.name, "bold"), (f"  {relative(flow.file)} on {serial}{again}", "dim")]


def flow_lines(flow: FlowResult, progress: str) -> Iterator[Line]:
    for attempt in flow.attempts[-1:]:
        if attempt.failure:
            yield from ([(_UNDER_MARK + line, _MARKS[attempt.status][1])] for line in failure_lines(attempt.failure))
        yield from ([(f"{_UNDER_MARK}note: {note}", "dim")] for note in attempt.notes)
    outcome = STATUS_WORDS[flow.status] + (", but flaky" if flow.flaky else "")
    cost = ", ".join([duration(flow.duration_ms), *([spending(flow.usage)] if flow.usage.calls else [])])
    yield [(f"{progress} {flow.name}: ", ""), (outcome, _MARKS[flow.status][1]), (f" ({cost})", "dim")]
    yield []


def summary_lines(summary: Summary) -> Iterator[Line]:
    for number, cause in enumerate(summary.causes, 1):
        yield from _cause(cause, f"Cause {number} of {len(summary.causes)}")
    for heading, remarks in summary.remarks.items():
        yield [(f"{heading} ({len(remarks)})", "bold")]
        yield from ([(f"  {remark.file}:{remark.line}: {remark.text}", "")] for remark in remarks[:_MOST_REMARKS])
        yield from _more(len(remarks) - _MOST_REMARKS)
        yield []
    if undone := summary.without_result:
        yield [(f"Flows with no result ({len(undone):,})", "bold")]
        yield from ([(f"  {flow}", "")] for flow in undone[:_MOST_REMARKS])
        yield from _more(len(undone) - _MOST_REMARKS)
        yield []
    yield from ([(f"note: {note}", "yellow")] for note in summary.run.notes)
    verdict = summary.verdict
    untold = [gap for gap in verdict.gaps if not gap.status == verdict.status == "interrupted"]
    yield from ([(f"error: {gap.message}", _MARKS[gap.status][1])] for gap in untold)
    took = "" if summary.run.unfinished else f" in {duration(summary.run.duration_ms)}"
    cost = f"{took}; {spending(summary.usage)}"
    yield [(str(verdict), f"bold {_MARKS[verdict.status][1]}"), (cost, "")]
    if summary.report:
        yield [(f"Report: {relative(summary.report)}", "")]


def _step(step: StepResult) -> Line:
    mark, style = _MARKS[step.status]
    kind = "" if step.kind == "action" else f"{step.kind}: "
    doubt = [("  unconfirmed", "yellow")] if step.unconfirmed else []
    facts = [step.planner, duration(step.duration_ms), step.usage.calls and counted(step.usage.tokens, "token")]
    cost = "" if step.status == "skipped" else f"  ({', '.join(str(fact) for fact in facts if fact)})"
    return [(f"  {mark:<5}", style), (kind + clipped(" ".join(step.title.split()), 200), ""), *doubt, (cost, "dim")]


def _cause(cause: Cause, heading: str) -> Iterator[Line]:
    flows = counted(len(cause.flows), "flow") + ("" if cause.known or not cause.flows[1:] else ", likely one cause")
    yield [(f"{heading}: {cause.actor}", _MARKS[cause.status][1]), (f" ({flows})", "")]
    yield from [[(f"  {cause.clue}", "")]] if cause.clue else []
    for symptom in cause.symptoms:
        yield from ([(f"  {line}", "")] for line in _labelled(symptom.message, symptom.problems[0].details))
        yield from ([(f"  at {problem.place}", "dim")] for problem in symptom.problems[:_MOST_PLACES])
        yield from _more(len(symptom.problems) - _MOST_PLACES)
    yield []


def _more(left_out: int) -> Iterator[Line]:
    if left_out > 0:
        yield [(f"  and {left_out:,} more, in the report", "dim")]


class Display:
    """Prints plain lines. On a terminal, `LiveDisplay` also shows what each device is doing."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def print(self, lines: list[Line]) -> None:
        write(self._stream, "".join(_COMMAND.sub(r"\1\2\\", plain(line)) + "\n" for line in lines))

    def show(self, serial: str, doing: str | None) -> None: ...

    def advance(self, finished: int) -> None: ...

    def close(self) -> None: ...


class StepListener(Struct, frozen=True):
    on_progress: Callable[[StepResult], None]
    on_step: Callable[[StepResult], None]


class Console:
    """Prints progress, from any thread. With several devices, an attempt's lines are printed when it ends."""

    def __init__(self, display: Display, flows: int, devices: int) -> None:
        self._display, self._flows, self._devices = display, flows, devices
        self._printing = threading.RLock()
        self._finished = 0
        self._attempts: Counter[str] = Counter()  # of the flows that have not ended

    @contextmanager
    def attempt(self, flow: FlowResult, serial: str) -> Iterator[StepListener]:
        held: list[Iterable[Line]] = []  # worded when printed, since a later step may make a value secret
        say = held.append if self._devices > 1 else self._print

        def on_progress(step: StepResult) -> None:
            plan = "; ".join(step.rounds[-1].plan) if step.rounds else ""
            self._display.show(serial, f"{flow.name}: {step.title}" + ("" if plan in step.title else f" > {plan}"))

        self._attempts[flow.id] += 1
        self._display.show(serial, flow.name)
        say([attempt_line(flow, self._attempts[flow.id], serial)])
        try:
            yield StepListener(on_progress, lambda step: say(step_lines(step)))
        finally:
            self._display.show(serial, None)
            self._print(line for lines in held for line in lines)

    def flow_ended(self, flow: FlowResult) -> None:
        with self._printing:
            self._attempts.pop(flow.id, None)
            self._finished += 1
            self._display.advance(self._finished)
            self._print(flow_lines(flow, f"[{self._finished}/{max(self._flows, self._finished)}]"))

    def note(self, text: str) -> None:
        self._print([(line, "yellow")] for line in text.split("\n"))

    def summary(self, summary: Summary) -> None:
        self._display.close()
        self._print(summary_lines(summary))

    def _print(self, lines: Iterable[Line]) -> None:
        with self._printing, suppress(OSError):  # a terminal that has closed must not end the run
            self._display.print(list(lines))


@contextmanager
def open_console(
    flows: int = 0, devices: int = 1, stream: TextIO | None = None, *, live: bool = True
) -> Iterator[Console]:
    stream = stream or sys.stdout
    display = Display(stream)
    if live and stream.isatty():
        from flowtap.report.live import LiveDisplay

        display = LiveDisplay(stream, flows)
    try:
        yield Console(display, flows, devices)
    finally:
        display.close()
