"""From a model's reply to a proven test, and what that test then says of other data and of broken apps."""

from pathlib import Path

import pytest

from flowtap.assertions.evidence import Observation
from flowtap.assertions.judge import Judge
from flowtap.assertions.matchers import evaluate
from flowtap.assertions.types import with_branches_of
from flowtap.errors import ModelError
from flowtap.flow.model import Assert, Position
from flowtap.llm import Models
from flowtap.settings import Settings
from flowtap.stop import Stop
from flowtap.variables import Variables
from support.judges import clause, judgement
from support.model_server import ModelServer
from support.screens import button, field, icon, row, screen, scrolling, spinner, surface, switch, text

ITEMS = (("Oak Lamp", "$10.00"), ("Pine Desk", "$20.00"), ("Wool Rug", "$25.00"))


def cart(items=ITEMS, total="$55.00", captions=("Subtotal", "Total"), ids=True, extra=()):
    def line(name, price):
        return row(text(name, id="name" * ids), text(price, id="price" * ids), clickable=True)

    return screen(
        text("Cart"),
        scrolling(*(line(*item) for item in items), scrollable=False),
        row(text(captions[0]), text("$50.00", id="subtotal" * ids)),
        row(text(captions[1]), text(total, id="total" * ids)),
        button("Pay"),
        button("Keep shopping"),
        *extra,
    )


def judged(claim, observed, *replies, values=None, wire="openai", relations=(), gap=""):
    """Each reply is the clauses of a true verdict. The last is repeated."""
    observed = observed if isinstance(observed, Observation) else Observation(observed)
    pending = list(replies)

    def answer(request):
        return judgement(request, "true", *(pending.pop(0) if pending[1:] else pending[0]), relations=relations)

    with ModelServer(answer) as server:
        server.gap_in = lambda request: gap
        models = Models(Settings(model=server.settings(wire))).client(Stop())
        step = Assert(at=Position(Path("flow.yaml"), 1, 1), source="", claim=claim)
        return Judge(step, Variables(values or {}), models, []).judge(observed, None, stating=True), server.requests


def recorded(claim, observed, test, *of, values=None, **options):
    result, requests = judged(claim, observed, [clause(claim, test, *of, **options)], values=values)
    assert (result.unrecordable, result.truth, len(requests)) == (None, True, 1)
    return lambda shown, **now: evaluate(Variables(now).fill(result.assertion), Observation(shown)).truth


@pytest.mark.parametrize("wire", ["openai", "anthropic"])
def test_one_call_gives_the_verdict_the_evidence_and_a_test(wire):
    result, requests = judged("one can pay", cart(), [clause("one can pay", "present", "Pay", op="control")], wire=wire)
    assert (result.truth, [element.label for element in result.evidence], len(requests)) == (True, ["Pay"], 1)
    assert evaluate(result.assertion, Observation(screen(text("Pay")))).truth is False


@pytest.mark.parametrize("ids", [True, False])
def test_a_value_is_bound_to_its_label(ids):
    holds = recorded("the total is $55", cart(ids=ids), "value", "$55.00", arg="= $55")
    assert holds(cart(ITEMS[:1], ids=ids)) is True
    assert holds(cart(total="$56.00", ids=ids)) is False
    assert holds(cart(captions=("Total", "Subtotal"), ids=ids)) is False


@pytest.mark.parametrize("ids", [True, False])
def test_a_value_is_bound_to_its_row(ids):
    holds = recorded("the desk costs 20", cart(ids=ids), "value", "$20.00 @ Desk", arg="= 20")
    assert holds(cart(ITEMS[::-1][1:], ids=ids)) is True
    assert holds(cart([("Oak Lamp", "$20.00"), ("Pine Desk", "$10.00")], ids=ids)) is False
    assert holds(cart([("Oak Lamp", "$20.00")], ids=ids)) is False


def test_a_place_is_used_only_where_the_claim_names_it():
    holds = recorded("the first item costs $10", cart(), "value", "first $10.00", arg="= $10")
    assert (holds(cart([("Vase", "$10.00"), ITEMS[1]])), holds(cart(ITEMS[::-1]))) == (True, False)
    result, _ = judged("the cheapest is $10", cart(), [clause("the cheapest is $10", "value", "$10.00", arg="= $10")])
    assert "nothing tells" in result.unrecordable


@pytest.mark.parametrize("ids", [True, False])
def test_the_first_item_is_a_place_though_the_claim_has_its_name(ids):
    twice = cart((ITEMS[0], *ITEMS), ids=ids)
    holds = recorded("the first item is Oak Lamp", twice, "value", "first Oak Lamp", arg="= Oak Lamp")
    assert (holds(cart(ids=ids)), holds(cart(ITEMS[::-1], ids=ids))) == (True, False)


@pytest.mark.parametrize("ids", [True, False])
def test_a_sum_holds_no_price_of_today(ids):
    holds = recorded("the total adds up", cart(ids=ids), "sum", "$55.00", "all $10.00")
    assert holds(cart([("Vase", "$7.00")], "$7.00", ids=ids)) is True
    assert holds(cart(ITEMS[:2], ids=ids)) is False


def test_a_count_notices_a_missing_row():
    holds = recorded("there are three items", cart(), "count", "all Oak Lamp", arg="= 3")
    assert (holds(cart(ITEMS[::-1])), holds(cart(ITEMS[:2]))) == (True, False)


@pytest.mark.parametrize("arg", ["= ${order}", "= A-17"])
def test_a_variable_stays_a_variable(arg):
    def receipt(number):
        return screen(text("Receipt"), text(f"Order number: {number}"))

    holds = recorded(
        "the order number is ${order}", receipt("A-17"), "value", "A-17", arg=arg, values={"order": "A-17"}
    )
    assert holds(receipt("B-99"), order="B-99") is True
    assert holds(receipt("A-17"), order="B-99") is False


def test_a_label_with_todays_number_is_kept_as_a_format():
    holds = recorded("it was placed", screen(text("Done"), text("Order 17 placed")), "present", "Order 17 placed")
    assert (holds(screen(text("Order 18 placed"))), holds(screen(text("Order 18 failed")))) == (True, False)


def test_fields_and_switches_go_by_their_labels():
    def form(name, on):
        return screen(text("Profile"), field("Name", name), row(text("Alerts"), switch(checked=on)))

    named = recorded("the name is Ada", form("Ada", True), "value", "Ada", arg="= Ada")
    alerts = recorded("alerts are on", form("Ada", True), "state", "Alerts", arg="checked")
    assert [named(form("Ada", False)), named(form("ada", True))] == [True, False]
    assert [alerts(form("", True)), alerts(form("Ada", False))] == [True, False]


def test_an_absence_is_tied_to_its_screen():
    holds = recorded('there is no "Sofa"', cart(), "absent", arg="Sofa")
    assert holds(cart(ITEMS[1:])) is True
    assert holds(cart([("Sofa", "$1.00")])) is False
    assert holds(screen(text("Something broke"))) is False
    assert holds(cart((), extra=[spinner(bounds=(480, 1200, 600, 1320))])) is False


def test_the_model_sees_what_changed_and_the_messages():
    observed = Observation(cart(), cart(total="$50.00"), ["Coupon applied"])
    result, requests = judged("it is confirmed", observed, [clause("it is confirmed", "present", "Coupon applied")])
    assert "$55.00" in requests[0].user.partition("Last action")[2]
    assert (evaluate(result.assertion, observed).truth, evaluate(result.assertion, Observation(cart())).truth) == (
        True,
        False,
    )


def test_a_refused_test_is_sent_back_with_the_reason():
    claim = "the total is $55 and there is a way to Pay"
    half = [clause("the total is $55", "value", "$55.00", arg="= $55")]
    fixed, requests = judged(claim, cart(), half, [*half, clause("a way to Pay", "present", "Pay")])
    assert fixed.assertion is not None
    assert 'no test uses "Pay"' in requests[1].user.partition("rejected")[2]


def test_a_test_that_the_model_does_not_confirm_is_not_kept():
    claim = "les prix vont du plus bas au plus haut"
    result, requests = judged(claim, cart(), [clause(claim, "present", "all $10.00")], gap="the order")
    assert (result.truth, result.assertion, "the order" in result.unrecordable) == (True, None, True)
    assert "does not imply the claim: the order" in requests[1].user


def test_a_true_verdict_that_its_own_test_contradicts_is_no_pass():
    result, _ = judged("the total is $99", cart(), [clause("the total is $99", "value", "$55.00", arg="= $99")])
    assert (result.truth, result.assertion) == (None, None)


@pytest.mark.parametrize(
    "bad",
    [
        clause("it is fine", "present", "Oak Lamp"),
        clause("it is fine", "value", "$55.00", arg="~ ("),
        clause("it is fine", "sum", "$55.00"),
        clause("it is fine", "order", "Pay"),
        clause("it is fine", "state", "Pay", op="exactly"),
        clause("it is fine", "count", "Pay", arg="has x"),
        clause("it is fine", "absent"),
        clause("it is fine", "absent", arg="${unknown}"),
        clause("it is fine", "changed", "$55.00"),
        clause("it is fine", "unseen"),
        clause("it is fine", "unstated", arg="it is a matter of taste"),
    ],
)
def test_what_cannot_be_stated_stays_with_the_model(bad):
    result, _ = judged("it is fine", cart(), [bad])
    assert (result.truth, result.assertion, bool(result.unrecordable)) == (True, None, True)


def test_evidence_that_is_not_on_the_screen_is_no_verdict():
    with ModelServer(lambda _: {"why": "", "evidence": [99], "verdict": "true"}) as server:
        models = Models(Settings(model=server.settings("openai"))).client(Stop())
        step = Assert(at=Position(Path("flow.yaml"), 1, 1), source="", claim="it is fine")
        with pytest.raises(ModelError, match="evidence"):
            Judge(step, Variables(), models, []).judge(Observation(cart()), None, stating=False)


def test_without_eyes_a_model_cannot_vouch_for_an_opaque_surface():
    game = screen(text("Game"), surface((0, 200, 1080, 2400)))
    result, _ = judged('no "Game over"', game, [clause('no "Game over"', "absent", arg="Game over")])
    assert result.truth is None


def test_alternatives_are_learnt_one_at_a_time():
    claim = "it is paid or it is pending"
    paid, pending, lost = (screen(text("Order"), text(status)) for status in ("Paid", "Pending", "Lost"))
    first = [clause("it is paid", "present", "Paid", flags="A1"), clause("it is pending", "unseen", flags="A2")]
    second = [clause("it is paid", "unseen", flags="A1"), clause("it is pending", "present", "Pending", flags="A2")]
    old, new = judged(claim, paid, first)[0].assertion, judged(claim, pending, second)[0].assertion
    assert [evaluate(old, Observation(shown)).truth for shown in (paid, pending, lost)] == [True, None, None]
    both = with_branches_of(old, new)
    assert [evaluate(both, Observation(shown)).truth for shown in (paid, pending, lost)] == [True, True, False]


def test_a_claim_about_the_first_row_is_not_recorded_as_a_presence():
    claim = "the first item is Oak Lamp"
    result, _ = judged(claim, cart(ids=False), [clause(claim, "present", "Oak Lamp")], relations=["position"])
    assert "the relation position" in result.unrecordable


def test_a_title_is_not_any_text_that_says_the_same():
    holds = recorded("the heading says Cart", cart(), "value", "Cart", arg="= Cart")
    assert holds(screen(text("Shop"), button("Help"), button("Sale"), text("Cart"))) is False


def results(*names, typed="Lamp"):
    return screen(text("Shop"), field("Search", typed), text(typed), scrolling(*map(text, names), scrollable=False))


def test_what_was_searched_for_stands_in_for_no_result():
    holds = recorded("Lamp is found", results("Lamp", typed="la"), "present", "Lamp")
    assert (holds(results("Desk", "Lamp")), holds(results("Desk"))) == (True, False)
    holds = recorded('no result is "Lamp"', results("Desk"), "absent", "all Desk", arg="Lamp")
    assert (holds(results("Rug")), holds(results("Lamp"))) == (True, False)


@pytest.mark.parametrize(("shown", "other"), [("5 kg", "5 lb"), ("$5.00", "€5.00"), ("5%", "5 days")])
def test_a_plain_number_keeps_the_unit_that_it_was_seen_with(shown, other):
    holds = recorded("the total is 5", cart(total=shown), "value", shown, arg="= 5")
    assert holds(cart(total=other)) is not True


def test_a_claim_of_change_needs_no_flag_to_fail_on_a_dead_button():
    claim = "the total went up to $55"
    stated = [clause(claim, "value", "$55.00", arg="= $55")]
    result, _ = judged(claim, Observation(cart(), cart(total="$45.00")), stated, relations=["change"])
    assert evaluate(result.assertion, Observation(cart(), cart())).truth is False
    assert "false before" in judged(claim, Observation(cart(), cart()), stated, relations=["change"])[0].unrecordable


def test_a_badge_is_the_value_of_its_button():
    def shop(count):
        return screen(text("Shop"), row(text("Cart"), text(count), clickable=True))

    def whole_button(request):
        return judgement(request, "true", clause("the cart has 1", "value", "#2", arg="= 1"))

    with ModelServer(whole_button) as server:
        models = Models(Settings(model=server.settings("openai"))).client(Stop())
        step = Assert(at=Position(Path("flow.yaml"), 1, 1), source="", claim="the cart has 1")
        test = Judge(step, Variables(), models, []).judge(Observation(shop("1")), None, stating=True).assertion
    assert [evaluate(test, Observation(shop(count))).truth for count in ("1", "11")] == [True, False]


def test_a_button_is_neither_a_caption_nor_a_rows_name():
    line = row(text("Oak Lamp"), icon("Decrease quantity"), text("2", id="quantity"), icon("Increase quantity"))
    claim = "the Oak Lamp has a quantity of 2"
    stated = [clause(claim, "present", "Oak Lamp"), clause(claim, "value", "2", arg="= 2")]
    result, _ = judged(claim, screen(text("Cart"), scrolling(line)), stated)
    assert "Decrease" not in repr(result.assertion)
    assert "row='Oak Lamp'" in repr(result.assertion)
