import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from benchmarks.real_apps.definition import HERE

from flowtap.device.connection import Address, Connection
from flowtap.stop import Stop
from support.programs import light_browser, require_program
from support.web import Site, WebBench


@pytest.fixture(scope="session")
def browser():
    """One browser for all the tests, as for a suite. Each flow gets a context of its own."""
    require_program("chromium")
    with closing(Connection(Address("browser", private=True, pool="web"), Stop())) as connection:
        yield connection


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def browser_program():
    return light_browser()


@pytest.fixture
def web(tmp_path, site, browser, browser_program, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return WebBench(tmp_path, site, browser, browser_program)


@pytest.fixture
def admin(tmp_path):
    require_program("chromium")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, HERE / "servers" / "django_site.py", tmp_path, str(port)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            while not _listens(port):
                assert server.poll() is None
                time.sleep(0.1)
            with closing(sqlite3.connect(tmp_path / "live.db", isolation_level=None)) as database:
                yield f"http://127.0.0.1:{port}/admin/", database
        finally:
            server.kill()


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
