"""Sets quotations and `${name}` placeholders aside, so that nothing inside them can change how a sentence is read."""

import re
from dataclasses import dataclass

LONGEST_SENTENCE = 400  # with each quotation and placeholder counted as one character

# Each piece that is set aside leaves one private-use character behind.
_FIRST_QUOTATION, _FIRST_PLACEHOLDER = 0xF0000, 0x100000
QUOTATION = "[\U000f0000-\U000f01ff]"
PLACEHOLDER = "[\U00100000-\U001001ff]"

_CLOSERS = {'"': '"', "'": "'", "“": "”", "‘": "’", "「": "」", "『": "』", "【": "】", "＂": "＂"}
_APOSTROPHES = "'’"
_TOKEN = rf"\$\$\{{|\$\{{[^{{}}]*\}}|[{''.join(_CLOSERS)}{''.join(_CLOSERS.values())}]|{QUOTATION}|{PLACEHOLDER}"


@dataclass(frozen=True)
class Sentence:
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
    """None if it is too long or its quotation marks do not pair up."""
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
    """Of a script that puts spaces between words: in Chinese a quotation mark touches its neighbours."""
    return character.isalnum() and character < "\u2e80"
