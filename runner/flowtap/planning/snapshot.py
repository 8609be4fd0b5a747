"""What a planner is given of the device: one reading of the screen, in which it resolves locators."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

from flowtap.actions import Action, Locator, Ranked, locators_of
from flowtap.screen import Screen
from flowtap.screen.locators.target import Spot, Target
from flowtap.screen.rows import holds_items
from flowtap.screen.tree import Bounds, Element, Point
from flowtap.text.phrases import rank_in


@dataclass(frozen=True)
class Located:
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

    def locator_for(self, element: Element) -> Target | Spot:
        """A locator that finds this element again. One of identical twins is known only by its pixels."""
        target = self.screen.describe(element, self._values)
        if element.offscreen:  # it has no pixels to be known by
            self._known[target] = Located(element.point, element)
        return (
            target if element.offscreen or self.screen.find(target) is element else self.spot_at(element.point, element)
        )

    def spot_at(self, point: Point, element: Element | None = None) -> Spot:
        from flowtap.screen.pixels import describe_spot

        spot = describe_spot(self.image, point)
        self._known[spot] = Located(point, element)
        return spot

    def find(self, locator: Locator) -> Located | None:
        if isinstance(locator, Target | Ranked):
            element = self.screen.find(locator) if isinstance(locator, Target) else at_rank(locator, self.screen)
            return Located(element.point, element) if element else self._known.get(locator)
        if isinstance(locator, Spot) and locator not in self._known:
            from flowtap.screen.pixels import find_spot

            point = find_spot(self.image, locator)
            return point and Located(point, self.screen.element_at(*point))
        return self._known.get(locator)

    def resolve(self, action: Action) -> dict[str, Located] | None:
        """Where each of the action's targets is, if all of them are here."""
        found = {name: self.find(locator) for name, locator in locators_of(action).items()}
        located = {name: each for name, each in found.items() if each is not None}
        return located if len(located) == len(found) else None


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
