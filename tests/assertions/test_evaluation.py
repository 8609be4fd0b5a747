from dataclasses import replace
from decimal import Decimal

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flowtap.assertions.evidence import Listing, Observation, Setting
from flowtap.assertions.matchers import evaluate
from flowtap.assertions.types import (
    Absent,
    AllOf,
    AnyOf,
    Became,
    Changed,
    Compare,
    Count,
    DialogShowing,
    ErrorShowing,
    HasState,
    Not,
    Numbers,
    Order,
    Pattern,
    Present,
    ScreenIs,
    Value,
)
from flowtap.assertions.types import Assertion as AnyTest
from flowtap.screen import Screen
from flowtap.screen.locators.selector import Selector
from flowtap.text.values import contains, number_of
from flowtap.variables import Variables
from support.screens import button, dialog, field, group, node, row, screen, scrolling, surface, switch, text

PRICES = Selector(id="price")
TOTAL = Selector(beside="Total")


def cart(*prices, total="$30.00", scrolls=False):
    rows = [row(text(f"Item {'ABCD'[n]}", id="name"), text(price, id="price")) for n, price in enumerate(prices)]
    return screen(
        text("Cart"),
        scrolling(*rows, scrollable=scrolls),
        row(text("Subtotal"), text("$30.00")),
        row(text("Total"), text(total, id="total")),
        button("Pay"),
    )


def truth(test, shown, **observed):
    return evaluate(test, Observation(shown, **observed)).truth


def says(words):
    return Present(Selector(text=words))


def test_a_wrong_value_fails_with_expected_and_seen():
    finding = evaluate(Value(Selector(id="total"), "99"), Observation(cart(total="12")))
    assert (finding.truth, finding.expected, finding.seen) == (False, '#total is "99"', '"12"')
    assert [element.label for element in finding.evidence] == ["12"]


def test_a_value_is_not_rescued_by_the_same_amount_elsewhere():
    assert truth(Value(TOTAL, "30"), cart("$30.00")) is True
    assert truth(Value(TOTAL, "30"), cart("$30.00", total="$31.00")) is False


@pytest.mark.parametrize(
    "layout",
    [
        [text("Total: $5")],
        [text("Total $5")],
        [row(text("Total:"), text("$5"))],
        [text("Total"), text("$5")],
        [group(text("Total"), text("$5"), clickable=True)],
        [field("Total", "$5")],
    ],
)
def test_a_caption_finds_its_value(layout):
    assert truth(Value(TOTAL, "$5"), screen(text("Cart"), text("Total savings $9"), *layout)) is True


def test_a_missing_value_does_not_borrow_the_next_line():
    shown = screen(text("Cart"), text("Total"), row(text("$5"), text("voucher")))
    assert truth(Value(TOTAL, "$5"), shown) is False


@pytest.mark.parametrize(
    ("shown", "wanted", "same"),
    [("$20.00", "20", True), ("20,00 €", "20", True), ("€20", "$20", False), ("-$20", "20", False),
     ("1.10", "1.1", False), ("004217", "4217", False), ("$200", "20", False),
     ("- $50.00", "$50.00", False), ("($50.00)", "$50.00", False), ("CA$20.00", "$20", False),
     ("$20 off", "$20", False),
     ("NaN (was $20.00)", "$20", False), ("2 × $20.00", "$20", False), ("$2 million", "$2", False),
     ("1.250 €", "1,25 €", False), ("1.250 €", "1250", True), ("$1,250", "1250", True),
     ("CHF 1’250.00", "1250", True),
     ("($50.00)", "-50", True)],
)  # fmt: skip
def test_only_money_is_read_as_an_amount(shown, wanted, same):
    assert truth(Value(TOTAL, wanted), cart(total=shown)) is same


@pytest.mark.parametrize(
    ("shown", "phrase", "found"),
    [("112", "12", False), ("12.50", "12", False), ("-12", "12", False), ("-$12", "$12", False),
     ("Order A-12.", "12", True), ("Unpaid", "paid", False), ("PAY NOW", "Pay", True), ("共3件商品", "3件", True),
     ("1\u202f250,00\xa0€", "250,00 €", False), ("CHF 1’250.00", "250.00", False), ("- $50.00", "$50.00", False),
     ("jo.ann@shop.example", "ann@shop.example", False), ("Mail ann@shop.example.", "ann@shop.example", True),
     ("CA$20", "$20", False), ("Lamp - $5", "$5", True), ("Pay ($5)", "$5", True), ("Wi\u2011Fi", "Wi-Fi", True)],
)  # fmt: skip
def test_text_is_matched_by_whole_words(shown, phrase, found):
    assert contains(shown, phrase) is found


@settings(max_examples=60)
@given(st.decimals(min_value=-(10**7), max_value=10**7, places=2))
def test_amounts_are_read_in_both_conventions(amount):
    english = f"{amount:,}"
    assert number_of(f"Total: ${english}") == amount
    assert number_of(english.translate(str.maketrans(",.", ".,")) + " €") == amount


def test_the_screen_or_else_the_locale_says_what_a_point_means():
    litres = Compare(Numbers((TOTAL,)), "<", "2")
    assert truth(litres, cart("$1.10", total="1.250"), setting=Setting("de-DE")) is True
    assert truth(litres, screen(row(text("Total"), text("1.250"))), setting=Setting("de-DE")) is False
    assert truth(litres, screen(row(text("Total"), text("1.250"))), setting=Setting("en-US")) is True


def test_a_pages_own_dialog_in_a_web_view_is_a_dialog():
    modal = node("android.app.Dialog", text("Accept cookies?"), button("Yes"))
    assert truth(DialogShowing(), screen(text("Shop"), node("android.webkit.WebView", text("Lamp"), modal))) is True


def test_dates_and_rounded_figures_are_not_numbers():
    assert number_of("12.03.2026") is number_of("12/03/2026") is None
    assert number_of("1.2k") is number_of("3万") is None
    assert number_of("2 × $4.50") == Decimal("4.5")


def test_two_fitting_elements_are_unsure():
    assert truth(Value(PRICES, "$10"), cart("$10", "$10")) is None


def test_the_opposite_of_a_value_needs_the_value():
    assert truth(Not(Value(TOTAL, "$0")), cart()) is True
    assert truth(Not(Value(TOTAL, "$0")), screen(text("Cart"))) is False


@pytest.mark.parametrize("blind", [Screen([]), screen(), screen(text("Game"), surface((0, 200, 1080, 2400)))])
@pytest.mark.parametrize(
    "test", [Absent(Selector(text="Pay")), says("Pay"), Not(ErrorShowing()), Count(PRICES, "=", "0")]
)
def test_nothing_is_concluded_from_what_the_tree_does_not_show(test, blind):
    assert truth(test, blind) is None


def test_covered_content_does_not_count():
    covered = screen(text("Cart"), button("Pay"), over=[dialog(text("Offer"), button("Close"))])
    assert (truth(says("Pay"), covered), truth(DialogShowing(), covered)) == (False, True)


def test_a_toast_is_present_but_is_no_value():
    observed = {"messages": ["Payment failed", "Total: $1", "Saving…"]}
    assert truth(says("Payment failed"), cart(), **observed) is True
    assert truth(Absent(Selector(text="Payment failed")), cart(), **observed) is False
    assert truth(Not(ErrorShowing()), cart(), **observed) is False
    assert truth(Absent(Selector(text="Saving")), cart(), **observed) is True
    assert truth(Value(TOTAL, "$1"), cart(), **observed) is False


def test_a_partly_seen_list_settles_only_what_more_rows_cannot_undo():
    shown = cart("$10", "$20", scrolls=True)
    assert evaluate(Count(PRICES, "=", "2", "list"), Observation(shown)).unread_list.role == "list"
    assert truth(Absent(Selector(text="Item C"), "list"), shown) is None
    assert truth(Absent(Selector(text="Item A"), "list"), shown) is False
    assert truth(Count(PRICES, ">=", "2", "list"), shown) is True
    assert truth(Count(PRICES, "=", "2"), shown) is True


def test_sums_and_orders_read_every_row():
    adds_up = Compare(Numbers((TOTAL,)), "=", Numbers((PRICES,), "sum"))
    assert truth(adds_up, cart("$10.10", "$19.90")) is True
    assert truth(adds_up, cart("$10.10", "$19.91")) is False
    assert truth(Order((PRICES,), "ascending"), cart("$9", "$10", "$1,000")) is True
    assert truth(Order((PRICES,), "ascending"), cart("$9", "$10", "$8")) is False


@pytest.mark.parametrize("odd", ["$NaN", "€11"])
@pytest.mark.parametrize("column", [PRICES, Selector(like="$#", in_list=True)])
def test_a_row_that_cannot_be_read_is_not_passed_over(odd, column):
    assert truth(Order((column,), "ascending"), cart("$9", odd, "$12")) is None


def test_a_row_that_has_lost_its_value_is_not_passed_over():
    rows = row(text("A", id="name"), text("$9", id="price")), row(text("B", id="name"))
    assert truth(Compare(Numbers((PRICES,), "each"), "<", "50"), screen(scrolling(*rows, scrollable=False))) is None


@pytest.mark.parametrize(
    ("shown", "phrase"), [("Not connected", "Connected"), ("未登录", "登录"), ("Non-stop", "stop")]
)
def test_a_denial_does_not_say_what_it_denies(shown, phrase):
    assert truth(says(phrase), cart(total=shown)) is False
    assert truth(Value(TOTAL, phrase, "contains"), cart(total=shown)) is False
    assert truth(says(shown), cart(total=shown)) is True


@pytest.mark.parametrize(("read", "absent"), [("GAMEOVER", None), ("Gane over!", None), ("Level 2", True)])
def test_a_near_miss_of_ocr_proves_no_absence(read, absent):
    game = screen(surface()).with_texts([(read, (100, 100, 500, 200))])
    assert truth(Absent(Selector(text="Game over")), game) is absent


def test_an_absence_is_looked_for_in_every_list():
    shown = screen(scrolling(text("A"), text("B"), text("C")), scrolling(text("D"), text("E")))
    no_sofa = Absent(Selector(text="Sofa"), "list")
    first = evaluate(no_sofa, Observation(shown)).unread_list
    assert evaluate(no_sofa, Observation(shown, listings=[Listing(first, ())])).unread_list not in (None, first)


def test_a_list_within_a_list_counts_once():
    shown = screen(scrolling(text("Top"), scrolling(text("$1", id="price"), text("$2", id="price"), id="inner")))
    outer, inner = (element for element in shown.elements if element.role == "list")
    rows = tuple(element for element in shown.elements if element.role != "list")
    listings = [Listing(inner, rows[1:]), Listing(outer, tuple(map(replace, rows)))]
    adds_up = Compare(Numbers((PRICES,), "sum"), "=", "3", "list")
    assert truth(adds_up, shown, listings=listings) is True
    assert len(Observation(shown, listings=listings).with_list) == 3


def test_sizes_in_different_units_are_not_ordered():
    assert truth(Order((PRICES,), "ascending"), cart("2 MB", "500 kB")) is None


def test_a_state_is_that_of_the_rows_toggle():
    shown = screen(text("Settings"), scrolling(row(text("Wi-Fi"), switch()), row(text("NFC"), switch(checked=True))))
    assert truth(HasState(Selector(label="Wi-Fi"), "checked"), shown) is False
    assert truth(HasState(Selector(label="NFC"), "checked"), shown) is True
    assert truth(HasState(Selector(label="Settings"), "unchecked"), shown) is None


def test_a_dead_button_fails_a_claim_of_change():
    old, new = cart(total="$30"), cart(total="$35")
    assert truth(Changed(TOTAL, ">", "5"), new, before=old) is True
    assert truth(Changed(TOTAL, ">", "4"), new, before=old) is False
    assert truth(Changed(TOTAL), old, before=old) is False
    assert truth(Became(says("$35")), new, before=old) is True
    assert truth(Became(says("$35")), new, before=new) is False
    assert truth(Became(says("$35")), new) is None


def test_a_screen_is_not_one_that_merely_links_to_it():
    test = ScreenIs("Cart", (Selector("button", "Pay"),))
    assert truth(test, cart()) is True
    assert truth(test, screen(text("Shop"), button("Cart"), button("Pay"))) is False


def test_an_unseen_branch_is_unsure_unless_something_else_is_false():
    choice = AnyOf((says("Paid"),), unseen=("or it is pending",))
    assert evaluate(AllOf((says("Cart"), choice)), Observation(cart())).unseen_branch
    assert truth(AllOf((says("Receipt"), choice)), cart()) is False


@pytest.mark.parametrize(("value", "expected"), [(".*", False), ("#", False), ("", None), ("Pay", True)])
def test_a_variables_value_is_never_a_pattern(value, expected):
    assert truth(Variables({"x": value}).fill(says("${x}")), cart()) is expected


def test_an_empty_title_names_no_screen():
    assert truth(Variables({"x": ""}).fill(ScreenIs("${x}")), cart()) is False


def test_a_pattern_that_would_backtrack_for_ever_is_answered():
    assert truth(Pattern(TOTAL, "(a+)+b"), cart(total="a" * 5000)) is False


@pytest.mark.parametrize(
    "data",
    [
        {"test": "eval", "code": "1"},
        {"test": "present", "what": {}},
        {"test": "present", "what": {"text": "a", "xpath": "//*"}},
        {"test": "present", "what": {"like": "${x}"}},
        {"test": "pattern", "of": {"id": "a"}, "pattern": "("},
        {"test": "pattern", "of": {"id": "a"}, "pattern": "${x}"},
        {"test": "order", "of": [{"id": "a"}], "by": "position"},
        {"test": "all_of", "of": []},
        {"test": "all_of", "of": [{"test": "dialog"}] * 100},
    ],
)
def test_a_test_off_the_schema_is_refused(data):
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(data, AnyTest)
