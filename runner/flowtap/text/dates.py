"""Writing and reading dates in Unicode's patterns, such as "d MMMM y". Babel is imported on first use."""

import re
from datetime import date, datetime
from functools import lru_cache
from typing import TYPE_CHECKING

from flowtap.text.values import folded

if TYPE_CHECKING:
    from babel import Locale

_STYLES = ("short", "medium", "long", "full")


@lru_cache(32)
def locale_named(name: str) -> "Locale":
    """The locale for "de-DE" or "de", or else for its language. No name gives English. Raises ValueError."""
    from babel import Locale, UnknownLocaleError

    name = name.replace("-", "_") or "en_US"
    try:
        return Locale.parse(name)
    except (UnknownLocaleError, ValueError):
        if "_" not in name:
            raise ValueError(f'"{name}" is not a known locale') from None
        return locale_named(name.partition("_")[0])


def written(day: date, pattern: str, locale: str) -> str:
    """Raises ValueError for a pattern that does not fit."""
    from babel.dates import format_date, format_datetime

    if "%" in pattern:
        return day.strftime(pattern)
    try:
        write = format_datetime if isinstance(day, datetime) else format_date
        return write(day, pattern, locale=locale_named(locale))
    except (KeyError, AttributeError, NotImplementedError):
        raise ValueError(f'"{pattern}" is not a format for a date') from None


def read_date(text: str, pattern: str, locale: str, today: date) -> date | None:
    """The one date that a text shows in this pattern. With no year, the nearest to today; with no day, the 1st."""
    expression, months = _reader(pattern, locale)
    found = set()
    for match in expression.finditer(folded(text)):
        parts = match.groupdict()
        month = int(parts["M"]) if parts["M"].isdigit() else months[parts["M"]]
        year = int(parts.get("y") or 0)
        years = [year + 2000 * (len(parts["y"]) == 2)] if "y" in parts else range(today.year - 1, today.year + 2)
        days = [day for each in years if (day := _valid(each, month, int(parts.get("d") or 1)))]
        found |= {_at_time(min(days, key=lambda day: abs(day - today)), parts)} if days else set()
    return found.pop() if len(found) == 1 else None


def _at_time(day: date, parts: dict[str, str]) -> date:
    if "H" not in parts:
        return day
    hour = int(parts["H"]) % 12 + 12 * parts["a"].startswith(("p", "下")) if "a" in parts else int(parts["H"])
    return datetime(day.year, day.month, day.day, hour, int(parts.get("m", 0)), int(parts.get("s", 0)))


def _valid(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


@lru_cache(64)
def _reader(pattern: str, locale: str) -> tuple[re.Pattern[str], dict[str, int]]:
    """The pattern as a regular expression, and the months by name. Babel's own parser reads only digits."""
    from babel.dates import get_date_format, tokenize_pattern

    names = locale_named(locale)
    pattern = get_date_format(pattern, names).pattern if pattern in _STYLES else pattern  # type: ignore[arg-type]
    widths = [each[width] for each in names.months.values() for width in ("wide", "abbreviated")]
    months = {folded(name).rstrip("."): number for each in widths for number, name in each.items()}
    # Apps shorten names in their own ways, as in "Sept." and "March".
    months |= {name[:4]: number for name, number in months.items() if name.isascii() and len(name) > 4}
    named = "|".join(map(re.escape, sorted(months, key=len, reverse=True)))
    pieces, seen = [], []
    for kind, token in tokenize_pattern(pattern):
        if kind == "chars":
            assert isinstance(token, str)
            pieces.append(r"\s*" + r"\s*".join(map(re.escape, folded(token).replace(" ", ""))) + r"\s*")
            continue
        letter, width = {"L": "M", "Y": "y", "h": "H"}.get(token[0], token[0]), int(token[1])
        digits = r"\d\d" if (letter, width) == ("y", 2) else r"\d{4}" if letter == "y" else r"\d\d?"
        if letter == "a" and letter not in seen:
            pieces.append(r"(?P<a>[ap]\.?m\.?|[上下]午)")
        elif letter not in "yMdHms" or letter in seen:
            pieces.append(r"[\w.]+?")
        else:
            pieces.append(rf"(?P<M>{named})\.?" if letter == "M" and width > 2 else f"(?P<{letter}>{digits})")
        pieces.append("(?:st|nd|rd|th|er)?" * (letter == "d"))
        seen.append(letter)
    if "M" not in seen:
        raise ValueError(f'the format "{pattern}" has no month')
    return re.compile(rf"(?<![0-9a-z]){''.join(pieces)}(?![0-9])"), months
