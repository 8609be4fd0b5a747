"""One suite through `flowtap run`, shards and pytest."""

from junitparser import JUnitXml

from support.cli import FAILS, NEEDS_MODEL, PASSES, pytest_in

HOME = "- launch: shop://products\n"
EXPECTED = {
    "flows/fails.yaml": "failed",
    "flows/first.yaml": "passed",
    "flows/after.yaml": "passed",
    "flows/rows.yaml [row 1]": "passed",
    "flows/rows.yaml [row 2]": "failed",
    "flows/unsure.yaml": "unsure",
}


def test_the_verdicts_are_the_same_through_run_shards_and_pytest(cli):
    cli.write("flows/fails.yaml", HOME + FAILS)
    cli.write("flows/first.yaml", HOME + '- aiAction: tap "Cart"')
    cli.write("flows/after.yaml", '- aiAssert: the text "Your cart is empty" is visible')
    cli.write("flows/rows.yaml", HOME + '- aiAssert: the text "${w}" is visible', head="rows: [{w: Shop}, {w: Gone}]")
    cli.write("flows/unsure.yaml", NEEDS_MODEL)
    cli.write("flows/part.yaml", FAILS, head="inputs: {who: }")
    cli.project("groups: {cart: [flows/first.yaml, flows/after.yaml]}")
    whole = cli("run flows --device virtual:2")
    assert (whole.code, whole.statuses) == (1, EXPECTED)

    shards = [cli(f"run flows --device virtual --shard {n}/2 --out shards/{n}") for n in (1, 2)]
    assert [len(shard.flows) for shard in shards] == [3, 3]
    merged = cli("report shards --out merged")
    assert (merged.code, merged.statuses) == (1, EXPECTED)
    assert "shard 2/2 is missing" in cli("report shards/1 --out part").output

    cli.attach(2)
    ran = pytest_in(cli, "flows --flowtap --flowtap-device all -n 2")
    assert (ran.code, ran.statuses) == (1, EXPECTED), ran.output
    assert {flow.attempts[0].device.serial for flow in ran.flows.values()} == {"one", "two"}
    cases = [case for suite in JUnitXml.fromfile("pytest.xml") for case in suite]
    outcomes = sorted(type(case.result[0]).__name__ if case.result else "passed" for case in cases)
    assert outcomes == ["Error", "Failure", "Failure", "passed", "passed", "passed"]
    assert "flows/fails.yaml:6: not true" in ran.output


def test_the_plugin_does_nothing_until_asked_for(cli):
    cli.write("a.yaml", PASSES)
    cli.write("test_it.py", "import sys\ndef test_it():\n    assert 'flowtap.flow' not in sys.modules")
    ran = pytest_in(cli, "")
    assert (ran.code, "1 passed" in ran.output, ran.out.exists()) == (0, True, False)


def test_under_pytest_an_invalid_file_keeps_every_flow_from_the_device(cli):
    cli.write("a.yaml", PASSES)
    cli.write("b.yaml", "- aiAsert: x")
    (device,) = cli.attach()
    ran = pytest_in(cli, "--flowtap --continue-on-collection-errors")
    assert (ran.code, list(device.commands), "b.yaml:5:9: unknown step" in ran.output) == (1, [], True)


def test_under_pytest_a_failed_suite_tear_down_fails_the_session(cli):
    cli.write("a.yaml", PASSES)
    cli.project(f"afterAll:\n{FAILS}")
    ran = pytest_in(cli, "--flowtap --flowtap-device virtual")
    assert (ran.code, ran.statuses) == (1, {"a.yaml": "passed", "afterAll on emulator-5554": "failed"})
