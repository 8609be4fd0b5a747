"""What is wrong with a file, and where."""

import difflib
import json
from collections.abc import Iterable

from flowtap.errors import FlowError
from flowtap.flow.model import Problem


class InvalidFile(FlowError):
    """A flow, project or batch file cannot be used. It carries every problem found, warnings too."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = in_order(problems)
        super().__init__("\n".join(map(str, self.problems)))


def in_order(problems: Iterable[Problem]) -> tuple[Problem, ...]:
    return tuple(sorted(dict.fromkeys(problems), key=lambda found: (found.at.file, found.at.line, found.at.column)))


def quoted(text: str) -> str:
    """A file's text, made short and harmless to a terminal."""
    return json.dumps(text if len(text) <= 80 else text[:80] + "…", ensure_ascii=not text.isprintable())


def near_match(word: str, known: Iterable[str]) -> str:
    """The end of a message that suggests what was meant, or nothing."""
    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1, cutoff=0.7)
    # Two swapped letters leave too little of a short word for difflib.
    close = close or [name for name in by_lower if sorted(name) == sorted(word.lower())]
    return f"; did you mean {quoted(by_lower[close[0]])}?" if close else ""
