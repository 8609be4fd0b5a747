"""Checks in whole flows on the virtual device: recorded on the healthy app, replayed on others."""

import pytest

from flowtap.virtual import Fault, Phone
from support.flows import failure, number_of, passed, script
from support.judges import clause, judgement

FILL_CART = """
- aiTap: '"Pebble Speaker"'
- aiTap: '"Add to cart"'
- launch: shop://cart
"""
ADDS_UP = "the total is the subtotal plus shipping"


def true(claim, test, *of, **options):
    return lambda request: judgement(request, "true", clause(claim, test, *of, **options))


def verdict(word):
    return lambda request: judgement(request, word, why=f"it looks {word}")


def record_total(bench):
    def adds_up(request):
        amounts = ["#" + str(number_of(request, f'"{caption}"') + 1) for caption in ("Total", "Subtotal", "Shipping")]
        return judgement(request, "true", clause(ADDS_UP, "sum", *amounts))

    passed(bench.run(f"{FILL_CART}- aiAssert: {ADDS_UP}", model=adds_up))


def test_a_recorded_check_replays_on_other_data_with_no_model(bench):
    record_total(bench)
    assert "29.99" not in bench.lock.read_text()
    check = passed(bench.restart(Phone(data_seed=7)).run(mode="replay")).steps[-1]
    assert (check.planner, check.usage.calls, len(check.evidence)) == ("recording", 0, 3)


@pytest.mark.parametrize("options", [{"mode": "auto"}, {"mode": "replay", "judge": True}])
def test_a_false_recorded_check_is_never_handed_to_a_model(bench, options):
    record_total(bench)
    lock = bench.lock.read_text()
    attempt = bench.restart(Phone(bugs=["wrong-total"])).run(model=verdict("true"), **options)
    assert (attempt.status, bench.requests, bench.lock.read_text()) == ("failed", [], lock)
    assert "Total" in failure(attempt).expected
    assert '"Total" is "$34.99", and "Subtotal" plus "Shipping" is 29.99' in failure(attempt).seen


def test_a_reworded_control_is_no_fault_of_the_app_and_a_review_repairs_it(bench, monkeypatch):
    monkeypatch.chdir(bench.lock.parents[1])
    claim = "one can buy it"
    flow = f"- aiTap: '\"Pebble Speaker\"'\n- aiAssert: {claim}"
    passed(bench.run(flow, model=true(claim, "present", "Add to cart")))
    attempt = bench.restart(Phone(changes=["add-to-basket"])).run(model=verdict("true"))
    stopped = failure(attempt)
    assert (attempt.status, stopped.blame, stopped.candidates) == ("unsure", "changed", ['button "Add to basket"'])
    assert (f"flowtap review {bench.lock.parent.name}/flow.yaml" in stopped.message, bench.requests) == (True, [])
    bench.restart(Phone(changes=["add-to-basket"]))
    passed(bench.run(model=true(claim, "present", "Add to basket"), review=True))
    assert "Add to basket" in bench.lock.read_text()


def test_a_wrong_value_fails_by_rule_with_both_values(bench):
    attempt = bench.run('- launch: lab://receipt\n- aiAssert: the element with id total has the text "99"')
    assert (attempt.status, failure(attempt).seen) == ("failed", '"12"')
    assert "99" in failure(attempt).expected


def test_a_captured_value_is_checked_afresh(bench):
    claim = "what is owed comes to ${due}"
    flow = f"- launch: lab://receipt\n- aiAssert: {claim}"
    passed(bench.run(flow, env={"due": "12"}, model=true(claim, "value", "12", arg="= ${due}")))
    passed(bench.run(env={"due": "12"}, mode="replay"))
    assert bench.run(env={"due": "99"}, mode="replay").status == "failed"


@pytest.mark.parametrize(("button", "status"), [("Save draft", "passed"), ("Submit", "failed")])
def test_a_toast_is_evidence_for_the_next_check(bench, button, status):
    flow = f"- launch: lab://brief-error\n- aiTap: '\"{button}\"'\n- aiAssert: '\"Draft saved\" is visible'"
    assert bench.run(flow).status == status


def test_a_wait_may_be_for_a_message_to_go(bench):
    flow = "- launch: lab://brief-error\n- aiTap: '\"Save draft\"'\n- {}: '\"Draft saved\" is not visible'"
    assert [bench.run(flow.format(step)).status for step in ("aiAssert", "aiWaitFor")] == ["failed", "passed"]


def test_an_unreadable_screen_never_proves_an_absence(bench):
    bench.virtual.faults.hold(Fault.NULL_ROOT)
    attempt = bench.run("- aiAssert: '\"Sold out\" is not visible'")
    assert (attempt.status, failure(attempt).blame) == ("unsure", "device")


def test_a_whole_list_is_read_to_both_ends(bench):
    claim = "the shop offers 32 products"
    passed(bench.run(f"- aiAssert: {claim}", model=true(claim, "count", "all $129.99", arg="= 32")))
    assert (len(bench.requests), bench.phone.shop.scroll.offset) == (1, pytest.approx(0, abs=30))
    attempt = bench.restart(Phone(bugs=["missing-row"])).run(mode="replay")
    assert (attempt.status, "shows 31 times" in failure(attempt).seen) == ("failed", True)


def test_a_wait_asks_a_model_only_once_about_a_screen(bench):
    attempt = bench.run("- aiWaitFor: it is raining\n  timeout: 500\n  checkIntervalMs: 10", model=verdict("false"))
    assert (attempt.status, failure(attempt).seen, len(bench.requests)) == ("failed", "it looks false", 1)


@pytest.mark.parametrize("step", ["aiAssert", "aiWaitFor"])
def test_a_false_verdict_is_judged_again_when_the_screen_changes(bench, step):
    def too_early(request):
        bench.phone.shop.show_promotion()
        return judgement(request, "false")

    flow = f"- {step}: something is on offer" + "\n  timeout: 500" * (step == "aiWaitFor")
    passed(bench.run(flow, model=script(too_early, true("something is on offer", "dialog"))))


def test_a_model_that_cannot_tell_is_no_pass_and_no_failure(bench):
    assert bench.run("- aiAssert: it is cheap", model=verdict("unsure")).status == "unsure"
    assert not bench.lock.exists()


def test_a_claim_that_cannot_be_stated_stays_with_the_model(bench):
    first = passed(bench.run("- aiAssert: it is tidy", model=true("it is tidy", "unstated", arg="a matter of taste")))
    assert "a matter of taste" in first.steps[0].needs_model
    assert "--judge" in failure(bench.run(mode="replay", model=verdict("true"))).message
    assert passed(bench.run(mode="replay", judge=True, model=verdict("true"))).steps[0].usage.calls == 1
    assert bench.run(mode="replay", judge=True, model=verdict("false")).status == "failed"


def test_judge_answers_no_check_that_merely_lacks_a_recording(bench):
    attempt = bench.run("- aiAssert: it is tidy", mode="replay", judge=True, model=verdict("true"))
    assert (attempt.status, bench.requests) == ("unsure", [])


def test_a_screenshot_is_sent_when_asked_for_and_allowed(bench):
    flow = "- aiAssert: the main button stands out in green"
    attempt = passed(bench.run(flow, model=script(verdict("screenshot"), true("green", "unstated"))))
    assert [len(request.images) for request in bench.requests] == [0, 1]
    assert "screenshot" in attempt.steps[0].needs_model
    assert bench.run(model=verdict("screenshot"), send_screenshots=False).status == "unsure"
    assert [len(request.images) for request in bench.requests] == [0]


def test_a_rule_that_found_its_subject_fails_once_that_is_gone(bench):
    assert passed(bench.run("- aiAssert: there is a Filter button on the page")).steps[0].planner == "rules"
    attempt = bench.restart(Phone(bugs=["missing-filter-button"])).run(model=verdict("true"))
    assert (attempt.status, bench.requests) == ("failed", [])
