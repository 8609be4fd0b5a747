"""What a claim's own words allow in its test, and what they demand of it. Claims are templates here."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

from flowtap.screen.checks.wording import contains, folded, numbers_in, words
from flowtap.screen.wording import IDEOGRAPHS

_PLACEHOLDER = re.compile(r"(?<!\$)\$\{[^{}]*\}")
_QUOTED = re.compile(
    r""""([^"]+)"|“([^”]+)”|「([^」]+)」|『([^』]+)』|‘([^’]+)’|(?<![A-Za-z0-9])'(.+?)'(?![A-Za-z0-9])"""
)
_COUNTING = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty"
)
_NUMBER_WORDS = {
    **{word: number for number, word in enumerate(_COUNTING.split())},
    **{word: number for number, word in enumerate("零一二三四五六七八九十")},
    **{"both": 2, "twice": 2, "两": 2, "once": 1, "single": 1},
    **dict.fromkeys(("no", "none", "nothing", "empty", "free", *"没无空"), 0),
}
_ORDINALS = {
    1: r"\b(first|1st|topmost)\b|第[一1]|首[个条项位]|最[上前]",
    2: r"\b(second|2nd)\b|第[二2]",
    3: r"\b(third|3rd)\b|第[三3]",
    4: r"\b(fourth|4th)\b|第[四4]",
    5: r"\b(fifth|5th)\b|第[五5]",
    -1: r"\blast\b|最[后下]",
}
_ANY_ORDINAL = re.compile(r"\d+(st|nd|rd|th)\b|第\d+")
# Words that only hold a sentence together.
_GLUE_WORDS = "a an the and or but also then that both either with while is are be it its there of on in to should"
_GLUE = {*_GLUE_WORDS.split(), *"且并和或者及以而同时的了"}


def quotations(claim: str) -> list[str]:
    return [match[match.lastindex or 0] for match in _QUOTED.finditer(claim)]


def unquoted(claim: str) -> str:
    return _QUOTED.sub(" ", _PLACEHOLDER.sub(" ", claim))


def spells_out(claim: str, text: str) -> bool:
    return contains(_PLACEHOLDER.sub(" ", claim), text)


def variables_in(text: str) -> list[str]:
    return _PLACEHOLDER.findall(text)


def numbers_outside_variables(text: str) -> set[Decimal]:
    return set(numbers_in(_PLACEHOLDER.sub(" ", text)))


def numbers_allowed(claim: str) -> set[Decimal]:
    spelled = {Decimal(_NUMBER_WORDS[word]) for word in words(claim) if word in _NUMBER_WORDS}
    return numbers_outside_variables(claim) | spelled


def places_named(claim: str) -> list[int]:
    """1 for "the first", -1 for "the last"."""
    return [place for place, pattern in _ORDINALS.items() if re.search(pattern, folded(claim))]


def mentions(claim: str, label: str) -> bool:
    """Whether the claim has the label, or a telling word of it."""
    return contains(claim, label) or bool(_terms(claim) & _terms(label))


def names_exactly(claim: str, text: str) -> bool:
    """Whether the claim gives this as wording, by quotes, a variable or a capital, and does not just describe it."""
    in_quotes = any(folded(text) == folded(quotation) for quotation in quotations(claim))
    return in_quotes or bool(variables_in(text)) or (text[:1].isupper() and text in claim.strip()[1:])


def is_ideographic(text: str) -> bool:
    return re.fullmatch(f"[{IDEOGRAPHS}]+", text) is not None


def words_left_out(claim: str, covered: Sequence[str]) -> list[str]:
    said = {word for text in covered for word in words(text)} | _GLUE
    return [word for word in dict.fromkeys(words(claim)) if word not in said]


def literals_left_out(claim: str, constants: Sequence[str]) -> list[str]:
    """The claim's quotations, variables and numbers that are in none of a test's constants."""
    missing = [name for name in variables_in(claim) if not any(name in constant for constant in constants)]
    said = {word for constant in constants for word in words(constant)}
    missing += [f'"{quotation}"' for quotation in quotations(claim) if not said.issuperset(words(quotation))]
    used = {number for constant in constants for number in numbers_outside_variables(constant)}
    wanted = numbers_outside_variables(re.sub(r"\b[A-Za-z]+\d\w*", " ", _ANY_ORDINAL.sub(" ", claim), flags=re.ASCII))
    return missing + [str(number) for number in sorted(wanted - used)]


def _terms(text: str) -> set[str]:
    """Words without a plural ending; for scripts without spaces, pairs of characters."""
    found = [word for word in words(_PLACEHOLDER.sub(" ", text)) if word not in _GLUE and not word.isdigit()]
    pairs = {a + b for a, b in pairwise(found) if len(a) == len(b) == 1}
    return pairs | {word.removesuffix("s") for word in found if len(word) > 1}
