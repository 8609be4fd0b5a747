"""The flow files that the user's paths, folders and globs name."""

import glob
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from flowtap.errors import FlowError


@dataclass(frozen=True)
class Found:
    path: Path
    named: bool  # by its own path, and not through a folder or a glob


def find_flows(pattern: str, base: Path) -> list[Found]:
    """In a fixed order. A path that exists is never read as a glob."""
    path = base / pattern
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        files = list(_files_under(path))
    elif os.path.exists(path):  # noqa: PTH110
        return [Found(Path(os.path.normpath(path)), named=True)]
    elif glob.escape(pattern) == pattern:
        raise FlowError(f"{path}: no such file or folder")
    else:
        matches = [base / match for match in sorted(glob.glob(pattern, root_dir=base, recursive=True))]  # noqa: PTH207
        wanted = [match for match in matches if "node_modules" in pattern or "node_modules" not in match.parts]
        files = [file for match in wanted for file in (_files_under(match) if match.is_dir() else [match])]
    flows = dict.fromkeys(Path(os.path.normpath(file)) for file in files if is_yaml(file))
    if not flows:
        raise FlowError(f"{path}: no .yaml or .yml file is there")
    return [Found(flow, named=False) for flow in flows]


def is_yaml(file: Path) -> bool:
    return file.suffix.lower() in (".yaml", ".yml")


def _files_under(top: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise FlowError(f"{error.filename}: cannot read the folder: {error.strerror}")

    seen = set()
    for folder, folders, files in os.walk(top, onerror=refuse, followlinks=True):
        seen.add(Path(folder).resolve())
        folders[:] = [name for name in _visible(folders) if Path(folder, name).resolve() not in seen]
        yield from (Path(folder, name) for name in _visible(files))


def _visible(names: list[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith(".") and name != "node_modules")
