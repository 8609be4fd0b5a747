import socket

import adbutils
import pytest

from flowtap.virtual import Fault, Faults, VirtualDevice, VirtualServer


def states(client):
    return {each.serial: each.state for each in client.list()}


def test_one_server_holds_several_separate_devices():
    first, second = VirtualDevice(serial="one", api=30), VirtualDevice(serial="127.0.0.1:5555")
    with VirtualServer([first, second]) as server:
        client = adbutils.AdbClient("127.0.0.1", server.adb_port)
        assert states(client) == {"one": "device", "127.0.0.1:5555": "device"}
        assert client.device("one").shell("getprop ro.build.version.sdk") == "30"
        assert client.device(second.serial).get_serialno() == second.serial
        client.device(second.serial).shell("input keyevent HOME")
    assert (first.phone.foreground, second.phone.foreground) == ("com.example.shop", "com.android.launcher3")


def test_leaving_ends_a_running_command_and_frees_the_ports():
    with VirtualDevice() as device:
        stream = adbutils.AdbClient("127.0.0.1", device.adb_port).device(device.serial).shell("sleep 600", stream=True)
    with stream:
        assert stream.read_until_close() == ""
    for port in (device.adb_port, device.adbd_port):
        socket.create_server(("127.0.0.1", port)).close()


@pytest.mark.parametrize(
    ("fault", "listed", "message"),
    [
        (Fault.OFFLINE, "offline", "device offline"),
        (Fault.UNAUTHORIZED, "unauthorized", "device unauthorized"),
        (Fault.GONE, None, "device 'emulator-5554' not found"),
    ],
)
def test_a_lost_link_cuts_streams_and_refuses_requests(device, client, adb, fault, listed, message):
    with adb.shell("echo started; sleep 600; echo finished", stream=True) as stream:
        assert stream.read(8) == b"started\n"
        device.faults.hold(fault)
        assert stream.read_until_close() == ""
    assert states(client).get(device.serial) == listed
    with pytest.raises(adbutils.AdbError, match=message):
        adb.shell("true")
    device.faults.clear(fault)
    assert adb.shell("echo back") == "back"


def test_a_device_can_go_after_some_requests(device, adb):
    device.faults.hold(Fault.GONE, after=2)
    assert [adb.shell("echo 1"), adb.shell("echo 2")] == ["1", "2"]
    with pytest.raises(adbutils.AdbError, match="not found"):
        adb.shell("echo 3")


def test_a_connection_can_drop_after_the_tap_took_effect(device, sh):
    device.faults.inject(Fault.DROP_AFTER_TAP)
    with pytest.raises(EOFError):
        sh("input tap 5 300")
    assert list(device.phone.taps) == [(5, 300)]


def test_a_stalled_capture_never_answers(device, adb):
    device.faults.inject(Fault.STALLED_CAPTURE)
    with pytest.raises(adbutils.AdbTimeout):
        adb.shell2("screencap -p", v2=True, encoding=None, timeout=0.3)


def test_a_port_is_refused_while_nothing_listens(adb):
    with pytest.raises(adbutils.AdbError, match="closed"):
        adb.create_connection(adbutils.Network.TCP, 9008)


def test_sync_lists_and_reports_missing_files(adb):
    adb.sync.push(b"abc", "/sdcard/new/file")
    assert {entry.path: entry.size for entry in adb.sync.list("/sdcard/new")}["file"] == 3
    assert not adb.sync.exists("/sdcard/absent")
    with pytest.raises(adbutils.AdbError, match="No such file"):
        adb.sync.read_bytes("/sdcard/absent")


def test_a_seed_fixes_the_schedule_of_each_fault():
    def schedule(seed, reads_between=0):
        faults, strikes = Faults(seed=seed, rate=0.3), []
        for _ in range(50):
            strikes.append(faults.strikes(Fault.DROP_AFTER_TAP))
            for _ in range(reads_between):
                faults.strikes(Fault.NULL_ROOT)
        assert faults.struck[Fault.DROP_AFTER_TAP] == sum(strikes) > 0
        return strikes

    assert schedule(1) == schedule(1, reads_between=3) != schedule(2)


def test_the_command_log_keeps_only_the_latest(device, sh):
    device.commands.extend(["old"] * 100_000)
    sh("echo 'a b'")
    assert device.commands[-1] == "echo 'a b'"
    assert len(device.commands) <= 2000
