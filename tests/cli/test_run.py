import json
import signal

import pytest

from flowtap.report.results_file import read_results
from support.cli import FAILS, PASSES, read_until
from support.flows import plan

CAPTURE = """
- runAdbShell: echo 004217
  name: code
- aiInput: the search box
  value: ${%s}
"""


def test_a_captured_value_is_typed_and_a_misspelt_one_is_refused_before_the_device_is_touched(cli):
    cli.write("good.yaml", CAPTURE % "code", head="android: {output: results/good.json}")
    cli.write("typo.yaml", CAPTURE % "cod")
    (device,) = cli.attach()
    refused = cli("run .")
    assert (refused.code, list(device.commands)) == (2, [])
    assert 'typo.yaml:8:16: unknown variable "cod"; did you mean "code"?' in refused.output
    assert cli("run good.yaml").code == 0
    assert device.phone.find("004217")
    assert json.loads((cli.folder / "results/good.json").read_text()) == {"code": "004217\n"}


def test_every_problem_of_every_file_is_listed_before_the_device_is_touched(cli):
    cli.write("a.yaml", "- aiAsert: x\n- sleep: soon")
    cli.write("b.yaml", "- runFlow: gone.yaml")
    cli.write("c.yaml", PASSES, head="handlers: {vague: get rid of adverts}")
    cli.write("d.yaml", PASSES)
    (cli.folder / "d.lock").write_text("<<<<<<< ours\n")
    (device,) = cli.attach()
    ran = cli("run . missing.yaml")
    places = [line.partition(": ")[0] for line in ran.output.splitlines()]
    assert places == ["a.yaml:5:9", "a.yaml:6:16", "b.yaml:5:18", "c.yaml:1:19", "d.lock:1:1", "missing.yaml"]
    assert (ran.code, list(device.commands)) == (2, [])


def test_a_flag_that_overrides_an_option_makes_its_variable_unneeded(cli):
    cli.write("a.yaml", PASSES, head="android: {deviceId: '${PHONE}'}")
    assert (cli("run a.yaml").code, cli("run a.yaml --device virtual").code) == (2, 0)


def test_a_batch_file_stops_at_a_failure_unless_told_otherwise(cli):
    cli.write("batch/a.yaml", PASSES)
    cli.write("batch/b.yaml", FAILS)
    cli.write("batch/all.yaml", "files: [b.yaml, '*.yaml']\nretry: 1\nsummary: s.json\nandroid: {deviceId: '${PHONE}'}")
    (cli.folder / ".env").write_text("PHONE=two\n")
    cli.attach(2)
    ran = cli("run --config batch/all.yaml")
    assert ran.statuses == {"batch/b.yaml": "failed", "batch/a.yaml": "skipped", "batch/b.yaml (2)": "skipped"}
    results = json.loads((cli.folder / "midscene_run/output/s.json").read_text())["results"]
    assert [each["resultType"] for each in results] == ["failed", "notExecuted", "notExecuted"]
    assert [each["attempt"] for each in results[0]["attempts"]] == [1, 2]

    ran = cli(
        "run --config batch/all.yaml --files b.yaml a.yaml --continue-on-error --retry 0 --headed --ios.wda-port 1"
    )
    assert [(flow.status, len(flow.attempts)) for flow in ran.flows.values()] == [("failed", 1), ("passed", 1)]
    assert ran.flows["batch/a.yaml"].attempts[0].device.serial == "two"


def test_the_project_file_beside_the_flows_serves_when_the_working_directory_has_none(cli):
    (cli.folder / "flowtap.yaml").unlink()
    (cli.folder / ".env").write_text("SECOND=Cart\n")
    cli.write("flows/flowtap.yaml", "variables: {FIRST: Shop}")
    cli.write("flows/a.yaml", '- aiAssert: the text "${FIRST}" is visible\n- aiAssert: the text "${SECOND}" is visible')
    assert cli("run flows --device virtual").statuses == {"a.yaml": "passed"}


def test_a_role_can_have_a_model_of_its_own_and_a_replay_imports_no_sdk(cli):
    cli.write("a.yaml", "- aiAction: look in the basket")
    server = cli.model(plan(("tap", "Cart")))
    assert cli("run a.yaml --device virtual --planning-model openai:planner").code == 0
    assert [request.body["model"] for request in server.requests] == ["planner"]

    replay = cli.start("run a.yaml --device virtual", python=["-X", "importtime"])
    imported = {line.rpartition("|")[2].strip() for line in replay.stdout}
    assert (replay.wait(), len(server.requests)) == (0, 1)
    assert imported & {"adbutils", "openai", "anthropic", "tiktoken", "rich"} == {"adbutils"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_the_run_with_the_device_cleaned_up_and_all_outputs(cli, number):
    cli.write("a.yaml", PASSES)
    cli.write("b.yaml", '- aiAction: tap "Cart"\n- sleep: 600000')
    cli.write("c.yaml", PASSES)
    (device,) = cli.attach()
    inherited = signal.signal(number, signal.SIG_DFL)  # under nohup it is ignored, and the child would inherit that
    process = cli.start("run . --retry 3")
    signal.signal(number, inherited)
    read_until(process, 'tap "Cart"')
    assert device.android.jar
    process.send_signal(number)
    assert "Traceback" not in process.communicate(timeout=30)[0]
    assert (process.returncode, device.android.jar) == (128 + number, None)
    out = cli.folder / "flowtap-out"
    assert [flow.status for flow in read_results(out).flows()] == ["passed", "interrupted", "skipped"]
    assert {"report.html", "junit.xml"} <= {file.name for file in out.iterdir()}
