"""The steps that are offered for an element, and for a sentence that only a model would understand."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from flowtap.assertions.evidence import Observation
from flowtap.assertions.explanation import in_words
from flowtap.assertions.from_rules import assertion_for
from flowtap.assertions.matchers import examine
from flowtap.assertions.types import Value
from flowtap.authoring.draft_steps import as_yaml
from flowtap.recording.format import AssertionRecording, Variant
from flowtap.screen import Screen
from flowtap.screen.locators.by_text import named
from flowtap.screen.locators.selector import Selector, cells_by_row, is_item, row_of, select
from flowtap.screen.tree import Element, Text
from flowtap.text.words import is_name
from flowtap.variables import Variables, escaped, map_texts

_MOST_VALUES = 3
_MOST_ALTERNATIVES = 3


@dataclass(frozen=True)
class Suggestion:
    verb: str
    step: str
    asks: str = ""  # "text" or "password", if the person has yet to say what to type
    recorded: tuple[Variant, ...] = ()  # for a check that rules have no wording for

    def with_text(self, text: str) -> "Suggestion":
        return replace(self, step=f"{self.step}\n{as_yaml({'value': text})}", asks="") if self.asks else self


def suggestions_for(screen: Screen, element: Element) -> list[Suggestion]:
    def is_exact(name: str) -> bool:
        return named(screen, name, editable=element.role == "field", fill=Variables().fill) is element

    names = list(_names(screen, element))
    name = next(filter(is_exact, names), names[0])
    offers = []
    if element.role == "field":
        offers.append(Suggestion("Type", as_yaml({"aiInput": name}), "password" if element.node.password else "text"))
    elif element.role in ("switch", "checkbox"):
        now, other = ("checked", "off") if "checked" in element.states else ("unchecked", "on")
        offers.append(Suggestion(f"Turn {other}", as_yaml({"aiAct": f"turn {other} {name}"})))
        offers.append(Suggestion("Check", as_yaml({"aiAssert": f"{name} is {now}"})))
    elif element.role == "list":
        offers.append(Suggestion("Scroll", "aiAct: scroll down"))
    elif element.actionable:
        offers.append(Suggestion("Tap", as_yaml({"aiAct": f"tap {name}"})))
    return [*offers, *_checks(screen, element)]


def alternatives_to(sentence: str, screen: Screen) -> list[Suggestion]:
    """Steps that work on this screen with no model, the nearest to the sentence first."""
    from rapidfuzz import fuzz, utils

    def likeness(element: Element) -> float:
        texts = (fuzz.token_set_ratio(sentence, each.text, processor=utils.default_process) for each in element.texts)
        return max(texts) + element.actionable

    nearest = sorted((each for each in screen.whole_view().elements if each.texts), key=likeness, reverse=True)
    offers = (offer for element in nearest[:2] for offer in suggestions_for(screen, element) if not offer.asks)
    return list(dict.fromkeys(offers))[:_MOST_ALTERNATIVES]


def _checks(screen: Screen, element: Element) -> Iterator[Suggestion]:
    """The assertions to offer: that a name is visible, or that a value stands in its own place."""
    for piece in element.texts[:1]:
        is_repeated = element.role == "text" and len(select(Selector(label=piece.text), screen.elements)) > 1
        if (is_repeated or not is_name(piece.text)) and (bound := _value_check(screen, element, piece)):
            yield bound
        elif is_name(piece.text):
            yield Suggestion("Check", as_yaml({"aiAssert": f"{_quoted(piece.text)} is visible"}))
    figures = [piece for piece in element.texts[1:] if any(map(str.isdigit, piece.text))]
    yield from filter(None, (_value_check(screen, element, piece) for piece in figures[:_MOST_VALUES]))


def _value_check(screen: Screen, element: Element, piece: Text) -> Suggestion | None:
    for selector in _places(screen, element, piece):
        evaluation, reader = examine(value := Value(selector, piece.text), Observation(screen))
        if evaluation.truth and {id(match.piece) for match in reader.read} == {id(piece)}:
            claim, template = escaped(in_words(value)), map_texts(value, escaped)
            rule = assertion_for(claim)
            recorded = () if rule and rule.assertion == template else (AssertionRecording(assertion=template),)
            return Suggestion("Check", as_yaml({"aiAssert": claim}), recorded=recorded)
    return None


def _places(screen: Screen, element: Element, piece: Text) -> Iterator[Selector]:
    """Ways to say where a value stands, the plainest first."""
    in_item = bool(element.row) and is_item(element, screen.elements)
    mates = [mate for mate in row_of(element, screen.elements) if mate.role == "text" or in_item]
    mates.sort(key=lambda mate: mate.role != "text" and mate is not element)
    names = [each.text for mate in mates for each in mate.texts if is_name(each.text) and each.text != piece.text]
    id = piece.node.id or element.id
    if element.row and in_item:
        cells = [match.piece for match in cells_by_row(screen.elements)[element.row]]
        yield from (Selector(id=id, row=name) for name in names if id)
        yield from (Selector(cell=cells.index(piece) + 1, row=name) for name in names if piece in cells)
    else:
        yield from (Selector(beside=name) for name in names)
        yield from [Selector(id=id), *(Selector(id=id, row=name) for name in names)] if id else []


def _names(screen: Screen, element: Element) -> Iterator[str]:
    """Ways to name the element in a step, the plainest first."""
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
