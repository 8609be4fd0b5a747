"""Reading and writing one lock file."""

import hashlib
import os
import re
import tempfile
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
import yaml

from flowtap.errors import FlowError
from flowtap.recording.format import LOCK_VERSION, Lock

_HEADER = "# Recorded by flowtap. Commit this file, and review its changes like code.\n"
_ADVICE = "Restore it from version control, or record it again with --mode record."
_MAX_BYTES = 16 << 20
_MAX_DEPTH = 40
_WRITE_WAIT_S = 20
_ON_ONE_LINE = ("target", "to", "shows", "at", "ends")


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_mapping(self, tag: str, mapping: Any, flow_style: bool | None = None) -> yaml.MappingNode:
        """Write each element and screen on one line, so that a repair is a diff of one line."""
        node = super().represent_mapping(tag, mapping, flow_style)
        for key, value in node.value:
            if key.value in _ON_ONE_LINE and isinstance(value, yaml.MappingNode):
                value.flow_style = True
        return node


def lock_path(flow: Path) -> Path:
    # login.yaml and login.yml may stand side by side.
    twin = flow.suffix != ".yaml" and flow.with_suffix(".yaml").exists()
    return flow.with_name(f"{flow.name}.lock") if twin else flow.with_suffix(".lock")


def read_lock(path: Path) -> Lock:
    """Read a lock file, or an empty lock if there is none. Raises FlowError if it cannot be understood."""
    try:
        with path.open("rb") as file:
            raw = file.read(_MAX_BYTES + 1)
    except FileNotFoundError:
        return Lock(LOCK_VERSION)
    except OSError as error:
        raise FlowError(f"{path}: cannot read this lock file: {error.strerror}") from None
    if conflict := re.search(rb"^(<{7}|>{7}) ", raw, re.MULTILINE):
        line = raw.count(b"\n", 0, conflict.start()) + 1
        raise FlowError(f"{path}:{line}:1: this lock file has an unresolved merge conflict. {_ADVICE}")
    try:
        data = _parse(raw)
        version = data.get("version") if isinstance(data, dict) else None
        if isinstance(version, int) and version > LOCK_VERSION:
            raise FlowError(f"{path}: this lock file has format {version}, from a newer flowtap. Upgrade flowtap.")
        return _migrated(msgspec.convert(data, Lock))
    except yaml.MarkedYAMLError as error:
        place = f":{error.problem_mark.line + 1}:{error.problem_mark.column + 1}" if error.problem_mark else ""
        raise FlowError(f"{path}{place}: this lock file is damaged: {error.problem}. {_ADVICE}") from None
    except (yaml.YAMLError, msgspec.ValidationError, ValueError) as error:
        raise FlowError(f"{path}: this lock file is damaged: {error}. {_ADVICE}") from None


def update_lock(path: Path, change: Callable[[Lock], Lock], *, replace_damaged: bool = False) -> None:
    """Apply a change to what the file holds now, so that parallel runs lose nothing. Raises OSError or FlowError."""
    from filelock import FileLock

    guard = Path(tempfile.gettempdir(), f"flowtap-{hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:24]}.lock")
    with FileLock(guard, timeout=_WRITE_WAIT_S):
        try:
            old = read_lock(path)
        except FlowError:
            if not replace_damaged:
                raise
            old = Lock(LOCK_VERSION)
        if (new := change(old)) != old:
            _replace(path.resolve(), dump_lock(new))


def dump_lock(lock: Lock) -> str:
    data = msgspec.to_builtins(lock)
    text = yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=9999)
    return _HEADER + text


def _migrated(lock: Lock) -> Lock:
    """A lock of any version as the present one. Version 2 only adds to version 1, so nothing is lost."""
    return Lock(LOCK_VERSION, lock.steps)


@lru_cache(maxsize=8)  # a file is read to check it, to run it and to save it, and a sub-flow's for every caller
def _parse(raw: bytes) -> Any:
    if len(raw) > _MAX_BYTES:
        raise ValueError(f"it is larger than {_MAX_BYTES >> 20} MiB")
    depth = 0
    for event in yaml.parse(raw, yaml.CSafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.AliasEvent) or depth > _MAX_DEPTH:
            raise ValueError(f"it has an alias, or is nested more than {_MAX_DEPTH} deep")
    return yaml.load(raw, yaml.CSafeLoader)


def _replace(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.tmp")
    try:
        with draft.open("w", encoding="utf-8", newline="\n") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
