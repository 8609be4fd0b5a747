"""Slow apps, brief messages, crashes and unreadable screens."""

import pytest

from flowtap.virtual import Fault
from flowtap.virtual.ui import kit
from support.flows import failure, passed, plan, script
from support.pages import show


def test_a_slow_app_gets_one_tap_and_is_waited_for(bench):
    bench.phone.lab.payment_time = 1
    passed(bench.run("- launch: lab://slow-payment\n- aiTap: Pay", limits={"effect_ms": 10_000}))
    assert (bench.phone.lab.pressed, bench.phone.lab.paid) == (["Pay"], True)


def test_a_tap_waits_until_the_next_screen_has_come_to_rest(bench):
    bench.phone.transition_time = 0.8
    passed(bench.run("- aiTap: Pebble Speaker\n- aiTap: Add to cart", limits={"effect_ms": 5000}))
    assert bench.phone.shop.cart == {"Pebble Speaker": 1}
    assert bench.phone.taps[-1] == bench.device.read().locate('tap "Add to cart"').point


def test_a_spinner_and_a_clock_do_not_stop_a_tap(bench):
    passed(bench.run("- launch: lab://spinner\n- aiTap: Continue"))
    assert bench.phone.lab.pressed == ["Continue"]


def test_a_message_that_came_and_went_is_evidence_until_the_next_action(bench):
    check = "- aiAssert: '\"Username is required\" is visible'"
    lab, timers = bench.phone.lab, []
    after, lab.after = lab.after, lambda _, action: timers.append(action)

    def run(steps):
        """The message goes as the tap's step ends, however long that takes."""
        return bench.run(steps, on_step=lambda _: timers and after(0.001, timers.pop()))

    passed(run(f"- launch: lab://brief-error\n- aiTap: Submit\n- sleep: 50\n{check}"))
    assert not any("is required" in piece.text for each in bench.device.read().elements for piece in each.texts)
    assert run(f"- aiTap: Submit\n- sleep: 50\n- aiInput: Username\n  value: a\n{check}").status == "failed"
    assert bench.run(f"- aiTap: Submit\n{check}").status == "failed"


def test_a_toast_is_evidence(bench):
    passed(bench.run("- launch: lab://brief-error\n- aiTap: Save draft\n- aiAssert: '\"Draft saved\" is visible'"))


def test_a_value_is_told_from_another_on_the_same_screen(bench):
    attempt = bench.run("- launch: lab://receipt\n- aiAssert: the element with id total has text 99")
    assert attempt.status == "failed"
    assert "99" in failure(attempt).expected
    assert "12" in failure(attempt).seen


def test_absent_conditions_are_skipped_in_about_one_reading_each(bench, monkeypatch):
    monkeypatch.setattr("flowtap.engine.observer._FRESH_S", 60)  # a busy machine would outdate readings
    passed(bench.run("\n".join(f'- aiAction: if "Advert {n}" is visible, tap it' for n in range(10))))
    assert sum("dumpWindowHierarchy" in command for command in bench.virtual.commands) <= 13
    assert not bench.phone.taps


@pytest.mark.parametrize("button", ["Crash", "Crash with dialog", "Hang"])
def test_a_crash_or_hang_of_the_app_fails_the_step_with_its_log(bench, button):
    attempt = bench.run(f'- launch: lab://failures\n- aiAction: tap "{button}"')
    assert (attempt.status, failure(attempt).blame) == ("failed", "app")
    assert "com.example.lab" in failure(attempt).log
    assert attempt.app.startswith("com.example.lab ")


def test_a_hang_of_the_app_before_the_first_step_fails_it(bench):
    bench.phone.hang("com.example.shop")
    assert "stopped responding" in failure(bench.run("- aiTap: Cart")).message


def test_a_crash_after_the_last_action_fails_the_flow(bench):
    def crash(step):
        bench.phone.crash("com.example.shop")

    attempt = bench.run("- aiTap: Cart", on_step=crash)
    assert (attempt.status, attempt.failure.message) == ("failed", "com.example.shop crashed")


def test_another_apps_dialog_is_dismissed_and_noted(bench):
    bench.phone.hang("com.android.launcher3")
    attempt = passed(bench.run("- aiTap: Cart"))
    assert bench.phone.shop.screen == "cart"
    assert "com.android.launcher3" in " ".join(attempt.steps[0].notes)


def test_a_screen_that_cannot_be_read_never_passes_for_empty(bench):
    check = "- aiAssert: '\"Error\" is not visible'"
    bench.virtual.faults.inject(Fault.NULL_ROOT, times=2)
    passed(bench.run(check))
    bench.virtual.faults.hold(Fault.NULL_ROOT)
    attempt = bench.run(check)
    assert (attempt.status, failure(attempt).blame) == ("unsure", "device")


def test_a_lost_device_ends_the_flow_as_could_not_tell(bench):
    def unplug(step):
        bench.virtual.faults.hold(Fault.GONE)

    attempt = bench.run("- aiTap: Cart\n- aiTap: Continue shopping\n- aiTap: Cart", on_step=unplug)
    assert [step.status for step in attempt.steps] == ["passed", "unsure", "skipped"]
    assert attempt.device_lost


def test_a_stop_ends_a_step_at_once(bench):
    attempt = bench.run("- sleep: 600000\n- aiTap: Cart", on_progress=lambda step: bench.stop.request())
    assert [step.status for step in attempt.steps] == ["interrupted", "skipped"]


def test_a_secure_windows_black_screenshot_is_named(bench):
    bench.phone.open_url("lab://secure")
    attempt = bench.run("- aiAction: choose the green one", model=script(plan(status="need_screenshot")))
    assert attempt.status == "unsure"
    assert "secure window" in failure(attempt).message


def test_a_shell_command_that_drives_the_screen_is_waited_for(bench):
    bench.phone.open_url("shop://cart")
    bench.phone.transition_time = 0.3
    steps = "- runAdbShell: input keyevent 4\n- aiAssert: '\"Your cart is empty\" is visible'"
    assert bench.run(steps).status == "failed"


def test_a_recorded_tap_waits_for_its_screen_while_a_spinner_shows(bench):
    def form(delay):
        phone, sent = bench.restart().phone, []

        def send():
            sent.append(True)
            phone.lab.after(delay, phone.lab.close)

        show(phone, "Claim", lambda: [kit.button("Send", send), *[kit.spinner(0) for _ in sent]])

    form(0)
    passed(bench.run("- aiTap: Send"))
    form(1.2)
    passed(bench.run(mode="replay", limits={"effect_ms": 200, "load_ms": 20_000}))
    assert len(bench.phone.taps) == 1


def test_a_switch_that_refuses_with_a_message_fails_its_step(bench):
    row = kit.checkbox("Backup", False, lambda: bench.phone.lab.toast("Not available"))
    show(bench.phone, "Options", lambda: [row])
    assert (bench.run('- aiAction: turn on "Backup"').status, len(bench.phone.taps)) == ("failed", 1)
