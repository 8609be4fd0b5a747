"""A screen's title, and which screen of an app is showing, judged by what stays when its data changes."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace

from flowtap.screen.locators.target import Place
from flowtap.screen.locators.traits import names_in
from flowtap.screen.rows import holds_items
from flowtap.screen.tree import Bounds, Element
from flowtap.text.similarity import Likeness, likeness
from flowtap.text.words import is_name

_HEADER = 0.2  # of the frame's height
_LONGEST_TITLE = 60
_MOST_LANDMARKS = 4
_MOST_IDS = 6
_LONGEST_LANDMARK = 30
_PATH = re.compile(r"(?:[/\\][\w.-]+){3}")  # of a file or a page, which is data
_HALF = 0.5
_MOST = 0.6
_NEARLY_ALL = 0.8


def in_header(element: Element, frame: Bounds) -> bool:
    if element.node.exposure:  # its place changes as the page scrolls
        return element.node.purpose == "navigation"
    return element.bounds[1] - frame[1] < _HEADER * (frame[3] - frame[1])


def route_of(url: str) -> str:
    """The part of a URL that says which page it is: its path, and a fragment that a router uses as one."""
    parts = urlsplit(url)
    fragment = "#" + parts.fragment.partition("?")[0] if parts.fragment.startswith(("/", "!")) else ""
    path = unquote(parts.path + fragment).removesuffix("#/") if parts.scheme.startswith("http") else ""
    return re.sub(r"[^/#]*\d[^/#]*", "*", path)


def title_of(elements: Sequence[Element], frame: Bounds, is_dialog: bool, page_title: str = "") -> Element | None:
    stated = [e for e in elements if e.node.heading and e.role == "text" and not (e.container and e.row)]
    if stated and stated[0].node.exposure:
        # A site's name is often a heading too, but the page's own leads the browser's title.
        return min(stated, key=lambda e: (in_header(e, frame), not page_title.startswith(e.label), e.node.heading))
    if not is_dialog and any(element.node.exposure for element in elements[:1]):
        return None  # a page's first text may be a passing message, and its address names it anyway
    if embedded := _embedded_title(elements):
        return embedded
    headings = [
        element
        for element in elements
        if element.role == "text"
        and (
            is_dialog
            or (element.bounds[1] - frame[1] < _HEADER * (frame[3] - frame[1]) and len(element.label) <= _LONGEST_TITLE)
        )
        and not (element.container and holds_items(element.container))
        and is_name(element.label)
        and not _PATH.search(element.label)
        and element.node.purpose not in ("alert", "status", "navigation")
    ]
    if not headings:
        return None
    # A banner may sit above the title, and a section's heading, also called a title, below it.
    first = min(headings, key=lambda e: (bool(e.container and e.container.scrollable), e.bounds[1]))
    reach = first.bounds[3] + first.bounds[3] - first.bounds[1]
    near = [e for e in headings if e.container is first.container and e.bounds[1] < reach]
    is_banner = any(word in first.id.lower() for word in ("banner", "status", "message"))
    named = [e for e in near if "title" in e.id.lower() and "subtitle" not in e.id.lower()]
    return named[0] if named and (is_banner or named[0].bounds[1] < first.bounds[3]) else first


def _embedded_title(elements: Sequence[Element]) -> Element | None:
    """Where a web view is the whole screen, the text with which it begins the page's title."""
    if not elements or elements[0].node.widget != "web_view":
        return None
    title = elements[0].label
    leading = (e for e in elements[1:] if e.role == "text" and is_name(e.label) and title.startswith(e.label))
    return next((e for e in leading if not title[len(e.label) :].strip()[:1].isalnum()), None)


class Layout:
    def __init__(
        self,
        package: str,
        route: str,
        elements: Sequence[Element],
        title: Element | None,
        frame: Bounds,
        is_dialog: bool,
    ) -> None:
        self._package, self._route, self._is_dialog = package, route, is_dialog
        self._heading = title.label if title else ""
        self._title = self._heading if title and _stays(title) else ""
        selected = [e for e in elements if e.role == "tab" and "selected" in e.states and _stays_or_slides(e)]
        self._tab = " / ".join(_names(selected))
        # Tabs are left out, since every screen under them has them all.
        content = [element for element in elements if element.role != "tab" and element is not title]
        fixed = sorted(filter(_stays, content), key=lambda e: (in_header(e, frame), not e.actionable))
        controls = [element for element in fixed if _is_landmark(element)]
        self._controls = _names(filter(_is_landmark, content))
        self._body = _names(element for element in controls if not in_header(element, frame))
        is_menu = is_dialog and not controls
        self._landmarks = self._controls if is_menu else _names(controls)
        if not (self._landmarks or self._title):
            self._landmarks = _names(element for element in fixed if not element.actionable)
        self._names = _names(element for element in elements if element.role != "tab")
        self._scrolled = _names(e for e in elements if e.container and not (_stays(e) or holds_items(e.container)))
        lists = [element for element in content if element.role == "list"]
        items = [element for element in content if element.container and holds_items(element.container)]
        self._ids = list(dict.fromkeys(e.id for e in (*lists, *items[:1], *fixed) if e.id))
        self._all_ids = {element.id for element in elements}
        self._may_be_titled_by_data = not is_dialog and all(element.role != "field" for element in elements)
        self._has_items = bool(items)

    def place(self) -> Place:
        landmarks, ids = tuple(self._landmarks[:_MOST_LANDMARKS]), tuple(self._ids[:_MOST_IDS])
        # From the top, the middle and the bottom, so that one of them still shows after a scroll.
        spread = [self._scrolled[(len(self._scrolled) - 1) * half // 2] for half in range(3)] if self._scrolled else []
        content = () if self._title or self._tab else tuple(dict.fromkeys(spread))
        return Place(self._package, self._title, landmarks, self._is_dialog, self._tab, ids, content, self._route)

    def fits(self, place: Place) -> bool:
        if (place.package, place.dialog) != (self._package, self._is_dialog) or not _alike(place.tab, self._tab):
            return False
        here = self.place()
        if here == place:
            return True
        if place.route != self._route:  # which may name an item, as /products/lamp does
            return place.route.rpartition("/")[0] == self._route.rpartition("/")[0] and self._is_retitled(place, here)
        if place.content and not any(_among(place.content, self._names)):
            return False
        # A page that fits one display scrolls on a smaller one, and its heading with it.
        is_about_an_item = "*" in place.route and bool(place.landmarks or place.ids)
        if not (place.content or is_about_an_item or any(_alike(place.title, t) for t in (self._title, self._heading))):
            return self._is_retitled(place, here)
        marks = (
            _among(place.landmarks, self._controls if place.title else self._names),
            [id in self._all_ids for id in place.ids],
        )
        shares = [_share(found) for found in marks if found]
        if place.title or place.tab:
            # Either kind of mark will do: a restyling changes ids or labels, and another screen changes both.
            return _title_suffices(place, here) or max(shares, default=1) >= (_HALF if place.title else _MOST)
        # With no title, a toolbar that many screens share must not decide it, so every kind of mark has a say.
        if here.landmarks and not place.content:
            shares.append(_share(_among(here.landmarks, place.landmarks)))
        return min(shares, default=bool(place.content)) >= _MOST

    def has_layout_of(self, place: Place) -> bool:
        """Whether all but the title is as it was, with enough of its own below the header, as under a greeting."""
        here = self.place()
        is_same = replace(here, title=place.title, content=place.content) == place
        own = sum(name in self._body for name in here.landmarks)
        return is_same and bool(place.title and here.title) and (own > 1 or (own > 0 and len(here.ids) > 2))

    def has_inline(self, dialog: Place) -> bool:
        """Whether all that a dialog had is now a part of this screen."""
        marks = [*_among([dialog.title, *dialog.landmarks], self._names), *(id in self._all_ids for id in dialog.ids)]
        return dialog.dialog and dialog.package == self._package and len(marks) > 2 and _share(marks) >= _NEARLY_ALL

    def _is_retitled(self, place: Place, here: Place) -> bool:
        """Whether this is the same page about another item: the title differs, and all else agrees."""
        if not (place.title and here.title and self._may_be_titled_by_data and self._body) or self._has_items:
            return False
        same_marks = len(place.landmarks) == len(here.landmarks) and all(map(_alike, place.landmarks, here.landmarks))
        ids = {*place.ids, *here.ids}
        return same_marks and len(ids) >= 3 and len({*place.ids} & {*here.ids}) >= _NEARLY_ALL * len(ids)


def _title_suffices(one: Place, other: Place) -> bool:
    """Whether the title alone decides: there is nothing else to compare, or one list is in its empty state."""
    is_empty = [any("empty" in id.lower() for id in place.ids) for place in (one, other)]
    is_emptied = is_empty[0] != is_empty[1] and likeness(one.title, other.title) >= Likeness.UPDATED
    return bool(one.title) and (is_emptied or not (one.landmarks or other.landmarks))


def _is_landmark(element: Element) -> bool:
    """Whether a control helps to identify its screen. Nearly every screen has a way back, so that does not."""
    return element.actionable and not _alike(element.label, "back")


def _stays(element: Element) -> bool:
    container = element.container
    return container is None or not (holds_items(container) or (container.scrollable and container.widget != "pager"))


def _stays_or_slides(tab: Element) -> bool:
    return _stays(tab) or bool(tab.container and tab.container.widget == "scroll_view" and tab.container.horizontal)


def _names(elements: Iterable[Element]) -> list[str]:
    leads = (name for element in elements for name in names_in(element.texts)[:1])
    return list(dict.fromkeys(name for name in leads if is_name(name) and len(name) <= _LONGEST_LANDMARK))


def _alike(old: str, new: str) -> bool:
    return likeness(old, new) >= Likeness.EQUIVALENT


def _among(marks: Sequence[str], names: Sequence[str]) -> list[bool]:
    return [any(_alike(mark, name) for name in names) for mark in marks]


def _share(found: Sequence[bool]) -> float:
    return sum(found) / len(found)
