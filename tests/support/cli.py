"""Running the command line in a folder of its own, against virtual devices.

def test_it(cli):
    cli.write("cart.yaml", '- aiAction: tap "Cart"')
    (device,) = cli.attach()
    ran = cli("run cart.yaml")
    assert (ran.code, ran.statuses, device.phone.shop.screen) == (0, {"cart.yaml": "passed"}, "cart")
"""

import os
import shlex
import subprocess
import sys
import textwrap
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from flowtap.cli import main
from flowtap.report.results_file import read_results
from flowtap.virtual import Phone, VirtualDevice, VirtualServer
from support.flows import flow_text
from support.model_server import KEY, ModelServer

QUICK = "agent: {keepScreenshots: none}\nlimits: {checkMs: 200, findMs: 300, effectMs: 600}\n"
PASSES = '- aiAssert: the text "Shop" is visible'
FAILS = '- aiAssert: the text "Nowhere" is visible'
NEEDS_MODEL = "- aiAction: buy something nice"
_OUTSIDE_SETTINGS = ("FLOWTAP_", "MIDSCENE_", "OPENAI_", "ANTHROPIC_", "ANDROID_", "ADB_", "GITHUB_", "PYTEST_")


@dataclass
class Ran:
    code: int
    output: str
    out: Path

    @property
    def flows(self):
        return {flow.id: flow for flow in read_results(self.out).flows()}

    @property
    def statuses(self):
        return {name: flow.status for name, flow in self.flows.items()}


class Cli:
    """Its adb server is a virtual one, with no device until `attach`."""

    def __init__(self, folder, monkeypatch):
        self.folder, self._monkeypatch, self._running = folder, monkeypatch, ExitStack()
        monkeypatch.chdir(folder)
        for name in [name for name in os.environ if name.startswith(_OUTSIDE_SETTINGS)]:
            monkeypatch.delenv(name)
        self.project()

    def __enter__(self):
        self.attach(0)
        return self

    def __exit__(self, *_):
        self._running.close()

    def __call__(self, line, *, env=None, answers=None):
        words = shlex.split(line)
        result = CliRunner().invoke(main, words, input=answers, env=env, catch_exceptions=False)
        out = words[words.index("--out") + 1] if "--out" in words else "flowtap-out"
        return Ran(result.exit_code, result.output, self.folder / out)

    def start(self, line, module="flowtap", python=()):
        """In a process of its own, which is ended with the test."""
        command = [sys.executable, *python, "-m", module, *shlex.split(line)]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self._running.enter_context(process)
        self._running.callback(process.kill)
        return process

    def attach(self, count=1, **phone):
        """New devices on a new server, with the serials one, two and three."""
        devices = [VirtualDevice(phone=Phone(**phone), serial=name) for name in ("one", "two", "three")[:count]]
        server = self._running.enter_context(VirtualServer(devices))
        self._monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(server.adb_port))
        return devices

    def model(self, replies):
        """A model server that later commands use."""
        server = self._running.enter_context(ModelServer(replies))
        for name, value in {
            "FLOWTAP_MODEL": "openai:test",
            "OPENAI_BASE_URL": server.url,
            "OPENAI_API_KEY": KEY,
        }.items():
            self._monkeypatch.setenv(name, value)
        return server

    def project(self, text=""):
        self.write("flowtap.yaml", QUICK + textwrap.dedent(text))

    def write(self, name, text, head=""):
        """`text` is a whole file, or only a flow's steps; `head` holds more keys for the top of it."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        body = flow_text(text)
        path.write_text(f"{head}\n{body.removeprefix('android:')}" if head else body, encoding="utf-8")
        return path


def pytest_in(cli, arguments):
    unused = "-p no:cacheprovider -p no:faker -p no:anyio -p no:hypothesispytest"
    process = cli.start(f"{unused} --junitxml pytest.xml {arguments}", module="pytest")
    output = process.communicate(timeout=120)[0]
    return Ran(process.returncode, output, cli.folder / "flowtap-out")


def read_until(process, words):
    """The process's output, up to the line that has these words."""
    seen = ""
    while words not in seen:
        line = process.stdout.readline()
        assert line, f"it ended without {words!r}:\n{seen}"
        seen += line
    return seen
