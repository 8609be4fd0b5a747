"""Finding the numbers in a text, each with its sign and currency, however its locale writes it."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

from msgspec import Struct

SIGNS = "$€£¥₹₩₽₺₫元"
DIGITS = r"\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*"
# A dash is a sign only where it does not join two things, as it does in "A-12", "3-5" and "Lamp - $5".
_MINUS = r"(?:(?<![0-9A-Za-z])[-−]|(?:^|(?<=: ))[-−] )"
_CURRENCY = rf"(?:(?<![A-Za-z])[A-Z]{{1,3}}(?=[$¥£]))?[{SIGNS}]"
_NUMBER = re.compile(rf"(?P<sign>{_MINUS})?(?P<before>{_CURRENCY} ?)?(?P<inner>{_MINUS})?(?P<digits>{DIGITS})")
_CURRENCY_AFTER = re.compile(rf" ?([{SIGNS}])(?! ?\d)")
_PLAIN = re.compile(r"\d+(\.\d{1,2})?|0\.\d+")
_CONVENTIONS = {".": ("en_US", "en_IN"), ",": ("de_DE",)}  # locales that stand for all with this decimal mark


class Number(Struct, frozen=True):
    span: tuple[int, int]  # with its sign, and any currency before it
    digits_at: int
    digits: str
    prefix: str  # the currency before it, as written
    currency: str
    negative: bool

    def value(self, mark: str = "") -> Decimal | None:
        """None for a date or a version. `mark` is the screen's decimal mark, without which "1.250" is a guess."""
        readings = _readings(self.digits)
        if self.currency and not self.prefix and "." in self.digits:
            mark = ","  # as everywhere that writes "1.250 €"
        found = readings.get(mark or ".", next(iter(readings.values()), None))
        return -found if found and self.negative else found


def numbers_of(text: str) -> list[Number]:
    """The numbers in a tidied text."""
    found = []
    for match in _NUMBER.finditer(text):
        after, prefix = _CURRENCY_AFTER.match(text, match.end()), match["before"] or ""
        currency, span = prefix.strip() or (after[1] if after else ""), match.span()
        is_debit = bool(currency) and (text[: span[0]], text[(after or match).end() :]) == ("(", ")")
        span = (0, span[1]) if is_debit else span
        negative = bool(match["sign"] or match["inner"]) or is_debit
        found.append(Number(span, match.start("digits"), match["digits"], prefix, currency, negative))
    return found


def is_ambiguous(text: str) -> bool:
    """Whether a number in the text depends on the decimal mark, as 1.250 does."""
    return any(len(set(_readings(number.digits).values())) > 1 for number in numbers_of(text))


def decimal_mark(texts: Iterable[str], locale: str = "") -> str:
    """The decimal mark that these texts' amounts agree on, or else the locale's. Empty if neither tells."""
    amounts = (number for text in texts for number in numbers_of(text) if number.currency)
    marks = {next(iter(readings)) for number in amounts if len(readings := _readings(number.digits)) == 1}
    if len(marks) == 1 or not locale:
        return marks.pop() if len(marks) == 1 else ""
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    try:
        return get_decimal_symbol(Locale.parse(locale.replace("-", "_")))
    except (ValueError, UnknownLocaleError):
        return ""


def is_currency_code(word: str) -> bool:
    if not re.fullmatch("[A-Z]{3}", word):
        return False
    from babel.core import get_global

    return word in get_global("all_currencies")


@lru_cache(maxsize=4096)
def _readings(digits: str) -> dict[str, Decimal]:
    """What the digits mean under each decimal mark that allows them."""
    if _PLAIN.fullmatch(digits):
        return dict.fromkeys("." if "." in digits else ".,", Decimal(digits))
    from babel.numbers import NumberFormatError, parse_decimal

    readings = {}
    for mark, locales in _CONVENTIONS.items():
        for locale in locales:
            try:
                readings[mark] = parse_decimal(re.sub("[ ']", "", digits), locale, strict=True)
            except NumberFormatError:
                continue
    return readings
