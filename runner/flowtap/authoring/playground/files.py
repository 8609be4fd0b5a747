"""The only files that the page may name: flows inside the project."""

import os
import re
from pathlib import Path

from flowtap.authoring.saving import check_name
from flowtap.errors import FlowError
from flowtap.recording.lockfile import lock_path

_TASKS = re.compile(rb"^(\xef\xbb\xbf)?tasks *:", re.MULTILINE)
_LARGEST_FLOW = 1 << 20


def flow_file(root: Path, name: str) -> Path:
    """Where a flow is, or would be. Links are followed before anything is decided."""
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
    return path


def _is_flow(path: Path) -> bool:
    try:
        return path.is_file() and path.stat().st_size <= _LARGEST_FLOW and bool(_TASKS.search(path.read_bytes()))
    except OSError:
        return False
