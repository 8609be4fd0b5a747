import re
import shutil
import signal
import webbrowser
from importlib import resources
from importlib.metadata import version
from pathlib import Path
from string import Template

import yaml

from flowtap.bundled import bundled
from flowtap.cli import demo
from support.cli import NEEDS_MODEL, PASSES, read_until


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_help_loads_every_command_and_version_is_the_packages(cli):
    assert {"run", "validate", "review", "report", "demo", "virtual"} <= set(cli("--help").output.split())
    assert cli("--version").output == f"flowtap {version('flowtap')}\n"


def test_the_demo_passes_every_example_and_writes_only_its_output_folder(cli):
    cli.write("flowtap.yaml", "not: valid")
    examples = files_in(bundled("flows/examples"))
    ran = cli("demo --out shown")
    assert ran.statuses == {file.stem: "passed" for file in examples if file.suffix == ".yaml"}
    assert (ran.code, {file.name for file in cli.folder.iterdir()}) == (0, {"flowtap.yaml", "shown"})
    assert files_in(bundled("flows/examples")) == examples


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
    workflow = yaml.safe_load((resources.files("flowtap") / "templates/github-workflow.yml").read_text())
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


def test_the_first_flow_of_the_ci_guide_records_and_replays(cli):
    guide = (Path(__file__).parents[2] / "docs/ci.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"```yaml\n# (\S+)\n(.*?)```", guide, re.DOTALL):
        cli.write(name, text)
    cli.write(".env", "SHOP_PASSWORD=sesame-4")
    (device,) = cli.attach()
    lines = re.findall(r"^flowtap (.*?)(?: --model .*)?$", guide.partition("## 3.")[2], re.MULTILINE)
    assert [cli(line).code for line in lines] == [0, 0, 0]
    assert device.phone.shop.password == "sesame-4"
