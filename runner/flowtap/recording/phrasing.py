"""When two steps say the same, and what one's recording becomes under the other's variables."""

import re
from collections.abc import Mapping

import msgspec

from flowtap.actions import TypeText
from flowtap.phrases.quoting import PLACEHOLDER, QUOTATION, read
from flowtap.recording.format import Acted, Branched, Move
from flowtap.variables import Variables, map_texts, placeholders, texts_in

_SLOT = re.compile(f"{QUOTATION}|{PLACEHOLDER}")
_TEMPLATE_PART = re.compile(r"\$\$\{|\$\{[^{}]*\}")


class Phrasing(msgspec.Struct, frozen=True):
    text: str  # a template, as written
    shape: str  # without its case, spacing and slots
    slots: tuple[str, ...]  # its quotations and placeholders, as templates


def phrasing_of(text: str) -> Phrasing:
    sentence = read(text)
    if sentence is None:
        return Phrasing(text, text, tuple(placeholder.text for placeholder in placeholders(text)))
    slots = tuple(map(sentence.literal, _SLOT.findall(sentence.text)))
    return Phrasing(text, _SLOT.sub("\N{OBJECT REPLACEMENT CHARACTER}", sentence.text).casefold(), slots)


def adapted(
    variant: Acted | Branched, theirs: Phrasing, ours: Phrasing, variables: Variables
) -> Acted | Branched | None:
    """Their recording in our terms, for two phrasings of one shape. None where it would do something else."""
    if len(theirs.slots) != len(ours.slots):
        return None
    renamed: dict[str, str] = {}
    retyped: dict[str, str] = {}
    for old, new in zip(theirs.slots, ours.slots, strict=True):
        names = [placeholder.text for placeholder in placeholders(old)]
        if names == [old]:
            pairs, into = {old: new}, renamed
        elif names and old == new:
            pairs, into = dict(zip(names, names, strict=True)), renamed
        elif not names and (variables.fill(old) == variables.fill(new) or _is_only_typed(old, variant, theirs)):
            pairs, into = {old: new}, retyped
        else:
            return None
        if any(into.setdefault(before, after) != after for before, after in pairs.items()):
            return None

    stored = msgspec.structs.replace(variant, given={}, branch="")
    needed = {each.text for text in texts_in(stored) for each in placeholders(text)} | variant.given.keys()
    if needed - renamed.keys() or any(variables.fill(renamed[name]) != was for name, was in variant.given.items()):
        return None
    # Case means nothing in an instruction, except in the words that it has typed.
    if any(text in theirs.text and text not in ours.text for text in _typed(variant) - {*retyped, *renamed}):
        return None
    result = map_texts(stored, lambda text: _TEMPLATE_PART.sub(lambda part: renamed.get(part[0], part[0]), text))
    if isinstance(result, Acted):
        return msgspec.structs.replace(result, moves=tuple(_retyped(move, retyped) for move in result.moves))
    return result


def _typed(variant: Acted | Branched) -> set[str]:
    moves = variant.moves if isinstance(variant, Acted) else ()
    return {move.action.text for move in moves if isinstance(move.action, TypeText)}


def _is_only_typed(text: str, variant: Acted | Branched, phrasing: Phrasing) -> bool:
    """Its last act was to type this and perhaps submit it, so nothing was chosen for what the text brought up."""
    if not isinstance(variant, Acted) or text not in _typed(variant):
        return False
    actions = [move.action for move in variant.moves]
    first = next(at for at, action in enumerate(actions) if isinstance(action, TypeText) and action.text == text)
    chose_an_item = any(getattr(getattr(action, "target", None), "row", ()) for action in actions[first + 1 :])
    mentions = sum(text.casefold() in each.casefold() for each in texts_in(actions))
    return bool(text) and not chose_an_item and mentions == phrasing.slots.count(text)


def _retyped(move: Move, texts: Mapping[str, str]) -> Move:
    if not isinstance(move.action, TypeText):
        return move
    action = msgspec.structs.replace(move.action, text=texts.get(move.action.text, move.action.text))
    return msgspec.structs.replace(move, action=action)
