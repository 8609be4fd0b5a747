"""Matches text against the wording tables of every language.

Quotations and `${name}` placeholders are set aside first, so that nothing in them changes how a sentence is read.

A table entry is a regular expression, with these additions:

- A space is a gap between words: a real space, or none where Chinese or a quotation needs none.
- `<tap>` stands for an entry of WORDS.
- `<DIRECTION>` captures one of CHOICES["direction"], and gives its key.
- Any other `<NAME>` captures free text, which the caller must account for.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import TypeVar

from msgspec import Struct

from flowtap.text.phrases import chinese, english

LONGEST_SENTENCE = 400  # with each quotation and placeholder counted as one character

# Each piece that is set aside leaves one private-use character behind.
_FIRST_QUOTATION, _FIRST_PLACEHOLDER = 0xF0000, 0x100000
QUOTATION = "[\U000f0000-\U000f01ff]"
PLACEHOLDER = "[\U00100000-\U001001ff]"

_CLOSERS = {'"': '"', "'": "'", "“": "”", "‘": "’", "「": "」", "『": "』", "【": "】", "＂": "＂"}
_APOSTROPHES = "'’"
_TOKEN = rf"\$\$\{{|\$\{{[^{{}}]*\}}|[{''.join(_CLOSERS)}{''.join(_CLOSERS.values())}]|{QUOTATION}|{PLACEHOLDER}"
T = TypeVar("T")
Slots = dict[str, str]

_LANGUAGES = (chinese, english)
_SET_ASIDE = {"quotation": QUOTATION, "placeholder": PLACEHOLDER}
_IN_A_WORD = r"[-\w./@'À-ÿ]"
_GAP = rf"(?>\s|(?<!{_IN_A_WORD})|(?!{_IN_A_WORD})|(?=\.\s))"
_MOST_PIECES = 24
_MOST_PIECES_IN_A_PART = 4


class Sentence(Struct, frozen=True):
    text: str  # with one character in place of each quotation and placeholder
    originals: dict[int, str]

    def restore(self, part: str) -> str:
        """A part of `text` as it was written."""
        return part.translate(self.originals)

    def literal(self, part: str) -> str:
        """Like `restore`, but a quotation loses its marks."""
        return self.restore(part)[1:-1] if is_quotation(part) else self.restore(part)


def is_quotation(part: str) -> bool:
    return re.fullmatch(QUOTATION, part) is not None


def read(template: str) -> Sentence | None:
    """Set quotations and placeholders aside. None if the text is too long or its marks do not pair up."""
    spans = _spans(template)
    if spans is None or len(spans) > LONGEST_SENTENCE:
        return None
    pieces, originals, done = [], {}, 0
    for number, (start, end) in enumerate(spans):
        code = number + (_FIRST_PLACEHOLDER if template[start] == "$" else _FIRST_QUOTATION)
        originals[code] = template[start:end]
        pieces += [template[done:start], chr(code)]
        done = end
    text = " ".join("".join([*pieces, template[done:]]).split()).rstrip(" .。!！;；")
    return Sentence(text, originals) if len(text) <= LONGEST_SENTENCE else None


def _spans(template: str) -> list[tuple[int, int]] | None:
    spans = []
    opened: int | None = None
    for token in re.finditer(_TOKEN, template):
        mark, (start, end) = token[0], token.span()
        if opened is not None:
            if mark == _CLOSERS[template[opened]] and not (
                mark in _APOSTROPHES and _is_letter(template[end : end + 1])
            ):
                spans.append((opened, end))
                opened = None
        elif mark.startswith("${"):
            spans.append((start, end))
        elif mark == "$${" or (mark in _APOSTROPHES and _is_letter(template[start - 1 : start])):
            continue
        elif mark in _CLOSERS:
            opened = start
        else:
            return None
    return spans if opened is None else None


def _is_letter(character: str) -> bool:
    """Whether this is a letter of a script with spaces. In Chinese, a quotation mark touches its neighbours."""
    return character.isalnum() and character < "\u2e80"


def readings(table: str, text: str) -> Iterator[tuple[str, Slots]]:
    """The meaning and slots of each form in a table that covers the whole text, in the table's order."""
    for language in _LANGUAGES:
        if language is chinese and not re.search("[\u4e00-\u9fff]", text):
            continue
        for meaning, form in language.FORMS[table]:
            if match := _compiled(form).fullmatch(text):
                captured = ((slot, part.strip()) for slot, part in match.groupdict().items() if part)
                yield meaning, {slot: choice(slot, part) or part for slot, part in captured}


def says(words: str, text: str) -> bool:
    """Whether the whole text is one of these WORDS."""
    return _compiled(f"<{words}>").fullmatch(text) is not None


def choice(slot: str, text: str) -> str | None:
    """The key in CHOICES[slot] that has this wording."""
    return next((key for key, wording in _choices(slot).items() if _compiled(wording).fullmatch(text)), None)


def mentions(words: str, text: str) -> bool:
    is_ascii = re.sub(f"{QUOTATION}|{PLACEHOLDER}", "", text).isascii()  # then no other table need be compiled
    wordings = (each.WORDS[words] for each in ((english,) if is_ascii else _LANGUAGES) if words in each.WORDS)
    return any(_compiled(f" ({wording}) ").search(text) for wording in wordings)


def mentioned(slot: str, text: str) -> str | None:
    """The key in CHOICES[slot] whose wording the text has, if it has only one."""
    found = [key for key, wording in _choices(slot).items() if _compiled(f" ({wording}) ").search(text)]
    return found[0] if len(found) == 1 else None


def starts_with(words: str, text: str) -> bool:
    return _compiled(f"<{words}> ").match(text) is not None


def without(words: str, text: str) -> str:
    """The text, less any of these WORDS at its start."""
    return _compiled(f"^(<{words}> )+").sub("", text)


def replaced(words: str, text: str, replacement: str) -> str:
    return _compiled(f" <{words}> ").sub(lambda _: f" {replacement} ", text).strip()


def cuts(words: str, text: str) -> list[tuple[int, int]]:
    """Where these WORDS stand in the text. Several in a row, as in ", and then", count as one."""
    return [match.span() for match in _compiled(f" (<{words}> )+").finditer(text)]


def series(separator: str, text: str, parse: Callable[[str], T | None]) -> list[T] | None:
    """The text as separated parts that all parse. A separator may also lie within a part, as in "Save and Exit"."""
    between = cuts(separator, text)
    if len(between) >= _MOST_PIECES:
        return None
    starts, ends = [0, *(end for _, end in between)], [*(start for start, _ in between), len(text)]

    @cache
    def parts_from(first: int) -> list[T] | None:
        if first == len(starts):
            return []
        for last in range(first, min(first + _MOST_PIECES_IN_A_PART, len(starts))):
            part = parse(text[starts[first] : ends[last]].strip())
            if part is not None and (rest := parts_from(last + 1)) is not None:
                return [part, *rest]
        return None

    return parts_from(0)


@cache
def _choices(slot: str) -> dict[str, str]:
    tables = [language.CHOICES.get(slot, {}) for language in _LANGUAGES]
    return {key: "|".join(table[key] for table in tables if key in table) for table in tables for key in table}


@cache
def _compiled(form: str) -> re.Pattern[str]:
    return re.compile(_expanded(form).replace(" ", _GAP), re.IGNORECASE | re.ASCII)


def _expanded(form: str) -> str:
    def expansion(reference: re.Match[str]) -> str:
        name = reference[1].lower()
        if reference[1].isupper():
            return f"(?P<{name}>{_expanded('|'.join(_choices(name).values())) or '.+?'})"
        wordings = [language.WORDS[name] for language in _LANGUAGES if name in language.WORDS]
        return f"(?:{_expanded('|'.join(wordings))})" if wordings else _SET_ASIDE[name]

    return re.sub(r"(?<!\?P)<([A-Za-z_]+)>", expansion, form)
