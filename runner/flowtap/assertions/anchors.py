"""Building the assertion that identifies a screen, from its title and its most distinctive controls."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from flowtap.assertions.evidence import Observation
from flowtap.assertions.matchers import evaluate
from flowtap.assertions.types import ScreenIs
from flowtap.screen.geometry import same_line
from flowtap.screen.locators.selector import Selector, select
from flowtap.screen.tree import Element
from flowtap.text.values import format_of, words

if TYPE_CHECKING:
    from flowtap.screen import Screen

_ANCHORS = 3
_LONGEST_LABEL = 60
_BAR = 0.13  # of the display's height, at its top and bottom
# Labels that any screen of any app may have.
_COMMONPLACE = (
    "navigate up",
    "back",
    "more options",
    "close",
    "menu",
    "search",
    "ok",
    "cancel",
    "返回",
    "取消",
    "确定",
)


def screen_assertion(
    screen: "Screen", others: Sequence["Screen"] = (), chosen: Sequence[Element] = (), required: Sequence[Element] = ()
) -> ScreenIs | None:
    """Identify a screen by the chosen elements and those that are rarest on other screens. None if it has none."""
    others = other_screens(screen, others)
    named = {element: selector for element in screen.elements if (selector := _anchor(element))}
    repeats = Counter(named.values())
    elsewhere = {e: sum(bool(select(selector, other.elements)) for other in others) for e, selector in named.items()}
    picked = {named[element]: element for element in chosen if element in named}

    def may_be_data(element: Element) -> bool:
        selector = named[element]
        return _is_in_list(element) or repeats[selector] > 1 or not element.actionable or selector.like is not None

    def rank(element: Element) -> tuple[int, ...]:
        selector = named[element]
        commonplace = (selector.label or "").casefold() in _COMMONPLACE
        # Screens share whole bars, so a second control from the same bar, or an assertion of bars alone, adds little.
        same_bar = any(same_line(element.bounds, other.bounds) for other in picked.values())
        in_body = not _is_in_bar(element, screen) and not _is_in_list(element)
        only_bars = not in_body and all(_is_in_bar(each, screen) for each in picked.values())
        weakness = 2 * ((elsewhere[element] > 0) + commonplace + may_be_data(element))
        weakness += same_bar + only_bars + bool(selector.id)
        return element is not screen.title, weakness, may_be_data(element), elsewhere[element]

    # A title that was passed over on purpose is data, such as a product's name.
    spare = [element for element in named if not (chosen and element is screen.title)]
    if len(picked) > 1:
        spare = [element for element in spare if not may_be_data(element)]
    while len(picked) < _ANCHORS and (spare := [element for element in spare if named[element] not in picked]):
        best = min(spare, key=rank)
        picked[named[best]] = best
    for other in others if picked else ():
        telling = [e for e in spare if not _is_in_list(e) and not select(named[e], other.elements)]
        if telling and evaluate(_assertion_of(screen, picked), Observation(other)).truth:
            best = min(telling, key=rank)
            picked[named[best]] = best
    return _assertion_of(screen, picked) if picked else None


def other_screens(screen: "Screen", seen: Sequence["Screen"]) -> list["Screen"]:
    """The screens in `seen` that are not this screen with other data."""
    place = screen.place()
    return [other for other in seen if not other.is_at(place) and not screen.is_at(other.place())]


def _is_in_list(element: Element) -> bool:
    return element.row is not None and element.container is not None


def _is_in_bar(element: Element, screen: "Screen") -> bool:
    return element.role == "tab" or not _BAR < element.point[1] / screen.size[1] < 1 - _BAR


def _anchor(element: Element) -> Selector | None:
    fitting = [piece.text for piece in element.texts if len(piece.text) <= _LONGEST_LABEL and element.role != "list"]
    label = next((text for text in fitting if words(format_of(text))), None)
    if label is None or "${" in label:
        return Selector(role=element.role, id=element.id) if element.actionable and element.id else None
    if any(character.isdigit() for character in label):
        return Selector(role=element.role, like=format_of(label))
    return Selector(role=element.role, label=label)


def _assertion_of(screen: "Screen", picked: dict[Selector, Element]) -> ScreenIs:
    title = next((selector for selector, element in picked.items() if element is screen.title and selector.label), None)
    tabs = [e for e in screen.elements if "selected" in e.states and (e.role == "tab" or e in picked.values())]
    tab = _anchor(tabs[0]) if tabs else None
    controls = tuple(selector for selector in picked if selector != title)
    return ScreenIs(title.label if title else None, controls, tab.label if tab else None)
