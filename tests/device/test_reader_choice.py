"""Which reader a device gets, and that only a jar of our own is ever trusted."""

import time

import pytest

from flowtap.device.android import driver, jar, readers
from flowtap.driver import Press, Spread
from flowtap.errors import DeviceError
from flowtap.virtual import Fault, VirtualDevice
from flowtap.virtual.automation.jar_methods import JarMethods
from support.driver import connected, in_lab, tap, texts


def jar_starts(virtual):
    return [line for line in virtual.commands if "app_process" in line]


@pytest.mark.parametrize(
    ("device", "asked", "chosen"),
    [
        ({"api": 30, "serial": "10.0.0.7:5555"}, "auto", "jar"),
        ({"api": 35, "serial": "R58M", "portal": True}, "auto", "jar"),
        ({"emulator": False, "serial": "emulator-5554"}, "auto", "dump"),
        ({"emulator": False, "portal": True}, "auto", "portal"),
        ({"emulator": False, "portal": True}, "dump", "dump"),
        ({"emulator": False}, "jar", "jar"),
    ],
)
def test_a_phone_opens_no_port_unless_the_jar_is_asked_for(monkeypatch, device, asked, chosen):
    monkeypatch.setattr(readers, "_JAR_RETRY_S", 0)
    with VirtualDevice(**device) as virtual, connected(virtual, reader=asked) as phone:
        tap(virtual, phone, "Cart")
        assert phone.screenshot()
        assert "Your cart is empty" in texts(phone.read())
        assert phone.info().reader == chosen
        assert len(virtual.android.ports) == len(jar_starts(virtual)) == (chosen == "jar")


def test_a_phone_that_says_it_is_no_emulator_is_believed():
    with VirtualDevice(emulator=False) as virtual:
        virtual.android.properties["ro.kernel.qemu"] = "0"
        with connected(virtual) as phone:
            assert phone.info().reader == "dump"


def test_a_portal_that_is_switched_off_is_passed_over():
    with VirtualDevice(emulator=False, portal=True) as virtual:
        del virtual.android.settings["secure"]["enabled_accessibility_services"]
        with connected(virtual) as phone:
            assert (phone.read().package, phone.info().reader) == ("com.example.shop", "dump")


def test_what_a_phones_reader_cannot_do_names_the_jar():
    with VirtualDevice(30, emulator=False) as virtual, connected(virtual) as phone:
        virtual.phone.open_url("lab://spinner")
        for call in (
            phone.read,
            lambda: phone.type_text("é", "replace"),
            lambda: phone.touch(Press((500, 500), double=True)),
            lambda: phone.touch(Spread((500, 500), 100, 300, 300)),
            lambda: connected(virtual, display_id=2),
        ):
            with pytest.raises(DeviceError, match="`reader: jar`"):
                call()
        assert not jar_starts(virtual)


def test_whatever_already_listens_is_sent_nothing(monkeypatch):
    heard = []
    ports = iter([12000, 12001, 12002])
    monkeypatch.setattr(jar.secrets, "choice", lambda _: next(ports))
    with VirtualDevice() as virtual:
        virtual.android.ports |= dict.fromkeys(("9008", "12000"), heard.append)
        with connected(virtual) as device:
            assert (device.read().package, device.info().reader) == ("com.example.shop", "jar")
            virtual.android.jar.stop()
            virtual.android.ports["12001"] = heard.append
            device._readers.jar._process._thread.join()  # until the end of its stream has arrived
            assert (device.take_toast(), device.read().package) == (None, "com.example.shop")
    assert (heard, len(jar_starts(virtual))) == ([], 3)


def test_each_start_has_another_port():
    with VirtualDevice() as virtual:
        for _ in range(3):
            with connected(virtual):
                pass
        assert len(set(jar_starts(virtual))) > 1
        assert not (virtual.android.ports or virtual.android.automation_is_held)


def test_another_programs_jar_is_neither_used_nor_stopped():
    with VirtualDevice() as virtual, connected(virtual) as other:
        with pytest.raises(DeviceError, match="another UI automation tool holds"):
            connected(virtual, reader="jar")
        starts = jar_starts(virtual)
        assert other.read().package == "com.example.shop"
        assert jar_starts(virtual) == starts


def slow_once(monkeypatch, name):
    method, delays = getattr(JarMethods, name), [0.5]
    monkeypatch.setattr(JarMethods, name, lambda *given: time.sleep(delays.pop() if delays else 0) or method(*given))


@pytest.mark.parametrize("method", ["get_last_toast", "take_screenshot", "dump_window_hierarchy"])
def test_one_slow_call_does_not_restart_the_jar(monkeypatch, method):
    for module, limit in [(driver, "_TOAST_S"), (readers, "_JAR_SCREENSHOT_S"), (readers, "_JAR_READ_S")]:
        monkeypatch.setattr(module, limit, 0.3)
    with in_lab("receipt") as (virtual, device):
        slow_once(monkeypatch, method)
        device.take_toast()
        assert device.screenshot()
        assert "Total" in texts(device.read())
        assert len(jar_starts(virtual)) == 1


def test_a_jar_that_answers_only_pings_is_restarted(monkeypatch):
    monkeypatch.setattr(readers, "_JAR_READ_S", 0.3)
    with in_lab("receipt") as (virtual, device):
        virtual.faults.inject(Fault.STALLED_READ, times=2)
        with pytest.raises(DeviceError, match="stalled"):
            device.read()
        assert "Total" in texts(device.read())
        assert len(jar_starts(virtual)) == 2


def test_a_toast_that_could_not_be_taken_in_time_is_not_the_next_taps(monkeypatch):
    monkeypatch.setattr(driver, "_TOAST_S", 0.3)
    with in_lab("brief-error") as (virtual, device):
        tap(virtual, device, "Save draft")
        slow_once(monkeypatch, "get_last_toast")
        assert device.take_toast() is None
        device.touch(Press((5, 5)))
        assert device.take_toast() is None
        tap(virtual, device, "Save draft")
        assert device.take_toast() == "Draft saved"
