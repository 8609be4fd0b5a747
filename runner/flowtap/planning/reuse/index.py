"""An SQLite index of the lock files under one folder. It is only a cache, and may be deleted at any time."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TypeVar

import msgspec

from flowtap.errors import FlowError
from flowtap.planning.reuse.entries import Control, IndexEntry, SolvedStep, Transition, entries_in
from flowtap.recording.lockfile import read_lock

L = TypeVar("L", bound=IndexEntry)

INDEX_FILE = Path(".flowtap", "index-3.sqlite")  # the number is the format's version
_BUSY_WAIT_S = 1
_MOST_FOLDERS = 5000
_NOT_FLOWS = ("node_modules", "site-packages", "__pycache__")
_TABLES: dict[type, str] = {SolvedStep: "paths", Control: "controls", Transition: "transitions"}
_SCHEMA = "CREATE TABLE IF NOT EXISTS files (name BLOB PRIMARY KEY, stamp TEXT);" + "".join(
    f"""
    CREATE TABLE IF NOT EXISTS {table} (
        file BLOB REFERENCES files ON DELETE CASCADE, language TEXT, topic TEXT, entry BLOB
    );
    CREATE INDEX IF NOT EXISTS {table}_by_topic ON {table} (topic, language);
    CREATE INDEX IF NOT EXISTS {table}_by_file ON {table} (file);
    """
    for table in _TABLES.values()
)


@dataclass(frozen=True)
class IndexQuery:
    language: str
    steps: Sequence[str]  # shapes of phrasings
    controls: Sequence[str] = ()  # likewise
    packages: Sequence[str] = ()  # whose transitions are wanted


@dataclass(frozen=True)
class IndexResult:
    paths: list[SolvedStep] = field(default_factory=list)
    controls: list[Control] = field(default_factory=list)
    transitions: list[Transition] = field(default_factory=list)


def look_up(folder: Path, question: IndexQuery) -> IndexResult:
    """Query the index. The answer is that of the lock files as they are now, whatever the cache holds."""
    stamps = dict(_lock_files(folder))
    if not stamps:
        return IndexResult()
    file = folder / INDEX_FILE
    try:
        file.parent.mkdir(exist_ok=True)
        if not (ignore := file.with_name(".gitignore")).exists():
            ignore.write_text("*\n", encoding="utf-8")
        return _answer(file, folder, stamps, question)
    except (OSError, sqlite3.Error, msgspec.DecodeError) as error:
        if getattr(error, "sqlite_errorname", "") != "SQLITE_BUSY":
            with suppress(OSError):
                file.unlink()
    return _answer(":memory:", folder, stamps, question)


def _answer(database: Path | str, folder: Path, stamps: dict[bytes, str], question: IndexQuery) -> IndexResult:
    with closing(sqlite3.connect(database, timeout=_BUSY_WAIT_S)) as db:
        db.executescript(f"PRAGMA foreign_keys = ON; BEGIN IMMEDIATE; {_SCHEMA}")
        with db:
            _refresh(db, folder, stamps)
            return IndexResult(
                _select(db, SolvedStep, question.language, question.steps),
                _select(db, Control, question.language, question.controls),
                _select(db, Transition, question.language, question.packages),
            )


def _refresh(db: sqlite3.Connection, folder: Path, stamps: dict[bytes, str]) -> None:
    known = set(db.execute("SELECT name, stamp FROM files"))
    db.executemany("DELETE FROM files WHERE name = ? AND stamp = ?", known - stamps.items())
    for name, stamp in stamps.items() - known:
        db.execute("INSERT INTO files VALUES (?, ?)", (name, stamp))
        with suppress(FlowError):  # a damaged lock file is its own flow's error
            for device, indexed in entries_in(read_lock(folder / os.fsdecode(name))):
                topic = indexed.moves[0].at.package if isinstance(indexed, Transition) else indexed.phrasing.shape
                row = name, device.partition(" ")[0], topic, msgspec.json.encode(indexed)
                db.execute(f"INSERT INTO {_TABLES[type(indexed)]} VALUES (?, ?, ?, ?)", row)


def _select(db: sqlite3.Connection, kind: type[L], language: str, topics: Sequence[str]) -> list[L]:
    query = f"SELECT DISTINCT entry FROM {_TABLES[kind]} WHERE topic = ? AND language = ? ORDER BY entry"
    rows = (row for topic in dict.fromkeys(topics) for row in db.execute(query, (topic, language)))
    return [msgspec.json.decode(indexed, type=kind) for (indexed,) in rows]


def _lock_files(folder: Path) -> Iterator[tuple[bytes, str]]:
    """The lock files that stand beside a flow, each with a stamp that changes when it does."""
    for parent, folders, files in islice(os.walk(folder), _MOST_FOLDERS):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _NOT_FLOWS)
        flows = {name for name in files if name.endswith((".yaml", ".yml"))}
        locks = {f"{stem}.lock" for name in flows for stem in (name, name.rpartition(".")[0])}
        for path in (Path(parent, name) for name in locks.intersection(files)):
            with suppress(OSError):
                stat = path.stat()
                yield os.fsencode(path.relative_to(folder)), f"{stat.st_ino} {stat.st_mtime_ns} {stat.st_size}"
