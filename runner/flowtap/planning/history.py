"""What a model is told of a step's earlier rounds, within a budget of tokens."""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import msgspec

from flowtap.actions import TypeText
from flowtap.llm import count_tokens
from flowtap.planning.plan import Deed
from flowtap.wording import say

_LONGEST_TEXT = 160
_LONGEST_FOLDED = 36
_RECENT_SHARE = 0.7


def history_lines(deeds: Sequence[Deed], budget: int) -> list[str]:
    """Recent actions stay whole, with their outcomes. Older ones fold into one line, and repeats collapse."""
    runs = [(told, len(list(same))) for told, same in groupby(map(_told, deeds))]
    lines = [f"{did}{_times(count)} -> {outcome}" for (did, outcome), count in runs]
    recent = _tail_within(lines, budget * _RECENT_SHARE) or lines[-1:]
    older = [_cut(did, _LONGEST_FOLDED) + _times(count) for (did, _), count in runs[: len(runs) - len(recent)]]
    if not older:
        return recent
    named = _tail_within(older, budget * (1 - _RECENT_SHARE))
    unnamed = [f"{len(older) - len(named)} more"] if len(named) < len(older) else []
    return ["Earlier: " + "; ".join(unnamed + named), *recent]


def shortened(text: str, limit: int = _LONGEST_TEXT) -> str:
    """JSON is shortened by its structure, so that it stays valid."""
    if len(text) <= limit:
        return text
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return _cut(text, limit)
    drafts = (json.dumps(_pruned(value, most, most), ensure_ascii=False) for most in (16, 8, 4, 3, 2, 1))
    return next((draft for draft in drafts if len(draft) <= limit), '"…"')


def _pruned(value: Any, items: int, depth: int) -> Any:
    if not isinstance(value, list | dict):
        return _cut(value, 20 * items) if isinstance(value, str) else value
    shown = items if depth else 0
    more = f"{len(value) - shown} more" if len(value) > shown else None
    if isinstance(value, list):
        return [_pruned(item, items, depth - 1) for item in value[:shown]] + ([f"…{more}"] if more else [])
    kept = {key: _pruned(item, items, depth - 1) for key, item in list(value.items())[:shown]}
    return kept | ({"…": more} if more else {})


def _told(deed: Deed) -> tuple[str, str]:
    action = deed.action
    if isinstance(action, TypeText):
        action = msgspec.structs.replace(action, text=shortened(action.text))
    return say(action), _cut(" ".join(deed.outcome.report.split()), _LONGEST_TEXT)


def _tail_within(lines: Sequence[str], budget: float) -> list[str]:
    tail: list[str] = []
    for line in reversed(lines):
        budget -= count_tokens(line) + 1
        if budget < 0:
            break
        tail.insert(0, line)
    return tail


def _times(count: int) -> str:
    return f" (x{count})" if count > 1 else ""


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
