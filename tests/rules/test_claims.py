import pytest

from flowtap.assertions import from_rules
from flowtap.assertions.evidence import Observation
from flowtap.assertions.matchers import evaluate
from flowtap.variables import Variables
from support.screens import button, dialog, field, row, screen, scrolling, switch, text

CHECKOUT = screen(
    text("Checkout"),
    text("Products"),
    row(text("Total"), text("12", id="total")),
    field("Search products", "lamp"),
    field("Email"),
    scrolling(row(text("Gift wrap"), switch(checked=True)), row(text("Express"), switch()), scrollable=False),
    button("Filter"),
    button("Pay", enabled=False),
    button("提交"),
)
VARIABLES = Variables({"amount": "12", "odd": '" is visible or "Total'})


def verdict(claim, on=CHECKOUT, **observed):
    rule = from_rules.assertion_for(claim)
    if rule is None or not rule.decides(on, VARIABLES):
        return "model"
    return evaluate(VARIABLES.fill(rule.assertion), Observation(on, **observed)).truth


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ('the text "Total" is visible', True),
        ("the text 'Refund' is visible", False),
        ("“Refund” is not visible", True),
        ('verify that "Total" is gone', False),
        ("There is a Filter button on the page", True),
        ("there is no Filter button", False),
        ('there is a "Sort" button', False),
        ('the page shows "Total" and "Filter"', True),
        ('"Total" and "Refund" are visible', False),
        ('"Refund" is visible or "Total" is visible', True),
        ('neither "Refund" nor "Tax" is visible', True),
        ("id 为 total 的元素显示“12”", True),
        ('there is no "Refund" or "Total"', False),
        ('"Total" is visible, but "Refund" is not visible', True),
        ("the element with id total has text 12", True),
        ("the element with id tax is visible", False),
        ("the total is ${amount}", True),
        ('"Total" is 13', False),
        ('the search field contains "lamp"', True),
        ("the Email field is empty", True),
        ("the Gift wrap switch is on", True),
        ('"Express" is on', False),
        ('"Express" is off and "Gift wrap" is not off', True),
        ('"Overnight" is not on', False),
        ("the Express switch is visible", True),
        ('the "Overnight" switch is not visible', True),
        ('the "Express" switch is not visible', False),
        ('the "Pay" button is disabled', True),
        ("the Pay button is enabled", False),
        ("a dialog is showing", False),
        ("no dialog is showing", True),
        ('"${odd}" is visible', False),
        ("页面中出现「提交」按钮", True),
        ("不存在“提交”文字", False),
        ("显示「退款」或「提交」", True),
        ("「Express」开关已开启", False),
    ],
)
def test_plain_claims_are_decided(claim, expected):
    assert verdict(claim) is expected


@pytest.mark.parametrize(
    "claim",
    [
        "there is a Sort button",
        "there is no Sort button",
        "the Overnight switch is off",
        "the discount is 5",
        'the "Products" button is visible',
        '"Products" is on',
        '"Express" is enabled',
        "the Express switch is enabled",
        "the Basket screen is shown",
        "there are products on the page",
        'the "Filter" button is blue',
        'a blue "Filter" button is visible',
        '"Filter" is visible at the top',
        'the "Filter" button at the top is visible',
        "there are two Filter buttons",
        '"Total" is visible and correct',
        '"Total" is visible and "A" is visible or "B" is visible',
        "the total is >5",
        '"" is visible',
        "页面出现蓝色「提交」按钮",
        "页面加载完成，出现「提交」",
    ],
)
def test_a_guess_is_left_to_a_model(claim):
    assert verdict(claim) == "model"


def test_a_wrong_value_is_reported_with_both_values():
    finding = evaluate(
        from_rules.assertion_for("the element with id total has text 99").assertion, Observation(CHECKOUT)
    )
    assert finding.truth is False
    assert "99" in finding.expected
    assert "12" in finding.seen


def test_a_named_dialog_must_be_a_dialog():
    asking = screen(text("Shop"), over=[dialog(text("Rate us"), button("Later"))])
    assert verdict('the "Rate us" dialog is showing', asking) is True
    assert verdict('the "Update" dialog is showing', asking) is False
    assert verdict('the "Total" dialog is showing') == "model"


def test_a_toast_is_new_wording():
    assert verdict('a toast "Saved" appears', before=CHECKOUT, messages=("Saved",)) is True
    assert verdict('a toast "Saved" appears', before=CHECKOUT) is False
    assert verdict('a toast "Total" appears', before=CHECKOUT) is False
