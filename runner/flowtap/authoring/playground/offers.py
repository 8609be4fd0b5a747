"""Steps for an element that was clicked, worded so that rules serve them wherever they can."""

from collections.abc import Iterator
from dataclasses import dataclass

from flowtap.authoring.draft import as_yaml
from flowtap.screen import Screen
from flowtap.screen.locating import named
from flowtap.screen.tree import Element
from flowtap.variables import Variables, escaped


@dataclass(frozen=True)
class Offer:
    verb: str
    step: str
    complete: bool = True  # else the person has yet to fill in its empty quotation marks


def offers_for(screen: Screen, element: Element) -> list[Offer]:
    def is_exact(name: str) -> bool:
        return named(screen, name, editable=element.role == "field", fill=Variables().fill) is element

    names = list(_names(screen, element))
    name = next(filter(is_exact, names), names[0])
    offers = []
    if element.role == "field":
        offers.append(Offer("Type", as_yaml({"aiAct": f'type "" in {name}'}), complete=False))
    elif element.role in ("switch", "checkbox"):
        now, other = ("checked", "off") if "checked" in element.states else ("unchecked", "on")
        offers.append(Offer(f"Turn {other}", as_yaml({"aiAct": f"turn {other} {name}"})))
        offers.append(Offer("Check", as_yaml({"aiAssert": f"{name} is {now}"})))
    elif element.role == "list":
        offers.append(Offer("Scroll", "aiAct: scroll down"))
    elif element.actionable:
        offers.append(Offer("Tap", as_yaml({"aiAct": f"tap {name}"})))
    if element.texts:
        offers.append(Offer("Check", as_yaml({"aiAssert": f"{_quoted(element.texts[0].text)} is visible"})))
    return offers


def _names(screen: Screen, element: Element) -> Iterator[str]:
    """The plainest first."""
    labels = [_quoted(piece.text) for piece in element.texts[:1]]
    yield from (f"the {label} field" for label in labels if element.role == "field")
    yield from labels
    yield from (f"the {label} {element.role}" for label in labels)
    yield from (f"{label} next to {_quoted(text)}" for label in labels for text in screen.describe(element).row)
    if element.id:
        yield f"the element with id {escaped(element.id)}"
    yield f"the {element.role}"


def _quoted(text: str) -> str:
    return f"「{escaped(text)}」" if '"' in text else f'"{escaped(text)}"'
