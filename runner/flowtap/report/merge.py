"""Putting the results of several folders together, and noticing those that are not parts of one run."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from flowtap.errors import FlowError
from flowtap.formatting import relative
from flowtap.report.files import ASSET, PREVIOUS, RESULTS, set_aside, write_whole
from flowtap.report.output import write_outputs
from flowtap.report.results_file import StoredRun, encode_flow, read_results
from flowtap.report.shards import mismatches, origins_of
from flowtap.report.summary import Summary, brief_of, summary_of
from flowtap.results import RESULTS_VERSION, FlowResult, RunResult, StepResult, Usage


def merge(folders: Sequence[Path], out: Path) -> Summary:
    """Merge the folders' results into `out`, which may be one of them. Raises FlowError for unreadable results."""
    sources: dict[Path, Path] = {}
    try:
        sources = {found.resolve(): found for folder in folders for found in _run_folders(folder, out)}
        in_place = list(sources) == [out.resolve()]
        present = [folder for folder in sources.values() if in_place or (folder / RESULTS).exists()]
        parts = sorted(map(read_results, present), key=lambda part: part.run.shard or (0, 0))
        flows = _distinct_flows(parts)
    except FlowError:
        if list(sources) != [out.resolve()]:
            set_aside(out)
        raise
    run = _whole_run(parts)
    if list(sources) != [folders[0].resolve()]:
        run.merged_from = [relative(folder) for folder in present]
    found = {_no_results(folder) for folder in present}
    missing = [_no_results(folder) for folder in sources.values() if folder not in present]
    doubts = [*missing, *(doubt for part in parts for doubt in part.run.doubts), *_mixed_runs(parts)]
    run.doubts = [doubt for doubt in dict.fromkeys(doubts) if doubt not in found]
    if out.resolve() not in sources:
        set_aside(out)
    for flow, folder in flows:
        for attempt in flow.attempts:
            for step in attempt.steps:
                _bring_assets(step, folder, out)
    summary = summary_of(run, [brief_of(flow) for flow, _ in flows])
    encoded = [encode_flow(flow) for flow, _ in flows]
    write_outputs(out, summary, lambda: encoded)
    return summary


def _no_results(folder: Path) -> str:
    return f"there are no results in {relative(folder)}"


def _run_folders(folder: Path, out: Path) -> list[Path]:
    """The folders of runs in this one. A CI job that downloads every shard gets a folder of folders."""
    # A run that ended early has only what it moved away.
    used = {*(path.parent for path in folder.glob(f"*/{RESULTS}")), *(p.parent for p in folder.glob(f"*/{PREVIOUS}"))}
    inside = [path for path in sorted(used) if path.name != PREVIOUS and path.resolve() != out.resolve()]
    runs = [(path, read_results(path).run) for path in inside if (path / RESULTS).exists()]
    if inside and (folder / RESULTS).exists():
        own = read_results(folder).run
        if not (_is_merge(own) or any(run.shard and run.started_at >= own.started_at for _, run in runs)):
            return [folder]
    # A merge of these very shards adds nothing, and must not stand in for one that has gone since.
    shards = [origin for _, run in runs if run.shard for origin in origins_of(run)]
    copies = [path for path, run in runs if _is_merge(run) and shards and set(shards) <= set(origins_of(run))]
    return [path for path in inside if path not in copies] or [folder]


def _is_merge(run: RunResult) -> bool:
    return bool(run.merged_shards or run.merged_from)


def _mixed_runs(parts: Sequence[StoredRun]) -> Iterator[str]:
    """Why these results are not all of one run."""
    fresh = {part.run.shard: origins_of(part.run)[0] for part in parts if part.run.shard}
    for part in parts:
        held = origins_of(part.run) if _is_merge(part.run) else []
        if any(origin.shard in fresh and fresh[origin.shard] not in held for origin in held):
            yield f"{relative(part.folder)} is a merge of an earlier run; remove it"
    yield from mismatches([origin for part in parts for origin in origins_of(part.run)])


def _whole_run(parts: Sequence[StoredRun]) -> RunResult:
    runs = [part.run for part in parts]
    failures = sorted((run.failure for run in runs if run.failure), key=lambda f: f.blame not in ("app", "changed"))
    notes = [*(note for run in runs for note in run.notes), *(other.message for other in failures[1:])]
    return RunResult(
        version=RESULTS_VERSION,
        flowtap=runs[0].flowtap if runs else "",
        mode=", ".join(dict.fromkeys(run.mode for run in runs if run.mode)),
        started_at=min((run.started_at for run in runs if run.started_at), default=""),
        duration_ms=max((run.duration_ms for run in runs), default=0),  # shards run side by side
        merged_shards=sorted({shard for run in runs for shard in (*run.merged_shards, run.shard) if shard}),
        merged_from=[folder for run in runs for folder in run.merged_from],
        origins=list(dict.fromkeys(origin for run in runs for origin in origins_of(run))),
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
    for action in step.actions:
        if action.before and not brought(action.before.file, "the screenshot before an action"):
            action.before = None
    if step.after and not brought(step.after.file, "the screenshot after this step"):
        step.after = None
    if step.failure and step.failure.tree and not brought(step.failure.tree, "the screen's tree"):
        step.failure.tree = None
