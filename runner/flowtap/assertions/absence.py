"""Deciding when not finding something proves its absence: the screen must have loaded, with nothing hidden."""

import hashlib

from msgspec.structs import replace

from flowtap.assertions import types as t
from flowtap.assertions.columns import is_in_list
from flowtap.assertions.evidence import Observation
from flowtap.assertions.proof import is_absence
from flowtap.screen import Screen
from flowtap.screen.element_text import quoted
from flowtap.screen.locators.selector import Selector, list_of, place_of, select
from flowtap.text.values import format_of


def absences(assertion: t.Assertion, observed: Observation) -> list[t.Assertion]:
    """The clauses that would also hold on a screen that has not loaded. A list with items counts as loaded."""

    def is_doubtful(part: t.Assertion) -> bool:
        selector = part.what if isinstance(part, t.Absent) else part.of if isinstance(part, t.Count) else None
        place = selector and place_of(selector)
        has_items = bool(place and select(place, observed.elements))
        return is_absence(part) and not has_items and part != t.Not(t.SpinnerShowing())

    return [clause for clause in t.clauses(assertion) if any(map(is_doubtful, t.parts(clause)))]


def loaded_look(observed: Observation) -> str:
    """A digest of what the screen says apart from its data. Empty where it looks just as it would while loading."""
    wording, lists = _look(observed.screen)
    if observed.before:
        earlier_wording, earlier_lists = _look(observed.before)
        if lists < earlier_lists and wording <= earlier_wording:
            return ""
    return hashlib.sha256(ascii([sorted(wording), sorted(lists)]).encode()).hexdigest()[:8]


def _look(screen: Screen) -> tuple[set[str], set[tuple[str, ...]]]:
    wording = {format_of(e.label) for e in screen.elements if e.texts and not is_in_list(e)}
    return wording, {list_of(element) for element in screen.elements if is_in_list(element)}


def in_whole_lists(assertion: t.Assertion) -> t.Assertion:
    """A rule's assertion in which "there is no" covers the rows out of sight. "Is not visible" stays as it is."""
    if isinstance(assertion, t.AllOf | t.AnyOf):
        return replace(assertion, of=tuple(map(in_whole_lists, assertion.of)))
    is_of_all = isinstance(assertion, t.Absent) and assertion.what.wording and not assertion.what.in_view
    return replace(assertion, scope="list") if is_of_all else assertion


def hiding_place(assertion: t.Assertion, observed: Observation) -> str | None:
    """Where something that a filled assertion finds absent may still be."""
    screen, before = observed.screen, observed.before
    knows_screen = any(not is_absence(clause) and not isinstance(clause, t.AnyOf) for clause in t.clauses(assertion))
    for absent in (part.what for part in t.clauses(assertion) if isinstance(part, t.Absent) and part.what.wording):
        was_shown = bool(before and select(Selector(text=absent.wording), before.elements))
        was_read = was_shown and before is not None and before.is_drawn
        if any(element.node.widget == "ocr_text" for element in screen.elements) and not was_read:
            return (
                f"a surface from whose pixels {quoted(absent.wording or '')} was never read, and may have been missed"
            )
        # What was in the dialog itself, or is only said to be out of view, is not hidden by it.
        was_in_dialog = was_shown and before is not None and before.has_dialog
        if screen.has_dialog and not (knows_screen or was_in_dialog) and (was_shown or not absent.in_view):
            return f"a dialog, which may hide {quoted(absent.wording or '')}"
    return None
