import zipfile

import pytest

from flowtap.actions import ClearData, Grant, Install, Launch, Terminate
from flowtap.device.android import apps
from flowtap.errors import DeviceError, FlowError, StepFailed
from flowtap.virtual import Fault, VirtualDevice
from flowtap.virtual.log import Log
from support.driver import LAB, connected, in_lab, tap
from support.flows import failure, passed

both_levels = pytest.mark.parametrize("api", [30, 35])
SHOP, LAUNCHER = "com.example.shop", "com.android.launcher3"


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    monkeypatch.setattr(apps, "_MOVE_S", 0.1)


@both_levels
def test_every_way_of_naming_an_app_launches_it(api):
    with in_lab("receipt", api, app_names={"My Store": SHOP}) as (virtual, device):
        for app, package in [
            (SHOP, SHOP),
            ("com.android.settings/.Settings", "com.android.settings"),
            ("lab://typing", LAB),
            ("the browser", "com.example.browser"),
            ("my store", SHOP),
            ("Game", "com.example.game"),
        ]:
            assert device.manage(Launch(app)) == virtual.phone.foreground == package


@both_levels
def test_an_app_is_granted_stopped_and_cleared(api):
    with in_lab("slow-payment", api) as (virtual, device):
        phone = virtual.phone
        tap(virtual, device, "Pay")
        device.manage(Grant("lab", ("camera",)))
        assert phone.lab.granted == {"android.permission.CAMERA"}
        device.manage(Terminate(LAB))
        assert (phone.pid(LAB), phone.lab.pressed) == (None, ["Pay"])
        device.manage(ClearData(LAB))
        assert phone.lab.pressed == []


@both_levels
def test_what_android_passes_over_in_silence_is_an_error(api):
    with in_lab("receipt", api) as (virtual, device):
        for action in (Terminate("com.example.la"), Grant("com.example.la", ("CAMERA",)), Launch("lab; reboot")):
            with pytest.raises(StepFailed, match="installed"):
                device.manage(action)
        with pytest.raises(StepFailed, match="has not requested"):
            device.manage(Grant(LAB, ("RECORD_AUDIO",)))
        virtual.faults.hold(Fault.VENDOR_DENIES)
        with pytest.raises(DeviceError, match="CLEAR_APP_USER_DATA"):
            device.manage(ClearData(LAB))


def test_an_apk_is_installed_and_a_bad_one_is_refused(tmp_path):
    apk = tmp_path / "my app's.apk"
    with in_lab("receipt") as (virtual, device):
        with pytest.raises(FlowError, match="no such file"):
            device.manage(Install(str(apk)))
        apk.write_text("not a zip")
        with pytest.raises(DeviceError, match="INSTALL_PARSE_FAILED_NOT_APK"):
            device.manage(Install(str(apk)))
        with zipfile.ZipFile(apk, "w") as archive:
            archive.writestr("AndroidManifest.xml", '<manifest package="org.acme.notes"/>')
        device.manage(Install(str(apk)))
        assert "org.acme.notes" in virtual.phone.packages
        assert ".apk" not in device.shell("ls /data/local/tmp", 5)


@both_levels
def test_each_new_crash_or_hang_is_reported_once_with_its_log(api):
    with VirtualDevice(api) as virtual:
        virtual.phone.crash(SHOP)
        with connected(virtual) as device:
            assert device.take_incidents() == []
            virtual.phone.crash(LAB)
            virtual.phone.hang(LAUNCHER)
            crash, hang = device.take_incidents()
            assert device.take_incidents() == []
            version, log = device.diagnose(LAB)
            assert (version, f"ANR in {LAUNCHER}" in log) == ("1.0", True)
    assert (crash.kind, crash.package, hang.kind, hang.package) == ("crash", LAB, "hang", LAUNCHER)
    assert f"Process: {LAB}" in crash.log
    assert SHOP not in crash.log
    assert f"ANR in {LAUNCHER}" in hang.log


@both_levels
def test_a_dialog_left_from_before_is_an_incident(api):
    with VirtualDevice(api) as virtual:
        virtual.phone.hang(LAUNCHER)
        with connected(virtual) as device:
            assert [(found.kind, found.package) for found in device.take_incidents()] == [("hang", LAUNCHER)]
            assert device.take_incidents() == []


def test_a_flows_command_is_run_as_written_within_its_limits():
    with in_lab("receipt") as (_, device):
        assert device.shell("A=b; echo $A # comment", 5) == "b\n"
        with pytest.raises(StepFailed, match="exit code 3"):
            device.shell("exit 3", 5)
        with pytest.raises(DeviceError, match=r"for 0\.2 s"):
            device.shell("sleep 20", 0.2)
        for command in (" ", "echo a\0b", "echo " + "x" * 70_000):
            with pytest.raises(FlowError, match="device command must be"):
                device.shell(command, 5)


def test_the_shell_can_be_turned_off():
    with in_lab("receipt", allow_shell=False) as (virtual, device):
        with pytest.raises(FlowError, match="turned off"):
            device.shell("echo forbidden", 5)
        assert "echo forbidden" not in virtual.commands


@both_levels
def test_a_debug_builds_leak_viewer_is_passed_over(api):
    with in_lab("receipt", api) as (virtual, device):
        virtual.faults.hold(Fault.SEVERAL_LAUNCHERS)
        for name in (SHOP, "shop"):
            assert device.manage(Launch(name)) == virtual.phone.foreground == SHOP
            assert virtual.phone.shop.screen == "products"


def test_an_app_with_two_icons_of_its_own_must_be_named_by_one():
    with in_lab("receipt") as (virtual, device):
        virtual.phone.shop.other_launchers = (".Scanner",)
        with pytest.raises(StepFailed, match=f"{SHOP}/.MainActivity and {SHOP}/.Scanner. Name one"):
            device.manage(Launch(SHOP))
        assert virtual.phone.foreground == LAB
        assert device.manage(Launch(f"{SHOP}/.Scanner")) == virtual.phone.foreground == SHOP


@pytest.mark.parametrize("user", [0, 11])
def test_apps_and_portal_are_those_of_the_user_in_front(user):
    with VirtualDevice(portal=True, emulator=False) as virtual:
        virtual.android.user = user
        virtual.faults.hold(Fault.WORK_PROFILE)
        with connected(virtual) as device:
            assert device.info().reader == "portal"
            assert device.manage(Launch("lab")) == LAB
            device.manage(Grant(LAB, ("camera",)))
            device.manage(Terminate(LAB))
            assert (virtual.phone.lab.granted, virtual.phone.pid(LAB)) == ({"android.permission.CAMERA"}, None)
            device.manage(ClearData(LAB))
            assert not virtual.phone.lab.granted


@pytest.mark.parametrize("app", [LAB, f"{LAB}/.MainActivity", "lab://receipt"])
def test_an_app_opens_on_the_chosen_display(app):
    with VirtualDevice() as virtual:
        virtual.android.displays.add(2)
        with connected(virtual, display_id=2) as device:
            device.manage(Launch(app))
            assert (device.read().package, virtual.android.app_display) == (LAB, 2)


@pytest.mark.parametrize("app", [LAB, "lab://receipt"])
def test_a_launch_that_never_returns_counts_if_the_app_has_opened(bench, monkeypatch, app):
    monkeypatch.setattr(apps, "_LAUNCH_S", 0.3)
    bench.virtual.faults.hold(Fault.STALLED_LAUNCH)
    passed(bench.run(f"- launch: {app}"))
    assert bench.phone.foreground == LAB


@pytest.mark.parametrize(
    ("fate", "status", "words"), [("crash", "failed", "crashed"), ("force_stop", "unsure", "stalled")]
)
def test_a_launch_that_never_returns_blames_the_app_only_for_a_crash(bench, monkeypatch, fate, status, words):
    launch = bench.phone.launch
    monkeypatch.setattr(apps, "_LAUNCH_S", 0.3)
    monkeypatch.setattr(bench.phone, "launch", lambda *given: [launch(*given), getattr(bench.phone, fate)(LAB)])
    bench.virtual.faults.hold(Fault.STALLED_LAUNCH)
    attempt = bench.run(f"- launch: {LAB}")
    assert (attempt.status, words in failure(attempt).message) == (status, True)


def test_an_app_is_found_by_its_label_and_a_search_in_vain_comes_back():
    with in_lab("receipt") as (virtual, device):
        virtual.phone.install("org.acme.x7", "Field Notes")
        with pytest.raises(StepFailed, match="no installed app"):
            device.manage(Launch("Field"))
        assert (virtual.phone.foreground, virtual.phone.lab.screen) == (LAB, "Receipt")
        assert device.manage(Launch("field notes")) == virtual.phone.foreground == "org.acme.x7"
        assert device.manage(Terminate("Field Notes")) == "org.acme.x7"


def test_crashes_and_hangs_are_found_with_no_event_log(monkeypatch):
    lines = Log.lines
    monkeypatch.setattr(Log, "lines", lambda log: [line for line in lines(log) if line.buffer != "events"])
    with in_lab("receipt") as (virtual, device):
        for trouble, kind in [(virtual.phone.crash, "crash"), (virtual.phone.hang, "hang")]:
            trouble(LAB)
            device.read()
            assert [(found.kind, found.package) for found in device.take_incidents()] == [(kind, LAB)]
            assert device.take_incidents() == []


def test_an_event_and_its_dialog_are_one_incident():
    with in_lab("receipt") as (virtual, device):
        virtual.phone.hang(LAUNCHER)
        assert len(device.take_incidents()) == 1
        device.read()
        assert device.take_incidents() == []
