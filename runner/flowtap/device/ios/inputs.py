"""Gestures, keys and text as WebDriverAgent takes them: in points, and each sent once."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from flowtap.device.ios.client import Refused, Wda
from flowtap.device.ios.reader import Reader
from flowtap.device.typist import Typist
from flowtap.driver import Gesture, Press, Spread, Stroke
from flowtap.errors import FlowError, StepFailed
from flowtap.screen import Screen
from flowtap.screen.tree import Node, Point

_TYPED_KEYS = {"enter": "\n", "backspace": "\b", "delete": "\b", "space": " ", "tab": "\t"}
_BUTTONS = {"home": "home", "volume_up": "volumeUp", "volume_down": "volumeDown"}
_TAP_MS = 50
_LIFT_MS = 1000  # until a thing can be dragged
_BRAKE_MS = 250
_KEYS_PER_S = 60
_LONGEST_VALUE = 512  # bytes; the tree cuts the rest off
_UNKNOWN_LENGTH = 100
_DONE = ("Done", "完成", "完了")  # the system's own item. No key of the keyboard will do, since each may submit


class Inputs:
    def __init__(self, wda: Wda, reader: Reader) -> None:
        self._wda, self._reader = wda, reader

    def touch(self, gesture: Gesture) -> None:
        match gesture:
            case Press() if (name := self._reader.alert_button_at(gesture.point)) is not None:
                self._wda.send("/alert/accept", {"name": name})
            case Press(secondary=False, double=True):
                self._wda.send("/wda/doubleTap", self._place(gesture.point))
            case Press(secondary=False):
                self._perform([self._path(gesture.point, _pause(gesture.hold_ms or _TAP_MS))])
            case Stroke():
                self._perform([self._stroke(gesture)])
            case Spread(centre=(x, y)):
                near, far = gesture.start_gap // 2, gesture.end_gap // 2
                moves = {side: self._move((x + side * far, y), gesture.duration_ms) for side in (-1, 1)}
                self._perform([self._path((x + side * near, y), move) for side, move in moves.items()])
            case _:
                raise FlowError("hovering and right clicks need a mouse, and cannot be done on iOS")

    def press(self, key: str) -> None:
        if key in _BUTTONS:
            self._wda.send("/wda/pressButton", {"name": _BUTTONS[key]})
        elif key in ("back", "recents"):
            size = self._wda.get("/window/size")
            width, height = size["width"], size["height"]
            way = (1, height // 2, width - 20, height // 2) if key == "back" else (width // 2, height - 1) * 2
            drag = dict(zip(("fromX", "fromY", "toX", "toY"), way, strict=True))
            drag |= {"duration": 0} if key == "back" else {"duration": 0.1, "toY": height // 2}
            self._wda.send("/wda/dragfromtoforduration", drag)  # the system's edges ignore /actions
        elif key in _TYPED_KEYS or len(key) == 1:
            send_keys(self._wda, _TYPED_KEYS.get(key, key))
        else:
            raise StepFailed(f"iOS has no {key.replace('_', ' ').title()} key", blame="flow")

    def hide_keyboard(self, screen: Screen, *, is_tablet: bool) -> None:
        """Use the toolbar's Done, or an iPad's own key. An iPhone has no other way that is safe."""
        if screen.keyboard is None:
            return None
        for element in screen.elements:
            bar, gap = element.parents.get(element.node), abs(screen.keyboard[1] - element.bounds[3])
            while bar and bar.kind != "Toolbar":
                bar = element.parents.get(bar)
            if bar and element.actionable and element.label in _DONE and gap < bar.bounds[3] - bar.bounds[1]:
                return self.touch(Press(element.point))
        if is_tablet:
            with suppress(Refused):
                self._wda.send("/wda/keyboard/dismiss", {"keyNames": []})
        return None

    def _stroke(self, stroke: Stroke) -> list[dict[str, Any]]:
        move = self._move(stroke.end, stroke.duration_ms)
        if stroke.style == "swipe":
            return self._path(stroke.start, move)
        # The last point takes long, so that the list sees a finger at rest and does not fling.
        short = {axis: move[axis] + _sign(stroke.start[at] - stroke.end[at]) for at, axis in enumerate("xy")}
        hold = [_pause(_LIFT_MS)] if stroke.style == "drag" else []
        return self._path(stroke.start, *hold, move | short, self._move(stroke.end, _BRAKE_MS))

    def _path(self, start: Point, *steps: dict[str, Any]) -> list[dict[str, Any]]:
        return [self._move(start, 0), {"type": "pointerDown", "button": 0}, *steps, {"type": "pointerUp", "button": 0}]

    def _move(self, point: Point, duration_ms: int) -> dict[str, Any]:
        return {"type": "pointerMove", "duration": duration_ms, **self._place(point)}

    def _place(self, point: Point) -> dict[str, float]:
        return {"x": round(point[0] / self._reader.scale, 1), "y": round(point[1] / self._reader.scale, 1)}

    def _perform(self, fingers: list[list[dict[str, Any]]]) -> None:
        sources = [
            {"type": "pointer", "id": f"finger{number}", "parameters": {"pointerType": "touch"}, "actions": steps}
            for number, steps in enumerate(fingers, 1)
        ]
        self._wda.send("/actions", {"actions": sources}, sum(step.get("duration", 0) for step in fingers[0]) / 1000)


class IosTypist(Typist):
    def __init__(self, wda: Wda, reader: Reader, read: Callable[[], Screen], delay_ms: int, has_hints: bool) -> None:
        super().__init__(read, wda.stop, delay_ms)
        self._wda, self._reader, self._has_hints = wda, reader, has_hints

    def clear(self, field: Node | None) -> None:
        if element := self._reader.active_element():
            with suppress(Refused):  # reading the field back shows what came of it
                self._wda.send(f"/element/{element}/clear", {})
        else:
            send_keys(self._wda, "\b" * _UNKNOWN_LENGTH)

    def insert(self, field: Node | None, text: str) -> None:
        for piece in text if self.delay_ms else [text]:
            send_keys(self._wda, piece)
            self.stop.sleep(self.delay_ms / 1000)

    def holds(self, field: Node, text: str) -> bool | None:
        if len(field.text.encode()) > _LONGEST_VALUE - 4 and text.startswith(field.text[:-1]):
            return None
        if field.text and not (self._has_hints or field.hint) and not text:
            return None  # what is left may be the placeholder
        return super().holds(field, text)

    def kept(self, field: Node) -> str | None:
        may_be_hint = field.text and not (self._has_hints or field.hint or field.password)
        return None if may_be_hint or self.holds(field, field.text) is None else super().kept(field)


def send_keys(wda: Wda, text: str) -> None:
    try:
        wda.send("/wda/keys", {"value": [text]}, len(text) / _KEYS_PER_S)
    except Refused as refusal:
        if refusal.error != "invalid element state":
            raise
        raise StepFailed("the app did not take the keys: no field may have the focus") from None


def _pause(duration_ms: int) -> dict[str, Any]:
    return {"type": "pause", "duration": duration_ms}


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)
