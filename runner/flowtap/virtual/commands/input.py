"""`input`, which reports most of its failures with exit code 0."""

import math
import re
import time
from collections.abc import Sequence
from typing import Literal

from flowtap.virtual.android import Android
from flowtap.virtual.faults import Fault
from flowtap.virtual.injection import inject, path_through, touch
from flowtap.virtual.java import JavaException
from flowtap.virtual.keycodes import KEYCODES, keycode
from flowtap.virtual.phone import Touch
from flowtap.virtual.shell.process import Process

_SOURCES = ("touchscreen", "keyboard", "mouse", "touchpad", "dpad", "stylus")
_TYPABLE = re.compile(r"[ -~\n\tçÇß]*")
_POINTER_ACTIONS: dict[str, Literal["down", "move", "up"]] = {"DOWN": "down", "MOVE": "move", "UP": "up"}
_USAGE = "Usage: input [<source>] [-d DISPLAY_ID] <command> [<arg>...]"
_DEFAULT_MS = "300"
_LONG_PRESS_S = 0.4
_JAVA_START_S = 0.31
_STEPS = 20


class _UnknownCommand(Exception):
    pass


class Input:
    def __init__(self, android: Android) -> None:
        self._android = android
        self._phone = android.phone
        self._last_tap = ((0.0, 0.0), -math.inf)

    def __call__(self, process: Process) -> int:
        args = process.args[1:] if process.args and process.args[0] in _SOURCES else process.args
        display, args = ("".join(args[1:2]), args[2:]) if args[:1] == ("-d",) else ("0", args)
        if not args:
            return process.print(_USAGE)
        old = self._android.api == 30
        try:
            if display == str(self._android.app_display):  # events for any other display are dropped in silence
                self._run(process, args)
        except _UnknownCommand:
            message = f"Unknown command: {args[0]}"
            return process.fail(_USAGE, f"Error: Error: {message}", status=0) if old else process.print(message)
        except ValueError:
            message = f"Invalid arguments for command: {args[0]}"
            if old:
                return process.fail(_USAGE, f"Error: Error: {message}", status=0)
            error = JavaException(f"java.lang.IllegalArgumentException: Error: {message}")
            return process.fail(error.in_command(args[0]), status=255)
        except JavaException as error:
            return process.fail(error.trace) if old else process.fail(error.in_command(args[0]), status=255)
        return 0

    def _run(self, process: Process, args: Sequence[str]) -> None:
        android = self._android
        match args:
            case ["tap", x, y, *_]:
                self._tap(process, _number(x), _number(y))
            case ["swipe" | "draganddrop" as kind, x, y, to_x, to_y, *rest]:
                seconds = max(0, int(rest[0] if rest else _DEFAULT_MS)) / 1000
                # The hold counts inside the duration, so a short drag has no time left to move.
                hold = _LONG_PRESS_S if kind == "draganddrop" else 0
                start, end = (_number(x), _number(y)), (_number(to_x), _number(to_y))
                ends = [start, start if hold >= seconds > 0 else end]
                touch(android, process, path_through(ends, _STEPS, max(0, seconds - hold) / _STEPS, hold))
            case ["motionevent", action, x, y] if action.upper() in _POINTER_ACTIONS:
                event = _POINTER_ACTIONS[action.upper()], _number(x), _number(y)
                inject(android, process, lambda: self._phone.pointer(*event))
            case ["text", text, *_]:
                self._type(process, text.replace("%s", " "))
            case ["keyevent", _, *_]:
                codes = [keycode(name) for name in args[1:] if name != "--longpress"]
                inject(android, process, lambda: self._press(codes))
            case ["keycombination", *_] if android.api == 30:
                raise _UnknownCommand
            case ["keycombination", *held, last] if held:
                ctrl = any(keycode(name) in (KEYCODES["CTRL_LEFT"], KEYCODES["CTRL_RIGHT"]) for name in held)
                inject(android, process, lambda: self._phone.key(keycode(last), ctrl))
            case ["tap" | "swipe" | "draganddrop" | "motionevent" | "text" | "keyevent" | "keycombination", *_]:
                raise ValueError
            case _:
                raise _UnknownCommand

    def _tap(self, process: Process, x: float, y: float) -> None:
        # Through API 30 each call starts a Java process, so even on an instant device two never make a double tap.
        last_point, last_time = self._last_tap
        if self._android.api == 30 and last_point == (x, y):
            process.pause(max(0, last_time + _JAVA_START_S - time.monotonic()))
        touch(self._android, process, [Touch(x, y, 0), Touch(x, y, 0)])
        self._last_tap = (x, y), time.monotonic()

    def _type(self, process: Process, text: str) -> None:
        if not _TYPABLE.fullmatch(text):
            raise JavaException("java.lang.NullPointerException: Attempt to get length of null array")
        if self._android.faults.strikes(Fault.KEYS_OUT_OF_ORDER):
            text = text[:-2] + text[-2:][::-1]
        inject(self._android, process, lambda: self._phone.type_text(text))

    def _press(self, codes: list[int]) -> None:
        for code in codes:
            self._phone.key(code)


def _number(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number
