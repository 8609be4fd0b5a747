"""The virtual shop's two data sets, and the oracles of its goals."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta

from benchmarks.goals.judging import Oracle, State
from flowtap.virtual.apps.shop.checkout import CheckoutPage
from flowtap.virtual.phone import Phone


@dataclass(frozen=True)
class Data:
    seed: int  # varies the cents, the ratings, the order of the list and the preselected delivery date
    today: date
    not_sold: tuple[str, ...]
    dollars: dict[str, int]  # where they differ from the catalogue's
    best_rated: str
    cart: dict[str, int]
    favourites: tuple[str, ...]


# In each cart, the dearest product is also the dearest line, so "the most expensive item" has one meaning.
DATA = {
    "A": Data(
        seed=1,
        today=date(2027, 3, 9),
        not_sold=("Umber Speaker", "Wall Mount"),
        dollars={},
        best_rated="Ember Headphones",
        cart={"Carry Case": 1, "Aurora Headphones": 1, "Power Bank": 2, "Drift Headphones": 3},
        favourites=("Tide Speaker",),
    ),
    "B": Data(
        seed=7,
        today=date(2027, 4, 29),
        not_sold=("Ridge Speaker", "Fjord Headphones", "Kestrel Headphones", "Yarrow Band", "USB-C Charger"),
        dollars={
            **{"Pebble Speaker": 67, "Umber Speaker": 21, "Zephyr Watch": 249, "Vista Watch": 1049},
            **{"Audio Cable": 18, "Carry Case": 16, "Wall Mount": 9, "Travel Adapter": 13, "Desk Stand": 11},
            **{"Meadow Headphones": 139, "Power Bank": 26},
        },
        best_rated="Lumen Headphones",
        cart={
            **{"Ear Cushions": 2, "Power Bank": 1, "Audio Cable": 1},
            **{"Carry Case": 5, "Meadow Headphones": 1, "Harbor Headphones": 2},
        },
        favourites=("Aurora Headphones", "Ember Headphones"),
    ),
}


def phone_with(data_set: str) -> Phone:
    """The data seed alone keeps the order by price, so the shop's products are edited too."""
    data = DATA[data_set]
    phone = Phone(data_seed=data.seed, today=data.today)
    shop = phone.shop
    products = [
        replace(
            product,
            cents=data.dollars.get(name, product.cents // 100) * 100 + product.cents % 100,
            rating=5.0 if name == data.best_rated else product.rating,
        )
        for name, product in shop.products.items()
        if name not in data.not_sold
    ]
    random.Random(data.seed).shuffle(products)
    shop.products = {product.name: product for product in products}
    shop.cart, shop.favourites = dict(data.cart), set(data.favourites)
    return phone


def read(phone: Phone) -> State:
    shop = phone.shop
    return {
        "products": list(shop.products.values()),
        "cart": dict(shop.cart),
        "favourites": dict.fromkeys(shop.favourites, True),
        "orders": len(shop.orders),
        "delivery": next((page.delivery for page in shop.pages if isinstance(page, CheckoutPage)), None),
    }


def _of(shop: State, category: str) -> list:
    return [product for product in shop["products"] if product.category == category]


def _cents(shop: State, name: str) -> int:
    return next(product.cents for product in shop["products"] if product.name == name)


def _subtotal(shop: State) -> int:
    return sum(_cents(shop, name) * quantity for name, quantity in shop["cart"].items())


def _add(shop: State, *products) -> None:
    for product in products:
        shop["cart"][product.name] = shop["cart"].get(product.name, 0) + 1


def _favour(shop: State, name: str) -> None:
    shop["favourites"][name] = True


def _deliver(on: Callable[[date], date]) -> Oracle:
    return lambda shop, today: shop.update(delivery=on(today))


def _depending_on_total(shop: State, _today: date) -> None:
    cart, shipping = shop["cart"], 5_00
    if _subtotal(shop) + shipping > 300_00:
        cart.popitem()
    else:
        cart[next(iter(cart))] += 1


def _raise_until_subtotal(shop: State, _today: date) -> None:
    while _subtotal(shop) <= 400_00:
        shop["cart"]["Power Bank"] += 1


def _end_of_month(today: date) -> date:
    return (today.replace(day=1) + timedelta(31)).replace(day=1) - timedelta(1)


ORACLES: dict[str, Oracle] = {
    "cheapest_speaker": lambda shop, _: _add(shop, min(_of(shop, "Speakers"), key=lambda each: each.cents)),
    "deliver_tomorrow": _deliver(lambda today: today + timedelta(1)),
    "dearest_watch": lambda shop, _: _add(shop, max(_of(shop, "Watches"), key=lambda each: each.cents)),
    "first_wired": lambda shop, _: _add(shop, next(each for each in _of(shop, "Headphones") if not each.wireless)),
    "cheap_accessories": lambda shop, _: _add(shop, *(each for each in _of(shop, "Accessories") if each.cents < 15_00)),
    "best_rated": lambda shop, _: _favour(shop, max(_of(shop, "Headphones"), key=lambda each: each.rating).name),
    "ensure_favourite": lambda shop, _: _favour(shop, "Aurora Headphones"),
    "empty_cart": lambda shop, _: shop["cart"].clear(),
    "remove_dearest": lambda shop, _: shop["cart"].pop(max(shop["cart"], key=lambda name: _cents(shop, name))),
    "one_of_each": lambda shop, _: shop.update(cart=dict.fromkeys(shop["cart"], 1)),
    "set_quantity": lambda shop, _: shop["cart"].update({"Carry Case": 3}),
    "depending_on_total": _depending_on_total,
    "raise_until_subtotal": _raise_until_subtotal,
    "deliver_next_monday": _deliver(lambda today: today + timedelta(7 - today.weekday())),
    "deliver_end_of_month": _deliver(_end_of_month),
    "postpone_delivery": lambda shop, _: shop.update(delivery=shop["delivery"] + timedelta(2)),
}
