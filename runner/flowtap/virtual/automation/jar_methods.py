"""What the jar's JSON-RPC methods do. Each public method here is one of them, in snake case."""

import base64
import math
import random
import re
import time
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from flowtap.virtual.android import Android
from flowtap.virtual.automation.hierarchy import jar_dump
from flowtap.virtual.automation.selectors import select
from flowtap.virtual.automation.uiautomator import await_idle
from flowtap.virtual.capture import as_delivered, read_windows, screenshot
from flowtap.virtual.faults import Fault
from flowtap.virtual.injection import Point, inject, path_through, touch
from flowtap.virtual.java import JavaException
from flowtap.virtual.keycodes import KEYCODES, META_CTRL
from flowtap.virtual.phone import Toast
from flowtap.virtual.shell.process import Process
from flowtap.virtual.ui.nodes import ViewNode

Selector = dict[str, Any]

_PID = 3900
_STEP_S = 0.005
_DRAG_HOLD_S = 0.5
_POLL_S = 0.02
_QUEUED_S = 0.1
_ACTIONS: dict[int, Literal["down", "up", "move"]] = {0: "down", 1: "up", 2: "move"}
_KEY_NAMES = {"delete": "DEL", "recent": "APP_SWITCH"}


class JarMethods:
    def __init__(self, android: Android, process: Process) -> None:
        self._android = android
        self._phone = android.phone
        self._process = process
        self._window_order = random.Random(0)
        self.clear_last_toast()  # it hears only the toasts that come while it runs

    def named(self, name: str) -> Callable[..., object] | None:
        if name == "named" or not re.fullmatch("[a-z][a-zA-Z]*", name):
            return None
        return getattr(self, re.sub("[A-Z]", r"_\g<0>", name).lower(), None)

    def dump_window_hierarchy(self, compressed: bool, max_depth: int = 50, root_in_active: bool = False) -> str:
        shown = read_windows(self._android, self._process, self._android.latencies.tree)
        windows = [window for window in shown if window.active or not root_in_active]
        self._window_order.shuffle(windows)
        dump = jar_dump(
            windows, self._phone.rotation, compressed=compressed, max_depth=max_depth, display=self._android.app_display
        )
        return as_delivered(self._android, dump)

    def take_screenshot(self, _scale: float, quality: int) -> str | None:
        image = screenshot(self._android, self._process, partial(self._phone.jpeg, quality))
        return base64.encodebytes(image).decode() or None

    def device_info(self) -> dict[str, object]:
        phone = self._phone
        width, height = phone.display_size
        return {
            "currentPackageName": phone.active_window().package,
            "displayWidth": width,
            "displayHeight": height,
            "displayRotation": phone.rotation,
            "displaySizeDpX": width * 160 // phone.density,
            "displaySizeDpY": height * 160 // phone.density,
            "naturalOrientation": phone.rotation % 2 == 0,
            "productName": self._android.properties["ro.product.name"],
            "screenOn": phone.awake,
            "sdkInt": self._android.api,
        }

    def wait_for_idle(self, milliseconds: int) -> None:
        await_idle(self._android, self._process, milliseconds / 1000)

    def get_last_toast(self) -> str | None:
        toast = self._last_toast()
        return toast.text if toast and toast is not self._cleared_toast else None

    def clear_last_toast(self) -> None:
        self._cleared_toast = self._last_toast()

    def click(self, x: float, y: float, milliseconds: int = 100) -> bool:
        return self._stroke([(x, y), (x, y)], 1, hold=milliseconds / 1000 - _STEP_S)

    def swipe(self, x: float, y: float, to_x: float, to_y: float, steps: int) -> bool:
        return self._stroke([(x, y), (to_x, to_y)], steps)

    def drag(self, x: float, y: float, to_x: float, to_y: float, steps: int) -> bool:
        return self._stroke([(x, y), (to_x, to_y)], steps, _DRAG_HOLD_S)

    def swipe_points(self, numbers: list[float], steps: int) -> bool:
        return self._stroke(list(zip(numbers[::2], numbers[1::2], strict=True)), steps)

    def inject_input_event(self, action: int, x: float, y: float, _meta: int) -> bool:
        inject(self._android, self._process, partial(self._phone.pointer, _ACTIONS[action], x, y))
        return True

    def gesture(self, selector: Selector, *rest: Any) -> bool:
        """Two fingers: where each starts, where each ends, and the steps."""
        self._find(selector)
        *points, steps = rest
        start_1, start_2, end_1, end_2 = ((point["x"], point["y"]) for point in points)
        centre = (start_1[0] + start_2[0]) / 2, (start_1[1] + start_2[1]) / 2
        return self._pinch(centre, math.dist(end_1, end_2) / max(1, math.dist(start_1, start_2)), steps)

    def pinch_in(self, selector: Selector, percent: int, steps: int) -> bool:
        return self._pinch(self._find(selector).center, 1 / (1 + percent / 100), steps)

    def pinch_out(self, selector: Selector, percent: int, steps: int) -> bool:
        return self._pinch(self._find(selector).center, 1 + percent / 100, steps)

    def press_key_code(self, code: int, meta: int = 0) -> bool:
        inject(self._android, self._process, partial(self._phone.key, code, bool(meta & META_CTRL)))
        return not self._android.faults.strikes(Fault.UNCONFIRMED_INPUT)

    def press_key(self, name: str) -> bool:
        code = KEYCODES.get(_KEY_NAMES.get(name, name.upper())) or KEYCODES.get(f"DPAD_{name.upper()}")
        return code is not None and self.press_key_code(code)

    def wake_up(self) -> None:
        self.press_key_code(KEYCODES["WAKEUP"])

    def sleep(self) -> None:
        self.press_key_code(KEYCODES["SLEEP"])

    def set_text(self, selector: Selector, text: str) -> bool:
        """True whether or not the app took it."""
        node = self._find(selector)
        inject(self._android, self._process, partial(self._phone.tap, *node.center))
        self._android.log.write("D", "UiObject2", _PID, f"Setting text to '{text}'.")
        if node.editable and not self._android.faults.strikes(Fault.SET_TEXT_IGNORED):
            self._phone.set_text(text)
        return True

    def clear_text_field(self, selector: Selector) -> None:
        self.set_text(selector, "")

    def clear_input_text(self) -> None:
        self.press_key_code(KEYCODES["A"], META_CTRL)
        self.press_key_code(KEYCODES["DEL"])

    def set_clipboard(self, _label: str | None, text: str) -> None:
        if self._android.faults.strikes(Fault.CLIPBOARD_REFUSED):
            raise JavaException("java.lang.SecurityException: Package android does not belong to 2000")
        self._phone.clipboard = text

    def get_clipboard(self) -> str | None:
        return self._phone.clipboard or None

    def paste_clipboard(self) -> None:
        """Returns before the keys arrive."""
        inject(self._android, self._process, partial(self._phone.key, KEYCODES["V"], True, _QUEUED_S))

    def count(self, selector: Selector) -> int:
        return len(select(self._phone.windows(), selector))

    def exist(self, selector: Selector) -> bool:
        return self.count(selector) > 0

    def wait_for_exists(self, selector: Selector, milliseconds: int) -> bool:
        return self._within(milliseconds, lambda: self.exist(selector))

    def wait_until_gone(self, selector: Selector, milliseconds: int) -> bool:
        return self._within(milliseconds, lambda: not self.exist(selector))

    def get_text(self, selector: Selector) -> str:
        return self._find(selector).text

    def obj_info(self, selector: Selector) -> dict[str, object]:
        node = self._find(selector)
        bounds = dict(zip(("left", "top", "right", "bottom"), node.bounds, strict=True))
        flags = ("checkable", "checked", "clickable", "enabled", "focusable", "focused", "scrollable", "selected")
        return {
            "bounds": bounds,
            "visibleBounds": bounds,
            "childCount": len(node.children),
            "className": node.class_name,
            "contentDescription": node.content_desc or None,
            "longClickable": node.long_clickable,
            "packageName": node.package,
            "resourceName": node.resource_id or None,
            "text": node.text,
            **{flag: getattr(node, flag) for flag in flags},
        }

    def _last_toast(self) -> Toast | None:
        toasts = self._phone.toasts
        return toasts[-1] if toasts else None

    def _find(self, selector: Selector) -> ViewNode:
        nodes = select(self._phone.windows(), selector)
        if not nodes:
            raise JavaException(f"androidx.test.uiautomator.UiObjectNotFoundException: {selector}")
        return nodes[0]

    def _stroke(self, points: list[Point], steps: int, hold: float = 0) -> bool:
        touch(self._android, self._process, path_through(points, max(1, steps), _STEP_S, hold))
        return not self._android.faults.strikes(Fault.UNCONFIRMED_INPUT)

    def _pinch(self, centre: Point, scale: float, steps: int) -> bool:
        inject(self._android, self._process, partial(self._phone.pinch, *centre, scale), steps * _STEP_S)
        return True

    def _within(self, milliseconds: int, holds: Callable[[], bool]) -> bool:
        deadline = time.monotonic() + milliseconds / 1000
        while not holds() and time.monotonic() < deadline:
            self._process.pause(_POLL_S)
        return holds()
