"""Parsing the steps that spell out one action, such as aiTap."""

import string
from collections.abc import Callable

from flowtap import actions
from flowtap.actions import Action, Described, Direction, Exact, TypingMode
from flowtap.flow.arguments import Arguments
from flowtap.flow.device_steps import DEVICE_BUILDERS
from flowtap.flow.document import YamlNode
from flowtap.flow.problems import near_match, quoted

_KEY_ALIASES = {
    **{"esc": "escape", "return": "enter", "ctrl": "control", "cmd": "meta", "command": "meta"},
    **{f"arrow{side}": side for side in ("up", "down", "left", "right")},
    **{f"key{letter}": letter for letter in string.ascii_lowercase},
    **{f"digit{digit}": digit for digit in string.digits},
}
_DIRECTIONS: dict[str, Direction] = {"up": "up", "down": "down", "left": "left", "right": "right"}
_ENDS: dict[str, Direction] = {**_DIRECTIONS, "top": "up", "bottom": "down"}
_MODES: dict[str, TypingMode] = {"replace": "replace", "typeOnly": "append", "clear": "clear"}
_SLOW_MS = 800  # a pull or a drag must not turn into a fling


def action_of(kind: str, given: Arguments) -> Action | None:
    """The action that a step spells out, or None for any other kind of step."""
    if key := given.reader.platform.button_steps.get(kind):
        if given.value.value is False:
            given.refuse("is set to false, which would still press it; remove the step or the value", given.value)
        return actions.PressKey(key)
    action = _BUILDERS[kind](given) if kind in _BUILDERS else None
    if action and len(set(map(type, actions.locators_of(action).values()))) > 1:
        given.refuse("takes both its targets in words, or both by id or text")
    if kind == "CursorMove" and isinstance(action, actions.PressKey) and action.key not in given.reader.platform.keys:
        given.refuse(f"cannot run on {given.reader.platform.name}, which has no {action.key.title()} key")
    if action and (objection := given.reader.platform.objection(action)):
        given.refuse(objection)
    return action


def _input(given: Arguments) -> Action:
    text = given.options.get("value")
    if given.has("locate") and given.value.text:  # the older form, whose value is the text
        if text and text.text != given.value.text:
            given.reader.warn(text.at, f'with "locate", {given.key} types its own value and not this one')
        text = given.value
    target = given.locator("locate") or given.target()
    mode = _MODES[given.get("mode", "replace" if target else "typeOnly")]
    if mode == "clear":
        return actions.TypeText("", target, "clear", given.get("autoDismissKeyboard"))
    if text is None:
        given.refuse('needs the text under "value", or the field under "locate"')
    return actions.TypeText(text.text, target, mode, given.get("autoDismissKeyboard"), given.get("keyboardTypeDelay"))


def _key_press(given: Arguments) -> Action:
    if given.has("locate"):
        key, target = given.main("keyName"), given.locator("locate")
    elif given.has("keyName"):
        key, target = given.options["keyName"], given.target()
    else:
        key, target = given.main(), given.locator("prompt")
    return actions.PressKey(_key_name(given, key or given.refuse("needs a key, such as Enter")), target)


def _key_name(given: Arguments, node: YamlNode) -> str:
    written = given.reader.filled_now(node)
    if written is None:
        return "enter"  # never pressed: the flow is refused for its missing variable
    keys = {name.replace("_", ""): name for name in given.reader.platform.keys} | _KEY_ALIASES
    parts = written.split("+") if given.reader.platform.combines_keys else [written]
    names = [keys.get(part.lower().replace("_", "").replace(" ", "")) for part in parts]
    if None in names or not set(names) <= set(given.reader.platform.keys):
        unknown = parts[names.index(None)] if None in names else written
        hint = "; combinations are not supported" if "+" in unknown else near_match(unknown, map(str.title, keys))
        given.refuse(f"does not know the key {quoted(node.text)}{hint}", node)
    return "+".join(map(str, names))


def _scroll(given: Arguments) -> Action:
    target = given.target()
    direction = given.get("direction", "down")
    if (
        isinstance(target, Described)
        and (word := target.text.lower()) in _DIRECTIONS
        and given.get("direction", word) == word
    ):
        target, direction = None, word
    if end := _ENDS.get(given.get("scrollType", "").removeprefix("scrollTo").removeprefix("until").lower()):
        return actions.Scroll(end, target, to_end=True)
    distance = _distance(given)
    return actions.Scroll(direction, target, distance, "dp") if distance else actions.Scroll(direction, target)


def _swipe(given: Arguments) -> Action:
    end = given.locator("end")
    if not end and not given.has("direction"):
        given.refuse('needs "end" or "direction"')
    return actions.Swipe(
        None if end else given.get("direction"),
        given.locator("start") or given.target(),
        end,
        _distance(given),
        given.whole("duration", 300),
        times=given.whole("repeat", 1) or 10,
    )


def _drag(given: Arguments) -> Action:
    start, end = (_required_locator(given, name) for name in ("from", "to"))
    return actions.Swipe(target=start, to=end, duration_ms=given.whole("duration", _SLOW_MS), hold=True)


def _pull(given: Arguments) -> Action:
    return actions.Swipe(
        given.required("direction"), given.target(), None, _distance(given), given.whole("duration", _SLOW_MS)
    )


def _pinch(given: Arguments) -> Action:
    return actions.Pinch(given.required("direction"), given.target(), _distance(given), given.whole("duration", 500))


def _grant(given: Arguments) -> Action:
    given.required("permissions")
    names = (node.text.strip() for node in given.options["permissions"].listed())
    return actions.Grant(_app(given), tuple(map(given.reader.platform.permission, names)))


def _app(given: Arguments) -> str:
    return given.words("an app", "uri")


def _distance(given: Arguments) -> int | None:
    return max(1, given.whole("distance", 1)) if given.has("distance") else None


def _required_locator(given: Arguments, name: str) -> Described | Exact:
    return given.locator(name) or given.refuse(f"needs {quoted(name)}")


_BUILDERS: dict[str, Callable[[Arguments], Action]] = {
    **DEVICE_BUILDERS,
    "aiTap": lambda given: actions.Tap(given.required_target()),
    "aiDoubleClick": lambda given: actions.DoubleTap(given.required_target()),
    "aiRightClick": lambda given: actions.RightClick(given.required_target()),
    "aiHover": lambda given: actions.Hover(given.required_target()),
    "aiLongPress": lambda given: actions.LongPress(given.required_target(), given.whole("duration", 2000)),
    "aiInput": _input,
    "aiClearInput": lambda given: actions.TypeText("", given.target(), "clear"),
    "aiKeyboardPress": _key_press,
    "aiScroll": _scroll,
    "aiSwipe": _swipe,
    "aiDragAndDrop": _drag,
    "aiPinch": _pinch,
    "PullGesture": _pull,
    "CursorMove": lambda given: actions.PressKey(given.required("direction"), times=given.whole("times", 1)),
    "launch": lambda given: actions.Launch(given.words("an app or a URL", "uri")),
    "Navigate": lambda given: actions.Launch(given.words("a URL", "url")),
    "terminate": lambda given: actions.Terminate(_app(given)),
    "install": lambda given: actions.Install(given.path("the path of an APK")),
    "clearData": lambda given: actions.ClearData(_app(given)),
    "grant": _grant,
}
