"""Where the fingers go for an action, and which area a scroll should move. Pure geometry."""

from collections.abc import Callable, Mapping

from flowtap import actions
from flowtap.actions import Action, Direction
from flowtap.driver import Gesture, Press, Spread, Stroke
from flowtap.planning.sight import Located
from flowtap.screen import Screen
from flowtap.screen.geometry import area, centre, encloses, holds, intersection
from flowtap.screen.rows import runs_sideways
from flowtap.screen.tree import Bounds, Element, Point

_STEPS: dict[Direction, Point] = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
OPPOSITE: dict[Direction, Direction] = {"up": "down", "down": "up", "left": "right", "right": "left"}
_REACH = 0.66  # of the area, so that pages overlap and no stroke starts on an edge that the system listens to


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
        case _:
            return Press(point, double=isinstance(action, actions.DoubleTap))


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
    """The most that one stroke moves."""
    axis = _axis(direction)
    return max(1, int((box[axis + 2] - box[axis]) * _REACH))


def scroll_stroke(screen: Screen, box: Bounds, direction: Direction, distance: int) -> Stroke:
    """The finger moves against the direction of the content to be revealed."""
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
    nodes = {element.node for element in screen.elements} | {e.container for e in screen.elements if e.container}
    return sorted(node.bounds for node in nodes if node.scrollable and runs_sideways(node) == (_axis(direction) == 0))


def _band(display: Bounds, point: Point, direction: Direction) -> Bounds:
    """Where no list is known, a line through the point."""
    x, y = point
    return (x - 1, display[1], x + 1, display[3]) if _axis(direction) else (display[0], y - 1, display[2], y + 1)
