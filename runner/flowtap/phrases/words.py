"""How a name is compared with an app's wording and ids."""

import re
import unicodedata

from flowtap.phrases.grammar import cuts, says
from flowtap.screen.wording import split_camel_case, tokenize

_HAN = "\u4e00-\u9fff"


def spelling(text: str) -> str:
    """The text, whatever its case, spacing, width of characters and closing punctuation."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())
    return re.sub(f"(?<=[{_HAN}]) | (?=[{_HAN}])", "", text).rstrip(" .:!。") or text


def without_badge(text: str) -> str:
    """ "Cart" for "Cart (2)" and for "Cart, 2 items"."""
    return next((text[:start] for start, end in cuts("badge", text) if end == len(text)), text)


def keywords(text: str) -> tuple[str, ...]:
    """Its words in the singular, without articles. Numbers keep their signs, points and currency."""
    words = tokenize(spelling(text), keep_symbols=True)
    words = ["%" if says("percent", word) else word for word in words]
    # The last word stays, for the sake of "Plan A".
    return tuple(map(_singular, [*(word for word in words[:-1] if not says("article", word)), *words[-1:]]))


def id_keywords(id: str) -> tuple[str, ...]:
    """`etBillTotal` and `bill_total_field` both give ("bill", "total")."""
    words = keywords(split_camel_case(id))
    return tuple(word for word in words if not says("id_filler", word))


def _singular(word: str) -> str:
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "news")) else word
