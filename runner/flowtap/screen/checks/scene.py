"""What a test is evaluated on, and what comes of it."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from flowtap.screen.geometry import area, holds
from flowtap.screen.rows import runs_sideways
from flowtap.screen.tree import Element, Node, Text

if TYPE_CHECKING:
    from flowtap.screen import Screen


@dataclass(frozen=True)
class Listing:
    """A list of the screen, read from end to end."""

    area: Element
    elements: tuple[Element, ...]  # of all its rows, each row once


class Scene:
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
        self.title = screen.title
        self.has_dialog = screen.has_dialog
        self.loading = screen.busy and _has_round_spinner(screen)
        self._read = {node for listing in listings for node in listing.area.node.walk()}
        # With the rows that are out of sight.
        rows = (element for listing in listings for element in _own_rows(listing, listings))
        self.with_list = (*(e for e in self.elements if e.node not in self._read), *rows)

    @property
    def blind(self) -> str | None:
        """Why a thing that is not found may yet be there."""
        if self.screen.blank:
            return "a blank screen"
        return "a surface whose content is not in the UI tree" if self.screen.opaque else None

    def unread_list(self, around: Sequence[Element] = ()) -> Element | None:
        """A scrolling area that may hide more of these, or with none given more of anything, and has not been read."""
        areas = [element for element in self.elements if element.node.scrollable and element.role == "list"]
        own = [each for each in areas if any(element.container is each.node for element in around)]
        # A pager around a list holds other tabs, not more rows.
        areas = [each for each in areas if each.node.widget != "pager"]
        if around:
            areas = own or [each for each in areas if any(holds(each.bounds, element.point) for element in around)]
        else:
            areas = [each for each in areas if not runs_sideways(each.node)] or areas
        unread = (each for each in areas if each.node not in self._read)
        return max(unread, key=lambda each: area(each.bounds), default=None)

    def swapped(self, swaps: Mapping[Element, Sequence[Element]]) -> "Scene":
        """A copy in which each of these elements gives way to none, one or several."""

        def swap(elements: Sequence[Element]) -> tuple[Element, ...]:
            return tuple(new for old in elements for new in swaps.get(old, (old,)))

        other = copy.copy(self)
        other.elements, other.messages, other.with_list = swap(self.elements), swap(self.messages), swap(self.with_list)
        other.title = next(iter(swap([self.title] if self.title else [])), None)
        return other


@dataclass(frozen=True)
class Finding:
    truth: bool | None  # None is "could not tell"
    expected: str
    seen: str
    evidence: tuple[Element, ...] = ()
    unseen_branch: bool = False  # unsure for one reason alone: an alternative of the claim has no test yet
    unread_list: Element | None = None  # unsure until this list has been read from end to end
    subject_gone: bool = False  # false since the thing that it speaks of is missing, so its opposite is false too


def _own_rows(listing: Listing, listings: Sequence[Listing]) -> list[Element]:
    """Without those of a list within it that was read too, which would count twice."""
    others = (other.area.node for other in listings if other is not listing)
    inner = {(node.kind, node.id) for node in others if node in listing.area.node.walk()}
    return [e for e in listing.elements if not (e.container and (e.container.kind, e.container.id) in inner)]


def _has_round_spinner(screen: "Screen") -> bool:
    """A long bar may be a gauge that never goes away."""
    boxes = (node.bounds for window in screen.windows for node in window.walk() if node.widget == "progress")
    return any(0 < right - left <= 2 * (bottom - top) for left, top, right, bottom in boxes)


def text_element(words: str) -> Element:
    """Wording that has no place on the screen."""
    node = Node((0, 0, 0, 0), text=words)
    return Element("text", (Text(words, node),), node.bounds, (0, 0), node)
