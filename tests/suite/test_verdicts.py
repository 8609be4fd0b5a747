import gc
import json
import re

import pytest
from junitparser import Error, Failure, JUnitXml

from flowtap.engine import step_runner
from flowtap.report.output import OutputFolder
from flowtap.results import TaskResult
from support.cli import FAILS, NEEDS_MODEL, PASSES
from support.flows import plan

MAY_CONTINUE = f"""
android:
tasks:
  - name: untrue
    continueOnError: true
    flow:
      {FAILS}
  - name: fine
    flow:
      {PASSES}
"""


def junit(ran):
    return [
        [type(each) for each in case.result] for suite in JUnitXml.fromfile(ran.out / "junit.xml") for case in suite
    ]


def test_a_task_that_may_continue_still_fails_its_flow_everywhere(cli):
    cli.write("a.yaml", MAY_CONTINUE)
    ran = cli("run a.yaml --device virtual --summary s.json")
    assert [task.status for task in ran.flows["a.yaml"].attempts[0].tasks] == ["failed", "passed"]
    assert (ran.code, junit(ran)) == (1, [[Failure], []])
    assert "Failed: 1 flow" in ran.output
    summary = json.loads((cli.folder / "midscene_run/output/s.json").read_text())
    assert (summary["summary"]["partialFailed"], summary["results"][0]["script"]) == (1, "../../a.yaml")


def test_the_apps_failure_outranks_could_not_tell_and_a_missing_model_is_explained_once_on_the_way(cli):
    for name in "abc":
        cli.write(f"{name}.yaml", NEEDS_MODEL)
    ran = cli("run . --device virtual")
    assert (ran.code, junit(ran)) == (3, [[Error]] * 3)
    assert ran.output.partition("Cause 1 of 1")[0].count("--model") == 1
    cli.write("d.yaml", FAILS)
    assert cli("run . --device virtual").code == 1
    assert list(cli("run . --device virtual --fail-fast").statuses.values()) == ["unsure", *["skipped"] * 3]


def test_a_flow_that_passes_on_a_retry_is_flaky_and_keeps_every_attempt(cli):
    cli.write(
        "a.yaml", '- aiAssert: the text "Your cart is empty" is visible', head="teardown: [launch: 'shop://cart']"
    )
    cli.write("b.yaml", FAILS)
    flows = cli("run . --device virtual --retry 2").flows
    assert ([each.status for each in flows["a.yaml"].attempts], flows["a.yaml"].flaky) == (["failed", "passed"], True)
    assert [each.status for each in flows["b.yaml"].attempts] == ["failed"] * 3


def test_a_bug_in_flowtap_costs_one_flow_and_shows_no_traceback(cli, monkeypatch):
    monkeypatch.setattr(step_runner, "run_sleep", lambda *_: {}["hunter2"])
    cli.write("a.yaml", "- sleep: 1\n- runAdbShell: echo ${A_TOKEN}")
    cli.write("b.yaml", PASSES)
    ran = cli("run . --device virtual", env={"A_TOKEN": "hunter2"})
    assert (ran.code, ran.statuses, junit(ran)) == (3, {"a.yaml": "unsure", "b.yaml": "passed"}, [[Error], []])
    assert "Traceback" not in ran.output
    log = ran.flows["a.yaml"].attempts[0].failure.log
    assert "KeyError: '${A_TOKEN}'" in log
    assert "hunter2" not in log + ran.output


def test_limits_on_a_flows_time_and_a_runs_model_calls(cli):
    cli.write("a.yaml", "- sleep: 60000", head="limits: {flowMs: 100}")
    cli.write("b.yaml", NEEDS_MODEL)
    cli.write("c.yaml", NEEDS_MODEL)
    server = cli.model(plan())
    ran = cli("run . --device virtual --max-model-calls 1 --mode live")
    assert (list(ran.statuses.values()), len(server.requests)) == (["unsure", "passed", "unsure"], 1)
    assert "time limit" in ran.output


@pytest.mark.parametrize("first", [True, False])
def test_a_handler_serves_a_recording_made_with_or_without_the_dialog(cli, first):
    cli.project("""handlers: {sale: 'if "Spring sale" is visible, tap "No thanks"'}""")
    cli.write("a.yaml", '- aiAction: look in the basket\n- aiAssert: the text "Your cart is empty" is visible')
    server = cli.model(plan(("tap", "Cart")))
    for mode, dialog in (("auto", first), ("replay", not first)):
        (device,) = cli.attach()
        if dialog:
            device.phone.shop.show_promotion()
        ran = cli(f"run a.yaml --mode {mode}")
        handled = ran.flows["a.yaml"].attempts[0].steps[0].handled
        assert (ran.code, handled, device.phone.shop.screen) == (0, ["sale"] * dialog, "cart")
    assert len(server.requests) == 1
    assert "No thanks" not in (cli.folder / "a.lock").read_text()


def test_a_finished_flows_results_are_not_kept_in_memory(cli, monkeypatch):
    def add(self, flow, add=OutputFolder.add):
        gc.collect()
        alive.append(sum(type(each) is TaskResult for each in gc.get_objects()))
        add(self, flow)

    alive = []
    monkeypatch.setattr(OutputFolder, "add", add)
    cli.write("a.yaml", PASSES, head="rows: [{n: 1}, {n: 2}, {n: 3}, {n: 4}]")
    assert cli("run . --device virtual").code == 0
    assert alive[3] <= alive[1]


def test_the_model_calls_of_a_passing_suite_set_up_are_counted_also_after_a_merge(cli):
    cli.project(f"beforeAll:\n{NEEDS_MODEL}")
    cli.write("a.yaml", "- sleep: 1")
    cli.model(plan(("tap", "Cart")))
    for line in ("run a.yaml --device virtual", "report flowtap-out --out merged"):
        ran = cli(line)
        assert (ran.code, json.loads((ran.out / "results.json").read_bytes())["usage"]["calls"]) == (0, 1)


def test_failures_as_the_engine_words_them_are_grouped_by_cause(cli):
    families = {
        "absent": ('- aiAssert: the text "Nowhere" is visible', "- aiWaitFor: \"'Nowhere' is shown\"\n  timeout: 50"),
        "other": ('- aiAssert: the text "Elsewhere" is visible',),
        "gone": ("- aiTap: Filter", "- aiAction: tap the Filter button"),
        "model": (NEEDS_MODEL, "- aiAssert: it looks tidy", "- aiQuery: what it is about"),
        "app": ("- launch: com.example.none", "- terminate: com.example.shop\n- launch: com.example.none"),
    }
    for family, flows in families.items():
        for number, steps in enumerate(flows):
            cli.write(f"{family}-{number}.yaml", f"- launch: shop://products\n{steps}")
    cli("run gone-*.yaml --device virtual")
    causes = cli("run . --device virtual:2,bug=missing-filter-button --mode replay").output.split("\nCause ")[1:]
    places = (re.findall(r"^  at (\w+)-", cause, re.MULTILINE) for cause in causes)
    assert sorted(places) == sorted([family] * len(flows) for family, flows in families.items())


def test_results_that_cannot_be_written_cost_the_summary_and_not_the_verdict(cli):
    cli.write("a.yaml", "- sleep: 1")
    (cli.folder / "flowtap-out/results.json").mkdir(parents=True)
    ran = cli("run a.yaml --device virtual --summary s.json")
    assert (ran.code, "s.json was not written" in ran.output) == (0, True)
