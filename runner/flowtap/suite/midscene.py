"""The two files that Midscene's users' scripts read: a flow's flat results, and the summary of a batch."""

import json
import os
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from flowtap.engine.secret_steps import redact_result
from flowtap.errors import FlowError
from flowtap.redaction import Secrets
from flowtap.report.results_file import read_results
from flowtap.results import Attempt


def write_output(path: Path, output: Mapping[str, Any]) -> list[str]:
    """Write a flow's flat results. Returns any trouble as a note, since storage never changes a verdict."""
    numbered_first = sorted(output, key=lambda name: not name.isdecimal())
    return _write(path, {name: output[name] for name in numbered_first})


def redact_output(path: Path, secrets: Secrets) -> None:
    """Redact a flow's flat results again."""
    with suppress(ValueError):  # another program has written it since
        output = json.loads(path.read_bytes())
        if (redacted := redact_result(output, secrets)) != output:
            _write(path, redacted)


def summary_path(written: str, environment: Mapping[str, str]) -> Path:
    return Path(environment.get("MIDSCENE_RUN_DIR") or "midscene_run", "output", written)


def write_summary(path: Path, out: Path, outputs: Mapping[str, Path], report: Path | None) -> list[str]:
    """Write the summary of the results in `out`. `outputs` has the file of each flow that wrote one, by id."""
    try:
        flows = read_results(out).flows()
    except FlowError:
        return [f"{path} was not written, since the results were not"]

    def near(file: Path | str | None) -> str | None:
        return os.path.relpath(file, path.parent) if file else None

    results = []
    for flow in flows:
        files = {"output": near(outputs.get(flow.id)), "report": near(report)}
        attempts = [_set(**_outcome(attempt), **files) for attempt in flow.attempts]
        last = attempts[-1] if attempts else {"success": False, "resultType": "notExecuted", "duration": 0}
        numbered = [{"attempt": number, **attempt} for number, attempt in enumerate(attempts, 1)]
        results.append(_set(script=near(flow.file), **last, attempts=numbered or None))
    kinds = Counter(result["resultType"] for result in results)
    summary = {
        "total": len(results),
        "successful": kinds["success"],
        **{kind: kinds[kind] for kind in ("failed", "partialFailed", "notExecuted")},
        "totalDuration": sum(result["duration"] for result in results),
        "generatedAt": datetime.now().strftime("%x, %X"),
    }
    return _write(path, {"summary": summary, "results": results})


def _outcome(attempt: Attempt) -> dict[str, Any]:
    failures = filter(None, [*(step.failure for step in attempt.steps), attempt.failure])
    ran = [task for task in attempt.tasks if task.steps and not task.steps[0].phase and task.status != "skipped"]
    went_on = any(task.status != "passed" for task in ran[:-1])
    return {
        "success": attempt.status == "passed",
        "resultType": "success" if attempt.status == "passed" else "partialFailed" if went_on else "failed",
        "error": "; ".join(failure.message for failure in failures) or None,
        "duration": attempt.duration_ms,
    }


def _set(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _write(path: Path, data: object) -> list[str]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(data, indent=2, ensure_ascii=False) + "\n", encoding="utf-8", errors="replace")
    except OSError as error:
        return [f"{path} was not written: {error.strerror}"]
    return []
