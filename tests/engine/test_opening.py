"""A launch only raises a running app. At a flow's opening, the app is restarted if it is on the wrong screen."""

import re
import shlex
from pathlib import Path

import pytest

from support.flows import failure, passed, plan, script

SETTINGS = "com.android.settings"
LAUNCH = f"- launch: {SETTINGS}\n"
TO_BATTERY = '- aiTap: Battery\n- aiAssert: the text "Battery Saver" is visible\n'
OPTION = f"android: {{launch: {SETTINGS}}}\n"


def flow(steps, head=OPTION):
    return f"{head}tasks:\n- name: test\n  flow:\n" + "".join(f"  {line}\n" for line in steps.splitlines())


def restarts(attempt):
    return [step.title for step in attempt.steps if any("restarted" in note for note in step.notes)]


def stops(bench):
    return sum("force-stop" in line for line in bench.virtual.commands)


def leave_on(bench, page):
    bench.phone.force_stop(SETTINGS)
    bench.phone.launch(SETTINGS)
    bench.phone.tap(*bench.phone.find(page).center)


def test_the_readmes_commands_work_in_order_on_one_device(cli):
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    name, text = re.search(r"```yaml\n# (\S+)\n(.*?)```", readme, re.DOTALL).groups()
    record, replay = (
        shlex.join(shlex.split(line, comments=True)) for line in re.findall(r"(?m)^flowtap (run .*)", readme)
    )
    cli.write(name, text)
    (device,) = cli.attach(start=None)
    server = cli.model(script(plan(("tap", "Display"))))
    assert not device.phone.settings.switches["Dark theme"]
    for command in (record, replay, replay):
        ran = cli(command)
        assert (ran.code, device.phone.settings.switches["Dark theme"]) == (0, True), ran.output
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "text",
    [
        flow(TO_BATTERY),
        flow(LAUNCH + TO_BATTERY, ""),
        flow("- aiAction: open the Settings app\n" + TO_BATTERY, ""),
        flow(TO_BATTERY, f"android: {{launch: {SETTINGS}/.Settings}}\n"),
        flow(LAUNCH + TO_BATTERY, f"setup:\n{LAUNCH}"),
        flow(TO_BATTERY, f"{OPTION}setup:\n- launch: lab://brief-error\n- aiTap: Save draft\n"),
        flow('- sleep: 1\n- aiAssert: the text "Display" is visible\n' + TO_BATTERY),
        flow('- aiAction: if "Update now" is visible, tap "Update now"\n' + TO_BATTERY),
    ],
)
def test_a_replay_starts_where_its_recording_did(bench, text):
    assert restarts(passed(bench.run(text))) == []
    (restarted,) = restarts(passed(bench.run(mode="replay")))
    assert "settings" in restarted.lower()
    assert (stops(bench), bench.phone.settings.screen) == (1, "Battery")


@pytest.mark.parametrize("mode", ["auto", "record"])
def test_a_model_is_not_shown_the_page_that_was_left(bench, mode):
    replies = [plan(("tap", "Battery"))]
    passed(bench.run(flow("- aiAction: see how much power is left"), model=script(*replies)))
    lock = bench.lock.read_text()
    passed(bench.run(model=script(*replies), mode=mode))
    assert (len(bench.requests), bench.lock.read_text()) == (mode == "record", lock)


def test_an_app_on_the_recorded_screen_is_left_running(bench):
    leave_on(bench, "System")
    passed(bench.run(flow("- aiTap: Date & time\n- AndroidBackButton:")))
    passed(bench.run(mode="replay"))
    assert stops(bench) == 0


def test_the_first_page_left_scrolled_is_not_the_first_screen(bench):
    steps = (
        "- launch: com.example.shop\n- aiTap: Aurora Headphones\n- AndroidBackButton:\n- aiScroll:\n  distance: 2000"
    )
    passed(bench.run(steps))
    assert len(restarts(passed(bench.run(mode="replay")))) == 1


@pytest.mark.parametrize("steps", [TO_BATTERY, '- aiAssert: the text "Sound" is visible'])
def test_with_no_recording_a_first_step_that_finds_nothing_gets_one_more_try(bench, steps):
    leave_on(bench, "Display")
    attempt = passed(bench.run(flow(steps)))
    assert restarts(attempt) == [attempt.steps[1].title]


def test_an_if_with_nothing_to_do_does_not_use_up_that_try_and_is_asked_again(bench):
    steps = '- aiAction: if "Sound" is visible, tap "Battery"\n- aiAssert: the text "Battery Saver" is visible'
    for mode in ("auto", "replay"):
        leave_on(bench, "Display")
        attempt = passed(bench.run(flow(steps), mode=mode))
        assert (restarts(attempt), bench.phone.settings.screen) == ([attempt.steps[2].title], "Battery")


def test_a_first_screen_that_is_really_gone_is_restarted_once_and_reported(bench):
    passed(bench.run(flow(TO_BATTERY)))
    bench.lock.write_text(bench.lock.read_text().replace("Battery", "Storage"))
    attempt = bench.run(flow(TO_BATTERY.replace("Battery", "Storage")), mode="replay")
    assert (attempt.status, stops(bench)) == ("unsure", 1)


def test_a_check_that_fails_on_the_recorded_screen_is_not_tried_again(bench):
    steps = '- aiAssert: the text "{}" is visible\n' + TO_BATTERY
    passed(bench.run(flow(steps.format("Sound") + "- AndroidBackButton:")))
    assert (bench.run(flow(steps.format("Nowhere"))).status, stops(bench)) == ("failed", 0)


def test_a_cold_start_is_not_repeated(bench):
    assert bench.run(flow('- aiAssert: the text "Nowhere" is visible')).status == "failed"
    assert stops(bench) == 0


def test_a_step_that_has_sent_input_is_not_repeated(bench):
    bench.phone.open_url("lab://typing")
    attempt = bench.run('- launch: com.example.lab\n- aiInput: Short code\n  value: "123456"')
    assert (attempt.status, stops(bench)) == ("failed", 0)


def test_a_crash_at_the_first_step_is_not_hidden(bench):
    leave_on(bench, "Display")
    attempt = bench.run(flow(TO_BATTERY), on_step=lambda _: bench.phone.crash(SETTINGS))
    assert (failure(attempt).message, stops(bench)) == (f"{SETTINGS} crashed", 0)


@pytest.mark.parametrize(
    "text",
    [
        flow(f"- aiTap: Cart\n{LAUNCH}{TO_BATTERY}", ""),
        flow(LAUNCH + TO_BATTERY, "android: {launch: com.example.shop}\n"),
    ],
)
def test_a_launch_in_the_middle_only_raises_the_app(bench, text):
    passed(bench.run(text))
    bench.phone.force_stop("com.example.shop")
    bench.phone.launch("com.example.shop")
    leave_on(bench, "Display")
    bench.phone.launch("com.example.shop")
    assert bench.run(mode="replay").status == "unsure"
    assert (stops(bench), bench.phone.settings.screen) == (0, "Display")


def test_the_page_that_the_set_up_reached_is_kept(bench):
    head = f"{OPTION}setup:\n{LAUNCH}- aiTap: Display\n"
    assert bench.run(flow('- aiAssert: the text "Sound" is visible', head)).status == "failed"
    assert stops(bench) == 0
