"""Writing an output folder. Disk trouble costs a file, never the verdict."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from io import FileIO
from pathlib import Path

import msgspec

from flowtap.formatting import relative
from flowtap.report.files import JOURNAL, JUNIT, REPORT, RESULTS, Assets, set_aside, write_whole
from flowtap.report.html import report_html
from flowtap.report.junit import junit_xml
from flowtap.report.results_file import encode_flow, results_json
from flowtap.report.summary import Summary, brief_of, summary_of
from flowtap.results import FlowResult, RunResult

EncodedFlows = Callable[[], Iterable[bytes]]


class OutputFolder:
    """Collects a run's results. `run.flows` lists the selected flows; any that is never added did not run."""

    def __init__(self, folder: Path, run: RunResult) -> None:
        set_aside(folder)
        self.assets = Assets(folder)
        self.redact: Callable[[FlowResult], FlowResult] = lambda flow: flow
        self._folder, self._run = folder, run
        self._adding = threading.Lock()
        planned = [_with_short_paths(flow) for flow in run.flows]
        self._briefs = {flow.id: brief_of(flow) for flow in planned}
        # Each flow is either its place in the journal, or else held here.
        self._flows: dict[str, bytes | range] = {flow.id: encode_flow(flow) for flow in planned}
        self._journal: FileIO | None = None
        self._journal_end = 0
        # What a killed run leaves behind must not be green.
        so_far = summary_of(msgspec.structs.replace(run, unfinished=True), list(self._briefs.values()))
        write_outputs(folder, so_far, self._encoded, (RESULTS, JUNIT))
        with suppress(OSError):
            self._journal = FileIO(folder / JOURNAL, "x+")

    def add(self, flow: FlowResult) -> None:
        with self._adding:
            flow = self.redact(_with_short_paths(flow))
            brief, encoded = brief_of(flow), encode_flow(flow)
            self._briefs[flow.id] = brief
            self._flows[flow.id] = self._append(encoded) or encoded

    def redact_again(self) -> None:
        """Redact the flows that have been added, and write the journal anew so that it keeps nothing of the old."""
        with self._adding:
            flows = (self.redact(msgspec.json.decode(flow, type=FlowResult)) for flow in self._encoded())
            added = [(brief_of(flow), encode_flow(flow)) for flow in flows if flow.attempts]
            if self._journal:
                self._journal_end = self._journal.truncate(0)
            for brief, encoded in added:
                self._briefs[brief.id], self._flows[brief.id] = brief, self._append(encoded) or encoded

    def finish(self) -> Summary:
        with self._adding:
            summary = summary_of(self._run, list(self._briefs.values()))
            written = write_outputs(self._folder, summary, self._encoded)
            if self._journal:
                self._journal.close()
                self._journal = None
            if RESULTS in written:
                with suppress(OSError):
                    (self._folder / JOURNAL).unlink()
        return summary

    def _append(self, encoded: bytes) -> range | None:
        if self._journal is None:
            return None
        start, line = self._journal_end, encoded + b"\n"
        with suppress(OSError):
            self._journal.seek(start)  # over any line that a full disk cut short
            if self._journal.write(line) == len(line):
                self._journal_end += len(line)
                return range(start, start + len(encoded))
        return None

    def _encoded(self) -> Iterator[bytes]:
        for flow in self._flows.values():
            if isinstance(flow, range):
                assert self._journal is not None
                self._journal.seek(flow.start)
                flow = self._journal.read(len(flow))
            yield flow


def write_outputs(
    folder: Path, summary: Summary, flows: EncodedFlows, names: Iterable[str] = (RESULTS, JUNIT, REPORT)
) -> list[str]:
    """Write the outputs, and return the names of those written. The summary gets a note for each other."""
    contents = {
        RESULTS: results_json(summary, flows()),
        JUNIT: junit_xml(summary, lambda: (msgspec.json.decode(flow, type=FlowResult) for flow in flows())),
        REPORT: report_html(summary, flows()),
    }
    written = []
    for name in names:
        try:
            write_whole(folder / name, contents[name])
            written.append(name)
        except OSError as error:
            summary.run.notes.append(f"{relative(folder / name)} was not written: {error.strerror}")
    summary.report = folder / REPORT if REPORT in written else None
    return written


def _with_short_paths(flow: FlowResult) -> FlowResult:
    """The flow with relative paths, since results are read on other machines."""
    steps = [step for attempt in flow.attempts for step in attempt.steps]
    short = {file: relative(file) for file in {step.file for step in steps}}
    for step in steps:
        step.file = short[step.file]
    return msgspec.structs.replace(flow, file=relative(flow.file))
