"""A user's own driver, through --driver. The driver and the flow are those of the manual."""

import re
import sys
from pathlib import Path

import pytest

from flowtap.device.custom import open_custom
from flowtap.errors import DeviceError
from flowtap.stop import Stop
from support.desk import Desk
from support.flows import plan, script

PAGE = (Path(__file__).parents[2] / "docs/reference/drivers.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"```\w+\n# (\S+)\n(.*?)```", PAGE, re.DOTALL))
RUN = "run lamp.yaml --driver lamp.py:Lamp"


@pytest.fixture
def lamp(cli, monkeypatch):
    """Writes the manual's files. The driver gets any further methods that are given."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    cli.write("lamp.yaml", FILES["lamp.yaml"])

    def write(methods=""):
        (cli.folder / "lamp.py").write_text(f"{FILES['lamp.py']}\n    {methods}\n", encoding="utf-8")

    write()
    return write


def failure(ran):
    (attempt,) = ran.flows["lamp.yaml"].attempts
    return next(step.failure for step in attempt.steps if step.failure)


def test_the_commands_of_the_manual_work(cli, lamp):
    run, screen = (cli(line) for line in re.findall(r"flowtap (\w+ [^`\n]*--driver [^`\n]*)", PAGE))
    assert (run.code, screen.code) == (0, 0)
    assert run.flows["lamp.yaml"].rerun == f"flowtap {RUN} --out flowtap-rerun"
    assert '2 button "Power"' in screen.output
    assert cli("doctor --driver lamp.py:Lamp").code == 0


def test_a_goal_is_recorded_replayed_and_fails_on_a_broken_app(cli, lamp):
    cli.write("lamp.yaml", "- aiAction: let there be light", head="android: {deviceId: '${UNSET}'}")
    server = cli.model(script(plan(("tap", "Power"))))
    assert cli(RUN).code == 0
    assert "one step of an app test" in server.requests[0].system
    assert cli(f"{RUN} --mode replay").code == 0
    lamp("def touch(self, gesture): pass")
    assert cli(f"{RUN} --mode replay").code == 1


def test_a_module_is_found_by_its_import_name(cli, lamp):
    (cli.folder / "lamp.py").rename(cli.folder / "lamp_by_name.py")
    assert cli("run lamp.yaml --driver lamp_by_name:Lamp").code == 0


def test_every_call_comes_on_one_thread_and_the_driver_is_closed(cli, lamp):
    lamp(
        """def __getattribute__(self, name):
        import threading
        member = object.__getattribute__(self, name)
        def noting(*given):
            with open("calls", "a") as file:
                print(name, threading.get_ident(), file=file)
            return member(*given)
        return noting if callable(member) and name[0] != "_" else member"""
    )
    assert cli(f"{RUN} --agent.keepScreenshots all").code == 0
    calls, threads = zip(*map(str.split, (cli.folder / "calls").read_text().splitlines()), strict=True)
    assert ({"read", "screenshot", "touch"} <= set(calls), calls[-1], len(set(threads))) == (True, "close", 1)


@pytest.mark.parametrize(
    ("method", "code", "told"),
    [
        ("def touch(self, gesture): {}['x']", 3, r"lamp.py:Lamp failed in touch\(\): KeyError: 'x' \(.*lamp.py:\d+\)"),
        ("def read(self): return '<xml/>'", 3, r"gave str from read\(\), and not Screen"),
        ("def touch(self, gesture): __import__('time').sleep(5)", 3, r"did not return from touch\(\) within 1 s"),
        ("def touch(self, gesture): raise __import__('flowtap').driver.StepFailed('it broke')", 1, "it broke"),
    ],
)
def test_a_drivers_fault_is_named_and_not_blamed_on_the_app(cli, lamp, monkeypatch, method, code, told):
    monkeypatch.setattr("flowtap.device.custom.CALL_LIMIT_S", 1)
    monkeypatch.setattr("flowtap.device.custom._CLOSE_LIMIT_S", 0.1)
    lamp(method)
    ran = cli(RUN)
    assert (ran.code, "Traceback" in ran.output) == (code, False)
    assert re.search(told, failure(ran).message)


@pytest.mark.parametrize("step", ["launch: lamp", "AndroidBackButton:", "runAdbShell: ls"])
def test_what_a_driver_cannot_do_is_never_a_pass(cli, lamp, step):
    cli.write("lamp.yaml", f"- {step}")
    ran = cli(RUN)
    assert (ran.code, failure(ran).blame, "this driver cannot" in ran.output) == (3, "flow", True)


@pytest.mark.parametrize(
    ("flags", "code", "told"),
    [
        ("lamp.py", 2, "MODULE:NAME"),
        ("gone.py:Lamp", 2, "cannot import gone.py"),
        ("no_such_module:Lamp", 2, "cannot import no_such_module"),
        ("lamp.py:Torch", 2, "no class or function called Torch"),
        ("lamp.py:Lamp --device one", 2, "takes the place of --device"),
        ("lamp.py:Driver", 3, "abstract"),
        ("io:StringIO", 3, "gave StringIO from its start, and not Driver"),
    ],
)
def test_a_driver_that_cannot_be_made_is_explained(cli, lamp, flags, code, told):
    ran = cli(f"run lamp.yaml --driver {flags}")
    assert (ran.code, told in ran.output, "Traceback" in ran.output) == (code, True, False), ran.output


def test_a_call_on_a_closed_driver_is_refused_and_not_left_waiting(monkeypatch):
    monkeypatch.setattr("flowtap.device.custom.CALL_LIMIT_S", 5)
    driver = open_custom(Desk, Stop())
    driver.close()
    with pytest.raises(DeviceError, match="was closed before screenshot"):
        driver.screenshot()
