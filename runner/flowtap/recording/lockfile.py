"""Reading and writing one lock file."""

import hashlib
import os
import re
import tempfile
import unicodedata
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from itertools import chain, count
from pathlib import Path
from typing import Any

import msgspec
import yaml
from msgspec.structs import astuple, replace

from flowtap.assertions.pictures import pictures_beside, remove_unused
from flowtap.errors import FlowError
from flowtap.recording import notation
from flowtap.recording.format import LOCK_VERSION, ActionRecording, Entry, Lock
from flowtap.screen.locators.target import Place
from flowtap.text.phrases.dependence import suggests_data

_HEADER = "# Recorded by flowtap. Commit this file, and review its changes like code.\n"
_ADVICE = "Restore it from version control, or record it again with --mode record."
_MAX_BYTES = 16 << 20
_MAX_DEPTH = 40
_WRITE_WAIT_S = 20
_MOST_IN_A_SCREEN = 200  # YAML events. Only screens are aliased, so that a small file cannot unfold into a huge one
_LONGEST_NAME = 30
_LONGEST_LINE = 240  # of an assertion or an extractor, which is split if it is longer
_ON_ONE_LINE = ("target", "to", "shows", "text", "items", "previous", "next", "up", "down")


class _Screen(dict[str, Any]):
    anchor = ""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return not isinstance(data, _Screen)

    def represent_screen(self, screen: _Screen) -> yaml.MappingNode:
        node = super().represent_mapping("tag:yaml.org,2002:map", screen, flow_style=True)
        node.anchor = screen.anchor  # type: ignore[attr-defined]
        return node

    def generate_anchor(self, node: Any) -> str:
        return str(node.anchor)

    def represent_mapping(self, tag: str, mapping: Any, flow_style: bool | None = None) -> yaml.MappingNode:
        """Write each move and element on one line, so that a repair is a diff of one line."""
        is_block = any(key in mapping for key in ("step", "moves", "program", "each", "recordings", "steps"))
        is_line = not is_block and ("do" in mapping or len(repr(mapping)) <= _LONGEST_LINE)
        node = super().represent_mapping(tag, mapping, is_line)
        for key, value in node.value:
            if key.value in _ON_ONE_LINE and isinstance(value, yaml.MappingNode):
                value.flow_style = True
        return node


_Dumper.add_representer(_Screen, _Dumper.represent_screen)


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
        return _migrated(msgspec.convert(notation.long(data), Lock))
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
            _replace(path.resolve(), text := dump_lock(new))
            if pictures_beside(path).is_dir():
                remove_unused(path, dump_lock(old), text)


def dump_lock(lock: Lock) -> str:
    """The lock's text. Each screen is described once, at the top, and is an alias wherever it is meant."""
    places = {repr(msgspec.to_builtins(place)): place for place in _places_in(lock)}
    screens: dict[str, _Screen] = {}

    def shared(part: Any) -> Any:
        if isinstance(part, dict) and "package" in part and (key := repr(part)) in places:
            if key not in screens:
                screens[key] = _Screen(part)
                screens[key].anchor = _name_for(places[key], {each.anchor for each in screens.values()})
            return screens[key]
        if isinstance(part, list | tuple):
            return list(map(shared, part))
        return {key: shared(each) for key, each in part.items()} if isinstance(part, dict) else part

    data = shared(notation.short(lock))
    steps = data.pop("steps")
    data |= {**({"screens": list(screens.values())} if screens else {}), "steps": steps}
    text = yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=9999)
    return _HEADER + text


def _places_in(part: Any) -> Iterator[Place]:
    if isinstance(part, Place):
        yield part
    elif isinstance(part, msgspec.Struct | tuple | dict):
        inner = astuple(part) if isinstance(part, msgspec.Struct) else part.values() if isinstance(part, dict) else part
        for each in inner:
            yield from _places_in(each)


def _name_for(place: Place, taken: Collection[str]) -> str:
    """A name in the letters that a YAML anchor may have."""
    texts = (place.title, place.tab, place.route, *place.landmarks[:1], *place.ids[:1])
    plain = (unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower() for text in texts)
    names = ("-".join(re.findall("[a-z0-9]+", text))[:_LONGEST_NAME].rstrip("-") for text in plain)
    name = next(filter(None, names), "dialog" if place.dialog else "screen")
    return next(each for each in chain([name], (f"{name}-{number}" for number in count(2))) if each not in taken)


def _migrated(lock: Lock) -> Lock:
    """A lock of any version as the present one. Version 2 only adds to version 1, so nothing is lost."""

    def marked(entry: Entry) -> Entry:
        variants = [
            replace(each, trace=True) if isinstance(each, ActionRecording) and each.moves else each
            for each in entry.recordings
        ]
        return replace(entry, recordings=tuple(variants)) if suggests_data(entry.step) else entry

    return Lock(LOCK_VERSION, tuple(map(marked, lock.steps)) if lock.version < LOCK_VERSION else lock.steps)


@lru_cache(maxsize=8)  # a file is read to check it, to run it and to save it, and a sub-flow's for every caller
def _parse(raw: bytes) -> Any:
    if len(raw) > _MAX_BYTES:
        raise ValueError(f"it is larger than {_MAX_BYTES >> 20} MiB")
    anchors: list[tuple[str | None, int]] = []  # of each open collection, and where it began
    small, last_alias = set(), -1
    for index, event in enumerate(yaml.parse(raw, yaml.CSafeLoader)):
        if isinstance(event, yaml.CollectionStartEvent):
            anchors.append((event.anchor, index))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = anchors.pop()
            small |= {anchor} if anchor and last_alias < start and index - start <= _MOST_IN_A_SCREEN else set()
        elif isinstance(event, yaml.AliasEvent):
            last_alias = index
            if event.anchor not in small:
                raise ValueError(f"the alias *{event.anchor} names no screen")
        if len(anchors) > _MAX_DEPTH:
            raise ValueError(f"it is nested more than {_MAX_DEPTH} deep")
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
