"""What a claim's own words allow in its assertion, and what they require of it. Claims are templates here."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

from flowtap.text.values import contains, folded, numbers_in, words
from flowtap.text.words import IDEOGRAPHS

_PLACEHOLDER = re.compile(r"(?<!\$)\$\{[^{}]*\}")
_QUOTED = re.compile(
    r""""([^"]+)"|“([^”]+)”|「([^」]+)」|『([^』]+)』|«\s*([^»]+?)\s*»|‘([^’]+)’|(?<!\w)'(.+?)'(?!\w)"""
)
_ANY_ORDINAL = re.compile(r"\d+(st|nd|rd|th)\b|第\d+")
_SHORTEST_TERM = 3  # shorter words only hold a sentence together


def quotations(claim: str) -> list[str]:
    return [match[match.lastindex or 0] for match in _QUOTED.finditer(claim)]


def unquoted(claim: str) -> str:
    return _QUOTED.sub(" ", _PLACEHOLDER.sub(" ", claim))


def spells_out(claim: str, text: str) -> bool:
    return contains(_PLACEHOLDER.sub(" ", claim), text)


def variables_in(text: str) -> list[str]:
    return _PLACEHOLDER.findall(text)


def numbers_outside_variables(text: str) -> set[Decimal]:
    """Without their signs, which a claim may give in words."""
    return {abs(number) for number in numbers_in(_PLACEHOLDER.sub(" ", text))}


def mentions(claim: str, label: str) -> bool:
    """Whether the claim has the label, or a telling word of it."""
    return contains(claim, label) or bool(_terms(claim) & _terms(label))


def names_exactly(claim: str, text: str) -> bool:
    """Whether the claim gives this as wording, by quotes, a variable or a capital, and does not just describe it."""
    in_quotes = any(folded(text) == folded(quotation) for quotation in quotations(claim))
    return in_quotes or bool(variables_in(text)) or (text[:1].isupper() and text in claim)


def is_ideographic(text: str) -> bool:
    return re.fullmatch(f"[{IDEOGRAPHS}]+", text) is not None


def literals_left_out(claim: str, constants: Sequence[str]) -> list[str]:
    """The claim's quotations, variables and numbers that are in none of an assertion's constants."""
    missing = [name for name in variables_in(claim) if not any(name in constant for constant in constants)]
    said = {word for constant in constants for word in words(constant)}
    missing += [f'"{quotation}"' for quotation in quotations(claim) if not said.issuperset(words(quotation))]
    used = {number for constant in constants for number in numbers_outside_variables(constant)}
    wanted = numbers_outside_variables(re.sub(r"\b[A-Za-z]+\d\w*", " ", _ANY_ORDINAL.sub(" ", claim), flags=re.ASCII))
    return missing + [str(number) for number in sorted(wanted - used)]


def _terms(text: str) -> set[str]:
    """Words without a plural ending; for scripts without spaces, pairs of characters."""
    found = [word for word in words(_PLACEHOLDER.sub(" ", text)) if not word.isdigit()]
    pairs = {a + b for a, b in pairwise(found) if len(a) == len(b) == 1}
    return pairs | {word.removesuffix("s") for word in found if len(word) > _SHORTEST_TERM}
