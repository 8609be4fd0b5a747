"""What iOS and HarmonyOS must both do in a flow, judged by the phone's own state."""

import pytest

from flowtap.virtual import Phone
from support.flows import failure, passed
from support.phones import PhoneBench

PLATFORMS = ("ios", "harmony")
INPUT = {"ios": "/actions", "harmony": "uiInput"}


@pytest.fixture(params=PLATFORMS)
def bench(request, tmp_path):
    with PhoneBench(tmp_path, request.param) as bench:
        yield bench


def test_typing_is_read_back_and_corrected_once(bench):
    steps = """
        - launch: lab://typing
        - {aiInput: Message, value: "é 中 '$(reboot)' & <b>"}
        - {aiInput: Card number, value: "4111111111111111"}
        - {aiInput: Notes, value: " Twice.", mode: typeOnly}
        - {aiInput: Short code, value: "123456"}
    """
    attempt, fields = bench.run(steps), bench.phone.lab.fields
    assert [fields[name].text for name in ("message", "card")] == ["é 中 '$(reboot)' & <b>", "4111111111111111"]
    assert fields["notes"].text.endswith("runs away. Twice.")
    assert (attempt.status, failure(attempt).seen) == ("failed", "1234")


def test_gestures_arrive_and_a_switch_turns_on(bench):
    steps = """
        - launch: lab://gestures
        - aiDoubleClick: Double tap me
        - aiLongPress: Hold me
        - aiSwipe: {start: Swipe me, direction: left}
        - launch: lab://drag-and-drop
        - aiDragAndDrop: {from: Apple, to: Basket}
        - launch: Settings
        - aiAct: tap "Sound"
        - aiAct: turn on "Do Not Disturb"
    """
    passed(bench.run(steps))
    assert (bench.phone.lab.gestures, bench.phone.lab.dropped) == (
        ["double tap", "long press", "swipe left"],
        {"Apple": "Basket"},
    )
    assert bench.phone.settings.switches["Do Not Disturb"]


def test_a_system_dialog_is_seen_and_answered(bench):
    steps = """
        - launch: lab://permission
        - aiTap: Open camera
        - aiTap: Only this time
        - aiAssert: the text "Camera ready" is visible
    """
    passed(bench.run(steps))
    assert bench.phone.lab.granted


@pytest.mark.parametrize(("platform", "options"), [("ios", {}), ("harmony", {}), ("harmony", {"fault_logs": False})])
def test_a_crash_fails_the_step_and_stopping_the_app_is_none(tmp_path, platform, options):
    with PhoneBench(tmp_path, platform, **options) as bench:
        passed(bench.run("- launch: com.example.lab\n- terminate: com.example.lab\n- launch: lab://failures"))
        attempt = bench.run("- aiTap: '\"Crash\"'\n- launch: com.example.lab")
        assert (attempt.status, failure(attempt).message) == ("failed", "com.example.lab crashed")
        assert bench.phone.pid("com.example.lab") is None

        def crash_behind(step):
            if "background" in step.title:
                bench.phone.crash("com.example.lab")

        attempt = bench.run("- launch: com.example.lab\n- background:\n- foreground:", on_step=crash_behind)
        assert (attempt.status, failure(attempt).message) == ("failed", "com.example.lab crashed")


def test_input_whose_reply_is_lost_is_not_sent_again(bench):
    bench.phone.open_url("lab://slow-payment")
    bench.phone.lab.payment_time, bench.fake.unanswered = 0, INPUT[bench.platform]
    passed(bench.run('- aiTap: Pay\n- aiAssert: the text "Payment complete" is visible'))
    assert (bench.phone.lab.pressed, bench.fake.unanswered) == (["Pay"], None)


def test_a_lost_device_is_could_not_tell(bench):
    def unplug(_):
        bench.fake.unplugged = True

    attempt = bench.run("- aiTap: Cart\n- aiTap: Navigate up", on_step=unplug)
    assert (attempt.status, attempt.device_lost, failure(attempt).blame) == ("unsure", True, "device")


def test_a_value_typed_as_a_password_stays_hidden_even_if_nothing_marks_the_empty_field(bench):
    bench.phone.open_url("shop://account")
    page = bench.phone.shop.pages[-1]
    page.password.hint, build = "Mot de passe", page.build
    page.build = lambda: _without_ids(build())
    steps = """
        - {aiInput: Email, value: ada@shop.example}
        - {aiInput: Mot de passe, value: "${WORD}"}
        - aiTap: '"Sign in"'
        - aiTap: Show password
        - aiAssert: the text "Nowhere" is visible
    """
    attempt = bench.run(steps, env={"WORD": "tangerine-falcon"})
    assert bench.phone.shop.password == "tangerine-falcon" and bench.phone.find("tangerine-falcon")
    written = [path.read_bytes() for path in bench.folder.rglob("*") if path.is_file()]
    assert any(b"Show password" in each for each in written) and attempt.status == "failed"
    assert not any(b"tangerine" in each for each in written) and "tangerine" not in repr(attempt)


def _without_ids(widget):
    widget.id = ""
    for child in widget.children:
        _without_ids(child)
    return widget


def test_a_slow_app_and_a_long_list_are_read(tmp_path):
    for platform in PLATFORMS:
        phone = Phone(start=None)
        phone.launch_time = 0.2
        with PhoneBench(tmp_path, platform, phone=phone) as bench:
            passed(bench.run('- launch: com.example.lab\n- aiAct: scroll down until "Covered button" is visible'))
            passed(bench.run("- aiTap: Covered button"))
            assert phone.lab.pages[-1].name == "Covered button"
