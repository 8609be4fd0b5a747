"""Whole flows on devices that misbehave."""

from benchmarks.faulty_runs import faulty_runs
from benchmarks.tap_step import tap_through

from flowtap.virtual import Fault
from support.flows import failure


def test_seeded_faults_cause_no_wrong_verdict_and_no_second_tap():
    runs = faulty_runs(range(6))  # each reader on each API level
    assert [run for run in runs if run.flaws] == []
    assert sum(run.struck for run in runs) > 0
    assert "passed" in {run.status for run in runs}


def test_tap_steps_open_no_process(tmp_path):
    _, opened = tap_through(tmp_path, 1, "auto")
    assert opened == []


def interrupt_first_tap(bench, *, taken):
    """Another app's dialog comes up just before the tap lands, and takes it, or else just after."""
    bench.phone.hide_error_dialogs(False)  # as on a physical phone
    touch, pending = bench.device.touch, [Fault.OTHER_APP_ANR]

    def interrupted(gesture):
        if pending and taken:
            bench.virtual.faults.inject(pending.pop())
        touch(gesture)
        if pending:
            bench.virtual.faults.inject(pending.pop())

    bench.device.touch = interrupted


def test_a_tap_that_another_apps_dialog_took_is_neither_a_pass_nor_the_apps_failure(bench):
    interrupt_first_tap(bench, taken=True)
    attempt = bench.run("- aiTap: Cart")
    assert (attempt.status, failure(attempt).blame, bench.phone.shop.screen) == ("unsure", "device", "products")


def test_an_emulator_shows_no_error_dialog_until_the_run_is_over(bench):
    bench.virtual.faults.hold(Fault.OTHER_APP_ANR)
    assert (bench.run("- aiTap: Cart").status, len(bench.phone.taps)) == ("passed", 1)
    bench.device.close()
    assert not any("error_dialogs" in name for name in bench.virtual.android.settings["global"])


def test_a_tap_that_the_reader_refused_is_made_once(bench):
    touch = bench.device.touch
    bench.device.touch = lambda gesture: (bench.virtual.faults.inject(Fault.JAR_DISCONNECTED), touch(gesture))
    assert (bench.run("- aiTap: Cart").status, len(bench.phone.taps)) == ("passed", 1)


def test_a_dialog_after_a_tap_does_not_excuse_a_crash(bench):
    bench.phone.open_url("lab://failures")
    interrupt_first_tap(bench, taken=False)
    assert failure(bench.run("- aiTap: Crash")).blame == "app"


def test_a_dialog_that_took_no_input_excuses_nothing(bench):
    bench.virtual.faults.inject(Fault.OTHER_APP_ANR)
    assert bench.run("- aiTap: Cart\n- aiAssert: '\"Total\" is visible'").status == "failed"


def test_a_dialog_that_took_the_focus_from_a_field_is_not_the_apps_failure(bench):
    def interrupt(result):
        if result.kind == "sleep":
            bench.virtual.faults.inject(Fault.OTHER_APP_ANR)

    bench.phone.hide_error_dialogs(False)
    steps = "- aiTap: Search products\n- sleep: 10\n- aiAssert: the Search products field is focused"
    attempt = bench.run(steps, on_step=interrupt)
    assert (attempt.status, failure(attempt).blame) == ("unsure", "device")


def test_an_app_that_dies_and_leaves_no_tree_is_blamed(bench, monkeypatch):
    monkeypatch.setattr("flowtap.device.android.readers._NO_APP_S", 0)
    monkeypatch.setattr("flowtap.device.android.readers._NO_WINDOW_S", 0)
    bench.phone.open_url("lab://failures")
    touch = bench.device.touch
    bench.device.touch = lambda gesture: (touch(gesture), bench.virtual.faults.hold(Fault.NULL_FOCUS))
    attempt = bench.run('- aiAction: tap "Hang"')
    assert (attempt.status, failure(attempt).message) == ("failed", "com.example.lab stopped responding")
