"""Actions are recorded once and then replay with no model."""

import difflib

import pytest

from flowtap.virtual import Phone
from support.flows import failure, passed, pick, plan, script

BUY = "- aiAction: get a pocket speaker ready to pay for"


def record_purchase(bench, steps=BUY):
    taps = [plan(("tap", label), status="continue") for label in ("Pebble", "Add to cart", '"Cart"', "Checkout")]
    passed(bench.run(steps, model=script(*taps, plan())))
    return bench.lock.read_text()


def test_a_recording_replays_and_leaves_its_file_alone(bench):
    record_purchase(bench)
    written = bench.lock.stat().st_mtime_ns
    for mode in ("replay", "auto"):
        attempt = passed(bench.restart(Phone(data_seed=3)).run(mode=mode, model=[]))
        assert (bench.phone.shop.cart, bench.phone.shop.screen) == ({"Pebble Speaker": 1}, "checkout")
        assert (attempt.steps[0].planner, bench.requests) == ("recording", [])
    assert bench.lock.stat().st_mtime_ns == written


def test_replay_never_asks_or_writes_and_live_ignores_recordings(bench):
    assert bench.run(BUY, model=[], mode="replay").status == "unsure"
    passed(bench.run("- aiTap: Cart", mode="replay"))
    assert (bench.requests, bench.lock.exists()) == ([], False)
    lock = record_purchase(bench.restart())
    passed(bench.restart().run(model=script(plan(("tap", "Vista"))), mode="live"))
    assert bench.lock.read_text() == lock


def test_record_starts_afresh(bench):
    record_purchase(bench)
    passed(bench.restart().run(model=script(plan(("tap", "Vista"))), mode="record"))
    assert ("Vista" in bench.lock.read_text(), "Pebble" in bench.lock.read_text()) == (True, False)


def test_a_repair_that_reads_like_the_old_move_says_what_differs(bench):
    passed(bench.run("- aiAction: show my purchases", model=script(plan(("tap", '"Cart"')))))
    bench.lock.write_text(bench.lock.read_text().replace("id: action_cart", "id: old_cart, exact: [id]"))
    (repair,) = passed(bench.restart().run(model=script(plan(("tap", '"Cart"'))))).steps[0].repairs
    assert repair.before != repair.after and "which is button" in repair.after


def test_a_repair_is_marked_and_is_a_small_diff(bench):
    steps = "- aiTap: Filter\n- aiAction: keep to wireless ones"
    passed(bench.run(steps, model=script(plan(("tap", "Wireless"), ("tap", "Apply")))))
    before = bench.lock.read_text()

    missed = bench.restart(Phone(changes=["new-id-and-label"])).run(mode="replay")
    assert (missed.status, failure(missed).blame) == ("unsure", "recording")
    assert "Show results" in failure(missed).candidates[0]

    healed = passed(bench.restart(Phone(changes=["new-id-and-label"])).run(model=script(plan(("tap", "Show results")))))
    (repair,) = healed.steps[1].repairs
    assert (repair.before, repair.after) == ('tap button "Apply"', 'tap button "Show results"')
    assert bench.phone.shop.filters.connections == {"Wireless"}
    changed = [
        line for line in difflib.ndiff(before.splitlines(), bench.lock.read_text().splitlines()) if line[0] == "+"
    ]
    assert 1 <= len(changed) <= 4


def test_a_dead_button_fails_and_is_neither_repeated_nor_healed(bench):
    lock = record_purchase(bench)
    attempt = bench.restart(Phone(bugs=["dead-checkout-button"])).run(model=[])
    assert (attempt.status, failure(attempt).blame) == ("failed", "app")
    assert (len(bench.phone.taps), bench.requests, bench.lock.read_text()) == (4, [], lock)


def test_an_action_that_no_longer_leads_on_fails(bench):
    steps = """
        - launch: shop://account
        - aiInput: Email
          value: a@shop.example
        - aiInput: Password
          value: ${WORD}
        - aiTap: the Sign in button
    """
    passed(bench.run(steps, env={"WORD": "right"}))
    attempt = bench.restart().run(env={"WORD": "wrong"}, mode="replay")
    assert (attempt.status, bench.phone.shop.user) == ("failed", None)


def test_a_target_gone_with_no_close_candidate_is_not_called_stale(bench):
    passed(bench.run("- aiTap: the way to narrow the list", model=script(pick("Filter"))))
    attempt = bench.restart(Phone(bugs=["missing-filter-button"])).run(mode="replay")
    assert (attempt.status, failure(attempt).blame, list(bench.phone.taps)) == ("unsure", "changed", [])


def test_variables_stay_variables(bench):
    passed(
        bench.run(
            "- aiAction: look at ${item} more closely",
            env={"item": "Pebble Speaker"},
            model=script(plan(("tap", "Pebble"))),
        )
    )
    assert "Pebble" not in bench.lock.read_text()
    passed(bench.restart().run(env={"item": "Vista Watch"}, mode="replay"))
    assert (bench.phone.shop.screen, bool(bench.phone.find("Vista Watch"))) == ("product", True)
    assert bench.restart().run(env={"item": "Grand Piano"}, mode="replay").status == "unsure"
    assert not bench.phone.taps


def test_a_recording_that_interpreted_a_value_serves_that_value_alone(bench):
    steps = "- aiAction: look at something for my ${part}"
    passed(bench.run(steps, env={"part": "wrist"}, model=script(plan(("tap", "Vista")))))
    assert bench.restart().run(env={"part": "ears"}, mode="replay").status == "unsure"
    passed(bench.run(env={"part": "ears"}, model=script(plan(("tap", "Aurora")))))
    for part, product in (("wrist", "Vista Watch"), ("ears", "Aurora Headphones")):
        passed(bench.restart().run(env={"part": part}, mode="replay"))
        assert (bench.phone.shop.screen, bool(bench.phone.find(product))) == ("product", True)


def test_scrolling_is_recorded_as_what_it_looked_for(bench):
    scroll = plan(("scroll", None, "down"), status="continue")
    steps = "- launch: lab://short-list\n- aiAction: choose the row with the prime before 31"
    passed(bench.run(steps, model=script(scroll, scroll, plan(("tap", "Row 29")))))
    assert bench.lock.read_text().count("do: scroll") == 1
    passed(bench.restart(Phone(changes=["small-screen"])).run(mode="replay"))
    assert bench.phone.lab.pressed == ["Row 29"]


def test_scrolling_with_no_named_end_is_not_recorded_as_swipes(bench):
    scroll = plan(("scroll", None, "down"), status="continue")
    attempt = passed(bench.run("- aiAction: go down to the cheap ones", model=script(scroll, scroll, plan())))
    assert attempt.steps[0].needs_model
    assert bench.restart().run(mode="replay").status == "unsure"


def test_an_action_without_a_target_replays_only_on_its_own_screen(bench):
    bench.phone.open_url("shop://cart")
    passed(bench.run("- aiAction: leave it for now", model=script(plan(("key", None, "back")))))
    bench.phone.open_url("shop://account")
    assert (bench.run(mode="replay").status, bench.phone.shop.screen) == ("unsure", "sign-in")
    bench.phone.open_url("shop://cart")
    passed(bench.run(mode="replay"))
    assert bench.phone.shop.screen != "cart"


def test_having_had_nothing_to_do_is_not_replayed_on_another_screen(bench):
    passed(bench.run("- aiAction: make sure that nothing is in the way", model=script(plan())))
    passed(bench.run(mode="replay"))
    bench.phone.shop.show_promotion()
    assert bench.run(mode="replay").status == "unsure"


def test_a_value_copied_from_the_screen_is_never_replayed(bench):
    attempt = passed(
        bench.run(
            "- aiAction: look up the top product by name", model=script(plan(("type", "Search products", "Aurora")))
        )
    )
    assert "read from the screen" in attempt.steps[0].needs_model
    assert "Aurora" not in bench.lock.read_text()


def test_a_failed_flow_keeps_only_the_steps_before_its_last_passed_check(bench):
    steps = """
        - aiTap: something for my wrist
        - aiAssert: '"Vista Watch" is visible'
        - aiTap: the way to buy it
        - aiAssert: '"Nowhere" is visible'
    """
    assert bench.run(steps, model=script(pick("Vista"), pick("Add to cart"))).status == "failed"
    assert ("wrist" in bench.lock.read_text(), "buy it" in bench.lock.read_text()) == (True, False)


def test_steps_with_one_text_keep_their_own_recordings_through_edits(bench):
    onward = "- aiTap: the way on\n"
    passed(
        bench.run(
            f"{onward}- aiTap: Add to cart\n{onward}{onward}",
            model=script(pick("Pebble"), pick('"Cart"'), pick("Checkout")),
        )
    )
    edited = f'- aiTap: Speakers\n{onward}- aiAction: tap "Add to cart"\n{onward}- aiTap: Increase quantity\n{onward}'
    passed(bench.restart().run(edited))
    assert (bench.phone.shop.cart, bench.phone.shop.screen) == ({"Pebble Speaker": 2}, "checkout")
    assert "do: tap Add to cart" not in bench.lock.read_text()


def test_variants_for_different_devices_coexist(bench):
    steps = "- aiTap: a product in sight"
    small = {"changes": ["small-screen"]}
    passed(bench.run(steps, model=script(pick("Breeze"))))
    passed(bench.restart(Phone(**small)).run(model=script(pick("Pebble")), mode="record"))
    for phone, product in ((Phone(), "Breeze Headphones"), (Phone(**small), "Pebble Speaker")):
        passed(bench.restart(phone).run(mode="replay"))
        assert (phone.shop.screen, bool(phone.find(product))) == ("product", True)


@pytest.mark.parametrize(
    "how", ["- aiTap: something for my wrist\n  cacheable: false", "- aiAction: hide the keyboard"]
)
def test_some_steps_leave_no_recording(bench, how):
    passed(bench.run(how, model=pick("Vista")))
    assert not bench.lock.exists()


def test_a_sub_flow_is_recorded_once_for_all_its_callers(bench):
    (bench.folder / "open.yaml").write_text(
        "inputs:\n  item:\ntasks:\n- flow:\n  - aiAction: look at ${item} more closely\n"
    )
    call = "- runFlow: open.yaml\n  inputs: {{item: {}}}\n- aiTap: Add to cart\n- AndroidBackButton:\n"
    passed(bench.run(call.format("Pebble Speaker") + call.format("Vista Watch"), model=script(plan(("tap", "Pebble")))))
    assert bench.phone.shop.cart == {"Pebble Speaker": 1, "Vista Watch": 1}
    assert "more closely" in (bench.folder / "open.lock").read_text()
    assert "more closely" not in bench.lock.read_text()


def test_a_recorded_way_that_breaks_off_is_not_finished_by_rules(bench):
    bench.phone.tap(*bench.phone.find("Add to cart").center)
    passed(
        bench.run(
            "- aiAction: go to the checkout page",
            model=script(plan(("tap", '"Cart"'), status="continue"), plan(("tap", "Checkout"))),
        )
    )
    assert (bench.restart().run(mode="replay").status, bench.phone.shop.screen) == ("unsure", "cart")


def test_a_target_that_was_pushed_out_of_sight_is_scrolled_to(bench):
    passed(bench.run("- launch: lab://short-list\n- aiTap: the row for a dozen", model=script(pick("Row 12"))))
    attempt = passed(bench.restart(Phone(changes=["small-screen"])).run(mode="replay"))
    assert (bench.phone.lab.pressed, attempt.steps[1].repairs) == (["Row 12"], [])
    assert "scrolled" in attempt.steps[1].notes[0]
