import copy
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from flowtap.device.android import readers
from flowtap.device.android.platform import Android, AndroidSettings
from flowtap.device.deadlines import attempts
from flowtap.errors import DeviceError, DeviceLost, Interrupted
from flowtap.stop import Stop
from flowtap.virtual import Fault, VirtualDevice, VirtualServer
from support.driver import connected, in_lab, settings_for, tap
from support.real_adb import real_adb


@pytest.fixture(autouse=True)
def no_adb_variables(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("ADB_", "ANDROID_"))]:
        monkeypatch.delenv(name)


def test_the_environment_names_the_server_and_the_device(monkeypatch):
    with VirtualServer([VirtualDevice(serial="one"), VirtualDevice(serial="two")]) as server:
        monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(server.adb_port))
        assert Android().attached(AndroidSettings()) == ["one", "two"]
        with pytest.raises(DeviceError, match=r"several devices are attached \(one, two\). Choose one with --device"):
            Android().connect(AndroidSettings(), Stop())
        with pytest.raises(DeviceLost, match="three is not connected"):
            Android().connect(AndroidSettings(serial="three"), Stop())

        monkeypatch.setenv("ANDROID_SERIAL", "two")
        monkeypatch.setenv("ADB_SERVER_SOCKET", f"tcp:127.0.0.1:{server.adb_port}")
        monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", "not a port")
        with closing(Android().connect(AndroidSettings(), Stop())) as device:
            assert device.info().serial == "two"


def test_no_device_says_how_to_get_one():
    with VirtualServer([]) as server, pytest.raises(DeviceError, match="Start an emulator"):
        Android().connect(AndroidSettings(port=server.adb_port), Stop())


def test_no_adb_program_says_how_to_get_one(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings = AndroidSettings(port=deaf.getsockname()[1], adb_path=str(tmp_path / "adb"))
        with pytest.raises(DeviceError, match="Install Android's platform-tools"):
            Android().connect(settings, Stop())


@pytest.mark.parametrize("reader", ["jar", "dump"])
@pytest.mark.parametrize(
    ("fault", "error", "advice"),
    [
        (Fault.OFFLINE, DeviceLost, "adb reconnect"),
        (Fault.GONE, DeviceLost, "Plug it in"),
        (Fault.UNAUTHORIZED, DeviceError, "Allow USB debugging"),
    ],
)
def test_a_device_that_cannot_be_reached_says_what_to_do(reader, fault, error, advice):
    with in_lab("slow-payment", reader=reader) as (virtual, device):
        virtual.faults.hold(fault)
        calls = (device.read, device.screenshot, device.take_incidents, lambda: tap(virtual, device, "Pay"))
        for call in (*calls, lambda: connected(virtual)):
            with pytest.raises(error, match=advice):
                call()
        assert device.diagnose("com.example.lab") == ("", "")
        assert Android().attached(settings_for(virtual)) == []


@pytest.mark.parametrize("reader", ["jar", "dump"])
def test_a_stall_ends_at_its_deadline(monkeypatch, reader):
    with in_lab("receipt", reader=reader) as (virtual, device):
        monkeypatch.setattr(readers, "CAPTURE_S", 0.3)
        monkeypatch.setattr(readers, "CAPTURE_S", 0.3)
        for fault, call in [(Fault.STALLED_READ, device.read), (Fault.STALLED_CAPTURE, device.screenshot)]:
            virtual.faults.hold(fault)
            with pytest.raises(DeviceError, match=r"stalled.*restart it"):
                call()


def test_a_stop_cuts_a_stalled_call_short_and_closing_still_cleans_up():
    stop = Stop()
    with VirtualDevice() as virtual:
        with connected(virtual, stop) as device:
            assert virtual.android.settings["system"]["screen_off_timeout"] == "1800000"
            virtual.faults.hold(Fault.STALLED_READ)
            threading.Timer(0.1, stop.request).start()
            with pytest.raises(Interrupted):
                device.read()
        assert virtual.android.jar is None
        assert virtual.android.settings["system"]["screen_off_timeout"] == "30000"


def test_portals_overlay_is_off_only_during_the_run():
    with in_lab("receipt", reader="portal") as (virtual, _):
        assert not virtual.android.portal_overlay
    assert virtual.android.portal_overlay


def test_a_booting_and_sleeping_device_is_made_ready():
    with VirtualDevice() as virtual:
        virtual.faults.inject(Fault.ASLEEP)
        virtual.faults.inject(Fault.BOOTING, times=4)
        with connected(virtual) as device:
            assert (virtual.phone.awake, virtual.phone.locked) == (True, False)
            assert device.read().package == "com.example.shop"


def test_the_jar_does_not_outlive_a_killed_run():
    with VirtualDevice() as virtual:
        script = (
            "import sys; from flowtap.device.android.platform import *;"
            f"Android().connect({settings_for(virtual)!r}, Stop());"
            "print('uiautomator2' in sys.modules, flush=True); sys.stdin.read()"
        )
        with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
            assert run.stdout.readline().strip() == b"False"
            assert virtual.android.jar
            run.send_signal(signal.SIGTERM)
            run.wait()
        assert any(virtual.android.jar is None for _ in attempts(10, Stop()))


def test_a_network_serial_is_dialled_through_a_real_adb_server():
    with VirtualDevice() as virtual, real_adb(virtual) as adb:
        virtual.phone.open_url("lab://slow-payment")
        adb.run("disconnect", adb.serial)
        with closing(Android().connect(AndroidSettings(serial=adb.serial, port=adb.port), Stop())) as device:
            tap(virtual, device, "Pay")
            assert (device.read().package, device.info().reader) == ("com.example.lab", "jar")
        assert (virtual.phone.lab.pressed, virtual.android.jar) == (["Pay"], None)


def test_a_local_server_that_is_not_running_is_started(monkeypatch):
    with VirtualDevice() as virtual, real_adb(virtual) as adb:
        adb.run("kill-server")
        for name, value in adb.environment.items():
            monkeypatch.setenv(name, value)
        settings = AndroidSettings(serial=adb.serial, port=adb.port, adb_path=adb.program)
        try:
            with closing(Android().connect(settings, Stop())) as device:
                assert device.read().package == "com.example.shop"
        finally:
            adb.run("kill-server")


@pytest.mark.parametrize("asleep", [False, True])
def test_a_hang_long_ago_on_the_lock_screen_does_not_lock_the_device(asleep):
    with VirtualDevice() as virtual:
        virtual.phone.locked = True
        virtual.phone.hang("com.android.systemui")
        virtual.phone.locked, virtual.phone.awake = asleep, not asleep
        with connected(virtual) as device:
            assert "mDreamingLockscreen=true" in device.shell("dumpsys window", 5)
            assert not virtual.phone.locked


def test_the_screen_timeout_that_a_killed_run_left_is_restored_by_the_next():
    with VirtualDevice() as virtual:
        settings = copy.deepcopy(virtual.android.settings)
        with connected(virtual, reader="dump"):
            left = copy.deepcopy(virtual.android.settings)
        virtual.android.settings = left
        with connected(virtual):
            assert virtual.android.settings["system"]["screen_off_timeout"] == "1800000"
        assert virtual.android.settings == settings
