"""What a test is evaluated on, and what comes of it."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from flowtap.screen.geometry import area, holds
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
        listing: Listing | None = None,
    ) -> None:
        self.screen = screen
        self.before = before
        self.listing = listing
        self.elements = screen.elements
        self.messages = tuple(text_element(message) for message in messages)
        self.title = screen.title
        self.has_dialog = screen.has_dialog
        self.with_list = self.elements  # and the rows that are out of sight
        if listing:
            inside = set(listing.area.node.walk())
            self.with_list = (*(e for e in self.elements if e.node not in inside), *listing.elements)

    @property
    def blind(self) -> str | None:
        """Why a thing that is not found may yet be there."""
        if self.screen.blank:
            return "a blank screen"
        return "a surface whose content is not in the UI tree" if self.screen.opaque else None

    def unread_list(self, around: Sequence[Element] = ()) -> Element | None:
        """The scrolling area that may hide more of these, or the largest one, unless it has been read."""
        if self.listing:
            return None
        areas = [element for element in self.elements if element.node.scrollable]
        if around:
            areas = [each for each in areas if any(holds(each.bounds, element.point) for element in around)]
        own = [each for each in areas if any(element.container is each.node for element in around)]
        return max(own or areas, key=lambda each: area(each.bounds), default=None)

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


def text_element(words: str) -> Element:
    """Wording that has no place on the screen."""
    node = Node((0, 0, 0, 0), text=words)
    return Element("text", (Text(words, node),), node.bounds, (0, 0), node)
