"""Whose fault a failed assertion is. Only a value that was found and is wrong is the app's."""

from dataclasses import dataclass

from msgspec.structs import replace

from flowtap.assertions import claims
from flowtap.assertions import types as t
from flowtap.assertions.columns import is_in_list
from flowtap.assertions.evidence import Evaluation, Observation
from flowtap.assertions.matchers import evaluate
from flowtap.assertions.reader import nearest_to
from flowtap.assertions.screens import resembles
from flowtap.screen.element_text import name_of
from flowtap.screen.locators.selector import Selector, place_of, select
from flowtap.text.values import contains

_MOST_CANDIDATES = 3


@dataclass(frozen=True)
class Finding:
    is_false: bool  # the claim itself is false here, and not just its recording
    is_wrong_value: bool = False
    candidates: tuple[str, ...] = ()


def finding(assertion: t.Assertion, observed: Observation, claim: str) -> Finding:
    """For a filled assertion that is false."""
    parts = (
        part.of if isinstance(part, t.Became) and not evaluate(part.of, observed).truth else part
        for part in t.clauses(assertion)
    )
    failing = {c: e for part in parts for c in t.clauses(part) if (e := evaluate(c, observed)).truth is False}
    findings = {clause: _of_clause(clause, evaluation, observed, claim) for clause, evaluation in failing.items()}
    # On another screen, the other clauses say nothing.
    ranked = sorted(
        findings,
        key=lambda c: (not isinstance(c, t.ScreenIs), not findings[c].is_wrong_value, not findings[c].is_false),
    )
    if not ranked:
        return Finding(True, True)
    # However the app has changed, a name that the claim gives must be somewhere.
    values = (clause.text for clause in failing if isinstance(clause, t.Value) and clause.match != "differs")
    lacks_name = any(claims.names_exactly(claim, text) and not _saying(text, observed) for text in values)
    first = findings[ranked[0]]
    return Finding(first.is_false or lacks_name, first.is_wrong_value, first.candidates)


def _of_clause(clause: t.Assertion, evaluation: Evaluation, observed: Observation, claim: str) -> Finding:
    if isinstance(clause, t.ScreenIs):
        is_retitled = clause.title is not None and not evaluate(t.ScreenIs(clause.title), observed).truth
        is_like = resembles(clause, observed) or any(select(each, observed.elements) for each in clause.controls)
        return Finding(not is_like or (is_retitled and contains(claim, clause.title or "")))
    if isinstance(clause, t.Count) and not evaluation.evidence and not evaluation.missing:
        return Finding(not clause.of.inside)  # an empty list, or one that is built in a new way
    if evaluation.missing is None:
        if isinstance(clause, t.Value) and clause.of.title and (moved := _saying(clause.text, observed)):
            return Finding(False, candidates=moved)  # which text is the title is a guess
        return Finding(True, True)
    missing = evaluation.missing
    own = missing.wording or missing.beside or missing.row or missing.like
    sought = [own] if own else [clause.text] if isinstance(clause, t.Value) else list(getattr(clause, "are", ()))
    if not own and (isinstance(clause, t.Offers) or getattr(clause, "match", "") == "differs"):
        return Finding(False)  # its texts are not on the screen even when it holds
    is_claimed = bool(sought) and all(contains(claim, text) for text in sought)
    place = place_of(replace(missing, like=None)) if missing.wording else None
    has_list = select(place, observed.with_list, observed.title) if place else missing.in_list and _has_rows(observed)
    if is_claimed and has_list:
        return Finding(True, True)  # the list is there, and lacks the item
    if moved := tuple(name for text in sought for name in _saying(text, observed)):
        return Finding(False, candidates=moved[:_MOST_CANDIDATES])
    nearest = tuple(name_of(element) for text in sought[:1] if (element := nearest_to(text, observed.elements)))
    is_named = contains(claim, missing.id or "") or (
        is_claimed and all(claims.names_exactly(claim, each) for each in sought)
    )
    return Finding(is_named or bool(sought and not nearest), candidates=nearest)


def _has_rows(observed: Observation) -> bool:
    return any(map(is_in_list, observed.with_list))


def _saying(text: str, observed: Observation) -> tuple[str, ...]:
    found = select(Selector(text=text), observed.with_list) if text.strip() else []
    return tuple(dict.fromkeys(name_of(match.element) for match in found))[:_MOST_CANDIDATES]
