import pytest

from support.cli import Cli


@pytest.fixture
def cli(tmp_path, monkeypatch):
    with Cli(tmp_path, monkeypatch) as cli:
        yield cli
