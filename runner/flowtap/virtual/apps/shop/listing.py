"""The product list, with its filters, its sort sheet and the promotion."""

from __future__ import annotations

from copy import deepcopy
from functools import partial
from typing import TYPE_CHECKING

from flowtap.virtual.apps.shop.account import account_page
from flowtap.virtual.apps.shop.buying import ProductPage, cart_button, picture
from flowtap.virtual.apps.shop.catalogue import CATEGORIES, Product, money
from flowtap.virtual.ui import kit
from flowtap.virtual.ui.app import Page
from flowtap.virtual.ui.field import Field
from flowtap.virtual.ui.widget import ACCENT, BACKDROP, FILL, PAPER, Scroll, Widget

if TYPE_CHECKING:
    from flowtap.virtual.apps.shop.app import Shop

_ADVERT_AFTER = 3
_PRICE_LIMITS = {"Any price": None, "Under $50": 50, "Under $100": 100}


class ProductList(Page["Shop"]):
    name = "products"

    def __init__(self, shop: Shop) -> None:
        super().__init__(shop)
        self.search = Field("Search products", on_enter=lambda: shop.search(self.search.text))
        self.categories = Scroll()
        self.sorting = False

    def takes_back(self) -> bool:
        was_sorting, self.sorting = self.sorting, False
        return was_sorting

    def build(self) -> Widget:
        shop, results = self.app, self.app.results
        account = kit.icon_button("person", "Account", lambda: shop.open(account_page(shop)), id="action_account")
        page = kit.scaffold(
            kit.toolbar("Shop", None, account, cart_button(shop)),
            kit.column(self._search_bar(), self._categories(), id="header", fill=PAPER, pad=(16, 8), gap=10),
            kit.row(
                kit.note(f"{len(results)} result{'s' * (len(results) != 1)}", id="result_count", weight=1),
                kit.chip("Sort", self._open_sort, id="sort_button"),
                kit.chip("Filter", lambda: shop.open(FilterPage(shop)), id="filter_button"),
                id="list_controls",
                pad=(16, 8),
                gap=8,
            ),
            self._list(results) if results else kit.empty_state("search", "No results", "Try another search."),
            id="products_page",
        )
        return kit.stack(page, self._sort_sheet() if self.sorting else None)

    def _search_bar(self) -> Widget:
        def clear() -> None:
            self.search.set("")
            self.app.search("")

        return kit.row(
            kit.edit(self.search, id="search_input", weight=1, height=48, fill=None, border=None),
            kit.icon_button("close", "Clear query", clear, id="search_clear") if self.search.text else None,
            kit.icon_button("search", "Search", lambda: self.app.search(self.search.text), id="search_go"),
            id="search_bar",
            fill=BACKDROP,
            radius=24,
        )

    def _categories(self) -> Widget:
        def choose(category: str | None) -> None:
            self.app.category, self.app.scroll.offset = category, 0

        chips = (
            kit.chip(category or "All", partial(choose, category), selected=category == self.app.category)
            for category in (None, *CATEGORIES)
        )
        return kit.carousel(self.categories, chips, id="categories", class_name="android.widget.HorizontalScrollView")

    def _list(self, results: list[Product]) -> Widget:
        rows = [kit.lazy(96, partial(self._row, product)) for product in results]
        if len(rows) > _ADVERT_AFTER:
            rows.insert(_ADVERT_AFTER, kit.lazy(68, _advert))
        title = f'Results for "{self.app.query}"' if self.app.query else "Popular right now"
        rows.insert(0, kit.lazy(28, lambda: kit.text(title, id="section_header", bold=True)))
        return kit.recycler(self.app.scroll, rows, id="product_list", pad=(16, 4), gap=8)

    def _row(self, product: Product) -> Widget:
        words = kit.column(
            kit.text(product.name, id="name", size=16, bold=True),
            kit.note(product.subtitle, id="subTitle"),
            kit.text(money(product.cents), id="price", color=ACCENT, bold=True),
            id="product_text",
            weight=1,
            gap=2,
        )
        add = kit.icon_button("plus", "Add to cart", partial(self.app.add_to_cart, product.name), id="quick_add")
        content = kit.row(picture(product, 72), words, add, class_name="android.view.ViewGroup", height=FILL, gap=14)
        visit = partial(self.app.open, ProductPage(self.app, product))
        return kit.card(content, id="product_card", pad=(12, 12), on_tap=visit)

    def _open_sort(self) -> None:
        self.app.system.blur()
        self.sorting = True

    def _sort_sheet(self) -> Widget:
        def choose(order: str) -> None:
            self.app.sort, self.app.scroll.offset, self.sorting = order, 0, False

        options = (kit.radio(order, order == self.app.sort, partial(choose, order)) for order in self.app.sorts)
        return kit.sheet(self.takes_back, kit.heading("Sort by"), kit.column(*options, id="sort_options"))


def _advert() -> Widget:
    words = kit.note("Sponsored", id="ad_label", size=11), kit.text("Three months of music for $0.99", id="ad_text")
    return kit.card(*words, id="ad_container", fill="#fff3d6", gap=2)


class FilterPage(Page["Shop"]):
    name = "filters"

    def __init__(self, shop: Shop) -> None:
        super().__init__(shop)
        self.draft = deepcopy(shop.filters)

    def build(self) -> Widget:
        draft = self.draft
        connections = (
            kit.checkbox(
                kind,
                kind in draft.connections,
                partial(draft.connections.symmetric_difference_update, {kind}),
                id="option",
            )
            for kind in ("Wireless", "Wired")
        )
        prices = (
            kit.radio(label, limit == draft.under, partial(setattr, draft, "under", limit), id="option")
            for label, limit in _PRICE_LIMITS.items()
        )
        groups = kit.column(
            kit.card(kit.text("Connection", bold=True), *connections, gap=0),
            kit.card(kit.text("Price", bold=True), *prices, gap=0),
            id="filter_groups",
            gap=12,
        )
        return kit.scaffold(
            kit.toolbar("Filters", self.app.close, kit.link("Reset", self._reset, id="reset")),
            kit.scroller(self.scroll, groups),
            kit.column(kit.button("Apply", self._apply, id="apply_filters"), pad=(16, 12), fill=PAPER),
        )

    def _reset(self) -> None:
        self.draft.connections, self.draft.under = set(), None

    def _apply(self) -> None:
        self.app.filters, self.app.scroll.offset = self.draft, 0
        self.app.close()


class Promotion(Page["Shop"]):
    name = "promotion"

    def build(self) -> Widget:
        return kit.alert(
            "Spring sale",
            "Members save 20% on speakers this week.",
            kit.link("No thanks", self.app.dismiss, id="android:id/button2"),
            kit.link("See offers", self._see_offers, id="android:id/button1"),
        )

    def _see_offers(self) -> None:
        self.app.dismiss()
        self.app.category = "Speakers"
