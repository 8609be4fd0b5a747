"""What a model is told while it records or repairs a goal, and what is made of its answers."""

from flowtap.virtual.ui import kit
from flowtap.virtual.ui.field import Field
from support.apps import open_app
from support.flows import failure, passed, plan, script
from support.goals import do, program

QUICK = {"load_ms": 50, "find_ms": 50, "effect_ms": 300}


def bill(app):
    if app.stage == "asking":
        return [kit.toolbar("Sure?", None), kit.button("Confirm", app.set(stage="paid"))]
    return [kit.toolbar("Bill", None), kit.text(app.stage), kit.button(app.label, app.set(stage=app.then))]


def open_bill(bench, label="Pay", then="paid"):
    return open_app(bench, bill, stage="open", label=label, then=then)


def test_the_hint_for_a_repair_ends_with_the_repair(bench):
    open_bill(bench)
    passed(bench.run("- aiAction: settle up", model=script(plan(("tap", "Pay")))))
    open_bill(bench, "Transfer")
    passed(bench.run(model=script(plan(("tap", "Transfer"), status="continue"), plan()), limits=QUICK))
    before, after = (request.text for request in bench.requests)
    assert "no longer fits" in before
    assert "earlier run" not in after


def test_a_review_goes_on_through_a_new_confirmation_but_not_round_an_error(bench):
    open_bill(bench)
    passed(bench.run("- aiAction: settle up", model=script(plan(("tap", "Pay")))))
    recorded = bench.lock.read_text()

    open_bill(bench, then="Payment failed")
    refusing = script(plan(status="impossible", thought="the payment failed"))
    assert "the payment failed" in failure(bench.run(review=True, model=refusing, limits=QUICK)).message
    assert bench.lock.read_text() == recorded

    for options in ({"review": True, "model": script(plan(("tap", "Confirm")))}, {"mode": "replay"}):
        app = open_bill(bench, then="asking")
        passed(bench.run(limits=QUICK, **options))
        assert app.stage == "paid"


def test_a_condition_is_recorded_in_any_language(bench):
    confirm = {"when": '"Confirm" is visible', "then": 'tap "Confirm"', "again": False}
    model = script(
        plan(("tap", "Pay"), status="continue", depends="condition"),
        {"branches": [], "holds": 0, "first": 'tap "Pay"'},
        {"branches": [confirm], "holds": 1, "first": ""},
    )
    for then, options in (("asking", {"model": model}), ("paid", {"mode": "replay"}), ("asking", {"mode": "replay"})):
        app = open_bill(bench, then=then)
        passed(bench.run("- aiAction: payer, en confirmant si on le demande", **options))
        assert app.stage == "paid"


def test_a_condition_that_cannot_be_stated_is_not_recorded_as_a_plain_tap(bench):
    pay = plan(("tap", "Pay"), depends="condition")
    open_bill(bench)
    model = script(pay, {"branches": [], "holds": 0, "first": ""}, pay, program(do(1)))
    attempt = passed(bench.run("- aiAction: zahle, falls der Betrag fair ist", model=model))
    assert "condition cannot be stated" in attempt.steps[-1].needs_model
    app = open_bill(bench)
    assert (bench.run(mode="replay").status, app.stage) == ("unsure", "open")


def test_a_live_preview_does_not_cut_a_plan_short(bench):
    def profile(app):
        fields = kit.edit(app.name, id="name"), kit.edit(app.motto, id="motto")
        return [kit.toolbar(app.name.text or "Untitled", None), *fields]

    app = open_app(bench, profile, name=Field("Name"), motto=Field("Motto"))
    model = script(plan(("type", "Name", "Field journal"), ("type", "Motto", "Spring")))
    passed(bench.run("- aiAction: call it Field journal, with Spring as its motto", model=model))
    assert (app.name.text, app.motto.text) == ("Field journal", "Spring")
