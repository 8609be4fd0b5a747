"""Android's commands, with the ways in which they mislead."""

import pytest

from flowtap.virtual import Fault

SHOP = "com.example.shop"
YADB = "app_process -Djava.class.path=/data/local/tmp/yadb /data/local/tmp com.ysbing.yadb.Main"
both_levels = pytest.mark.parametrize("api", [30, 35])


@pytest.fixture
def message(device):
    device.phone.open_url("lab://typing")
    device.phone.tap(*device.phone.find("Message").center)
    return device.phone.lab.fields["message"]


@pytest.mark.parametrize(
    ("arguments", "typed"),
    [
        ("'hello world'", "hello world"),
        ("hello world", "hello"),
        ("'50%s off 5%'", "50  off 5%"),
        ("a{1,2}", "a1"),
        (".A$B", ".A"),
        ("#tag", ""),
    ],
)
def test_input_text_types_only_what_the_shell_and_android_leave(sh, message, arguments, typed):
    sh(f"input text {arguments}")
    assert message.text == typed


@pytest.mark.parametrize(("api", "status"), [(30, 1), (35, 255)])
def test_input_text_types_nothing_beyond_ascii(sh, message, status):
    done = sh("input text Señor")
    assert (message.text, done.returncode) == ("", status)
    assert "NullPointerException" in done.stderr


@both_levels
def test_an_unknown_input_command_exits_0(sh, api):
    done = sh("input tapp 1 1")
    assert done.returncode == 0
    assert "Unknown command: tapp" in (done.stderr if api == 30 else done.stdout)


@both_levels
def test_only_newer_input_has_key_combinations(sh, api, message):
    sh("input text abc; input keycombination CTRL_LEFT A; input keyevent DEL NO_SUCH_KEY")
    assert message.text == ("ab" if api == 30 else "")


@pytest.mark.parametrize("api", [30])
def test_two_calls_of_input_are_too_slow_for_a_double_tap_on_api_30(device, sh):
    device.phone.open_url("lab://gestures")
    tap = "input tap {} {}".format(*device.phone.find("double_tap").center)
    sh(f"{tap}; sleep 0.06; {tap}")
    assert (len(device.phone.taps), device.phone.lab.gestures) == (2, [])


def test_blocked_input_has_no_effect(device, sh):
    device.faults.hold(Fault.BLOCKED_INPUT)
    assert "INJECT_EVENTS" in sh("input tap 5 300").stderr
    assert not device.phone.taps


def test_yadb_types_unicode_once_it_has_been_pushed(sh, adb, message):
    assert sh(f"{YADB} -keyboard '你好'").returncode == 134
    adb.sync.push(b"dex", "/data/local/tmp/yadb")
    sh(f"""{YADB} -keyboard 'it'\\''s "x" & $HOME 你好'""")
    assert message.text == 'it\'s "x" & $HOME 你好'
    sh(f"{YADB} -keyboardClear")
    assert message.text == ""


def test_the_keyboard_flag_that_stays_true(sh, message):
    assert "mInputShown=true" in sh("dumpsys input_method").stdout
    state = sh("input keyevent 111; dumpsys input_method").stdout
    assert "mInputShown=false" in state
    assert "mIsInputViewShown=true" in state


@pytest.mark.parametrize(("api", "status"), [(30, 0), (35, 1)])
def test_am_start_failures(sh, status):
    waited, unwaited = sh(f"am start -W -n {SHOP}/.Nope"), sh("am start -a android.intent.action.VIEW -d nope://x")
    assert f"Error: Activity class {{{SHOP}/{SHOP}.Nope}} does not exist." in waited.stdout
    assert "unable to resolve Intent" in unwaited.stderr
    assert waited.returncode == unwaited.returncode == status


def test_launching_by_the_resolved_activity(device, sh):
    launch = "am start -W -n $(cmd package resolve-activity --brief com.android.settings | tail -n 1)"
    assert "LaunchState: COLD" in sh(launch).stdout
    assert "Warning: Activity not started, its current task" in sh(launch).stdout
    assert device.phone.foreground == "com.android.settings"
    assert "com.android.settings" in sh("dumpsys window displays | grep mCurrentFocus").stdout
    assert "mCurrentFocus" not in sh("dumpsys window windows").stdout


def test_monkey_turns_auto_rotate_on(device, sh):
    assert sh("monkey -p org.absent 1").returncode == 252
    assert sh("monkey -p com.example.lab 1").returncode == 251
    assert "Events injected: 1" in sh("monkey -p com.example.lab --pct-syskeys 0 1").stdout
    assert device.phone.foreground == "com.example.lab"
    assert sh("settings get system accelerometer_rotation").stdout == "1\n"


@pytest.mark.parametrize(
    ("line", "output", "status"),
    [
        ("am force-stop org.absent", "", 0),
        ("pm list packages org.absent", "", 0),
        ("pm list packages example.sho", f"package:{SHOP}\n", 0),
        ("pm path org.absent", "", 1),
        ("pm clear org.absent", "Failed\n", 1),
        ("pm grant org.absent android.permission.CAMERA", "", 0),
        ("cmd package resolve-activity --brief org.absent", "No activity found\n", 0),
        ("settings get global animator_duration_scale", "null\n", 0),
        ("input -d 7 keyevent 3", "", 0),
        ("pidof org.absent", "", 1),
    ],
)
def test_answers_about_what_is_not_there(device, sh, line, output, status):
    done = sh(line)
    assert (done.output, done.returncode, device.phone.foreground) == (output, status, SHOP)


def test_only_a_declared_permission_can_be_granted(device, sh):
    assert sh("pm grant com.example.lab android.permission.CAMERA").returncode == 0
    assert sh("pm grant com.example.lab android.permission.INTERNET").returncode == 255
    assert device.phone.lab.granted == {"android.permission.CAMERA"}


def test_wm_size_never_rotates_while_the_tree_does(sh):
    output = sh("settings put system user_rotation 1; wm size; uiautomator dump; cat /sdcard/window_dump.xml").stdout
    assert "Physical size: 1080x2400" in output
    assert 'rotation="1"' in output
    assert "[0,0][2400,1080]" in output


def test_a_crash_is_logged_once_in_its_buffers(device, sh):
    pid = sh(f"pidof {SHOP}").stdout.strip()
    device.phone.crash(SHOP)
    assert f"Process: {SHOP}, PID: {pid}" in sh("logcat -d -b crash").stdout
    assert "am_crash" not in sh("logcat -d").stdout
    assert sh("logcat -d -b events -s am_crash").stdout.count(f"am_crash: [{pid},0,{SHOP},") == 1
    assert sh("logcat -d -b events -s am_anr").stdout.count(SHOP) == 0
    assert sh("sleep 0.01; logcat -d -T $(date +%s.%3N)").stdout == ""
    assert sh("logcat -c; logcat -d -b all").stdout == ""


def test_another_apps_hang_takes_the_focus(device, sh):
    device.faults.inject(Fault.OTHER_APP_ANR)
    assert "Application Not Responding: com.android.launcher3" in sh("dumpsys window | grep mCurrentFocus").stdout


def test_a_booting_device_has_no_services(device, sh):
    device.faults.hold(Fault.BOOTING)
    assert sh("getprop sys.boot_completed").stdout == "\n"
    assert sh("pm list packages").stderr == "cmd: Can't find service: package\n"
    device.faults.clear(Fault.BOOTING)
    assert sh("getprop sys.boot_completed").stdout == "1\n"


def test_a_sleeping_device_must_be_woken_before_it_can_be_unlocked(device, sh):
    device.faults.inject(Fault.ASLEEP)
    assert "mWakefulness=Dozing" in sh("dumpsys power").stdout
    assert "mIsShowing=true" in sh("wm dismiss-keyguard; input keyevent 224; dumpsys window").stdout
    assert "mIsShowing=false" in sh("wm dismiss-keyguard; dumpsys window").stdout


def test_the_display_warning_lands_before_the_image_on_a_plain_shell(device, adb):
    device.faults.hold(Fault.DISPLAY_WARNING)
    assert adb.shell("screencap -p", encoding=None).startswith(b"[Warning] Multiple displays")
    assert adb.shell2("screencap -p", encoding=None, v2=True).stdout == device.phone.png()


def test_screencap_without_p_gives_raw_pixels(sh):
    assert sh("screencap | wc -c").stdout == f"{16 + 1080 * 2400 * 4}\n"


def test_keys_can_arrive_out_of_order(device, sh, message):
    device.faults.inject(Fault.KEYS_OUT_OF_ORDER)
    assert (sh("input text abcd").output, message.text) == ("", "abdc")


def test_a_vendor_can_deny_changes(device, sh):
    device.faults.hold(Fault.VENDOR_DENIES)
    assert "CLEAR_APP_USER_DATA" in sh(f"pm clear {SHOP}").stderr
    assert "WRITE_SECURE_SETTINGS" in sh("settings put global window_animation_scale 0").stderr
    assert (device.phone.foreground, device.android.settings["global"]["window_animation_scale"]) == (SHOP, "1.0")
