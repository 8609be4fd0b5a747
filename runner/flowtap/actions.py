"""What can be done to a device. Flows, planners and lock files all speak in these."""

from typing import Any, Literal, TypeVar

import msgspec

from flowtap.screen.target import Spot, Target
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


Aim = Target | Spot | Ranked | Described


class _Action(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="do"):
    pass


class Tap(_Action, frozen=True, tag="tap"):
    target: Aim


class DoubleTap(_Action, frozen=True, tag="double_tap"):
    target: Aim


class LongPress(_Action, frozen=True, tag="long_press"):
    target: Aim
    duration_ms: int = 2000


class Find(_Action, frozen=True, tag="find"):
    """Touches nothing."""

    target: Aim


class Toggle(_Action, frozen=True, tag="toggle"):
    """Tap a switch or checkbox only if it is not yet in this state."""

    target: Aim
    on: bool


class TypeText(_Action, frozen=True, tag="type"):
    """With no target, it types where the focus is."""

    text: str
    target: Aim | None = None
    mode: TypingMode = "replace"
    hide_keyboard: bool | None = None  # None follows the settings
    delay_ms: int | None = None  # between characters; likewise


class PressKey(_Action, frozen=True, tag="key"):
    """Back, Home and recent apps are keys too. A target gets the focus first."""

    key: str  # a name in KEYS
    target: Aim | None = None
    times: int = 1


class HideKeyboard(_Action, frozen=True, tag="hide_keyboard"):
    pass


class Scroll(_Action, frozen=True, tag="scroll"):
    """The direction is that of the content to be revealed. With no target, the main scrollable area moves."""

    direction: Direction
    target: Aim | None = None
    distance: int | None = None
    unit: Literal["px", "dp"] = "px"
    to_end: bool = False


class ScrollUntil(_Action, frozen=True, tag="scroll_until"):
    direction: Direction
    shows: Target | Described
    target: Aim | None = None
    limit_ms: int | None = None  # None follows the settings


class Swipe(_Action, frozen=True, tag="swipe"):
    """The direction is the finger's. It starts at the target, or else at the centre."""

    direction: Direction | None = None
    target: Aim | None = None
    to: Aim | None = None
    distance_dp: int | None = None
    duration_ms: int = 300
    times: int = 1
    hold: bool = False  # press until the thing lifts, as in drag and drop


class Pinch(_Action, frozen=True, tag="pinch"):
    direction: Literal["in", "out"]
    target: Aim | None = None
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


class Wait(_Action, frozen=True, tag="wait"):
    ms: int


AppAction = Launch | Terminate | Install | ClearData | Grant
Action = (
    Tap
    | DoubleTap
    | LongPress
    | Find
    | Toggle
    | TypeText
    | PressKey
    | HideKeyboard
    | Scroll
    | ScrollUntil
    | Swipe
    | Pinch
    | Wait
    | AppAction
)
A = TypeVar("A", bound=Action)


KEYS = (
    *("home", "back", "up", "down", "left", "right", "volume_up", "volume_down", "tab", "space", "enter", "backspace"),
    *("menu", "search", "page_up", "page_down", "escape", "delete", "end", "recents", *"abcdefghijklmnopqrstuvwxyz"),
)


def aims(action: Action) -> dict[str, Aim]:
    """The things on the present screen that an action touches, by field name."""
    found = {name: getattr(action, name, None) for name in ("target", "to")}
    return {name: aim for name, aim in found.items() if aim is not None}


def aimed(action: A, new_aims: dict[str, Any]) -> A:
    return msgspec.structs.replace(action, **new_aims)
