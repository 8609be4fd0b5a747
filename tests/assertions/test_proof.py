import pytest

from flowtap.assertions.anchors import screen_assertion
from flowtap.assertions.evidence import Observation
from flowtap.assertions.matchers import evaluate
from flowtap.assertions.proof import ProofInput, doubts, refusal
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
from flowtap.screen.locators.selector import Selector
from flowtap.variables import Variables
from support.screens import button, checkbox, row, screen, scrolling, text

TOTAL, PRICES, PAY = Selector(beside="Total"), Selector(id="price"), Selector("button", "Pay")
AT_CART = ScreenIs("Cart", (PAY,))


def cart(total):
    rows = [row(text(name), text(price, id="price")) for name, price in [("Lamp", "$10"), ("Desk", "$20")]]
    controls = checkbox("Gift", checked=True), button("Pay"), button("Help")
    return screen(text("Cart"), scrolling(*rows, scrollable=False), row(text("Total"), text(total)), *controls)


def refused(claim, test, relations=()):
    seen = [screen(text("Shop"), button("Sofa"), button("Help"))]
    observed = Observation(cart("$30"), cart("$20"))
    return refusal(test, ProofInput(claim, observed, seen, Variables({"sum": "30"}).fill, relations))


def at_cart(test):
    return AllOf((AT_CART, test))


@pytest.mark.parametrize(
    ("claim", "test"),
    [
        ("the cart shows", AT_CART),
        ("the total is $30", Value(TOTAL, "$30")),
        ("the total is ${sum}", Value(TOTAL, "${sum}")),
        ("the total is not 0", Compare(Numbers((TOTAL,)), "!=", "0")),
        ("the total is not $5", Not(Value(TOTAL, "$5"))),
        ("the total is a price", Pattern(TOTAL, r"\$\d+")),
        ("every item has a price", Pattern(PRICES, r"\$\d+", each=True)),
        ("the total has not changed from $30", Value(TOTAL, "$30")),
        ("the total adds up", Compare(Numbers((TOTAL,)), "=", Numbers((PRICES,), "sum"))),
        ("all cost under 25", Compare(Numbers((PRICES,), "each"), "<", "25")),
        ("there are two items", Count(PRICES, "=", "2")),
        ("there are items", Count(PRICES, ">", "0")),
        ("at most 5 items", at_cart(Count(PRICES, "<=", "5"))),
        ("cheapest first", Order((PRICES,), "ascending")),
        ("Lamp is above Desk", Order((Selector(label="Lamp"), Selector(label="Desk")), "position")),
        ("it is a gift", HasState(Selector(label="Gift"), "checked")),
        ("the total went up by 10", Changed(TOTAL, ">", "10")),
        ("the total is now $30", Became(Value(TOTAL, "$30"))),
        ("the sofa is gone", at_cart(Absent(Selector(text="sofa")))),
        ('Lamp has no "Sale"', at_cart(Absent(Selector(text="Sale", row="Lamp")))),
        ("no error or pop-up", AllOf((AT_CART, Not(ErrorShowing()), Not(DialogShowing())))),
        ('"Pay" or "Buy" shows', AnyOf((Present(PAY),), ('"Buy" shows',))),
    ],
)
def test_a_sound_test_is_proven(claim, test):
    assert refused(claim, test) is None


@pytest.mark.parametrize(
    ("claim", "test", "reason"),
    [
        ("the total is $31", Value(TOTAL, "$31"), "does not hold here"),
        ("the total is right", Pattern(TOTAL, r"\$30"), "today's data"),
        ("the total is ${sum}", Pattern(TOTAL, r"\$\d+"), "no test uses ${sum}"),
        ('"Pay" and "Help" show', Present(PAY), 'no test uses "Help"'),
        ("the cart shows the Lamp", AT_CART, 'no test uses "Lamp"'),
        ("the total is $30", Present(Selector(text="$30")), "could stand anywhere"),
        ("there is a total", Pattern(TOTAL, ".*"), "does not fail when"),
        ("the total is right", Compare(Numbers((TOTAL,)), "=", Numbers((TOTAL,))), "does not fail when"),
        ("there are items", Count(PRICES, ">=", "0"), "blank screen"),
        ("the help shows", ScreenIs(None, (Selector("button", "Help"),)), "also holds on"),
        ('no "Sofa"', Absent(Selector(text="Sofa")), "needs a screen test"),
        ("no warning shows", at_cart(Absent(Selector(text="warning"))), "was never seen"),
        ("Pay appears", Became(Present(PAY)), "as before the last action"),
        ("Pay or Buy", AnyOf((Present(PAY), Present(Selector(label="Buy")))), "cannot be proven"),
        ("the total is right", ScreenIs("Cart", (Selector("text", "Total"),)), 'the value of "Total"'),
        ("Lamp is listed", Present(Selector(label="Lamp")), "shows somewhere else"),
        (
            "Lamp costs $10",
            AllOf(tuple(Present(Selector(label=t, in_list=True)) for t in ("Lamp", "$10"))),
            "another row",
        ),
        ("Pay or a total", AnyOf((Present(PAY), Pattern(TOTAL, ".*"))), "does not fail when"),
    ],
)
def test_an_unsound_test_is_refused_with_its_reason(claim, test, reason):
    assert reason in refused(claim, test)


@pytest.mark.parametrize("relation", ["order", "position", "every", "only", "comparison", "absence", "change", "looks"])
def test_a_presence_answers_for_no_relation_that_the_model_finds_in_the_claim(relation):
    assert f"the relation {relation}" in refused("die Preise stimmen", Present(PRICES), [relation])


def test_a_number_that_the_claim_may_give_in_words_is_put_to_the_model():
    count, case = Count(PRICES, "=", "2"), ProofInput("il y a deux articles", Observation(cart("$30")))
    assert (refusal(count, case), "does not have 2 in digits" in doubts(count, case)[0]) == (None, True)
    assert "today's data" in refusal(Value(TOTAL, "$29.99"), ProofInput("it is right", Observation(cart("$29.99"))))


def holds(assertion, shown):
    return evaluate(assertion, Observation(shown)).truth


def shop(title, *labels, ids="abcdef"):
    return screen(
        text(title), text(""), text(""), *(button(label, id=id) for label, id in zip(labels, ids, strict=False))
    )


def test_most_of_a_screens_signs_decide():
    cart = screen_assertion(shop("Cart", "Pay $12.50", "Empty", "Coupon", "Gift"))
    assert holds(cart, shop("Cart", "Pay $7", "Clear", "Coupon", "Gift")) is True
    assert holds(cart, shop("Your bag", "Pay $7", "Empty", "Coupon", "Gift", ids="wxyz")) is True
    assert holds(cart, shop("Saved", "Pay $7", "Empty", "Coupon", "Gift")) is False
    assert holds(cart, shop("Cart", "Retry")) is False


def test_a_title_that_the_claim_names_must_show():
    shown = shop("Cart", "Pay", "Empty", "Coupon", "Gift")
    cart = screen_assertion(shown, chosen=[shown.title], named=[shown.title])
    assert holds(cart, shop("Your bag", "Pay", "Empty", "Coupon", "Gift", ids="wxyz")) is False


def test_a_title_that_the_model_passes_over_is_data():
    lamp = shop("Oak Lamp", "Buy", "Share")
    assert holds(screen_assertion(lamp, chosen=lamp.elements[1:]), shop("Pine Desk", "Buy", "Share")) is True


def test_an_absence_is_proven_where_the_list_comes_first():
    shown = screen(scrolling(row(text("Lamp"), text("$9")), scrollable=False), button("Pay"))
    absent = AllOf((screen_assertion(shown), Absent(Selector(text="Sofa"), "list")))
    assert refusal(absent, ProofInput('no "Sofa"', Observation(shown))) is None
