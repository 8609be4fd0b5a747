"""The keys under which a lock file stores steps, and matching a flow's steps to its entries.

Keys are part of the lock format. They share no code with console wording, and their form must never change.
"""

import json
import re
from collections.abc import Mapping, Sequence

from flowtap import actions
from flowtap.actions import Action, Described, Locator, locators_of
from flowtap.flow.model import Act, Assert, Do, Locate, Query, Step

Recordable = Act | Do | Assert | Query | Locate
_ESCAPED = re.compile(r"<(?=\s*/|[A-Za-z|])|[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def is_recordable(step: Step) -> bool:
    if isinstance(step, Do):
        return bool(locators_of(step.action)) or has_own_effect(step.action)
    return isinstance(step, Recordable)


def has_own_effect(action: Action) -> bool:
    """Whether an action with no target is recorded for its effect. What the system's keys show varies by device."""
    if isinstance(action, actions.PressKey):
        return action.key in ("enter", "back", "forward", "search", "escape")
    return isinstance(action, actions.Scroll | actions.Swipe | actions.Pinch)


def key_of(step: Recordable) -> str:
    """A step's key. Its spelling, name, timeout and position can change without changing it."""
    match step:
        case Act():
            key = f"act: {step.goal}"
        case Do():
            key = f"do: {_action_key(step.action)}"
        case Assert():
            key = f"check: {step.claim}"
        case Query():
            key = f"{step.returns}: {step.demand}" + "".join(f"; {name}: {meaning}" for name, meaning in step.fields)
        case Locate():
            key = f"locate: {step.description}"
    extras = [step.context, *(source[:200] for _, source in step.images)]
    return " | ".join(filter(None, [key.strip(), *extras]))


def words_before_target(action: Action) -> str:
    """How the key of an action on one element begins, such as `type "x" in `."""
    match action:
        case actions.TypeText(mode="clear"):
            return "clear "
        case actions.TypeText():
            return f"{'append' if action.mode == 'append' else 'type'} {json_text(action.text)} in "
        case actions.Toggle():
            return f"turn {'on' if action.on else 'off'} "
    verbs = {actions.Tap: "tap", actions.DoubleTap: "double-tap", actions.LongPress: "long-press", actions.Find: "find"}
    verbs |= {actions.RightClick: "right-click", actions.Hover: "hover over"}
    return f"{verbs[type(action)]} "


def json_text(text: str) -> str:
    return _ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(text, ensure_ascii=False))


def _action_key(action: Action) -> str:
    """The action with every option that a recording would otherwise ignore."""

    def part(before: str, value: Locator | int | None, after: str = "") -> str:
        return "" if value is None else f"{before}{value.text if isinstance(value, Described) else value}{after}"

    target, count = locators_of(action).get("target"), getattr(action, "times", 1)
    times = f" {count} times" if count != 1 else ""
    match action:
        case actions.PressKey():
            return f"press {action.key.replace('_', ' ').title()}{part(' in ', target)}{times}"
        case actions.Scroll():
            distance = " to the end" if action.to_end else part(" by ", action.distance, f" {action.unit}")
            return f"scroll {action.direction}{distance}{part(' in ', target)}"
        case actions.Swipe():
            verb = " ".join(filter(None, ["drag" if action.hold else "swipe", action.direction]))
            path = part(" by ", action.distance_dp, " dp") + part(" from ", target) + part(" to ", action.to)
            return f"{verb}{path}{times}; duration_ms: {action.duration_ms}"
        case actions.Pinch():
            reach = part(" by ", action.distance_dp, " dp") + part(" on ", target)
            return f"pinch {action.direction}{reach}; duration_ms: {action.duration_ms}"
        case actions.LongPress():
            options = f" for {action.duration_ms} ms"
        case actions.TypeText():
            options = part("; hide_keyboard: ", action.hide_keyboard) + part("; delay_ms: ", action.delay_ms)
        case _:
            options = ""
    return part(words_before_target(action), target, options)


def align(stored: Sequence[str], current: Sequence[str]) -> dict[int, int]:
    """The stored position for each current one. Steps with the same text are told apart by their neighbours."""
    if stored == current:
        return {position: position for position in range(len(current))}
    from rapidfuzz.distance import LCSseq

    blocks = LCSseq.editops(stored, current).as_matching_blocks()
    pairs = {block.b + offset: block.a + offset for block in blocks for offset in range(block.size)}
    return by_occurrence(stored, current, pairs)


def without_guesses(
    pairs: Mapping[int, int],
    stored: Sequence[str],
    current: Sequence[str],
    were_in: Sequence[str],
    are_in: Sequence[str],
) -> dict[int, int]:
    """The pairs, with steps of the same words matched only where their tasks or neighbours say which is which.

    `were_in` and `are_in` are the steps' tasks. A step with no pair is recorded again.
    """
    common, sure = set(stored) & set(current), dict(pairs)

    def around(keys: Sequence[str], at: int) -> list[str]:
        others = common - {keys[at]}
        return [next((key for key in side if key in others), "") for side in (reversed(keys[:at]), keys[at + 1 :])]

    for key in common if (stored, were_in) != (current, are_in) else ():
        old, new = ([at for at, each in enumerate(keys) if each == key] for keys in (stored, current))
        if len(old) == len(new):
            if sorted(were_in[at] for at in old) == sorted(are_in[at] for at in new) and len(old) > 1:
                sure |= zip(sorted(new, key=are_in.__getitem__), sorted(old, key=were_in.__getitem__), strict=True)
            continue
        beside = {
            (side, at): around(keys, at) for side, keys, ats in ((0, stored, old), (1, current, new)) for at in ats
        }
        fits = {
            (at, was): 3 * (were_in[was] == are_in[at] != "") + sum(map(str.__eq__, beside[0, was], beside[1, at]))
            for at in new
            for was in old
        }
        sure = {at: was for at, was in sure.items() if at not in new}
        for (at, was), fit in fits.items():
            rivals = [*(fits[at, other] for other in old if other != was), *(fits[o, was] for o in new if o != at)]
            sure |= {at: was} if fit > max(rivals) else {}
    return sure


def by_occurrence(stored: Sequence[str], current: Sequence[str], known: Mapping[int, int] = {}) -> dict[int, int]:
    """The stored position for each current one. Beyond those `known`, a key takes its first entry that is free."""
    pairs = dict(known)
    spare = sorted(set(range(len(stored))) - set(pairs.values()))
    for position, key in enumerate(current):
        moved = next((index for index in spare if stored[index] == key), None)
        if position not in pairs and moved is not None:
            pairs[position] = moved
            spare.remove(moved)
    return pairs
