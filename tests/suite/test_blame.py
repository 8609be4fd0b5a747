"""Runs that show nothing about the app are neither green nor the app's failure."""

import pytest

from support.flows import failure


@pytest.mark.parametrize(
    "flow",
    ["tasks: []", "tasks: [{name: a, flow: []}]", "android: {launch: com.example.shop}\ntasks: [{flow: [Finalize: ]}]"],
)
def test_a_flow_in_which_no_step_ran_validates_but_is_not_green(cli, flow):
    cli.write("flow.yaml", flow)
    assert cli("validate flow.yaml").code == 0
    ran = cli("run flow.yaml --device virtual")
    assert ran.code == 3 and "tested nothing" in ran.output
    assert 'errors="1"' in (ran.out / "junit.xml").read_text()


def test_what_only_prepares_may_have_nothing_to_do(cli):
    cli.project("beforeAll: [{sleep: 1, when: false}]")
    cli.write("sign-in.yaml", "- {sleep: 1, when: false}")
    cli.write("flow.yaml", "- sleep: 1")
    assert cli("run flow.yaml --setup sign-in.yaml --device virtual").code == 0
    assert cli("run flow.yaml sign-in.yaml --device virtual").code == 3


def test_a_shell_command_that_cannot_run_is_the_flows_fault(bench):
    blames = {
        "inptu tap 1 2": "flow",
        "inptu tap 1 2 | cat": "flow",
        "echo 'open": "flow",
        "if true; then": "flow",
        "pm frobnicate": "flow",
        "settings put": "flow",
        "cmd nothing": "flow",
        "echo off | grep on": "app",
        "cat /sdcard/export.csv": "app",
    }
    attempts = {command: bench.run(f'- runAdbShell: "{command}"') for command in blames}
    assert {command: failure(attempt).blame for command, attempt in attempts.items()} == blames
    assert {(failure(each).blame, each.status) for each in attempts.values()} == {("flow", "unsure"), ("app", "failed")}


def test_a_typo_is_the_flows_fault_and_its_message_has_the_label(bench):
    for step in ("aiTap: Acount", "aiTap: the Accuont button", 'aiAct: tap "Accountt"'):
        attempt = bench.run(f"- {step}", limits={"find_ms": 0})
        assert (attempt.status, failure(attempt).blame, attempt.steps[0].needs_model) == ("unsure", "flow", None)
        assert failure(attempt).message.endswith('did you mean "Account"?')
    for target in ("my profile", "Add to cart"):
        assert failure(bench.run(f"- aiTap: {target}", limits={"find_ms": 0})).blame == "model"
    assert not bench.phone.taps


def test_only_a_wrong_value_is_the_apps_fault_and_any_false_claim_fails(bench):
    blames = {'the text "Nowhere" is visible': "changed", 'the search field contains "lamp"': "app"}
    attempts = [bench.run(f"- aiAssert: {claim}", limits={"check_ms": 0}) for claim in blames]
    assert [(each.status, failure(each).blame) for each in attempts] == [("failed", each) for each in blames.values()]
