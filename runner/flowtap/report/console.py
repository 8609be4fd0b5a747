"""Progress and the closing summary, on standard output."""

import re
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Protocol, TextIO

from flowtap.formatting import write
from flowtap.report.lines import Line, attempt_line, flow_lines, plain, step_lines, summary_lines
from flowtap.report.summary import Summary
from flowtap.results import FlowResult, StepResult

# A CI runner takes such text in a log for a command.
_COMMAND = re.compile(r"^(\s*:)(?=:)|(##)(?=(?:vso)?\[)")


class Display(Protocol):
    def print(self, lines: list[Line]) -> None: ...

    def show(self, serial: str, doing: str | None) -> None:
        """What a device is doing at the moment."""

    def advance(self, finished: int) -> None: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Watch:
    on_progress: Callable[[StepResult], None]
    on_step: Callable[[StepResult], None]


class Console:
    """Any thread may call it. With several devices, an attempt's lines are printed together when it ends."""

    def __init__(self, display: Display, flows: int, devices: int) -> None:
        self._display, self._flows, self._devices = display, flows, devices
        self._printing = threading.RLock()
        self._finished = 0
        self._attempts: Counter[str] = Counter()  # of the flows that have not ended

    @contextmanager
    def attempt(self, flow: FlowResult, serial: str) -> Iterator[Watch]:
        held: list[Line] = []
        say = held.extend if self._devices > 1 else self._print

        def on_progress(step: StepResult) -> None:
            plan = "; ".join(step.rounds[-1].plan) if step.rounds else ""
            self._display.show(serial, f"{flow.name}: {step.title}" + ("" if plan in step.title else f" > {plan}"))

        self._attempts[flow.id] += 1
        self._display.show(serial, flow.name)
        say([attempt_line(flow, self._attempts[flow.id], serial)])
        try:
            yield Watch(on_progress, lambda step: say(step_lines(step)))
        finally:
            self._display.show(serial, None)
            self._print(held)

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


class PlainDisplay:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def print(self, lines: list[Line]) -> None:
        text = "".join(_COMMAND.sub(r"\1\2\\", plain(line)) + "\n" for line in lines)
        write(self._stream, text)

    def show(self, serial: str, doing: str | None) -> None:
        pass

    def advance(self, finished: int) -> None:
        pass

    def close(self) -> None:
        pass


@contextmanager
def open_console(flows: int = 0, devices: int = 1, stream: TextIO | None = None) -> Iterator[Console]:
    stream = stream or sys.stdout
    display: Display = PlainDisplay(stream)
    if stream.isatty():
        from flowtap.report.live import LiveDisplay

        display = LiveDisplay(stream, flows)
    try:
        yield Console(display, flows, devices)
    finally:
        display.close()
