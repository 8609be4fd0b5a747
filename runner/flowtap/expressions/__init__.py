"""The expressions in `${= ...}`. Jinja's sandbox evaluates them, and it is imported only when one is met.

Use them through `Variables.evaluate`, which looks names up and keeps secrets hidden.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Sources:
    """What an expression reads besides variables."""

    now: Callable[[], datetime] = datetime.now  # the device's local time
    locale: str = ""  # the device's, such as "de-DE"
    seed: Callable[[], str] = str  # for `fake`


def names_in(source: str) -> dict[str, bool]:
    """The variables that an expression reads, and whether each must be set. Raises FlowError if it is not valid."""
    from flowtap.expressions.sandbox import compiled

    return dict(compiled(source).variables)


def built_ins_in(source: str) -> frozenset[str]:
    """Which of `today`, `fake` and the functions an expression uses. Raises FlowError if it is not valid."""
    from flowtap.expressions.sandbox import compiled

    return compiled(source).built_ins


def evaluate(source: str, values: Mapping[str, Any], sources: Sources) -> Any:
    """The value as JSON data, with dates in ISO form. Raises FlowError."""
    from flowtap.expressions.sandbox import compiled

    return compiled(source).evaluate(values, sources)
