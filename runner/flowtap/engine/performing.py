"""Actions into device tasks. Each is sent once, and then its effect is waited for."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from flowtap import actions
from flowtap.actions import Action, AppAction
from flowtap.engine.effects import EffectWatch
from flowtap.engine.fields import Fields, has_focus
from flowtap.engine.gestures import gesture_for, scroll_area
from flowtap.engine.hands import Hands
from flowtap.engine.scrolling import Scroller
from flowtap.errors import StepFailed
from flowtap.planning.plan import Outcome
from flowtap.planning.sight import Located, is_drawn
from flowtap.recording.format import Move
from flowtap.screen import Screen
from flowtap.screen.target import Spot, Target
from flowtap.screen.tree import Element
from flowtap.settings import Settings
from flowtap.variables import Variables
from flowtap.wording import say

_MINOR_S = 1.0  # for input that may rightly change nothing
_SLOW_KEYS = ("enter", "back", "search")
_Located = Mapping[str, Located]


class Performer:
    def __init__(self, hands: Hands, settings: Settings, variables: Variables) -> None:
        self._hands, self._observer, self._watchdog = hands, hands.observer, hands.watchdog
        self._limits = settings.limits
        self._fields = Fields(hands, settings)
        self.scroller = Scroller(hands, settings.limits, variables)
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

    def shell(self, command: str, timeout_s: float) -> str:
        screen = self._observer.look()
        self._observer.begin_action(screen)
        watch = EffectWatch(self._observer, screen, pixels=False)
        with self._hands.sending() as device:
            output = device.shell(command, timeout_s)
        if device.may_change_screen(command):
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
                return self._fields.type(action, screen, target)
            case actions.HideKeyboard():
                with self._hands.sending() as device:
                    device.hide_keyboard()
                return Outcome("the keyboard is hidden")
            case actions.Scroll() | actions.ScrollUntil():
                box = scroll_area(screen, action.direction, (target.element or target.point) if target else None)
                if isinstance(action, actions.Scroll):
                    return self.scroller.scroll(action, box)
                return self.scroller.seek(action, box)
            case actions.Toggle() if target and target.element and _is_on(target.element) == action.on:
                return Outcome(f"it was already {'on' if action.on else 'off'}")
            case actions.Launch() | actions.Terminate() | actions.Install() | actions.ClearData() | actions.Grant():
                return self._manage(action, screen)
            case _:
                return self._touch(action, screen, located, recorded)

    def _touch(self, action: Action, screen: Screen, located: _Located, recorded: Move | None) -> Outcome:
        target = located.get("target")
        if isinstance(action, actions.PressKey) and target and target.element and target.element.role == "field":
            self._fields.focus(screen, target)
            screen = self._observer.look()
        expected = recorded.changes if recorded else None
        watch = EffectWatch(self._observer, screen, pixels=_shows_in_pixels(action, screen, target, recorded))
        for _ in range(getattr(action, "times", 1)):
            with self._hands.sending() as device:
                if isinstance(action, actions.PressKey):
                    device.press(action.key)
                else:
                    device.touch(gesture_for(action, screen, located, self._hands.pixels))
        if isinstance(action, actions.Tap) and target and target.element and has_focus(target.element):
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

    def _manage(self, action: AppAction, screen: Screen) -> Outcome:
        watch = EffectWatch(self._observer, screen, pixels=False)
        try:
            with self._hands.sending() as device:
                package = device.manage(action)
        except StepFailed as error:
            return Outcome(f"it failed: {str(error).partition('. ')[0]}", error=error)
        if not isinstance(action, actions.Launch):
            return Outcome("done")
        self._watchdog.watch(package)
        in_front = package == screen.package and "://" not in action.app
        outcome = watch.outcome(0 if in_front else self._limits.effect_ms / 1000)
        return Outcome(outcome.report if outcome.effect else "it is open")


def _is_on(element: Element) -> bool:
    return "checked" in element.states


def _shows_in_pixels(action: Action, screen: Screen, target: Located | None, recorded: Move | None) -> bool:
    """A screenshot is slow, so one is taken only where the tree may well stay the same."""
    if recorded:
        return recorded.changes == "pixels" or is_drawn(screen)
    unlabelled = target is not None and not (target.element and target.element.texts)
    spot = isinstance(getattr(action, "target", None), Spot)
    return is_drawn(screen) or unlabelled or spot or isinstance(action, actions.Pinch)
