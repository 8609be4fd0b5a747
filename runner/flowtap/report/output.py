"""Writing an output folder, for one run or by merging several. Disk trouble costs a file, never the verdict."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from io import FileIO
from pathlib import Path

import msgspec

from flowtap.errors import FlowError
from flowtap.formatting import relative
from flowtap.report.files import ASSET, JOURNAL, JUNIT, REPORT, RESULTS, Assets, clear, write_whole
from flowtap.report.html import report_html
from flowtap.report.junit import junit_xml
from flowtap.report.results_file import StoredRun, encode_flow, read_results, results_json
from flowtap.report.summary import Summary, brief_of, summary_of
from flowtap.results import RESULTS_VERSION, FlowResult, RunResult, StepResult, Usage

EncodedFlows = Callable[[], Iterable[bytes]]


class OutputFolder:
    """Collects a run's results. `run.flows` lists the selected flows; any that is never added did not run."""

    def __init__(self, folder: Path, run: RunResult) -> None:
        clear(folder)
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


def merge(folders: Sequence[Path], out: Path) -> Summary:
    """Merge the folders' results into `out`, which may be one of them. Raises FlowError before writing."""
    sources = {found.resolve(): found for folder in folders for found in _run_folders(folder, out)}
    parts = sorted(map(read_results, sources.values()), key=lambda part: part.run.shard or (0, 0))
    run = _whole_run(parts)
    flows = _distinct_flows(parts)
    if out.resolve() not in sources:
        clear(out)
    for flow, folder in flows:
        for attempt in flow.attempts:
            for step in attempt.steps:
                _bring_assets(step, folder, out)
    summary = summary_of(run, [brief_of(flow) for flow, _ in flows])
    encoded = [encode_flow(flow) for flow, _ in flows]
    write_outputs(out, summary, lambda: encoded)
    return summary


def _run_folders(folder: Path, out: Path) -> list[Path]:
    """The folders of runs in this one. A CI job that downloads every shard gets a folder of folders."""
    inside = [path.parent for path in sorted(folder.glob(f"*/{RESULTS}")) if path.parent.resolve() != out.resolve()]
    if not inside:
        return [folder]
    # What an earlier merge left beside the shards may be out of date.
    has_own_run = (folder / RESULTS).exists() and not read_results(folder).run.merged_shards
    return [folder] if has_own_run else inside


def _whole_run(parts: Sequence[StoredRun]) -> RunResult:
    runs = [part.run for part in parts]
    shards = sorted({shard for run in runs for shard in (*run.merged_shards, run.shard) if shard})
    if len({total for _, total in shards}) > 1:
        listed = ", ".join(f"{number}/{total}" for number, total in shards)
        raise FlowError(f"these shards are not parts of one run: {listed}")
    failures = sorted((run.failure for run in runs if run.failure), key=lambda f: f.blame not in ("app", "changed"))
    notes = [*(note for run in runs for note in run.notes), *(other.message for other in failures[1:])]
    return RunResult(
        version=RESULTS_VERSION,
        flowtap=runs[0].flowtap,
        mode=", ".join(dict.fromkeys(run.mode for run in runs if run.mode)),
        started_at=min((run.started_at for run in runs if run.started_at), default=""),
        duration_ms=max(run.duration_ms for run in runs),  # shards run side by side
        merged_shards=shards,
        unfinished=any(run.unfinished for run in runs),
        interrupted=any(run.interrupted for run in runs),
        failure=failures[0] if failures else None,
        other_usage=sum((run.other_usage for run in runs), Usage()),
        notes=list(dict.fromkeys(notes)),
    )


def _distinct_flows(parts: Sequence[StoredRun]) -> list[tuple[FlowResult, Path]]:
    """All flows, each with its folder. One that ran in two is kept twice, so that no pass hides a failure."""
    kept: dict[str, tuple[FlowResult, Path]] = {}
    for part in parts:
        for flow in part.flows():
            own_id, copies = flow.id, 1
            while flow.id in kept and _history(kept[flow.id][0]) != _history(flow):
                copies += 1
                flow.id = f"{own_id} ({copies})"
            if copies > 1:
                flow.name = f"{flow.name} ({part.folder.resolve().name})"
            kept.setdefault(flow.id, (flow, part.folder))
    return list(kept.values())


def _history(flow: FlowResult) -> list[object]:
    return [(each.status, each.started_at, each.duration_ms, each.device) for each in flow.attempts]


def _bring_assets(step: StepResult, source: Path, out: Path) -> None:
    def brought(name: str, what: str) -> bool:
        # Results may come from anywhere, so they can name only an asset, and that no link.
        if not ASSET.fullmatch(name) or (source / name).resolve() != source.resolve() / name:
            reason = "it is not a file of the output folder"
        else:
            try:
                if not (out / name).exists():
                    write_whole(out / name, [(source / name).read_bytes()])
                return True
            except OSError as error:
                reason = str(error.strerror)
        step.notes.append(f"{what} is missing: {reason}")
        return False

    if step.before and not brought(step.before.file, "the screenshot before this step"):
        step.before = None
    if step.after and not brought(step.after.file, "the screenshot after this step"):
        step.after = None
    if step.failure and step.failure.tree and not brought(step.failure.tree, "the screen's tree"):
        step.failure.tree = None
