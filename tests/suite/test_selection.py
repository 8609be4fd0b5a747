import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flowtap.device.connection import Address
from flowtap.errors import FlowError
from flowtap.project import Project
from flowtap.suite.cases import Case, Selection, Suite, select
from support.cli import FAILS, PASSES


def test_a_folder_gives_its_flows_but_no_sub_flow_project_file_or_hidden_file(cli):
    for name in ("a/login.yaml", "b/login.yml", ".github/x.yaml", "node_modules/x.yaml", ".draft.yaml"):
        cli.write(name, PASSES if "login" in name else "not: a flow")
    cli.write("parts/part.yaml", FAILS, head="inputs: {who: }")
    (cli.folder / "a/loop").symlink_to(cli.folder)
    ran = cli("run . --device virtual")
    assert (ran.code, ran.statuses) == (0, {"a/login.yaml": "passed", "b/login.yml": "passed"})
    assert cli("run '**/*.y*ml' --device virtual").statuses == ran.statuses


def test_a_flow_named_twice_runs_twice(cli):
    cli.write("a[1].yaml", PASSES)
    ran = cli("run 'a[1].yaml' . --device virtual")
    assert ran.statuses == {"a[1].yaml": "passed", "a[1].yaml (2)": "passed"}


def test_tags_select_and_a_group_member_brings_those_before_it(cli):
    for name, tags in {"a": "smoke", "b": "smoke, slow", "c": "other", "d": "other", "e": "other"}.items():
        cli.write(f"{name}.yaml", PASSES, head=f"tags: [{tags}]")
    cli.project("groups: {pair: [d.yaml, a.yaml, e.yaml]}")
    ran = cli("run . --device virtual --tag smoke --exclude-tag slow")
    assert list(ran.statuses) == ["d.yaml", "a.yaml"]
    assert ran.flows["a.yaml"].rerun == "flowtap run d.yaml a.yaml --device virtual --out flowtap-rerun"


def test_last_failed_runs_only_the_rows_that_did_not_pass(cli):
    cli.write("a.yaml", PASSES)
    cli.write("rows.yaml", '- aiAssert: the text "${w}" is visible', head="rows: [{w: Shop}, {w: '${WORD}'}]")
    assert cli("run . --device virtual", env={"WORD": "Nowhere"}).code == 1
    again = cli("run . --device virtual --last-failed", env={"WORD": "Cart"})
    assert (again.code, again.statuses) == (0, {"rows.yaml [row 2]": "passed"})
    assert cli("run . --device virtual --last-failed", env={"WORD": "Cart"}).code == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.yaml --tag smok", "the tags select no flow; those in use are smoke"),
        ("missing.yaml", "missing.yaml: no such file or folder"),
        ("'none/*.yaml'", "no .yaml or .yml file"),
        ("parts", "there is no flow to run"),
        ("parts/part.yaml", "needs the input who"),
        ("a.yaml --shard 2/2", "shard 2/2 would be empty"),
        ("a.yaml --shard 3/2", "I from 1 to N"),
        ("a.yaml --last-failed", "results.json"),
        ("a.yaml --device virtual:0", "N from 1 to"),
        ("a.yaml --device virtual,bug=none", "unknown bug"),
        ("a.yaml --android.devise x", 'unknown option "devise"'),
        ("a.yaml --model gpt", "PROVIDER:NAME"),
        ("", "name a flow file"),
    ],
)
def test_a_wrong_selection_is_an_error_and_writes_nothing(cli, arguments, message):
    cli.write("a.yaml", PASSES, head="tags: [smoke]")
    cli.write("parts/part.yaml", PASSES, head="inputs: {who: }")
    ran = cli(f"run {arguments}")
    assert (ran.code, ran.out.exists()) == (2, False)
    assert message in ran.output


@settings(max_examples=60)
@given(st.lists(st.sampled_from([None, None, "g", "h"]), min_size=1, max_size=20), st.integers(1, 5), st.randoms())
def test_shards_hold_each_flow_once_and_groups_whole_in_any_order_of_naming(groups, count, random):
    cases = [Case(f"{n}", "", Path(f"/{n}"), 0, (), group, Address(), None) for n, group in enumerate(groups)]
    suite = Suite(Project(groups={name: tuple(case.path for case in cases if case.group == name) for name in "gh"}))
    shards = []
    for index in range(1, count + 1):
        suite.cases = random.sample(cases, len(cases))
        try:
            shards.append([case for chain in select(suite, Selection(shard=(index, count))) for case in chain])
        except FlowError:
            assert index > groups.count(None)
    assert sorted(case.id for shard in shards for case in shard) == sorted(case.id for case in cases)
    for name in "gh":
        members = [case for case in cases if case.group == name]
        assert all([case for case in shard if case.group == name] in ([], members) for shard in shards)


@pytest.mark.parametrize("members", ["drop.yaml", "drop.yaml, shake.yaml", "shake.yaml, drop.yaml"])
def test_a_group_does_not_reorder_a_batch(cli, members):
    for name in ("drop", "shake"):
        cli.write(f"{name}.yaml", "- sleep: 1")
    cli.project(f"groups: {{toy: [{members}]}}")
    ran = cli("run drop.yaml shake.yaml drop.yaml --device virtual")
    assert re.findall(r"\[\d/3\] (.+): passed", ran.output) == ["drop", "shake", "drop (2)"]


def test_a_batch_file_keeps_a_flow_between_the_members_of_a_group(cli):
    for name in "axb":
        cli.write(f"{name}.yaml", "- sleep: 1", head=f"tags: [{name}]")
    cli.project("groups: {pair: [a.yaml, b.yaml]}")
    cli.write("batch.yml", "files: [a.yaml, x.yaml, b.yaml]")
    for arguments, order in {"--config batch.yml": "axb", "--config batch.yml --tag b": "ab", "*.yaml": "abx"}.items():
        assert re.findall(r"\] (.): passed", cli(f"run {arguments} --device virtual").output) == list(order)
