"""What a planner may know of the device: one reading of the screen, and its picture on demand."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

from flowtap.actions import Action, Aim, Ranked, aims
from flowtap.planning.ranking import at_rank
from flowtap.screen import Screen
from flowtap.screen.target import Spot, Target
from flowtap.screen.tree import Bounds, Element, Point


@dataclass(frozen=True)
class Located:
    point: Point
    element: Element | None = None

    @property
    def outline(self) -> Bounds:
        x, y = self.point
        small = self.element is not None and self.element.role != "surface"
        return self.element.bounds if self.element and small else (x - 40, y - 40, x + 40, y + 40)


class Sight:
    def __init__(self, screen: Screen, screenshot: Callable[[], bytes], values: Collection[str] = ()) -> None:
        """`values` are those of the step's variables, by which a target may have been chosen."""
        self._values = values
        self.screen = screen
        self._screenshot = screenshot
        self._known: dict[Aim, Located] = {}

    @cached_property
    def image(self) -> bytes:
        return self._screenshot()

    def aim_at(self, element: Element) -> Target | Spot:
        """A description that finds this element again. One of identical twins is known only by how it looks."""
        target = self.screen.describe(element, self._values)
        return target if self.screen.find(target) is element else self.spot_at(element.point, element)

    def spot_at(self, point: Point, element: Element | None = None) -> Spot:
        from flowtap.screen.pixels import describe_spot

        spot = describe_spot(self.image, point)
        self._known[spot] = Located(point, element)
        return spot

    def find(self, aim: Aim) -> Located | None:
        if isinstance(aim, Target | Ranked):
            element = self.screen.find(aim) if isinstance(aim, Target) else at_rank(aim, self.screen)
            return Located(element.point, element) if element else None
        if isinstance(aim, Spot) and aim not in self._known:
            from flowtap.screen.pixels import find_spot

            point = find_spot(self.image, aim)
            return point and Located(point, self.screen.element_at(*point))
        return self._known.get(aim)

    def resolve(self, action: Action) -> dict[str, Located] | None:
        """Where each of the action's targets is, if all of them are here."""
        found = {name: self.find(aim) for name, aim in aims(action).items()}
        located = {name: each for name, each in found.items() if each is not None}
        return located if len(located) == len(found) else None


def is_drawn(screen: Screen) -> bool:
    """Some of it exists only as pixels, even if the words there have been read."""
    return screen.blank or bool(screen.opaque) or any(element.role == "surface" for element in screen.elements)


def awaits_page(screen: Screen) -> bool:
    """A web page's tree comes after its pixels. Until then, the browser's own field is the only search box."""
    return any(element.role == "surface" and element.node.widget == "web_view" for element in screen.elements)
