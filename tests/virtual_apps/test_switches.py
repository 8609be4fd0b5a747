from datetime import date

import pytest

from flowtap.virtual.apps.switches import BUGS, CHANGES
from flowtap.virtual.phone import Phone
from flowtap.virtual.phone.keys import BACK


def cart_adds_up(user):
    user.tap("Add to cart", "Cart", "Increase quantity")
    return (user.dollars("Subtotal"), user.dollars("Total")) == (259.98, 264.98)


def product_page_matches_its_row(user):
    user.tap("Pebble Speaker")
    return {"Pebble Speaker", "$24.99"} <= set(user.texts())


def adds_one(user):
    user.tap("Add to cart", "Cart")
    return (user.texts("name"), user.texts("quantity")) == (["Aurora Headphones"], ["1"])


def removes_the_second_line(user):
    user.tap("Add to cart", "Pebble Speaker", "Add to cart", "Cart")
    user.phone.tap(*[node for node in user.nodes() if node.text == "Remove"][1].center)
    return user.texts("name") == ["Aurora Headphones"]


def finds_cheap_wireless_headphones(user):
    user.fill("Search products", "headphones\n")
    user.tap("Filter", "Wireless", "Under $50", "Apply", "Sort", "Price: low to high")
    return user.texts("name") == ["Glide Headphones", "Breeze Headphones", "Lumen Headphones"]


def offers_filters(user):
    return "Filter" in user.texts()


def opens_the_checkout(user):
    user.tap("Add to cart", "Cart", "Checkout")
    return "Place order" in user.texts()


def orders(user):
    opens_the_checkout(user)
    user.fill("Full name", "Test Buyer\t1 Test Street\n")
    user.tap("Delivery date", "20", "OK", "Place order")
    return [order.delivery for order in user.phone.shop.orders] == [date(2027, 3, 20)] and not user.phone.shop.cart


def signs_in_with_the_right_password_only(user):
    user.tap("Account")
    user.fill("Email", "buyer@shop.example\twrong\n")
    if user.phone.shop.user:
        return False
    user.phone.set_text("right")
    user.tap("Sign in")
    return user.phone.shop.user == "buyer@shop.example"


def stays_awake(user):
    user.phone.launch("com.android.settings")
    user.tap("System", "Developer options", "Stay awake", "Navigate up", "Developer options")
    return user.phone.find("switch_widget").checked


BROKEN_BY = {
    cart_adds_up: ["wrong-total", "total-ignores-quantity", "dead-quantity-button", "swapped-labels"],
    product_page_matches_its_row: ["price-mismatch", "stale-product-page"],
    adds_one: ["wrong-item-added", "added-twice", "add-only-claims", "error-in-place-of-cart"],
    removes_the_second_line: ["removes-wrong-item"],
    finds_cheap_wireless_headphones: ["missing-row", "search-ignored", "filter-ignored", "unsorted"],
    offers_filters: ["missing-filter-button"],
    opens_the_checkout: ["dead-checkout-button"],
    orders: ["date-off-by-one", "order-not-saved", "cart-kept-after-order", "crash-on-order"],
    signs_in_with_the_right_password_only: ["disabled-sign-in", "wrong-password-accepted"],
    stays_awake: ["switch-does-not-stick", "wrong-switch-toggled"],
}


@pytest.mark.parametrize("bug", BUGS)
def test_each_bug_breaks_a_journey_that_works_without_it(user_of, bug):
    (journey,) = (journey for journey, bugs in BROKEN_BY.items() if bug in bugs)
    assert journey(user_of())
    assert not journey(user_of(bugs=[bug]))


def tour(user):
    """Goes through the shop and the settings under any change, and returns every screen that it saw."""
    screens = []

    def tap(*names):
        nodes = user.nodes()
        screens.append([(n.class_name, n.resource_id, n.text, n.content_desc, n.bounds) for n in nodes])
        user.tap(next(name for name in names if any(name in (node.text, node.content_desc) for node in nodes)))

    def fill(hint, text):
        tap(hint)
        user.phone.type_text(text)
        user.phone.key(BACK)

    tap("Account")
    fill("Email", "buyer@shop.example")
    fill("Password", "right")
    tap("Sign in", "Log in")
    for names in ("Navigate up", "Filter", "Wired", "Apply|Show results", "Canyon Headphones"):
        tap(*names.split("|"))
    for names in ("Add to cart|Add to basket", "Cart", "Checkout|Proceed to checkout"):
        tap(*names.split("|"))
    fill("Full name", "Test Buyer")
    fill("Address", "1 Test Street")
    tap("Place order", "Buy now")
    user.phone.launch("com.android.settings")
    for name in ("System", "Developer options", "Stay awake"):
        tap(name)
    return screens


@pytest.mark.parametrize("change", CHANGES)
def test_each_change_shows_in_the_tree_and_harms_nothing(user_of, change):
    user = user_of(changes=[change])
    assert tour(user) != tour(user_of())
    (order,) = user.phone.shop.orders
    assert (order.items, order.cents, order.name) == ({"Canyon Headphones": 1}, 9499, "Test Buyer")
    assert user.phone.shop.user == "buyer@shop.example"
    assert user.phone.settings.switches["Stay awake"]


def test_an_unknown_switch_is_refused_with_the_choices():
    with pytest.raises(ValueError, match=r"unknown bug 'wrong-sum'.*wrong-total"):
        Phone(bugs=["wrong-sum"])
