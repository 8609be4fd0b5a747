"""What other flows can reuse from a lock file, and adapting that to their own variables."""

import re
from collections.abc import Iterator, Mapping, Sequence

import msgspec

from flowtap.actions import Action, DoubleTap, Find, LongPress, ScrollUntil, Tap, Toggle, TypeText
from flowtap.recording.format import ActionRecording, BranchRecording, Entry, Lock, Move, ProgramRecording
from flowtap.recording.keys import words_before_target
from flowtap.screen.locators.target import Place, Target
from flowtap.text.phrases import destination
from flowtap.text.phrases.grammar import PLACEHOLDER, QUOTATION, read
from flowtap.text.similarity import Likeness, likeness, verbs_in
from flowtap.variables import Variables, map_texts, placeholders, texts_in

_SLOT = re.compile(f"{QUOTATION}|{PLACEHOLDER}")
_TEMPLATE_PART = re.compile(r"\$\$\{|\$\{[^{}]*\}")
ElementAction = Tap | DoubleTap | LongPress | Find | Toggle | TypeText

# What a label may say of a control that only leads somewhere.
_LEADING = frozenset({"open", "back", "search", "checkout"})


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
    variant: ActionRecording | BranchRecording, theirs: Phrasing, ours: Phrasing, variables: Variables
) -> ActionRecording | BranchRecording | None:
    """Another flow's recording with this step's variables. None if it would then do something else."""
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
    if isinstance(result, ActionRecording):
        return msgspec.structs.replace(result, moves=tuple(_retyped(move, retyped) for move in result.moves))
    return result


def _typed(variant: ActionRecording | BranchRecording) -> set[str]:
    moves = variant.moves if isinstance(variant, ActionRecording) else ()
    return {move.action.text for move in moves if isinstance(move.action, TypeText)}


def _is_only_typed(text: str, variant: ActionRecording | BranchRecording, phrasing: Phrasing) -> bool:
    """Whether the recording only typed this text and perhaps submitted it, choosing no result."""
    if not isinstance(variant, ActionRecording) or text not in _typed(variant):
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


class SolvedStep(msgspec.Struct, frozen=True):
    """How a step was solved, and the screens on which that holds."""

    phrasing: Phrasing
    variant: ActionRecording | BranchRecording | ProgramRecording
    screens: tuple[Place, ...]


class Control(msgspec.Struct, frozen=True):
    """What some words were found to mean on one screen. The variant has one move, which finds the element."""

    phrasing: Phrasing
    variant: ActionRecording


class Transition(msgspec.Struct, frozen=True):
    """One hop of plain navigation: a tap, after any scrolling that brings its target into sight."""

    moves: tuple[Move, ...]
    to: Place
    called: str = ""  # the name that a step gave to the screen that it leads to


IndexEntry = SolvedStep | Control | Transition


def step_words(key: str, branch: str = "") -> str:
    """What a step or its branch asks for, with the step's context, whichever way the step is spelled."""
    words = key.removeprefix("act: ") if key.startswith("act: ") else key.removeprefix("do: ")
    return with_context(branch, key) if branch else words


def with_context(words: str, key: str) -> str:
    return words + "".join(key.partition(" | ")[1:])


def entries_in(lock: Lock) -> Iterator[tuple[str, IndexEntry]]:
    """The index entries that a lock file gives, each with the device that it was recorded on."""
    for entry in lock.steps:
        for variant in entry.recordings:
            # Version 1 may hold one day's answer where the words ask for a choice.
            if variant.unconfirmed or getattr(variant, "trace", False):
                continue
            if isinstance(variant, ProgramRecording) and variant.starts:
                words = phrasing_of(step_words(entry.step, variant.branch))
                yield variant.device, SolvedStep(words, variant, (variant.starts,))
            if isinstance(variant, ActionRecording | BranchRecording):
                yield from ((variant.device, indexed) for indexed in _entries(entry, variant))


def _entries(entry: Entry, variant: ActionRecording | BranchRecording) -> Iterator[IndexEntry]:
    words = step_words(entry.step, variant.branch)
    if isinstance(variant, BranchRecording):
        taken = [each for each in entry.recordings if isinstance(each, ActionRecording)]
        screens = tuple(dict.fromkeys(place for each in taken for place in (each.starts, each.ends) if place))
        yield SolvedStep(phrasing_of(words), variant, screens)
    elif variant.starts:
        yield SolvedStep(phrasing_of(words), variant, (variant.starts,))
        sentence = words.partition(" | ")[0]
        yield from _controls(entry.step, sentence, variant)
        yield from _transitions(destination(sentence), variant)


def _controls(key: str, sentence: str, variant: ActionRecording) -> Iterator[Control]:
    """The control of a step that did just what it says, as in `tap WORDS` or `type "x" in WORDS`."""
    action = variant.moves[0].action if len(variant.moves) == 1 else None
    if not isinstance(action, ElementAction) or not isinstance(action.target, Target):
        return
    opening = "locate: " if key.startswith("locate: ") else words_before_target(action)
    if sentence.casefold().startswith(opening.casefold()):
        found = msgspec.structs.replace(variant, moves=(Move(Find(action.target), variant.moves[0].at),), ends=None)
        yield Control(phrasing_of(with_context(sentence[len(opening) :], key)), found)


def _transitions(goal: str | None, variant: ActionRecording) -> Iterator[Transition]:
    """The hops of a step that only asked to go somewhere, or whose control is named after where it leads."""
    moves, places = variant.moves, [*(move.at for move in variant.moves[1:]), variant.ends]
    only_went = goal is not None and all(isinstance(m.action, ScrollUntil) or _leads_on(m) for m in moves)
    for index, (move, to) in enumerate(zip(moves, places, strict=False)):
        if isinstance(move.action, TypeText | Toggle):
            return  # what follows may submit it
        if to is None or not _leads_on(move) or not (only_went or _is_named_after(move.action, to)):
            continue
        scrolled = index > 0 and isinstance(moves[index - 1].action, ScrollUntil)
        called = goal if only_went and goal and index == len(moves) - 1 else ""
        hop = Transition(moves[index - scrolled : index + 1], to, called)
        if not any(next(placeholders(text), None) for text in texts_in(hop)):
            yield hop


def _leads_on(move: Move) -> bool:
    action = move.action
    if not (isinstance(action, Tap) and isinstance(action.target, Target) and move.changes == "screen"):
        return False
    if action.target.role in ("checkbox", "switch", "radio", "slider"):
        return False
    return all(verbs_in(label) <= _LEADING for label in _labels(action.target))


def _is_named_after(action: Action, place: Place) -> bool:
    assert isinstance(action, Tap) and isinstance(action.target, Target)
    return any(is_called(place, label) for label in action.target.texts)


def _labels(target: Target) -> Sequence[str]:
    return target.texts or [target.id]


def is_called(place: Place, name: str) -> bool:
    return any(likeness(own, name) >= Likeness.EQUIVALENT for own in (place.title, place.tab) if own)
