import adbutils
import pytest

from flowtap.virtual import VirtualDevice


@pytest.fixture
def api():
    return 35


@pytest.fixture
def device(api):
    with VirtualDevice(api=api, portal=True) as running:
        yield running


@pytest.fixture
def client(device):
    return adbutils.AdbClient("127.0.0.1", device.adb_port, socket_timeout=20)


@pytest.fixture
def adb(device, client):
    return client.device(device.serial)


@pytest.fixture
def sh(adb):
    return lambda line: adb.shell2(line, v2=True, timeout=20)
