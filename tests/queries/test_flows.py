"""Queries in whole flows on the virtual device, judged by the apps' own state."""

import re

import pytest

from flowtap.virtual import Phone
from support.flows import failure, number_of, passed, script

ITEMS = '- aiQuery: "{name: string, price: number, subTitle: string}[], the items on show"\n  name: items'
ALL_ITEMS = '- aiQuery: "{name: string, price: number, subTitle: string}[], all products"\n  name: items'
PRODUCT = re.compile(r'(\d+) button "([^"]+)" "([^"]+)" "\$([\d.]+)"')


def reply(answer, how="copied", keep=(), lines=(), whole=False):
    rules = [dict(zip(("op", "column", "value"), rule, strict=True)) for rule in keep]
    return {"all": whole, "how": how, "lines": list(lines), "keep": rules, "answer": answer}


def products_in(request):
    return [{"name": name, "price": float(price), "subTitle": sub} for _, name, sub, price in PRODUCT.findall(request)]


def lister(request):
    return reply(products_in(request))


def in_shop(bench):
    return [{"name": p.name, "price": p.price, "subTitle": p.subtitle} for p in bench.phone.shop.results]


def is_run_of(part, whole):
    return any(whole[start : start + len(part)] == part for start in range(len(whole)))


def data(attempt):
    return passed(attempt).steps[-1].data


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_list_is_read_afresh_after_a_scroll_and_its_answer_is_never_stored(bench, provider):
    first = data(bench.run("- aiAction: scroll down by 800px\n" + ITEMS, model=lister, provider=provider))
    assert len(bench.requests) == 1
    assert not any(str(value) in bench.lock.read_text() for item in first for value in item.values())

    attempt = bench.restart(Phone(data_seed=5)).run(mode="replay")
    assert attempt.steps[-1].planner == "recording"
    assert attempt.output["items"] == data(attempt) != first
    assert len(data(attempt)) == len(first) > 3
    assert is_run_of(data(attempt), in_shop(bench))


def test_rows_that_an_edge_cuts_never_give_partial_items(bench):
    passed(bench.run(ITEMS, model=lister))
    for offset in range(0, 1100, 219):
        bench.phone.shop.scroll.offset = offset
        named = {piece.text for e in bench.device.read().elements for piece in e.texts if piece.node.id == "name"}
        items = data(bench.run(mode="replay"))
        assert is_run_of(items, in_shop(bench))
        assert bench.phone.shop.scroll.offset == pytest.approx(offset, abs=80)
        assert {item["name"] for item in items} >= named > set()


def test_cells_with_ids_may_change_places(bench):
    first = data(bench.run(ITEMS, model=lister))
    assert data(bench.restart(Phone(changes=["price-first"])).run(mode="replay"))[:4] == first[:4]


def test_a_list_that_fitted_is_not_cut_short_when_it_grows(bench):
    bench.phone.shop.search("Watches")
    assert len(data(bench.run(ITEMS.replace("items on show", "results"), model=lister))) == 4
    bench.phone.shop.search("Headphones")
    assert data(bench.run(mode="replay")) == in_shop(bench)


def test_all_items_are_read_to_both_ends_and_the_list_is_put_back(bench):
    passed(bench.run("- aiAction: scroll down by 800px"))
    offset = bench.phone.shop.scroll.offset
    assert data(bench.run(ALL_ITEMS, model=lister)) == in_shop(bench)
    assert len(bench.requests) == 1
    assert bench.phone.shop.scroll.offset == pytest.approx(offset, abs=80)
    assert data(bench.restart(Phone(data_seed=3)).run(mode="replay")) == in_shop(bench)


def test_the_cheapest_is_chosen_again_from_the_whole_list(bench):
    def cheapest(request):
        best = min(products_in(request), key=lambda item: item["price"])
        return reply(best["name"], keep=[("min", f"${best['price']}", "")], whole=True)

    assert data(bench.run("- aiString: the name of the cheapest product", model=cheapest)) == "Audio Cable"
    bench.restart().phone.shop.search("Watches")
    assert data(bench.run(mode="replay")) == "Yarrow Band"


@pytest.mark.parametrize(("screen", "noun", "count"), [("short-list", "Row", 30), ("carousel", "Card", 15)])
def test_plain_lists_are_walked_in_either_direction(bench, screen, noun, count):
    flow = f'- launch: lab://{screen}\n- aiQuery: "string[], every {noun}"'
    labels = [f"{noun} {number}" for number in range(1, count + 1)]
    assert data(bench.run(flow, model=lambda request: reply(re.findall(rf'"({noun} \d+)"', request)))) == labels
    assert data(bench.restart().run(mode="replay")) == labels


def test_an_endless_list_has_no_answer(bench):
    flow = '- launch: lab://endless-list\n- aiQuery: "string[], every row"'
    attempt = bench.run(flow, model=[], limits={"scroll_ms": 300})
    assert attempt.status == "unsure"
    assert "no end" in failure(attempt).message


def test_an_empty_state_is_a_miss_until_a_model_has_seen_it(bench):
    passed(bench.run(ITEMS, model=lister))
    bench.phone.shop.search("zzz")
    missed = bench.run(mode="replay")
    assert (missed.status, failure(missed).blame) == ("unsure", "recording")

    assert data(bench.run(model=lambda request: reply([], lines=[number_of(request, "No results")]))) == []
    assert data(bench.run(mode="replay")) == []
    assert len(data(bench.restart().run(mode="replay"))) > 3


def test_a_captured_value_is_read_afresh_and_used_by_a_later_check(bench):
    flow = """
        - aiNumber: the number of results
          name: count
        - aiAssert: the text "${count} results" is visible
    """
    assert passed(bench.run(flow, model=[reply(32, whole=True)])).output["count"] == 32
    bench.restart().phone.shop.search("Watches")
    assert passed(bench.run(mode="replay")).output["count"] == 4


def test_a_variable_in_the_demand_stays_a_variable(bench):
    flow = "- aiNumber: the price of ${ITEM}"
    assert data(bench.run(flow, model=[reply(24.99)], env={"ITEM": "Pebble Speaker"})) == 24.99
    assert data(bench.run(mode="replay", env={"ITEM": "Vista Watch"})) == 189.99


def test_a_number_with_a_secret_name_is_hidden_too(bench):
    attempt = passed(bench.run("- aiNumber: how many results?\n  name: PIN", model=[reply(32, whole=True)]))
    assert attempt.output == {"PIN": "${PIN}"}


def test_a_judgement_stays_with_the_model(bench):
    judged = reply("gadgets", how="other")
    assert passed(bench.run("- aiAsk: what kind of shop is this?", model=[judged])).steps[0].needs_model
    attempt = bench.run(mode="replay", model=[judged])
    assert attempt.status == "unsure"
    assert "--judge" in failure(attempt).message
    assert data(bench.run(mode="replay", judge=True, model=[judged])) == "gadgets"


@pytest.mark.parametrize("answer", [None, [{"name": "Lamp", "price": "cheap", "subTitle": ""}]])
def test_no_answer_or_one_off_the_demands_shape_gives_no_data(bench, answer):
    attempt = bench.run(ITEMS, model=lambda _: reply(answer))
    assert (attempt.status, attempt.output) == ("unsure", {})


@pytest.mark.parametrize(("text", "truth"), [("Filter", True), ("Checkout", False)])
def test_a_plain_boolean_needs_no_model(bench, text, truth):
    assert data(bench.run(f'- aiBoolean: the text "{text}" is visible')) is truth


def test_a_question_about_looks_gets_a_screenshot_if_that_is_allowed(bench):
    flow = "- aiString: the colour of the prices"
    attempt = bench.run(flow, model=script(reply(None, how="look"), reply("blue", how="other")))
    assert data(attempt) == "blue"
    assert [len(request.images) for request in bench.requests] == [0, 1]
    assert bench.run(model=[reply("blue", how="look")], send_screenshots=False).status == "unsure"


def test_a_count_that_fitted_on_the_screen_is_later_taken_over_the_whole_list(bench):
    def counter(request):
        return reply(len(products_in(request)), "count", [("has", "Vista Watch", "")], whole=True)

    bench.phone.shop.search("Watches")
    assert data(bench.run("- aiNumber: how many products are listed?", model=counter)) == 4
    bench.phone.shop.search("Headphones")
    assert data(bench.run(mode="replay")) == 14


def test_the_settings_app_has_a_list_and_a_switch_that_replay(bench):
    flow = """
        - launch: com.android.settings
        - aiQuery: "{title: string, summary: string}[], the sections"
          name: sections
        - aiTap: '"Display"'
        - aiBoolean: whether the dark look is in use
          name: dark
    """

    def sections(request):
        return reply([{"title": a, "summary": b} for a, b in re.findall(r'button "([^"]+)" "([^"]+)"', request)])

    model = script(sections, lambda request: reply(False, lines=[number_of(request, 'switch "Dark theme"')]))
    recorded = passed(bench.run(flow, model=model)).output
    assert passed(bench.restart().run(mode="replay")).output == recorded

    passed(bench.restart().run(flow.replace("- aiBoolean", "- aiTap: '\"Dark theme\"'\n        - aiBoolean")))
    assert data(bench.restart().run(mode="replay")) is True
