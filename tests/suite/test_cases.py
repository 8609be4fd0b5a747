"""Running files of cases: their order, hooks, results and recordings."""

import sys

import pytest

from flowtap.recording.lockfile import read_lock
from support.flows import pick, script

STEPS = """
import flowtap
LOG = []

@flowtap.step("log")
def log(word: str, cleanup, fail: bool = False, undo: bool = False) -> str:
    LOG.append(word)
    if undo:
        cleanup.callback(LOG.append, f"undo {word}")
    assert not fail
    return word
"""
CASES = """
beforeAll:
  - {log: {word: all, undo: true, fail: "${BROKEN:-false}"}, name: made}
  - setDevice: {darkMode: true}
beforeEach: [log: {word: each, undo: true}]
cases:
  - {name: fails, steps: [log: {word: a, fail: true}, log: never]}
  - name: goes on
    steps: [log: {word: b, fail: true, $: {continue-on-error: true}}, log: c]
  - name: passes
    tags: [smoke]
    steps: [log: "${made}", runAdbShell: cmd uimode night | grep yes]
afterEach: [log: after]
afterAll: [log: end]
"""


@pytest.fixture
def log(cli):
    cli.write("flowtap_steps.py", STEPS)
    cli.write("a.yaml", CASES)

    def since_last():
        said, sys.modules["flowtap_steps"].LOG[:] = " ".join(sys.modules["flowtap_steps"].LOG), []
        return said.replace("after undo each", "|")

    return since_last


def test_each_case_is_a_result_and_hooks_run_around_them(cli, log):
    (device,) = cli.attach()
    ran = cli("run a.yaml")
    assert log() == "all each a | each b c | each all | end undo all"
    assert (ran.code, device.phone.conditions.night_mode) == (1, "no")
    assert ran.statuses == {"a.yaml [fails]": "failed", "a.yaml [goes on]": "failed", "a.yaml [passes]": "passed"}
    assert [task.name for task in ran.flows["a.yaml [passes]"].attempts[0].tasks][-2:] == ["afterAll", "afterAll"]
    rerun = ran.flows["a.yaml [goes on]"].rerun.removeprefix("flowtap ")

    assert cli("run a.yaml --tag smoke").statuses == {"a.yaml [passes]": "passed"}
    assert log() == "all each all | end undo all"
    assert list(cli(f"{rerun} --retry 1").statuses) == ["a.yaml [goes on]"]
    assert log() == "all each b c | each b c | end undo all"


def test_no_case_runs_after_a_failed_before_all_but_the_next_file_does(cli, log):
    cli.write("b.yaml", "cases: [{name: later, steps: [log: later]}]")
    ran = cli("run a.yaml b.yaml --device virtual", env={"BROKEN": "true"})
    assert (ran.code, log()) == (1, "all end undo all later")
    assert sorted(ran.statuses.values()) == ["failed", "passed", "skipped", "skipped", "skipped"]


def test_a_steps_own_time_limit_ends_only_its_case(cli):
    slow = "{name: slow, steps: [wait: {duration: 1, unit: min, $: {timeout: 50}}]}"
    cli.write("a.yaml", f"cases: [{slow}, {{name: next, steps: [sleep: {{ms: 60}}]}}]")
    ran = cli("run a.yaml --device virtual")
    assert list(ran.statuses.values()) == ["unsure", "passed"] and "time limit of 0.05 s" in ran.output


def test_cases_share_one_lock_file_and_running_one_keeps_the_others(cli):
    cases = """
    beforeEach: [launch: "shop://products"]
    cases:
      - {name: cart, steps: [aiTap: what I chose]}
      - {name: me, steps: [aiTap: who I am]}
    """
    cli.write("a.yaml", cases)
    cli.model(script(pick("Cart"), pick("Account")))
    assert cli("run a.yaml --device virtual").code == 0
    assert cli("run a.yaml --device virtual --case cart").code == 0
    assert len(read_lock(cli.folder / "a.lock").steps) == 2
    (device,) = cli.attach()
    assert (cli("run a.yaml --mode replay").code, len(device.phone.taps)) == (0, 2)
