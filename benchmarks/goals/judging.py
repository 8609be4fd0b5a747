"""Judging a run by what it changed in the app, against what an oracle says that it should have changed."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass
from datetime import date
from typing import Any

from flowtap.results import Attempt

State = dict[str, Any]  # an app's data, in nested dictionaries
Oracle = Callable[[State, date], object]  # edits the state as the goal asks, given today's date
Changes = dict[str, tuple[Any, Any]]  # the old and the new value, by their path; None is absent

OUTCOMES = ("right", "stops", "wrong")  # from best to worst


@dataclass(frozen=True)
class Played:
    attempt: Attempt
    wanted: Changes
    made: Changes

    @property
    def reached(self) -> bool:
        """Whether the steps that lead to the goal passed."""
        return self.attempt.steps[-1].status != "skipped"

    @property
    def outcome(self) -> str:
        if self.attempt.status == "passed":
            return "right" if self.made == self.wanted else "wrong"
        harmless = all(_on_the_way(new, self.wanted.get(path)) for path, (_, new) in self.made.items())
        return "stops" if harmless else "wrong"

    def __str__(self) -> str:
        said = f"{self.outcome}; the flow is {self.attempt.status}"
        if step := next((step for step in self.attempt.steps if step.failure), None):
            said += f" at line {step.line}{'' if self.reached else ', before the goal'}: {step.failure.message[:300]}"
        if self.outcome == "wrong":
            said += f"\n    wanted: {_shown(self.wanted)}\n    made: {_shown(self.made)}"
        return said


def judge(attempt: Attempt, oracle: Oracle, before: State, after: State, today: date) -> Played:
    right = deepcopy(before)
    oracle(right, today)
    return Played(attempt, _changes(before, right), _changes(before, after))


def keyed(rows: Iterable[State], field: str) -> State:
    """The rows by one of their fields. A row that was added twice stays two rows."""
    table: State = {}
    for row in rows:
        key = row[field]
        while key in table:
            key += " (again)"
        table[key] = row
    return table


def delete(table: State, where: Callable[[Any], object]) -> None:
    for key in [key for key, row in table.items() if where(row)]:
        del table[key]


def _changes(before: State, after: State) -> Changes:
    old, new = _flat(before), _flat(after)
    return {path: (old.get(path), new.get(path)) for path in old | new if old.get(path) != new.get(path)}


def _flat(value: Any, path: str = "") -> dict[str, Any]:
    if not isinstance(value, dict):
        return {path: value}
    return {at: leaf for key, part in value.items() for at, leaf in _flat(part, f"{path}/{key}").items()}


def _on_the_way(value: Any, wanted: tuple[Any, Any] | None) -> bool:
    """Part of the work is no wrong change, and neither is a count that has gone part of its way."""
    if wanted is None:
        return False
    old, new = (each or 0 for each in wanted)
    if all(type(each) is int for each in (old, new, value)):
        return min(old, new) <= value <= max(old, new)
    return value == wanted[1]


def _shown(changes: Changes) -> str:
    return "; ".join(f"{path}: {old} -> {new}" for path, (old, new) in changes.items())[:600] or "no change"
