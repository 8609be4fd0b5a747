"""Programs that we did not write drive the device: the real adb, and the stock uiautomator2 client."""

import io
import random
import zipfile

import adbutils
import pytest
import uiautomator2
from PIL import Image

from flowtap.virtual import Fault, VirtualDevice
from support.real_adb import RealAdb, real_adb

SEARCH = "com.example.shop:id/search_input"


@pytest.fixture(params=["through a real server", "through the virtual server"])
def real(request, device):
    with real_adb(device) as adb:
        direct = RealAdb(adb.program, device.adb_port, device.serial, adb.environment)
        yield adb if request.param == "through a real server" else direct


def test_adb_runs_commands_with_their_streams_and_exit_code(real):
    assert f"{real.serial}\tdevice" in real.run("devices", text=True).stdout
    assert real.run("wait-for-device").returncode == 0
    done = real.run("shell", "cat; echo err >&2; exit 3", input=b"in")
    assert (done.stdout, done.stderr, done.returncode) == (b"in", b"err\n", 3)


def test_adb_pushes_pulls_and_captures(real, device, tmp_path):
    data = random.Random(1).randbytes(700_000)
    (tmp_path / "up").write_bytes(data)
    assert real.run("push", str(tmp_path / "up"), "/data/local/tmp").returncode == 0
    assert real.run("pull", "/data/local/tmp/up", str(tmp_path / "down")).returncode == 0
    assert (tmp_path / "down").read_bytes() == data
    assert real.run("push", str(tmp_path / "up"), "/system/up").returncode == 1
    assert real.run("exec-out", "screencap", "-p").stdout == device.phone.png()


def test_adb_installs(real, device, tmp_path):
    with zipfile.ZipFile(tmp_path / "notes.apk", "w") as apk:
        apk.writestr("AndroidManifest.xml", '<manifest package="org.example.notes"/>')
    assert b"Success" in real.run("install", "-r", str(tmp_path / "notes.apk")).stdout
    assert "org.example.notes" in device.phone.packages


def test_the_stock_client_drives_the_shop(real, device):
    client = uiautomator2.connect(adbutils.AdbClient("127.0.0.1", real.port).device(real.serial))
    try:
        assert client.info["currentPackageName"] == "com.example.shop"
        client(resourceId=SEARCH).set_text("Señor 你好")
        assert device.phone.find("search_input").text == "Señor 你好"
        assert client(resourceId=SEARCH).get_text() == "Señor 你好"
        client.press("back")
        client(text="Filter").click()
        assert "Filter" in client.dump_hierarchy()
        assert device.phone.taps[-1] != device.phone.taps[0]
        assert client.screenshot().size == Image.open(io.BytesIO(device.phone.png())).size
        assert not client(text="No such text").exists
    finally:
        client.stop_uiautomator()
    assert device.android.jar is None


def test_a_real_server_sees_an_unauthorized_device():
    with VirtualDevice() as device:
        device.faults.hold(Fault.UNAUTHORIZED)
        with real_adb(device) as adb:
            assert b"unauthorized" in adb.run("shell", "true").stderr


def test_a_real_server_loses_the_device_and_finds_it_again(device):
    with real_adb(device) as adb:
        device.faults.hold(Fault.OFFLINE)
        assert adb.run("shell", "true").returncode != 0
        device.faults.clear(Fault.OFFLINE)
        adb.run("disconnect", adb.serial)
        adb.run("connect", adb.serial)
        assert adb.run("shell", "echo back").stdout == b"back\n"
