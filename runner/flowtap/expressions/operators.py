"""Arithmetic and comparison. Variables are mostly text, so text counts as a number or a date where one is needed."""

import operator
import re
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from dateutil.relativedelta import relativedelta

from flowtap.text.values import is_bare_number, number_of

LONGEST = 100_000  # of any text or list that is made
_LARGEST = Decimal(10) ** 28
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?P<time>[T ]\d\d:\d\d.*)?")
ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}
_ORDER = {"lt": operator.lt, "lteq": operator.le, "gt": operator.gt, "gteq": operator.ge}


def as_number(value: Any) -> Decimal | None:
    """Numbers are decimal, so that 0.1 + 0.2 is 0.3, as it is on a bill."""
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        return Decimal(str(value))
    return number_of(value) if isinstance(value, str) and is_bare_number(value) else None


def as_date(value: Any) -> date | None:
    if isinstance(value, str) and (match := _ISO_DATE.fullmatch(value.strip())):
        return datetime.fromisoformat(match[0]).replace(tzinfo=None) if match["time"] else date.fromisoformat(match[0])
    return value if isinstance(value, date) else None


def as_text(value: Any) -> str:
    data = as_data(value)
    if isinstance(data, list | dict) or data is None:
        raise TypeError(f"{described(value)} is not text")
    return (
        str(data).lower()
        if isinstance(data, bool)
        else format(Decimal(str(data)), "f")
        if type(data) is float
        else str(data)
    )


def as_data(value: Any) -> Any:
    """A value as JSON data."""
    if isinstance(value, float | Decimal):
        return int(value) if value == int(value) else float(value)
    if isinstance(value, date):
        return value.isoformat(timespec="seconds") if isinstance(value, datetime) else value.isoformat()
    if isinstance(value, list | tuple):
        return [as_data(item) for item in value]
    if isinstance(value, dict):
        return {key: as_data(item) for key, item in value.items()}
    if value is None or isinstance(value, str | int):
        return value
    bool(value)  # Jinja's mark for a missing value says here what is missing
    raise TypeError(f"{described(value)} cannot be a result")


def described(value: Any) -> str:
    kinds = {bool: "a truth value", str: "text", date: "a date", relativedelta: "a length of time", dict: "an object"}
    kinds |= {list: "a list", tuple: "a list", int: "a number", float: "a number", Decimal: "a number"}
    kind = next((name for each, name in kinds.items() if isinstance(value, each)), "a function")
    return "an empty value" if value is None else f'the text "{value[:40]}"' if kind == "text" else kind


def calculate(sign: str, left: Any, right: Any) -> Any:
    bool(left), bool(right)
    (a, b), (start, end) = map(as_number, (left, right)), map(as_date, (left, right))
    if a is not None and b is not None:
        if not b and sign in ("/", "//", "%"):
            raise ValueError("it divides by zero")
        if (sign == "**" and abs(b) > 100) or abs(result := ARITHMETIC[sign](a, b)) >= _LARGEST:
            raise ValueError("the number is too large")
        return result
    if sign == "-" and start and end:
        return Decimal((_moment(start) - _moment(end)).total_seconds()) / 86_400
    if isinstance(right, relativedelta) and sign in "+-" and (start or isinstance(left, relativedelta)):
        return ARITHMETIC[sign](start or left, right)
    if isinstance(left, relativedelta) and sign == "+" and end:
        return end + left
    if sign == "+" and type(left) is type(right) and isinstance(left, str | list):
        return bounded(left + right)
    hint = "; add days(n) to a date" if start or end else "; number(text) reads a number out of text, and ~ joins texts"
    raise TypeError(f"{sign} does not work on {described(left)} and {described(right)}{hint}")


def compare(*chain: Any) -> bool:
    """Values with Jinja's names of comparisons between them, as in 1, "lt", 2, "lt", 3."""
    return all(_holds(*chain[start : start + 3]) for start in range(0, len(chain) - 1, 2))


def sort_key(value: Any) -> Any:
    number, day = as_number(value), as_date(value)
    return number if number is not None else _moment(day) if day else value


def bounded(value: Any) -> Any:
    if isinstance(value, str | list | tuple) and len(value) > LONGEST:
        raise ValueError(f"the result is longer than {LONGEST}")
    return value


def _holds(left: Any, name: str, right: Any) -> bool:
    bool(left), bool(right)
    if name in ("in", "notin"):
        if not isinstance(right, str | list | tuple | dict):
            raise TypeError(f"nothing can be in {described(right)}")
        found = as_text(left) in right if isinstance(right, str) else any(_equal(left, item) for item in right)
        return found == (name == "in")
    if name in _ORDER:
        a, b = sort_key(left), sort_key(right)
        if type(a) is not type(b) or not isinstance(a, Decimal | datetime | str):
            raise TypeError(_incomparable(left, right))
        return bool(_ORDER[name](a, b))
    # Were "3 items" simply unequal to 3, `!=` would pass whatever the app showed.
    if None not in (left, right) and len({_kind(each) for each in _alike(left, right)}) > 1:
        raise TypeError(_incomparable(left, right))
    return _equal(left, right) == (name == "eq")


def _equal(left: Any, right: Any) -> bool:
    if isinstance(left, list | tuple) and isinstance(right, list | tuple):
        return len(left) == len(right) and all(map(_equal, left, right))
    a, b = _alike(left, right)
    return _kind(a) == _kind(b) and bool(a == b)


def _alike(left: Any, right: Any) -> tuple[Any, Any]:
    """Two values as one type, where they can be. Two texts stay texts: the code "007" is not "7"."""
    if isinstance(left, str) and isinstance(right, str):
        return left, right
    truths = {"true": True, "false": False}
    a, b = (truths.get(each, sort_key(each)) if isinstance(each, str) else sort_key(each) for each in (left, right))
    return a, b


def _kind(value: Any) -> type:
    return list if isinstance(value, tuple) else str if isinstance(value, str) else type(value)


def _incomparable(left: Any, right: Any) -> str:
    hint = "; read it with number(text) or date(text, format)" if str in (type(left), type(right)) else ""
    return f"{described(left)} cannot be compared with {described(right)}{hint}"


def _moment(day: date) -> datetime:
    return day if isinstance(day, datetime) else datetime(day.year, day.month, day.day)
