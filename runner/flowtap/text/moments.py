"""Reading the dates and times of a column, so that they can be put in order."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal

from flowtap.text.values import tidy

if TYPE_CHECKING:
    from dateutil.parser import parserinfo

DateOrder = Literal["dmy", "mdy", "ymd"]
_UNSTATED = datetime(2000, 1, 1)  # a leap year, so that 29 February needs none


def moments_of(texts: Sequence[str], order: DateOrder, language: str) -> list[datetime] | None:
    """None unless all are written alike: "Yesterday" cannot be compared with "9:30", nor "3 May" with "3 May 2020"."""
    from dateutil.parser import parse

    moments, shapes, names = [], set(), _names(language)
    for text in (re.sub(r"(?<=\d)[年月년월] ?", "-", tidy(each)) for each in texts):
        options: dict[str, Any] = {
            "dayfirst": order == "dmy" and not re.match(r"\d{4}", text),
            "yearfirst": order == "ymd",
        }
        try:
            moment, rest = parse(text, names, default=_UNSTATED, fuzzy_with_tokens=True, ignoretz=True, **options)
            other, _ = parse(text, names, default=datetime(2004, 3, 3, 3), fuzzy_with_tokens=True, **options)
        except (ValueError, OverflowError):
            return None
        stated = tuple(getattr(moment, part) == getattr(other, part) for part in ("year", "month", "day", "hour"))
        words = tuple(word for word in re.findall(r"[^\W\d]{3,}", " ".join(rest)))
        shapes.add((stated, words))
        moments.append(moment)
    return moments if len(shapes) == 1 and any(stated[1] or stated[3] for stated, _ in shapes) else None


@lru_cache(maxsize=8)
def _names(language: str) -> "parserinfo":
    """The parser's tables, with the names of months and weekdays in this language."""
    from babel import Locale, UnknownLocaleError
    from dateutil.parser import parserinfo

    try:
        locale = Locale.parse(language.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        return parserinfo()

    def spellings(table: dict[str, dict[str, dict[int, str]]], key: int) -> tuple[str, ...]:
        uses = ((use, width) for use in ("format", "stand-alone") for width in ("wide", "abbreviated"))
        return tuple(table[use][width][key].rstrip(".") for use, width in uses)

    months = [spellings(locale.months, month) for month in range(1, 13)]  # type: ignore[arg-type]
    taken = {name for month in months for name in month}  # "mar" is March and Tuesday in Spanish
    days = [tuple(set(spellings(locale.days, day)) - taken) for day in range(7)]  # type: ignore[arg-type]
    return type("Names", (parserinfo,), {"MONTHS": months, "WEEKDAYS": days})()  # type: ignore[no-any-return]
