"""Installs and serves open-source web apps, healthy or with one bug.

with serve(APPS["django_admin"], "3.2.25") as site:
    print(site.url, site.state())
"""

import hashlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.real_apps import django_admin, fava, ihatemoney, roundup, tiddlywiki, todomvc
from benchmarks.real_apps.definition import HERE, App, Bug

__all__ = ["APPS", "App", "Bug", "Site", "serve"]

APPS: dict[str, App] = {
    app.name: app for app in (django_admin.APP, todomvc.APP, tiddlywiki.APP, ihatemoney.APP, fava.APP, roundup.APP)
}
CACHE = HERE.resolve().parents[1] / ".cache" / "real_apps"
START_SECONDS = 60


@dataclass(frozen=True)
class Site:
    app: App
    url: str
    data: Path

    def reset(self) -> None:
        """Restores the first data. State that lives in the browser is reset by using a new browser."""
        if self.app.reset:
            self.app.reset(self.data)

    def state(self) -> object:
        if self.app.read_state is None:
            raise TypeError(f"{self.app.name} keeps its state in the browser: evaluate its state_script in the page")
        return self.app.read_state(self.data)


@contextmanager
def serve(app: App, release: str, bug: Bug | None = None) -> Iterator[Site]:
    if bug and release != app.releases[0]:
        raise ValueError(f"{bug.name} is a bug of {app.name} {app.releases[0]}, not of {release}")
    code = install(app, release) / app.code
    with tempfile.TemporaryDirectory(prefix="serving-", dir=CACHE) as temporary:
        work = Path(temporary)
        if bug:
            code = _copy_with_bug(code, work / "code", bug)
        data, log, port = work / "data", work / "server.log", _free_port()
        data.mkdir()
        command = app.command(code, data, port)
        # Without cached bytecode, most of each start is spent compiling.
        environment = os.environ | {"PYTHONPATH": str(code), "PYTHONDONTWRITEBYTECODE": ""}
        with log.open("wb") as output:
            server = subprocess.Popen(command, cwd=data, env=environment, stdout=output, stderr=output)
        try:
            if not _listens(server, port):
                raise RuntimeError(f"{app.name} {release} did not start:\n{log.read_text()}")
            yield Site(app, f"http://127.0.0.1:{port}", data)
        finally:
            server.kill()
            server.wait()


def install(app: App, release: str) -> Path:
    """The release's folder. Its name depends on the pins, and it appears only when the install is complete."""
    packages = app.packages[release]
    folder = CACHE / f"{app.name}-{release}-{hashlib.sha256(' '.join(packages).encode()).hexdigest()[:8]}"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        installers = {
            "pip": [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--no-deps", "--target"],
            "npm": ["npm", "install", "--loglevel=error", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"],
        }
        with tempfile.TemporaryDirectory(prefix="installing-", dir=CACHE) as temporary:
            target = Path(temporary) / "app"
            subprocess.run([*installers[app.installer], str(target), *packages], check=True, stdout=subprocess.DEVNULL)
            target.rename(folder)
    return folder


def _copy_with_bug(code: Path, copy: Path, bug: Bug) -> Path:
    shutil.copytree(code, copy, copy_function=os.link)
    for edit in bug.edits:
        path = copy / edit.file
        text = path.read_text(encoding="utf-8")
        if (count := text.count(edit.anchor)) != 1:
            raise LookupError(f"{bug.name}: {edit.file} has {edit.anchor!r} {count} times, not once")
        # The file is a hard link: writing to it would change the installed app too.
        path.unlink()
        path.write_text(text.replace(edit.anchor, edit.replacement), encoding="utf-8")
    return copy


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _listens(server: subprocess.Popen[bytes], port: int) -> bool:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return True
        time.sleep(0.05)
    return False
