"""Evaluating each kind of assertion to true, false or could not tell."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any
from urllib.parse import unquote, urlsplit

from flowtap.assertions import types as t
from flowtap.assertions.evidence import (
    Evaluation,
    EvidenceReader,
    Gone,
    Observation,
    Unclear,
    like_numbers,
    listed,
    number,
)
from flowtap.assertions.types import AllOf, AnyOf, Assertion, Became, Not, Present, Simple, assertion_text, matches
from flowtap.screen.element_text import name_of, quoted
from flowtap.screen.locators.selector import (
    Match,
    Selector,
    describe_selector,
    distinct,
    pieces_of,
    select,
    toggle_of,
    whole_of,
)
from flowtap.screen.tree import State
from flowtap.text.values import OPERATORS, affirms, currencies, folded, measure_of, same_amount, tidy, unit_of

_Outcome = tuple[bool, str]

# Each condition as a state of an element, and whether the element must have it.
STATES: dict[t.Condition, tuple[State, bool]] = {
    "checked": ("checked", True),
    "unchecked": ("checked", False),
    "selected": ("selected", True),
    "unselected": ("selected", False),
    "enabled": ("disabled", False),
    "disabled": ("disabled", True),
    "focused": ("focused", True),
    "unfocused": ("focused", False),
}
_ERROR_WORDING = re.compile(
    r"\b(errors?|exception|fail(ed|ure)|went wrong|try again|retry|unable to|could ?n[o']t|can ?not|can't|invalid"
    r"|incorrect|declined|denied|unavailable|timed out|not found|no (internet|connection|network)|oops"
    r"|(has|keeps) stopp(ed|ing)|isn't responding)\b|错误|失败|异常|出错|重试|无法|超时|崩溃|不可用|开小差"
)


def evaluate(assertion: Assertion, observed: Observation) -> Evaluation:
    """Evaluate an assertion whose variables have been filled in."""
    match assertion:
        case AllOf():
            return _all_of([evaluate(part, observed) for part in assertion.of])
        case AnyOf():
            return _any_of(assertion, [evaluate(part, observed) for part in assertion.of])
        case Not():
            inner = evaluate(assertion.of, observed)
            truth = inner.truth if inner.truth is None or inner.subject_gone else not inner.truth
            return replace(inner, truth=truth, expected=assertion_text(assertion))
        case Became():
            return _became(assertion, observed)
        case _:
            return examine(assertion, observed)[0]


def examine(assertion: Simple, observed: Observation) -> tuple[Evaluation, EvidenceReader]:
    """Evaluate one simple assertion. The reader that is returned knows the wording that it rests on."""
    reader = EvidenceReader(observed, getattr(assertion, "scope", "showing"))
    try:
        truth, seen = _decide(assertion, reader)
        evaluation = Evaluation(truth, assertion_text(assertion), seen)
    except Gone as gone:
        evaluation = Evaluation(
            False, assertion_text(assertion), str(gone), subject_gone=not isinstance(assertion, Present)
        )
    except Unclear as unclear:
        evaluation = Evaluation(None, assertion_text(assertion), str(unclear), unread_list=unclear.unread_list)
    return replace(evaluation, evidence=tuple(dict.fromkeys(match.element for match in reader.read))), reader


def _all_of(results: Sequence[Evaluation]) -> Evaluation:
    if false := [evaluation for evaluation in results if evaluation.truth is False]:
        return _joined(False, false)
    if unsure := [evaluation for evaluation in results if evaluation.truth is None]:
        return _joined(None, unsure)
    return _joined(True, results)


def _any_of(assertion: AnyOf, results: Sequence[Evaluation]) -> Evaluation:
    if true := next((evaluation for evaluation in results if evaluation.truth), None):
        return true
    if unsure := [evaluation for evaluation in results if evaluation.truth is None]:
        return replace(_joined(None, unsure), expected=assertion_text(assertion))
    false = replace(_joined(False, results), expected=assertion_text(assertion))
    if not assertion.unseen:
        return false
    seen = f"{false.seen}; there is no test yet for: {'; '.join(assertion.unseen)}"
    return replace(false, truth=None, seen=seen, unseen_branch=True)


def _became(assertion: Became, observed: Observation) -> Evaluation:
    now = replace(evaluate(assertion.of, observed), expected=assertion_text(assertion))
    if not now.truth:
        return now
    if observed.before is None:
        return replace(now, truth=None, seen="no action before this check")
    then = evaluate(assertion.of, Observation(observed.before))
    if then.truth:
        return replace(now, truth=False, seen=f"{now.seen}, as before the last action")
    if then.truth is None and not observed.before.blank:
        return replace(now, truth=None, seen=f"{then.seen} before the last action")
    return now


def _joined(truth: bool | None, results: Sequence[Evaluation]) -> Evaluation:
    return Evaluation(
        truth,
        " and ".join(evaluation.expected for evaluation in results),
        "; ".join(dict.fromkeys(evaluation.seen for evaluation in results)),
        tuple(dict.fromkeys(element for evaluation in results for element in evaluation.evidence)),
        unseen_branch=all(evaluation.unseen_branch for evaluation in results),
        unread_list=next((evaluation.unread_list for evaluation in results if evaluation.unread_list), None),
        subject_gone=any(evaluation.subject_gone for evaluation in results),
    )


def _decide(assertion: t.Simple, reader: EvidenceReader) -> _Outcome:
    match assertion:
        case t.ScreenIs():
            return _screen(assertion, reader)
        case t.Present():
            return True, listed(reader.affirmed(assertion.what))
        case t.Absent():
            # A passing "Saving…" is over when it has gone; a passing "Payment failed" still happened.
            shown = [m for m in reader.showing(assertion.what) if not _is_progress_message(m, reader.observed)]
            found = shown or reader.every(assertion.what)
            return not found, listed(found) or "none"
        case t.Value():
            return _value(assertion, reader)
        case t.Pattern():
            return _all_fit(assertion, reader, lambda match: matches(assertion.pattern, tidy(match.text)))
        case t.HasState():
            return _state(assertion, reader)
        case t.Count():
            return _count(assertion, reader)
        case t.Order():
            return _order(assertion, reader)
        case t.Compare():
            return _compare(assertion, reader)
        case t.Changed():
            return _changed(assertion, reader)
        case t.PageSays():
            return _page(assertion, reader.observed)
        case t.DialogShowing():
            return reader.observed.has_dialog or _none(
                reader
            ), "a dialog" if reader.observed.has_dialog else "no dialog"
        case t.SpinnerShowing():
            return reader.observed.loading or _none(reader), "a spinner" if reader.observed.loading else "no spinner"
        case t.ErrorShowing():
            wording = (match for e in (*reader.elements, *reader.observed.messages) for match in pieces_of(e))
            reader.read += [match for match in wording if _ERROR_WORDING.search(folded(match.text))]
            return bool(reader.read) or _none(reader), listed(reader.read) or "no error message"


def _is_progress_message(match: Match, observed: Observation) -> bool:
    return match.element in observed.messages and tidy(match.text).endswith("...")


def _none(reader: EvidenceReader) -> bool:
    if reader.observed.blind:
        raise Unclear(reader.observed.blind)
    return False


def _screen(assertion: t.ScreenIs, reader: EvidenceReader) -> _Outcome:
    title = reader.observed.title
    missing = []
    if assertion.title is not None:
        named = [
            match for match in (pieces_of(title) if title else []) if folded(match.text) == folded(assertion.title)
        ]
        reader.read += named
        missing += [] if named else [f"the title {quoted(assertion.title)}"]
    if assertion.tab is not None:
        tabs = [m for m in select(Selector(label=assertion.tab), reader.elements) if "selected" in m.element.states]
        reader.read += tabs
        missing += [] if tabs else [f"{quoted(assertion.tab)} selected"]
    for control in assertion.controls:
        found = select(control, reader.elements)
        reader.read += found
        missing += [] if found else [describe_selector(control)]
    here = f"the screen {quoted(title.label)}" if title else "a screen with no title"
    return (_none(reader), f"{here}, without {', '.join(missing)}") if missing else (True, here)


def _page(assertion: t.PageSays, observed: Observation) -> _Outcome:
    if not (observed.url and assertion.text.strip()):
        raise Unclear("nothing to look for: the text is empty" if observed.url else "a screen that is no web page")
    if assertion.part == "page_title":
        title, wanted = observed.page_title, assertion.text
        return affirms(title, wanted) if assertion.match == "contains" else folded(title) == folded(wanted), quoted(
            title
        )
    url, wanted = unquote(observed.url), unquote(assertion.text)
    if assertion.match == "contains":  # /orders/1 is not in /orders/17
        return re.search(re.escape(wanted) + r"(?!\d)" * wanted[-1].isdigit(), url) is not None, quoted(url)
    local = urlsplit(url)._replace(scheme="", netloc="")
    return wanted.rstrip("/") in {each.rstrip("/") for each in (url, local.geturl(), local.path)}, quoted(url)


def _value(assertion: t.Value, reader: EvidenceReader) -> _Outcome:
    if assertion.match == "contains" and not assertion.text.strip():
        raise Unclear("nothing to look for: the text is empty")
    return _all_fit(assertion, reader, lambda match: _says(match, assertion))


def _all_fit(assertion: t.Value | t.Pattern, reader: EvidenceReader, fits: Callable[[Match], bool]) -> _Outcome:
    found = reader.column(assertion.of) if assertion.each else [reader.one(assertion.of)]
    wrong = [match for match in found if not fits(match)]
    return not wrong, listed(wrong or found)


def _says(match: Match, assertion: t.Value) -> bool:
    if assertion.match == "contains":
        return affirms(match.text, assertion.text)
    plain = tidy if match.element.role == "field" else folded  # typed text keeps its case
    return plain(match.text) == plain(assertion.text) or same_amount(match.text, assertion.text)


def _state(assertion: t.HasState, reader: EvidenceReader) -> _Outcome:
    state, wanted = STATES[assertion.state]
    named = list(dict.fromkeys(match.element for match in reader.some(assertion.of)))
    toggles = list(dict.fromkeys(toggle for e in named if (toggle := toggle_of(e, reader.elements))))
    controls = [element for element in named if element.actionable or state in element.states]
    if state == "checked" or (state == "selected" and toggles and all(state not in e.states for e in named)):
        state, controls = "checked", toggles
    if not controls:
        raise Unclear(f"{name_of(named[0])}, which has no such state")
    if len(controls) > 1:
        raise Unclear(f"{len(controls)} controls that fit {describe_selector(assertion.of)}")
    has = state in controls[0].states
    reader.read.append(whole_of(controls[0]))
    return has == wanted, f"{name_of(controls[0])} is {'' if has else 'not '}{state}"


def _count(assertion: t.Count, reader: EvidenceReader) -> _Outcome:
    wanted = reader.numbers(assertion.number)
    in_view = distinct(select(assertion.of, reader.elements))
    # Rows out of sight cannot undo "at least".
    enough = assertion.op in (">", ">=") and all(OPERATORS[assertion.op](len(in_view), each) for each in wanted)
    found = in_view if enough else reader.every(assertion.of)
    reader.read += found if enough else []
    against = "" if isinstance(assertion.number, str) else f" against {wanted[0]}"
    return all(
        OPERATORS[assertion.op](len(found), each) for each in wanted
    ), f"{len(found)}{against}: {listed(found) or 'none'}"


def _order(assertion: t.Order, reader: EvidenceReader) -> _Outcome:
    if assertion.by == "position":
        found = [reader.one(selector) for selector in assertion.of]
        in_order = all(_precedes(a, b, reader) for a, b in pairwise(found))
        return in_order, listed(found) if in_order else "another order"
    found = [match for selector in assertion.of for match in reader.column(selector)]
    if len(found) < 2:
        raise Unclear(f"only {listed(found)}, which shows no order")
    texts = [match.text for match in found]
    keys: list[Any] = [folded(text) for text in texts] if assertion.by in ("a-z", "z-a") else [*like_numbers(texts)]
    follows = OPERATORS["<=" if assertion.by in ("ascending", "a-z") else ">="]
    wrong = next((index for index, pair in enumerate(pairwise(keys)) if not follows(*pair)), None)
    if wrong is None:
        return True, listed(found)
    return False, f"{listed([found[wrong]])} before {listed([found[wrong + 1]])}"


def _precedes(first: Match, second: Match, reader: EvidenceReader) -> bool:
    # Rows from several readings share no coordinates.
    if reader.observed.listings and reader.elements is reader.observed.with_list:
        return reader.elements.index(first.element) < reader.elements.index(second.element)
    a, b = first.node.bounds, second.node.bounds
    level = min(a[3], b[3]) - max(a[1], b[1]) > min(a[3] - a[1], b[3] - b[1]) / 2
    return a[0] < b[0] if level else a[1] < b[1]


def _compare(assertion: t.Compare, reader: EvidenceReader) -> _Outcome:
    left, right = reader.numbers(assertion.left), reader.numbers(assertion.right)
    texts = [match.text for match in reader.read] + ([assertion.right] if isinstance(assertion.right, str) else [])
    if len(set().union(*map(currencies, texts))) > 1:
        return False, f"different currencies: {listed(reader.read)}"
    multiplied = any(
        isinstance(side, t.Numbers) and side.take == "product" for side in (assertion.left, assertion.right)
    )
    units = set(map(measure_of if assertion.op == "=" else unit_of, texts)) - {""}  # 3 items can equal 3 results
    if len(units) > 1 and not multiplied:
        raise Unclear(f"numbers in different units: {listed(reader.read)}")
    wrong = next(((a, b) for a in left for b in right if not OPERATORS[assertion.op](a, b)), None)
    a, b = wrong or (left[0], right[0])
    return wrong is None, f"{a} against {b}, from {listed(list(dict.fromkeys(reader.read)))}"


def _changed(assertion: t.Changed, reader: EvidenceReader) -> _Outcome:
    now = reader.one(assertion.of)
    if reader.observed.before is None:
        raise Unclear("no action before this check")
    try:
        then = EvidenceReader(Observation(reader.observed.before)).one(assertion.of)
    except Gone:
        raise Unclear(f"no {describe_selector(assertion.of)} before the last action") from None
    seen = f"{listed([then])} before the last action and {listed([now])} now"
    if assertion.op == "!=" and assertion.by is None:
        return tidy(now.text) != tidy(then.text), seen
    old, new = like_numbers([then.text, now.text])
    return OPERATORS[assertion.op](new, old) and (assertion.by is None or abs(new - old) == number(assertion.by)), seen
