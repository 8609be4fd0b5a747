"""Conditional steps and pop-up handlers."""

import pytest

from flowtap.virtual import Phone
from flowtap.virtual.ui import kit
from support.flows import failure, passed, pick, plan, script
from support.pages import show

VAGUE = "- aiAction: should a promotion get in the way, decline it if you can\n- aiTap: Cart"


def branches(*pairs, holds, again=False):
    return {"branches": [{"when": when, "then": then, "again": again} for when, then in pairs], "holds": holds}


def promoted():
    phone = Phone()
    phone.shop.show_promotion()
    return phone


@pytest.mark.parametrize(
    "sentence",
    ['if "Spring sale" shows, tap "No thanks", otherwise do nothing', "如果出现「Spring sale」，点击「No thanks」"],
)
def test_a_condition_is_tested_on_every_run_whichever_way_it_was_recorded(bench, sentence):
    passed(bench.run(f"- aiAction: {sentence}\n- aiTap: Cart"))
    assert "No thanks" in bench.lock.read_text()
    for phone, taps in ((promoted(), 2), (Phone(), 1)):
        passed(bench.restart(phone).run(mode="replay"))
        assert (phone.shop.screen, len(phone.taps)) == ("cart", taps)


def test_a_branch_that_was_never_seen_is_a_miss_until_auto_adds_it(bench):
    passed(bench.run(VAGUE, model=[branches(("a dialog is showing", "decline the promotion"), holds=0)]))
    passed(bench.restart().run(mode="replay"))
    assert bench.restart(promoted()).run(mode="replay").status == "unsure"
    assert not bench.phone.taps

    passed(bench.run(model=script(plan(("tap", "No thanks")))))
    for phone in (promoted(), Phone()):
        passed(bench.restart(phone).run(mode="replay"))
        assert phone.shop.screen == "cart"


@pytest.mark.parametrize(
    "statement",
    [
        branches(holds=0),
        branches(('"Limited offer" is visible', 'tap "Close"'), holds=0),  # wording that nobody has seen
        branches(('"Aurora Headphones" is visible', 'tap "Account"'), holds=0),  # the test and the model disagree
    ],
)
def test_a_condition_that_cannot_be_stated_exactly_stays_with_the_model(bench, statement):
    attempt = passed(bench.run(VAGUE, model=script(statement, plan())))
    assert "condition" in attempt.steps[0].needs_model
    assert bench.restart(promoted()).run(mode="replay").status == "unsure"
    passed(bench.run(model=script(plan(("tap", "No thanks")))))


HANDLED = """
    android:
    handlers:
      promotion: if "Spring sale" is visible, tap "No thanks"
    tasks:
      - flow:
          - aiTap: something for my wrist
          - aiTap: Add to cart
"""


@pytest.mark.parametrize(("recorded_on", "replayed_on"), [(promoted, Phone), (Phone, promoted)])
def test_a_handler_stays_out_of_recordings_and_is_counted(bench, recorded_on, replayed_on):
    first = passed(bench.restart(recorded_on()).run(HANDLED, model=script(pick("Vista Watch"))))
    assert "No thanks" not in bench.lock.read_text()
    second = passed(bench.restart(replayed_on()).run(mode="replay"))
    assert bench.phone.shop.cart == {"Vista Watch": 1}
    assert first.steps[0].handled + second.steps[0].handled == ["promotion"]


def test_a_pop_up_in_answer_to_a_tap_does_not_hide_a_dead_button(bench):
    flow = (
        HANDLED.replace("something for my wrist", "Vista Watch")
        + "          - aiTap: Cart\n          - aiTap: Checkout"
    )
    passed(bench.run(flow))
    phone = bench.restart(Phone(bugs=["dead-checkout-button"])).phone

    touch, pop_ups = bench.device.touch, [phone.shop.show_promotion]

    def touch_and_pop_up(gesture):
        in_cart = phone.shop.screen == "cart"
        touch(gesture)
        if in_cart and pop_ups:
            phone.shop.after(0.1, pop_ups.pop())

    bench.device.touch = touch_and_pop_up
    attempt = bench.run(mode="replay")
    assert "changes nothing" in failure(attempt).message
    assert attempt.steps[-1].handled == ["promotion"]


def test_a_handler_cannot_loop(bench):
    greedy = 'greedy: if "Aurora Headphones" is visible, tap "Headphones"'
    flow = f"android:\nhandlers:\n  {greedy}\ntasks:\n- flow:\n  - aiTap: Cart"
    attempt = bench.run(flow)
    assert (attempt.status, len(bench.phone.taps)) == ("unsure", 3)
    assert "greedy" in failure(attempt).message


SLEEPY = """
    - aiTap: Pebble Speaker
    - sleep: 900
    - aiTap: Add to cart
    - sleep: 300
    - aiAction: if "Offer" is visible, tap it
    - sleep: 300
    - aiAssert: '"Error" is not visible'
    - sleep: 300
    - runAdbShell: echo
"""


def test_sleeps_end_early_only_when_asked_and_only_before_a_recorded_target(bench):
    def shortened(**settings):
        return [
            bool(step.notes) for step in passed(bench.restart().run(SLEEPY, **settings)).steps if step.kind == "sleep"
        ]

    assert shortened() == [False] * 4
    assert shortened(shorten_sleeps=True) == [True, False, False, False]


def test_a_condition_is_not_tested_on_a_screen_that_is_still_loading(bench):
    phone, loading = bench.phone, [True]
    show(phone, "Inbox", lambda: [kit.spinner(0) if loading else kit.button("Got it", phone.lab.close)])
    phone.lab.after(0.6, loading.clear)
    passed(bench.run('- aiAction: if "Got it" is visible, tap it', limits={"find_ms": 10_000}))
    assert len(phone.taps) == 1


def test_a_branch_that_presses_a_key_needs_no_recording_and_no_repair(bench):
    passed(bench.run('- aiAction: if "Navigate up" is visible, press back'))
    lock = bench.lock.read_text()
    for url in ("shop://cart", "shop://account"):
        bench.phone.open_url(url)
        assert not passed(bench.run()).steps[0].repairs
    assert bench.lock.read_text() == lock


def test_a_branch_keeps_its_way_through_each_dialog_that_it_has_met(bench):
    def asking():
        phone = Phone()
        phone.open_url("lab://permission")
        phone.tap(*phone.find("Open camera").center)
        return phone

    stated = branches(("a dialog is showing", "get rid of it"), holds=1)
    step = "- aiAction: should anything get in the way, get rid of it if you can"
    passed(bench.restart(promoted()).run(step, model=script(stated, plan(("tap", "No thanks")))))
    passed(bench.restart(asking()).run(model=script(plan(("tap", "t allow")))))
    for phone in (promoted(), asking()):
        passed(bench.restart(phone).run(mode="replay"))


def test_a_step_that_repeats_until_something_shows_counts_afresh_on_each_run(bench):
    def tour(pages, works=True):
        phone, left = bench.restart().phone, list(range(pages))
        onward = kit.button("Next", left.pop if works else lambda: None)
        show(phone, "Tour", lambda: [kit.text(f"{len(left)} tips left"), onward] if left else [kit.text("All set")])
        return left

    stated = branches(('"All set" is not visible', 'tap "Next"'), holds=1, again=True)
    tour(2)
    passed(bench.run('- aiAction: keep tapping "Next" until "All set" shows', model=script(stated)))
    for pages in (4, 0):
        left = tour(pages)
        passed(bench.run(mode="replay"))
        assert (left, len(bench.phone.taps)) == ([], pages)
    tour(9)
    assert "still holds" in failure(bench.run(mode="replay", limits={"replans": 2})).message
    tour(2, works=False)
    bench.lock.unlink()
    assert (bench.run(model=script(stated)).status, len(bench.phone.taps)) == ("failed", 1)


def test_a_search_by_scrolling_counts_as_a_turn_that_did_something(bench):
    stated = branches(('"Row 29" is not visible', 'scroll down until "Row 29" shows'), holds=1, again=True)
    passed(bench.run("- launch: lab://short-list\n- aiAction: 找到Row 29，如果找不到则滚动找到", model=script(stated)))
    assert bench.phone.find("Row 29")


def test_a_goal_that_only_looks_conditional_is_recorded(bench):
    goal = "see what the cart shows when it is empty"
    passed(
        bench.run(f"- aiAction: {goal}", model=script(branches(("otherwise", goal), holds=1), plan(("tap", "Cart"))))
    )
    passed(bench.restart().run(mode="replay"))
    assert bench.phone.shop.screen == "cart"
