"""The exit code, results.json, junit.xml and the console agree."""

import io
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from junitparser import Error, JUnitXml, Skipped
from junitparser import Failure as JUnitFailure

from flowtap.report.console import open_console
from flowtap.results import Failure
from support.reports import HOSTILE, attempt, flow, step, task, written

CRASH = Failure(blame="app", message="the app crashed")
NO_DEVICE = Failure(blame="device", message="no device is attached")
STATUSES = ["passed", "failed", "unsure", "interrupted", "skipped"]


def cases(folder):
    return [case for suite in JUnitXml.fromfile(str(folder / "junit.xml")) for case in suite]


def junit_code(folder):
    kinds = {type(result) for case in cases(folder) for result in case.result}
    return 1 if JUnitFailure in kinds else 3 if Error in kinds else 0


@pytest.mark.parametrize(
    ("flows", "run", "code", "words"),
    [
        ([flow("a", step())], {}, 0, "Passed: 1 flow"),
        ([flow("a", step("failed"))], {}, 1, "Failed"),
        ([flow("a", step("unsure"))], {}, 3, "Could not tell"),
        ([flow("a", step("unsure")), flow("b", step("failed"))], {}, 1, "Failed"),
        ([flow("a", step()), flow("never ran")], {}, 3, "Could not tell: 2 flows (1 passed, 1 not run)"),
        ([flow("a", task("may go on", step("failed")), task("passes", step()))], {}, 1, "Failed"),
        ([flow("a", attempt(step("failed")), attempt(step()))], {}, 0, "Passed"),
        ([flow("a", attempt(step(), status="failed", failure=CRASH))], {}, 1, "Failed"),
        ([flow("a", attempt(status="unsure", failure=NO_DEVICE, tasks=[]))], {}, 3, "Could not tell"),
        ([flow("a", task("t", step()), task("tear-down", step("failed", phase="teardown")))], {}, 1, "Failed"),
        ([flow("a", step())], {"failure": NO_DEVICE}, 3, "Could not tell"),
        ([flow("a")], {"failure": CRASH}, 1, "Failed"),
        ([flow("a", step())], {"interrupted": True}, 3, "Interrupted"),
        ([], {}, 3, "Could not tell"),
        ([], {"shard": (3, 3)}, 3, "Could not tell"),
    ],
)
def test_every_output_gives_one_verdict(tmp_path, flows, run, code, words):
    summary = written(tmp_path, *flows, **run)
    with open_console(stream=(printed := io.StringIO())) as console:
        console.summary(summary)
    assert summary.verdict.exit_code == code
    assert json.loads((tmp_path / "results.json").read_bytes())["exit_code"] == code
    assert junit_code(tmp_path) == code
    assert printed.getvalue().splitlines()[-2].startswith(words)
    assert f"<title>{words}" in (tmp_path / "report.html").read_text(encoding="utf-8")


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.lists(st.lists(st.lists(st.sampled_from(STATUSES), min_size=1, max_size=3), max_size=3), max_size=3))
def test_junit_agrees_whatever_the_steps_did(tmp_path, suite):
    flows = [flow(f"f{n}", *(task("t", *map(step, steps)) for steps in tasks)) for n, tasks in enumerate(suite)]
    code = written(tmp_path, *flows).verdict.exit_code
    assert junit_code(tmp_path) == code
    assert (code == 0) == (bool(suite) and all(tasks and {*sum(tasks, [])} == {"passed"} for tasks in suite))  # noqa: RUF017


def test_a_signal_gives_the_exit_code(tmp_path):
    summary = written(tmp_path, flow("a", step("interrupted")), interrupted=True, signal=15)
    assert (summary.verdict.exit_code, summary.verdict.status, summary.causes) == (143, "interrupted", [])


def test_junit_has_a_case_for_each_task_with_its_place(tmp_path):
    failing = step("failed", line=12, failure={"expected": "20", "seen": "25"})
    tasks = [task("set-up", step(phase="setup")), task("add", step(duration_ms=1500), line=4)]
    written(tmp_path, flow("cart", *tasks, task("add", failing, line=9), task("pay", step("skipped"), line=14)))
    first, second, third = found = cases(tmp_path)
    assert [(case.name, case._elem.get("file"), case._elem.get("line")) for case in found] == [
        ("add", "flows/cart.yaml", "4"),
        ("add (2)", "flows/cart.yaml", "9"),
        ("pay", "flows/cart.yaml", "14"),
    ]
    assert first.is_passed and first.time == 1.5
    assert all(text in second.result[0].text for text in (":12:", "expected: 20", "25", "flowtap run flows/cart.yaml"))
    assert isinstance(third.result[0], Skipped)
    totals = JUnitXml.fromfile(str(tmp_path / "junit.xml"))
    assert (totals.tests, totals.failures, totals.errors, totals.skipped) == (3, 1, 0, 1)


def test_junit_keeps_hostile_text_as_text(tmp_path):
    written(tmp_path, flow(HOSTILE, task(HOSTILE, step("failed", HOSTILE, message=HOSTILE))))
    [case] = cases(tmp_path)
    for text in (case.name, case.result[0].message, case.result[0].text, case.system_out):
        assert all(part in text for part in ("</script>", "]]> &amp;", "\\x1b[2J", "\\x00", "购物车"))
