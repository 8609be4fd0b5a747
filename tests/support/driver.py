"""The driver on a virtual device, for tests that judge it by the phone's own state."""

from contextlib import closing, contextmanager

from flowtap.device.android.platform import Android, AndroidSettings
from flowtap.driver import Press
from flowtap.stop import Stop
from flowtap.virtual import VirtualDevice

READERS = ("jar", "dump", "portal")
LAB = "com.example.lab"


def settings_for(virtual, **options):
    return AndroidSettings(serial=virtual.serial, host="127.0.0.1", port=virtual.adb_port, **options)


def connected(virtual, stop=None, **options):
    return closing(Android().connect(settings_for(virtual, **options), stop or Stop()))


@contextmanager
def in_lab(page, api=35, reader="auto", **options):
    """A virtual device showing one of the lab's pages, and the driver on it."""
    with VirtualDevice(api, portal=reader == "portal") as virtual:
        assert virtual.phone.open_url(f"lab://{page}")
        with connected(virtual, reader=reader, **options) as device:
            yield virtual, device


def centre(virtual, label):
    left, top, right, bottom = virtual.phone.find(label).bounds
    return (left + right) // 2, (top + bottom) // 2


def tap(virtual, device, label):
    device.touch(Press(centre(virtual, label)))


def texts(screen):
    return {text for window in screen.windows for node in window.walk() for text in (node.text, node.description)}
