"""Evaluating an assertion on a redacted screen, with the verdict that it would have had with nothing hidden."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, cast

import msgspec

from flowtap.assertions.evidence import Evaluation, Observation
from flowtap.assertions.matchers import evaluate
from flowtap.assertions.types import AllOf, AnyOf, Assertion, Became, Present, Value
from flowtap.screen import Screen
from flowtap.screen.tree import Element, Node
from flowtap.text.words import cleaned
from flowtap.variables import Variables, map_texts

Reveal = Callable[[str], str]
_WORDING = ("text", "description", "hint", "label", "url", "title")


def evaluate_template(assertion: Assertion, observed: Observation, variables: Variables) -> Evaluation:
    """Fill an assertion in and evaluate it. The truth is that of the real texts, and the wording shows no secret."""
    filled, reveal = variables.fill(assertion), variables.secrets.reveal
    shown = evaluate(filled, observed)
    if not variables.secrets.hidden:
        return shown
    twins = revealed_elements({*observed.elements, *observed.messages, *observed.with_list}, reveal)
    plain = observed.swapped({element: [twin] for element, twin in twins.items()})
    plain.before = observed.before and revealed_screen(observed.before, reveal)
    plain.setting = replace(observed.setting, typed=[reveal(text) for text in observed.setting.typed])
    plain.url, plain.page_title = reveal(observed.url), reveal(observed.page_title)
    real = evaluate(map_texts(_without_contexts(filled), reveal), plain)
    if real.truth and shown.unseen_branch and filled != _without_contexts(filled):
        return shown
    originals = {twin: element for element, twin in twins.items()}
    return replace(
        real,
        expected=shown.expected,
        seen=shown.seen if real.truth == shown.truth else f"{shown.seen}, where a secret is hidden",
        evidence=tuple(originals.get(element, element) for element in real.evidence),
        unread_list=real.unread_list and originals.get(real.unread_list, real.unread_list),
    )


def _without_contexts(assertion: Assertion) -> Assertion:
    """Statements are compared with their secrets hidden, as they were recorded."""
    if isinstance(assertion, AllOf | AnyOf):
        return msgspec.structs.replace(assertion, of=tuple(map(_without_contexts, assertion.of)))
    if isinstance(assertion, Became):
        return Became(_without_contexts(assertion.of))
    return msgspec.structs.replace(assertion, contexts=()) if isinstance(assertion, Present | Value) else assertion


def revealed_elements(elements: Iterable[Element], reveal: Reveal) -> dict[Element, Element]:
    """A twin with the real texts for each element that hides any. It has the same nodes, and so the same row."""
    twins = {}
    for element in elements:
        texts = tuple(replace(piece, text=cleaned(reveal(piece.text))) for piece in element.texts)
        value = element.value and reveal(element.value)
        if (texts, value) != (element.texts, element.value):
            twins[element] = replace(element, texts=texts, value=value)
    return twins


def revealed_screen(screen: Screen, reveal: Reveal) -> Screen:
    def twin(node: Node) -> Node:
        hidden = {name: text for name in _WORDING if "${" in (text := getattr(node, name))}
        return replace(node, **{name: cast(Any, reveal(text)) for name, text in hidden.items()}) if hidden else node

    return screen.edited(twin)
