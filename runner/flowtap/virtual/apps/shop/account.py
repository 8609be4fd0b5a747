"""Signing in, and the account page that shows back what was typed."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from flowtap.virtual.apps.shop.checkout import OrdersPage
from flowtap.virtual.ui import kit
from flowtap.virtual.ui.app import Page
from flowtap.virtual.ui.field import Field
from flowtap.virtual.ui.widget import DANGER, Widget

if TYPE_CHECKING:
    from flowtap.virtual.apps.shop.app import Shop


def account_page(shop: Shop) -> Page[Shop]:
    return AccountPage(shop) if shop.user else SignInPage(shop)


class SignInPage(Page["Shop"]):
    name = "sign-in"

    def __init__(self, shop: Shop) -> None:
        super().__init__(shop)
        self.email = Field("Email")
        self.password = Field("Password", password=True, on_enter=self._submit)
        self.error = ""

    def build(self) -> Widget:
        return kit.scaffold(
            kit.toolbar("Account", self.app.close),
            kit.scroller(
                self.scroll,
                kit.heading("Welcome back", size=24, pad=(0, 12)),
                kit.column(kit.edit(self.email, id="email"), id="email_layout"),
                kit.column(kit.edit(self.password, id="password"), id="password_layout"),
                kit.text(self.error, id="error", color=DANGER) if self.error else None,
                kit.button("Sign in", self._submit, id="sign_in"),
                kit.link("Forgot password?", partial(self.app.toast, "Reset link sent"), id="forgot_password"),
            ),
        )

    def _submit(self) -> None:
        self.error = self.app.sign_in(self.email.text, self.password.text)
        if not self.error:
            self.app.restart_at(AccountPage(self.app))


class AccountPage(Page["Shop"]):
    name = "account"
    revealed = False

    def build(self) -> Widget:
        shop = self.app
        email = shop.user or ""
        reveal = partial(setattr, self, "revealed", not self.revealed)
        return kit.scaffold(
            kit.toolbar("My account", shop.close),
            kit.scroller(
                self.scroll,
                kit.heading(f"Signed in as {email}", id="greeting", pad=(0, 12)),
                kit.card(
                    kit.pair("Email", email, "account_email"),
                    kit.pair("Password", shop.password if self.revealed else "Hidden", "account_password"),
                    kit.checkbox("Show password", self.revealed, reveal, id="show_password"),
                ),
                kit.button("My orders", lambda: shop.open(OrdersPage(shop)), id="my_orders"),
                kit.link("Sign out", self._sign_out, id="sign_out", color=DANGER),
            ),
        )

    def _sign_out(self) -> None:
        self.app.sign_out()
        self.app.restart_at(SignInPage(self.app))
