import io
from types import SimpleNamespace

import pytest
from PIL import Image

from flowtap.device.android import readers
from flowtap.errors import DeviceError, UnreadableScreen
from flowtap.screen.pixels import is_black
from flowtap.virtual import Fault, VirtualDevice
from flowtap.virtual.apps.lab.experiment import Experiment
from flowtap.virtual.commands import system
from flowtap.virtual.ui import kit
from support.driver import READERS, connected, in_lab, tap, texts

each_reader = pytest.mark.parametrize("reader", READERS)


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    monkeypatch.setattr(readers, "_NO_WINDOW_S", 0.1)
    monkeypatch.setattr(readers, "_NO_APP_S", 0.1)


@each_reader
@pytest.mark.parametrize("fault", [Fault.NULL_ROOT, Fault.NULL_FOCUS, Fault.CUT_OFF_DUMP])
def test_a_missing_tree_is_read_again_but_never_made_up(reader, fault):
    with in_lab("receipt", reader=reader) as (virtual, device):
        virtual.faults.inject(fault, times=2)
        assert "Total" in texts(device.read())
        assert virtual.faults.struck[fault] == 2
        virtual.faults.hold(fault)
        with pytest.raises(DeviceError):
            device.read()


@pytest.mark.parametrize("reader", ["auto", "portal"])
def test_a_screen_that_keeps_moving_is_read(reader):
    with in_lab("spinner", reader=reader) as (_, device):
        assert "Continue" in texts(device.read())


def test_a_dump_that_finds_no_idle_state_does_not_give_the_one_before():
    with in_lab("receipt", reader="dump") as (virtual, device):
        device.read()
        virtual.phone.open_url("lab://spinner")
        with pytest.raises(UnreadableScreen, match="keeps moving"):
            device.read()
        assert "flowtap" not in device.shell("ls /data/local/tmp", 5)


def test_a_good_dump_counts_even_if_its_process_is_then_killed():
    with in_lab("receipt", reader="dump") as (virtual, device):
        virtual.faults.hold(Fault.KILLED_AFTER_DUMP)
        assert "Total" in texts(device.read())


@pytest.mark.parametrize("fault", [Fault.JAR_DIES, Fault.JAR_DISCONNECTED])
def test_a_jar_that_fails_is_restarted_and_one_that_keeps_failing_gives_way(fault):
    with in_lab("receipt") as (virtual, device):
        first = virtual.android.jar
        virtual.faults.inject(fault)
        assert "Total" in texts(device.read())
        assert virtual.android.jar not in (first, None)

        virtual.faults.hold(fault)
        assert "Total" in texts(device.read())
        assert (device.info().reader, virtual.android.jar) == ("dump", None)


def test_a_jar_that_cannot_start_is_tried_again_later(monkeypatch):
    monkeypatch.setattr(readers, "_JAR_RETRY_S", 0)
    with VirtualDevice() as virtual:
        virtual.faults.hold(Fault.JAR_CANNOT_START)
        with pytest.raises(DeviceError, match="did not start"):
            connected(virtual, reader="jar")
        with connected(virtual) as device:
            assert (device.read().package, device.info().reader) == ("com.example.shop", "dump")
            virtual.faults.clear(Fault.JAR_CANNOT_START)
            assert (device.read().package, device.info().reader) == ("com.example.shop", "jar")


def test_another_tool_that_holds_the_device_is_named():
    with VirtualDevice() as virtual:
        virtual.faults.hold(Fault.LOCK_HELD)
        with connected(virtual) as device, pytest.raises(UnreadableScreen, match="Stop Appium"):
            device.read()


def test_only_the_chosen_displays_windows_are_read():
    window = '<node display-id="{0}" package="app" text="on {0}" bounds="[0,0][100,100]" />'
    jar = SimpleNamespace(query=lambda *_, **__: f"<hierarchy>{window.format(0)}{window.format(2)}</hierarchy>")
    for number in (0, 2):
        display = SimpleNamespace(id=number, size=lambda _: (100, 100))
        assert [node.text for node in readers.JarReader(jar, display).read().windows] == [f"on {number}"]


def test_portal_must_be_installed():
    with VirtualDevice() as virtual, pytest.raises(DeviceError, match="Portal is not installed"):
        connected(virtual, reader="portal")


def test_a_toast_is_taken_once():
    with in_lab("brief-error") as (virtual, device):
        tap(virtual, device, "Save draft")
        assert [device.take_toast(), device.take_toast()] == ["Draft saved", None]


def test_a_warning_about_displays_does_not_spoil_a_screenshot():
    with in_lab("receipt", reader="dump") as (virtual, device):
        virtual.faults.hold(Fault.DISPLAY_WARNING)
        assert Image.open(io.BytesIO(device.screenshot())).size == virtual.phone.size


def test_a_secure_window_gives_a_black_screenshot_or_is_named():
    with in_lab("secure") as (virtual, device):
        assert is_black(device.screenshot())
        virtual.faults.hold(Fault.EMPTY_CAPTURE)
        with pytest.raises(DeviceError, match="secure window"):
            device.screenshot()


class LongPage(Experiment):
    name = "Long"

    def content(self):
        return [kit.scroller(self.scroll, *(self.choice(f"Row {number}") for number in range(40)))]


@pytest.mark.parametrize("reader", ["jar", "dump"])
def test_a_row_past_a_scroll_edge_is_in_the_dump_but_not_on_the_screen(reader):
    with in_lab("receipt", reader=reader) as (virtual, device):
        virtual.phone.lab.open(LongPage(virtual.phone.lab))
        screen = device.read()
    nodes = [node for window in screen.windows for node in window.walk()]
    inverted = {node.text for node in nodes if node.text and node.bounds[1] > node.bounds[3]}
    assert inverted
    assert inverted.isdisjoint(element.label for element in screen.elements)


@each_reader
@pytest.mark.parametrize("rotation", [0, 1])
def test_a_dialog_does_not_shrink_the_screen(reader, rotation):
    with in_lab("receipt", reader=reader) as (virtual, device):
        virtual.phone.rotation = rotation
        virtual.phone.hang("com.example.shop")
        screen = device.read()
        assert screen.has_dialog
        assert screen.size == screen.edited(lambda node: node).size == virtual.phone.display_size


def test_a_size_that_a_flow_overrides_is_taken_up(monkeypatch):
    def wm(_, process):
        return process.print("Physical size: 1440x3200", *overrides)

    overrides = []
    monkeypatch.setattr(system, "COMMANDS", (*system.COMMANDS, wm))
    with in_lab("receipt", reader="dump") as (_, device):
        assert device.read().size == (1440, 3200)
        overrides.append("Override size: 1080x2400")
        device.shell("wm size 1080x2400", 5)
        assert device.read().size == (1080, 2400)


def test_the_same_windows_in_another_order_are_not_parsed_again():
    def window(text):
        return f'  <node package="app" bounds="[0,0][9,9]">\r\n    <node text="{text}" />\r\n  </node>\r\n'

    dumps = (f"<hierarchy>\r\n{window(one)}{window(other)}</hierarchy>" for one, other in ("ab", "ba", "bc"))
    jar = SimpleNamespace(query=lambda *_, **__: next(dumps))
    reader = readers.JarReader(jar, SimpleNamespace(id=0, size=lambda _: (9, 9)))
    first, second, third = reader.read(), reader.read(), reader.read()
    assert second is first and [each.children[0].text for each in third.windows] == ["b", "c"]
