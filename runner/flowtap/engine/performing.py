"""Actions into device tasks. Each is sent once, and then its effect is waited for."""

import math
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from flowtap import actions
from flowtap.actions import Action, AppAction, Described, Direction
from flowtap.device.protocol import Device, Gesture, Press, Spread, Stroke
from flowtap.engine.effects import EffectWatch
from flowtap.engine.observing import Observer
from flowtap.engine.scrolling import OPPOSITE, STEPS, on_screen, reach, scroll_area, scroll_stroke
from flowtap.engine.watchdog import Watchdog
from flowtap.errors import CouldNotTell, StepFailed
from flowtap.planning.plan import Outcome
from flowtap.planning.sight import Located, is_drawn
from flowtap.recording.format import Move
from flowtap.screen import Screen
from flowtap.screen.locating import is_showing
from flowtap.screen.naming import name_of
from flowtap.screen.target import Spot, Target
from flowtap.screen.tree import Bounds, Element, Point
from flowtap.settings import Settings
from flowtap.stopping import Stop
from flowtap.variables import Variables
from flowtap.wording import name_aim, say

_BRIEF_S = 0.3  # a list follows the finger at once, or not at all
_MINOR_S = 1.0  # for input that may rightly change nothing
_SLOP_DP = 8  # Android ignores this much of a stroke before the list follows the finger
_SLOW_KEYS = ("enter", "back", "search")
_DRIVES_THE_SCREEN = re.compile(r"\b(input|monkey|am +start\S*) ")
_Located = Mapping[str, Located]


class Performer:
    def __init__(
        self,
        device: Device,
        observer: Observer,
        watchdog: Watchdog,
        settings: Settings,
        variables: Variables,
        stop: Stop,
    ) -> None:
        self._variables = variables
        self._device, self._observer, self._watchdog, self._stop = device, observer, watchdog, stop
        self._limits, self._hide_keyboard = settings.limits, settings.device.hide_keyboard
        self.before_acting: Callable[[Screen, _Located], None] = lambda screen, located: None

    def perform(self, action: Action, screen: Screen, located: _Located, recorded: Move | None = None) -> Outcome:
        """`located` has the action's targets on `screen`, which is the present one."""
        self.before_acting(screen, located)
        if isinstance(action, actions.Find):
            return Outcome("found")
        if not isinstance(action, actions.Wait):
            self._observer.begin_action(screen)
        outcome = self._dispatch(action, screen, located, recorded)
        with self._observer.timing("read"):
            if self._watchdog.check():
                self._observer.expire()
        if outcome.futile and self._watchdog.input_in_doubt:
            raise self._watchdog.excused(StepFailed(f"{say(action)} changed nothing"))
        return outcome

    def scroll_once(
        self, direction: Direction, within: Element | Point | None = None, distance: int | None = None
    ) -> bool:
        """Move by most of a page, or less. False means that the end was already showing."""
        screen = self._observer.look()
        box = scroll_area(screen, direction, within)
        most = reach(box, direction)
        return self._stroke(box, direction, min(distance or most, most))

    def shell(self, command: str, timeout_s: float) -> str:
        screen = self._observer.look()
        self._observer.begin_action(screen)
        watch = EffectWatch(self._observer, screen, pixels=False)
        with self._sending():
            output = self._device.shell(command, timeout_s)
        if _DRIVES_THE_SCREEN.search(command):
            watch.outcome(_MINOR_S)
        self._watchdog.check()
        return output

    def _dispatch(self, action: Action, screen: Screen, located: _Located, recorded: Move | None) -> Outcome:
        target = located.get("target")
        match action:
            case actions.Wait():
                self._observer.wait(action.ms / 1000)
                return Outcome("waited")
            case actions.TypeText():
                return self._type(action, screen, target)
            case actions.HideKeyboard():
                with self._sending():
                    self._device.hide_keyboard()
                return Outcome("the keyboard is hidden")
            case actions.Scroll() | actions.ScrollUntil():
                box = scroll_area(screen, action.direction, (target.element or target.point) if target else None)
                return self._scroll(action, box) if isinstance(action, actions.Scroll) else self._seek(action, box)
            case actions.Toggle() if target and target.element and _is_on(target.element) == action.on:
                return Outcome(f"it was already {'on' if action.on else 'off'}")
            case actions.Launch() | actions.Terminate() | actions.Install() | actions.ClearData() | actions.Grant():
                return self._manage(action, screen)
            case _:
                return self._touch(action, screen, located, recorded)

    def _touch(self, action: Action, screen: Screen, located: _Located, recorded: Move | None) -> Outcome:
        target = located.get("target")
        if isinstance(action, actions.PressKey) and target and target.element and target.element.role == "field":
            screen = self._focus(screen, target)
        expected = recorded.changes if recorded else None
        watch = EffectWatch(self._observer, screen, pixels=_shows_in_pixels(action, screen, target, recorded))
        with self._sending():
            for _ in range(getattr(action, "times", 1)):
                self._stop.check()
                if isinstance(action, actions.PressKey):
                    self._device.press(action.key)
                else:
                    self._device.touch(self._gesture(action, screen, located))
        if isinstance(action, actions.Tap) and target and target.element and _has_focus(target.element):
            return replace(watch.outcome(0), futile=False)
        slow = action.key in _SLOW_KEYS if isinstance(action, actions.PressKey) else "target" in located
        patient = expected or isinstance(action, actions.Toggle) or (slow and not recorded)
        if not patient:
            return watch.outcome(_MINOR_S)
        outcome = watch.outcome(self._limits.effect_ms / 1000, expected, self._limits.load_ms / 1000)
        if isinstance(action, actions.Toggle) and outcome.effect == "content" and not self._has_switched(action):
            return Outcome(f"{outcome.report}, but it did not switch", futile=True)
        return outcome

    def _has_switched(self, action: actions.Toggle) -> bool:
        """A message or a moving banner is a change too, but not the one that was asked for."""
        for screen in self._observer.watch(self._limits.effect_ms / 1000):
            element = screen.find(action.target) if isinstance(action.target, Target) else None
            if element is None or element.role not in ("switch", "checkbox") or _is_on(element) == action.on:
                return True
        return False

    def _gesture(self, action: Action, screen: Screen, located: _Located) -> Gesture:
        width, height = screen.size
        point = located["target"].point if "target" in located else (width // 2, height // 2)
        match action:
            case actions.Swipe():
                dx, dy = STEPS[action.direction or "up"]
                length = self._pixels(action.distance_dp) or (width if dx else height) * 2 // 5
                end = located["to"].point if "to" in located else (point[0] + dx * length, point[1] + dy * length)
                return Stroke(point, on_screen(screen, end), action.duration_ms, "drag" if action.hold else "swipe")
            case actions.Pinch():
                near = min(width, height) // 10
                far = near + 2 * (self._pixels(action.distance_dp) or min(width, height) // 4)
                gaps = (near, far) if action.direction == "out" else (far, near)
                return Spread(point, *gaps, action.duration_ms)
            case actions.LongPress():
                return Press(point, hold_ms=action.duration_ms)
            case _:
                return Press(point, double=isinstance(action, actions.DoubleTap))

    def _type(self, action: actions.TypeText, screen: Screen, target: Located | None) -> Outcome:
        if target:
            self._focus(screen, target)
        with self._sending():
            checked = self._device.type_text(action.text, action.mode)
            if self._hide_keyboard if action.hide_keyboard is None else action.hide_keyboard:
                self._device.hide_keyboard()
        done = "cleared" if action.mode == "clear" else "typed"
        return Outcome(done if checked else f"{done}, but it cannot be read back")

    def _focus(self, screen: Screen, target: Located) -> Screen:
        """The target may also be a search bar that opens the real field."""
        if target.element and _has_focus(target.element):
            return screen
        was = _focused(screen)
        with self._sending():
            self._device.touch(Press(target.point))
        now = screen
        for now in self._observer.watch(_BRIEF_S if is_drawn(screen) else self._limits.find_ms / 1000):
            field = _focused(now)
            if field and not (was and now.find(screen.describe(was)) is field):
                return now
        if field := _focused(now):
            raise StepFailed("the field did not take the focus", seen=f"the focus is in {name_of(field)}")
        return now

    def _scroll(self, action: actions.Scroll, box: Bounds) -> Outcome:
        most = reach(box, action.direction)
        left = (self._pixels(action.distance) if action.unit == "dp" else action.distance) or most
        deadline = time.monotonic() + self._limits.scroll_ms / 1000
        moved = False
        while action.to_end or left > 0:
            # Equal strokes, since a short last one would be taken for a tap.
            length = most if action.to_end else math.ceil(left / math.ceil(left / most))
            if not self._stroke(box, action.direction, length + self._pixels(_SLOP_DP)):
                return Outcome("reached the end" if moved else "already at the end", "content" if moved else None)
            left, moved = left - length, True
            if time.monotonic() > deadline:
                return Outcome(f"no end within {self._limits.scroll_ms / 1000:g} s", "content")
        return Outcome("scrolled", "content")

    def _seek(self, action: actions.ScrollUntil, box: Bounds) -> Outcome:
        limit_s = (action.limit_ms or self._limits.scroll_ms) / 1000
        deadline = time.monotonic() + limit_s
        # A recorded row may have moved to the other side of where the search begins.
        directions = [action.direction, *([] if isinstance(action.shows, Described) else [OPPOSITE[action.direction]])]
        while not self._shows(screen := self._observer.look(), action.shows):
            if time.monotonic() > deadline:
                return _not_found(action, screen, f"within the time limit of {limit_s:g} s")
            if not self._stroke(box, directions[0], reach(box, directions[0])):
                directions.pop(0)
                if not directions:
                    return _not_found(action, screen, "before the end of the list")
        return Outcome("it shows")

    def _shows(self, screen: Screen, wanted: Target | Described) -> bool:
        if isinstance(wanted, Described):
            return is_showing(screen, wanted.text, fill=self._variables.fill)
        return screen.find(wanted) is not None

    def _stroke(self, box: Bounds, direction: Direction, distance: int) -> bool:
        screen = self._observer.look()
        watch = EffectWatch(self._observer, screen, pixels=is_drawn(screen))
        with self._sending():
            self._device.touch(scroll_stroke(screen, box, direction, max(distance, self._pixels(_SLOP_DP + 2))))
        return not watch.outcome(self._limits.find_ms / 1000 if screen.busy else _BRIEF_S).futile

    def _manage(self, action: AppAction, screen: Screen) -> Outcome:
        watch = EffectWatch(self._observer, screen, pixels=False)
        try:
            with self._sending():
                package = self._device.manage(action)
        except StepFailed as error:
            return Outcome(f"it failed: {str(error).partition('. ')[0]}", error=error)
        if not isinstance(action, actions.Launch):
            return Outcome("done")
        self._watchdog.watch(package)
        in_front = package == screen.package and "://" not in action.app
        outcome = watch.outcome(0 if in_front else self._limits.effect_ms / 1000)
        return Outcome(outcome.report if outcome.effect else "it is open")

    def _pixels(self, dp: int | None) -> int:
        return (dp or 0) * self._device.info().density // 160

    @contextmanager
    def _sending(self) -> Iterator[None]:
        self._stop.check()
        self._observer.outdate()
        self._watchdog.sending()
        with self._observer.timing("act"):
            yield


def _is_on(element: Element) -> bool:
    return "checked" in element.states


def _has_focus(element: Element) -> bool:
    return element.role == "field" and "focused" in element.states


def _focused(screen: Screen) -> Element | None:
    return next(filter(_has_focus, screen.elements), None)


def _shows_in_pixels(action: Action, screen: Screen, target: Located | None, recorded: Move | None) -> bool:
    """A screenshot is slow, so one is taken only where the tree may well stay the same."""
    if recorded:
        return recorded.changes == "pixels" or is_drawn(screen)
    unlabelled = target is not None and not (target.element and target.element.texts)
    spot = isinstance(getattr(action, "target", None), Spot)
    return is_drawn(screen) or unlabelled or spot or isinstance(action, actions.Pinch)


def _not_found(action: actions.ScrollUntil, screen: Screen, limit: str) -> Outcome:
    message = f"{name_aim(action.shows)} did not show {limit}"
    error = CouldNotTell(f"{message}, but part of the screen cannot be read") if screen.opaque else StepFailed(message)
    return Outcome(f"not found {limit}", error=error)
