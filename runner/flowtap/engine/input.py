"""Sending input to the driver, and the geometry of each gesture."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from msgspec import Struct

from flowtap import actions
from flowtap.actions import Action, Direction
from flowtap.driver import Driver, Gesture, Hover, Press, Spread, Stroke
from flowtap.engine.observer import Observer
from flowtap.engine.watchdog import Watchdog
from flowtap.errors import InputInDoubt
from flowtap.planning.snapshot import Located
from flowtap.screen import Screen
from flowtap.screen.geometry import area, centre, encloses, holds, intersection
from flowtap.screen.rows import runs_sideways
from flowtap.screen.tree import Bounds, Element, Point
from flowtap.stop import Stop

_STEPS: dict[Direction, Point] = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
OPPOSITE: dict[Direction, Direction] = {"up": "down", "down": "up", "left": "right", "right": "left"}
_REACH = 0.66  # of the area, so that pages overlap and no stroke starts on an edge that the system listens to


class InputSender(Struct, frozen=True):
    _device: Driver
    observer: Observer
    watchdog: Watchdog
    _stop: Stop

    @contextmanager
    def sending(self) -> Iterator[Driver]:
        """The driver, for sending input. Earlier readings of the screen no longer count."""
        self._stop.check()
        self.observer.outdate()
        self.watchdog.sending()
        with self.observer.timing("act"):
            yield self._device

    def touch(self, gesture: Gesture) -> InputInDoubt | None:
        """Send a gesture. If it may not have arrived, returns the error to raise unless its effect shows."""
        return self._once(lambda device: device.touch(gesture))

    def press(self, key: str) -> InputInDoubt | None:
        return self._once(lambda device: device.press(key))

    def _once(self, send: Callable[[Driver], None]) -> InputInDoubt | None:
        try:
            with self.sending() as device:
                send(device)
        except InputInDoubt as doubt:
            return doubt
        return None

    @property
    def locale(self) -> str:
        return self._device.info().locale

    @property
    def has_mouse(self) -> bool:
        return self._device.has_mouse()

    def has_unseen_keyboard(self) -> bool:
        return self._device.has_unseen_keyboard()

    def pixels(self, dp: int | None) -> int:
        return (dp or 0) * self._device.info().density // 160

    def slop(self, plus_dp: int = 0) -> int:
        """The pixels of a stroke that are ignored before a list follows the finger."""
        return self.pixels(self._device.touch_slop_dp + plus_dp)


def gesture_for(
    action: Action, screen: Screen, located: Mapping[str, Located], pixels: Callable[[int | None], int]
) -> Gesture:
    width, height = screen.size
    point = located["target"].point if "target" in located else (width // 2, height // 2)
    match action:
        case actions.Swipe():
            dx, dy = _STEPS[action.direction or "up"]
            length = pixels(action.distance_dp) or (width if dx else height) * 2 // 5
            end = located["to"].point if "to" in located else (point[0] + dx * length, point[1] + dy * length)
            return Stroke(point, _on_screen(screen, end), action.duration_ms, "drag" if action.hold else "swipe")
        case actions.Pinch():
            near = min(width, height) // 10
            far = near + 2 * (pixels(action.distance_dp) or min(width, height) // 4)
            gaps = (near, far) if action.direction == "out" else (far, near)
            return Spread(point, *gaps, action.duration_ms)
        case actions.LongPress():
            return Press(point, hold_ms=action.duration_ms)
        case actions.Hover():
            return Hover(point)
        case _:
            is_double, is_secondary = isinstance(action, actions.DoubleTap), isinstance(action, actions.RightClick)
            return Press(point, double=is_double, secondary=is_secondary)


def scroll_area(screen: Screen, direction: Direction, within: Element | Point | None = None) -> Bounds:
    """The innermost fitting list around `within`, or else the screen's largest."""
    lists = _lists(screen, direction)
    bottom = screen.keyboard[1] if screen.keyboard else screen.size[1]
    display = (0, 0, screen.size[0], bottom)
    if within is None:
        chosen = max(lists, key=area, default=max(screen.opaque, key=area, default=display))
    elif isinstance(within, Element):
        around = [box for box in lists if encloses(box, within.bounds)]
        chosen = min(around, key=area, default=_band(display, within.point, direction))
    else:
        around = [box for box in lists if holds(box, within)]
        chosen = min(around, key=area, default=_band(display, within, direction))
    exposed = intersection(chosen, display)
    return exposed if area(exposed) else display


def reach(box: Bounds, direction: Direction) -> int:
    """The most pixels that one stroke moves within a box."""
    axis = _axis(direction)
    return max(1, int((box[axis + 2] - box[axis]) * _REACH))


def scroll_stroke(screen: Screen, box: Bounds, direction: Direction, distance: int) -> Stroke:
    """The stroke that reveals the content in this direction. The finger moves the other way."""
    (x, y), (dx, dy), half = centre(box), _STEPS[direction], reach(box, direction) // 2
    inner = [other for other in _lists(screen, direction) if encloses(box, other) and area(other) < area(box) * 0.8]
    starts = [(x + dx * half * tenths // 10, y + dy * half * tenths // 10) for tenths in range(10, -6, -1)]
    # A stroke that starts on an inner list would move that one instead.
    start = next((point for point in starts if not any(holds(other, point) for other in inner)), starts[0])
    end = _on_screen(screen, (start[0] - dx * distance, start[1] - dy * distance))
    return Stroke(start, end, style="scroll")


def _on_screen(screen: Screen, point: Point) -> Point:
    return max(1, min(point[0], screen.size[0] - 2)), max(1, min(point[1], screen.size[1] - 2))


def _axis(direction: Direction) -> int:
    return 0 if direction in ("left", "right") else 1


def _lists(screen: Screen, direction: Direction) -> list[Bounds]:
    nodes = {element.node for element in screen.elements if not element.offscreen} | {
        e.container for e in screen.elements if e.container
    }
    return sorted(node.bounds for node in nodes if node.scrollable and runs_sideways(node) == (_axis(direction) == 0))


def _band(display: Bounds, point: Point, direction: Direction) -> Bounds:
    """A line through the point, to scroll along where no list is known."""
    x, y = point
    return (x - 1, display[1], x + 1, display[3]) if _axis(direction) else (display[0], y - 1, display[2], y + 1)
