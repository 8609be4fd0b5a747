import os
import re
import shutil
import signal
import subprocess
import sys
import webbrowser
from importlib import resources
from importlib.metadata import version
from pathlib import Path
from string import Template

import pytest
import yaml

from flowtap.bundled import bundled
from flowtap.cli import demo
from support.cli import NEEDS_MODEL, PASSES, read_until

WORKFLOW = resources.files("flowtap") / "templates/github-workflow.yml"
DOCS = Path(__file__).parents[2] / "docs"


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_help_loads_every_command_and_version_is_the_packages(cli):
    assert {"run", "validate", "review", "report", "demo", "virtual"} <= set(cli("--help").output.split())
    assert cli("--version").output == f"flowtap {version('flowtap')}\n"


def test_the_demo_passes_every_example_and_writes_only_its_output_folder(cli):
    cli.write("flowtap.yaml", "not: valid")
    examples = files_in(bundled("flows/examples"))
    ran = cli("demo --out shown")
    assert ran.statuses == {file.stem: "passed" for file in bundled("flows/examples").glob("*.yaml")}
    assert (ran.code, {file.name for file in cli.folder.iterdir()}) == (0, {"flowtap.yaml", "shown"})
    assert files_in(bundled("flows/examples")) == examples


def test_the_phone_examples_pass_one_after_another_on_one_device(cli):
    shutil.copytree(bundled("flows/examples"), cli.folder / "flows")
    ran = cli("run flows --exclude-tag web --device virtual --mode replay")
    assert (ran.code, len(ran.statuses)) == (0, 6), ran.output


def test_the_demo_catches_a_bug_and_lists_an_example_that_needs_a_model(cli, monkeypatch):
    examples = cli.write("examples/wish.yaml", NEEDS_MODEL).parent
    for name in ("cart.yaml", "cart.lock"):
        shutil.copy(bundled("flows/examples") / name, examples)
    monkeypatch.setattr(demo, "bundled", lambda _: examples)
    ran = cli("demo --bug")
    assert (ran.code, ran.statuses) == (1, {"cart": "failed"})
    assert "wish.yaml needs a model" in ran.output


def test_a_virtual_device_stays_up_for_the_command_that_it_prints(cli, monkeypatch):
    cli.write("a.yaml", PASSES)
    process = cli.start("virtual")
    flags = re.search("flowtap run PATH (.*)", read_until(process, "flowtap run"))[1]
    monkeypatch.setattr(webbrowser, "open", (opened := []).append)
    ran = cli(f"run a.yaml {flags} --open")
    assert (ran.code, opened) == (0, [(ran.out / "report.html").as_uri()])
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 0


def test_the_commands_in_the_workflow_for_users_pass_a_suite(cli):
    cli.write("flows/a.yaml", PASSES)
    cli.attach()
    workflow = yaml.safe_load(WORKFLOW.read_text())
    steps = [step for job in workflow["jobs"].values() for step in job["steps"]]
    lines = [step.get("run") or step.get("with", {}).get("script", "") for step in steps]
    validate, run, report = (
        Template(line).substitute(workflow["env"], SHARD="1/1").removeprefix("flowtap ")
        for line in lines
        if line.startswith("flowtap ")
    )
    assert (cli(validate).code, cli(run).code) == (0, 0)
    shutil.move("flowtap-out", "shards/flowtap-shard-1")
    merged = cli(report)
    assert (merged.code, merged.statuses) == (0, {"flows/a.yaml": "passed"})


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_workflow_for_users_passes_actionlint():
    assert subprocess.run(["actionlint", WORKFLOW], check=False).returncode == 0


def test_the_commands_in_the_manual_run_on_its_first_flow(cli):
    first_page = (DOCS / "guide/getting-started.md").read_text("utf-8")
    for name, text in re.findall(r"```yaml\n# (\S+)\n(.*?)```", first_page, re.DOTALL):
        cli.write(name, text)
    cli.write(".env", "SHOP_PASSWORD=sesame-4")
    (device,) = cli.attach()

    def codes(page):
        lines = re.findall(r"^flowtap ((?:run|validate|review|report) [^#\n]*)", (DOCS / page).read_text("utf-8"), re.M)
        return [cli(line.replace("PROVIDER:NAME", "openai:unused")).code for line in lines]

    assert codes("guide/getting-started.md") == [0, 0, 0, 0]
    assert (codes("guide/midscene.md"), device.phone.shop.password) == ([0, 0], "sesame-4")
    for copy in ("shard-1", "shard-2", "artifacts/shard-1"):
        shutil.copytree("flowtap-out", copy)
    assert codes("guide/ci.md") == [0, 0, 0, 0, 0]
    assert codes("guide/recordings.md") == [0, 0, 2]  # nothing failed, so there is nothing to review
    assert [codes(f"reference/{page}.md") for page in ("cli", "options", "virtual-device")] == [[0]] * 3


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("valdate", 'did you mean "validate"'),
        ("a.yaml", "flowtap run PATH"),
        ("run a.yaml --device ''", "serial is empty"),
    ],
)
def test_a_wrong_command_line_is_told_what_to_do(cli, line, told):
    cli.write("a.yaml", PASSES)
    ran = cli(line)
    assert (ran.code, told in ran.output) == (2, True)


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("PYTHONIOENCODING=cp1252 flowtap validate 坏.yaml", 2),
        ("flowtap validate a.yaml 1<a.yaml", 0),  # writing fails, as to a closed pipe
        ("flowtap run a.yaml --device virtual >&-", 0),
    ],
)
def test_trouble_with_standard_output_leaves_the_exit_code_alone(cli, line, code):
    cli.write("a.yaml", PASSES)
    cli.write("坏.yaml", "- 点击: x")
    command = line.replace("flowtap", '"$0" -m flowtap')
    buffered = {**os.environ, "PYTHONUNBUFFERED": ""}
    ran = subprocess.run(["sh", "-c", command, sys.executable], env=buffered, capture_output=True, check=False)
    assert (ran.returncode, ran.stderr) == (code, b"")
