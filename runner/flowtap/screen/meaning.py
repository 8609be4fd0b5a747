"""Whether a reworded label can still be the same control. Spelling distance cannot say: compare Follow and Unfollow."""

import re
from enum import IntEnum
from functools import cache, lru_cache
from itertools import dropwhile

from flowtap.screen import synonyms
from flowtap.screen.wording import id_words, without_data, words_of

_LONGEST_PHRASE = 4  # words
_LONGEST_COMPARED = 300  # characters
_SHORTEST_STEM = 3
_SIGN = re.compile(r"[+−]|(?<!\w)-(?=\d)|(?<=\w)#")
_EDIT_TEXT = re.compile("edit_?text", re.IGNORECASE)  # a class of field, where "edit" is no deed
_GRADE = re.compile(r"(?<=\w )[AS]\b(?! \w)")  # in "Plan A" the letter is no filler

Sense = tuple[str, ...]


class Likeness(IntEnum):
    OPPOSED = 0  # another deed, a reversal or another number: never the same control
    UNRELATED = 1
    OVERLAPPING = 2  # one says all that the other does, and more
    EQUIVALENT = 3  # synonyms and filler words aside
    UPDATED = 4  # the same words, with another price, time or count
    SAME = 5


def likeness(old: str, new: str) -> Likeness:
    if old.casefold() == new.casefold():
        return Likeness.SAME
    if max(len(old), len(new)) > _LONGEST_COMPARED:
        return Likeness.UNRELATED
    before, after = _sense(old), _sense(new)
    if before == after:
        is_update = before and words_of(without_data(old)) == words_of(without_data(new))
        return Likeness.UPDATED if is_update else Likeness.EQUIVALENT
    changed = set(before) ^ set(after)
    if len(before) == len(after) == 1 and any(changed == _set(pair) for pair in synonyms.SAME_WHEN_ALONE):
        return Likeness.EQUIVALENT
    if _opposed(set(before), set(after)):
        return Likeness.OPPOSED
    if not (before and after and changed):  # the same words in another order: "A to B" is not "B to A"
        return Likeness.UNRELATED
    # After a deed, a heading or a plural says how much it does: "Reset settings", "Delete messages".
    is_thing = _deeds().isdisjoint(before + after)
    if changed <= set(before) or changed <= set(after):
        return Likeness.EQUIVALENT if is_thing and changed <= _set(synonyms.HEADINGS) else Likeness.OVERLAPPING
    is_plural = [word.removesuffix("s") for word in before] == [word.removesuffix("s") for word in after]
    return Likeness.OVERLAPPING if is_thing and is_plural else Likeness.UNRELATED


def id_likeness(old: str, new: str) -> Likeness:
    return Likeness.SAME if old == new else likeness(_id_label(old), _id_label(new))


def id_vouches(id: str, old: str, new: str) -> bool:
    """Both labels say what the id says, and the new one has not merely swapped one item's name for another's."""
    purpose, before, after = set(_sense(_id_label(id))), set(_sense(old)), set(_sense(new))
    return bool(purpose & before and purpose & after) and before - after <= purpose | _deeds()


def id_spells(id: str, label: str) -> bool:
    """`btn_search` says the same as "Search"."""
    return bool(id) and likeness(_id_label(id), label) >= Likeness.EQUIVALENT


def deeds_in(label: str) -> set[str]:
    """What a label or an id says that its control does, each deed by the first word of its line in the table."""
    return set(_sense(_id_label(label)) + _sense(label)) & _deeds()


def _id_label(id: str) -> str:
    return " ".join(word for word in id_words(_EDIT_TEXT.sub("", id)) if word not in _set(synonyms.ID_NOISE)) or id


def _opposed(before: set[str], after: set[str]) -> bool:
    gone, come = before - after, after - before
    if any(word in _set(synonyms.REVERSALS) or not word.isalpha() for word in gone | come if word not in _deeds()):
        return True
    harmless = {"next", "open", "ok"}  # as in "Proceed to checkout"
    deeds_gone, deeds_come = gone & _deeds(), come & _deeds()
    if (deeds_gone and deeds_come) or (deeds_gone | deeds_come) - harmless:
        return True
    return any(_is_inflection(old, new) for old in gone for new in come)


def _is_inflection(a: str, b: str) -> bool:
    """A prefix reverses (Unmute), and an ending tells a state (Following, Saved)."""
    short, long = sorted((a, b), key=len)
    return len(short) >= _SHORTEST_STEM and short.removesuffix("e") in long and long != short + "s"


@lru_cache(maxsize=4096)
def _sense(label: str) -> Sense:
    """The label's words, each phrase of the tables replaced by the first of its line."""
    bare = without_data(label)
    words, phrases = words_of(bare), _phrases()
    words = list(dropwhile(_set(synonyms.LEAD_INS).__contains__, words)) or words
    signs = [*_SIGN.findall(bare), *_GRADE.findall(bare)] if words else list("".join(bare.split()))
    sense, start = [], 0
    while start < len(words):
        spans = (tuple(words[start : start + size]) for size in range(_LONGEST_PHRASE, 0, -1))
        phrase = next((span for span in spans if span in phrases), (words[start],))
        sense.append(phrases.get(phrase, phrase[0]))
        start += len(phrase)
    return (*(tuple(filter(None, sense)) or words), *signs)


@cache
def _phrases() -> dict[Sense, str]:
    table = {tuple(words_of(filler)): "" for filler in synonyms.FILLERS.split("|")}
    table |= {tuple(words_of(word)): word for word in synonyms.REVERSALS.split("|")}
    for line in (*synonyms.THINGS, *synonyms.DEEDS):
        table |= {tuple(words_of(phrase)): line.partition("|")[0] for phrase in line.split("|")}
    return table


@cache
def _deeds() -> frozenset[str]:
    return frozenset(line.partition("|")[0] for line in synonyms.DEEDS)


@cache
def _set(line: str) -> frozenset[str]:
    return frozenset(line.split("|"))
