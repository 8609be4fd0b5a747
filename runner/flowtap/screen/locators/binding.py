"""Requiring a target to keep the words and numbers that its step quotes."""

import re

from msgspec.structs import replace

from flowtap.screen.locators.target import Target
from flowtap.text.similarity import verbs_in
from flowtap.text.words import UNSPACED, id_words, plain, tokenize, words_of

_LONGEST_FILLER = 3
_QUOTATION = re.compile(
    r'"([^"]+)"|“([^”]+)”|[「『]([^」』]+)[」』]|„([^“]+)“|«([^»]+)»|(?<!\w)[\'‘]([^\'’]+)[\'’](?!\w)'
)


def bound_to(step: str, target: Target) -> Target:
    """The target, with those of the step's quotations and numbers that its recorded wording has."""
    quotations = [match[match.lastindex or 0].strip() for match in _QUOTATION.finditer(step)]
    numbers = [word for word in _words(step) if any(map(str.isdigit, word))]
    names = (*(target.texts if target.role != "field" else ()), *target.row)  # a filled field may lose its hint
    required = [each for each in (*quotations, *numbers) if any(says(name, each) for name in names)]
    # "Choose another city" means the city_picker in the header, whichever city it shows today.
    said = {word for word in words_of(step) if len(word) > _LONGEST_FILLER}
    is_unnamed = not any(said & set(words_of(text)) or verbs_in(text) for text in target.texts)
    by_purpose = target.area.startswith("top") and is_unnamed and bool(said & set(id_words(target.id)))
    return replace(target, required=tuple(dict.fromkeys(required)), by_purpose=by_purpose and bool(target.texts))


def says(text: str, phrase: str) -> bool:
    """Whether the text has the phrase as whole words. A bare number is also found after a currency sign."""
    wanted, words = _words(phrase), _words(text)
    if not wanted:
        return phrase in text
    readings = (words, [word.strip("$€£¥%") for word in words])
    return any(each[at : at + len(wanted)] == wanted for each in readings for at in range(len(each)))


def _words(text: str) -> list[str]:
    return tokenize(plain(text).casefold(), by_character=UNSPACED, keep_symbols=True)
