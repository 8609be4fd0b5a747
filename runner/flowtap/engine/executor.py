"""Executing an action: each is sent once, and then its effect is waited for."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from flowtap import actions
from flowtap.actions import Action, AppAction, action_text
from flowtap.driver import Press
from flowtap.engine.input import InputSender, gesture_for, scroll_area
from flowtap.engine.scroller import Scroller
from flowtap.engine.waits import EffectWatch
from flowtap.errors import StepFailed
from flowtap.planning.plan import Outcome
from flowtap.planning.snapshot import Located
from flowtap.recording.format import Move
from flowtap.screen import Screen
from flowtap.screen.element_text import name_of
from flowtap.screen.locators.target import Spot, Target
from flowtap.screen.tree import Element
from flowtap.settings import Settings
from flowtap.variables import Variables

_MINOR_S = 1.0  # for input that may rightly change nothing
_SLOW_KEYS = ("enter", "back", "forward", "search")
_BRIEF_S = 0.3  # a drawn field will never report its focus
_Located = Mapping[str, Located]


class Executor:
    def __init__(self, sender: InputSender, settings: Settings, variables: Variables) -> None:
        self._sender, self._observer, self._watchdog = sender, sender.observer, sender.watchdog
        self._limits, self._hide_keyboard = settings.limits, settings.device.hide_keyboard
        self._variables = variables
        self.scroller = Scroller(sender, settings.limits, variables)
        self.before_acting: Callable[[Screen, _Located], None] = lambda screen, located: None

    def execute(self, action: Action, screen: Screen, located: _Located, recorded: Move | None = None) -> Outcome:
        """Execute one action and wait for its effect. `located` has its targets on the present screen."""
        self.before_acting(screen, located)
        if isinstance(action, actions.Find):
            return Outcome("found")
        if not isinstance(action, actions.Wait):
            self._observer.begin_action(screen)
        outcome = self._dispatch(action, screen, located, recorded)
        with self._observer.timing("read"):
            if self._watchdog.check():
                self._observer.expire()
        if outcome.no_effect and self._watchdog.input_in_doubt:
            raise self._watchdog.excused(StepFailed(f"{action_text(action)} changed nothing"))
        return outcome

    def shell(self, command: str, timeout_s: float) -> str:
        screen = self._observer.look()
        self._observer.begin_action(screen)
        watch = EffectWatch(self._observer, screen, pixels=False)
        with self._sender.sending() as device:
            output = device.shell(command, timeout_s)
        if device.may_change_screen(command):
            watch.outcome(_MINOR_S)
        self._watchdog.check()
        return output

    def script(self, source: str) -> Any:
        self._observer.begin_action(self._observer.look())
        with self._sender.sending() as device:
            return device.evaluate(source)

    def _dispatch(self, action: Action, screen: Screen, located: _Located, recorded: Move | None) -> Outcome:
        target = located.get("target")
        match action:
            case actions.Wait():
                self._observer.wait(action.ms / 1000)
                return Outcome("waited")
            case actions.TypeText():
                return self._type(action, screen, target)
            case actions.HideKeyboard():
                with self._sender.sending() as device:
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
            self._focus(screen, target)
            screen = self._observer.look()
        expected = recorded.changes if recorded else None
        watch = EffectWatch(self._observer, screen, pixels=_shows_in_pixels(action, screen, target, recorded))
        for _ in range(getattr(action, "times", 1)):
            with self._sender.sending() as device:
                if isinstance(action, actions.PressKey):
                    device.press(action.key)
                else:
                    device.touch(gesture_for(action, screen, located, self._sender.pixels))
        if isinstance(action, actions.Tap) and target and target.element and "focused" in target.element.states:
            return replace(watch.outcome(0), no_effect=False)
        if action == actions.PressKey("reload"):
            return replace(watch.outcome(0), report="reloaded", no_effect=False)
        slow = action.key in _SLOW_KEYS if isinstance(action, actions.PressKey) else "target" in located
        patient = expected or isinstance(action, actions.Toggle) or (slow and not recorded)
        if not patient:
            return watch.outcome(_MINOR_S)
        outcome = watch.outcome(self._limits.effect_ms / 1000, expected, self._limits.load_ms / 1000)
        if isinstance(action, actions.Toggle) and outcome.effect == "content" and not self._has_switched(action):
            return Outcome(f"{outcome.report}, but it did not switch", no_effect=True)
        return outcome

    def _type(self, action: actions.TypeText, screen: Screen, target: Located | None) -> Outcome:
        if target and target.element and target.element.node.password:
            self._variables.typed_as_password(action.text)  # even if the field then refuses the focus
        if target:
            self._focus(screen, target)
        with self._sender.sending() as device:
            checked = device.type_text(action.text, action.mode, action.delay_ms)
            if self._hide_keyboard if action.hide_keyboard is None else action.hide_keyboard:
                device.hide_keyboard()
        done = "cleared" if action.mode == "clear" else "typed"
        return Outcome(done if checked else f"{done}, but it cannot be read back")

    def _focus(self, screen: Screen, target: Located) -> None:
        """Tap the target and wait for a field to take the focus. It may be a bar that opens the real field."""
        element = target.element
        if element and "focused" in element.states:
            return
        if element and element.node.ref and (element.node.options or element.role == "slider"):
            with self._sender.sending() as device:  # a tap would open the list, or move the slider
                if device.focus(element.node):
                    return
        was = screen.focused_field
        self._sender.touch(Press(target.point))
        patience_s = _BRIEF_S if screen.is_drawn else self._limits.find_ms / 1000
        # A field can be typed into while the keyboard is still sliding in, but a new page must come to rest.
        for now in self._observer.watch(patience_s, still=not (target.element and target.element.role == "field")):
            field = now.focused_field
            if field and not (was and now.find(screen.describe(was)) is field):
                return
        if field := now.focused_field:
            raise StepFailed("the field did not take the focus", seen=f"the focus is in {name_of(field)}")

    def _has_switched(self, action: actions.Toggle) -> bool:
        """Whether the toggle reaches the wanted state. A message or a banner changes the screen too."""
        for screen in self._observer.watch(self._limits.effect_ms / 1000):
            element = screen.find(action.target) if isinstance(action.target, Target) else None
            if element is None or element.role not in ("switch", "checkbox") or _is_on(element) == action.on:
                return True
        return False

    def _manage(self, action: AppAction, screen: Screen) -> Outcome:
        watch = EffectWatch(self._observer, screen, pixels=False)
        try:
            with self._sender.sending() as device:
                package = device.manage(action)
        except StepFailed as error:
            return Outcome(f"it failed: {str(error).partition('. ')[0]}", error=error)
        if not isinstance(action, actions.Launch):
            return Outcome("done")
        self._watchdog.watch(package)
        in_front = bool(screen.url) or (package == screen.package and "://" not in action.app)
        outcome = watch.outcome(0 if in_front else self._limits.effect_ms / 1000)
        return Outcome(outcome.report if outcome.effect else "it is open")


def _is_on(element: Element) -> bool:
    return "checked" in element.states


def _shows_in_pixels(action: Action, screen: Screen, target: Located | None, recorded: Move | None) -> bool:
    """Whether to compare screenshots. They are slow, so only where the tree may well stay the same."""
    if recorded:
        return recorded.changes == "pixels" or screen.is_drawn
    unlabelled = target is not None and not (target.element and target.element.texts)
    spot = isinstance(getattr(action, "target", None), Spot)
    return screen.is_drawn or unlabelled or spot or isinstance(action, actions.Pinch)
