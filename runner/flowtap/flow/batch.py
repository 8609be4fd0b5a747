"""Midscene's batch file."""

import glob
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from flowtap.flow.document import read_document
from flowtap.flow.model import Problem
from flowtap.flow.options import Options, options_in
from flowtap.flow.problems import quoted
from flowtap.flow.reading import Reading
from flowtap.flow.schema import schema


@dataclass(frozen=True, kw_only=True)
class Batch:
    path: Path
    patterns: tuple[str, ...]  # files, folders and globs, in order, with `setup` first; relative to `path.parent`
    concurrent: int | None
    continue_on_error: bool
    retry: int
    summary: str | None
    dotenv_override: bool
    options: Options
    warnings: tuple[Problem, ...]


def load_batch(path: Path, environment: Mapping[str, str]) -> Batch:
    reading = Reading(read_document(path), environment)
    root, fits = reading.checked(reading.document.root, schema("batch.schema.json#"), "the batch file", lenient=True)
    parts = root.entries if fits else {}
    patterns = []
    for node in [item for key in ("setup", "files") if key in parts for item in parts[key].listed()]:
        if (pattern := reading.filled_now(node)) is None:
            continue
        patterns.append(pattern)
        if not pattern.isprintable() or not any(glob.iglob(pattern, root_dir=path.parent, recursive=True)):  # noqa: PTH207
            reading.error(node.at, f"no file matches {quoted(pattern)}")
    summary = reading.filled_now(parts["summary"]) if "summary" in parts else None
    reading.refuse_missing()
    values = {key: node.plain() for key, node in parts.items()}
    return Batch(
        path=path,
        patterns=tuple(patterns),
        concurrent=values.get("concurrent"),
        continue_on_error=values.get("continueOnError", False),
        retry=values.get("retry", 0),
        summary=summary,
        dotenv_override=values.get("dotenvOverride", False),
        options=options_in(root),
        warnings=reading.finish(),
    )
