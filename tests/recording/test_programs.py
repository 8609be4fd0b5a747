"""Goals that depend on data or the date: recorded once, replayed on other data, and judged by the app's state."""

import json
import shutil
from dataclasses import replace
from datetime import date

import jsonschema
import pytest
import yaml

from flowtap.bundled import bundled
from flowtap.virtual import Phone
from flowtap.virtual.ui import kit
from support.apps import phone_with
from support.flows import failure, passed, plan, script
from support.goals import END, do, op, program


def data(*actions, **more):
    return plan(*actions, depends="data", **more)


def shop(cart=(), prices=None, **options):
    phone = Phone(**options)
    phone.shop.cart.update(dict.fromkeys(list(phone.shop.products)[: len(cart)], 1) if cart else {})
    for name, cents in (prices or {}).items():
        phone.shop.products[name] = replace(phone.shop.products[name], cents=cents)
    return phone


def add_in_row_of(name):
    def reply(request):
        line = plan(("tap", name), depends="data")(request)
        line["actions"][0]["on"] += 1
        return line

    return reply


def store(app):
    rows = [kit.list_item(name, f"${price}", on_tap=lambda n=name: app.picks.append(n)) for name, price in app.items]
    return [kit.toolbar("Store", None), kit.text(f"{len(app.picks)} picked"), kit.recycler(app.scroll, rows)]


def stocked(**prices):
    return phone_with(store, items=list(prices.items()), picks=[])


CHEAPEST = op("choose", 1, name="item", columns={"name": "Lamp", "price": "$10"}, order="item.price", take="1")


def test_the_cheapest_is_found_in_the_whole_list_on_every_run(bench):
    speakers = [each for each in bench.phone.shop.products.values() if each.category == "Speakers"]
    cheapest, last = min(speakers, key=lambda each: each.cents), speakers[-1]
    columns = {"name": cheapest.name, "price": f"${cheapest.price}"}
    model = script(
        plan(("tap", '"Speakers"'), status="continue", depends="nothing"),
        data(status="need_list"),
        data(("seek", None, f"down {cheapest.name}"), status="continue"),
        add_in_row_of(cheapest.name),
        program(
            do(1),
            op("choose", 2, name="item", count="Add to", columns=columns, order="item.price", take="1"),
            do(2),
            END,
        ),
    )
    passed(bench.run("- aiAction: add the cheapest speaker", model=model))
    assert all(each.name in bench.requests[2].user for each in speakers) and "2027-03-09" in bench.requests[0].user
    assert cheapest.name not in bench.lock.read_text()
    schema = json.loads(bundled("schemas/lock.schema.json").read_bytes())
    jsonschema.validate(yaml.safe_load(bench.lock.read_bytes()), schema)

    passed(bench.restart(shop(prices={last.name: 199}, changes=["small-screen"])).run(mode="replay"))
    assert bench.phone.shop.cart == {last.name: 1} != {cheapest.name: 1}


def test_a_program_is_kept_only_if_it_picks_what_the_model_picked(bench):
    bench.restart(stocked(Chair=30, Lamp=10, Desk=90))
    wrong = program({**CHEAPEST, "descending": True}, do(1), END)
    step = passed(bench.run("- aiAction: 选最便宜的", model=script(data(("tap", "Lamp")), *[wrong] * 3))).steps[0]
    assert 'would tap button "Desk"' in bench.requests[2].user and "no program fitted" in step.needs_model
    assert bench.restart(stocked(Chair=30, Lamp=10)).run(mode="replay").status == "unsure"
    assert bench.phone.own.picks == []


def test_another_flow_is_lent_the_reason_and_not_the_result(bench):
    model = script(data(("tap", "Lamp")), program(CHEAPEST, do(1), END))
    passed(bench.restart(stocked(Chair=30, Lamp=10, Desk=90)).run("- aiAction: pick the bargain", model=model))
    shutil.copy(bench.path, bench.folder / "other.yaml")
    bench.lock.rename(bench.folder / "other.lock")
    step = passed(bench.restart(stocked(Chair=30, Lamp=99, Desk=9)).run()).steps[0]
    assert (step.planner, bench.phone.own.picks) == ("shared", ["Desk"])
    passed(bench.restart(stocked(Sofa=2, Lamp=10)).run(mode="replay"))
    assert bench.phone.own.picks == ["Sofa"]


def test_places_in_a_list_and_a_condition(bench):
    first = op("choose", 1, name="item", columns={"name": "Chair"}, take="2")
    under = op("choose", 1, name="item", columns={"price": "$10"}, where="item.price < v1")
    model = script(
        *(data(("tap", "Chair"), ("tap", "Lamp")), program(first, do(1), END)),
        *(data(("tap", "Lamp"), ("tap", "Chair")), program(under, do(1), END)),
    )
    flow = "- aiAction: pick the first two\n- aiAction: pick all under ${LIMIT}"
    passed(bench.restart(stocked(Chair=30, Lamp=10, Desk=90)).run(flow, model=model, env={"LIMIT": "50"}))
    passed(bench.restart(stocked(Desk=90, Mug=5, Lamp=19, Chair=30)).run(mode="replay", env={"LIMIT": "20"}))
    assert bench.phone.own.picks == ["Desk", "Mug", "Mug", "Lamp"]
    feed = stocked(**{f"Item {number}": 60 + number for number in range(300)})
    assert bench.restart(feed).run(mode="replay", env={"LIMIT": "20"}, limits={"scroll_ms": 500}).status == "unsure"
    assert feed.own.picks == ["Item 0", "Item 1"]  # and "all" has no end to reach
    attempt = bench.restart(stocked(Desk=90)).run(mode="replay", env={"LIMIT": "20"})
    assert (attempt.status, bench.phone.own.picks) == ("unsure", []) and "needs 2" in failure(attempt).message


def test_every_item_is_deleted_however_many_there_are(bench):
    name = next(iter(bench.phone.shop.products))
    remove = data(("tap", "Remove"), status="continue")
    every = program(op("choose", 1, name="line", count="Remove", columns={"name": name}), do(1), END)
    flow = "- aiTap: Cart\n- aiAction: delete every item in the cart"
    passed(bench.restart(shop(cart=range(2))).run(flow, model=script(remove, remove, data(), every)))
    for count in (7, 0):
        passed(bench.restart(shop(cart=range(count))).run(mode="replay"))
        assert bench.phone.shop.cart == {}


def test_a_stepper_is_brought_to_a_computed_value_from_either_side(bench):
    name = next(iter(bench.phone.shop.products))
    line = op("choose", 1, name="line", count="Remove", take="1")
    stepper = op("adjust", 1, value="line.count", to="3", up="Increase", down="Decrease")

    def stated(request):
        reply = program({**line, "columns": {"name": name}}, stepper, END)(request)
        reply["program"][0]["columns"].append({"name": "count", "line": reply["program"][1]["up"] - 1, "text": "1"})
        return reply

    model = script(data(("tap", "Increase"), ("tap", "Increase")), stated)
    passed(bench.restart(shop(cart=range(1))).run("- aiTap: Cart\n- aiAction: make it three", model=model))
    bench.restart(shop(cart=range(1))).phone.shop.cart[name] = 5
    passed(bench.run(mode="replay"))
    assert bench.phone.shop.cart == {name: 3}


def test_tomorrow_is_picked_in_whichever_month_it_is(bench):
    tomorrow = op("date", 2, date="today + days(1)", format="dd MMMM y", previous="Previous month", next="Next month")
    model = script(
        data(("tap", "Delivery date"), status="continue"),
        data(("tap", "10 March 2027"), ("tap", '"OK"')),
        program(do(1), tomorrow, do(3)),
    )
    flow = "- aiTap: Cart\n- aiTap: Checkout\n- aiAction: choose tomorrow as the delivery date"
    passed(bench.restart(shop(cart=range(1))).run(flow, model=model))
    # The calendar opens three days ahead, so it has to be turned back.
    passed(bench.restart(shop(cart=range(1), today=date(2029, 12, 30))).run(mode="replay"))
    assert bench.phone.shop.pages[-1].delivery == date(2029, 12, 31)


def counter(app):
    lines = kit.pair("Seats free", str(app.free), "free"), kit.pair("Booked", str(app.booked), "booked")
    return [kit.toolbar("Seats", None), *lines, kit.button("More", app.set(booked=app.booked + 2))]


def test_a_loop_tests_values_that_it_reads_afresh(bench):
    reads = op("read", 1, name="free", line='"5"'), op("read", 1, name="booked", line='"1"')
    loop = program(*reads, op("repeat", until="number(booked) >= number(free)"), do(1), END)
    nothing = {"branches": [], "holds": 0}
    model = script(nothing, data(("tap", "More"), ("tap", "More")), loop)
    passed(bench.restart(phone_with(counter, free=5, booked=1)).run("- aiAction: book until full", model=model))
    passed(bench.restart(phone_with(counter, free=11, booked=4)).run(mode="replay"))
    assert bench.phone.own.booked == 12


def table(app):
    size = kit.button(str(app.size), lambda: None, id="size")
    return [kit.toolbar("Table", None), kit.text(app.said), size, kit.button("Reserve", app.set(said="Reserved"))]


@pytest.mark.parametrize("said", [{"depends": "state"}, {"depends": "nothing"}])
def test_what_was_already_so_has_to_be_so(bench, said):
    model = script(plan(("tap", "Reserve"), **said), program(op("require", 1, line='"4"'), do(1)))
    passed(bench.restart(phone_with(table, size=4, said="Party")).run("- aiAction: book for 4", model=model))
    passed(bench.restart(phone_with(table, size=4, said="Party")).run(mode="replay"))
    attempt = bench.restart(phone_with(table, size=2, said="Party")).run(mode="replay")
    assert (attempt.status, bench.phone.own.said) == ("unsure", "Party") and "relies on" in failure(attempt).message


def test_a_program_reads_no_variable_and_a_step_that_cannot_be_stated_says_so(bench):
    bench.restart(stocked(Chair=30, Lamp=10))
    prying = program({**CHEAPEST, "where": "item.name != TOKEN"}, do(1), END)
    model = script(data(("tap", "Lamp")), prying, program(cannot="it takes taste"))
    step = passed(bench.run("- aiAction: pick the nicest", model=model, env={"TOKEN": "abc-123-xyz"})).steps[0]
    assert "TOKEN has not been read" in bench.requests[2].user and step.needs_model == "it takes taste"


def test_a_row_that_may_be_an_item_is_never_passed_over(bench):
    model = script(data(("tap", "Lamp")), program(CHEAPEST, do(1), END))
    passed(bench.restart(stocked(Chair=30, Lamp=10)).run("- aiAction: pick the cheapest", model=model))
    attempt = bench.restart(stocked(Chair=30, Lamp="ask us")).run(mode="replay")
    assert (attempt.status, bench.phone.own.picks) == ("unsure", [])


def test_rows_that_the_model_scrolled_past_count_in_the_check_and_a_miss_is_healed(bench):
    prices = {f"Item {chr(65 + n) * 3}": 10 + n for n in range(18)}
    last = op("choose", 1, name="item", columns={"name": "Item AAA", "price": "$10"}, order="item.price", take="1")
    scroll = data(("scroll", None, "down"), status="continue")
    model = script(
        scroll, data(("tap", "RRR")), program(last, do(1), END), program({**last, "descending": True}, do(1))
    )
    passed(bench.restart(stocked(**prices)).run("- aiAction: pick the dearest", model=model))
    passed(bench.restart(stocked(**{**prices, "Item BBB": 99})).run(mode="replay"))
    assert bench.phone.own.picks == ["Item BBB"]

    readable = {**CHEAPEST, "count": "button", "where": "'ask' not in item.price", "descending": True}
    model = script(data(("tap", "Chair")), program(readable, do(1)))
    step = passed(bench.restart(stocked(Chair=30, Lamp=10, Desk="ask us")).run(model=model)).steps[0]
    assert step.repairs and "not in item.price" in bench.lock.read_text()


def test_the_first_under_a_heading_is_taken_whatever_it_is_called(bench):
    def routes(app):
        def row(name):
            return kit.list_item(name, "$4.00", on_tap=app.set(taken=name))

        rows = [kit.text("Recent"), *map(row, app.recent), kit.text("Suggested"), *map(row, app.suggested)]
        return [kit.toolbar("Ferries", None), kit.text(app.taken or "None"), kit.recycler(app.scroll, rows)]

    first = op("choose", 1, name="way", columns={"name": "Via Pier"}, where="way.heading == 'Suggested'", take="1")
    bench.restart(phone_with(routes, taken="", recent=["Via Bay"], suggested=["Via Pier", "Via Rock"]))
    model = script(data(("tap", "Via Pier")), program(first, do(1)))
    passed(bench.run("- aiAction: take the first suggested route", model=model))
    bench.restart(phone_with(routes, taken="", recent=["Via Pier", "Via Bay"], suggested=["Via Rock", "Via Pier"]))
    passed(bench.run(mode="replay"))
    assert bench.phone.own.taken == "Via Rock"


def test_a_branch_can_turn_on_a_number(bench):
    branches = {"branches": [{"when": '"Seats free" > 4', "then": 'tap "More"', "again": False}], "holds": 1}
    passed(
        bench.restart(phone_with(counter, free=5, booked=0)).run("- aiAction: book if over 4 free", model=[branches])
    )
    for free, booked in ((4, 0), (10, 2)):
        passed(bench.restart(phone_with(counter, free=free, booked=0)).run(mode="replay"))
        assert bench.phone.own.booked == booked
