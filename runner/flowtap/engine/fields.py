"""Giving a field the focus, and typing in it."""

from flowtap import actions
from flowtap.driver import Press
from flowtap.engine.hands import Hands
from flowtap.errors import StepFailed
from flowtap.planning.plan import Outcome
from flowtap.planning.sight import Located, is_drawn
from flowtap.screen import Screen
from flowtap.screen.naming import name_of
from flowtap.screen.tree import Element
from flowtap.settings import Settings

_BRIEF_S = 0.3  # a drawn field will never report its focus


class Fields:
    def __init__(self, hands: Hands, settings: Settings) -> None:
        self._hands, self._observer = hands, hands.observer
        self._limits, self._hide_keyboard = settings.limits, settings.device.hide_keyboard

    def type(self, action: actions.TypeText, screen: Screen, target: Located | None) -> Outcome:
        if target:
            self.focus(screen, target)
        with self._hands.sending() as device:
            checked = device.type_text(action.text, action.mode, action.delay_ms)
            if self._hide_keyboard if action.hide_keyboard is None else action.hide_keyboard:
                device.hide_keyboard()
        done = "cleared" if action.mode == "clear" else "typed"
        return Outcome(done if checked else f"{done}, but it cannot be read back")

    def focus(self, screen: Screen, target: Located) -> None:
        """The target may also be a search bar that opens the real field."""
        if target.element and has_focus(target.element):
            return
        was = _focused(screen)
        self._hands.touch(Press(target.point))
        patience_s = _BRIEF_S if is_drawn(screen) else self._limits.find_ms / 1000
        # A field can be typed into while the keyboard is still sliding in, but a new page must come to rest.
        for now in self._observer.watch(patience_s, still=not (target.element and target.element.role == "field")):
            field = _focused(now)
            if field and not (was and now.find(screen.describe(was)) is field):
                return
        if field := _focused(now):
            raise StepFailed("the field did not take the focus", seen=f"the focus is in {name_of(field)}")


def has_focus(element: Element) -> bool:
    return element.role == "field" and "focused" in element.states


def _focused(screen: Screen) -> Element | None:
    return next(filter(has_focus, screen.elements), None)
