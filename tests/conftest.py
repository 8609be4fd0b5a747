"""What every test gets: seeded examples, and nothing of the machine's own settings, extras, devices or network."""

import gc
import hashlib
import os
import socket
import sys

import pytest
from hypothesis import HealthCheck, settings

from flowtap.device.android import jar
from flowtap.screen import ocr
from support.cli import Cli
from support.flows import Bench

gc.set_threshold(20_000, 1, 1)  # as the command line does

# The examples still vary with the modules that are loaded, since Hypothesis draws on their constants.
settings.register_profile(
    "flowtap", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("flowtap")

_SYSTEM_VARIABLES = (
    "PATH",
    "HOME",
    "TMP",
    "TEMP",
    "LANG",
    "LC_",
    "LD_",
    "PYTHON",
    "PYTEST_",
    "COVERAGE_",
    "SYSTEMROOT",
)
_OWN_VARIABLES = ("FLOWTAP_REQUIRE_PROGRAMS",)


def pytest_configure(config):
    """Keep each worker to one core where they share cores: its threads then pass the GIL at less cost."""
    worker = getattr(config, "workerinput", None)
    cores = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
    if worker and 0 < 2 * len(cores) <= worker["workercount"]:
        os.sched_setaffinity(0, {cores[int(worker["workerid"].removeprefix("gw")) % len(cores)]})


@pytest.fixture(scope="module", autouse=True)
def quick_collections():
    gc.freeze()  # else each full collection walks every module that the tests have loaded


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        if not os.environ.get("FLOWTAP_TEST_SERIAL"):  # a real device is behind the machine's own adb server
            for name in [name for name in os.environ if not name.startswith(_SYSTEM_VARIABLES + _OWN_VARIABLES)]:
                patch.delenv(name)
            patch.setenv("ANDROID_ADB_SERVER_PORT", "0")  # refused, so no test falls back on the default port
            patch.setattr(socket, "getaddrinfo", _loopback_only(socket.getaddrinfo))
            _shrink_jar(patch, tmp_path_factory.mktemp("jar") / "u2.jar")
        patch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path_factory.mktemp("no-vocabulary")))
        patch.setattr(ocr, "available", lambda: False)  # the tests of that extra turn it on again
        yield


@pytest.fixture
def bench(tmp_path):
    with Bench(tmp_path) as bench:
        yield bench


@pytest.fixture
def cli(tmp_path, monkeypatch):
    with Cli(tmp_path, monkeypatch) as cli:
        yield cli


def _shrink_jar(patch, path):
    """Sending the real jar is a third of the cost of a new virtual device. Tests that start a process still send it."""
    path.write_bytes(b"jar")
    patch.setattr(jar, "_bundled_jar", lambda: (path, hashlib.md5(b"jar").hexdigest()))


def _loopback_only(look_up):
    def guarded(host, *args, **options):
        if host not in (None, "localhost", "127.0.0.1", "::1"):
            pytest.fail(f"a test tried to reach {host}")
        return look_up(host, *args, **options)

    return guarded
