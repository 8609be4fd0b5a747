"""Wording that every output shares, and making other people's text safe to print."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from flowtap.results import Status, Usage

STATUS_WORDS: dict[Status, str] = {
    "passed": "passed",
    "failed": "failed",
    "unsure": "could not tell",
    "interrupted": "interrupted",
    "skipped": "not run",
}

# Controls, what reorders or breaks a line, and what XML cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str, *, keep: str = "") -> str:
    """Replace unprintable characters, but for those in `keep`, by escapes such as \\x1b."""
    return _UNPRINTABLE.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text)


def encodable(text: str, encoding: str | None) -> str:
    """Escape the characters that a stream's encoding lacks."""
    return text.encode(encoding or "utf-8", "backslashreplace").decode(encoding or "utf-8")


def write(stream: TextIO, text: str) -> None:
    """Write to a stream. A closed pipe or a full disk neither ends the command nor changes its exit code."""
    try:
        stream.write(encodable(text, stream.encoding))
        stream.flush()
    except OSError:
        # Python flushes what is left as it exits, and would exit with 120 if that failed too.
        with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())


def clipped(text: str, most: int = 300) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(ms: int) -> str:
    if ms < 1000:
        return f"{ms} ms"
    minutes, seconds = divmod(round(ms / 1000), 60)
    return f"{minutes} min {seconds} s" if minutes else f"{ms / 1000:.1f} s"


def spending(usage: Usage) -> str:
    return f"{counted(usage.calls, 'model call')}, {counted(usage.tokens, 'token')}"


def relative(file: str | Path, base: Path | None = None) -> str:
    """The path relative to `base`, or to the working directory, if it lies inside."""
    path, base = Path(file), base or Path.cwd()
    return (path.relative_to(base) if path.is_relative_to(base) else path).as_posix()
