"""Finds the element that plain words name, with no model. Two that fit equally well are as good as none."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from flowtap.phrases.commands import commands_in
from flowtap.phrases.descriptions import Description, interpretations
from flowtap.phrases.grammar import says
from flowtap.phrases.words import id_keywords, keywords, spelling
from flowtap.screen.checks.selecting import row_of, toggle_of
from flowtap.screen.tree import Element

if TYPE_CHECKING:
    from flowtap.screen import Screen

Fill = Callable[[str], str]
_TOGGLES = ("switch", "checkbox", "radio")


def locate(screen: "Screen", instruction: str) -> Element | None:
    """The element that an instruction acts on first."""
    commands = commands_in(instruction)
    if commands and commands[0].target:
        return named(screen, commands[0].target, editable=commands[0].verb in ("type", "clear"))
    return None


def named(screen: "Screen", description: str, *, editable: bool = False, fill: Fill = str) -> Element | None:
    """The one element that a description fits. `fill` turns its templates into text, after it has been parsed."""
    for reading in interpretations(description):
        if found := _fitting(screen, reading, editable, fill):
            if reading.ordinal:
                found = sorted(found, key=lambda element: (element.bounds[1], element.bounds[0]))
                return found[reading.ordinal - 1] if reading.ordinal <= len(found) else None
            return found[0] if len(found) == 1 else None
    return None


def _fitting(screen: "Screen", wanted: Description, editable: bool, fill: Fill) -> list[Element]:
    elements: Sequence[Element] = screen.elements
    if wanted.anchor:
        anchors = _fitting(screen, wanted.anchor, False, fill)
        elements = row_of(anchors[0], elements) if len(anchors) == 1 else ()
    elements = [element for element in elements if all(_is_at(side, element, screen) for side in wanted.sides)]
    kind = "field" if editable else wanted.kind
    if wanted.id:
        id = fill(wanted.id).rpartition(":id/")[2]
        return [element for element in elements if _has_id(element, id) and (not editable or _is_a(element, kind))]
    if not wanted.name:
        has_own_role = kind in ("field", *_TOGGLES) or (kind == "button" and wanted.anchor)
        return [element for element in elements if has_own_role and _is_a(element, kind)]
    for fits in _comparisons(fill(wanted.name), wanted.quoted, kind):
        if found := _controls([element for element in elements if fits(element)], kind, screen.elements):
            return found
    return []


def _comparisons(name: str, quoted: bool, kind: str | None) -> Iterator[Callable[[Element], bool]]:
    """Ways for an element to answer to a name, the strictest first."""
    spelt, words = spelling(name), keywords(name)
    yield lambda element: any(spelling(wording) == spelt for wording in _wordings(element))
    if quoted or not words:
        return
    yield lambda element: any(keywords(wording) == words for wording in _wordings(element))
    if says("navigate_back", spelt):
        yield lambda element: says("navigate_back", element.label)
    if kind == "field":
        yield lambda element: element.role == "field" and _holds_all(element, words)
    yield lambda element: element.actionable and not element.texts and id_keywords(element.id) == words


def _wordings(element: Element) -> list[str]:
    return [element.label, *(piece.text for piece in element.texts)] if element.texts else []


def _holds_all(field: Element, words: Sequence[str]) -> bool:
    return set(words) <= {*keywords(field.label), *id_keywords(field.id)}


def _controls(labelled: Sequence[Element], kind: str | None, elements: Sequence[Element]) -> list[Element]:
    """The controls of this kind that these elements are, or are captions of."""
    if kind in _TOGGLES:
        return list(dict.fromkeys(toggle for each in labelled if (toggle := toggle_of(each, elements))))
    found = [element for element in labelled if _is_a(element, kind)]
    # A heading often repeats the wording of the button below it.
    return found if kind == "text" else [element for element in found if element.actionable] or found


def _is_a(element: Element, kind: str | None) -> bool:
    match kind:
        case "field":
            return element.role == "field"
        case "switch" | "checkbox" | "radio":
            return element.role in _TOGGLES
        case "link":
            return element.actionable and element.role not in ("field", "switch", "checkbox")
        case "button" | "tab":
            return element.role not in ("field", "list") and (element.actionable or element.role == "tab")
        case "icon":
            return element.role == "image" or (element.actionable and element.role != "field")
    return kind not in ("dialog", "screen", "toast")


def _has_id(element: Element, id: str) -> bool:
    return id == element.id or any(id == piece.node.id for piece in element.texts)


def _is_at(side: str, element: Element, screen: "Screen") -> bool:
    (x, y), (width, height) = element.point, screen.size
    return {"top": 2 * y < height, "bottom": 2 * y > height, "left": 2 * x < width, "right": 2 * x > width}[side]
