"""What a command leaves in its output folder, which shards it accepts, and the command that it gives for a rerun."""

import json
import shutil

import pytest

from support.cli import FAILS, PASSES

OUTPUTS = ("results.json", "junit.xml", "report.html")


@pytest.fixture
def flows(cli):
    cli.attach()
    for name, tag in zip("abcd", ("smoke", "smoke", "slow", "slow"), strict=True):
        cli.write(f"flows/{name}.yaml", PASSES, head=f"tags: [{tag}]")


def shard(cli, number, more="", folder=None, **env):
    assert cli(f"run flows --shard {number}/2 --out shards/{folder or number} {more}", env=env).code == 0


def merged(cli, sources="shards"):
    ran = cli(f"report {sources} --out merged")
    assert json.loads((ran.out / "results.json").read_bytes())["exit_code"] == ran.code
    assert ("<error" in (ran.out / "junit.xml").read_text()) == (ran.code == 3)
    return ran


@pytest.mark.parametrize(
    "line",
    [
        "run broken.yaml",
        "run missing.yaml",
        "run a.yaml --tag none",
        "run a.yaml --shard 3/2",
        "run --no-such-flag a.yaml",
        "run a.yaml --driver no_such_module:X",
        "run a.yaml --config missing.yaml",
        "run a.yaml --last-failed",
        "review a.yaml",
        "demo --bug none",
        "report damaged",
        "report",
    ],
)
def test_a_command_that_is_refused_leaves_no_earlier_verdict(cli, line):
    cli.attach()
    cli.write("a.yaml", PASSES)
    (cli.folder / "broken.yaml").write_text("tasks: [")
    (cli.folder / "damaged").mkdir()
    (cli.folder / "damaged/results.json").write_text("{")
    assert cli("run a.yaml --out out").code == 0
    for _ in range(2):
        assert cli(f"{line} --out out").code in (2, 3)
        assert [path.name for path in (cli.folder / "out").iterdir()] == ["previous"]
        assert all((cli.folder / "out/previous" / name).exists() for name in OUTPUTS)
    assert cli("report out").code == 2


def test_help_moves_nothing_and_last_failed_outlives_a_refused_run(cli):
    cli.attach()
    cli.write("a.yaml", PASSES)
    cli.write("b.yaml", FAILS)
    cli("run .")
    assert cli("run --help").statuses == {"a.yaml": "passed", "b.yaml": "failed"}
    assert cli("run . --shard x").code == 2
    assert cli("run . --last-failed").statuses == {"b.yaml": "failed"}


def test_pytest_leaves_no_earlier_verdict_when_a_flow_is_invalid(cli):
    cli.attach()
    cli.write("a.yaml", PASSES)
    out = cli("run a.yaml").out
    (cli.folder / "a.yaml").write_text("tasks: [")
    assert cli.start("a.yaml --flowtap", module="pytest").wait(60) == 2
    assert [path.name for path in out.iterdir()] == ["previous"]


def test_shards_of_one_run_pass_again_and_again(cli, flows):
    for order in ((1, 2), (2, 1)):
        for number in order:
            shard(cli, number)
        assert merged(cli).code == 0
    for _ in range(2):
        assert cli("report shards --out shards/all").code == merged(cli).code == 0
    assert len(merged(cli).flows) == 4


def test_a_shard_folder_that_is_not_there_is_named(cli, flows):
    shard(cli, 1)
    shard(cli, 2)
    assert merged(cli).code == 0
    for sources in ("shards/1 shards/2 shards/3", "shards/3"):
        ran = merged(cli, sources)
        assert (ran.code, "no results in shards/3" in (ran.out / "report.html").read_text()) == (3, True)
    assert cli("report merged").code == 3


@pytest.mark.parametrize("how", ["not run again", "refused", "edited", "run id", "long ago"])
def test_a_shard_from_an_earlier_run_does_not_pass(cli, flows, how):
    shard(cli, 2, GITHUB_RUN_ID="7" if how == "run id" else "")
    if how == "not run again":
        shard(cli, 1)
    if how == "refused":
        assert cli("run flows --shard 2/2 --out shards/2 --model x").code == 2
    if how == "edited":
        cli.write("flows/b.yaml", f"- sleep: 1\n{PASSES}", head="tags: [smoke]")
    if how == "long ago":
        results = json.loads((path := cli.folder / "shards/2/results.json").read_bytes())
        results["origins"][0] |= {"started": 1000, "ended": 1010}
        path.write_text(json.dumps(results))
    shard(cli, 1, GITHUB_RUN_ID="8" if how == "run id" else "")
    ran = merged(cli)
    assert (ran.code, "error: shard 2/2" in ran.output) == (3, True)
    assert cli("report merged").code == 3


def test_a_shard_may_be_run_again_within_a_run_that_has_an_id(cli, flows):
    for number in (1, 2, 1):
        shard(cli, number, FLOWTAP_RUN_ID="nightly-4")
    assert merged(cli).code == 0


def test_shards_of_two_selections_do_not_pass(cli, flows):
    shard(cli, 1, "--tag smoke")
    shard(cli, 2, "--tag slow")
    ran = merged(cli)
    assert (ran.code, "another selection" in ran.output) == (3, True)


@pytest.mark.parametrize("old", ["shards", "shards/all"])
def test_an_old_merge_does_not_stand_in_for_a_shard(cli, flows, old):
    shard(cli, 1)
    shard(cli, 2)
    assert cli(f"report shards --out {old}").code == 0
    shutil.rmtree(cli.folder / "shards/2")
    assert merged(cli).code == 3
    shutil.rmtree(cli.folder / "shards/1")
    shard(cli, 1)
    assert merged(cli).code == merged(cli, f"shards/1 {old}").code == 3


@pytest.mark.parametrize(
    ("line", "failing", "again"),
    [
        ("run home.yaml --setup cart.yaml", "home.yaml", ["cart.yaml", "home.yaml"]),
        ("run --config ci/batch.yaml", "home.yaml", ["cart.yaml", "home.yaml"]),
        ("run --config ci/launching.yaml", "home.yaml", ["home.yaml"]),
        ("run rows.yaml --setup cart.yaml", "rows.yaml [row 2]", ["cart.yaml", "rows.yaml [row 2]"]),
    ],
)
def test_the_rerun_command_gives_the_same_failure_in_a_folder_of_its_own(cli, line, failing, again):
    cli.write("cart.yaml", '- aiAction: tap "Cart"')
    cli.write("home.yaml", '- aiAssert: the text "Filter" is visible')
    cli.write("rows.yaml", '- aiAssert: the text "${w}" is visible', head="rows: [{w: Cart}, {w: Filter}, {w: Cart}]")
    (cli.folder / "ci").mkdir()
    (cli.folder / "ci/batch.yaml").write_text("setup: ../cart.yaml\nfiles: [../home.yaml]\nsummary: sum.json")
    (cli.folder / "ci/launching.yaml").write_text("files: [../home.yaml]\nandroid: {launch: 'shop://cart'}")
    ran = cli(f"{line} --device virtual")
    for _ in range(2):  # the rerun's own report has a command too
        kept = {path: path.read_bytes() for path in (ran.out / "report.html", *cli.folder.rglob("sum.json"))}
        ran = cli(ran.flows[failing].rerun.removeprefix("flowtap "))
        assert (ran.code, list(ran.statuses), ran.statuses[failing]) == (1, again, "failed")
        assert kept == {path: path.read_bytes() for path in kept}


def test_last_failed_brings_the_set_up_along(cli):
    cli.write("cart.yaml", '- aiAction: tap "Cart"')
    cli.write("home.yaml", '- aiAssert: the text "Filter" is visible')
    for more in ("", "--last-failed"):
        assert cli(f"run home.yaml --setup cart.yaml --device virtual {more}").code == 1
