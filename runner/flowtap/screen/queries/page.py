"""What a query is answered from."""

from functools import cached_property

from flowtap.screen import Screen, rendering
from flowtap.screen.checks.scene import Listing, Scene
from flowtap.screen.geometry import area
from flowtap.screen.queries.rows import cut_rows, lists_of
from flowtap.screen.rows import runs_sideways
from flowtap.screen.tree import Element, Node
from flowtap.screen.view import View


class Page:
    """A screen with one list from end to end, or with that list's rows on show made whole. Cut rows are left out.

    The model and the recording are given the same page, so they agree on what is on show.
    """

    def __init__(self, screen: Screen, listing: Listing | None = None, on_show: Listing | None = None) -> None:
        self.screen = screen
        self.listing = listing
        elements = Scene(screen, listings=[rows for rows in (listing, on_show) if rows]).with_list
        self.cut = [] if listing else cut_rows(elements)
        left_out = {element for row in self.cut for element in row.elements}
        self.elements = tuple(e for e in elements if e not in left_out)
        self.lists = lists_of(self.elements)

    @cached_property
    def view(self) -> View:
        return rendering.whole_view(self.elements, (0, 0, *self.screen.size))

    @property
    def wording(self) -> tuple[str, ...]:
        """All that the screen says, apart from what was typed."""
        return tuple(e.label for e in self.screen.elements if e.texts and e.role != "field")


def area_to_walk(screen: Screen, around: Node | None) -> Element | None:
    """The innermost area that scrolls this node, or with no node the screen's main one."""
    areas = [element for element in screen.elements if element.node.scrollable and element.role == "list"]
    if around is None:
        return max(areas, key=lambda each: (not runs_sideways(each.node), area(each.bounds), each.depth), default=None)
    # A pager around a short list holds other tabs, not more rows.
    holding = [e for e in areas if around in e.node.walk() and (e.node is around or e.node.widget != "pager")]
    return max(holding, key=lambda each: each.depth, default=None)
