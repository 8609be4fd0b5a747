from contextlib import closing

import pytest

from flowtap.device.connection import Address, Connection
from flowtap.stop import Stop
from support.programs import require_program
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
def web(tmp_path, site, browser, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return WebBench(tmp_path, site, browser)
