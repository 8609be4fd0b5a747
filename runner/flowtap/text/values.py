"""Comparing what a screen says with what a claim says: words, numbers and formats."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any

from flowtap.text.numbers import SIGNS, Number, is_currency_code, numbers_of
from flowtap.text.words import UNSPACED, cleaned, is_name, plain, tokenize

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
_ROUNDED = re.compile(r"[kKM](?![A-Za-z])|[万亿]")  # "1.2k" is neither 1.2 nor exactly 1200
_LETTER = rf"[^\W_{UNSPACED}]"
_DENIAL = re.compile(
    r"(\b(not|no|never|no longer|not yet|cannot)( be| been)? |n't( be| been)? |\bnon-|[未不没无非][有能法]?)$"
)
_LONGEST_DENIAL = 20
# These only ever speak against a screen. Their absence shows nothing.
_ERROR_WORDING = re.compile(
    r"\b(errors?|exception|fail(ed|ure)|went wrong|try again|retry|unable to|could ?n[o']t|can ?not|can't|invalid"
    r"|incorrect|declined|denied|unavailable|timed out|not found|no (internet|connection|network)|oops"
    r"|(has|keeps) stopp(ed|ing)|isn't responding)\b|错误|失败|异常|出错|重试|无法|超时|崩溃|不可用|开小差"
)
_ADDRESS = re.compile(r"[^ ]*(@|[a-z]\.[a-z])[^ ]*")
_BREAK = re.compile(r"[,.;!?] | ?[·•|] ?|[。，；！？]")  # between the statements in one text
_NAMES = re.compile(r"(?<= )(?:\*|\S+@\S+|[A-ZÀ-ÖØ-ÞА-Я]\S*)(?: (?:\*|[A-ZÀ-ÖØ-ÞА-Я]\S*))*")
_QUOTATION = re.compile(r'["«][^"»_]*["»]')
_HIDDEN = re.compile(r"\$\{[^{}]*\}")  # a secret
_SLOT = "_"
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


def contains(text: str, phrase: str) -> bool:
    return any(_occurrences(folded(text), folded(phrase)))


def _occurrences(text: str, phrase: str) -> Iterator[tuple[int, int]]:
    """Where the phrase is not part of a longer word, number or address: "12" is not in "112", "12.50" or "-12"."""
    if not phrase or phrase not in text:
        return
    before = rf"(?<!{_LETTER})" if re.match(_LETTER, phrase) else r"(?<![a-z])" * (phrase[0] in SIGNS)
    after = rf"(?!{_LETTER})" if re.match(_LETTER, phrase[-1]) else ""
    before += r"(?<!\d:)" * phrase[0].isdigit()
    after += r"(?!:\d)" * phrase[-1].isdigit()
    if _ADDRESS.fullmatch(phrase) and phrase[0].isalnum() and phrase[-1].isalnum():
        before, after = rf"{before}(?<!\w[.+_-])", rf"{after}(?![._-]\w)"
    numbers = numbers_of(text) if any(map(str.isdigit, phrase)) else []
    for match in re.finditer(before + re.escape(phrase) + after, text):
        if not any(_cuts(match.span(), number) for number in numbers):
            yield match.span()


def _cuts(span: tuple[int, int], number: Number) -> bool:
    start, end = number.span[0] if number.negative else number.digits_at, number.span[1]
    return span[0] < end and number.digits_at < span[1] and (start < span[0] or span[1] < end)


def reads_as_error(text: str) -> bool:
    return _ERROR_WORDING.search(folded(text)) is not None


def is_denied(text: str, start: int) -> bool:
    """Whether the folded text has "not" or the like right before this position."""
    return _DENIAL.search(text, max(0, start - _LONGEST_DENIAL), start) is not None


def affirms(text: str, phrase: str) -> bool:
    """Whether the text has the phrase and does not deny it, as "Not connected" denies "connected"."""
    text = folded(text)
    return any(not is_denied(text, start) for start, _ in _occurrences(text, folded(phrase)))


def contexts_of(text: str, phrase: str, data: Sequence[str] = ()) -> list[str]:
    """The statement around each occurrence, without its data: "Signed in" has `_ as *` in "Signed in as Ann"."""
    text = tidy(text)
    lower = "".join(character.lower()[0] for character in text)  # of the same length
    found = []
    for start, end in _occurrences(lower, "".join(character.lower()[0] for character in tidy(phrase))):
        before, after = _BREAK.split(text[:start])[-1], _BREAK.split(text[end:])[0]
        after = "" if _BREAK.match(text, end - 1) else after  # the phrase ends its statement itself
        statement = _HIDDEN.sub("*", before).replace(_SLOT, " ") + _SLOT + _HIDDEN.sub("*", after)
        for each in sorted(filter(is_name, map(tidy, data)), key=len, reverse=True):
            statement = re.sub(rf"(?<!{_LETTER}){re.escape(each)}(?!{_LETTER})", "*", statement, flags=re.IGNORECASE)
        found.append(as_context(statement))
    return found


def as_context(statement: str) -> str:
    """The statement with # for numbers and * for names. Capitals before the phrase stay, as they may deny it."""
    before, _, after = _QUOTATION.sub("*", format_of(statement)).partition(_SLOT)
    return re.sub(r"^[^\w#*]+|[^\w#*]+$", "", before + _SLOT + _NAMES.sub("*", after))


def is_same_context(seen: str, recorded: str) -> bool:
    return seen == _SLOT or has_format(seen, as_context(recorded))


def format_of(text: str) -> str:
    """The wording with # for each number."""
    return with_number(tidy(text), "#")


def with_number(text: str, number: str) -> str:
    for each in reversed(numbers_of(text)):
        start = each.span[0] + text.startswith("(", each.span[0])
        text = text[:start] + each.prefix + number + text[each.span[1] :]
    return text


def has_format(text: str, format: str) -> bool:
    """Whether the wording is the same apart from its numbers, and the endings that a count gives its words."""
    seen, wanted = folded(format_of(text)), folded(format)
    if seen == wanted or "#" not in wanted:
        return seen == wanted
    ours, theirs = seen.split(), wanted.split()
    return len(ours) == len(theirs) and all(map(_is_inflected, ours, theirs))


def _is_inflected(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    is_longer = len(short) >= 3 and long.startswith(short) and len(long) - len(short) <= 2
    return one == other or (is_longer and long[len(short) :].isalpha())


def numbers_in(text: str, mark: str = "") -> list[Decimal]:
    return [value for number in numbers_of(tidy(text)) if (value := number.value(mark)) is not None]


def number_of(text: str, mark: str = "") -> Decimal | None:
    """The one number in a value, or its one amount of money. `mark` is the decimal mark, where that is known."""
    text = tidy(text)
    found = numbers_of(text)
    if len(found) > 1:
        found = [number for number in found if number.currency]
    return found[0].value(mark) if len(found) == 1 and not _ROUNDED.match(text, found[0].span[1]) else None


def figures_in(text: str) -> list[str]:
    """Each number of a text as it is written there, with its sign and currency."""
    text = tidy(text)
    return [
        "-" * each.negative
        + each.prefix
        + each.digits
        + f" {each.currency}" * (bool(each.currency) and not each.prefix)
        for each in numbers_of(text)
    ]


def currencies(text: str) -> set[str]:
    return {number.currency for number in numbers_of(tidy(text)) if number.currency}


def unit_of(text: str) -> str:
    """The word after the number, as in "3 MB"."""
    after = re.match(rf" ?(%|[小千公毫].|{_LETTER}+|[{UNSPACED}])", folded(format_of(text).partition("#")[2]))
    return _singular("# " + after[1])[2:] if after and not currencies(text) else ""


def measure_of(text: str) -> str:
    return unit if _MEASURE.fullmatch(unit := unit_of(text)) else ""


def is_bare_number(text: str) -> bool:
    return re.fullmatch(rf"\(?\+?([A-Z]*[{SIGNS}])? ?# ?[{SIGNS}%]?\)?", format_of(text)) is not None


def same_amount(shown: str, wanted: str, mark: str = "") -> bool:
    """Whether two amounts of money are equal, as "$20.00" and "20" are. "$20 off" is no amount, nor is version 1.10."""
    ours, theirs = _money_of(shown), _money_of(wanted)
    return bool(ours) and theirs in ("", ours) and number_of(shown, mark) == number_of(wanted, mark) is not None


def is_written_like(text: str, format: str) -> bool:
    """A plain number may gain a currency. Any other change around it may change what it means."""
    return has_format(text, format) or (format.lstrip("+") == "#" and _money_of(text) is not None)


def _money_of(text: str) -> str | None:
    """The currency of a text that is one amount and nothing else. It is empty for a plain number."""
    if is_bare_number(text):
        return "".join(currencies(text)) if "%" not in text else None
    code = format_of(text).replace("#", "", 1).strip(" +")
    return code if is_currency_code(code) else None


def _singular(format: str) -> str:
    return re.sub(r"(# [a-z]{3,})s\b", r"\1", format)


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
