"""What an assertion is evaluated on, and reading the values that it speaks of from there."""

import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING

from msgspec.structs import replace

from flowtap.assertions.types import Numbers, Scope
from flowtap.screen.element_text import name_of, quoted
from flowtap.screen.geometry import area, holds
from flowtap.screen.locators.selector import (
    Match,
    Selector,
    describe_selector,
    distinct,
    row_anchors,
    rows_lacking,
    select,
)
from flowtap.screen.rows import edge_of, runs_sideways
from flowtap.screen.tree import Element, Node, Text
from flowtap.text.values import affirms, currencies, folded, number_of, numbers_in, unit_of

if TYPE_CHECKING:
    from flowtap.screen import Screen

_MOST_NAMED = 8
_LONGEST_TEXT = 80
_ALIKE = 60  # out of 100; only chooses what a failure mentions
_MISREAD = 85  # out of 100


@dataclass(frozen=True)
class Listing:
    """A list of the screen, read from end to end."""

    area: Element
    elements: tuple[Element, ...]  # of all its rows, each row once


class Observation:
    """A screen, the one ahead of the last action, and the toasts and brief texts that have shown since."""

    def __init__(
        self,
        screen: "Screen",
        before: "Screen | None" = None,
        messages: Sequence[str] = (),
        listings: Sequence[Listing] = (),
    ) -> None:
        self.screen = screen
        self.before = before
        self.listings = tuple(listings)
        self.elements = screen.elements
        self.messages = tuple(text_element(message) for message in messages)
        self.title, self.url, self.page_title = screen.title, screen.url, screen.page_title
        self.has_dialog = screen.has_dialog or _has_modeless_dialog(screen)
        self.loading = screen.busy and _has_round_spinner(screen)
        self._read = {node for listing in listings for node in listing.area.node.walk()}
        # With the rows that are out of sight.
        rows = (element for listing in listings for element in _own_rows(listing, listings))
        self.with_list = (*(e for e in self.elements if e.node not in self._read), *rows)

    @property
    def blind(self) -> str | None:
        """Why something that is not found may still be there, or None if the screen is fully readable."""
        if self.screen.blank:
            return "a blank screen"
        return "a surface whose content is not in the UI tree" if self.screen.opaque else None

    def unread_list(self, around: Sequence[Element] = ()) -> Element | None:
        """An unread scrolling area that may hide more of these elements, or with none given more of anything."""
        areas = [element for element in self.elements if element.node.scrollable and element.role == "list"]
        own = [each for each in areas if any(element.container is each.node for element in around)]
        # A pager around a list holds other tabs, not more rows.
        areas = [each for each in areas if each.node.widget != "pager"]
        if around:
            areas = own or [each for each in areas if any(_lies_in(each, element) for element in around)]
        else:
            areas = [each for each in areas if not runs_sideways(each.node)] or areas
        unread = (each for each in areas if each.node not in self._read)
        return max(unread, key=lambda each: area(each.bounds), default=None)

    def swapped(self, swaps: Mapping[Element, Sequence[Element]]) -> "Observation":
        """A copy in which each of these elements is replaced by none, one or several."""

        def swap(elements: Sequence[Element]) -> tuple[Element, ...]:
            return tuple(new for old in elements for new in swaps.get(old, (old,)))

        other = copy.copy(self)
        other.elements, other.messages, other.with_list = swap(self.elements), swap(self.messages), swap(self.with_list)
        other.title = next(iter(swap([self.title] if self.title else [])), None)
        return other


@dataclass(frozen=True)
class Evaluation:
    truth: bool | None  # None is "could not tell"
    expected: str
    seen: str
    evidence: tuple[Element, ...] = ()
    unseen_branch: bool = False  # unsure for one reason alone: an alternative of the claim has no assertion yet
    unread_list: Element | None = None  # unsure until this list has been read from end to end
    subject_gone: bool = False  # false since the thing that it speaks of is missing, so its opposite is false too


def _own_rows(listing: Listing, listings: Sequence[Listing]) -> list[Element]:
    """A listing's rows, without those of an inner list that was also read and would count twice."""
    others = (other.area.node for other in listings if other is not listing)
    inner = {(node.kind, node.id) for node in others if node in listing.area.node.walk()}
    return [e for e in listing.elements if not (e.container and (e.container.kind, e.container.id) in inner)]


def _lies_in(scrolling: Element, element: Element) -> bool:
    return element.node in scrolling.node.walk() if element.node.exposure else holds(scrolling.bounds, element.point)


def _has_modeless_dialog(screen: "Screen") -> bool:
    dialogs = (
        node for window in screen.windows if window.exposure for node in window.walk() if node.widget == "dialog"
    )
    return any(part.exposure == "clear" for dialog in dialogs for part in dialog.walk())


def _has_round_spinner(screen: "Screen") -> bool:
    """Whether a round progress indicator shows. A long bar may be a gauge that never goes away."""
    boxes = (node.bounds for window in screen.windows for node in window.walk() if node.widget == "progress")
    return any(0 < right - left <= 2 * (bottom - top) for left, top, right, bottom in boxes)


def text_element(words: str) -> Element:
    """An element for wording that has no place on the screen, such as a toast."""
    node = Node((0, 0, 0, 0), text=words)
    return Element("text", (Text(words, node),), node.bounds, (0, 0), node)


class Unclear(Exception):
    def __init__(self, seen: str, unread_list: Element | None = None) -> None:
        super().__init__(seen)
        self.unread_list = unread_list


class Gone(Exception):
    """The element that the assertion speaks of is not there."""


class EvidenceReader:
    def __init__(self, observed: Observation, scope: Scope = "showing") -> None:
        self.observed = observed
        self.elements = observed.with_list if scope == "list" else observed.elements
        self.read: list[Match] = []  # the evidence
        self._whole_list = scope == "list"

    def showing(self, selector: Selector) -> list[Match]:
        """The matches on the screen, or else in a message."""
        found = self._select(selector) or select(selector, self.observed.messages)
        self.read += found
        return found

    def affirmed(self, selector: Selector) -> list[Match]:
        """The matches that affirm the selector's text: "Not connected" does not affirm "connected"."""
        found = self.showing(selector) or self.some(selector)
        if selector.text is None:
            return found
        wordings = {match: (match.text, match.element.label) for match in found}
        if said := [match for match in found if any(affirms(text, selector.text) for text in wordings[match])]:
            return said
        raise Gone(f"only {listed(found)}")

    def every(self, selector: Selector) -> list[Match]:
        """Every match. Raises Unclear unless it is certain that there are no more."""
        found = distinct(self._select(selector))
        self.read += found
        if self._whole_list and (unread := self.observed.unread_list([match.element for match in found])):
            raise Unclear("a list that is only partly in view", unread)
        if not found and self.observed.blind:
            raise Unclear(self.observed.blind)
        if not found and (alike := self._misread(selector)):
            raise Unclear(f"{name_of(alike)}, which was read from pixels and may be it")
        if selector.row is not None and not row_anchors(selector.row, self.elements):
            raise Gone(f"no row of {quoted(selector.row)}")
        return found

    def some(self, selector: Selector) -> list[Match]:
        found = self._select(selector) or self.every(selector)
        if not found:
            raise Gone(self.instead_of(selector))
        return found

    def one(self, selector: Selector) -> Match:
        found = distinct(self.every(selector) if selector.nth == -1 else self.some(selector))
        if not found:
            raise Gone(self.instead_of(selector))
        if len(found) > 1:
            raise Unclear(f"{len(found)} things that fit {describe_selector(selector)}: {listed(found)}")
        self.read += found
        return found[0]

    def column(self, selector: Selector) -> list[Match]:
        """One value from each row. Raises Unclear if a row of the same shape has none."""
        found = self.every(selector)
        if not found:
            raise Gone(self.instead_of(selector))
        is_narrowed = selector.row or selector.beside or selector.nth
        for other in [] if is_narrowed else rows_lacking([match.element for match in found], self.elements):
            # A row at the edge may have it out of sight.
            if self._whole_list or edge_of(other.row or other.node, other.container) is None:
                raise Unclear(f"a row without {describe_selector(selector)}: {name_of(other)}")
        return found

    def numbers(self, side: Numbers | str) -> list[Decimal]:
        if isinstance(side, str):
            return [number(side)]
        if side.take in ("one", "product"):
            return [math.prod((number(self.one(selector).text) for selector in side.of), start=Decimal(1))]
        values = like_numbers([match.text for selector in side.of for match in self.column(selector)])
        if side.take == "each":
            return values
        return [{"sum": sum(values, Decimal()), "min": min(values), "max": max(values)}[side.take]]

    def instead_of(self, selector: Selector) -> str:
        """The message for a selector that matches nothing, with the nearest wording."""
        from rapidfuzz import fuzz

        missing = f"no {describe_selector(selector)}"
        if selector.in_view and select(replace(selector, in_view=False), self.elements):
            return f"{missing} in view, though it is elsewhere on the page"
        wanted = folded(selector.label or selector.text or selector.like or selector.beside or "")
        worded = [element for element in (*self.elements, *self.observed.messages) if element.texts]

        def likeness(element: Element) -> float:
            return max(fuzz.ratio(wanted, folded(piece.text)) for piece in element.texts)

        nearest = max(worded, key=likeness, default=None)
        if nearest and likeness(nearest) >= _ALIKE:
            return f"{missing}; the nearest is {name_of(nearest)}"
        shown = ", ".join(quoted(element.label, _LONGEST_TEXT // 2) for element in worded[:_MOST_NAMED])
        return f"{missing} among {shown}{', …' * (len(worded) > _MOST_NAMED)}" if worded else missing

    def _misread(self, selector: Selector) -> Element | None:
        """An element from OCR that may be the wanted text misread. One with another number never is."""
        wording = selector.label or selector.text or ""
        wanted = folded(wording).replace(" ", "")
        for element in self.elements:
            if element.node.widget == "ocr_text" and set(numbers_in(wording)) <= set(numbers_in(element.label)):
                from rapidfuzz import fuzz

                read = folded(element.label).replace(" ", "")
                if (fuzz.partial_ratio if len(read) > len(wanted) else fuzz.ratio)(wanted, read) >= _MISREAD:
                    return element
        return None

    def _select(self, selector: Selector) -> list[Match]:
        names = (selector.label, selector.text, selector.id, selector.beside, selector.row, selector.like)
        if any(name is not None and not name.strip() for name in names):
            raise Unclear("nothing to look for: the text is empty")
        return select(selector, self.elements)


def number(text: str) -> Decimal:
    found = number_of(text)
    if found is None:
        raise Unclear(f"{quoted(text, _LONGEST_TEXT)}, which is not one number")
    return found


def like_numbers(texts: Sequence[str]) -> list[Decimal]:
    """The texts as numbers. Raises Unclear if their units or currencies differ."""
    values = [number(text) for text in texts]
    if len({unit_of(text) for text in texts}) > 1 or len(set().union(*map(currencies, texts))) > 1:
        raise Unclear("numbers in different units: " + ", ".join(map(quoted, texts[:_MOST_NAMED])))
    return values


def listed(matches: Sequence[Match]) -> str:
    names = (quoted(m.text, _LONGEST_TEXT) if m.text or m.element.value == "" else name_of(m.element) for m in matches)
    return ", ".join(list(names)[:_MOST_NAMED]) + ", …" * (len(matches) > _MOST_NAMED)
