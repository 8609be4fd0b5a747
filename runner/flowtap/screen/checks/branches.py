"""Adds a newly seen alternative to a recorded test, without losing the old ones."""

from flowtap.screen.checks.vocabulary import AnyOf, Test, all_of, clauses
from flowtap.screen.checks.wording import contains


def with_branches_of(old: Test, new: Test) -> Test:
    """The old test, each of whose open choices also allows what the new one has proven for it."""
    choices = [clause for clause in clauses(new) if isinstance(clause, AnyOf)]
    if len(choices) != sum(isinstance(clause, AnyOf) for clause in clauses(old)):
        return old
    return all_of(
        *(_joined(clause, choices.pop(0)) if isinstance(clause, AnyOf) else clause for clause in clauses(old))
    )


def _joined(old: AnyOf, new: AnyOf) -> AnyOf:
    if not old.unseen:
        return old
    still_unseen = (a for a in old.unseen if any(contains(a, b) or contains(b, a) for b in new.unseen))
    return AnyOf(tuple(dict.fromkeys((*old.of, *new.of))), tuple(still_unseen))
