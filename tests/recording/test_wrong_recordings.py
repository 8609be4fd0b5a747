"""Recordings and repairs that would replay green while doing the wrong thing."""

import pytest

from flowtap.virtual import Phone
from flowtap.virtual.ui import kit
from flowtap.virtual.ui.widget import Scroll
from support.flows import failure, passed, pick, plan, script
from support.pages import show


@pytest.mark.parametrize("first", ["${a}", "7"])
def test_a_value_that_could_have_come_from_elsewhere_stays_pinned(bench, first):
    steps = f"- launch: lab://typing\n- aiAction: my message is {first} and my code ${{b}}"
    model = script(plan(("type", "Message", "7"), ("type", "Short code", "7")))
    passed(bench.run(steps, env={"a": "7", "b": "7"}, model=model))
    passed(bench.restart().run(env={"a": "7", "b": "7"}, mode="replay"))
    assert bench.restart().run(env={"a": "7", "b": "8"}, mode="replay").status == "unsure"


def test_a_count_is_not_taken_for_a_number_that_stands_nearby(bench):
    widgets = [kit.button("More", lambda: bench.phone.lab.toast("ok")), kit.text("Gate 2")]
    show(bench.phone, "Seats", lambda: widgets)
    more = ("tap", "More")
    passed(bench.run("- aiAction: get ${n} more seats", env={"n": "2"}, model=script(plan(more, more))))
    assert bench.run(env={"n": "5"}, mode="replay").status == "unsure"


def test_a_repair_does_not_hide_a_dead_button(bench):
    show(bench.phone, "Draft", lambda: [kit.button("Keep", lambda: bench.phone.lab.toast("ok"), id="keep")])
    passed(bench.run("- aiTap: the way to store it", model=script(pick("Keep"))))
    lock = bench.lock.read_text()
    show(bench.restart().phone, "Draft", lambda: [kit.button("Archive", lambda: None, id="archive")])
    attempt = bench.run(model=script(pick("Archive")))
    assert (attempt.status, bench.lock.read_text()) == ("failed", lock)
    assert "changes nothing" in failure(attempt).message


STORIES = [f"Story {letter * 3}" for letter in "abcdefghijklmnopqrstuvwxyz"]


def feed(bench, stories):
    """A new phone that shows these in a list with no id. Returns those that get opened."""
    opened, scroll = [], Scroll()

    def row(name):
        return kit.list_item(name, trail=kit.link("Read", lambda: (opened.append(name), bench.phone.lab.toast("ok"))))

    show(bench.restart().phone, "News", lambda: [kit.recycler(scroll, map(row, stories))])
    return opened


@pytest.mark.parametrize("step", ['aiTap: the first "Read" button', "aiTap: the first story", "aiTap: 第一篇文章"])
def test_the_first_item_is_whichever_is_first_today(bench, step):
    feed(bench, STORIES)
    passed(bench.run(f"- {step}", model=pick('"Read"')))
    opened = feed(bench, STORIES[::-1])
    passed(bench.run(mode="replay"))
    assert opened == STORIES[-1:]


def test_a_screens_only_list_is_scrolled_whatever_it_holds(bench):
    feed(bench, STORIES)
    passed(bench.run("- aiAction: reach the tale of z", model=script(plan(("seek", "list", "down Story zzz")))))
    feed(bench, STORIES[5:])
    passed(bench.run(mode="replay"))
    assert bench.phone.find("Story zzz")


def test_a_scroll_that_the_step_asked_for_is_kept_when_its_next_target_was_always_there(bench):
    model = script(plan(("scroll", None, "down"), ("tap", '"Cart"')))
    passed(bench.run("- aiAction: browse a little before the cart", model=model))
    passed(bench.restart().run(mode="replay"))
    assert bench.phone.shop.scroll.offset > 0


def test_having_nothing_to_do_and_having_something_to_do_are_both_kept(bench):
    def promoted():
        phone = Phone()
        phone.shop.show_promotion()
        return phone

    passed(bench.run("- aiAction: make sure that nothing is in the way", model=script(plan())))
    passed(bench.restart(promoted()).run(model=script(plan(("tap", "No thanks")))))
    for phone, taps in ((Phone(), 0), (promoted(), 1)):
        passed(bench.restart(phone).run(mode="replay"))
        assert len(phone.taps) == taps


def test_recording_afresh_keeps_what_a_sub_flows_other_callers_need(bench):
    (bench.folder / "open.yaml").write_text("inputs:\n  part:\ntasks:\n- flow:\n  - aiTap: something for my ${part}\n")
    call = "- runFlow: open.yaml\n  inputs: {{part: {}}}"
    for part, product in (("wrist", "Vista"), ("ears", "Aurora"), ("ears", "Breeze")):
        passed(bench.restart().run(call.format(part), model=script(pick(product)), mode="record"))
    lock = (bench.folder / "open.lock").read_text()
    assert [f"texts: [{name}" in lock for name in ("Vista", "Aurora", "Breeze")] == [True, False, True]


def test_text_typed_from_the_flows_context_is_not_replayed_under_another(bench):
    flow = """
        android:
        agent:
          aiActContext: the customer wants {}
        tasks:
        - flow:
          - aiAction: look up the customer's wish
    """
    passed(bench.run(flow.format("lumen"), model=script(plan(("type", "Search products", "lumen")))))
    passed(bench.restart().run(mode="replay"))
    assert bench.restart().run(flow.format("cables"), mode="replay").status == "unsure"
