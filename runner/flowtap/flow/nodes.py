"""YAML values that remember where and how they were written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from flowtap.flow.model import Position

Scalar = str | int | float | bool | None

_WORDS: dict[str, Scalar] = {
    "": None,
    "~": None,
    **dict.fromkeys(("null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_DECIMAL = re.compile(r"[-+]?(\d+(_\d+)*(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?", re.ASCII)
_OTHER_BASE = re.compile(r"0x[0-9a-fA-F]+|0o[0-7]+|0b[01]+")
_LONGEST_NUMBER = 30


def typed(text: str) -> Scalar:
    """What an unquoted scalar means in Midscene's YAML, where `no`, `12:30` and dates are text and `010` is ten."""
    if len(text) <= _LONGEST_NUMBER:
        if _DECIMAL.fullmatch(text):
            number = float(text)
            return int(number) if number.is_integer() else number
        if _OTHER_BASE.fullmatch(text):
            return int(text, 0)
    return _WORDS.get(text, text)


@dataclass(slots=True)
class Node:
    at: Position
    value: "Scalar | list[Node] | dict[str, Node]"
    text: str = ""  # a scalar as written, so that 004217 keeps its zeros
    last_line: int = 0
    keys: dict[str, Position] = field(default_factory=dict)

    @property
    def entries(self) -> "dict[str, Node]":
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> "list[Node]":
        return self.value if isinstance(self.value, list) else []

    @property
    def is_blank(self) -> bool:
        return self.value in (None, [], {}) or (isinstance(self.value, str) and not self.value.strip())

    def listed(self) -> "list[Node]":
        """The items of a list, which may be written as its only item."""
        return self.value if isinstance(self.value, list) else [self]

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        return self.value

    def scalars(self) -> "Iterator[Node]":
        if not isinstance(self.value, dict | list):
            yield self
        for child in self.items or self.entries.values():
            yield from child.scalars()
