"""Telling a slip of the keyboard in a step's target from wording that takes a model."""

import re
from collections.abc import Callable

from flowtap.errors import NeedsModel
from flowtap.screen import Screen
from flowtap.screen.element_text import quoted
from flowtap.text.phrases.descriptions import interpretations
from flowtap.text.values import folded

_SHORTEST, _TWO_SLIPS_FROM = 3, 9  # characters


class LikelyTypo(NeedsModel):
    """The step's target seems misspelt. A model could guess what is meant, but the step should be corrected."""

    blame = "flow"


def why_not_named(description: str, screen: Screen, fill: Callable[[str], str]) -> NeedsModel:
    """The error for a description that fits no one element, with the label that it nearly spells."""
    from rapidfuzz.distance import OSA

    names = [fill(each.name) for each in interpretations(description) if each.name]
    texts = (text for each in screen.elements for text in (each.label, *(piece.text for piece in each.texts)))
    labels = {folded(text): text for text in texts}
    near = [
        (slips, name, label)
        for name in names
        for spelt, label in labels.items()
        if min(len(name), len(spelt)) >= _SHORTEST
        and (slips := OSA.distance(folded(name), spelt)) <= 1 + (len(name) >= _TWO_SLIPS_FROM)
        and re.findall(r"\d", name) == re.findall(r"\d", label)  # another number is another thing
    ]
    if not near or min(near)[0] == 0:
        return NeedsModel(f"no single element on this screen is plainly {fill(description)}")
    _, name, label = min(near)
    return LikelyTypo(f"nothing on this screen says {quoted(name)}; did you mean {quoted(label)}?")
