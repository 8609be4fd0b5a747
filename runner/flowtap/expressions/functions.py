"""The functions that an expression can call. Babel, Faker and PyOTP are imported when they are first used."""

import binascii
import warnings
from collections.abc import Callable, Iterable
from datetime import date, datetime
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property, partial
from typing import Any

from dateutil.relativedelta import relativedelta

from flowtap.expressions import Sources
from flowtap.expressions.operators import LONGEST, as_data, as_date, as_number, as_text, described, sort_key
from flowtap.text.dates import locale_named, read_date, written
from flowtap.text.values import number_of, numbers_in

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_LARGEST_COUNT = 200  # given to Faker, where it may be the number of things to make
_TAKE_ANY_NUMBER = ("random_int", "pyint")


class Functions:
    """Each public method is a function of the same name."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    def number(self, value: Any) -> Decimal:
        number = number_of(value) if isinstance(value, str) else as_number(value)
        if number is None:
            raise ValueError(f"{described(value)} does not hold one number")
        return number

    def numbers(self, text: Any) -> list[Decimal]:
        return numbers_in(as_text(text))

    def text(self, value: Any) -> str:
        return as_text(value)

    def len(self, value: Any) -> int:
        return len(value)

    def abs(self, value: Any) -> Decimal:
        return abs(self.number(value))

    def round(self, value: Any, digits: Any = 0) -> Decimal:
        return self.number(value).quantize(Decimal(10) ** -self._whole(digits), ROUND_HALF_UP)

    def sum(self, values: Iterable[Any]) -> Decimal:
        return sum(map(self.number, _items([values])), Decimal())

    def min(self, *values: Any) -> Any:
        return min(_items(values), key=sort_key)

    def max(self, *values: Any) -> Any:
        return max(_items(values), key=sort_key)

    def sorted(self, values: Any, reverse: bool = False) -> list[Any]:
        return sorted(_items([values]), key=sort_key, reverse=reverse)

    def column(self, rows: Any, name: str) -> list[Any]:
        if missing := [row for row in _items([rows]) if not isinstance(row, dict) or name not in row]:
            raise ValueError(f'{len(missing)} of the rows have no "{name}"')
        return [row[name] for row in rows]

    def replace(self, text: Any, old: str, new: str) -> str:
        if as_text(text).count(old) * len(new) > LONGEST:
            raise ValueError(f"the result is longer than {LONGEST}")
        return as_text(text).replace(old, new)

    def minutes(self, count: Any) -> relativedelta:
        return relativedelta(minutes=self._whole(count))

    def hours(self, count: Any) -> relativedelta:
        return relativedelta(hours=self._whole(count))

    def days(self, count: Any) -> relativedelta:
        return relativedelta(days=self._whole(count))

    def weeks(self, count: Any) -> relativedelta:
        return relativedelta(weeks=self._whole(count))

    def months(self, count: Any) -> relativedelta:
        return relativedelta(months=self._whole(count))

    def years(self, count: Any) -> relativedelta:
        return relativedelta(years=self._whole(count))

    def weekday(self, day: Any) -> int:
        return self._day(day).isoweekday()

    def next_weekday(self, day: Any, name: str) -> date:
        """The first such weekday after the day."""
        if name.lower() not in _WEEKDAYS:
            raise ValueError(f'"{name}" is none of {", ".join(_WEEKDAYS)}')
        return self._day(day) + relativedelta(days=1, weekday=_WEEKDAYS.index(name.lower()))

    def month_start(self, day: Any) -> date:
        return self._day(day) + relativedelta(day=1)

    def month_end(self, day: Any) -> date:
        return self._day(day) + relativedelta(day=31)

    def format(self, value: Any, pattern: str = "", locale: str = "") -> str:
        locale = locale or self._sources.locale
        if day := as_date(value):
            return written(day, pattern or "medium", locale)
        from babel.numbers import format_decimal

        return format_decimal(self.number(value), pattern or None, locale_named(locale))

    def money(self, value: Any, currency: str, locale: str = "") -> str:
        from babel.numbers import format_currency

        return format_currency(self.number(value), currency, locale=locale_named(locale or self._sources.locale))

    def totp(self, secret: Any, digits: Any = 6, seconds: Any = 30) -> str:
        """The present one-time code, by this computer's clock and not the device's."""
        import pyotp

        key = as_text(secret).replace(" ", "")
        try:
            with warnings.catch_warnings(action="ignore"):  # of a short secret, which the app's server chose
                maker = pyotp.parse_uri(key) if key.startswith("otpauth:") else None
                maker = maker or pyotp.TOTP(key, digits=self._whole(digits), interval=self._whole(seconds))
            assert isinstance(maker, pyotp.TOTP) and key
            return maker.now()
        except (binascii.Error, AssertionError):
            raise ValueError("totp needs a secret in base 32, or an otpauth://totp address") from None

    def _whole(self, count: Any) -> int:
        if (number := self.number(count)) != int(number):
            raise ValueError(f"{number} is not a whole number")
        return int(number)

    def _day(self, value: Any) -> date:
        if (day := as_date(value)) is None:
            raise ValueError(f"{described(value)} is not a date; read it with date(text, format)")
        return day

    def date(self, value: Any, *rest: Any) -> date:
        """date(2027, 3, 9), date("2027-03-09") or date("9 March", "d MMMM", "en")."""
        if rest and not isinstance(rest[0], str):
            return date(*map(self._whole, (value, *rest)))
        if not rest:
            return day.date() if isinstance(day := self._day(value), datetime) else day
        locale = rest[1] if rest[1:] else self._sources.locale
        if (read := read_date(as_text(value), rest[0], locale, self._sources.now().date())) is None:
            raise ValueError(f'{described(value)} does not hold one date in the format "{rest[0]}"')
        return read


FUNCTIONS = frozenset(name for name in vars(Functions) if not name.startswith("_"))


class Fake:
    """`fake` in expressions. It exposes only Faker's providers."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    def provider(self, name: str) -> Callable[..., Any]:
        method = next((getattr(each, name) for each in self._faker.providers if hasattr(each, name)), None)
        if name.startswith("_") or not callable(method) or name == "generator":
            raise ValueError(f"Faker has no provider called {name}")
        return partial(self._make, name, method)

    def _make(self, name: str, method: Callable[..., Any], *given: Any, **named: Any) -> Any:
        given, named = as_data(given), as_data(named)
        counts = [each for each in (*given, *named.values()) if isinstance(each, int | float)]
        counts += [each for part in (*given, *named.values()) if isinstance(part, list) for each in part]
        if name not in _TAKE_ANY_NUMBER and any(
            type(each) in (int, float, list) and not _is_small(each) for each in counts
        ):
            raise ValueError(f"fake.{name} takes numbers up to {_LARGEST_COUNT}; fake.random_int takes any")
        return method(*given, **named)

    @cached_property
    def _faker(self) -> Any:
        from faker import Faker
        from faker.config import AVAILABLE_LOCALES

        locale = self._sources.locale.replace("-", "_")
        faker = Faker(locale if locale in AVAILABLE_LOCALES else "en_US")
        faker.seed_instance(self._sources.seed())
        return faker


def _is_small(count: Any) -> bool:
    return not isinstance(count, list) and abs(count) <= _LARGEST_COUNT


def _items(values: Any) -> list[Any]:
    """The values of f(a, b), or the items of f(list)."""
    if len(values) == 1 and not isinstance(values[0], list | tuple):
        raise TypeError(f"{described(values[0])} is not a list")
    return list(values[0] if len(values) == 1 else values)
