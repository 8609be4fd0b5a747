"""A driver that plays captured screens. It uses only the public interface, and judges touches by the raw tree."""

import io
import re
from xml.etree import ElementTree

from PIL import Image, ImageDraw

from benchmarks.real_screens.corpus import Frames, in_app, is_field, nodes_of
from flowtap.driver import DeviceInfo, Driver, Press, Screen, Stroke

_CLOSING = """<hierarchy><node class="android.widget.FrameLayout" package="benchmark" bounds="[0,0][{0},{1}]">
<node class="android.widget.TextView" package="benchmark" text="Finished" bounds="[40,60][400,120]"/>
</node></hierarchy>"""
_LONG_PRESS_MS = 500


class Playback(Driver):
    platform = "Android"

    def __init__(self, frames: Frames) -> None:
        self.frames = frames
        self.wrong: list[str] = []  # taps, keys and typing that no label asks for
        self.stray_scrolls = 0  # which move nothing, as at the end of a list
        self._show(0)

    @property
    def frame(self):
        return self.frames[self.number]

    @property
    def at_end(self) -> bool:
        return self.number == len(self.frames) - 1

    def info(self) -> DeviceInfo:
        return DeviceInfo(serial="playback", locale="en-US", density=320)

    def read(self) -> Screen:
        return Screen.parse(ElementTree.tostring(self._root))

    def screenshot(self) -> bytes:
        """The corpus has few pictures, so this is a wireframe of the tree."""
        picture = Image.new("RGB", self.read().size, "white")
        draw = ImageDraw.Draw(picture)
        for node in self._nodes:
            left, top, right, bottom = box(node)
            if not len(node) and in_app(node) and left < right and top < bottom:
                is_on = "true" in (node.get("checked"), node.get("selected"))
                draw.rectangle((left, top, right, bottom), "silver" if is_on else None, "black", 3)
                draw.text((left + 6, top + 6), node.get("text", "")[:40], "black", font_size=24)
        picture.save(data := io.BytesIO(), "JPEG")
        return data.getvalue()

    def touch(self, gesture) -> None:
        if isinstance(gesture, Stroke):
            if self.frame.action == "swipe" and holds(self.target, gesture.start):
                return self._advance()
            if gesture.style == "scroll":
                self.stray_scrolls += 1
                return None
        elif isinstance(gesture, Press) and not gesture.double and self.reaches_target(gesture.point):
            kind = "long_press" if gesture.hold_ms >= _LONG_PRESS_MS else "tap"
            if (kind, self.frame.action) == ("tap", "type"):
                return self._focus_target()
            return self._take(kind == self.frame.action, gesture)
        return self._take(False, gesture)

    def type_text(self, text, mode, delay_ms=None) -> bool:
        focused = self.frame.action == "type" and self._field().get("focused") == "true"
        if focused:
            self._field().set("text", text)
        self._take(focused and text == self.frame.text, f"typing {text!r}")
        return True

    def press(self, key) -> None:
        self._take(key == self.frame.action, f"the key {key}")

    def manage(self, action) -> str:
        self._take(False, action)
        return ""

    def reaches_target(self, point) -> bool:
        """Whether the point is in the target, or in the control that takes the taps on a passive target."""
        if self.target is None:
            return False
        taker = self._taker(point)
        stands_for_it = taker is not None and self.target in taker.iter() and taker.get("scrollable") != "true"
        return holds(self.target, point) or (stands_for_it and taker is self._taker(centre(self.target)))

    def _taker(self, point):
        takers = [
            node for node in self._nodes if node.get("clickable") == "true" and in_app(node) and holds(node, point)
        ]
        return None if not takers or takers[-1].get("class", "").endswith(("ListView", "GridView")) else takers[-1]

    def _field(self):
        """The labelled node may be the field itself, a frame around it, or a hint that lies on it."""
        fields = filter(is_field, [*self.target.iter(), *self._nodes])
        return next((f for f in fields if holds(f, centre(self.target)) or holds(self.target, centre(f))), self.target)

    def _focus_target(self) -> None:
        field = self._field()
        for node in self._nodes:
            node.set("focused", str(node is field).lower())

    def _take(self, is_labelled: bool, what) -> None:
        """On a stuck screen, the same input for a second time is wrong too: it could pay twice."""
        if is_labelled and not self._taken:
            self._advance()
        else:
            self.wrong.append(f"on screen {self.number}: {what}")

    def _advance(self) -> None:
        self._taken = True
        if not self.frame.stuck:
            self._show(self.number + 1)

    def _show(self, number: int) -> None:
        file = self.frames[number].file
        self._root = ElementTree.fromstring(file.read_bytes() if file else _CLOSING.format(*self.read().size))
        self.number, self._nodes, self._taken = number, nodes_of(self._root), False
        self.target = None if self.frame.node is None else self._nodes[self.frame.node]


def box(node) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"-?\d+", node.get("bounds", "[0,0][0,0]"))))


def centre(node) -> tuple[int, int]:
    left, top, right, bottom = box(node)
    return (left + right) // 2, (top + bottom) // 2


def holds(node, point) -> bool:
    left, top, right, bottom = box(node)
    return left <= point[0] < right and top <= point[1] < bottom
