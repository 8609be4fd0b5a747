"""Which files the playground and the MCP server may read and write: only flows inside the project."""

import os
import re
from pathlib import Path

from flowtap.authoring.draft_file import check_name
from flowtap.errors import FlowError
from flowtap.flow.document import MAX_BYTES
from flowtap.formatting import relative
from flowtap.project import PROJECT_FILE
from flowtap.recording.lockfile import lock_path
from flowtap.suite.validation import find_flows

# At the top level, in YAML's usual form or as JSON.
_TASKS = re.compile(
    rb"""^(\xef\xbb\xbf)?["']?(tasks|cases)["']? *:|\A\s*\{(?s:.*)\b(tasks|cases)["']? *:""", re.MULTILINE
)


def flow_file(root: Path, name: str) -> Path:
    """The path of a flow, with links followed. Raises FlowError if it may not be used."""
    check_name(Path(name))
    root = root.resolve()
    path = Path(os.path.realpath(root / name))
    for file in (path, Path(os.path.realpath(lock_path(path)))):
        # Hidden folders hold other programs' YAML, such as CI workflows.
        if not file.is_relative_to(root) or any(part.startswith(".") for part in file.relative_to(root).parts):
            raise FlowError(f"{name} is not among the project's flows, which lie in the visible folders of {root}")
    check_name(path)
    if os.path.lexists(path) and not _is_flow(path):
        raise FlowError(f"{name} is not a flow, so it is left alone")
    if os.path.lexists(lock_path(path)) and not os.path.lexists(path):  # such as poetry.lock
        raise FlowError(f"{lock_path(path).name} belongs to no flow, so it is left alone")
    return path


def flows_in(root: Path) -> list[str]:
    """The names of the project's flows."""
    try:
        found = [each.path for each in find_flows(".", root)]
    except FlowError:
        return []
    return [relative(path, root) for path in found if path.name != PROJECT_FILE and _is_flow(path)]


def _is_flow(path: Path) -> bool:
    try:
        return path.is_file() and path.stat().st_size <= MAX_BYTES and bool(_TASKS.search(path.read_bytes()))
    except OSError:
        return False
