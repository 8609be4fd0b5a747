"""Patterns from models and lock files. RE2 matches in linear time and bounded memory, so none can hang a run."""

import re
from functools import lru_cache
from typing import Any


@lru_cache(maxsize=64)
def compiled(pattern: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    options.max_mem = 1 << 20
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        raise ValueError(f"{pattern!r} is not an RE2 pattern") from error


def matches(pattern: str, text: str) -> bool:
    return compiled(pattern).fullmatch(text) is not None


def literal_digits(pattern: str) -> list[str]:
    """The runs of digits that a pattern spells out, apart from its classes and repeat counts."""
    return re.findall(r"\d{2,}", re.sub(r"\[[^\]]*\]|\{[^}]*\}", " ", pattern))
