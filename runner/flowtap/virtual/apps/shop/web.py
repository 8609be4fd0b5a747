"""The shop as a web page. Its tree is a WebView's: plain views, and ids that have no package."""

from __future__ import annotations

from functools import partial

from flowtap.virtual.apps.shop.app import Shop
from flowtap.virtual.apps.shop.buying import picture
from flowtap.virtual.apps.shop.catalogue import Product, money
from flowtap.virtual.ui import kit
from flowtap.virtual.ui.field import Field
from flowtap.virtual.ui.widget import ACCENT, INK, PAPER, Widget

_BLOCK = "android.view.View"


class ShopSite:
    def __init__(self, shop: Shop, query: str) -> None:
        self.shop = shop
        self.search = Field("Search products", query, on_enter=self._search)
        self.filtering = False
        shop.browse_afresh()
        shop.query = query

    def takes_back(self) -> bool:
        searched = bool(self.shop.query)
        self.search.set("")
        self.shop.browse_afresh()
        return searched

    def build(self) -> Widget:
        shop, results = self.shop, self.shop.results
        masthead = kit.row(
            kit.heading("Shop", color=PAPER, weight=1),
            kit.text(f"Cart ({shop.cart_count})", id="#cart-count", color=PAPER),
            class_name=_BLOCK,
            fill=INK,
            pad=(16, 12),
        )
        form = kit.row(
            kit.edit(self.search, id="#search", weight=1, height=44),
            kit.button("Search", self._search, width=None, height=44, radius=12),
            class_name=_BLOCK,
            pad=(16, 10),
            gap=8,
        )
        controls = kit.row(
            kit.note(f"{len(results)} results" + (f' for "{shop.query}"' if shop.query else ""), weight=1),
            kit.chip("Filter", partial(setattr, self, "filtering", not self.filtering), id="#filter"),
            class_name=_BLOCK,
            pad=(16, 4),
        )
        items = [kit.lazy(96, partial(self._item, product)) for product in results]
        listing = kit.recycler(shop.scroll, items, id="#results", class_name="android.widget.ListView", pad=(16, 6))
        listing.gap = 8
        return kit.scaffold(masthead, form, controls, self._filters() if self.filtering else None, listing)

    def _search(self) -> None:
        self.shop.search(self.search.text)

    def _filters(self) -> Widget:
        filters = self.shop.filters
        boxes = [
            kit.checkbox(
                kind, kind in filters.connections, partial(filters.connections.symmetric_difference_update, {kind})
            )
            for kind in ("Wireless", "Wired")
        ]
        toggle_cheap = partial(setattr, filters, "under", None if filters.under else 50)
        cheap = kit.checkbox("Under $50", filters.under == 50, toggle_cheap)
        return kit.column(*boxes, cheap, id="#filters", class_name=_BLOCK, pad=(16, 0))

    def _item(self, product: Product) -> Widget:
        image = picture(product, 72)
        image.class_name, image.id = "android.widget.Image", ""
        words = kit.column(
            kit.text(product.name, size=16, bold=True),
            kit.note(product.subtitle),
            kit.text(money(product.cents), color=ACCENT, bold=True),
            class_name=_BLOCK,
            weight=1,
            gap=2,
        )
        add = kit.chip("Add", partial(self.shop.add_to_cart, product.name))
        return kit.row(image, words, add, class_name=_BLOCK, fill=PAPER, radius=12, pad=(12, 12), gap=12)
