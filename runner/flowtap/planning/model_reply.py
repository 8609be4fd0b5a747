"""A model's reply into actions. The vocabulary is closed, and nothing in it reaches a shell."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from msgspec import Struct

from flowtap import actions
from flowtap.actions import KEYS, Action, Described, Direction, Locator
from flowtap.llm import BadReply
from flowtap.llm.replies import INTEGER, TEXT, Omissible, Schema, choice, listing, record
from flowtap.planning.snapshot import Snapshot
from flowtap.screen import Screen
from flowtap.screen.locators.target import Target
from flowtap.screen.view import View
from flowtap.variables import escaped

if TYPE_CHECKING:
    from flowtap.screen.pixels import MarkedImage

_VERBS = "tap long_press double_tap on off set type append key scroll seek swipe drag pinch open wait"
_PAGE_VERBS = "hover right_click"
_PAGE_KEYS = ("forward", "reload")
_MOST_ACTIONS = 12
_LONGEST_WAIT_MS = 30_000
_DIRECTED = re.compile(r"\s*(up|down|left|right)\b\s*(.*)", re.IGNORECASE | re.DOTALL)
_POINT = re.compile(r"\s*\(?\s*(\d{1,5})\s*,\s*(\d{1,5})\s*\)?\s*")
_POINTS = re.compile(r"\d+\s*,\s*\d+")


def plan_schema(screen: Screen) -> Schema:
    verbs = [*_VERBS.split(), *(_PAGE_VERBS.split() if screen.url else ())]
    return record(
        why=TEXT,
        actions=listing(record(do=choice(*verbs), on=INTEGER, arg=TEXT)),
        note=TEXT,
        depends=Omissible(choice("nothing", "data", "state", "condition")),
        status=choice("continue", "done", "impossible", "need_all", "need_list", "need_screenshot"),
    )


class SentScreen(Struct, frozen=True):
    """What one request showed. A reply's numbers and points refer to it."""

    snapshot: Snapshot
    view: View
    picture: "MarkedImage | None"

    @property
    def blind(self) -> bool:
        """Whether part of the screen is in neither the view nor a picture."""
        screen = self.snapshot.screen
        return self.picture is None and (screen.blank or bool(screen.opaque))

    def locator(self, number: int) -> Locator:
        element = self.view.element(number)
        if element is None:
            raise BadReply(f"there is no element {number}")
        return self.snapshot.locator_for(element)

    def locator_at(self, text: str) -> Locator:
        match = _POINT.fullmatch(text)
        if self.picture is None or match is None:
            raise BadReply("name an element by its number" + (', or a point as "x,y"' if self.picture else ""))
        point = int(match[1]), int(match[2])
        if point[0] >= self.picture.size[0] or point[1] >= self.picture.size[1]:
            raise BadReply(f"{text} is outside the screenshot")
        return self.snapshot.locator_at(self.picture.to_screen(point))

    def aimed(self, number: int, point: str) -> Locator:
        """What a touch aims at. A point is more exact than a number."""
        return (
            self.locator_at(point) if not number or (self.picture and _POINT.fullmatch(point)) else self.locator(number)
        )


def actions_in(reply: Any, shown: SentScreen) -> tuple[Action, ...]:
    if len(reply["actions"]) > _MOST_ACTIONS:
        raise BadReply(f"plan at most {_MOST_ACTIONS} actions at a time")
    if reply["status"] == "continue" and not reply["actions"]:
        raise BadReply('"continue" needs an action')
    planned = []
    for number, each in enumerate(reply["actions"], 1):
        try:
            planned.append(_action(each["do"], int(each["on"]), each["arg"], shown))
        except BadReply as error:
            raise BadReply(f"action {number}: {error}") from None
    return tuple(planned)


def _action(verb: str, number: int, arg: str, shown: SentScreen) -> Action:
    target = shown.locator(number) if number else None
    match verb:
        case "tap":
            return actions.Tap(shown.aimed(number, arg))
        case "long_press":
            return actions.LongPress(shown.aimed(number, arg))
        case "double_tap":
            return actions.DoubleTap(shown.aimed(number, arg))
        case "right_click":
            return actions.RightClick(shown.aimed(number, arg))
        case "hover":
            return actions.Hover(shown.aimed(number, arg))
        case "on" | "off":
            element = shown.view.element(number)
            if target is None or element is None or element.role not in ("switch", "checkbox", "radio"):
                raise BadReply(f"{verb} needs a switch or a checkbox; tap anything else")
            return actions.Toggle(target, verb == "on")
        case "set":
            element = shown.view.element(number)
            if target is None or element is None or element.role != "slider" or not arg.strip():
                raise BadReply("set needs a slider and a value; type into a field or a drop-down")
            return actions.SetValue(target, arg.strip())
        case "type":
            return actions.TypeText(arg, target, "replace" if arg else "clear")
        case "append":
            return actions.TypeText(arg, target, "append")
        case "key":
            return _key(arg, (*KEYS, *_PAGE_KEYS) if shown.snapshot.screen.url else KEYS)
        case "scroll":
            return _scroll(arg, _area(target, shown))
        case "seek":
            return _seek(arg, _area(target, shown))
        case "swipe" | "drag":
            return _swipe(arg, target, shown, hold=verb == "drag")
        case "pinch" if arg in ("in", "out"):
            return actions.Pinch("in" if arg == "in" else "out", target)
        case "open" if arg.strip():
            return actions.Launch(arg.strip())
        case "wait" if arg.isdecimal() or not arg:
            return actions.Wait(min(int(arg[:9] or 1000), _LONGEST_WAIT_MS))
    raise BadReply(f"{verb} cannot take the arg {arg!r}")


def _key(arg: str, keys: Sequence[str]) -> Action:
    key = arg.strip().lower().replace(" ", "_")
    if key == "hide_keyboard":
        return actions.HideKeyboard()
    if key not in keys:
        raise BadReply(f"the keys are hide_keyboard, {', '.join(name for name in keys if len(name) > 1)}")
    return actions.PressKey(key)


def _area(target: Locator | None, shown: SentScreen) -> Locator | None:
    """The list to scroll, or None if it is the only one: its description would rest on today's rows."""
    lists = [element for element in shown.snapshot.screen.elements if element.role == "list"]
    located = target and shown.snapshot.find(target)
    return None if located and lists == [located.element] else target


def _scroll(arg: str, target: Locator | None) -> Action:
    direction, rest = _directed(arg)
    distance = re.fullmatch(r"(\d{1,6})\s*(?:px)?", rest)
    if rest and rest != "end" and not distance:
        raise BadReply('scroll takes a direction, then pixels or "end"')
    return actions.Scroll(direction, target, int(distance[1]) if distance else None, to_end=rest == "end")


def _seek(arg: str, target: Locator | None) -> Action:
    """A scroll until something shows. The element is the list to scroll, or else the thing sought."""
    direction, text = _directed(arg or "down")
    if isinstance(target, Target) and target.role != "list":
        return actions.ScrollUntil(direction, target)
    if not (text := text.strip("\"'“”")):
        raise BadReply("seek takes a direction and the text to look for")
    return actions.ScrollUntil(direction, Described(f"“{escaped(text)}”"), target)


def _swipe(arg: str, target: Locator | None, shown: SentScreen, *, hold: bool) -> Action:
    if arg.strip().isdecimal():
        return actions.Swipe(None, target, shown.locator(int(arg.strip()[:9])), hold=hold)
    if points := [shown.locator_at(point) for point in _POINTS.findall(arg)]:
        return actions.Swipe(None, points[0] if len(points) > 1 else target, points[-1], hold=hold)
    return actions.Swipe(_directed(arg)[0], target, hold=hold)


def _directed(arg: str) -> tuple[Direction, str]:
    match = _DIRECTED.fullmatch(arg)
    if match is None:
        raise BadReply("the arg must begin with up, down, left or right")
    return cast(Direction, match[1].lower()), match[2].strip()
