"""Writing a draft as a flow file with its lock file."""

import os
import shlex
from collections.abc import Collection
from pathlib import Path

from flowtap.authoring.draft import Draft
from flowtap.authoring.draft_steps import DraftStep
from flowtap.errors import FlowError
from flowtap.flow.model import Assert, AssertThat, Call, ScreenCondition, nested
from flowtap.flow.reader import unknown_variables
from flowtap.project import PROJECT_FILE, Project, load_flow
from flowtap.recording.lockfile import lock_path
from flowtap.recording.store import RecordingStore
from flowtap.report.files import write_whole
from flowtap.suite.forecast import forecast


class AlreadyThere(FlowError):
    """Saving would replace a file, and nobody has agreed to that."""


def check_name(path: Path) -> None:
    if path.suffix not in (".yaml", ".yml") or path.name.casefold() == PROJECT_FILE or not str(path).isprintable():
        raise FlowError(f"{path}: a flow's file name ends in .yaml or .yml, and is not {PROJECT_FILE}")


def check_destination(path: Path, *, overwrite: bool) -> None:
    check_name(path)
    try:
        folder = next(above for above in path.absolute().parents if above.exists())
        if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
            raise FlowError(f"{path}: no file can be written there")
        for file in (path, lock_path(path)):
            if os.path.lexists(file) and not overwrite:
                raise AlreadyThere(f"{file} already exists")
    except OSError as error:
        raise FlowError(f"{path}: {error.strerror}") from None


def save(draft: Draft, text: str, path: Path, *, overwrite: bool, outdated: Collection[DraftStep] = ()) -> list[str]:
    """Write the draft's text and its lock file, and return any warnings. Raises FlowError, and then writes nothing.

    The `outdated` steps keep the recordings that the lock file has.
    """
    project, statuses = draft.project, draft.statuses()
    if not statuses:
        raise FlowError("there are no steps to save")
    for number, (each, status) in enumerate(statuses.items(), 1):
        if status not in ("passed", "skipped") and not each.lacks_a_model:
            raise FlowError(f"step {number} did not pass. Run it again, reword it or drop it before saving")
    check_destination(path, overwrite=overwrite)
    content = text.encode(errors="replace")
    flow = load_flow(path, project, content=content)
    recordings = RecordingStore(flow, "record")
    draft.lend_recordings(flow, recordings, but=outdated)
    try:
        write_whole(path, [content])
    except OSError as error:
        raise FlowError(f"{path}: cannot write the file: {error.strerror}") from None
    doubts = recordings.save() or [str(doubt) for doubt in forecast(flow, project) if doubt.need in ("model", "judge")]
    if not_run := [str(number) for number, status in enumerate(statuses.values(), 1) if status != "passed"]:
        doubts.append(f"These steps have not run here, in the flow's order: {', '.join(not_run)}.")
    steps = nested(step for each in statuses for step in each.steps)
    if not any(isinstance(step, Assert | AssertThat | Call) for step in steps if not isinstance(step, ScreenCondition)):
        doubts.append("The flow has no assertion, so it passes whatever the app shows.")
    return [*map(str, unknown_variables(flow, project.variable_names, warning=True)), *doubts]


def replay_advice(path: Path, project: Project) -> str:
    """The command that replays a saved flow. Saving does not, since it might place an order twice."""
    flags = project.flags
    where = ["--driver", str(flags.driver)] if flags.driver else ["--device", flags.device] if flags.device else []
    command = ["flowtap", "run", os.path.relpath(path), *where, "--mode", "replay"]
    return f"It has not been replayed yet. Try that before you commit it: {shlex.join(command)}"
