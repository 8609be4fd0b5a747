import zipfile

import pytest

from flowtap.actions import ClearData, Grant, Install, Launch, Terminate
from flowtap.device.android import apps
from flowtap.errors import DeviceError, FlowError, StepFailed
from flowtap.virtual import Fault, VirtualDevice
from flowtap.virtual.log import Log
from support.driver import LAB, connected, in_lab, tap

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
            assert f"ANR in {LAUNCHER}" in device.diagnose(LAB)[1]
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
def test_an_app_with_several_launcher_activities_starts_and_auto_rotate_stays_off(api):
    with in_lab("receipt", api) as (virtual, device):
        virtual.faults.hold(Fault.SEVERAL_LAUNCHERS)
        assert device.manage(Launch(SHOP)) == virtual.phone.foreground == SHOP
        assert virtual.android.settings["system"]["accelerometer_rotation"] == "0"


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
