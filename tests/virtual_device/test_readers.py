"""`uiautomator dump`, the jar and Portal, and the lock that they share."""

import base64
import json
import time
from http.client import HTTPConnection
from xml.etree import ElementTree

import adbutils
import pytest

from flowtap.virtual import Fault

START_JAR = "CLASSPATH=/data/local/tmp/u2.jar app_process / com.wetest.uia2.Main -p 9008"
FOCUSED = {"mask": 131072, "focused": True, "childOrSibling": [], "childOrSiblingSelector": []}
DUMP = "uiautomator dump /sdcard/d.xml >/dev/null; cat /sdcard/d.xml"
PORTAL = "content://com.mobilerun.portal"


def eventually(holds):
    deadline = time.monotonic() + 10
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class JarClient:
    def __init__(self, adb, stream):
        self.stream = stream
        self.port = adb.forward_port(9008)

    def request(self, method, path, body=None):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=20)
        try:
            connection.request(method, path, body)
            return connection.getresponse().read()
        finally:
            connection.close()

    def reply(self, method, *params, ensure_ascii=True):
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, ensure_ascii=ensure_ascii)
        return json.loads(self.request("POST", "/jsonrpc/0", body.encode()))

    def __call__(self, method, *params):
        return self.reply(method, *params)["result"]


@pytest.fixture
def jar(device, adb):
    adb.sync.push(b"jar", "/data/local/tmp/u2.jar")
    with adb.shell(START_JAR, stream=True) as stream:
        eventually(lambda: device.android.ports)
        yield JarClient(adb, stream)


@pytest.fixture
def search(device):
    device.phone.tap(*device.phone.find("search_input").center)
    return lambda: device.phone.find("search_input").text


def portal(sh, path):
    return json.loads(sh(f"content query --uri {PORTAL}/{path}").stdout.removeprefix("Row: 0 result="))


def values(xml, attribute):
    return {node.get(attribute) for node in ElementTree.fromstring(xml).iter("node")}


def test_the_stock_dump_has_one_window_and_no_hints(device, sh, search):
    device.phone.set_text('a "b" <&> \x01 😀')
    dump = sh(DUMP).stdout
    assert (values(dump, "package"), values(dump, "hint")) == ({"com.example.shop"}, {None})
    assert 'a "b" <&> . 😀' in values(dump, "text")
    assert 'text=\'a "b"' in dump


@pytest.mark.parametrize(("fault", "error"), [(Fault.NULL_ROOT, "null root node"), (Fault.NO_IDLE, "idle state")])
def test_a_failed_dump_exits_0_and_leaves_the_old_file(device, sh, fault, error):
    old = sh(DUMP).stdout
    device.phone.launch("com.android.settings")
    device.faults.inject(fault)
    failed = sh(DUMP)
    assert (failed.stdout, failed.returncode) == (old, 0)
    assert error in failed.stderr
    assert values(sh(DUMP).stdout, "package") == {"com.android.settings"}


def test_a_spinner_defeats_the_stock_dump_but_not_the_jar(device, sh, request):
    device.phone.open_url("lab://spinner")
    assert "could not get idle state" in sh("uiautomator dump").stderr
    assert "Continue" in values(request.getfixturevalue("jar")("dumpWindowHierarchy", False, 50), "text")


def test_a_dump_reports_success_for_a_file_it_could_not_write(sh):
    assert sh("uiautomator dump /system/d.xml").stdout == "UI hierchary dumped to: /system/d.xml\n"
    assert sh("cat /system/d.xml").returncode == 1


def test_a_dump_reaches_the_terminal_only_where_there_is_one(adb, sh):
    assert "</hierarchy>UI hierchary" in adb.shell("uiautomator dump /dev/tty")
    assert sh("uiautomator dump /dev/tty").stdout == "UI hierchary dumped to: /dev/tty\n"


def test_the_jar_excludes_every_other_reader_until_its_stream_closes(device, sh, jar):
    killed = sh("uiautomator dump")
    assert (killed.output, killed.returncode) == ("Killed\n", 137)
    assert "already registered" in sh("logcat -d").stdout
    assert "already registered" in sh(START_JAR).output
    assert portal(sh, "state_full") == {"status": "error", "error": "Accessibility service not available"}
    jar.stream.close()
    eventually(lambda: not device.android.automation_is_held)
    assert sh(DUMP).stdout.endswith("</hierarchy>")
    assert portal(sh, "state_full")["status"] == "success"


def test_a_request_to_stop_closes_only_the_jars_port_and_a_kill_ends_its_stream(device, sh, jar):
    jar.request("GET", "/stop")
    eventually(lambda: not device.android.ports)
    assert device.android.automation_is_held
    sh("kill $(pidof app_process)")
    assert "Starting Server" in jar.stream.read_until_close()
    assert device.android.jar is None


def test_the_jars_dump_has_every_window_in_no_fixed_order(device, jar, search):
    device.phone.set_text("a😀")
    dumps = [jar("dumpWindowHierarchy", False, 50) for _ in range(5)]
    assert values(dumps[0], "package") == {"com.example.shop", "com.android.systemui", "com.android.inputmethod.latin"}
    assert "a.." in values(dumps[0], "text")
    assert "Search products" in values(dumps[0], "hint")
    assert len(set(dumps)) > 1
    assert "a.." not in values(jar("dumpWindowHierarchy", False, 2), "text")


def test_the_jar_can_give_an_empty_or_cut_off_dump(device, jar):
    device.faults.inject(Fault.NULL_ROOT)
    assert jar("dumpWindowHierarchy", False, 50).endswith('<hierarchy rotation="0" />')
    device.faults.inject(Fault.CUT_OFF_DUMP)
    assert "</hierarchy>" not in jar("dumpWindowHierarchy", False, 50)


def test_the_jar_reads_a_body_as_ascii(jar, search):
    jar.reply("setText", FOCUSED, "é", ensure_ascii=False)
    assert search() == "\ufffd\ufffd"
    jar("setText", FOCUSED, "é")
    assert search() == "é"


def test_the_jar_pastes_unless_the_clipboard_is_refused(device, jar, search):
    jar("setClipboard", "label", "你好")
    device.faults.inject(Fault.CLIPBOARD_REFUSED)
    assert jar.reply("setClipboard", "label", "other")["error"]["message"] == "java.lang.SecurityException"
    jar("pasteClipboard")
    eventually(lambda: search() == "你好")


def test_a_toast_is_kept_until_cleared(device, jar):
    device.phone.toast("Saved")
    assert [jar("getLastToast"), jar("getLastToast")] == ["Saved", "Saved"]
    jar("clearLastToast")
    assert jar("getLastToast") is None
    assert jar.reply("makeToast", "x", 1)["error"]["code"] == -32601


def test_the_jar_holds_and_pinches(device, jar):
    device.phone.open_url("lab://gestures")
    jar("click", *device.phone.find("hold").center, 800)
    assert device.phone.lab.gestures == ["long press"]
    x, y = device.phone.find("photo").center
    jar("gesture", {"mask": 0}, *({"x": x + offset, "y": y} for offset in (-50, 50, -100, 100)), 20)
    assert device.phone.lab.zoom == 2


def test_a_disconnected_jar_still_answers_ping(device, jar):
    device.faults.inject(Fault.JAR_DISCONNECTED)
    for _ in range(2):
        assert "UiAutomation not connected" in jar.reply("deviceInfo")["error"]["data"]
    assert jar.request("GET", "/ping") == b"pong"


def test_a_dying_jar_does_not_tap_and_closes_its_port(device, adb, jar):
    device.faults.inject(Fault.JAR_DIES)
    with pytest.raises(ConnectionError):
        jar("click", 5, 300)
    assert not device.phone.taps
    with pytest.raises(adbutils.AdbError, match="closed"):
        adb.create_connection(adbutils.Network.TCP, 9008)


def test_portal_nests_json_in_a_string_except_for_the_full_state(sh):
    assert json.loads(portal(sh, "state")["result"])["phone_state"]["packageName"] == "com.example.shop"
    assert portal(sh, "state_full?filter=false")["result"]["a11y_tree"]["boundsInScreen"]["right"] == 1080


def test_portal_replaces_a_fields_text_in_silence(device, sh, search):
    device.phone.set_text("old")
    encoded = base64.b64encode("新".encode()).decode()
    assert sh(f"content insert --uri {PORTAL}/keyboard/input --bind base64_text:s:{encoded}").output == ""
    assert search() == "新"


@pytest.mark.parametrize(("api", "shown"), [(30, ""), (35, "••••")])
def test_a_password_cannot_be_read_back(device, sh, shown):
    device.phone.open_url("lab://typing")
    device.phone.lab.fields["pin"].set("1234")
    assert ElementTree.fromstring(sh(DUMP).stdout).find(".//node[@password='true']").get("text") == shown


def test_killed_can_follow_a_good_dump(device, sh):
    device.faults.inject(Fault.KILLED_AFTER_DUMP)
    done = sh(DUMP)
    assert (done.stderr, values(done.stdout, "package")) == ("Killed\n", {"com.example.shop"})


def test_a_screenshot_can_be_empty(device, sh, jar):
    assert base64.b64decode(jar("takeScreenshot", 0.5, 80)) == device.phone.jpeg(80)
    device.faults.hold(Fault.EMPTY_CAPTURE)
    assert (jar("takeScreenshot", 1, 80), sh("screencap -p").output) == (None, "")
