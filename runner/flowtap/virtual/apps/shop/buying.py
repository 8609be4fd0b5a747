"""A product's page and the cart."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from flowtap.virtual.apps.shop.catalogue import Product, long_date, money
from flowtap.virtual.apps.shop.checkout import CheckoutPage
from flowtap.virtual.ui import kit
from flowtap.virtual.ui.app import Page
from flowtap.virtual.ui.widget import ACCENT, DANGER, FILL, PAPER, SUCCESS, Widget

if TYPE_CHECKING:
    from flowtap.virtual.apps.shop.app import Shop

_PICTURES = {"Headphones": "headphones", "Speakers": "speaker", "Watches": "watch", "Accessories": "bolt"}
_PALETTES = (
    ("#e4e2ff", "#4f46e5"),
    ("#d9f3ea", "#0f7a5a"),
    ("#ffe5dc", "#c2491d"),
    ("#dcefff", "#1668b8"),
    ("#fde2f0", "#b32572"),
)


def picture(product: Product, side: float) -> Widget:
    fill, color = _PALETTES[ord(product.name[0]) % len(_PALETTES)]
    inset = (side / 5, side / 5)
    return kit.icon(_PICTURES[product.category], side, id="image", fill=fill, color=color, radius=12, pad=inset)


def cart_button(shop: Shop) -> Widget:
    count = shop.cart_count
    badge = kit.text(str(count), id="cart_badge", size=11, color=PAPER, fill=DANGER, radius=8, pad=(5, 0), at=(1, 0.1))
    return kit.stack(
        kit.icon("cart", at=(0.5, 0.5)),
        badge if count else None,
        id="action_cart",
        desc="Cart",
        width=48,
        height=48,
        on_tap=lambda: shop.open(CartPage(shop)),
    )


class ProductPage(Page["Shop"]):
    name = "product"

    def __init__(self, shop: Shop, product: Product) -> None:
        super().__init__(shop)
        self.product = next(iter(shop.products.values())) if shop.has_bug("stale-product-page") else product

    def build(self) -> Widget:
        shop, product = self.app, self.product
        cents = product.cents + (1000 if shop.has_bug("price-mismatch") else 0)
        hero = picture(product, 220)
        hero.width = FILL
        toggle = partial(shop.favourites.symmetric_difference_update, {product.name})
        return kit.scaffold(
            kit.toolbar("Details", shop.close, cart_button(shop)),
            kit.scroller(
                self.scroll,
                hero,
                kit.card(
                    kit.heading(product.name, id="product_name", size=22),
                    kit.note(product.subtitle, id="product_subtitle", size=15),
                    kit.heading(money(cents), id="product_price", color=ACCENT),
                    kit.checkbox("Save to favourites", product.name in shop.favourites, toggle, id="favourite"),
                ),
                kit.card(
                    kit.pair("Rating", f"{product.rating} ({product.reviews} reviews)", "rating"),
                    kit.pair("Arrives by", long_date(product.arrives), "arrival"),
                    kit.text(f"{product.stock} in stock", id="stock", color=SUCCESS),
                    id="facts",
                ),
            ),
            kit.column(
                kit.button("Add to cart", partial(shop.add_to_cart, product.name), id="add_to_cart"),
                id="buy_bar",
                pad=(16, 12),
                fill=PAPER,
            ),
            id="product_page",
        )


class CartPage(Page["Shop"]):
    name = "cart"

    def build(self) -> Widget:
        shop = self.app
        bar = kit.toolbar("Cart", shop.close)
        if not shop.cart:
            browse = kit.link("Continue shopping", shop.restart_at, id="continue_shopping")
            return kit.scaffold(bar, kit.empty_state("cart", "Your cart is empty", "Items you add show here.", browse))
        summary = kit.column(
            kit.pair("Subtotal", money(shop.subtotal_cents), "subtotal"),
            kit.pair("Shipping", money(shop.shipping_cents), "shipping"),
            kit.pair("Total", money(shop.total_cents), "total", size=18, bold=True),
            kit.button("Checkout", lambda: shop.open(CheckoutPage(shop)), id="checkout"),
            id="cart_summary",
            fill=PAPER,
            pad=(20, 16),
            gap=10,
        )
        lines = [self._line(shop.products[name], quantity) for name, quantity in shop.cart.items()]
        items = kit.recycler(self.scroll, lines, id="cart_items", pad=(16, 12), gap=8)
        return kit.scaffold(bar, items, summary, id="cart_page")

    def _line(self, product: Product, quantity: int) -> Widget:
        change = partial(self.app.set_quantity, product.name)
        removed = next(iter(self.app.cart)) if self.app.has_bug("removes-wrong-item") else product.name
        return kit.card(
            kit.row(
                picture(product, 48),
                kit.text(product.name, id="name", size=16, bold=True, weight=1),
                kit.text(money(product.cents * quantity), id="price", bold=True),
                gap=12,
            ),
            kit.row(
                kit.icon_button("minus", "Decrease quantity", partial(change, quantity - 1), id="decrease"),
                kit.text(str(quantity), id="quantity", size=16, width=32, align="center"),
                kit.icon_button("plus", "Increase quantity", partial(change, quantity + 1), id="increase"),
                kit.spacer(),
                kit.link("Remove", partial(self.app.set_quantity, removed, 0), id="remove", color=DANGER),
                id="line_controls",
            ),
            id="cart_line",
            pad=(12, 10),
            gap=0,
        )
