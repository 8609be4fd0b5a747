"""Which of a dump's windows a person can use. Dumps list them in no fixed order."""

from collections.abc import Sequence
from dataclasses import dataclass

from flowtap.screen.geometry import area, around, centre, overlaps
from flowtap.screen.tree import Bounds, Node

_BAR_THICKNESS = 0.15  # of the bar's length
_FULL_SCREEN = 0.8  # of the display's area


@dataclass(frozen=True)
class Stack:
    display: Bounds
    usable: tuple[Node, ...]  # the app's window or its dialog, then the pop-ups that float over it
    bars: tuple[Bounds, ...]
    keyboard: Bounds | None
    is_dialog: bool


def mark_window(window: Node, *, is_system: bool, is_keyboard: bool) -> None:
    """For parsers: mark a window as a bar or a keyboard, given whose it is. Those apps have other windows too."""
    left, top, right, bottom = window.bounds
    thickness, length = sorted((right - left, bottom - top))
    if is_system and thickness < _BAR_THICKNESS * length and 0 in (left, top):
        window.purpose = "system_bar"
    elif is_keyboard and top > 0:
        window.purpose = "keyboard"


def stack_of(windows: Sequence[Node]) -> Stack:
    shown = [window for window in windows if window.visible and area(window.bounds)]
    display = around([(0, 0, 0, 0), *(window.bounds for window in shown)])
    apps, bars, keyboard = [], [], None
    for window in shown:
        if window.purpose == "system_bar":
            bars.append(window.bounds)
        elif len(shown) > 1 and (keys := _keyboard_area(window)):
            keyboard = keys
        else:
            apps.append(window)
    apps.sort(key=lambda window: -area(window.bounds))
    base = 0
    for index in range(1, len(apps)):
        if _blocks(apps[index], apps[base], display):
            base = index
    is_dialog = bool(apps) and _floats(apps[base].bounds, display)
    return Stack(display, tuple(apps[base:]), tuple(bars), keyboard, is_dialog)


def _keyboard_area(window: Node) -> Bounds | None:
    return next((node.bounds for node in window.walk() if node.purpose == "keyboard" and area(node.bounds)), None)


def _floats(box: Bounds, display: Bounds) -> bool:
    return (box[0] > 0 and box[1] > 0) or area(box) < _FULL_SCREEN * area(display)


def _blocks(upper: Node, lower: Node, display: Bounds) -> bool:
    """A dialog takes all input. A tooltip, a snackbar or a field's suggestions leave the rest usable."""
    if not overlaps(upper.bounds, lower.bounds):
        return False
    nodes = list(upper.walk())
    has_words = any(node.text or node.description for node in nodes)
    if not has_words or (upper.bounds[3] - upper.bounds[1]) * 8 < display[3]:
        return False
    reach = display[3] // 40
    is_centred = abs(centre(upper.bounds)[0] - centre(lower.bounds)[0]) <= reach
    is_menu = any(node.widget == "list" for node in nodes)
    if not (is_centred or is_menu):
        return False
    return not any(
        node.editable and node.focused and abs(node.bounds[3] - upper.bounds[1]) <= reach for node in lower.walk()
    )
