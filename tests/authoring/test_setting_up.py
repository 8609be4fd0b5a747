import copy
import json
import re
from pathlib import Path

import pytest
import yaml

from flowtap.virtual import Fault
from support.model_server import HttpError


def test_a_new_project_runs_with_no_model_and_its_schema_lines_resolve(cli):
    assert cli("init app --ci").code == 0
    for name in ("app/flowtap.yaml", "app/flows/first.yaml"):
        path = cli.folder / name
        schema = path.parent / re.match(r"# yaml-language-server: \$schema=(.+)", path.read_text())[1]
        assert "properties" in json.loads(schema.read_text())
        assert all((schema.parent / other).exists() for other in re.findall(r'"\$ref": "([^#"]+)', schema.read_text()))
    assert "--mode replay" in (cli.folder / "app/.github/workflows/flowtap.yml").read_text()
    phone = cli.attach()[0].phone
    assert cli("validate --locks app/flows").code == 0
    assert (cli("run app/flows --mode replay").code, phone.settings.screen) == (0, "Battery")


def test_init_replaces_nothing_and_writes_ci_only_on_request(cli):
    mine = (cli.folder / "flowtap.yaml").read_text()
    assert "kept  flowtap.yaml" in cli("init").output
    assert (cli.folder / "flowtap.yaml").read_text() == mine
    assert not (cli.folder / ".github").exists()


def test_init_adds_no_flow_to_a_project_that_has_its_own(cli):
    (flows := cli.folder / "app/flows").mkdir(parents=True)
    (flows / "mine.yaml").write_text("web: {url: http://localhost:8000}\ntasks: []\n")
    ran = cli("init app --ci")
    assert (ran.code, "first.yaml" in ran.output, [path.name for path in flows.iterdir()]) == (0, False, ["mine.yaml"])


def test_doctor_tries_everything_and_leaves_the_device_as_it_was(cli):
    (device,) = cli.attach()
    device.phone.open_url("lab://typing")
    device.phone.tap(*device.phone.find("message").center)
    settings, taps = copy.deepcopy(device.android.settings), device.phone.lab.pressed[:]
    server = cli.model(lambda _: {"ready": True})
    ran = cli("doctor --manager-model openai:strong")
    subjects = ["adb", "device", "reader", "screenshots", "typing", "model", "model"]
    assert [line.split()[:2] for line in ran.output.splitlines()] == [["ok", each] for each in subjects]
    assert (ran.code, "read it back" in ran.output, len(server.requests)) == (0, True, 2)
    assert (device.android.settings, device.android.jar, device.phone.lab.pressed) == (settings, None, taps)
    assert device.phone.lab.fields["message"].text == ""


@pytest.mark.parametrize(
    ("fault", "code", "fix"),
    [
        (Fault.UNAUTHORIZED, 3, "Allow USB debugging"),
        (Fault.BLOCKED_INPUT, 3, "Security settings"),
        (Fault.JAR_CANNOT_START, 0, "--android.reader jar"),
        (Fault.EMPTY_CAPTURE, 3, "FLAG_SECURE"),
    ],
)
def test_doctor_gives_the_fix(cli, fault, code, fix):
    cli.attach()[0].faults.hold(fault)
    ran = cli("doctor")
    assert (ran.code, fix in ran.output) == (code, True), ran.output


def test_doctor_checks_the_model_even_with_no_device(cli):
    cli.model([HttpError(401, "bad key")])
    ran = cli("doctor")
    assert (ran.code, "2 problems" in ran.output) == (3, True)
    assert "Start an emulator" in ran.output
    assert "OPENAI_API_KEY" in ran.output


@pytest.mark.parametrize("path", ["runner/flowtap/templates/github-workflow.yml", ".github/workflows/android.yml"])
def test_a_workflow_suits_githubs_runners(path):
    first_on_node_24 = {"checkout": 5, "setup-python": 6, "upload-artifact": 6, "download-artifact": 7}
    text = (Path(__file__).parents[2] / path).read_text(encoding="utf-8")
    assert {int(major) >= first_on_node_24[name] for name, major in re.findall(r"actions/(\S+)@v(\d+)", text)} == {True}
    (steps,) = (job["steps"] for job in yaml.safe_load(text)["jobs"].values() if "emulator-runner" in str(job))
    place = next(index for index, step in enumerate(steps) if "emulator-runner" in step.get("uses", ""))
    assert steps[place]["with"]["ram-size"]
    assert any("rm -rf" in step.get("run", "") for step in steps[:place])
