"""Finding a value again in text, once case, separators and escapes are ignored."""

import base64
import html
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from flowtap.text.values import format_of
from flowtap.text.words import UNSPACED

_SEPARATORS = frozenset("-_.,:;/\\|+·•∙−'\"`‘’“”()[]")
_START = 4  # characters by which spellings are indexed; a shorter value keeps its separators
_SHORTEST_CUT = 6
_SHORTEST_LINE = 16
_SHORTEST_ENCODED = 8
_MOST_LAYERS = 3  # of escapes, as for JSON inside a URL inside a page
_ELLIPSIS = re.compile(r" ?(…|\.\.\.)")
_PRICE_OR_TIME = re.compile(r"[$€£¥₹₩] ?\d[\d.,]*|(?<![\d.,])\d[\d.,]{0,15} ?[€元%]|(?<![\d:])[0-2]?\d:[0-5]\d(?!:?\d)")


class Echo(NamedTuple):
    start: int
    end: int
    value: str


class _Folding(dict[int, str]):
    """A table for `str.translate` that ignores case, width and the script of digits."""

    def __init__(self, keep_separators: bool) -> None:
        self._keep = keep_separators

    def __missing__(self, code: int) -> str:
        letters = "…" if chr(code) == "…" else unicodedata.normalize("NFKD", chr(code)).upper().casefold()
        kept = (each for each in letters.replace("\u0307", "") if self._keep or not _is_separator(each))
        self[code] = "".join(str(unicodedata.decimal(each, each)) for each in kept)
        return self[code]


_BARE, _WHOLE = _Folding(keep_separators=False), _Folding(keep_separators=True)


def bare(text: str) -> str:
    """The text without its case and separators."""
    return text.translate(_BARE)


def is_common_word(value: str) -> bool:
    """Whether an app may well have this value among its own words."""
    return bare(value).isalpha() and len(bare(value)) < 10


class _Spelling(Struct, frozen=True):
    value: str
    text: str
    folded: str
    encoded: bool = False


class EchoFinder:
    """Finds any of many values. One thread may add while others search."""

    def __init__(self) -> None:
        self._long: dict[str, list[_Spelling]] = {}
        self._short: list[_Spelling] = []

    def add(self, value: str, shown_as: str | None = None) -> None:
        """Look for a value, or for another text that stands for it."""
        plain = [shown_as] if shown_as else _plain_spellings(value)
        encoded = [] if shown_as else _encodings(value)
        for text in dict.fromkeys([*plain, *encoded]):
            if len(folded := bare(text)) >= _START:
                self._long.setdefault(folded[:_START], []).append(_Spelling(value, text, folded, text in encoded))
            elif folded := text.strip().translate(_WHOLE):
                self._short.append(_Spelling(value, text.strip(), folded))

    def find(self, text: str) -> list[Echo]:
        """Every echo, leftmost and then longest first. They may overlap."""
        found: set[Echo] = set()
        for reading in _readings(text):
            loose, strict = _Search(reading, _BARE), _Search(reading, _WHOLE)
            starts = {loose.folded[at : at + _START] for at in range(len(loose.folded))}
            found.update(echo for start in starts for each in self._long.get(start, ()) for echo in loose.echoes(each))
            found.update(echo for each in self._short for echo in strict.echoes(each))
        # Of two values that differ only in spelling, the one that is written here comes first.
        return sorted(found, key=lambda echo: (echo.start, -echo.end, text[echo.start : echo.end] != echo.value, echo))


def _plain_spellings(value: str) -> list[str]:
    decoded = [each.text for each in _readings(value) if len(bare(each.text)) >= _SHORTEST_CUT]
    lines = [line for line in value.splitlines() if len(bare(line)) >= _SHORTEST_LINE]
    spaced = [gap.join(value) for gap in " \n"] if len(value) == _START - 1 == len(bare(value)) else []
    # The format that a recording keeps of a text has all its letters.
    pattern = [format_of(value)] if sum(map(str.isalpha, value)) >= _SHORTEST_CUT else []
    return [value, *decoded, *lines, *spaced, *pattern]


def _encodings(value: str) -> list[str]:
    """The value in hex, and in Base64 at each of the three places where it can begin within longer data."""
    data = value.encode(errors="replace")
    if len(data) < _SHORTEST_ENCODED:
        return []
    shifted = (base64.b64encode(bytes(n) + data)[(0, 2, 3)[n] : (n + len(data)) * 4 // 3] for n in range(3))
    return [data.hex(), *(each.decode() for each in shifted)]


class _Reading(NamedTuple):
    text: str
    origins: Sequence[int]  # where each character, and the end, is in the original


class _Search(Struct, dict=True):
    reading: _Reading
    folding: _Folding

    @cached_property
    def folded(self) -> str:
        return self.reading.text.translate(self.folding)

    @cached_property
    def _places(self) -> list[int]:
        return [at for at, character in enumerate(self.reading.text) for _ in self.folding[ord(character)]]

    def echoes(self, spelling: _Spelling) -> Iterator[Echo]:
        (text, origins), wanted, at = self.reading, spelling.folded, -1
        while (at := self.folded.find(wanted[:_SHORTEST_CUT], at + 1)) >= 0:
            length = next((n for n, each in enumerate(wanted) if not self.folded.startswith(each, at + n)), len(wanted))
            start, end = self._places[at], self._places[at + length - 1] + 1
            if length == len(wanted) or _ELLIPSIS.match(text, end):
                start, end = _widened(text, start, end, spelling.text)
                if spelling.encoded or _stands_for(spelling, text, start, end):
                    yield Echo(origins[start], origins[end], spelling.value)


def _widened(text: str, start: int, end: int, value: str) -> tuple[int, int]:
    """The span with the separators that the value itself begins or ends with."""
    own = [at for at, character in enumerate(value) if bare(character)]
    if len(bare(value)) < _START:
        return start, end
    before, after = value[: own[0]], value[own[-1] + 1 :]
    return start - len(before) * text.endswith(before, 0, start), end + len(after) * text.startswith(after, end)


def _stands_for(spelling: _Spelling, text: str, start: int, end: int) -> bool:
    """Whether a match is the value, and not a chance part of a longer word or number, a price or a time."""
    folded, exact = spelling.folded, text[start:end] == spelling.text
    unmistakable = 10 if folded.isdigit() else (8 if exact else 10) if folded.isalpha() else 6
    if len(folded) >= unmistakable:
        return True
    if folded.isdigit() and not exact:
        figures = _PRICE_OR_TIME.finditer(text, max(0, start - 20), end + 20)
        if any(figure.start() <= start and end <= figure.end() for figure in figures):
            return False
    short = len(folded) < _START
    if folded.isdigit() and not short:
        start = len(text[:start].rstrip("0"))  # a code that was read as a number has lost its leading zeros
    return not any(0 < at < len(text) and _runs_on(text[at - 1], text[at], short) for at in (start, end))


def _runs_on(left: str, right: str, short: bool) -> bool:
    if not (left + right).isalnum() or re.search(f"[{UNSPACED}]", left + right):
        return False
    return short or (left.isdigit() == right.isdigit() and not (left.islower() and right.isupper()))


def _is_separator(character: str) -> bool:
    return character in _SEPARATORS or unicodedata.category(character) in ("Zs", "Zl", "Zp", "Cc", "Cf", "Pd")


def _utf8(mark: str) -> str:
    """The pattern of one character whose bytes are each written as this mark and two hex digits."""
    more = f"(?:{mark}[89ab][0-9a-f])"
    return f"{mark}(?:[cd][0-9a-f]{more}|e[0-9a-f]{more}{{2}}|f[0-7]{more}{{3}}|[0-9a-f]{{2}})"


def _from_bytes(escape: str) -> str:
    data = bytes.fromhex(re.sub(r"%|\\x", "", escape.lower()))
    return data.decode(errors="ignore") or data.decode("latin-1")


def _from_backslash(escape: str) -> str:
    if len(escape) == 2:
        return {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}.get(escape[1], escape[1])
    if escape[1] in "xX":
        return _from_bytes(escape)
    units = "".join(chr(min(int(code, 16), 0x10FFFF)) for code in re.findall("[0-9a-f]+", escape.lower()))
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


_CODE_POINT = r"\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\(?-i:U)[0-9a-f]{8}|\\u[0-9a-f]{4}|\\u\{[0-9a-f]{1,6}\}"
_ESCAPES: tuple[tuple[re.Pattern[str], Callable[[str], str]], ...] = (
    (re.compile("|".join([_CODE_POINT, _utf8(r"\\x"), r"\\."]), re.IGNORECASE | re.ASCII), _from_backslash),
    (re.compile(_utf8("%"), re.IGNORECASE | re.ASCII), _from_bytes),
    (re.compile(r"&#?\w{1,32};"), html.unescape),
)


def _readings(text: str) -> list[_Reading]:
    """The text, and what it becomes as each kind of escape is undone. A value may itself look like an escape."""
    known = {text: _Reading(text, range(len(text) + 1))}
    latest = list(known.values())
    for _ in range(_MOST_LAYERS):
        decoded = [_decoded(each, *escape) for each in latest for escape in _ESCAPES if escape[0].search(each.text)]
        latest = [each for each in decoded if known.setdefault(each.text, each) is each]
    return list(known.values())


def _decoded(reading: _Reading, pattern: re.Pattern[str], decode: Callable[[str], str]) -> _Reading:
    pieces: list[str] = []
    origins: list[int] = []
    done = 0
    for match in pattern.finditer(reading.text):
        pieces += [reading.text[done : match.start()], plain := decode(match[0])]
        origins += [*reading.origins[done : match.start()], *[reading.origins[match.start()]] * len(plain)]
        done = match.end()
    return _Reading("".join([*pieces, reading.text[done:]]), [*origins, *reading.origins[done:]])
