"""Finding the element that plain words name, with no model. If two fit equally well, none is found."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from flowtap.screen.geometry import same_line
from flowtap.screen.locators.selector import Selector, row_of, select, toggle_of
from flowtap.screen.tree import TOGGLES, Element
from flowtap.text.phrases.commands import commands_in, is_one_clause
from flowtap.text.phrases.descriptions import (
    Description,
    id_keywords,
    interpretations,
    keywords,
    spelling,
    without_badge,
)
from flowtap.text.phrases.grammar import choice, replaced, says, starts_with, without
from flowtap.text.similarity import verbs_in
from flowtap.text.words import is_name

if TYPE_CHECKING:
    from flowtap.screen import Screen

Fill = Callable[[str], str]
_BACKING_OUT = {"cancel", "close", "decline", "back", "next", "edit"}


def locate(screen: "Screen", instruction: str) -> Element | None:
    """The element that an instruction acts on first. It may take more than that to carry the instruction out."""
    commands = commands_in(instruction)
    if commands is None:
        return _button_for(screen, instruction)
    if commands and commands[0].target:
        return named(screen, commands[0].target, editable=commands[0].verb in ("type", "clear"))
    if commands and commands[0].verb == "type":
        return _only([e for e in screen.elements if e.role == "field" and "focused" in e.states])
    return None


def named(screen: "Screen", description: str, *, editable: bool = False, fill: Fill = str) -> Element | None:
    """The one element that a description fits. `fill` turns its templates into text, after it has been parsed."""
    found = _only(_candidates(screen, description, editable, fill))
    readings = interpretations(description)
    if found is None or any(each.quoted or each.id or each.kind == "text" for each in readings):
        return found
    # Loose words that fit only a title or a caption mean some control near it. A row's tick box may be meant too.
    is_spelt_out = found is not screen.title and spelling(fill(description)) == spelling(found.label)
    is_caption = found.role == "text" and not found.actionable and not is_spelt_out
    mates = (e for e in row_of(found, screen.elements) if e.actionable and e.depth > found.depth)
    return None if is_caption or any(says("selector", mate.label) for mate in mates) else found


def adjustable(screen: "Screen", description: str, *, fill: Fill = str) -> Element | None:
    """The slider or wheel that a description names: by its own words, by its caption, or as the only one."""
    name = without("article", replaced("adjustable", description, ""))
    sliders = [element for element in screen.elements if element.role == "slider"]
    if not name or says("article", name) or says("date_or_time", name):
        wheels = [each for each in sliders if each.node.widget == "picker"]
        is_one_picker = wheels and all(same_line(each.bounds, wheels[0].bounds) for each in wheels)
        return wheels[0] if is_one_picker and (name or wheels == sliders) else None if name else _only(sliders)
    found = _candidates(screen, name, False, fill)
    if own := [each for each in found if each.role == "slider"]:
        return _only(own)
    following = [screen.elements[screen.elements.index(each) + 1 :][:2] for each in found if each.role == "text"]
    return _only([each for after in following for each in after if each.role == "slider"])


def part_named(element: Element, description: str, *, fill: Fill = str) -> str:
    """The text that a description means, where one control holds several alike, as a bar of links does."""
    names = {spelling(fill(each.name)) for each in interpretations(description)}
    pieces = [piece for piece in element.texts if piece.node is not element.node and is_name(piece.text)]
    meant = next((piece for piece in pieces if spelling(piece.text) in names), None)
    if meant is None or element.role != "button":
        return ""
    others = [piece.node for piece in pieces if piece.node is not meant.node]
    has_peer = any(same_line(other.bounds, meant.node.bounds) or other.id == meant.node.id for other in others)
    return meant.text if has_peer and (meant is not pieces[0] or not element.container) else ""


def matching(screen: "Screen", description: str, *, fill: Fill = str) -> list[Element]:
    """All that fits the description. A bare quotation may be part of a longer text."""
    first = interpretations(description)[0]
    if first.quoted and first.kind in (None, "text") and not first.is_placed:
        return [match.element for match in select(Selector(text=fill(first.name)), screen.elements)]
    return _candidates(screen, description, False, fill)


def _button_for(screen: "Screen", instruction: str) -> Element | None:
    """The button for an instruction such as "Add a new expense", "Save the note" or "Confirm the deletion"."""
    words = _normalised(keywords(instruction))
    if not words or not is_one_clause(instruction):
        return None
    enabled = (e for e in screen.elements if _is_a(e, "link") and "disabled" not in e.states)
    buttons = {e: _normalised(keywords(e.label) or id_keywords(e.id)) for e in enabled}
    if found := [e for e, label in buttons.items() if label == words]:
        return _only(found)
    if says("commit", words[0]):
        button = _only([e for e, label in buttons.items() if words[0] in label])
        return button if button and buttons[button] == words[:1] and not button.row else None
    if says("confirm", words[0]) and screen.has_dialog and not any(_is_a(e, "checkbox") for e in screen.elements):
        return _only([e for e in buttons if _goes_ahead(e)])
    return None


def _goes_ahead(button: Element) -> bool:
    """Whether the button confirms. The positive button may be the safe choice, so its label must agree."""
    is_positive = button.node.purpose == "confirm" and bool(verbs_in(button.label) - _BACKING_OUT)
    return is_positive or says("affirmative", button.label)


def _normalised(words: tuple[str, ...]) -> tuple[str, ...]:
    """The words with their verb normalised, so that "Add a new list" and "Create list" are the same."""
    return ("add", *_less("create", words)) if words and says("create", words[0]) else words


def _only(elements: Sequence[Element]) -> Element | None:
    return elements[0] if len(elements) == 1 else None


def _candidates(screen: "Screen", description: str, editable: bool, fill: Fill) -> list[Element]:
    for reading in interpretations(description):
        found = _fitting(screen, reading, editable, fill)
        if found and reading.ordinal:
            controls = sorted((e for e in found if e.actionable), key=lambda e: (e.bounds[1], e.bounds[0]))
            # "The first photo" counts things of a sort, not labels.
            counts_labels = reading.quoted or (reading.kind and len(controls) > 1)
            return controls[reading.ordinal - 1 : reading.ordinal] if counts_labels else []
        if found:
            return found
    return []


def _fitting(screen: "Screen", wanted: Description, editable: bool, fill: Fill) -> list[Element]:
    elements: Sequence[Element] = screen.elements
    if wanted.anchor:
        anchors = _fitting(screen, wanted.anchor, False, fill)
        elements = row_of(anchors[0], elements) if len(anchors) == 1 else ()
    elements = [element for element in elements if all(_is_at(side, element, screen) for side in wanted.sides)]
    kind = "field" if editable else wanted.kind
    if wanted.id:
        id = fill(wanted.id)
        return [element for element in elements if _has_id(element, id) and (not editable or _is_a(element, kind))]
    if not wanted.name:
        has_own_role = kind in ("field", *TOGGLES) or (kind == "button" and wanted.anchor)
        return [element for element in elements if has_own_role and _is_a(element, kind)]
    for fits in _comparisons(fill(wanted.name), wanted.quoted, kind):
        if found := _controls([element for element in elements if fits(element)], kind, screen.elements):
            return found
    return []


def _comparisons(name: str, quoted: bool, kind: str | None) -> Iterator[Callable[[Element], bool]]:
    """Ways for an element to answer to a name, the strictest first."""
    spelt, words = spelling(name), keywords(name)
    yield lambda element: any(spelling(wording) == spelt for wording in _wordings(element))
    yield lambda element: any(spelling(without_badge(wording)) == spelt for wording in _wordings(element))
    if kind == "field":  # where a dump has no hints, an empty field reports its hint as what it holds
        yield lambda element: element.role == "field" and not element.node.hint and spelling(element.node.text) == spelt
    if quoted or not words:
        return
    # "The photo" is one of the things under the tab "Photos".
    yield lambda e: (e.role != "tab" or kind == "tab") and any(keywords(wording) == words for wording in _wordings(e))
    if standard := choice("standard", spelt):
        yield lambda element: choice("standard", element.label) == standard
    if says("search", spelt):  # it usually goes on to say what it searches
        yield lambda element: element.actionable and starts_with("search", element.label)
    if kind == "field":
        yield lambda element: element.role == "field" and _holds_all(element, words)
        if core := _less("quantity", words):  # "the bill amount" may say just "Bill"
            yield lambda element: element.role == "field" and _less("quantity", keywords(element.label)) == core
    yield lambda element: element.actionable and not element.texts and id_keywords(element.id) == words


def _less(table: str, words: Sequence[str]) -> tuple[str, ...]:
    return tuple(word for word in words if not says(table, word))


def _wordings(element: Element) -> list[str]:
    return [element.label, *(piece.text for piece in element.texts)] if element.texts else []


def _holds_all(field: Element, words: Sequence[str]) -> bool:
    return set(words) <= {*keywords(field.label), *id_keywords(field.id)}


def _controls(labelled: Sequence[Element], kind: str | None, elements: Sequence[Element]) -> list[Element]:
    """The controls of this kind that these elements are, or are captions of."""
    if kind in TOGGLES:
        return list(dict.fromkeys(toggle for each in labelled if (toggle := toggle_of(each, elements))))
    found = [element for element in labelled if _is_a(element, kind)]
    # On a page, a click on a text does not reach a checkbox that merely stands beside it.
    beside = [each for each in found if each.role in TOGGLES and each.node.exposure and not each.node.label]
    beside = [each for each in beside if not any(piece.node in each.node.walk() for piece in each.texts)]
    if kind == "text":
        return [each for each in found if each not in beside]
    if beside:
        return found
    # A heading often repeats the wording of the button below it, and a caption stands for its field.
    captions = [element for element in labelled if element.role == "text" and kind in (None, "item", "field")]
    fields = [m.element for each in captions for m in select(Selector("field", beside=each.label), elements)]
    return [element for element in found if element.actionable] or list(dict.fromkeys(fields)) or found


def _is_a(element: Element, kind: str | None) -> bool:
    match kind:
        case "field":
            return element.role == "field"
        case "switch" | "checkbox" | "radio":
            return element.role in TOGGLES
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
