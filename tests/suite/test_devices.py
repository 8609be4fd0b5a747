import threading

import pytest

from flowtap.device.android.platform import AndroidSettings
from flowtap.device.connection import Address, Connection
from flowtap.stop import Stop
from flowtap.virtual import Fault
from support.cli import FAILS, PASSES, read_until


def marks(device):
    """What the flows' `echo` steps have said on a device."""
    return [
        line.partition("echo mark-")[2].split(";")[0].split()[0] for line in device.commands if "echo mark-" in line
    ]


def mark(word):
    return f"- runAdbShell: echo mark-{word}\n"


def when_opened(monkeypatch, devices, act):
    """The first time that a flow launches lab://receipt, `act` is called with its device."""
    first = threading.Lock()
    for device in devices:

        def open_url(url, device=device):
            if first.acquire(blocking=False):
                act(device)
            return True

        monkeypatch.setattr(device.phone, "open_url", open_url)


def go_offline(device):
    device.faults.hold(Fault.OFFLINE)


def test_a_flow_whose_device_is_lost_is_queued_again_and_marked(cli, monkeypatch):
    for number in range(10):
        cli.write(f"{number}.yaml", "- launch: lab://receipt\n" * (number == 2) + PASSES)
    when_opened(monkeypatch, cli.attach(2), go_offline)
    ran = cli("run . --device all")
    assert (ran.code, list(ran.statuses.values())) == (0, ["passed"] * 10)
    lost, again = ran.flows["2.yaml"].attempts
    assert (lost.device_lost, lost.status, ran.flows["2.yaml"].flaky) == (True, "unsure", False)
    assert again.device.serial != lost.device.serial
    assert "queued again" in ran.output
    assert {"report.html", "junit.xml"} <= {file.name for file in ran.out.iterdir()}


def test_a_group_starts_over_on_the_other_device(cli, monkeypatch):
    cli.write("b.yaml", mark("first"))
    cli.write("a.yaml", "- launch: lab://receipt\n" + PASSES + "\n" + mark("second"))
    cli.project("groups: {pair: [b.yaml, a.yaml]}")
    when_opened(monkeypatch, devices := cli.attach(2), go_offline)
    ran = cli("run . --device one --device two")
    assert (ran.code, sorted(map(marks, devices))) == (0, [["first"], ["first", "second"]])
    assert not any(flow.flaky for flow in ran.flows.values())


def test_losing_the_only_device_leaves_the_rest_not_run(cli, monkeypatch):
    for name in "abc":
        cli.write(f"{name}.yaml", "- launch: lab://receipt\n" * (name == "b") + PASSES)
    when_opened(monkeypatch, cli.attach(), go_offline)
    ran = cli("run .")
    assert (ran.code, list(ran.statuses.values())) == (3, ["passed", "unsure", "skipped"])


@pytest.mark.parametrize("flag", ["", "--device all", "--device gone"])
def test_a_missing_device_gets_one_message(cli, flag):
    for name in "abc":
        cli.write(f"{name}.yaml", PASSES)
    ran = cli(f"run . {flag}")
    assert (ran.code, set(ran.statuses.values()), ran.output.count("no device is")) == (3, {"skipped"}, 1)


def test_each_device_is_set_up_and_torn_down_once_with_its_own_variables(cli):
    cli.project("""
        variables: {WHO: {perDevice: [ann, '${OTHER}']}}
        beforeAll: [runAdbShell: 'echo mark-before']
        afterAll: [runAdbShell: 'echo mark-after']
    """)
    for number in range(4):
        cli.write(f"{number}.yaml", mark("${WHO}") + "- sleep: 200\n" + (FAILS if number == 3 else ""))
    one, two = cli.attach(2)
    ran = cli("run . --device two --device one", env={"OTHER": "bo"})
    assert (ran.code, len(ran.flows)) == (1, 4)
    for device, who in ((two, "ann"), (one, "bo")):
        first, *middle, last = marks(device)
        assert (first, set(middle), last) == ("before", {who}, "after")
    cli.attach(3)
    assert "WHO has no value for the device" in cli("run . --device all", env={"OTHER": "bo"}).output


def test_a_failed_suite_set_up_runs_no_flow_but_still_tears_down(cli):
    cli.project(f"beforeAll:\n{FAILS}\nafterAll:\n{mark('after')}")
    cli.write("a.yaml", mark("flow"))
    (device,) = cli.attach()
    ran = cli("run .")
    assert (ran.code, ran.statuses, marks(device)) == (
        1,
        {"a.yaml": "skipped", "beforeAll on one": "failed"},
        ["after"],
    )


def test_flows_run_in_order_on_the_devices_that_they_name_unless_the_flag_overrides(cli):
    for name, serial in {"a": "two", "b": "gone", "c": "one", "d": "two"}.items():
        cli.write(f"{name}.yaml", mark(name), head=f"android: {{deviceId: {serial}}}")
    one, two = cli.attach(2)
    ran = cli("run .")
    assert (ran.code, ran.statuses["b.yaml"], marks(one), marks(two)) == (3, "skipped", ["c"], ["a", "d"])
    assert ran.output.index("a: passed") < ran.output.index("c: passed") < ran.output.index("d: passed")
    assert (cli("run . --android.device-id=one").code, marks(one)) == (0, list("cabcd"))


def test_state_carries_from_flow_to_flow_on_a_virtual_device_with_its_variations(cli):
    cli.write("a.yaml", '- aiAction: tap "Pebble Speaker"')
    cli.write("b.yaml", '- aiAssert: the text "Add to basket" is visible')
    assert cli("run . --device virtual,change=add-to-basket").code == 0


def test_another_process_waits_for_a_device_that_is_in_use(cli):
    cli.write("a.yaml", mark("a"))
    one, two = cli.attach(2)
    holder = Connection(Address("one").resolved(AndroidSettings(), Stop()), Stop())
    holder.claim(pytest.fail)
    assert (cli("run . --device all").code, marks(two)) == (0, ["a"])
    other = cli.start("run . --device one")
    read_until(other, "waiting for one")
    assert not one.commands
    holder.close()
    assert (other.wait(), marks(one)) == (0, ["a"])
