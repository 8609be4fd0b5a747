"""What one lock file can teach other flows: task paths, controls and transitions."""

from collections.abc import Iterator, Sequence

import msgspec

from flowtap.actions import Action, DoubleTap, Find, LongPress, ScrollUntil, Tap, Toggle, TypeText
from flowtap.phrases import destination
from flowtap.recording.format import Acted, Branched, Entry, Lock, Move
from flowtap.recording.keys import words_before_target
from flowtap.recording.phrasing import Phrasing, phrasing_of
from flowtap.screen.meaning import Likeness, deeds_in, likeness
from flowtap.screen.target import Place, Target
from flowtap.variables import placeholders, texts_in

Pointing = Tap | DoubleTap | LongPress | Find | Toggle | TypeText

# What a label may say of a control that only leads somewhere.
_LEADING = frozenset({"open", "back", "search", "checkout"})


class TaskPath(msgspec.Struct, frozen=True):
    """How a step was solved, and the screens on which that holds."""

    phrasing: Phrasing
    variant: Acted | Branched
    screens: tuple[Place, ...]


class Control(msgspec.Struct, frozen=True):
    """What some words were found to mean on one screen. The variant has one move, which finds the element."""

    phrasing: Phrasing
    variant: Acted


class Transition(msgspec.Struct, frozen=True):
    """One hop of plain navigation: a tap, after any scrolling that brings its target into sight."""

    moves: tuple[Move, ...]
    to: Place
    called: str = ""  # the name that a step gave to the screen that it leads to


Lesson = TaskPath | Control | Transition


def step_words(key: str, branch: str = "") -> str:
    """What a step or its branch asks for, with the step's context, whichever way the step is spelled."""
    words = key.removeprefix("act: ") if key.startswith("act: ") else key.removeprefix("do: ")
    return with_context(branch, key) if branch else words


def with_context(words: str, key: str) -> str:
    return words + "".join(key.partition(" | ")[1:])


def lessons_in(lock: Lock) -> Iterator[tuple[str, Lesson]]:
    """Each with the device that it was learnt on."""
    for entry in lock.steps:
        for variant in entry.recordings:
            if isinstance(variant, Acted | Branched):
                yield from ((variant.device, lesson) for lesson in _lessons(entry, variant))


def _lessons(entry: Entry, variant: Acted | Branched) -> Iterator[Lesson]:
    words = step_words(entry.step, variant.branch)
    if isinstance(variant, Branched):
        taken = [each for each in entry.recordings if isinstance(each, Acted)]
        screens = tuple(dict.fromkeys(place for each in taken for place in (each.starts, each.ends) if place))
        yield TaskPath(phrasing_of(words), variant, screens)
    elif variant.starts:
        yield TaskPath(phrasing_of(words), variant, (variant.starts,))
        sentence = words.partition(" | ")[0]
        yield from _controls(entry.step, sentence, variant)
        yield from _transitions(destination(sentence), variant)


def _controls(key: str, sentence: str, variant: Acted) -> Iterator[Control]:
    """From a step that did just what it says, as in `tap WORDS` or `type "x" in WORDS`."""
    action = variant.moves[0].action if len(variant.moves) == 1 else None
    if not isinstance(action, Pointing) or not isinstance(action.target, Target):
        return
    opening = "locate: " if key.startswith("locate: ") else words_before_target(action)
    if sentence.casefold().startswith(opening.casefold()):
        found = msgspec.structs.replace(variant, moves=(Move(Find(action.target), variant.moves[0].at),), ends=None)
        yield Control(phrasing_of(with_context(sentence[len(opening) :], key)), found)


def _transitions(goal: str | None, variant: Acted) -> Iterator[Transition]:
    """A hop counts if its step only asked to go somewhere, or if its control bears the name of where it leads."""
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
    return all(deeds_in(label) <= _LEADING for label in _labels(action.target))


def _is_named_after(action: Action, place: Place) -> bool:
    assert isinstance(action, Tap) and isinstance(action.target, Target)
    return any(is_called(place, label) for label in action.target.texts)


def _labels(target: Target) -> Sequence[str]:
    return target.texts or [target.id]


def is_called(place: Place, name: str) -> bool:
    return any(likeness(own, name) >= Likeness.EQUIVALENT for own in (place.title, place.tab) if own)
