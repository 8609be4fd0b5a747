"""What a planner is given of the device: one reading of the screen, in which it resolves locators."""

import math
from collections.abc import Callable, Collection
from functools import cached_property
from itertools import compress

from msgspec import Struct
from msgspec.structs import replace

from flowtap.actions import Action, Exact, Locator, Ranked, locators_of
from flowtap.errors import ScreenshotForbidden
from flowtap.planning.exact import exact_element
from flowtap.screen import Screen
from flowtap.screen.geometry import centre, holds
from flowtap.screen.locators.target import Spot, Target
from flowtap.screen.rows import holds_items
from flowtap.screen.tree import TOGGLES, Bounds, Element, Point
from flowtap.text.phrases import rank_in

_NEAR = 0.02  # of the display's short side: a point this close to an element's middle means the element
_SAME_SHAPE = 0.1


class Located(Struct, frozen=True):
    point: Point
    element: Element | None = None

    @property
    def outline(self) -> Bounds:
        x, y = self.point
        small = self.element is not None and self.element.role != "surface"
        return self.element.bounds if self.element and small else (x - 40, y - 40, x + 40, y + 40)


class Snapshot:
    def __init__(self, screen: Screen, screenshot: Callable[[], bytes], values: Collection[str] = ()) -> None:
        """`values` are those of the step's variables, by which a target may have been chosen."""
        self._values = values
        self.screen = screen
        self._screenshot = screenshot
        self._known: dict[Locator, Located] = {}

    @cached_property
    def image(self) -> bytes:
        return self._screenshot()

    def locator_for(self, element: Element, part: str = "") -> Target | Spot:
        """A locator that finds this element again, or one of its texts. One of identical twins is known by pixels."""
        target = replace(self.screen.describe(element, [*self._values, part]), part=part)
        if target.among and element.role == "button" and not element.offscreen:
            from flowtap.screen.pixels import distinct_look

            others = [other.bounds for other in self.screen.look_alikes(element) if not other.offscreen]
            target = replace(target, look=distinct_look(self._picture_or_blank(), element.bounds, others))
        if element.offscreen:  # it has no pixels to be known by
            self._known[target] = Located(element.point, element)
        return target if element.offscreen or self._element(target) is element else self.spot_at(element.point, element)

    def locator_at(self, point: Point) -> Target | Spot:
        """A locator for a point that was chosen in a picture. One element may stand for several things there."""
        from flowtap.screen.pixels import is_blank

        element = self.screen.element_at(*point)
        if element is None or not element.actionable:
            return self.spot_at(point)
        if not element.texts and not is_blank(spot := self.spot_at(point)):
            return spot
        if math.dist(point, element.point) <= _NEAR * min(self.screen.size) or element.role in ("field", *TOGGLES):
            return self.locator_for(element)
        pieces = [piece for piece in element.texts if piece.node is not element.node]
        if len(pieces) > 1 and (under := [each for each in pieces if holds(each.node.bounds, point)]):
            return self.locator_for(element, under[0].text)
        (left, top, right, bottom), (x, y) = element.bounds, point
        inside = (x - left) / (right - left), (y - top) / (bottom - top), (right - left) / (bottom - top)
        # Other words would put something else under the point.
        target = self.screen.describe(element, [piece.text for piece in element.texts[:1]])
        target = replace(target, point=tuple(round(each, 3) for each in inside))
        return target if self._element(target) is element else self.spot_at(point, element)

    def spot_at(self, point: Point, element: Element | None = None) -> Spot:
        from flowtap.screen.pixels import describe_spot

        spot = describe_spot(self.image, point)
        self._known[spot] = Located(point, element)
        return spot

    def find(self, locator: Locator) -> Located | None:
        if isinstance(locator, Exact):
            element = exact_element(locator, self.screen)
            return Located(element.point, element) if element else None
        if isinstance(locator, Target) and (element := self._element(locator)):
            point = _point_in(element, locator)
            return point and Located(point, element)
        if isinstance(locator, Ranked):
            element = at_rank(locator, self.screen)
            return Located(element.point, element) if element else self._known.get(locator)
        if isinstance(locator, Spot) and locator not in self._known:
            from flowtap.screen.pixels import find_spot

            point = find_spot(self.image, locator)
            return point and Located(point, self.screen.element_at(*point))
        return self._known.get(locator)

    def _element(self, target: Target) -> Element | None:
        """The target's element. Where no id tells it from its look-alikes, their pictures do."""
        element = self.screen.find(target)
        if not target.look or (element and (element.offscreen or (target.id and target.among == (1, 1)))):
            return element
        from flowtap.screen.pixels import with_look

        icons = self.screen.icons_for(target)
        alike = with_look(self._picture_or_blank(), target.look, [each.bounds for each in icons]) if icons else []
        if alike is None:
            return element
        found = list(compress(icons, alike))
        return found[0] if len(found) == 1 else element if element in found else None

    def _picture_or_blank(self) -> bytes:
        from flowtap.screen.pixels import blank_picture

        try:
            return self.image
        except ScreenshotForbidden:
            return blank_picture(self.screen.size)

    def resolve(self, action: Action) -> dict[str, Located] | None:
        """Where each of the action's targets is, if all of them are here."""
        found = {name: self.find(locator) for name, locator in locators_of(action).items()}
        located = {name: each for name, each in found.items() if each is not None}
        return located if len(located) == len(found) else None


def _point_in(element: Element, target: Target) -> Point | None:
    if target.part:
        boxes = [piece.node.bounds for piece in element.texts if piece.text.casefold() == target.part.casefold()]
        return centre(boxes[0]) if boxes else None
    if len(target.point) < 3:
        return element.point
    (left, top, right, bottom), (across, down, shape) = element.bounds, target.point[:3]
    if not math.isclose((right - left) / (bottom - top), shape, rel_tol=_SAME_SHAPE):
        return None  # it is laid out in another way, or cut off
    return round(left + across * (right - left)), round(top + down * (bottom - top))


def ranked(goal: str, target: Target, screen: Screen) -> Ranked | None:
    """The target as a rank, if the goal gives a position and no name, and the target is at that position."""
    rank, element = rank_in(goal), screen.find(target)
    if rank is None or element is None or element.container is None:
        return None
    if any(name.casefold() in goal.casefold() for name in target.row or target.texts):
        return None
    peers = _peers(Ranked(rank, element.role, element.id), screen)
    is_shared = sum(peer.label == element.label for peer in peers) > 1
    locator = Ranked(rank, element.role, element.id, element.label if is_shared else "")
    is_item = holds_items(element.container) or (element.row is not None and len(peers) > 1)
    return locator if is_item and at_rank(locator, screen) is element else None


def at_rank(locator: Ranked, screen: Screen) -> Element | None:
    peers = [peer for peer in _peers(locator, screen) if locator.label in ("", peer.label)]
    in_one_list = len({peer.container for peer in peers}) == 1
    return peers[locator.rank - 1] if in_one_list and 0 < locator.rank <= len(peers) else None


def _peers(locator: Ranked, screen: Screen) -> list[Element]:
    return [each for each in screen.elements if each.container and (each.role, each.id) == (locator.role, locator.id)]
