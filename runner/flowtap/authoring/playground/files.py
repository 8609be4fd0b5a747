"""Which files the page may read and write: only flows inside the project."""

import os
import re
from pathlib import Path

from flowtap.authoring.draft import without_subflows
from flowtap.authoring.draft_file import check_name
from flowtap.device.registry import platform_of
from flowtap.errors import FlowError
from flowtap.project import Project, load_flow
from flowtap.recording.lockfile import lock_path

_TASKS = re.compile(rb"^(\xef\xbb\xbf)?tasks *:", re.MULTILINE)
_LARGEST_FLOW = 1 << 20
_HEAD = re.compile(r"(?:#.*\n|\n)*")
# What a draft writes itself.
_FRAME = re.compile(platform_of().section + r""":( \{\})?|tasks:|- name: ([^#]*|["'].*["'])|flow:|""")


def flow_file(root: Path, name: str) -> Path:
    """The path of a flow, with links followed. Raises FlowError if the page may not use it."""
    check_name(Path(name))
    root = root.resolve()
    path = Path(os.path.realpath(root / name))
    for file in (path, Path(os.path.realpath(lock_path(path)))):
        # Hidden folders hold other programs' YAML, such as CI workflows.
        if not file.is_relative_to(root) or any(part.startswith(".") for part in file.relative_to(root).parts):
            raise FlowError(f"{name} is not among the project's flows, which lie in the visible folders of {root}")
    check_name(path)
    if os.path.lexists(path) and not _is_flow(path):
        raise FlowError(f"{name} is not a flow, so the playground leaves it alone")
    if os.path.lexists(lock_path(path)) and not os.path.lexists(path):  # such as poetry.lock
        raise FlowError(f"{lock_path(path).name} belongs to no flow, so the playground leaves it alone")
    return path


def kept_head(path: Path, project: Project) -> str:
    """A flow's opening comments, which saving over it keeps. Raises FlowError if more than its steps would be lost."""
    if not os.path.lexists(path):
        return ""
    advice = "Save under another name, or use an editor"
    try:
        flow = load_flow(path, without_subflows(project))
    except FlowError as error:
        raise FlowError(f"{path.name} cannot be opened here, so it is not replaced. {advice}.\n{error}") from None
    text = path.read_text(encoding="utf-8-sig")
    head: str = _HEAD.findall(text)[0]
    steps = flow.tasks[0].steps if flow.tasks else ()
    of_steps = {step.at.line + offset for step in steps for offset in range(step.source.count("\n") + 1)}
    for number, line in enumerate(text.split("\n"), 1):
        if number > head.count("\n") and number not in of_steps and not _FRAME.fullmatch(line.strip()):
            raise FlowError(
                f"Saving over {path.name} would lose line {number}, which is no step of its first task. {advice}"
            )
    return head


def _is_flow(path: Path) -> bool:
    try:
        return path.is_file() and path.stat().st_size <= _LARGEST_FLOW and bool(_TASKS.search(path.read_bytes()))
    except OSError:
        return False
