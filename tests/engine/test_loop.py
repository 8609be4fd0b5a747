"""The plan, execute and replan loop, with a scripted model."""

import pytest

from support.flows import failure, passed, plan, script
from support.model_server import Cut, HttpError

GOAL = "- aiAction: get the best pair into my cart"
ADD = ("tap", "Add to cart")


def test_each_round_is_told_what_the_last_one_did(bench):
    model = script(plan(("tap", "Aurora"), status="continue", note="best: Aurora"), plan(ADD))
    attempt = passed(bench.run(GOAL, model=model))
    assert bench.phone.shop.cart == {"Aurora Headphones": 1}
    first, second = bench.requests
    assert first.system == second.system
    assert 'tap button "Aurora Headphones"' in second.user
    assert "best: Aurora" in second.user
    assert (attempt.steps[0].planner, attempt.steps[0].usage.calls) == ("model", 2)


def test_one_plan_holds_several_actions_on_one_screen(bench):
    passed(bench.run(GOAL, model=script(plan(("type", "Search products", "lumen"), ("key", None, "enter")))))
    assert bench.phone.shop.query == "lumen"


def test_the_rest_of_a_plan_is_dropped_once_the_screen_no_longer_fits(bench):
    passed(bench.run(GOAL, model=script(plan(("tap", "Pebble"), ADD), plan())))
    assert (bench.phone.shop.screen, bench.phone.shop.cart) == ("product", {})
    assert "not done, since the screen had changed" in bench.requests[1].user


def test_a_target_is_found_again_before_it_is_touched(bench):
    def while_thinking(request):
        bench.phone.shop.scroll.offset += 250
        return plan(("tap", "Vista Watch"))(request)

    passed(bench.run(GOAL, model=script(while_thinking)))
    assert bench.phone.shop.screen == "product"
    assert bench.phone.find("Vista Watch")


def test_nothing_is_sent_to_a_screen_that_changed_while_the_model_thought(bench):
    def while_thinking(request):
        bench.phone.open_url("shop://cart")
        return plan(("key", None, "back"))(request)

    passed(bench.run(GOAL, model=script(while_thinking, plan())))
    assert bench.phone.shop.screen == "cart"


def test_a_plan_may_finish_by_doing_nothing(bench):
    passed(bench.run(GOAL, model=script(plan())))
    assert not bench.phone.taps


def test_an_impossible_step_fails_with_the_reason(bench):
    attempt = bench.run(GOAL, model=script(plan(status="impossible", thought="nothing is for sale")))
    assert attempt.status == "failed"
    assert "nothing is for sale" in failure(attempt).message


def test_a_limit_of_n_allows_one_more_plan_whose_actions_still_run(bench):
    flow = f"android:\nagent:\n  replanningCycleLimit: 2\ntasks:\n- flow:\n  {GOAL}"
    attempt = bench.run(flow, model=plan(ADD, status="continue"))
    assert attempt.status == "failed"
    assert "replanningCycleLimit" in failure(attempt).message
    assert len(bench.requests) == bench.phone.shop.cart["Aurora Headphones"] == 3


def test_going_round_in_circles_ends_the_step_early(bench):
    def there_and_back(request):
        return plan(
            ("tap", "Navigate up" if "Navigate up" in request.split("<screen>")[1] else '"Cart"'), status="continue"
        )(request)

    attempt = bench.run(GOAL, model=there_and_back)
    assert "circles" in failure(attempt).message
    assert len(bench.requests) == 5


def test_a_tap_that_changed_nothing_is_not_sent_again(bench):
    bench.phone.open_url("lab://failures")
    attempt = bench.run(GOAL, model=plan(("tap", "Do nothing")))
    assert attempt.status == "failed"
    assert len(bench.phone.taps) == 1
    assert "nothing changed" in bench.requests[1].user


@pytest.mark.parametrize(
    "reply",
    [
        "",
        '```json\n{"why": "", "actions": [{"do": "tap", "on": 3, "arg": ""}}, "status": "done"]\n```',
        Cut('{"why": "", "actions": [{"do": "tap", "on": 3, "arg": ""}], "note": "", "status": "done"}'),
        {"why": "", "actions": [{"do": "shell", "on": 0, "arg": "reboot"}], "note": "", "status": "done"},
        {"why": "", "actions": [{"do": "tap", "on": 999, "arg": ""}], "note": "", "status": "done"},
        {"why": "", "actions": [{"do": "tap", "on": 0, "arg": "10,10"}], "note": "", "status": "done"},
        {"why": "", "actions": [], "note": "", "status": "continue"},
    ],
)
def test_a_bad_reply_is_asked_for_twice_more_and_taps_nothing(bench, reply):
    attempt = bench.run(GOAL, model=[reply] * 3)
    assert (attempt.status, failure(attempt).blame) == ("unsure", "model")
    assert (len(bench.requests), list(bench.phone.taps)) == (3, [])
    passed(bench.run(model=script(reply, plan(ADD))))
    assert bench.phone.shop.cart == {"Aurora Headphones": 1}


def test_a_model_cannot_reach_the_shell_through_an_argument(bench):
    hostile = "x; settings put global taken 1 #$(settings put global taken 1)"
    model = script(plan(("open", None, hostile)), plan(("type", "Search products", hostile)))
    passed(bench.run(GOAL, model=model))
    assert "taken" not in bench.virtual.android.settings["global"]
    assert bench.phone.find(hostile)


def test_a_step_that_needs_a_model_says_how_to_set_one(bench):
    attempt = bench.run(GOAL)
    assert attempt.status == "unsure"
    assert "--model" in failure(attempt).message


def test_absence_is_not_concluded_from_a_shortened_view(bench):
    flow = f"android:\nui_state:\n  max_elements: 3\ntasks:\n- flow:\n  {GOAL}"
    passed(bench.run(flow, model=script(plan(status="impossible"), plan(("tap", "Audio Cable")))))
    assert "Audio Cable" not in bench.requests[0].user
    assert bench.phone.shop.screen == "product"


def test_a_context_overflow_gets_one_retry_with_less(bench):
    overflow = HttpError(400, "This model's maximum context length is 512 tokens", "context_length_exceeded")
    passed(bench.run(GOAL, model=script(overflow, plan(("tap", '"Cart"')))))
    assert len(bench.requests[1].text) < len(bench.requests[0].text)
    assert bench.run(model=[overflow] * 5, mode="live").status == "unsure"
    assert len(bench.requests) == 2


def test_round_twenty_costs_at_most_twice_round_one_and_keeps_the_notes(bench):
    bench.phone.open_url("lab://typing")
    rounds = [
        plan(("type", "Message", f"draft {n} " * 9), status="continue", note="code 7" * (n == 0)) for n in range(19)
    ]
    passed(bench.run(GOAL, model=script(*rounds, plan())))
    first, last = bench.requests[0], bench.requests[19]
    assert len(last.text) <= 2 * len(first.text)
    assert all(part in last.user for part in ("get the best pair", "code 7", "draft 18", "Earlier: "))


def test_background_reaches_planned_actions_and_a_step_can_replace_it(bench):
    flow = (
        f"android:\nagent:\n  aiActContext: prefer cheap\ntasks:\n- flow:\n  {GOAL}\n  {GOAL}\n    context: prefer red"
    )
    passed(bench.run(flow, model=plan()))
    assert ["prefer cheap" in each.user for each in bench.requests] == [True, False]
    assert "prefer red" in bench.requests[1].user
