"""The shop's state and rules, which its app and its web site share."""

from __future__ import annotations

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING, Any

from flowtap.virtual.apps.shop.account import account_page
from flowtap.virtual.apps.shop.buying import CartPage
from flowtap.virtual.apps.shop.catalogue import Product, catalogue
from flowtap.virtual.apps.shop.listing import ProductList, Promotion
from flowtap.virtual.ui.app import App, Page
from flowtap.virtual.ui.widget import Scroll

if TYPE_CHECKING:
    from flowtap.virtual.phone.system import System

_SHIPPING_CENTS = 500
_SORT_KEYS: dict[str, Callable[[Product], float]] = {
    "Featured": lambda product: 0,
    "Price: low to high": lambda product: product.cents,
    "Price: high to low": lambda product: -product.cents,
    "Top rated": lambda product: -product.rating,
}


@dataclass(slots=True)
class Filters:
    connections: set[str] = field(default_factory=set)  # "Wireless" or "Wired"; none means any
    under: int | None = None

    def allow(self, product: Product) -> bool:
        connected = not self.connections or product.subtitle.partition(",")[0] in self.connections
        return connected and (self.under is None or product.price < self.under)


@dataclass(frozen=True, slots=True)
class Order:
    number: str
    items: dict[str, int]
    cents: int
    name: str
    address: str
    delivery: date


class Shop(App):
    package = "com.example.shop"
    label = "Shop"
    icon = "cart"
    permissions = ("android.permission.POST_NOTIFICATIONS",)
    sorts = tuple(_SORT_KEYS)

    def __init__(self, system: System) -> None:
        super().__init__(system)
        self.products = {product.name: product for product in catalogue(system.data_seed, system.today)}
        self.scroll = Scroll()
        self.cart: dict[str, int] = {}
        self.favourites: set[str] = set()
        self.orders: list[Order] = []
        self.user: str | None = None
        self.password = ""
        self.promotion = False  # whether each start of the app shows the promotion
        self.browse_afresh()

    def browse_afresh(self) -> None:
        self.query = ""
        self.category: str | None = None
        self.filters = Filters()
        self.sort = self.sorts[0]
        self.scroll.offset = 0

    def first_page(self) -> ProductList:
        self.browse_afresh()
        if self.promotion:
            self.show_promotion()
        return ProductList(self)

    def show_promotion(self) -> None:
        self.show(Promotion(self))

    def open_url(self, url: str) -> bool:
        links: dict[str, list[Page[Any]]] = {
            "shop://products": [],
            "shop://cart": [CartPage(self)],
            "shop://account": [account_page(self)],
        }
        if url in links:
            self.system.launch(self)
            self.restart_at(*links[url])
        return url in links

    def search(self, query: str) -> None:
        self.system.blur()
        if not self.has_bug("search-ignored"):
            self.query, self.scroll.offset = query.strip(), 0

    @property
    def results(self) -> list[Product]:
        found = [
            product
            for product in self.products.values()
            if product.matches(self.query)
            and self.category in (None, product.category)
            and (self.filters.allow(product) or self.has_bug("filter-ignored"))
            and not (self.has_bug("missing-row") and product.name == "Breeze Headphones")
        ]
        return found if self.has_bug("unsorted") else sorted(found, key=_SORT_KEYS[self.sort])

    def add_to_cart(self, name: str) -> None:
        if self.has_bug("wrong-item-added"):
            names = list(self.products)
            name = names[names.index(name) - 1]
        if not self.has_bug("add-only-claims"):
            self.set_quantity(name, self.cart.get(name, 0) + (2 if self.has_bug("added-twice") else 1))
        self.toast("Added to cart")

    def set_quantity(self, name: str, quantity: int) -> None:
        if quantity > 0:
            self.cart[name] = min(quantity, self.products[name].stock)
        else:
            self.cart.pop(name, None)

    @property
    def cart_count(self) -> int:
        return sum(self.cart.values())

    @property
    def subtotal_cents(self) -> int:
        counted = dict.fromkeys(self.cart, 1) if self.has_bug("total-ignores-quantity") else self.cart
        return sum(self.products[name].cents * quantity for name, quantity in counted.items())

    @property
    def shipping_cents(self) -> int:
        return _SHIPPING_CENTS if self.cart else 0

    @property
    def total_cents(self) -> int:
        return self.subtotal_cents + self.shipping_cents * (2 if self.has_bug("wrong-total") else 1)

    def place_order(self, name: str, address: str, delivery: date) -> Order:
        # Not seeded: a recording must never be able to rely on the number.
        order = Order(f"A{random.randrange(10**6, 10**7)}", dict(self.cart), self.total_cents, name, address, delivery)
        if not self.has_bug("order-not-saved"):
            self.orders.append(order)
        if not self.has_bug("cart-kept-after-order"):
            self.cart.clear()
        return order

    def sign_in(self, email: str, password: str) -> str:
        """Returns what is wrong, if anything. Any address will do, with any password but "wrong"."""
        if "@" not in email:
            return "Enter a valid email address"
        if not password:
            return "Enter your password"
        if password == "wrong" and not self.has_bug("wrong-password-accepted"):
            return "Incorrect email or password"
        self.user, self.password = email, password
        return ""

    def sign_out(self) -> None:
        self.user, self.password = None, ""
