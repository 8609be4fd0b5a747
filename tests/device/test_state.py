"""The device's state: set, read back, and put back, judged by the virtual phone's own."""

import copy
import zipfile

import pytest

from flowtap.device.android.platform import AndroidSettings
from flowtap.device.connection import Address, Connection
from flowtap.stop import Stop
from flowtap.virtual import Fault
from support.flows import failure, passed

EVERYTHING = """
- launch: lab://surroundings
- setDevice:
    darkMode: true
    network: off
    language: pt_br
    fontScale: ${SCALE}
    location: {latitude: 52.52, longitude: -13.4}
- aiAssert: '"You are offline", "Dark", "pt-BR", "130%" and "52.52, -13.40" are visible'
- aiAct: rotate to landscape
- openNotifications:
"""
FAST = {"effect_ms": 100, "check_ms": 0}


def state(bench):
    now = copy.deepcopy(bench.phone.conditions)
    now.app_locales = {app: tags for app, tags in now.app_locales.items() if tags}
    rotation = bench.phone.rotation, bench.virtual.android.settings["system"]["accelerometer_rotation"]
    return now, rotation, bench.virtual.android.mock_location


@pytest.mark.parametrize("ending", ["passed", "failed", "interrupted"])
def test_every_state_is_set_and_is_put_back_however_the_flow_ends(bench, ending):
    bench.virtual.android.settings["system"]["accelerometer_rotation"] = "1"
    before, seen = state(bench), []

    def on_step(step):
        seen.append((step.status, bench.phone.rotation, bench.phone.conditions.shade_open))
        if len(seen) == 5 and ending == "interrupted":
            bench.stop.request()

    last = '- aiAssert: the text "%s" is visible' % ("Nowhere" if ending == "failed" else "No notifications")
    attempt = bench.run(EVERYTHING + last, env={"SCALE": "1.30"}, limits=FAST, on_step=on_step, mode="replay")
    assert (attempt.status, seen[4]) == (ending, ("passed", 1, True))
    assert (state(bench), attempt.failure) == (before, None)


def test_the_next_run_puts_back_what_a_killed_one_left(bench):
    before = state(bench)
    for name, value in {"network": "off", "darkMode": "on"}.items():
        bench.device.save_state(name, "")
        bench.device.set_state(name, value, "")
    bench.virtual.android.jar.stop()
    connection = Connection(Address(bench.virtual.serial, "127.0.0.1", bench.virtual.adb_port), Stop())
    connection.driver(AndroidSettings(reader="dump"))
    assert state(bench) == before
    connection.close()


def test_what_the_project_sets_before_all_lasts_for_the_run(cli):
    cli.project("beforeAll: [setDevice: {network: off}]")
    cli.write("a.yaml", "- launch: lab://surroundings\n- aiAct: go back online\n- aiAssert: '\"You are online\" shows'")
    cli.write("b.yaml", "- launch: lab://surroundings\n- aiAssert: '\"You are offline\" shows'")
    (device,) = cli.attach()
    assert (cli("run a.yaml b.yaml").code, device.phone.conditions.online) == (0, True)


def test_a_state_that_the_device_cannot_take_is_a_clear_error(bench):
    bench.restart(api=30, emulator=False, serial="192.0.2.7:5555")
    refusals = {
        "{language: de}": "takes API level 33",
        "{location: '1,2'}": "takes API level 31",
        "{network: off}": "over the network that this would cut",
        "{fontScale: '${SCALE}'}": "must be a number from 0.5 to 3",
    }
    for states, message in refusals.items():
        attempt = bench.run(f"- setDevice: {states}", env={"SCALE": "big"})
        assert attempt.status == "unsure" and message in failure(attempt).message
    assert not any("airplane-mode enable" in command for command in bench.virtual.commands)
    bench.virtual.faults.hold(Fault.VENDOR_DENIES)
    denied = failure(bench.run("- setDevice: {orientation: landscape}"))
    assert denied.blame == "device" and "WRITE_SECURE_SETTINGS" in denied.message


def test_a_notification_is_read_and_opened_while_the_app_is_in_the_background(bench):
    steps = """
    - launch: lab://surroundings
    - aiTap: Send me a code
    - background: 10
    - aiAct: send the app to the background
    - aiAct: open the notification shade
    - aiAssert: the text "Your code is 402917" is visible
    - closeNotifications:
    - foreground:
    - aiAssert: the text "You are online" is visible
    - background:
    - openNotifications:
    - aiTap: {text: Sign-in code}
    """
    fronts = []
    passed(bench.run(steps, on_step=lambda _: fronts.append(bench.phone.foreground.split(".")[-1])))
    assert fronts == ["lab"] * 3 + ["launcher3"] * 4 + ["lab"] * 2 + ["launcher3"] * 2 + ["lab"]
    assert bench.phone.conditions.notifications == []


def test_files_are_put_where_they_belong_and_an_app_is_removed(bench):
    (bench.folder / "my cat's.png").write_bytes(b"picture")
    with zipfile.ZipFile(bench.folder / "a.apk", "w") as apk:
        apk.writestr("AndroidManifest.xml", '<manifest package="com.example.other"/>')
    steps = """
    - pushFile: my cat's.png
    - pushFile: {file: a.apk, to: /sdcard/Kept/}
    - uninstall: com.example.other
    - install: a.apk
    - launch: com.example.other
    - uninstall: com.example.other
    """
    passed(bench.run(steps))
    files = bench.virtual.android.files
    assert (files.read("/sdcard/Pictures/my cat's.png"), files.names_in("/sdcard/Kept")) == (b"picture", ["a.apk"])
    assert "com.example.other" not in bench.phone.packages
    for step in ("pushFile: none.png", "pushFile: {file: a.apk, to: /system/}"):
        assert failure(bench.run(f"- {step}")).blame == "flow"
