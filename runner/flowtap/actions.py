"""The actions that can be done to a device, and their wording. Flows, planners and lock files all use these types."""

from typing import Any, Literal, TypeVar

import msgspec

from flowtap.screen.element_text import quoted, worded
from flowtap.screen.locators.target import Spot, Target
from flowtap.screen.tree import Role

Direction = Literal["up", "down", "left", "right"]
TypingMode = Literal["replace", "append", "clear"]


class Described(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag="words"):
    """A target in a flow's own words, which a planner has yet to resolve."""

    text: str


class Ranked(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag="ranked"):
    """An item that the step asks for by its place, as in "the first result", whatever it is called today."""

    rank: int
    role: Role
    id: str = ""
    label: str = ""  # of a control that every row has

    def __str__(self) -> str:
        return f"{self.role} number {self.rank} in the list"


class Exact(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag="exact"):
    """A target that a flow gives by its id or whole text. It is never looked for in any other way."""

    id: str = ""
    text: str = ""
    index: int | None = None  # among those that fit, from 0; a negative one counts from the end

    def __str__(self) -> str:
        """Lock files have this in their keys, so its form must never change."""
        parts = [self.id and f'id "{self.id}"', self.text and f'text "{self.text}"']
        place = "" if self.index is None else f", at index {self.index}"
        return f"the element with {' and '.join(filter(None, parts))}{place}"


class InRow(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag="in_row"):
    """A control in whichever row a program has chosen."""

    row: str  # the choice's name
    role: Role
    id: str = ""
    label: str = ""  # if it is the same in every row
    column: str = ""
    nth: int = 0  # among several such in the row

    @property
    def kind(self) -> str:
        return worded(self.role, (self.label,) if self.label else (), self.id) if self.label or self.id else self.role

    def __str__(self) -> str:
        return f"{self.kind} of the chosen {self.row}"


Locator = Target | Spot | Ranked | InRow | Described | Exact


class _Action(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="do"):
    pass


class Tap(_Action, frozen=True, tag="tap"):
    target: Locator


class DoubleTap(_Action, frozen=True, tag="double_tap"):
    target: Locator


class RightClick(_Action, frozen=True, tag="right_click"):
    target: Locator


class Hover(_Action, frozen=True, tag="hover"):
    target: Locator


class LongPress(_Action, frozen=True, tag="long_press"):
    target: Locator
    duration_ms: int = 2000


class Find(_Action, frozen=True, tag="find"):
    """Locate the target without touching it."""

    target: Locator


class Toggle(_Action, frozen=True, tag="toggle"):
    """Tap a switch or checkbox only if it is not yet in this state."""

    target: Locator
    on: bool


class SetValue(_Action, frozen=True, tag="set"):
    """Bring a slider or a wheel to a value. A date or a time sets all the wheels on its line."""

    target: Locator
    value: str


class TypeText(_Action, frozen=True, tag="type"):
    """Type into the target, or with no target into the focused field."""

    text: str
    target: Locator | None = None
    mode: TypingMode = "replace"
    hide_keyboard: bool | None = None  # None follows the settings
    delay_ms: int | None = None  # between characters; likewise


class PressKey(_Action, frozen=True, tag="key"):
    """Press a key, such as Enter, Back or Home. A target gets the focus first."""

    key: str  # one of the platform's names, or several joined by "+"
    target: Locator | None = None
    times: int = 1


class HideKeyboard(_Action, frozen=True, tag="hide_keyboard"):
    pass


class Scroll(_Action, frozen=True, tag="scroll"):
    """Scroll to reveal the content in this direction. With no target, the main scrollable area moves."""

    direction: Direction
    target: Locator | None = None
    distance: int | None = None
    unit: Literal["px", "dp"] = "px"
    to_end: bool = False


class ScrollUntil(_Action, frozen=True, tag="scroll_until"):
    direction: Direction
    shows: Target | Described
    target: Locator | None = None
    limit_ms: int | None = None  # None follows the settings


class Swipe(_Action, frozen=True, tag="swipe"):
    """Move a finger in this direction, from the target or else from the centre."""

    direction: Direction | None = None
    target: Locator | None = None
    to: Locator | None = None
    distance_dp: int | None = None
    duration_ms: int = 300
    times: int = 1
    hold: bool = False  # press until the thing lifts, as in drag and drop


class Pinch(_Action, frozen=True, tag="pinch"):
    direction: Literal["in", "out"]
    target: Locator | None = None
    distance_dp: int | None = None
    duration_ms: int = 500


class Launch(_Action, frozen=True, tag="launch"):
    app: str  # a URL, a component, a package or a common name


class Terminate(_Action, frozen=True, tag="terminate"):
    app: str


class Install(_Action, frozen=True, tag="install"):
    apk: str


class ClearData(_Action, frozen=True, tag="clear_data"):
    app: str


class Grant(_Action, frozen=True, tag="grant"):
    app: str
    permissions: tuple[str, ...]


class Uninstall(_Action, frozen=True, tag="uninstall"):
    app: str


class SetDevice(_Action, frozen=True, tag="set_device"):
    states: tuple[tuple[str, str], ...]  # names and values, as in `device/state.py`
    app: str = ""  # whose language is set; by default the one in use


class Background(_Action, frozen=True, tag="background"):
    """Leave the app running behind the home screen."""

    ms: int | None = None  # after which it is brought back


class Foreground(_Action, frozen=True, tag="foreground"):
    pass


class PushFile(_Action, frozen=True, tag="push_file"):
    file: str
    destination: str = ""


class SetCookies(_Action, frozen=True, tag="set_cookies"):
    cookies: str  # a JSON list, or a Cookie header's value
    url: str = ""  # for those that name no site; by default the page's


class ClearCookies(_Action, frozen=True, tag="clear_cookies"):
    name: str = ""
    domain: str = ""
    path: str = ""


class Wait(_Action, frozen=True, tag="wait"):
    ms: int


AppAction = Launch | Terminate | Install | ClearData | Grant | Uninstall
DeviceAction = SetDevice | Background | Foreground | PushFile | SetCookies | ClearCookies
Action = (
    Tap
    | DoubleTap
    | RightClick
    | Hover
    | LongPress
    | Find
    | Toggle
    | SetValue
    | TypeText
    | PressKey
    | HideKeyboard
    | Scroll
    | ScrollUntil
    | Swipe
    | Pinch
    | Wait
    | AppAction
    | DeviceAction
)
A = TypeVar("A", bound=Action)


KEYS = (
    *("home", "back", "up", "down", "left", "right", "volume_up", "volume_down", "tab", "space", "enter", "backspace"),
    *("menu", "search", "page_up", "page_down", "escape", "delete", "end", "recents", *"abcdefghijklmnopqrstuvwxyz"),
)


def locators_of(action: Action) -> dict[str, Locator]:
    """The things on the present screen that an action touches, by field name."""
    found = {name: getattr(action, name, None) for name in ("target", "to")}
    return {name: locator for name, locator in found.items() if locator is not None}


def with_locators(action: A, new_locators: dict[str, Any]) -> A:
    return msgspec.structs.replace(action, **new_locators)


def locator_text(locator: Locator) -> str:
    return locator.text if isinstance(locator, Described) else str(locator)


def action_text(action: Action) -> str:
    def part(preposition: str, locator: Locator | None) -> str:
        return f" {preposition} {locator_text(locator)}" if locator else ""

    def times(count: int) -> str:
        return f" {count} times" if count != 1 else ""

    match action:
        case Tap():
            return f"tap {locator_text(action.target)}"
        case DoubleTap():
            return f"double-tap {locator_text(action.target)}"
        case RightClick():
            return f"right-click {locator_text(action.target)}"
        case Hover():
            return f"hover over {locator_text(action.target)}"
        case LongPress():
            return f"long-press {locator_text(action.target)} for {action.duration_ms} ms"
        case Find():
            return f"find {locator_text(action.target)}"
        case Toggle():
            return f"turn {'on' if action.on else 'off'} {locator_text(action.target)}"
        case SetValue():
            return f"set {locator_text(action.target)} to {quoted(action.value)}"
        case TypeText(mode="clear"):
            return f"clear {locator_text(action.target) if action.target else 'the field'}"
        case TypeText():
            verb = "append" if action.mode == "append" else "type"
            return f"{verb} {quoted(action.text)}{part('in', action.target)}"
        case PressKey():
            return f"press {action.key.replace('_', ' ').title()}{part('in', action.target)}{times(action.times)}"
        case HideKeyboard():
            return "hide the keyboard"
        case Scroll():
            distance = f" by {action.distance} {action.unit}" if action.distance else ""
            return f"scroll {action.direction}{' to the end' if action.to_end else distance}{part('in', action.target)}"
        case ScrollUntil():
            return f"scroll {action.direction}{part('in', action.target)} until {locator_text(action.shows)} shows"
        case Swipe():
            verb = " ".join(filter(None, ["drag" if action.hold else "swipe", action.direction]))
            distance = f" by {action.distance_dp} dp" if action.distance_dp else ""
            return f"{verb}{distance}{part('from', action.target)}{part('to', action.to)}{times(action.times)}"
        case Pinch():
            distance = f" by {action.distance_dp} dp" if action.distance_dp else ""
            return f"pinch {action.direction}{distance}{part('on', action.target)}"
        case Wait():
            return f"wait {action.ms} ms"
        case Launch():
            return f"open {action.app}"
        case Terminate():
            return f"stop {action.app}"
        case Install():
            return f"install {action.apk}"
        case ClearData():
            return f"clear the data of {action.app}"
        case Grant():
            return f"grant {', '.join(action.permissions)} to {action.app}"
        case Uninstall():
            return f"uninstall {action.app}"
        case SetDevice():
            return "set " + ", ".join(f"{name} to {value}" for name, value in action.states)
        case Background():
            return "send the app to the background" + ("" if action.ms is None else f" for {action.ms} ms")
        case Foreground():
            return "bring the app back"
        case PushFile():
            return f"put {action.file} on the device" + (action.destination and f", in {action.destination}")
        case SetCookies():
            return "set cookies"
        case ClearCookies():
            return " ".join(filter(None, ["clear cookies", action.name, action.domain, action.path]))
