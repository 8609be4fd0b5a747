"""What an assertion is evaluated on, and what comes of it."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from flowtap.screen.geometry import area, holds
from flowtap.screen.locators.selector import Selector
from flowtap.screen.rows import runs_sideways
from flowtap.screen.structure import lineage
from flowtap.screen.tree import Bounds, Element, Node, Text
from flowtap.text.numbers import decimal_mark, is_ambiguous
from flowtap.text.values import tidy

if TYPE_CHECKING:
    from flowtap.screen import Screen


@dataclass(frozen=True)
class Listing:
    """A list of the screen, read from end to end."""

    area: Element
    elements: tuple[Element, ...]  # of all its rows, each row once


@dataclass(frozen=True)
class Setting:
    """What a run knows apart from its screens."""

    locale: str = ""
    typed: Sequence[str] = ()  # what the flow has typed into fields
    # Whether the pixels in these bounds, or of the whole screen, are those of a stored picture. None if it is lost.
    shows_picture: Callable[[str, Bounds | None], bool | None] = lambda _name, _bounds: None


class Observation:
    """A screen, the one ahead of the last action, and the toasts and brief texts that have shown since."""

    def __init__(
        self,
        screen: "Screen",
        before: "Screen | None" = None,
        messages: Sequence[str] = (),
        listings: Sequence[Listing] = (),
        setting: Setting | None = None,
    ) -> None:
        self.screen, self.setting = screen, setting or Setting()
        self.before = before
        self.listings = tuple(listings)
        self.elements = screen.elements
        self.messages = tuple(text_element(message) for message in messages)
        self.title, self.url, self.page_title = screen.title, screen.url, screen.page_title
        self.loading = screen.busy and _has_round_spinner(screen)
        self._read = {node for listing in listings for node in listing.area.node.walk()}
        # With the rows that are out of sight.
        rows = (element for listing in listings for element in _own_rows(listing, listings))
        self.with_list = (*(e for e in self.elements if e.node not in self._read), *rows)

    @cached_property
    def has_dialog(self) -> bool:
        return self.screen.has_dialog or _has_modeless_dialog(self.screen)

    @property
    def blind(self) -> str | None:
        """Why something that is not found may still be there, or None if the screen is fully readable."""
        if self.screen.blank:
            return "a blank screen"
        return "a surface whose content is not in the UI tree" if self.screen.opaque else None

    def mark_for(self, *texts: str) -> str:
        """The screen's decimal mark, where these texts need it."""
        return self._decimal_mark if any(is_ambiguous(tidy(text)) for text in texts) else ""

    @cached_property
    def _decimal_mark(self) -> str:
        return decimal_mark((tidy(piece.text) for e in self.with_list for piece in e.texts), self.setting.locale)

    def but(self, *, messages: Sequence[str] | None = None, listings: Sequence[Listing] | None = None) -> "Observation":
        messages = [message.label for message in self.messages] if messages is None else messages
        return Observation(self.screen, self.before, messages, listings or self.listings, self.setting)

    def earlier(self) -> "Observation | None":
        return Observation(self.before, setting=self.setting) if self.before else None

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
    unseen_branch: bool = False  # unsure for one reason alone: the recording never met this case, so a model may judge
    unread_list: Element | None = None  # unsure until this list has been read from end to end
    subject_gone: bool = False  # false since the thing that it speaks of is missing, so its opposite is false too
    missing: Selector | None = None  # what was looked for and not found


def _own_rows(listing: Listing, listings: Sequence[Listing]) -> list[Element]:
    """A listing's rows, without those of an inner list that was also read and would count twice."""
    others = (other.area.node for other in listings if other is not listing)
    inner = {(node.kind, node.id) for node in others if node in listing.area.node.walk()}
    return [e for e in listing.elements if not (e.container and (e.container.kind, e.container.id) in inner)]


def _lies_in(scrolling: Element, element: Element) -> bool:
    return element.node in scrolling.node.walk() if element.node.exposure else holds(scrolling.bounds, element.point)


def _has_modeless_dialog(screen: "Screen") -> bool:
    """Whether a dialog is drawn inside the window, as a web page's own is."""
    around = (node for element in screen.elements if not element.offscreen for node in lineage(element))
    return any(node.widget == "dialog" for node in around)


def _has_round_spinner(screen: "Screen") -> bool:
    """Whether a round progress indicator shows. A long bar may be a gauge that never goes away."""
    boxes = (node.bounds for window in screen.windows for node in window.walk() if node.widget == "progress")
    return any(0 < right - left <= 2 * (bottom - top) for left, top, right, bottom in boxes)


def text_element(words: str) -> Element:
    """An element for wording that has no place on the screen, such as a toast."""
    node = Node((0, 0, 0, 0), text=words)
    return Element("text", (Text(words, node),), node.bounds, (0, 0), node)
