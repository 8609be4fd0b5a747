"""Building the assertion that identifies a screen, from several weak signs of which most must show."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from flowtap.assertions.columns import is_in_list
from flowtap.assertions.evidence import Observation
from flowtap.assertions.matchers import evaluate
from flowtap.assertions.screens import layout_of
from flowtap.assertions.types import ScreenIs
from flowtap.screen.locators.selector import Selector, select
from flowtap.screen.places import in_header, route_of
from flowtap.screen.tree import Element
from flowtap.text.values import format_of, words

if TYPE_CHECKING:
    from flowtap.screen import Screen

_MOST_LABELS = 8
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
    screen: "Screen",
    others: Sequence["Screen"] = (),
    chosen: Sequence[Element] = (),
    named: Sequence[Element] = (),
    *,
    with_rows: bool = True,
) -> ScreenIs | None:
    """Identify a screen by the chosen elements and by what is rare on other screens. None if it has no signs.

    Only what the claim has `named` must show. The rest may change with a release, as long as most of it stays.
    Without `with_rows`, a list's rows are taken for data, and not for a menu.
    """
    others = other_screens(screen, others)
    labels = {element: label for element in screen.elements if (label := _label_of(element))}
    title = labels.pop(screen.title, None) if screen.title else None
    fixed = {element: label for element, label in labels.items() if not is_in_list(element)}
    labels = fixed if not with_rows and (fixed or title) else labels
    repeats = Counter(labels.values())
    elsewhere = Counter(label for other in others for label in set(map(_label_of, other.elements)))

    def weakness(element: Element) -> int:
        """How poorly it identifies the screen. Screens share their bars, and a list's rows may be data."""
        label = labels[element]
        is_shared = elsewhere[label] > 0 or label.casefold() in _COMMONPLACE
        doubts = 2 * is_shared + _is_in_bar(element, screen) + 2 * (is_in_list(element) or repeats[label] > 1)
        return -1 if element in chosen else doubts + (not element.actionable)

    ranked = sorted(labels, key=weakness)
    # Where enough else tells the screen, nothing that may be data or shared has a vote.
    telling = [element for element in ranked if weakness(element) < 2]
    picked = list(dict.fromkeys(labels[element] for element in (telling if telling[2:] else ranked)))[:_MOST_LABELS]
    is_titled = screen.title in named and title is not None and "#" not in title
    # A title that was passed over on purpose is data, such as a product's name.
    heading = None if is_titled or (chosen and screen.title not in chosen) else title
    required = tuple(Selector(label=labels[each]) for each in named if "#" not in labels.get(each, "#"))
    tabs = (labels.get(e) for e in screen.elements if "selected" in e.states and (e.role == "tab" or e in chosen))
    layout = "" if screen.url else layout_of(screen)
    if not (title or picked):
        return None
    assertion = ScreenIs(
        title=title if is_titled else None,
        controls=required,
        tab=next(tabs, None),
        heading=heading or (None if picked or is_titled else title),
        labels=tuple(picked),
        layout=layout,
        route=route_of(screen.url) or None,
    )
    for other in others:
        if evaluate(assertion, Observation(other)).truth:
            assertion = _distinguished_from(other, assertion, screen, [labels[element] for element in ranked])
    return assertion


def other_screens(screen: "Screen", seen: Sequence["Screen"]) -> list["Screen"]:
    """The screens in `seen` that are not this screen with other data."""
    place = screen.place()
    return [other for other in seen if not other.is_at(place) and not screen.is_at(other.place())]


def _distinguished_from(other: "Screen", assertion: ScreenIs, screen: "Screen", labels: Sequence[str]) -> ScreenIs:
    """The assertion, now also requiring one thing that the similar `other` screen lacks."""
    if assertion.heading and not evaluate(ScreenIs(assertion.heading), Observation(other)).truth:
        titled = replace(assertion, title=assertion.heading, heading=None)
        if evaluate(titled, Observation(screen)).truth:
            return titled
    selectors = (Selector(like=label) if "#" in label else Selector(label=label) for label in labels)
    own = (each for each in selectors if select(each, screen.elements) and not select(each, other.elements))
    return replace(assertion, controls=(*assertion.controls, *[each for each in [next(own, None)] if each]))


def _is_in_bar(element: Element, screen: "Screen") -> bool:
    if element.node.exposure:
        return in_header(element, (0, 0, *screen.size))
    return element.role == "tab" or not (screen.has_dialog or _BAR < element.point[1] / screen.size[1] < 1 - _BAR)


def _label_of(element: Element) -> str | None:
    """The element's first wording, with # for each number."""
    fitting = (format_of(piece.text) for piece in element.texts if len(piece.text) <= _LONGEST_LABEL)
    label = next(filter(words, fitting), None)
    return None if element.role == "list" or "${" in (label or "") else label
