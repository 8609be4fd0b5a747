"""A replayed action passes only if it does what it did when it was recorded."""

import pytest

from flowtap.report.console import step_line
from flowtap.virtual import Fault
from flowtap.virtual.ui import kit
from flowtap.virtual.ui.field import Field
from support.apps import nothing, open_app
from support.flows import failure, passed, plan, script


def checkout(app):
    if app.page:
        return [kit.toolbar(app.page, None), kit.text(f"This is the {app.page} page")]
    return [kit.toolbar("Basket", None), kit.text(app.note), kit.button("Order", app.set(**app.result))]


def open_checkout(bench, **result):
    return open_app(bench, checkout, page="", note="Two items", result=result)


@pytest.mark.parametrize("mode", ["replay", "auto"])
def test_another_screen_is_could_not_tell_and_staying_is_a_failure(bench, mode):
    open_checkout(bench, page="Thanks")
    passed(bench.run("- aiTap: Order"))
    recorded = bench.lock.read_text()

    open_checkout(bench, page="Fehler")
    attempt = bench.run(mode=mode, limits={"load_ms": 100})
    assert (attempt.status, failure(attempt).blame) == ("unsure", "changed")
    assert (failure(attempt).expected, failure(attempt).seen) == ('the screen "Thanks"', 'now on screen "Fehler"')
    open_checkout(bench, note="Server busy")
    assert bench.run(mode=mode).status == "failed"
    assert bench.lock.read_text() == recorded


def test_a_step_that_stayed_may_not_leave(bench):
    open_checkout(bench, note="Ordered")
    passed(bench.run("- aiTap: Order"))
    open_checkout(bench, note="Ordered, with a gift")
    passed(bench.run(mode="replay"))
    open_checkout(bench, page="Fehler")
    assert bench.run(mode="replay").status == "unsure"


def test_a_slow_screen_on_the_way_is_waited_out(bench):
    open_checkout(bench, page="Thanks")
    passed(bench.run("- aiTap: Order"))
    app = open_checkout(bench, page="One moment")
    app.system.after(1.2, app.set(page="Thanks"))
    passed(bench.run(mode="replay"))


def test_the_screen_before_a_condition_may_vary(bench):
    open_checkout(bench, page="Offer")
    passed(bench.run('- aiTap: Order\n- sleep: 1\n- aiAction: if "No thanks" is visible, tap it'))
    open_checkout(bench, page="Thanks")
    passed(bench.run(mode="replay"))


def test_each_caller_of_a_sub_flow_is_held_to_its_own_outcome(bench):
    (bench.folder / "order.yaml").write_text("inputs: {card: any}\ntasks: [{name: order, flow: [{aiTap: Order}]}]")
    good, declined = (f"- runFlow: order.yaml\n  inputs: {{card: {card}}}" for card in ("good", "declined"))
    open_checkout(bench, page="Thanks")
    passed(bench.run(good))
    open_checkout(bench, note="Declined")
    assert bench.run(declined, mode="replay").status == "unsure"
    open_checkout(bench, note="Declined")
    passed(bench.run(declined))

    for flow, result, status in [
        (declined, {"note": "Declined"}, "passed"),
        (good, {"page": "Thanks"}, "passed"),
        (good, {"note": "Declined"}, "failed"),
        (declined, {"page": "Thanks"}, "unsure"),
    ]:
        open_checkout(bench, **result)
        assert bench.run(flow, mode="replay").status == status


def editor(app):
    banner = ("Big sale", "Free delivery", "New in store")[int(app.system.now * 4) % 3] if app.banner else "Welcome"
    save = nothing if app.dead else app.set(note="Saved")
    return [kit.toolbar("Note", None), kit.text(banner), kit.text(app.note), kit.button("Save", save)]


def open_editor(bench, *, dead, banner=False, **device):
    return open_app(bench, editor, refresh=0.05 if banner else None, note="Draft", dead=dead, banner=banner, **device)


def test_a_rotating_banner_is_no_evidence(bench):
    patient = {"effect_ms": 1200}
    open_editor(bench, dead=False, banner=True)
    passed(bench.run("- aiTap: Save", limits=patient))
    open_editor(bench, dead=False)
    passed(bench.run(mode="replay", limits=patient))
    open_editor(bench, dead=True, banner=True)
    assert bench.run(mode="replay", limits=patient).status == "failed"


def test_a_recording_from_another_language_still_says_that_a_tap_has_an_effect(bench):
    open_editor(bench, dead=False)
    passed(bench.run("- aiTap: Save"))
    bench.lock.write_text(bench.lock.read_text().replace("en 1080", "de 1080"))
    open_editor(bench, dead=True)
    assert bench.run(mode="replay").status == "failed"
    open_editor(bench, dead=False)
    passed(bench.run(mode="replay"))


def test_a_tap_with_no_visible_effect_is_kept_and_unconfirmed(bench):
    open_editor(bench, dead=True)
    for mode, planner in (("auto", "rules"), ("replay", "recording")):
        (step,) = passed(bench.run("- aiTap: Save", mode=mode, limits={"effect_ms": 200})).steps
        assert step.planner == planner and "unconfirmed" in step_line(step)


def test_typing_that_cannot_be_read_back_is_unconfirmed(bench):
    def form(app):
        return [kit.edit(app.name), kit.edit(app.secret)]

    open_app(bench, form, name=Field("Name"), secret=Field("Passcode", password=True), device={"api": 30})
    attempt = passed(bench.run("- aiInput: Name\n  value: Kim\n- aiInput: Passcode\n  value: abc"))
    assert [step.unconfirmed for step in attempt.steps] == [False, True]


def notes(app):
    app.scroll.offset *= not app.stuck
    return [
        kit.toolbar("Notes", None),
        kit.recycler(app.scroll, (kit.list_item(f"Note {n}") for n in range(app.count))),
    ]


def test_a_scroll_must_move_a_list_that_has_more(bench):
    open_app(bench, notes, count=40, stuck=False)
    passed(bench.run("- aiScroll: {direction: down, distance: 200}"))
    open_app(bench, notes, count=3, stuck=False)
    passed(bench.run(mode="replay"))
    open_app(bench, notes, count=40, stuck=True)
    assert bench.run(mode="replay").status == "failed"


def test_scrolling_to_the_end_must_reach_one(bench):
    attempt = bench.run(
        "- launch: lab://endless-list\n- aiScroll: {scrollType: scrollToBottom}", limits={"scroll_ms": 300}
    )
    assert attempt.status == "unsure" and "no end" in failure(attempt).message


def test_a_tap_that_only_closed_a_tip_is_made_only_if_the_tip_shows(bench):
    def shelf(app):
        def add():
            vars(app).update(tip=False, added=app.added + (not app.tip))

        tip = kit.text("New: add things from here") if app.tip else None
        return [kit.toolbar("Shelf", None), kit.text(f"{app.added} added"), kit.button("Add", add), tip]

    open_app(bench, shelf, tip=True, added=0)
    model = script(plan(("tap", '"Add"'), status="continue"), plan(("tap", '"Add"')))
    passed(bench.run("- aiAction: put one more on the shelf", model=model))
    for tip in (False, True):
        app = open_app(bench, shelf, tip=tip, added=0)
        passed(bench.run(mode="replay"))
        assert app.added == 1


def test_after_a_dropped_connection_the_effect_decides(bench):
    open_editor(bench, dead=False)
    passed(bench.run("- aiTap: Save"))
    for dead, status in ((False, "passed"), (True, "unsure")):
        open_editor(bench, dead=dead)
        bench.virtual.faults.inject(Fault.DROP_AFTER_TAP)
        assert (bench.run(mode="replay").status, len(bench.phone.taps)) == (status, 1)


@pytest.mark.parametrize(("goal", "status", "taps"), [("send the form", "failed", 2), ("raise it to 4", "passed", 4)])
def test_a_counter_does_not_hide_a_circle(bench, goal, status, taps):
    def form(app):
        return [
            kit.toolbar("Form", None),
            kit.text(f"Count: {app.count}"),
            kit.button("Go", app.set(count=app.count + 1)),
        ]

    def model(request):
        return plan()(request) if '"Count: 4"\n' in request else plan(("tap", '"Go"'), status="continue")(request)

    app = open_app(bench, form, count=0)
    assert (bench.run(f"- aiAction: {goal}", model=model).status, app.count) == (status, taps)


@pytest.mark.parametrize("package", ["com.example.rocketlauncher", "com.example.inputmethods"])
@pytest.mark.parametrize("end", ["crash", "vanish"])
def test_the_death_of_any_app_fails_the_step(bench, package, end):
    def page(app):
        die = (lambda: app.system.crash(package)) if end == "crash" else (lambda: app.system.stop(app))
        return [kit.button("Go", die)]

    open_app(bench, page, package=package)
    assert failure(bench.run("- aiTap: Go")).message == f"{package} crashed"


def test_typing_must_get_the_answer_that_it_got(bench):
    def search(app):
        found = [kit.list_item(f"{app.query.text} shade")] if app.query.text and app.works else []
        return [kit.toolbar("Search", None), kit.edit(app.query), kit.recycler(app.scroll, found)]

    for works, status in ((True, "passed"), (True, "passed"), (False, "unsure")):
        open_app(bench, search, query=Field("Find"), works=works)
        assert bench.run("- aiInput: Find\n  value: lamp").status == status


def test_a_tap_that_showed_nothing_may_not_leave(bench):
    open_checkout(bench)
    passed(bench.run("- aiTap: Order", limits={"effect_ms": 100}))
    open_checkout(bench, page="Fehler")
    assert bench.run(mode="replay").status == "unsure"


def test_a_screen_that_passed_by_itself_is_not_required(bench):
    app = open_checkout(bench, page="One moment")

    def move_on(step):
        if step.kind == "action":
            app.system.after(0.1, app.set(page="Thanks"))

    passed(bench.run("- aiTap: Order\n- aiAssert: '\"Thanks\" is visible'", on_step=move_on, limits={"check_ms": 3000}))
    open_checkout(bench, page="Thanks")
    passed(bench.run(mode="replay"))


def test_a_greeting_does_not_make_another_screen(bench):
    def home(app):
        if not app.is_in:
            return [kit.toolbar("Start", None), kit.button("Enter", app.set(is_in=True))]
        return [
            kit.toolbar(app.greeting, None),
            kit.spacer(),
            kit.button("Send", nothing),
            kit.button("Request", nothing),
        ]

    for greeting in ("Good morning, Kim", "Welcome back, Lee"):
        open_app(bench, home, is_in=False, greeting=greeting)
        passed(bench.run("- aiTap: Enter"))


def test_an_error_does_not_stand_in_for_the_recorded_message(bench):
    open_checkout(bench, note="Ordered")
    passed(bench.run("- aiTap: Order"))
    open_checkout(bench, note="Something went wrong")
    attempt = bench.run(mode="replay")
    assert (attempt.status, "showed no error" in failure(attempt).message) == ("unsure", True)


def test_a_review_records_a_screen_in_the_middle_of_a_step_anew(bench):
    def wizard(app):
        title, label = (("Basket", "Order"), (app.question, "Yes"), ("Thanks", "Close"))[app.at]
        return [kit.toolbar(title, None), kit.button(label, app.set(at=app.at + 1))]

    for question, options in (
        ("Sure?", {}),
        ("One more look", {"review": True}),
        ("One more look", {"mode": "replay"}),
    ):
        open_app(bench, wizard, at=0, question=question)
        passed(bench.run('- aiAction: tap "Order" and then tap "Yes"', limits={"load_ms": 50}, **options))
