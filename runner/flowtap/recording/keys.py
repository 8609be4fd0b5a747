"""Which entry of a lock file belongs to which step."""

from collections.abc import Sequence

import msgspec

from flowtap.actions import Action, Pinch, Swipe, TypeText, aims
from flowtap.flow.model import Act, Check, Do, Locate, Query, Step
from flowtap.wording import say

Recordable = Act | Do | Check | Query | Locate


def is_recordable(step: Step) -> bool:
    if isinstance(step, Do):
        return bool(aims(step.action))
    return isinstance(step, Recordable)


def key_of(step: Recordable) -> str:
    """The step's template. Its spelling, name, timeout and position can change without losing its recording."""
    match step:
        case Act():
            key = f"act: {step.goal}"
        case Do():
            key = f"do: {say(step.action)}{_manner(step.action)}"
        case Check():
            key = f"check: {step.claim}"
        case Query():
            key = f"{step.returns}: {step.demand}" + "".join(f"; {name}: {meaning}" for name, meaning in step.fields)
        case Locate():
            key = f"locate: {step.description}"
    extras = [step.context, *(source[:200] for _, source in step.images)]
    return " | ".join(filter(None, [key.strip(), *extras]))


def _manner(action: Action) -> str:
    """Options that the wording leaves out. A recording made without them would ignore them."""
    given = msgspec.to_builtins(action) if isinstance(action, TypeText | Swipe | Pinch) else {}
    return "".join(f"; {name}: {given[name]}" for name in ("hide_keyboard", "delay_ms", "duration_ms") if name in given)


def align(stored: Sequence[str], current: Sequence[str]) -> dict[int, int]:
    """The stored position for each current one. Steps with the same text are told apart by their neighbours."""
    if stored == current:
        return {position: position for position in range(len(current))}
    from rapidfuzz.distance import LCSseq

    blocks = LCSseq.editops(stored, current).as_matching_blocks()
    pairs = {block.b + offset: block.a + offset for block in blocks for offset in range(block.size)}
    spare = sorted(set(range(len(stored))) - set(pairs.values()))
    for position, key in enumerate(current):
        moved = next((index for index in spare if stored[index] == key), None)
        if position not in pairs and moved is not None:
            pairs[position] = moved
            spare.remove(moved)
    return pairs
