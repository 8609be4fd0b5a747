"""Comparing what a screen says with what a claim says: words, numbers and formats."""

import operator
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from flowtap.text.words import UNSPACED, cleaned, plain, tokenize

OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

_FIELD_SEPARATORS = frozenset(" \u00a0\u202f-()/.,:+$€£¥")
_GROUPED_DIGITS = re.compile(r"\(?\d[\d ()-]*")
_CURRENCY = "$€£¥₹₩₽₺₫元"
# A dash is a sign only where it does not join two things, as it does in "A-12" and "3-5".
_SIGN = r"(?<![0-9A-Za-z])[-−]"
DIGITS = r"\d{1,3}(?: \d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*"
_NUMBER = re.compile(rf"(?P<sign>{_SIGN})?(?P<before>[{_CURRENCY}] ?)?(?P<inner>{_SIGN})?(?P<digits>{DIGITS})")
_CURRENCY_AFTER = re.compile(rf" ?([{_CURRENCY}])(?! ?\d)")
_ROUNDED = re.compile(r"[kKM](?![A-Za-z])|[万亿]")  # "1.2k" is neither 1.2 nor exactly 1200
_LETTER = rf"[^\W_{UNSPACED}]"
_DENIAL = re.compile(
    r"(\b(not|no|never|no longer|not yet|cannot)( be| been)? |n't( be| been)? |\bnon-|[未不没无非][有能法]?)$"
)
_LONGEST_DENIAL = 20
# Units that change what a number means, as "items" or "results" do not.
_MEASURE = re.compile(
    r"%|[kmgt]?b|[km]?g|lbs?|oz|[kcm]?m|mi|mile|ft|m?l|m?s|sec|second|min|minute|h|hrs?|hour|day|week|month|year"
    r"|usd|eur|gbp|cny|rmb|jpy|inr|[克斤米秒分天周月年]|小时|千[克米]|公[斤里]|毫[升米克]"
)


def tidy(text: str) -> str:
    return cleaned(plain(text))


def folded(text: str) -> str:
    """The text tidied and case-folded. Some labels are capitalised only when they are drawn."""
    return tidy(text).casefold()


def words(text: str) -> list[str]:
    return tokenize(folded(text), by_character=UNSPACED)


def whole(phrase: str) -> str:
    """The pattern of a phrase that is not part of a longer word or number: "12" is not in "112" or "12.50"."""
    before = rf"(?<!{_LETTER})" if re.match(_LETTER, phrase) else ""
    after = rf"(?!{_LETTER})" if re.match(_LETTER, phrase[-1]) else ""
    if re.match(rf"[{_CURRENCY}]?\d", phrase):
        before += rf"(?<!\d[.,:])(?<!{_SIGN})(?<!{_SIGN}[{_CURRENCY}])"
    if phrase[-1].isdigit():
        after += r"(?![.,:]\d)"
    return before + re.escape(phrase) + after


def contains(text: str, phrase: str) -> bool:
    text, phrase = folded(text), folded(phrase)
    return bool(phrase) and phrase in text and re.search(whole(phrase), text) is not None


def is_denied(text: str, start: int) -> bool:
    """Whether the folded text has "not" or the like right before this position."""
    return _DENIAL.search(text, max(0, start - _LONGEST_DENIAL), start) is not None


def affirms(text: str, phrase: str) -> bool:
    """Whether the text has the phrase and does not deny it, as "Not connected" denies "connected"."""
    text, phrase = folded(text), folded(phrase)
    return bool(phrase) and any(not is_denied(text, match.start()) for match in re.finditer(whole(phrase), text))


def format_of(text: str) -> str:
    """The wording with # for each number."""
    return with_number(tidy(text), "#")


def with_number(text: str, number: str) -> str:
    return _NUMBER.sub(lambda match: (match["before"] or "") + number, text)


def has_format(text: str, format: str) -> bool:
    return _singular(folded(format_of(text))) == _singular(folded(format))


def numbers_in(text: str) -> list[Decimal]:
    return [number for match in _NUMBER.finditer(tidy(text)) if (number := _parsed(match)) is not None]


def number_of(text: str) -> Decimal | None:
    """The one number in a value, or its one amount of money."""
    text = tidy(text)
    found = list(_NUMBER.finditer(text))
    if len(found) > 1:
        found = [match for match in found if _currency(match)]
    return _parsed(found[0]) if len(found) == 1 and not _ROUNDED.match(text, found[0].end()) else None


def currencies(text: str) -> set[str]:
    return {sign for match in _NUMBER.finditer(tidy(text)) if (sign := _currency(match))}


def unit_of(text: str) -> str:
    """The word after the number, as in "3 MB"."""
    after = re.match(rf" ?(%|[小千公毫].|{_LETTER}+|[{UNSPACED}])", folded(format_of(text).partition("#")[2]))
    return _singular("# " + after[1])[2:] if after and not currencies(text) else ""


def measure_of(text: str) -> str:
    return unit if _MEASURE.fullmatch(unit := unit_of(text)) else ""


def in_units_of(shown: str, number: str) -> str:
    """A plain number in the units that are shown: "5" as "$5" or "5 kg", so that "€5" will not do."""
    if format_of(number) != "#" or number_of(shown) is None:
        return number
    if len(signs := currencies(shown)) == 1:
        return f"{number} 元" if "元" in signs else signs.pop() + number
    return f"{number} {measure_of(shown)}".replace(" %", "%").strip()


def is_bare_number(text: str) -> bool:
    return re.fullmatch(rf"[{_CURRENCY}]? ?# ?[{_CURRENCY}%]?", format_of(text)) is not None


def same_amount(shown: str, wanted: str) -> bool:
    """Whether two amounts of money are equal, as "$20.00" and "20" are. Version 1.10 is not 1.1."""
    return (
        is_bare_number(wanted)
        and len(currencies(shown) | currencies(wanted)) == len(currencies(shown)) == 1
        and number_of(shown) == number_of(wanted) is not None
    )


def _singular(format: str) -> str:
    return re.sub(r"(# [a-z]{3,})s\b", r"\1", format)


def _currency(match: re.Match[str]) -> str:
    after = _CURRENCY_AFTER.match(match.string, match.end())
    return (match["before"] or (after[1] if after else "")).strip()


def _parsed(match: re.Match[str]) -> Decimal | None:
    digits = match["digits"].replace(" ", "")
    if re.fullmatch(r"(?!0)\d{1,3}(,\d{2})*(,\d{3})+(\.\d+)?", digits):
        digits = digits.replace(",", "")
    elif re.fullmatch(r"\d{1,3}(\.\d{3})+,\d+|\d+,\d+", digits):
        digits = digits.replace(".", "").replace(",", ".")
    elif not re.fullmatch(r"\d+(\.\d+)?", digits):
        return None  # a date or a version
    return Decimal(("-" if match["sign"] or match["inner"] else "") + digits)


def is_formatted(seen: str, text: str) -> bool:
    """Whether `seen` is the text with separators added, as in a card field, and no digit, sign or point lost."""
    if not any(character.isdigit() for character in text):
        return False
    if _GROUPED_DIGITS.fullmatch(text):
        text = "".join(filter(str.isdigit, text))
    if seen.startswith("-") != text.startswith("-"):
        return False
    matched = 0
    for character in seen:
        if text[matched : matched + 1] == character:
            matched += 1
        elif character not in _FIELD_SEPARATORS:
            return False
    return matched == len(text)
