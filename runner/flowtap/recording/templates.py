"""Turning what was seen in one run into templates that serve other values of the step's variables."""

import re
from collections.abc import Mapping
from typing import TypeVar

import msgspec

from flowtap.actions import Described, Launch, TypeText
from flowtap.screen.target import Place, Target
from flowtap.variables import escaped, map_texts

T = TypeVar("T")

# The fields that hold wording from a screen or a goal. Ids, roles and packages never come from a variable.
_WORDING = {
    Target: ("texts", "row", "neighbours"),
    Place: ("title", "landmarks", "tab", "content"),
    TypeText: ("text",),
    Launch: ("app",),
    Described: ("text",),
}


def template_of(text: str, values: Mapping[str, str]) -> str:
    """`values` has each placeholder's present value. Only whole words are taken for it."""
    by_value = {value: placeholder for placeholder, value in values.items() if value.strip()}
    if not by_value:
        return escaped(text)
    alternatives = "|".join(map(re.escape, sorted(by_value, key=len, reverse=True)))
    # After a dollar sign, a placeholder would read as the escape `$${`.
    pieces = re.split(rf"(?<![0-9A-Za-z$])({alternatives})(?![0-9A-Za-z])", text)
    return "".join(by_value[piece] if index % 2 else escaped(piece) for index, piece in enumerate(pieces))


def generalised(struct: T, values: Mapping[str, str]) -> T:
    """A move, an action or a target with variables' values turned back into placeholders."""
    if not isinstance(struct, msgspec.Struct):
        return map_texts(struct, escaped)
    wording = _WORDING.get(type(struct), ())
    fields = {
        name: map_texts(getattr(struct, name), lambda text: template_of(text, values))
        if name in wording
        else generalised(getattr(struct, name), values)
        for name in struct.__struct_fields__
    }
    return msgspec.structs.replace(struct, **fields)
