"""Cleaning a screen's text, splitting it into words, and telling names from changing data."""

import re
import unicodedata
from functools import lru_cache

CLOCK = re.compile(r"\b\d{1,2}:\d\d(?::\d\d)?(?:\.\d{1,3})?(?: ?[AaPp][Mm]\b)?")

# Controls, direction and zero-width marks, and the private characters of icon fonts. Joiners belong to their words.
_UNSEEN = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069"
    "\ud800-\uf8ff\ufeff\ufffc\U000e0000-\U0010ffff]"
)
_LOOKALIKES = str.maketrans("‘’ʼ“”", "'''\"\"") | dict.fromkeys((*range(0x2010, 0x2016), 0x2043, 0x2212), "-")
IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"  # Japanese and Chinese
UNSPACED = f"\u0e00-\u0e7f{IDEOGRAPHS}\uac00-\ud7af"  # and Thai and Korean, where words also run on
_FIRST_IDEOGRAPH = "\u3040"
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NUMBER = r"\d[\d.,]{0,15}"
_DATA = re.compile(
    rf"[$€£¥￥₹₩] ?{_NUMBER}|{CLOCK.pattern}|[(（]\d{{1,6}}\+?[)）]|\b\d{{1,4}}[/-]\d\d?[/-]\d{{1,4}}\b"
    rf"|(?<![\d.,]){_NUMBER} ?(?:[%€元件条]|(?:km|items?|results?|unread|new|left|reviews?|in stock)\b"
    r"|(?:s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|weeks?|months?|years?) ago\b|分钟前|小时前|天前)",
    re.IGNORECASE,
)
_FIGURE = re.compile(
    r"\d ?(?:[dhmsy°]|ft|mi|min|kg|[kmg]b|am|pm)\b|\d[年月日]|^[ap]m$"
    r"|\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?|(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat|sun)\b",
    re.IGNORECASE,
)


def cleaned(text: str) -> str:
    return " ".join(_UNSEEN.sub("", text).split())


def plain(text: str) -> str:
    """The text as a keyboard would type it. Android writes "Wi-Fi" with a hyphen that only looks like ASCII's."""
    return unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)


def tokenize(text: str, *, by_character: str = "", keep_symbols: bool = False) -> list[str]:
    """Split text into words. Each character in the ranges `by_character` is a word of its own.

    With `keep_symbols`, "$12.50", "20%" and "C++" stay whole.
    """
    letters = rf"[^\W_{by_character}]+"
    pattern = rf"(?<!\w)[-+$€£¥]?\d+(?:[.,:]\d+)*%?|{letters}[+#]*|%" if keep_symbols else letters
    return re.findall(f"{pattern}|[{by_character}]" if by_character else pattern, text)


def words_of(text: str) -> list[str]:
    """The words of a label, for comparing it with another label."""
    return tokenize(text.casefold(), by_character=IDEOGRAPHS)


def split_camel_case(id: str) -> str:
    return _HUMP.sub(" ", id)


def id_words(id: str) -> list[str]:
    return words_of(split_camel_case(id))


def without_data(text: str) -> str:
    """Drops prices, times, dates and counts. Other numbers name things: "Item 12", "Phone 64 GB"."""
    return _DATA.sub(" ", text)


@lru_cache(maxsize=1024)
def is_name(text: str) -> bool:
    """More than a figure, a date, a symbol or an avatar's initial."""
    if any(map(str.isdigit, text)) or len(text) == 2:
        text = _FIGURE.sub(" ", without_data(text[:200]))
    letters = [character for character in text[:200] if character.isalpha()]
    return len(letters) > 1 or (len(letters) == 1 and letters[0] >= _FIRST_IDEOGRAPH)
