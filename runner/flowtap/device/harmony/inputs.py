"""Gestures, keys and text as `uitest uiInput` takes them."""

import math
import re
import string
from collections.abc import Callable

from flowtap.device.harmony.uitest import Uitest
from flowtap.device.typist import Typist
from flowtap.driver import Gesture, Press, Stroke
from flowtap.errors import DeviceError, FlowError, StepFailed
from flowtap.screen import Screen
from flowtap.screen.geometry import centre
from flowtap.screen.tree import Node, Point
from flowtap.stop import Stop

_KEY_CODES: dict[str, int | str] = {
    **{"back": "Back", "home": "Home", "recents": 10011, "volume_up": 16, "volume_down": 17},
    **{"enter": 2054, "backspace": 2055, "delete": 2071, "tab": 2049, "space": 2050, "escape": 2070},
    **{"up": 2012, "down": 2013, "left": 2014, "right": 2015, "page_up": 2068, "page_down": 2069, "end": 2082},
    **{digit: code for code, digit in enumerate(string.digits, 2000)},
    **{letter: code for code, letter in enumerate(string.ascii_lowercase, 2017)},
}
_CONTROL = 2072
_SPEEDS = (200, 40_000)  # pixels a second; outside them, uitest takes 600 or refuses
_SCROLL_MS = 1500  # a swipe lifts at full speed, so only a slow one keeps the fling short
_MOST_KEYED = 200  # bytes; more are pasted, over what the clipboard held
_FIXED_MASK = "******"  # what older versions give for any password


def touch(uitest: Uitest, gesture: Gesture) -> None:
    match gesture:
        case Press(secondary=False):
            verb = "doubleClick" if gesture.double else "longClick" if gesture.hold_ms else "click"
            uitest.input(verb, *_on_display(uitest, gesture.point))
        case Stroke():
            start, end = _on_display(uitest, gesture.start), _on_display(uitest, gesture.end)
            duration_ms = _SCROLL_MS if gesture.style == "scroll" else max(1, gesture.duration_ms)
            speed = min(max(_SPEEDS[0], round(math.dist(start, end) * 1000 / duration_ms)), _SPEEDS[1])
            verb = "drag" if gesture.style == "drag" else "swipe"
            uitest.input(verb, *start, *end, speed, lasts_s=math.dist(start, end) / speed)
        case _:
            raise FlowError("pinching, hovering and right clicks cannot be done on HarmonyOS")


def press(uitest: Uitest, key: str) -> None:
    if key not in _KEY_CODES:
        raise StepFailed(f"HarmonyOS has no {key.replace('_', ' ').title()} key", blame="flow")
    uitest.input("keyEvent", _KEY_CODES[key])


def _on_display(uitest: Uitest, point: Point) -> Point:
    """uitest refuses a coordinate of 0, and reports success for a point off the display."""
    if all(uitest.size) and not all(0 <= at < side for at, side in zip(point, uitest.size, strict=True)):
        raise DeviceError(f"the point {point} is off the display")
    return max(1, point[0]), max(1, point[1])


class HarmonyTypist(Typist):
    def __init__(self, uitest: Uitest, read: Callable[[], Screen], stop: Stop, delay_ms: int, at_focus: bool) -> None:
        """`at_focus` says that this uitest can type without first tapping."""
        super().__init__(read, stop, delay_ms)
        self._uitest, self._at_focus = uitest, at_focus

    def clear(self, field: Node | None) -> None:
        self._uitest.input("keyEvent", _CONTROL, _KEY_CODES["a"])
        press(self._uitest, "backspace")

    def move_to_end(self) -> None:
        press(self._uitest, "end")

    def insert(self, field: Node | None, text: str) -> None:
        if not (self._at_focus or field):
            raise DeviceError("nothing was typed: outside a text field, that takes uitest 5.1.1.1 or later")
        # Each tap moves the cursor, so an older uitest gets a whole line at once.
        most = "" if not self._at_focus else 1 if self.delay_ms else _MOST_KEYED
        for piece in re.findall(rf"\n|[^\n]{{1,{most}}}", text):
            if piece == "\n":
                press(self._uitest, "enter")
            elif field and not self._at_focus:
                self._uitest.input("inputText", *_on_display(self._uitest, centre(field.bounds)), piece)
            else:
                self._uitest.input("text", piece)
            self.stop.sleep(self.delay_ms / 1000)

    def holds(self, field: Node, text: str) -> bool | None:
        if text and field.text == _FIXED_MASK != text:
            return None
        if field.password and text and not field.text:
            return False
        return field.text == "*" * len(text.encode()) or super().holds(field, text)

    def kept(self, field: Node) -> str | None:
        return None if field.text == _FIXED_MASK else field.text
