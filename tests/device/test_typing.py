import base64
import time
from dataclasses import replace
from functools import partial

import pytest

from flowtap.device.android import inputs
from flowtap.device.android.readers import Readers
from flowtap.errors import DeviceError, FlowError, Interrupted, StepFailed
from flowtap.stop import Stop
from flowtap.virtual import Fault, VirtualDevice
from flowtap.virtual.apps.lab.experiment import Experiment
from flowtap.virtual.automation import portal
from flowtap.virtual.automation.jar_methods import JarMethods
from flowtap.virtual.ui import kit
from flowtap.virtual.ui.app import Page
from flowtap.virtual.ui.field import Field
from support.driver import READERS, connected, in_lab, tap
from support.flows import Bench, passed

everywhere = pytest.mark.parametrize(("api", "reader"), [(api, reader) for api in (30, 35) for reader in READERS])
each_reader = pytest.mark.parametrize("reader", READERS)
MIXED = "Señor Müller 50%s 你好"


def typed(virtual, device, name, text, mode="replace"):
    tap(virtual, device, name)
    device.type_text(text, mode)
    return virtual.phone.lab.fields[name].text


@everywhere
def test_awkward_fields_end_up_holding_the_text(api, reader):
    with in_lab("typing", api, reader) as (virtual, device):
        assert typed(virtual, device, "card", "12345678901234567890") == "12345678901234567890"
        assert typed(virtual, device, "notes", "abc") == "abc"
        assert typed(virtual, device, "phone", "5551234567") == "(555) 123-4567"
        assert typed(virtual, device, "message", "new", "append") == "new"
        assert typed(virtual, device, "message", "`id`; $HOME 'a' \"b\" \\") == "`id`; $HOME 'a' \"b\" \\"
        device.hide_keyboard()
        assert typed(virtual, device, "pin", "0042") == "0042"
        assert typed(virtual, device, "pin", "17", "append") == "004217"
        assert typed(virtual, device, "pin", "9") == "9"


@pytest.mark.parametrize("reader", ["jar", "portal"])
def test_any_unicode_is_typed_and_kept(reader):
    with in_lab("typing", reader=reader) as (virtual, device):
        assert typed(virtual, device, "message", MIXED) == MIXED
        assert typed(virtual, device, "message", "🙂", "append") == f"{MIXED}🙂"
        assert typed(virtual, device, "message", "é", "append") == f"{MIXED}🙂é"
        assert typed(virtual, device, "card", "一二三四五六七八九十") == "一二三四五六七八九十"
        assert virtual.phone.clipboard == ""


def test_a_refused_clipboard_does_not_prevent_a_correction():
    with in_lab("typing") as (virtual, device):
        virtual.faults.hold(Fault.CLIPBOARD_REFUSED)
        assert typed(virtual, device, "card", "一二三四五六七八九十") == "一二三四五六七八九十"


@pytest.mark.parametrize(("reader", "text", "error"), [("dump", MIXED, DeviceError), ("jar", "a\0b", FlowError)])
def test_text_that_cannot_be_typed_is_refused_before_the_field_is_touched(reader, text, error):
    with in_lab("typing", reader=reader) as (virtual, device):
        before = virtual.phone.lab.fields["notes"].text
        with pytest.raises(error, match="typed"):
            typed(virtual, device, "notes", text)
        assert virtual.phone.lab.fields["notes"].text == before


@each_reader
def test_a_field_that_stays_wrong_fails_with_both_values(reader):
    with in_lab("typing", reader=reader) as (virtual, device), pytest.raises(StepFailed) as failure:
        typed(virtual, device, "code", "123456")
    assert (failure.value.expected, failure.value.seen) == ("123456", "1234")


def test_a_password_that_stays_wrong_is_not_given_away():
    with in_lab("typing") as (virtual, device):
        virtual.phone.lab.fields["pin"].rewrite = lambda text: text[:4]
        with pytest.raises(StepFailed, match='"4 hidden characters" instead of "6 hidden characters"'):
            typed(virtual, device, "pin", "123456")


def test_keys_that_arrive_out_of_order_are_typed_again():
    with in_lab("typing", reader="dump") as (virtual, device):
        virtual.faults.inject(Fault.KEYS_OUT_OF_ORDER)
        assert typed(virtual, device, "message", "abcdefghijklmnopqrstuvwxyz") == "abcdefghijklmnopqrstuvwxyz"
        assert virtual.faults.struck[Fault.KEYS_OUT_OF_ORDER] == 1


def test_text_that_will_not_go_is_not_taken_for_a_hint():
    with in_lab("typing", 30, "dump") as (virtual, device):
        virtual.phone.lab.fields["notes"].rewrite = lambda text: text or "required"
        with pytest.raises(StepFailed, match='instead of ""'):
            typed(virtual, device, "notes", "", "clear")


class CodeBoxes(Experiment):
    name = "Code"

    def __init__(self, lab):
        super().__init__(lab)
        self.boxes = [Field(rewrite=partial(self._pass_on, index)) for index in range(4)]

    def _pass_on(self, index, text):
        if text and index < 3:
            self.app.system.focus_on(self.boxes[index + 1])
        return text[:1]

    def content(self):
        return [kit.row(*(kit.edit(box, id="box", weight=1) for box in self.boxes))]


@each_reader
def test_a_code_is_spread_over_its_boxes(reader):
    with in_lab("typing", reader=reader) as (virtual, device):
        page = CodeBoxes(virtual.phone.lab)
        virtual.phone.lab.open(page)
        tap(virtual, device, "box")
        device.type_text("4217", "replace")
        assert [box.text for box in page.boxes] == list("4217")


def test_a_field_may_submit_itself():
    with in_lab("typing") as (virtual, device):
        lab = virtual.phone.lab
        lab.fields["code"].rewrite = lambda text: lab.open_url("lab://receipt") and text
        assert typed(virtual, device, "code", "4217") == "4217"
        assert virtual.phone.find("Total")


def test_a_delay_types_one_key_at_a_time():
    with in_lab("typing", type_delay_ms=1) as (virtual, device):
        assert typed(virtual, device, "message", "abc") == "abc"
        assert [line for line in virtual.commands if "input text" in line] == [f"input text {key}" for key in "abc"]


def test_typing_with_no_focus_fails():
    with in_lab("typing") as (_, device), pytest.raises(StepFailed, match="no text field has the focus"):
        device.type_text("lost", "replace")


@each_reader
def test_hiding_the_keyboard_never_leaves_the_form(reader):
    with in_lab("slow-keyboard", reader=reader) as (virtual, device):
        phone = virtual.phone
        device.hide_keyboard()
        assert phone.find("Send")

        tap(virtual, device, "comment")
        device.hide_keyboard()
        time.sleep(0.3)  # for a keyboard that was missed to show itself
        assert phone.find("Send")
        assert not phone.keyboard_shown

        phone.lab.fields["comment"].keyboard_delay = 0
        tap(virtual, device, "comment")
        assert phone.keyboard_shown
        device.hide_keyboard()
        assert phone.find("Send")
        assert not phone.keyboard_shown


def test_a_slow_answer_that_the_keyboard_is_up_does_not_bring_a_second_key(monkeypatch):
    monkeypatch.setattr(inputs, "_CLOSING_S", 0.05)
    with in_lab("typing") as (virtual, device):
        is_shown = inputs.Keyboard.is_shown
        pending = [True]

        def slow_and_out_of_date(self):
            if pending and not virtual.phone.keyboard_shown:
                time.sleep(0.1)
                return pending.pop()
            return is_shown(self)

        tap(virtual, device, "message")
        monkeypatch.setattr(inputs.Keyboard, "is_shown", slow_and_out_of_date)
        device.hide_keyboard()
        assert (virtual.phone.lab.screen, pending) == ("Typing", [])


class Rename(Page):
    name = "rename"

    def build(self):
        return kit.column(kit.heading("Rename"), kit.edit(self.app.fields["username"], id="username"), pad=(24, 60))


@each_reader
def test_hiding_the_keyboard_leaves_a_dialog_open(reader):
    with in_lab("receipt", reader=reader) as (virtual, device):
        virtual.phone.lab.show(Rename(virtual.phone.lab))
        tap(virtual, device, "username")
        device.hide_keyboard()
        assert (bool(virtual.phone.lab.dialog), virtual.phone.keyboard_shown) == (True, False)


def test_a_password_that_cannot_be_read_back_is_typed_by_keys():
    with in_lab("typing", 30) as (virtual, device):
        virtual.phone.lab.fields["pin"].hint = ""
        virtual.faults.hold(Fault.SET_TEXT_IGNORED)
        tap(virtual, device, "pin")
        assert device.type_text("0042", "replace") is False
        assert virtual.phone.lab.fields["pin"].text == "0042"


def test_a_jar_that_refuses_to_set_text_does_not_use_up_the_correction(monkeypatch):
    monkeypatch.delattr(JarMethods, "set_text")
    with in_lab("typing") as (virtual, device):
        assert typed(virtual, device, "card", "12345678901234567890") == "12345678901234567890"


def test_a_field_that_does_not_report_its_focus_is_still_read_back(monkeypatch):
    read = Readers.read
    monkeypatch.setattr(Readers, "read", lambda self: read(self).edited(lambda node: replace(node, focused=False)))
    monkeypatch.setattr("flowtap.device.android.text_input.FOCUS_S", 0)
    with in_lab("typing") as (virtual, device), pytest.raises(StepFailed, match='"1234" instead of "123456"'):
        typed(virtual, device, "code", "123456")


def test_typed_text_stays_out_of_the_log_of_a_failure():
    with in_lab("typing") as (virtual, device):
        device.shell("setprop log.tag.UiObject2 V", 5)  # as on a device that will not silence it
        typed(virtual, device, "message", "first line\nsecond line")
        virtual.android.log.write("I", "Lab", 1, "the app's own line")
        assert "second line" in device.shell("logcat -d", 5)
        log = device.diagnose("com.example.lab")[1]
    assert ("first line" in log, "second line" in log, "own line" in log) == (False, False, True)


def test_a_flow_names_a_field_by_its_hint_where_dumps_have_none(tmp_path):
    with Bench(tmp_path, "dump") as bench:
        bench.phone.open_url("lab://typing")
        passed(bench.run('- aiAction: type "42" into "Short code"'))
        assert bench.phone.lab.fields["code"].text == "42"


@each_reader
def test_typed_text_stays_out_of_the_devices_own_log(reader):
    with in_lab("typing", reader=reader) as (virtual, device):
        assert typed(virtual, device, "message", "hunter2") == "hunter2"
    log = " ".join(line.message for line in virtual.android.log.lines())
    assert "adbd service requested" in log
    assert "hunter2" not in log
    assert base64.b64encode(b"hunter2").decode() not in log
    assert "S" not in virtual.android.properties.values()


@each_reader
def test_a_password_that_cannot_be_read_back_replaces_the_old_one(reader):
    with in_lab("typing", 30, reader) as (virtual, device):
        virtual.phone.lab.fields["pin"].set("1111")
        virtual.faults.hold(Fault.SET_TEXT_IGNORED)
        assert typed(virtual, device, "pin", "0042") == "0042"


def test_portal_clears_a_field_by_itself():
    with in_lab("typing", reader="portal") as (virtual, device):
        assert typed(virtual, device, "notes", "", "clear") == ""
        assert not any("keyevent" in line for line in virtual.commands)


def test_text_that_portal_refuses_is_not_taken_as_typed(monkeypatch):
    with in_lab("typing", 30, "portal") as (virtual, device):
        virtual.phone.lab.fields["pin"].hint = ""
        monkeypatch.setattr(portal, "_insert", lambda _, process, *__: process.fail("Error while accessing provider"))
        with pytest.raises(DeviceError, match="nothing was typed"):
            typed(virtual, device, "pin", "pässword")


@pytest.mark.parametrize("in_tree", [True, False])
def test_the_clipboard_is_wiped_only_once_the_app_has_read_it_and_is_given_back(monkeypatch, in_tree):
    monkeypatch.setattr("flowtap.device.android.text_input.FOCUS_S", 0)
    if not in_tree:  # as in a game
        monkeypatch.setattr("flowtap.device.android.text_input.focused_field", lambda _: None)
        monkeypatch.setattr("flowtap.device.android.text_input.fields_of", lambda _: [])
    with in_lab("typing") as (virtual, device):
        virtual.phone.clipboard, virtual.phone.paste_delay = "the user's own", 0.1
        virtual.faults.hold(Fault.SET_TEXT_IGNORED)
        assert typed(virtual, device, "message", "你好") == "你好"
        assert virtual.phone.clipboard == ""
    assert virtual.phone.clipboard == "the user's own"


def test_a_paste_that_fails_leaves_nothing_on_the_clipboard():
    with in_lab("typing", 30) as (virtual, device):
        tap(virtual, device, "pin")
        virtual.faults.hold(Fault.BLOCKED_INPUT, after=1)  # the End key goes first
        with pytest.raises(DeviceError, match="blocks input"):
            device.type_text("pässword", "append")
        assert any("pässword" in line for line in virtual.commands)
        assert virtual.phone.clipboard == ""


def test_a_run_that_is_stopped_while_it_pastes_leaves_nothing_on_the_clipboard():
    stop = Stop()
    with VirtualDevice() as virtual:
        virtual.phone.open_url("lab://typing")
        virtual.phone.lab.fields["pin"].rewrite = lambda text: stop.request() or text
        with connected(virtual, stop) as device, pytest.raises(Interrupted):
            typed(virtual, device, "pin", "pässword", "append")
        assert virtual.phone.clipboard == ""
