"""The checkout and the confirmation of an order."""

from __future__ import annotations

from datetime import date, timedelta
from typing import TYPE_CHECKING

from flowtap.virtual.apps.shop.catalogue import long_date, money
from flowtap.virtual.ui import kit
from flowtap.virtual.ui.app import Page
from flowtap.virtual.ui.date_picker import DatePicker
from flowtap.virtual.ui.field import Field
from flowtap.virtual.ui.widget import DANGER, LINE, PAPER, SUCCESS, Widget

if TYPE_CHECKING:
    from flowtap.virtual.apps.shop.app import Order, Shop


class CheckoutPage(Page["Shop"]):
    name = "checkout"

    def __init__(self, shop: Shop) -> None:
        super().__init__(shop)
        self.recipient = Field("Full name")
        self.address = Field("Address")
        self.delivery = shop.system.today + timedelta(3 + shop.system.data_seed % 5)
        self.error = ""

    def build(self) -> Widget:
        shop = self.app
        delivery = kit.list_item(
            "Delivery date",
            long_date(self.delivery),
            trail=kit.icon("calendar"),
            id="delivery_date",
            on_tap=lambda: shop.show(DatePicker(shop, self.delivery, shop.system.today, self._pick)),
            fill=PAPER,
            border=LINE,
            radius=12,
        )
        inputs = kit.edit(self.recipient, id="full_name"), kit.edit(self.address, id="address")
        return kit.scaffold(
            kit.toolbar("Checkout", shop.close),
            kit.scroller(
                self.scroll,
                kit.text("Deliver to", bold=True),
                kit.column(*inputs, delivery, id="checkout_form", gap=12),
                kit.text(self.error, id="error", color=DANGER) if self.error else None,
                kit.card(
                    kit.pair("Items", str(shop.cart_count), "item_count"),
                    kit.pair("Total", money(shop.total_cents), "total", bold=True),
                ),
            ),
            kit.column(kit.button("Place order", self._place, id="place_order"), pad=(16, 12), fill=PAPER),
        )

    def _pick(self, day: date) -> None:
        self.delivery = day - timedelta(1) if self.app.has_bug("date-off-by-one") else day

    def _place(self) -> None:
        if self.app.has_bug("crash-on-order"):
            self.app.system.crash(self.app.package)
        elif self.recipient.text.strip() and self.address.text.strip():
            order = self.app.place_order(self.recipient.text, self.address.text, self.delivery)
            self.app.restart_at(Confirmation(self.app, order))
        else:
            self.error = "Enter your name and address"


class Confirmation(Page["Shop"]):
    name = "confirmation"

    def __init__(self, shop: Shop, order: Order) -> None:
        super().__init__(shop)
        self.order = order

    def build(self) -> Widget:
        shop, order = self.app, self.order
        thanks = kit.column(
            kit.icon("check", 80, fill=SUCCESS, color=PAPER, radius=40, pad=(20, 20)),
            kit.heading("Thank you for your order", id="confirmation_title"),
            align="center",
            pad=(0, 24),
            gap=16,
        )
        return kit.scaffold(
            kit.toolbar("Order placed", shop.close),
            kit.scroller(
                self.scroll,
                thanks,
                kit.card(
                    kit.pair("Order number", order.number, "order_number"),
                    kit.pair("Delivery date", long_date(order.delivery), "order_date"),
                    kit.pair("Total", money(order.cents), "order_total"),
                ),
                kit.button("View my orders", lambda: shop.open(OrdersPage(shop)), id="view_orders"),
                kit.link("Continue shopping", shop.restart_at, id="continue_shopping"),
            ),
        )


class OrdersPage(Page["Shop"]):
    name = "orders"

    def build(self) -> Widget:
        cards = [
            kit.card(
                kit.pair("Order number", order.number, "order_number", bold=True),
                *(kit.note(f"{quantity} x {name}", id="order_item") for name, quantity in order.items.items()),
                kit.pair("Total", money(order.cents), "order_total"),
            )
            for order in reversed(self.app.orders)
        ]
        orders = kit.recycler(self.scroll, cards, id="orders", pad=(16, 12), gap=8)
        nothing = kit.empty_state("calendar", "No orders yet", "Orders you place show here.")
        return kit.scaffold(kit.toolbar("My orders", self.app.close), orders if cards else nothing)
