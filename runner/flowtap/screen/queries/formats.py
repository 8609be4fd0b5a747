"""How a value is written within a text, as in `$<number>`, `Order <code>` or `… · <number> MB`.

In a format, # is some other number and … is some other part of a text that has separators.
"""

import re
from collections.abc import Sequence
from typing import Any

from flowtap.screen.checks.wording import DIGITS, numbers_in
from flowtap.screen.naming import quoted
from flowtap.screen.queries.extractor import Miss
from flowtap.screen.wording import is_name

TEXT = "<text>"
CODE = "<code>"  # text that has a digit, such as a price, a date or an order number
NUMBER = "<number>"
SWITCH = "<switch>"
STATES = {"on": True, "off": False}

_OTHER = "…"
_SLOT = re.compile(f"({TEXT}|{CODE}|{NUMBER})")
_SEPARATOR = re.compile(r"( ?[·•|] ?|, | [-–—] )")
_DIGITS = f"(?>{DIGITS})"
_SIGNED = rf"(?:(?<!\w)[-−][^\w\s]?)?{_DIGITS}"
_PLURAL = re.compile(r"([a-z]{3,}?)s?\b")
_LONGEST_AFFIX = 60


def formats_of(value: Any, text: str) -> set[str]:
    """Every format under which this text reads as this value."""
    if isinstance(value, bool):
        return {SWITCH} if STATES.get(text) is value else set()
    if isinstance(value, str):
        slot = CODE if _is_code(value) else TEXT
        spans = [match.span() for match in re.finditer(rf"(?<![0-9A-Za-z]){re.escape(value)}(?![0-9A-Za-z])", text)]
    else:
        slot = NUMBER
        spans = [match.span() for match in re.finditer(_SIGNED, text)]
    found = {_format(text[:start], slot, text[end:]) for start, end in spans}
    return {format for format in found if len(format) <= _LONGEST_AFFIX and _under(format, text) == value}


def is_whole(format: str) -> bool:
    return format in (TEXT, CODE, SWITCH)


def value_in(texts: Sequence[str], formats: Sequence[str]) -> Any:
    """The one value that all these texts hold."""
    values = []
    for text in texts:
        found = [value for format in formats if (value := _under(format, text)) is not None]
        if not found:
            raise Miss(f"{quoted(text, 80)} is not written like {' or '.join(map(quoted, formats))}")
        values += found
    if len(set(values)) != 1:
        raise Miss(f"it is unclear which value is meant in {', '.join(quoted(text, 80) for text in texts)}")
    return values[0]


def _is_code(value: str) -> bool:
    return any(map(str.isdigit, value)) and (not is_name(value) or " " not in value)


def _format(before: str, slot: str, after: str) -> str:
    def masked(parts: list[str]) -> list[str]:
        return [part if index % 2 else _OTHER for index, part in enumerate(parts)]

    *earlier, prefix = _SEPARATOR.split(before)
    suffix, *later = _SEPARATOR.split(after)
    own = re.sub(_DIGITS, "#", prefix) + slot + re.sub(_DIGITS, "#", suffix)
    return "".join([*masked(earlier), own, *reversed(masked(later[::-1]))])


def _under(format: str, text: str) -> Any:
    if format == SWITCH:
        return STATES.get(text)
    wanted = _SEPARATOR.split(format)
    if len(wanted) > 1:
        # The value itself may hold a separator of another kind.
        parts = re.split(f"({'|'.join(map(re.escape, wanted[1::2]))})", text)
        own = [pair for pair in zip(wanted[::2], parts[::2], strict=False) if pair[0] != _OTHER]
        if wanted[1::2] != parts[1::2] or len(own) != 1:
            return None
        format, text = own[0]
    if len(pieces := _SLOT.split(format)) != 3:
        return None
    prefix, slot, suffix = pieces
    match = re.fullmatch(f"{_literal(prefix)}({_SIGNED if slot == NUMBER else '.+?'}){_literal(suffix)}", text, re.S)
    if slot == TEXT and not text and not prefix + suffix:
        return ""
    if match is None or (slot == CODE and not any(map(str.isdigit, match[1]))):
        return None
    if slot != NUMBER:
        return match[1]
    numbers = numbers_in(match[1])
    return next((int(number) if number == int(number) else float(number) for number in numbers), None)


def _literal(affix: str) -> str:
    """One pattern serves "1 item" and "2 items". It never backtracks into a number."""
    return f"(?:#|{_DIGITS})".join(_PLURAL.sub(r"\1s?", re.escape(words)) for words in affix.split("#"))
