"""What a chat window, a web page or an input method leaves in YAML. The parser's own errors would not name it."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from flowtap.flow.model import Position, Problem

_FENCE = re.compile(r"\s*(```)")
# Only where YAML looks for a space or a colon. Within a text, these are the user's own characters.
_LOOKALIKE = re.compile(r"[ -]*(?:[A-Za-z_]\w*:?)??((?<!\w)[\xa0\u2000-\u200b\u202f\u3000]|(?<=[A-Za-z])：)", re.ASCII)
_CURLY_QUOTED = re.compile("“[^“”]*”|‘[^‘’]*’")


def stray_marks(path: Path, lines: Sequence[str], within_text: Collection[int]) -> Iterator[Problem]:
    """`within_text` has the numbers of the lines that continue a text."""
    for number, line in enumerate(lines, 1):
        if number not in within_text and (found := _FENCE.match(line) or _LOOKALIKE.match(line)):
            yield Problem(Position(path, number, found.start(1) + 1), _advice(found[1]))


def curly_quotes(at: Position, unquoted: str) -> Iterator[Problem]:
    if _CURLY_QUOTED.fullmatch(unquoted):
        yield Problem(at, "curly quotes stay in the text; only straight ones are YAML's", warning=True)


def _advice(mark: str) -> str:
    if mark == "```":
        return "a Markdown fence is no YAML; remove the lines with ```"
    plain = "a plain colon and a space" if mark == "：" else "a plain space"
    name = unicodedata.name(mark).lower()
    return f"{'an' if name[0] in 'ei' else 'a'} {name} (U+{ord(mark):04X}) stands where YAML needs {plain}"
