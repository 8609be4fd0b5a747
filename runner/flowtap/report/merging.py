"""One set of outputs from the results of one run, or of several shards."""

from collections.abc import Sequence
from pathlib import Path

from flowtap.errors import FlowError
from flowtap.report.files import ASSET, RESULTS, clear, write_whole
from flowtap.report.output import write_outputs
from flowtap.report.stored import StoredRun, encode_flow, read_results
from flowtap.report.summary import Summary, brief_of, summary_of
from flowtap.results import RESULTS_VERSION, FlowResult, RunResult, StepResult, Usage


def merge(folders: Sequence[Path], out: Path) -> Summary:
    """Raises FlowError before anything is written. `out` may be one of the folders."""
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
    """A CI job that downloads every shard's artifact gets a folder of folders."""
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
    """A flow that ran in two folders is kept twice, since a pass on one device must not hide a failure on another."""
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
