"""A browser that knows one site: the shop's."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import parse_qs

from flowtap.virtual.apps.shop import Shop
from flowtap.virtual.apps.shop.web import ShopSite
from flowtap.virtual.ui import kit
from flowtap.virtual.ui.app import App, Page
from flowtap.virtual.ui.field import Field
from flowtap.virtual.ui.widget import BACKDROP, PAPER, Widget

if TYPE_CHECKING:
    from flowtap.virtual.phone.system import System

SHOP_HOST = "shop.example"


class Browser(App):
    package = "com.example.browser"
    label = "Browser"
    icon = "globe"
    color = "#1668b8"

    def __init__(self, system: System) -> None:
        super().__init__(system)
        self.history: list[str] = []
        self.tree_delay = 0.3  # how long a page is drawn before its tree can be read

    @property
    def url(self) -> str:
        return self.history[-1] if self.history else ""

    def first_page(self) -> Tab:
        return Tab(self, "")

    def open_url(self, url: str) -> bool:
        handled = url.startswith(("http://", "https://"))
        if handled:
            self.system.launch(self)
            self.visit(url)
        return handled

    def visit(self, address: str) -> None:
        if address := address.strip().split("://")[-1].removeprefix("www.").rstrip("/"):
            self.history.append(address)
            self.open(Tab(self, address))


class Tab(Page[Browser]):
    def __init__(self, browser: Browser, address: str) -> None:
        super().__init__(browser)
        self.address = address
        self.bar = Field("Search or type web address", address, select_on_focus=True)
        self.bar.on_enter = self._go
        self.site: ShopSite | None = None
        location, _, query = address.partition("?")
        if location.partition("/")[0].casefold() == SHOP_HOST and Shop.package in browser.system.apps:
            self.site = ShopSite(browser.system.app(Shop), parse_qs(query).get("q", [""])[0])
        self.name = "shop" if self.site else "unreachable" if address else "new-tab"
        self.readable = False
        browser.after(browser.tree_delay, partial(setattr, self, "readable", True))

    def takes_back(self) -> bool:
        return self.site is not None and self.site.takes_back()

    def build(self) -> Widget:
        bar = kit.row(
            kit.icon_button("home", "Home page", self.app.restart_at, id="home_button"),
            kit.edit(self.bar, id="url_bar", weight=1, height=42, radius=21, fill=BACKDROP, border=None),
            kit.icon_button("refresh", "Reload", lambda: self.app.visit(self.address), id="refresh_button"),
            id="toolbar",
            height=56,
        )
        content = self._web_view() if self.address else self._new_tab()
        return kit.scaffold(bar, kit.stack(content, id="compositor_view_holder", weight=1), fill=PAPER)

    def _go(self) -> None:
        typed = self.bar.text
        self.bar.set(self.address)
        self.app.visit(typed)

    def _web_view(self) -> Widget:
        advice = f"{self.address}'s server address could not be found."
        page = self.site.build() if self.site else kit.empty_state("globe", "This site can't be reached", advice)
        return kit.scaffold(page, class_name="android.webkit.WebView", opaque=not self.readable)

    def _new_tab(self) -> Widget:
        return kit.scaffold(kit.empty_state("globe", "New tab", "Type an address to start browsing."), fill=PAPER)
