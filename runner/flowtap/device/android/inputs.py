"""Touches, keys and hiding the keyboard: through the jar where it runs, else through `input`. Nothing is sent twice."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from flowtap.device.android.adb import CALL_S, Adb, Command, ConnectionBroke, NoAnswer
from flowtap.device.android.jar import CHOOSE_JAR, Jar, JarRefused, JarUnavailable, NotCarriedOut, selector
from flowtap.device.android.readers import Readers
from flowtap.device.deadlines import attempts
from flowtap.driver import Gesture, Press, Spread, Stroke
from flowtap.errors import DeviceError, InputInDoubt
from flowtap.results import DeviceInfo
from flowtap.screen import Screen
from flowtap.screen.geometry import area, holds
from flowtap.screen.tree import Point

KEY_CODES = {
    "home": 3,
    "back": 4,
    "up": 19,
    "down": 20,
    "left": 21,
    "right": 22,
    "volume_up": 24,
    "volume_down": 25,
    "tab": 61,
    "space": 62,
    "enter": 66,
    "backspace": 67,
    "menu": 82,
    "search": 84,
    "page_up": 92,
    "page_down": 93,
    "escape": 111,
    "delete": 112,
    "end": 123,
    "recents": 187,
    **{chr(ord("a") + offset): 29 + offset for offset in range(26)},
}

_PASTE = 279
_META_CTRL = 0x1000
_STEP_MS = 5
_EFFECT_S = 3
_DOUBLE_TAP_GAP_S = 0.06  # Android wants 40 to 300 ms
_FIRST_API_WITH_FAST_INPUT = 31
_DRAG_HOLD_MS = 1000
_SLOW_SCROLL_DP_PER_S = 400
_BLOCKED = (
    "the device blocks input from adb (INJECT_EVENTS). "
    'Turn on "USB debugging (Security settings)" in its developer options and reboot it'
)
_OPENING_S = 1.2  # from a tap until the keyboard is up
_BRIEFLY_S = 0.3
_SLOW_OPENING_S = 2
_CLOSING_S = 1


class _Unconfirmed(DeviceError):
    """The jar answered false. That is also its answer when the window closed before the finger or the key was up."""


class Inputs:
    def __init__(self, adb: Adb, readers: Readers, info: DeviceInfo, display_id: int | None) -> None:
        self._adb = adb
        self._readers = readers
        self._info = info
        self._display: Command = ("-d", display_id) if display_id else ()
        self.last_sent = -math.inf

    def note_sent(self) -> None:
        """Note that input was sent, so that earlier readings of the screen are out of date."""
        self.last_sent = time.monotonic()

    def touch(self, gesture: Gesture) -> None:
        self._send(lambda jar: self._touch_by_jar(jar, gesture), lambda: self._touch_by_shell(gesture))

    def key(self, code: int) -> None:
        self._send(lambda jar: _inject(jar, "pressKeyCode", code), lambda: self.command("keyevent", code))

    def paste(self) -> None:
        """Press Ctrl+V. The jar's own `pasteClipboard` does not wait for the app to take the keys."""
        ctrl_v = KEY_CODES["v"], _META_CTRL
        self._send(lambda jar: _inject(jar, "pressKeyCode", *ctrl_v), lambda: self.command("keyevent", _PASTE))

    def command(self, *arguments: str | int, lasts_ms: int = 0) -> None:
        """Run Android's `input` once."""
        self._run([self._input(*arguments)], lasts_ms)

    def _send(self, by_jar: Callable[[Jar], None], by_shell: Callable[[], None]) -> None:
        jar = None if self._display else self._readers.running_jar()  # the jar only touches the default display
        before = self._readers.latest
        try:
            if jar:
                try:
                    return by_jar(jar)
                except JarUnavailable as error:
                    self._readers.give_up_jar(error)
            return by_shell()
        except _Unconfirmed:
            screens = (self._readers.read() for _ in attempts(_EFFECT_S, self._adb.stop))
            if before and all(screen.fingerprint == before.fingerprint for screen in screens):
                raise
        except (ConnectionBroke, NoAnswer) as error:
            raise InputInDoubt(f"{error}. The input may have arrived, so it was not sent again") from None
        finally:
            self.note_sent()

    def _touch_by_jar(self, jar: Jar, gesture: Gesture) -> None:
        match gesture:
            case Press(point, double=True):
                _inject(jar, "click", *point)
                self._adb.stop.sleep(_DOUBLE_TAP_GAP_S)
                try:
                    _inject(jar, "click", *point)
                except JarUnavailable as error:  # too late to start again through the shell
                    raise ConnectionBroke(str(error)) from None
            case Press(point, 0):
                _inject(jar, "click", *point)
            case Press(point, hold_ms):
                _inject(jar, "click", *point, hold_ms, lasts_ms=hold_ms)
            case Stroke(start, end, duration_ms, "scroll"):
                path = _slowing_path(start, end)
                steps = max(5, duration_ms // _STEP_MS // len(path))
                _inject(jar, "swipePoints", [value for point in path for value in point], steps, lasts_ms=duration_ms)
            case Stroke(start, end, duration_ms, style):
                _inject(jar, style, *start, *end, _steps(duration_ms), lasts_ms=duration_ms)
            case Spread():
                _pinch(jar, gesture, self._readers.read_since(self.last_sent))

    def _touch_by_shell(self, gesture: Gesture) -> None:
        match gesture:
            case Press(point, double=True):
                if self._info.api_level < _FIRST_API_WITH_FAST_INPUT:
                    raise _needs_jar("a double tap before Android 12")
                tap = self._input("tap", *point)
                self._run([tap, ["sleep", str(_DOUBLE_TAP_GAP_S)], tap])
            case Press(point, 0):
                self.command("tap", *point)
            case Press(point, hold_ms):
                self.command("swipe", *point, *point, hold_ms, lasts_ms=hold_ms)
            case Stroke(start, end, duration_ms, style):
                if style == "drag":
                    duration_ms += _DRAG_HOLD_MS  # the hold counts inside the duration
                elif style == "scroll":  # `input` cannot slow down, so it goes slowly all the way
                    length_dp = math.dist(start, end) * 160 / self._info.density
                    duration_ms = max(duration_ms, round(1000 * length_dp / _SLOW_SCROLL_DP_PER_S))
                name = "draganddrop" if style == "drag" else "swipe"
                self.command(name, *start, *end, duration_ms, lasts_ms=duration_ms)
            case Spread():
                raise _needs_jar("a pinch")

    def _input(self, *arguments: str | int) -> Command:
        return ["input", *self._display, *arguments]

    def _run(self, commands: list[Command], lasts_ms: int = 0) -> None:
        output = self._adb.run(*commands, timeout_s=CALL_S + lasts_ms / 1000)
        self.note_sent()
        if "INJECT_EVENTS" in output.text:
            raise DeviceError(_BLOCKED)
        if output.text or output.code:  # success is silent, and most failures exit 0
            raise DeviceError(f"the device refused the input: {output.gist}")


def _inject(jar: Jar, method: str, *params: object, lasts_ms: int = 0) -> None:
    try:
        # Each step waits for a frame, so a stroke can take several times as long as was asked.
        call = partial(jar.call, method, *params, timeout_s=CALL_S + 4 * lasts_ms / 1000)
        try:
            accepted = call()
        except NotCarriedOut:
            if lasts_ms:  # a stroke may have been cut short
                raise
            accepted = call()
    except JarRefused as error:
        if "INJECT_EVENTS" in str(error):
            raise DeviceError(_BLOCKED) from None
        raise
    if accepted is False:
        raise _Unconfirmed("the device did not confirm the input, and the screen stayed as it was")


def _pinch(jar: Jar, spread: Spread, screen: Screen) -> None:
    (x, y), gaps, lasts_ms = spread.centre, (spread.start_gap, spread.end_gap), spread.duration_ms
    across = [max(1, min(x + side * (gap // 2), screen.size[0] - 2)) for gap in gaps for side in (-1, 1)]
    try:
        _inject(jar, "gesture", selector(), *({"x": at, "y": y} for at in across), _steps(lasts_ms), lasts_ms=lasts_ms)
    except JarRefused:  # another build of the jar may only pinch about the middle of a view
        nodes = (node for window in screen.windows for node in window.walk() if node.package == screen.package)
        under = [node for node in nodes if all(holds(node.bounds, (at, y)) for at in across)]
        if not under:
            raise
        view = min(reversed(under), key=lambda node: area(node.bounds))
        named = {"description": view.description, "resourceId": view.id and f"{view.package}:id/{view.id}"}
        chosen = selector(className=view.kind, **{name: value for name, value in named.items() if value})
        method = "pinchOut" if spread.end_gap > spread.start_gap else "pinchIn"
        _inject(jar, method, chosen, 100 - 100 * min(gaps) // max(gaps), _steps(lasts_ms), lasts_ms=lasts_ms)


def _steps(duration_ms: int) -> int:
    return max(2, duration_ms // _STEP_MS)


def _slowing_path(start: Point, end: Point) -> list[Point]:
    """Points at even intervals of time. The last few are a pixel apart, which is too slow to fling."""
    length = max(1.0, math.dist(start, end))
    crawl = min(6, int(length) - 1)
    travelled = [(length - crawl) * (1 - (1 - step / 6) ** 2) for step in range(6)]
    travelled += [length - left for left in range(crawl, -1, -1)]
    (x, y), (to_x, to_y) = start, end
    return [(round(x + (to_x - x) * way / length), round(y + (to_y - y) * way / length)) for way in travelled]


def _needs_jar(gesture: str) -> DeviceError:
    return DeviceError(f"{gesture} needs the uiautomator2 jar, on the default display: {CHOOSE_JAR}")


class Keyboard:
    def __init__(self, adb: Adb, readers: Readers, inputs: Inputs, back_first: bool) -> None:
        self._adb = adb
        self._readers = readers
        self._inputs = inputs
        self._keys = ["back", "escape"] if back_first else ["escape", "back"]
        self._patience_s = _OPENING_S

    def is_shown(self) -> bool:
        return "mInputShown=true" in self._adb.query(["dumpsys", "input_method"]).stdout

    def hide(self) -> None:
        if not (self._await_opening() and self._stays_up()):
            return
        # Where the keyboard lets Escape through, it closes a dialog.
        in_dialog = self._readers.read_since(self._inputs.last_sent).has_dialog
        for key in ["back"] if in_dialog else self._keys:
            with suppress(InputInDoubt):  # the keyboard tells
                self._inputs.key(KEY_CODES[key])
            if any(not self.is_shown() for _ in attempts(_CLOSING_S, self._adb.stop)):
                self._keys.sort(key=lambda other: other != key)  # many keyboards ignore one of them
                return
        raise DeviceError("the keyboard stayed open after Back. Set autoDismissKeyboard to false")

    def _await_opening(self) -> bool:
        """Wait for the keyboard to open. With a hardware one it never does, so the next wait is brief."""
        wait_s = self._left_of(self._patience_s)
        shown = any(self.is_shown() for _ in attempts(wait_s, self._adb.stop))
        if shown or wait_s > 0:
            self._patience_s = _OPENING_S if shown else _BRIEFLY_S
        return shown

    def _stays_up(self) -> bool:
        """Wait until keys reach the keyboard. Android calls it shown as soon as it is asked for."""
        if self._readers.jar:  # the only reader that sees its window
            if self._readers.read_since(self._inputs.last_sent).keyboard:
                return True
            for _ in attempts(_SLOW_OPENING_S, self._adb.stop):
                if self._readers.read().keyboard:
                    break
        else:
            self._adb.stop.sleep(self._left_of(_OPENING_S))
        return self.is_shown()

    def _left_of(self, seconds_after_input: float) -> float:
        return self._inputs.last_sent + seconds_after_input - time.monotonic()
