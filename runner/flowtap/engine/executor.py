"""Executing an action: each is sent once, and then its effect is waited for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from flowtap import actions
from flowtap.actions import Action, AppAction, action_text
from flowtap.driver import Hover, Press
from flowtap.engine.device_control import DeviceControl
from flowtap.engine.input import InputSender, gesture_for, scroll_area
from flowtap.engine.scroller import Scroller
from flowtap.engine.sliders import Slider
from flowtap.engine.waits import EffectWatch
from flowtap.engine.wheels import Wheels
from flowtap.errors import CouldNotTell, StepFailed
from flowtap.planning.effects import Expected
from flowtap.planning.plan import Outcome
from flowtap.planning.snapshot import Located
from flowtap.screen import Screen
from flowtap.screen.element_text import name_of
from flowtap.screen.locators.binding import says
from flowtap.screen.locators.target import Spot, Target
from flowtap.screen.tree import Element
from flowtap.settings import Settings
from flowtap.variables import Variables

_MINOR_S = 1.0  # for input that may rightly change nothing
_SLOW_KEYS = ("enter", "back", "forward", "search")
_BRIEF_S = 0.3  # a drawn field will never report its focus
_CLICKS = actions.Tap | actions.DoubleTap | actions.RightClick | actions.LongPress
_Located = Mapping[str, Located]


class Executor:
    def __init__(self, sender: InputSender, settings: Settings, variables: Variables, control: DeviceControl) -> None:
        self.sender = sender
        self._observer, self._watchdog = sender.observer, sender.watchdog
        self._limits, self._hide_keyboard = settings.limits, settings.device.hide_keyboard
        self._variables, self._control = variables, control
        self.scroller = Scroller(sender, settings.limits, variables)
        self.before_acting: Callable[[Screen, _Located], None] = lambda screen, located: None

    def execute(self, action: Action, screen: Screen, located: _Located, expected: Sequence[Expected] = ()) -> Outcome:
        """Execute one action and wait for its effect. `located` has its targets on the present screen."""
        self.before_acting(screen, located)
        if isinstance(action, actions.Find):
            return Outcome("found")
        if not isinstance(action, actions.Wait):
            self._observer.begin_action(screen)
        if not (self._observer.apps or isinstance(action, actions.AppAction)) and self._watchdog.app == screen.package:
            self._observer.apps.add(screen.package)
        outcome = self._dispatch(action, screen, located, expected)
        with self._observer.timing("read"):
            if self._watchdog.check():
                self._observer.expire()
        if outcome.no_effect and self._watchdog.input_in_doubt:
            raise self._watchdog.excused(StepFailed(f"{action_text(action)} changed nothing"))
        return outcome

    def hide_keyboard(self) -> None:
        with self.sender.sending() as device:
            device.hide_keyboard()

    def shell(self, command: str, timeout_s: float) -> str:
        screen = self._observer.look()
        self._observer.begin_action(screen)
        watch = EffectWatch(self._observer, screen, pixels=False)
        with self.sender.sending() as device:
            output = device.shell(command, timeout_s)
        if device.may_change_screen(command):
            watch.outcome(_MINOR_S)
        self._watchdog.check()
        return output

    def request(self, method: str, endpoint: str, data: Any) -> Any:
        self._observer.begin_action(self._observer.look())
        with self.sender.sending() as device:
            reply = device.request(method, endpoint, data)
        self._watchdog.check()
        return reply

    def script(self, source: str) -> Any:
        self._observer.begin_action(self._observer.look())
        with self.sender.sending() as device:
            return device.evaluate(source)

    def _dispatch(self, action: Action, screen: Screen, located: _Located, expected: Sequence[Expected]) -> Outcome:
        target = located.get("target")
        match action:
            case actions.Wait():
                return self._wait(action, screen, expected)
            case actions.SetValue() if target and target.element:
                return self._set(target.element, action.value)
            case actions.TypeText() if target and target.element and _takes_no_keys(target.element):
                return self._set(target.element, action.text)
            case actions.TypeText():
                return self._type(action, screen, target, expected)
            case actions.HideKeyboard():
                with self.sender.sending() as device:
                    device.hide_keyboard()
                stays = self._observer.look().keyboard  # an iPhone may have no safe way
                return Outcome("the keyboard is still showing" if stays else "the keyboard is hidden")
            case actions.Scroll() | actions.ScrollUntil():
                box = scroll_area(screen, action.direction, (target.element or target.point) if target else None)
                if isinstance(action, actions.Scroll):
                    return self.scroller.scroll(action, box, moved_before=any(each.changes for each in expected))
                return self.scroller.seek(action, box)
            case actions.Toggle() if target and target.element and _is_on(target.element) == action.on:
                return Outcome(f"it was already {'on' if action.on else 'off'}")
            case _ if isinstance(action, AppAction):
                return self._manage(action, screen)
            case _ if isinstance(action, actions.DeviceAction):
                return self._control.execute(action, screen, self.sender)
            case _:
                return self._touch(action, screen, located, expected)

    def _wait(self, action: actions.Wait, screen: Screen, expected: Sequence[Expected]) -> Outcome:
        self._observer.wait(action.ms / 1000)
        arrivals = [each for each in expected if each.leaves]
        if len(arrivals) < max(1, len(expected)):
            return Outcome("waited")
        watch = EffectWatch(self._observer, screen, pixels=False)
        outcome = watch.outcome(self._limits.effect_ms / 1000, arrivals, self._limits.load_ms / 1000)
        return Outcome(outcome.report if outcome.unexpected else "waited", unexpected=outcome.unexpected)

    def _touch(self, action: Action, screen: Screen, located: _Located, expected: Sequence[Expected]) -> Outcome:
        target = located.get("target")
        element = target.element if target else None
        if isinstance(action, actions.PressKey) and target and element and element.role == "field":
            self._focus(screen, target)
            screen = self._observer.look()
        pixels = _shows_in_pixels(action, screen, target, expected)
        pointed_at = self._point_at(target, screen, expected) if target and isinstance(action, _CLICKS) else None
        watch, doubt = EffectWatch(self._observer, screen, pixels=pixels, target=element, pointed_at=pointed_at), None
        for _ in range(times := getattr(action, "times", 1)):
            if isinstance(action, actions.PressKey):
                doubt = self.sender.press(action.key)
            else:
                doubt = self.sender.touch(gesture_for(action, screen, located, self.sender.pixels))
            if doubt and times > 1:
                raise doubt  # no effect would show how many of them arrived
        outcome = self._effect(action, watch, element, expected)
        if doubt and (outcome.no_effect or outcome.unexpected):
            raise doubt
        if outcome.no_effect and watch.is_moving(expected):
            raise CouldNotTell(f"the picture keeps moving by itself where {action_text(action)} should change it")
        return replace(outcome, unconfirmed=outcome.no_effect)

    def _point_at(self, target: Located, screen: Screen, expected: Sequence[Expected]) -> Screen | None:
        """The page with the pointer on a button that is about to be clicked. None for any other target."""
        if not (screen.url and target.element and target.element.node.ref and target.element.role in ("button", "tab")):
            return None
        if not self.sender.has_mouse or (expected and all(each.is_specific for each in expected)):
            return screen
        self.sender.touch(Hover(target.point))
        pointed_at = self._observer.look()
        self._observer.begin_action(screen)  # so that a tooltip which the click closes is no message
        return pointed_at

    def _effect(
        self, action: Action, watch: EffectWatch, target: Element | None, expected: Sequence[Expected]
    ) -> Outcome:
        is_focused = target is not None and "focused" in target.states
        if isinstance(action, actions.Tap) and is_focused and not any(each.leaves for each in expected):
            return replace(watch.outcome(0), no_effect=False)
        if action == actions.PressKey("reload"):
            return replace(watch.outcome(0), report="reloaded", no_effect=False)
        slow = action.key in _SLOW_KEYS if isinstance(action, actions.PressKey) else bool(actions.locators_of(action))
        if expected and not any(each.changes or each.leaves for each in expected):
            outcome = watch.outcome(_MINOR_S)  # it showed nothing when it was recorded
            return replace(
                outcome, unexpected=not any(outcome.change and each.fit(outcome.change) for each in expected)
            )
        if not (slow or expected or isinstance(action, actions.Toggle)):
            return watch.outcome(_MINOR_S)
        if isinstance(action, actions.Toggle):  # its state is the evidence
            expected = [replace(each, parts=()) for each in expected if each.changes]
        outcome = watch.outcome(self._limits.effect_ms / 1000, expected, self._limits.load_ms / 1000)
        if isinstance(action, actions.Toggle) and outcome.effect == "content" and not self._has_switched(action):
            return Outcome(f"{outcome.report}, but it did not switch", no_effect=True)
        return outcome

    def _set(self, element: Element, value: str) -> Outcome:
        if element.node.widget == "picker":
            return Wheels(self.sender, self._limits, self.sender.locale).set(element, value)
        return Slider(self.sender, element).set(value)

    def _type(
        self, action: actions.TypeText, screen: Screen, target: Located | None, expected: Sequence[Expected]
    ) -> Outcome:
        watch = EffectWatch(self._observer, screen, pixels=False)
        if target and target.element and target.element.node.password:
            self._variables.typed_as_password(action.text)  # even if the field then refuses the focus
        if target:
            self._focus(screen, target)
        with self.sender.sending() as device:
            checked = device.type_text(action.text, action.mode, action.delay_ms)
            if self._hide_keyboard if action.hide_keyboard is None else action.hide_keyboard:
                device.hide_keyboard()
        self._observer.typed.append(action.text)
        done = "cleared" if action.mode == "clear" else "typed"
        seen = watch.outcome(self._limits.effect_ms / 1000 if expected else 0, expected)
        change = seen.change and seen.change.beyond_typing()
        unconfirmed = not (checked or _has_appeared(action.text, screen, self._observer.look()))
        report = seen.report if seen.unexpected else f"{done}, but it cannot be read back" if unconfirmed else done
        effect = change.effect if change else None
        return Outcome(report, effect, change=change, unexpected=seen.unexpected, unconfirmed=unconfirmed)

    def _focus(self, screen: Screen, target: Located) -> None:
        """Tap the target and wait for a field to take the focus. It may be a bar that opens the real field."""
        element = target.element
        if element and "focused" in element.states:
            return
        if element and element.node.ref and (element.node.options or element.role == "slider"):
            with self.sender.sending() as device:  # a tap would open the list, or move the slider
                if device.focus(element.node):
                    return
        was = screen.focused_field
        doubt = self.sender.touch(Press(target.point))
        patience_s = _BRIEF_S if screen.is_drawn else self._limits.find_ms / 1000
        # A field can be typed into while the keyboard is still sliding in, but a new page must come to rest.
        for now in self._observer.watch(patience_s, still=not (target.element and target.element.role == "field")):
            field = now.focused_field
            if field and not (was and now.find(screen.describe(was)) is field):
                return
        if doubt:
            raise doubt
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
            with self.sender.sending() as device:
                package = device.manage(action)
        except StepFailed as error:
            return Outcome(f"it failed: {str(error).partition('. ')[0]}", error=error)
        if not isinstance(action, actions.Launch):
            return Outcome("done")
        self._watchdog.watch(package)
        self._observer.apps |= {package} - {""}
        in_front = bool(screen.url) or (package == screen.package and "://" not in action.app)
        outcome = watch.outcome(0 if in_front else self._limits.effect_ms / 1000)
        return Outcome(outcome.report if outcome.effect else "it is open")


def _has_appeared(text: str, before: Screen, after: Screen) -> bool:
    """Whether typed text now shows outside any field, as on a game's surface or in a search's heading."""
    counts = [sum(says(element.label, text) for element in screen.elements) for screen in (before, after)]
    return bool(text.strip()) and counts[1] > counts[0]


def _takes_no_keys(element: Element) -> bool:
    return element.role == "slider" and not element.node.ref


def _is_on(element: Element) -> bool:
    return "checked" in element.states


def _shows_in_pixels(action: Action, screen: Screen, target: Located | None, expected: Sequence[Expected]) -> bool:
    """Whether to compare screenshots. They are slow, so only where the tree may well stay the same."""
    if expected:
        return screen.is_drawn or any(each.changes == "pixels" for each in expected)
    unlabelled = target is not None and not (target.element and target.element.texts)
    spot = isinstance(getattr(action, "target", None), Spot)
    return screen.is_drawn or unlabelled or spot or isinstance(action, actions.Pinch)
