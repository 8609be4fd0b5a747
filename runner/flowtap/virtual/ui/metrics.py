"""Estimated text sizes, so that laying out a screen loads no font."""

from __future__ import annotations

from functools import lru_cache
from itertools import accumulate
from unicodedata import east_asian_width

LINE_HEIGHT = 1.35

_ADVANCES = {
    character: advance
    for characters, advance in (
        (" iljI.,:;'|!", 0.26),
        ('ftr()-/"•', 0.37),
        ("mwMW@%", 0.88),
        ("ABCDGHKNOQRUVX&", 0.69),
    )
    for character in characters
}


@lru_cache(maxsize=4096)
def text_width(text: str, size: float) -> float:
    return size * sum(_ADVANCES.get(char) or (1.0 if east_asian_width(char) in "WF" else 0.58) for char in text)


@lru_cache(maxsize=4096)
def wrap(text: str, size: float, width: float) -> tuple[str, ...]:
    lines: list[str] = []
    for paragraph in text.split("\n"):
        line, *words = paragraph.split(" ")
        for word in words:
            if text_width(f"{line} {word}", size) <= width + 2:  # bounds are rounded to whole pixels
                line = f"{line} {word}"
            else:
                lines.append(line)
                line = word
        lines.append(line)
    return tuple(lines)


def position_at(text: str, size: float, x: float) -> int:
    """The gap between characters that is nearest to x."""
    gaps = [0, *accumulate(text_width(character, size) for character in text)]
    return min(range(len(gaps)), key=lambda position: abs(gaps[position] - x))
