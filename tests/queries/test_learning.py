"""An extractor learned on one screen, read on another. It must be right or miss."""

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flowtap.queries.ask import extractor_for
from flowtap.queries.evaluate import read
from flowtap.queries.extractor import Extractor, QueryMiss, formats_of, value_in
from flowtap.queries.learner import Answer
from flowtap.queries.page import Page
from flowtap.queries.table_learner import RowFilter
from support.screens import button, dialog, field, group, row, screen, scrolling, switch, text

LAMP, DESK = {"name": "Lamp", "price": 20}, {"name": "Desk", "price": 45.5}


def item(name, price, *more, ids=True):
    return group(text(name, id="name" * ids), text(price, id="price" * ids), *more, clickable=True)


def shop(*rows, title="Shop"):
    return Page(screen(text(title), button("Filter"), scrolling(*rows, id="list", scrollable=False)))


def page(*children):
    return Page(screen(text("Receipt"), button("Done"), *children))


def learned(on, data, *rules, demand="the items", how="copied", cite=None, old=None):
    cited = tuple(element for element in on.elements if cite and element.label == cite)
    extractor = extractor_for(demand, Answer(data, how, tuple(RowFilter(*rule) for rule in rules), cited), on, old, ())
    return msgspec.json.decode(msgspec.json.encode(extractor), type=Extractor)


TODAY = shop(text("Popular", id="header"), item("Lamp", "$20"), item("Desk", "$45.50"))


def test_other_data_and_other_headers_are_read():
    tomorrow = shop(item("Sofa", "$1,299.00"), text("Sale", id="header"), item("Mug", "$3"), item("Mug", "$3"))
    mug = {"name": "Mug", "price": 3}
    assert read(learned(TODAY, [LAMP, DESK]), tomorrow) == [{"name": "Sofa", "price": 1299}, mug, mug]


def test_a_part_of_a_text_is_found_without_storing_the_rest():
    extractor = learned(
        shop(item("City - Texas, USA", "$1"), item("Town - Kent, UK", "$2")), ["Texas, USA", "Kent, UK"]
    )
    assert read(extractor, shop(item("Lake - Como, Italy", "$3"))) == ["Como, Italy"]


def test_fields_that_are_equal_today_each_keep_their_own_caption():
    def stats(minutes, sessions):
        return page(row(text("Minutes"), text(minutes)), row(text("Sessions"), text(sessions)))

    extractor = learned(stats("0", "0"), {"minutes": 0, "sessions": 0}, demand="minutes and sessions")
    assert read(extractor, stats("9", "2")) == {"minutes": 9, "sessions": 2}


@pytest.mark.parametrize(
    "tomorrow",
    [
        shop(item("Lamp", "$20"), item("Desk", "€45")),
        shop(item("Lamp", "$20"), item("Desk", "Sold out")),
        shop(item("Lamp", "$20"), item("Desk", "$45", text("$60", id="was"))),
        shop(group(text("Desk", id="name"), clickable=True), item("Lamp", "$20")),
        shop(item("Lamp", "$20"), text("Could not load more", id="error")),
        shop(item("Lamp", "$20"), item("Sponsored", "$45")),
        shop(text("Popular", id="header")),
        shop(item("Lamp", "$20"), title="Wish list"),
    ],
)
def test_what_was_never_seen_is_a_miss(tomorrow):
    with pytest.raises(QueryMiss):
        read(learned(TODAY, [LAMP, DESK]), tomorrow)


def test_a_first_row_that_lacks_its_price_is_not_taken_for_a_cut_one():
    rows = group(text("Desk", id="name"), clickable=True), item("Lamp", "$20"), item("Mug", "$3")
    with pytest.raises(QueryMiss):
        read(learned(TODAY, [LAMP, DESK]), Page(screen(text("Shop"), button("Filter"), scrolling(*rows, id="list"))))


def test_without_ids_a_row_of_another_build_is_not_read_by_position():
    extractor = learned(shop(item("Lamp", "$20", ids=False), item("Desk", "$45.50", ids=False)), [LAMP, DESK])
    assert read(extractor, shop(item("Mug", "$3", ids=False))) == [{"name": "Mug", "price": 3}]
    with pytest.raises(QueryMiss):
        read(extractor, shop(item("Mug", "$3", ids=False), item("New", "Sofa", text("$9"), ids=False)))


def test_new_shapes_and_units_join_the_old_ones():
    old = learned(TODAY, [LAMP, DESK])
    sale = item("Mug", "€3", text("Sale", id="badge"))
    both = learned(shop(sale, sale), [{"name": "Mug", "price": 3}] * 2, old=old)
    assert read(both, shop(item("Lamp", "$20"), sale, text("More", id="header"))) == [LAMP, {"name": "Mug", "price": 3}]


def test_an_advert_that_differs_by_one_label_is_skipped():
    def listing(*sellers):
        return shop(*(item(f"From {seller}", "$5", text(seller, id="seller")) for seller in sellers))

    extractor = learned(listing("Acme", "Ad"), ["From Acme"])
    assert read(extractor, listing("Ad", "Bolt", "Corex")) == ["From Bolt", "From Corex"]


def test_a_field_that_fits_two_places_must_agree_in_both():
    def priced(now, was):
        return shop(item("Lamp", now, text(was, id="usual")), item("Desk", now, text(was, id="usual")))

    extractor = learned(priced("$20", "$20"), [20, 20])
    assert read(extractor, priced("$7", "$7")) == [7, 7]
    with pytest.raises(QueryMiss):
        read(extractor, priced("$7", "$9"))


def test_parts_of_one_text_and_switches_are_fields():
    def files(*rows):
        return shop(*(row(text(words, id="about"), switch(checked=on, id="sync")) for words, on in rows))

    answer = [{"size": 3, "synced": True}, {"size": 1.5, "synced": False}]
    extractor = learned(files(("Notes · 3 MB", True), ("Song · 1.5 MB", False)), answer)
    assert read(extractor, files(("Film · 700 MB", False))) == [{"size": 700, "synced": False}]
    with pytest.raises(QueryMiss):
        read(extractor, files(("Film · 2 GB", False)))


@pytest.mark.parametrize(
    ("demand", "data", "how", "rules", "then"),
    [
        ("names under 50", ["Lamp", "Desk"], "copied", [("<", "$20", "50")], ["Mug"]),
        ("the cheapest", LAMP, "copied", [("min", "$20", "")], {"name": "Mug", "price": 3}),
        ("the second name", "Desk", "copied", [("nth", "", "2")], "Mug"),
        ("the price of Desk", 45.5, "copied", [("=", "Lamp", "Desk")], 60),
        ("how many items", 2, "count", [("has", "$20", "")], 3),
        ("is the first over 100", False, "any", [("first", "", "1"), (">", "$20", "100")], True),
    ],
)
def test_a_stated_choice_of_rows_is_made_again(demand, data, how, rules, then):
    tomorrow = shop(item("Sofa", "$299"), item("Mug", "$3"), item("Desk", "$60"))
    assert read(learned(TODAY, data, *rules, demand=demand, how=how), tomorrow) == then


@pytest.mark.parametrize(
    ("demand", "data", "rules"),
    [
        ("items under 50", [LAMP, DESK], []),
        ("the cheapest item's name", "Lamp", []),
        ("cheap items", [LAMP], [("<", "$20", "30")]),
        ("the items", [LAMP], []),
        ("the items", [DESK, LAMP], []),
        ("the items", [LAMP, {"name": "Desk", "price": 46}], []),
        ("the items", [], []),
    ],
)
def test_an_answer_that_only_happens_to_fit_or_does_not_is_not_recorded(demand, data, rules):
    with pytest.raises(QueryMiss):
        learned(TODAY, data, *rules, demand=demand)


def test_a_value_follows_its_caption_and_not_its_twin():
    def totals(subtotal, total):
        return page(row(text("Subtotal"), text(subtotal)), row(text("Total"), text(total)))

    today = totals("$20", "$20")
    cited = tuple(element for element in today.elements if element.label == "$20")[1:]
    extractor = extractor_for("the total", Answer(20, cited=cited), today, None, ())
    assert read(extractor, totals("$30", "$35")) == 35


@pytest.mark.parametrize(
    ("build", "today", "tomorrow"),
    [
        (lambda value: text(f"Order number: {value}"), "A-1042", "B-77"),
        (lambda value: text(f"Order #{value} is on its way", id="status"), "1042", "77"),
        (lambda value: text(f"{value} item{'s' * (value != 1)}"), 1, 12),
        (lambda value: text(f"订单号：{value}"), "1042", "77"),
        (lambda value: field("Last name", value), "Okafor", "Lind"),
        (lambda value: switch("Last name", value), True, False),
    ],
)
def test_a_single_value_is_read_afresh(build, today, tomorrow):
    extractor = learned(page(build(today)), {"it": today}, demand="the value", cite="Last name")
    assert read(extractor, page(build(tomorrow))) == {"it": tomorrow}
    assert not isinstance(today, str) or today not in msgspec.json.encode(extractor).decode()
    with pytest.raises(QueryMiss):
        read(extractor, page(text("Something went wrong", id="status")))


def test_the_title_can_be_the_answer():
    extractor = learned(TODAY, "Shop", demand="the title")
    assert read(extractor, shop(item("Mug", "$3"), title="Outlet")) == "Outlet"


@settings(max_examples=300)
@given(
    before=st.text("ab$#(. ·,1<>…", max_size=6),
    value=st.integers(0, 10**6) | st.text("xy3 -", min_size=1, max_size=5),
    after=st.text("ab%#). |,2s", max_size=6),
)
def test_every_format_found_reads_its_value_back(before, value, after):
    words = f"{before}{value}{after}"
    for format in formats_of(value, words):
        assert value_in([words], [format]) == value


def test_a_row_may_lack_a_badge_that_is_never_read_but_not_its_name():
    cars = learned(shop(item("Panda", "EUR 31", text("LAST ONE"), ids=False)), [{"name": "Panda", "price": 31}])
    assert read(cars, shop(item("Picanto", "EUR 44", ids=False))) == [{"name": "Picanto", "price": 44}]
    with pytest.raises(QueryMiss):
        read(cars, shop(item("EUR 44", "LAST ONE", ids=False)))


def test_a_node_with_a_text_and_a_description_gives_the_one_that_was_meant():
    def timer(shown, spoken):
        return page(button(shown, description=spoken, id="timer"))

    left = learned(timer("4:10", "4 minutes 10 seconds to go"), "4:10", demand="the time left")
    assert read(left, timer("0:59", "59 seconds to go")) == "0:59"


def test_the_options_of_an_untitled_dialog_are_read():
    def options(*names):
        return scrolling(*(button(name, id="option") for name in names), scrollable=False)

    sizes = learned(Page(screen(over=[dialog(options("Small", "Large"))])), ["Small", "Large"])
    assert read(sizes, Page(screen(over=[dialog(options("S1", "Tall", "Huge"))]))) == ["S1", "Tall", "Huge"]
    with pytest.raises(QueryMiss):
        read(sizes, Page(screen(options("Small", "Large"))))
