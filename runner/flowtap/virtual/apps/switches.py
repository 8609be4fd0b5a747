"""Named variations of the apps: harmless changes that a flow should survive, and bugs that it should catch.

A variation of the interface is an edit to the widgets with a given id or text. One of behaviour has no edit here:
the app asks for it by name, at the line where such a bug would be.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from flowtap.virtual.ui import kit
from flowtap.virtual.ui.widget import FILL, SUCCESS, TINT, Widget

Edit = Callable[[Widget], Widget]


class Variation(NamedTuple):
    description: str
    edits: Mapping[str, Edit] = {}
    display: tuple[tuple[int, int], int] | None = None  # size and density


def _set(**attributes: Any) -> Edit:
    return lambda widget: replace(widget, **attributes)


def _order(*positions: int) -> Edit:
    """Puts the children at these positions first."""

    def edit(widget: Widget) -> Widget:
        first = [widget.children[position] for position in positions if position < len(widget.children)]
        return replace(widget, children=first + [child for child in widget.children if child not in first])

    return edit


def _insert(position: int, extra: Widget) -> Edit:
    return lambda widget: replace(widget, children=[*widget.children[:position], extra, *widget.children[position:]])


def _wrap(widget: Widget) -> Widget:
    inner = kit.column(replace(widget, weight=0), class_name="android.view.ViewGroup")
    return kit.column(inner, class_name="android.widget.FrameLayout", weight=widget.weight)


def _as_compose(widget: Widget) -> Widget:
    label = kit.text(widget.text, color=widget.color, bold=True, at=(0.5, 0.5))
    return replace(widget, class_name="android.view.View", id="", text="", children=[label])


def _as_icon(picture: str) -> Edit:
    return lambda widget: replace(kit.icon_button(picture, widget.text, _nothing), id=widget.id, on_tap=widget.on_tap)


def _nothing() -> None:
    pass


def _server_error(widget: Widget) -> Widget:
    return kit.empty_state("info", "Something went wrong", "Error 500. Please try again later.")


_BANNER = kit.text("Free returns until the end of the month", id="banner", width=FILL, fill=TINT, pad=(16, 14))
_OBFUSCATED = ("search_input", "filter_button", "sort_button", "action_cart", "product_card", "quick_add", "checkout")

CHANGES = {
    "small-screen": Variation("A 720 x 1280 phone, on which fewer rows fit", display=((720, 1280), 320)),
    "tablet": Variation("A 1600 x 2560 tablet", display=((1600, 2560), 320)),
    "banner": Variation(
        "A banner pushes the product list and the cart down",
        {"products_page": _insert(1, _BANNER), "cart_page": _insert(1, _BANNER)},
    ),
    "controls-at-bottom": Variation("Sort and Filter move below the list", {"products_page": _order(0, 1, 3, 2)}),
    "buy-button-on-top": Variation("Add to cart moves above the product", {"product_page": _order(0, 2, 1)}),
    "filter-before-sort": Variation("Sort and Filter swap places", {"list_controls": _order(0, 2, 1)}),
    "form-reordered": Variation("The checkout asks for date, address, then name", {"checkout_form": _order(2, 1, 0)}),
    "settings-reordered": Variation("The rows of each settings page are reordered", {"recycler_view": _order(4, 2, 1)}),
    "price-first": Variation("A product row shows its price above its name", {"product_text": _order(2)}),
    "restyled-buttons": Variation(
        "The main buttons are green, square and taller",
        dict.fromkeys(("add_to_cart", "checkout", "place_order", "sign_in"), _set(fill=SUCCESS, radius=4, height=60)),
    ),
    "icon-buttons": Variation(
        "Filter and Remove become icons with descriptions",
        {"filter_button": _as_icon("filter"), "remove": _as_icon("close")},
    ),
    "compose-buttons": Variation(
        "The main buttons become plain views with no id and their label on a child",
        dict.fromkeys(("add_to_cart", "checkout", "place_order", "apply_filters"), _as_compose),
    ),
    "renamed-ids": Variation(
        "The sign-in and checkout forms get new ids",
        {name: _set(id=f"input_{name}_v2") for name in ("email", "password", "full_name", "address")}
        | {"sign_in": _set(id="btn_submit"), "place_order": _set(id="btn_confirm")},
    ),
    "obfuscated-ids": Variation(
        "A release build shortens the shop's ids",
        {name: _set(id=f"c{number}") for number, name in enumerate(_OBFUSCATED)},
    ),
    "add-to-basket": Variation(
        '"Add to cart" becomes "Add to basket"',
        {"add_to_cart": _set(text="Add to basket"), "quick_add": _set(desc="Add to basket")},
    ),
    "log-in": Variation('"Sign in" becomes "Log in"', {"sign_in": _set(text="Log in")}),
    "reworded-checkout": Variation(
        '"Checkout" becomes "Proceed to checkout", and "Place order" becomes "Buy now"',
        {"checkout": _set(text="Proceed to checkout"), "place_order": _set(text="Buy now")},
    ),
    "new-id-and-label": Variation(
        '"Apply" becomes "Show results" and gets a new id',
        {"apply_filters": _set(id="show_results", text="Show results")},
    ),
    "extra-layouts": Variation(
        "Rows, forms and bars are wrapped in two more layouts",
        dict.fromkeys(("product_text", "search_bar", "checkout_form", "cart_summary", "buy_bar", "app_bar"), _wrap),
    ),
    "lookalike-button": Variation(
        '"Add to wish list" appears where "Add to cart" was, which moves down',
        {"buy_bar": _insert(0, kit.link("Add to wish list", _nothing, id="add_to_wish_list", width=FILL))},
    ),
}

BUGS = {
    "wrong-total": Variation("The total counts shipping twice"),
    "total-ignores-quantity": Variation("The subtotal counts each product once"),
    "price-mismatch": Variation("A product's page shows $10 more than its row"),
    "dead-checkout-button": Variation("Checkout does nothing", {"checkout": _set(on_tap=_nothing)}),
    "dead-quantity-button": Variation("Increase quantity does nothing", {"increase": _set(on_tap=_nothing)}),
    "disabled-sign-in": Variation("Sign in is never enabled", {"sign_in": _set(enabled=False)}),
    "missing-filter-button": Variation(
        "The Filter button is gone, from the app and the web page",
        dict.fromkeys(("filter_button", "#filter"), lambda _: Widget()),
    ),
    "missing-row": Variation("Breeze Headphones is left out of every list"),
    "swapped-labels": Variation(
        "The cart's Subtotal and Shipping labels are swapped",
        {"Subtotal": _set(text="Shipping"), "Shipping": _set(text="Subtotal")},
    ),
    "stale-product-page": Variation("Every product opens the page of the first one"),
    "error-in-place-of-cart": Variation("A server error replaces the cart's items", {"cart_items": _server_error}),
    "search-ignored": Variation("Searching leaves the list as it was"),
    "filter-ignored": Variation("Filters are accepted and have no effect"),
    "unsorted": Variation("The chosen order has no effect"),
    "wrong-item-added": Variation("Adding a product puts its neighbour in the cart"),
    "added-twice": Variation("One tap adds two of a product"),
    "add-only-claims": Variation('"Added to cart" shows, but nothing is added'),
    "removes-wrong-item": Variation("Remove always takes out the cart's first line"),
    "date-off-by-one": Variation("The delivery date is the day before the one picked"),
    "order-not-saved": Variation("A confirmed order is missing from My orders"),
    "cart-kept-after-order": Variation("The cart is still full after an order"),
    "crash-on-order": Variation("The app crashes on Place order"),
    "wrong-password-accepted": Variation("A wrong password signs in"),
    "switch-does-not-stick": Variation("A settings switch is off again when its page is next opened"),
    "wrong-switch-toggled": Variation("Stay awake toggles OEM unlocking instead"),
}


class Switches:
    """The variations that are on for one phone."""

    def __init__(self, changes: Iterable[str], bugs: Iterable[str]) -> None:
        self._on = _chosen(changes, CHANGES, "change") | _chosen(bugs, BUGS, "bug")
        self._edits = [variation.edits for variation in self._on.values() if variation.edits]
        self.display = next((variation.display for variation in self._on.values() if variation.display), None)

    def is_on(self, bug: str) -> bool:
        assert bug in BUGS, bug
        return bug in self._on

    def applied(self, widget: Widget) -> Widget:
        if not self._edits:
            return widget
        if build := widget.build:
            return replace(widget, build=lambda: self.applied(build()))
        name = widget.id or widget.text
        widget = replace(widget, children=[self.applied(child) for child in widget.children])
        for edits in self._edits:
            if name in edits:
                widget = edits[name](widget)
        return widget


def _chosen(names: Iterable[str], table: dict[str, Variation], kind: str) -> dict[str, Variation]:
    try:
        return {name: table[name] for name in names}
    except KeyError as unknown:
        raise ValueError(f"unknown {kind} {unknown}; choose from {', '.join(table)}") from None
