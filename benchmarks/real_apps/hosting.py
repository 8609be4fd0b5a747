"""Server commands and database access that several apps share."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks.real_apps.definition import HERE


def static_server(folder: Path, port: int) -> list[str]:
    return [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", "--directory", str(folder), str(port)]


def python_server(script: str, data: Path, port: int) -> list[str]:
    """Runs a script of servers/, which fills live.db and copies it to seed.db. -S hides our own packages from it."""
    return [sys.executable, "-S", str(HERE / "servers" / script), str(data), str(port)]


def restore_database(data: Path) -> None:
    """A backup takes SQLite's locks, so the server can keep running."""
    with closing(sqlite3.connect(data / "seed.db")) as seed, closing(sqlite3.connect(data / "live.db")) as live:
        seed.backup(live)


def rows(data: Path, query: str) -> list[dict[str, Any]]:
    with closing(sqlite3.connect(data / "live.db")) as database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(query)]
