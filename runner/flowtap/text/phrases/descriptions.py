"""Parsing the words for an element or a screen, and normalising names to compare them with an app's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from flowtap.text.phrases.grammar import (
    Sentence,
    cuts,
    is_quotation,
    mentioned,
    mentions,
    read,
    readings,
    says,
    without,
)
from flowtap.text.words import plain, split_camel_case, tokenize

_HAN = "\u4e00-\u9fff"


@dataclass(frozen=True)
class Description:
    name: str = ""  # a template; empty in "the text field"
    quoted: bool = False
    kind: str | None = None  # a key of CHOICES["kind"]
    id: str | None = None
    ordinal: int | None = None
    sides: tuple[str, ...] = ()  # "top", "bottom", "left", "right"
    anchor: "Description | None" = None  # something else in the same row

    @property
    def is_placed(self) -> bool:
        return bool(self.ordinal or self.sides or self.anchor)


def interpretations(description: str) -> list[Description]:
    """Each way to read a description, the most literal first: "New tab" may be a label, or a tab."""
    sentence = read(description)
    if sentence is None:
        return [Description(description)]
    # People often write the verb into a tap's target.
    parts = dict.fromkeys((sentence.text, without("click", sentence.text)))
    found = [each for part in parts for each in _interpretations(sentence, part)]
    if any(each.quoted or each.id for each in found):
        return found
    return [Description(description), *sorted(found, key=lambda each: -len(each.name))]


def quoted_label(description: str) -> str | None:
    """The wording that must be on the screen for this thing to be there, when the description quotes it."""
    first = interpretations(description)[0]
    # An icon need not say what it is, and "open X" may mean an app or a screen further on.
    return first.name if first.quoted and first.kind not in ("icon", "link") else None


def rank_in(text: str) -> int | None:
    """The place in a list that a sentence speaks of, as in "open the second result"."""
    sentence = read(text)
    found = sentence and mentioned("ordinal", without("lead_in", sentence.text))
    return int(found) if found else None


def describe(sentence: Sentence, part: str) -> Description | None:
    """The reading that accounts for the most words, or None if the part holds more than a description."""
    return next(_interpretations(sentence, part), None)


def _interpretations(sentence: Sentence, part: str) -> Iterator[Description]:
    for _, slots in readings("placement", part):
        anchor = next(_unplaced(sentence, slots["anchor"]), None) if "anchor" in slots else None
        if "anchor" in slots and anchor is None:
            continue
        sides = tuple(slots[side] for side in ("vertical", "horizontal") if side in slots)
        ordinal = int(slots["ordinal"]) if "ordinal" in slots else None
        for thing in _unplaced(sentence, slots["rest"]):
            if sides or ordinal or anchor or thing.quoted or thing.kind:
                yield replace(thing, ordinal=ordinal, sides=sides, anchor=anchor)
    yield from _unplaced(sentence, part)


def _unplaced(sentence: Sentence, part: str) -> Iterator[Description]:
    for meaning, slots in readings("description", part):
        name, kind = slots.get("name", ""), slots.get("kind")
        if meaning == "for":
            inner = sorted(_names(sentence, name), key=lambda each: -len(each.name))
            yield from (replace(each, kind=kind) for each in inner if each.name)
        elif meaning == "id":
            if " " not in name and sentence.literal(name):
                yield Description(id=sentence.literal(name).rpartition(":id/")[2] or name, kind=kind)
        elif is_name(sentence, name):
            yield Description(sentence.literal(name), is_quotation(name), kind)


def _names(sentence: Sentence, part: str) -> Iterator[Description]:
    for meaning, slots in readings("description", part):
        if meaning == "name" and is_name(sentence, name := slots.get("name", "")):
            yield Description(sentence.literal(name), is_quotation(name))


def is_name(sentence: Sentence, part: str) -> bool:
    if is_quotation(part):
        return bool(sentence.literal(part).strip())
    return not mentions("beyond_a_name", part) and not says("article", part)


def spelling(text: str) -> str:
    """The text with its case, spacing, character widths and closing punctuation normalised."""
    text = " ".join(plain(text).casefold().split())
    return re.sub(f"(?<=[{_HAN}]) | (?=[{_HAN}])", "", text).rstrip(" .:!。") or text


def without_badge(text: str) -> str:
    """The text without a closing count: "Cart" for "Cart (2)" and for "Cart, 2 items"."""
    return next((text[:start] for start, end in cuts("badge", text) if end == len(text)), text)


def keywords(text: str) -> tuple[str, ...]:
    """The text's words in the singular, without articles. Numbers keep their signs, points and currency."""
    words = tokenize(spelling(text), keep_symbols=True)
    words = ["%" if says("percent", word) else word for word in words]
    # The last word stays, for the sake of "Plan A".
    return tuple(map(_singular, [*(word for word in words[:-1] if not says("article", word)), *words[-1:]]))


def id_keywords(id: str) -> tuple[str, ...]:
    """An id's telling words: `etBillTotal` and `bill_total_field` both give ("bill", "total")."""
    words = keywords(split_camel_case(id))
    return tuple(word for word in words if not says("id_filler", word))


def _singular(word: str) -> str:
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "news")) else word


def destination(template: str) -> str | None:
    """The name of the screen, as a template, if the sentence only asks to reach one."""
    sentence = read(template)
    if sentence is None:
        return None
    text = without("lead_in", sentence.text)
    if any(verb in ("launch", "back", "home", "toggle") for verb, _ in readings("command", text)):
        return None
    names = (slots["name"] for _, slots in readings("destination", text))
    return next(
        (
            sentence.literal(name)
            for name in names
            if is_name(sentence, name) and not says("address", sentence.literal(name))
        ),
        None,
    )


def is_navigation(template: str) -> bool:
    return destination(template) is not None
