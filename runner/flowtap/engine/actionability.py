"""Waiting until a target can take a touch: it is enabled, uncovered, far enough on screen, and still.

What the screen cannot tell never blocks a touch.
"""

from typing import Literal

from flowtap import actions
from flowtap.actions import Action, action_text
from flowtap.engine.context import StepContext
from flowtap.errors import CouldNotTell, FlowtapError, StepFailed
from flowtap.planning.snapshot import Located, Snapshot
from flowtap.screen import Screen
from flowtap.screen.geometry import overlaps
from flowtap.screen.tree import Element

_Obstacle = Literal["disabled", "covered", "barely on the screen", "moving"]
_NEEDS_ENABLED = (
    actions.Tap
    | actions.DoubleTap
    | actions.RightClick
    | actions.LongPress
    | actions.Toggle
    | actions.TypeText
    | actions.SetValue
)
_MOST_REMEDIES = 3
_KEYBOARD_SHARE = 0.55  # of the display's height, at most


class NotActionable(Exception):
    def __init__(self, error: FlowtapError) -> None:
        self.error = error


def await_actionable(
    action: Action, screen: Screen, located: dict[str, Located], context: StepContext
) -> tuple[Screen, dict[str, Located] | None]:
    """The screen on which the action can be done, and its targets there. Those are None if they went meanwhile."""
    observer, target = context.observer, located.get("target")
    if target is None or target.element is None or isinstance(action, actions.Scroll | actions.ScrollUntil):
        return screen, located
    element, remedies = target.element, 0
    if _may_be_under_keyboard(element, screen, context):
        hide_keyboard(context)
    elif not _obstacle(action, element, screen, context):
        return screen, located
    for screen in observer.watch(context.settings.limits.effect_ms / 1000):
        if (found := _found_again(action, element, screen, context)) is None:
            return screen, None
        element = found["target"].element or element
        if (obstacle := _obstacle(action, element, screen, context)) is None:
            return screen, found
        if obstacle in ("covered", "barely on the screen") and remedies < _MOST_REMEDIES:
            remedies += 1
            _uncover(element, screen, context)
    context.outlines[:] = [element.bounds]
    message = f"cannot {action_text(action)}: it is {'still ' * (obstacle == 'moving')}{obstacle}"
    expected = "a target that is enabled, uncovered, on the screen and still"
    if obstacle == "moving":
        raise NotActionable(CouldNotTell(message, expected=expected, seen=obstacle, blame="changed"))
    raise NotActionable(StepFailed(message, expected=expected, seen=obstacle))


def hide_keyboard(context: StepContext) -> None:
    with context.executor.sender.sending() as device:
        device.hide_keyboard()


def _obstacle(action: Action, element: Element, screen: Screen, context: StepContext) -> _Obstacle | None:
    if context.observer.motion.is_moving(element):
        return "moving"
    if element.offscreen or element.node.exposure == "blocked":
        return "barely on the screen" if element.offscreen else "covered"
    if not element.node.exposure and screen.exposed(element) is None:
        return "covered"
    if context.executor.scroller.is_sliver(element, screen):
        return "barely on the screen"
    is_as_wanted = isinstance(action, actions.Toggle) and ("checked" in element.states) == action.on
    return (
        "disabled" if "disabled" in element.states and isinstance(action, _NEEDS_ENABLED) and not is_as_wanted else None
    )


def _may_be_under_keyboard(element: Element, screen: Screen, context: StepContext) -> bool:
    """Whether a keyboard that the reader cannot see may lie on the element."""
    if (
        screen.keyboard
        or screen.focused_field in (None, element)
        or element.point[1] < (1 - _KEYBOARD_SHARE) * screen.size[1]
    ):
        return False
    return context.executor.sender.has_unseen_keyboard()


def _uncover(element: Element, screen: Screen, context: StepContext) -> None:
    if screen.keyboard and overlaps(screen.keyboard, element.bounds):
        hide_keyboard(context)
    else:
        context.executor.scroller.reveal(element)


def _found_again(action: Action, element: Element, screen: Screen, context: StepContext) -> dict[str, Located] | None:
    found = Snapshot(screen, context.observer.screenshot).resolve(action)
    identity = element.node.ref, element.role, element.label
    same = [each for each in screen.elements if each.node.ref and (each.node.ref, each.role, each.label) == identity]
    if same and (found is None or found["target"].element is not same[0]):  # the platform tells twins apart
        return {**(found or {}), "target": Located(same[0].point, same[0])}
    return found
