"""Evaluating each kind of assertion to true, false or could not tell."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP
from urllib.parse import unquote, urlsplit

from flowtap.assertions import lists
from flowtap.assertions import types as t
from flowtap.assertions.evidence import Evaluation, Observation
from flowtap.assertions.messages import error_wording, nothing_new
from flowtap.assertions.reader import EvidenceReader, Gone, Outcome, Unclear, Unmet, listed
from flowtap.assertions.screens import is_showing
from flowtap.assertions.types import AllOf, AnyOf, Assertion, Became, Not, Present, Simple, matches
from flowtap.assertions.wording import assertion_text
from flowtap.screen.element_text import name_of, quoted
from flowtap.screen.locators.selector import Match, describe_selector, distinct, select, toggle_of, whole_of
from flowtap.screen.tree import State
from flowtap.text.values import (
    OPERATORS,
    affirms,
    contexts_of,
    currencies,
    folded,
    is_same_context,
    measure_of,
    same_amount,
    tidy,
    unit_of,
)

_ADDRESS_IN_QUERY = re.compile(r"(?<==)(https?:)?/[^&#]*")  # as in /login?next=/account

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
    "struck": ("struck", True),
    "unstruck": ("struck", False),
}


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
        reader.require_formats(holds=truth)
        evaluation = Evaluation(truth, assertion_text(assertion), seen)
    except Gone as gone:
        evaluation = Evaluation(False, assertion_text(assertion), str(gone), missing=gone.missing)
        evaluation = replace(evaluation, subject_gone=not isinstance(assertion, Present))
    except Unclear as unclear:
        evaluation = Evaluation(None, assertion_text(assertion), str(unclear), unread_list=unclear.unread_list)
        evaluation = replace(evaluation, unseen_branch=isinstance(unclear, Unmet))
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
    if (earlier := observed.earlier()) is None:
        return replace(now, truth=None, seen="no earlier action")
    then = evaluate(assertion.of, earlier)
    if then.truth and isinstance(assertion.of, Present) and _is_one_more(assertion.of, observed, earlier):
        return now
    if then.truth:
        return replace(now, truth=False, seen=f"{now.seen}, as before the last action")
    if then.truth is None and not (earlier.screen.blank or then.unseen_branch):
        return replace(now, truth=None, seen=f"{then.seen} before the last action")
    return now


def _is_one_more(present: Present, now: Observation, earlier: Observation) -> bool:
    """Whether it shows once more than it did, as a toast does on top of the last one."""
    return len(distinct(select(present.what, now.elements))) > len(distinct(select(present.what, earlier.elements))) > 0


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


def _decide(assertion: t.Simple, reader: EvidenceReader) -> Outcome:
    match assertion:
        case t.ScreenIs():
            holds, seen = is_showing(assertion, reader)
            return holds or _none(reader), seen
        case t.Present():
            found = reader.affirmed(assertion.what)
            _in_context(found, assertion.what.text or "", assertion.contexts, reader)
            return True, listed(found)
        case t.Absent():
            # A passing "Saving…" is over when it has gone; a passing "Payment failed" still happened.
            shown = [m for m in reader.showing(assertion.what) if not _is_progress_message(m, reader.observed)]
            if not (found := shown or reader.every(assertion.what)):
                reader.require_list(assertion.what)
            return not found, listed(found) or "none"
        case t.Value():
            return _value(assertion, reader)
        case t.Items():
            return _items(assertion, reader)
        case t.Unbroken():
            return lists.unbroken(assertion, reader)
        case t.Offers():
            return lists.offers(assertion, reader)
        case t.Pattern():
            return _all_fit(assertion, reader, lambda match: _has_pattern(match, assertion.pattern))
        case t.HasState():
            return _state(assertion, reader)
        case t.Count():
            return lists.count(assertion, reader)
        case t.Order():
            return lists.order(assertion, reader)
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
            reader.read += error_wording(reader.observed)
            return bool(reader.read) or _none(reader), listed(reader.read) or "no error message"
        case t.NothingNew():
            return nothing_new(assertion, reader)
        case t.Looks():
            return _looks(assertion, reader)


def _has_pattern(match: Match, pattern: str) -> bool:
    """The value may be tested with its own caption or without."""
    return any(matches(pattern, tidy(text)) for text in (match.text, (match.piece or match).text))


def _is_progress_message(match: Match, observed: Observation) -> bool:
    return match.element in observed.messages and tidy(match.text).endswith("...")


def _none(reader: EvidenceReader) -> bool:
    if reader.observed.blind:
        raise Unclear(reader.observed.blind)
    return False


def _page(assertion: t.PageSays, observed: Observation) -> Outcome:
    if not (observed.url and assertion.text.strip()):
        raise Unclear("nothing to look for: the text is empty" if observed.url else "a screen that is no web page")
    if assertion.part == "page_title":
        title, wanted = observed.page_title, assertion.text
        return affirms(title, wanted) if assertion.match == "contains" else folded(title) == folded(wanted), quoted(
            title
        )
    url, wanted = unquote(observed.url), unquote(assertion.text)
    if assertion.match == "contains":  # /orders/1 is not in /orders/17
        pattern = re.compile(re.escape(wanted) + r"(?!\d)" * wanted[-1].isdigit())
        if "=" not in wanted and pattern.search(url) and not pattern.search(_ADDRESS_IN_QUERY.sub("", url)):
            raise Unclear(f"{quoted(url)}, which has it only in the address of another page")
        return pattern.search(url) is not None, quoted(url)
    local = urlsplit(url)._replace(scheme="", netloc="")
    return wanted.rstrip("/") in {each.rstrip("/") for each in (url, local.geturl(), local.path)}, quoted(url)


def _looks(assertion: t.Looks, reader: EvidenceReader) -> Outcome:
    element = reader.one(assertion.of).element if assertion.of else None
    is_same = reader.observed.setting.shows_picture(assertion.picture, element.bounds if element else None)
    if not is_same:
        raise Unmet(f"{'no picture' if is_same is None else 'other pixels than in'} {assertion.picture}")
    return True, f"the pixels of {assertion.picture}"


def _in_context(found: Sequence[Match], phrase: str, recorded: Sequence[str], reader: EvidenceReader) -> None:
    """Raise unless the phrase stands alone, or in a statement like the one that it was recorded in."""
    typed = reader.observed.setting.typed
    seen = (c for m in found for c in contexts_of(m.text, phrase, typed) or contexts_of(m.element.label, phrase, typed))
    if recorded and not any(is_same_context(context, each) for context in seen for each in recorded):
        raise Unmet(f"{listed(found)}, where {quoted(phrase)} is part of another statement than it was recorded in")


def _value(assertion: t.Value, reader: EvidenceReader) -> Outcome:
    if assertion.match not in ("equals", "differs") and not assertion.text.strip():
        raise Unclear("nothing to look for: the text is empty")
    fits, seen = _all_fit(assertion, reader, lambda match: _says(match, assertion.text, assertion.match, reader))
    for match in reader.read if fits else ():
        _in_context([match], assertion.text, assertion.contexts, reader)
    return fits, seen


def _items(assertion: t.Items, reader: EvidenceReader) -> Outcome:
    found = reader.column(assertion.of)
    left = list(found)
    # The longest first, so that "Tea" does not take the row of "Green tea".
    for wanted in assertion.are if assertion.ordered else sorted(assertion.are, key=len, reverse=True):
        among = left[:1] if assertion.ordered else left
        taken = next((match for match in among if _says(match, wanted, assertion.match, reader)), None)
        if taken is None:
            return False, listed(found)
        left.remove(taken)
    return not left, listed(found)


def _all_fit(assertion: t.Value | t.Pattern, reader: EvidenceReader, fits: Callable[[Match], bool]) -> Outcome:
    found = reader.column(assertion.of, of_each=True) if assertion.each else [reader.one(assertion.of)]
    wrong = [match for match in found if not fits(match)]
    return not wrong, listed(wrong or found)


def _says(match: Match, wanted: str, how: t.TextMatch, reader: EvidenceReader) -> bool:
    if how == "contains":
        return affirms(match.text, wanted)
    if how == "differs":
        return not _says(match, wanted, "equals", reader)
    if how != "equals":
        test = {"starts": str.startswith, "ends": str.endswith, "letters": str.__contains__}[how]
        return test(folded(match.text), folded(wanted))
    plain = tidy if match.element.role == "field" else folded  # typed text keeps its case
    mark = reader.observed.mark_for(match.text, wanted)
    return plain(match.text) == plain(wanted) or same_amount(match.text, wanted, mark)


def _state(assertion: t.HasState, reader: EvidenceReader) -> Outcome:
    if assertion.each:
        outcomes = [_state_of([match], assertion, reader) for match in reader.column(assertion.of, of_each=True)]
        return next((outcome for outcome in outcomes if not outcome[0]), outcomes[0])
    return _state_of(reader.some(assertion.of), assertion, reader)


def _state_of(found: Sequence[Match], assertion: t.HasState, reader: EvidenceReader) -> Outcome:
    state, wanted = STATES[assertion.state]
    named = list(dict.fromkeys(match.element for match in found))
    toggles = list(dict.fromkeys(toggle for e in named if (toggle := toggle_of(e, reader.elements))))
    controls = [element for element in named if element.actionable or state in element.states]
    if state == "checked" or (state == "selected" and toggles and all(state not in e.states for e in named)):
        state, controls = "checked", toggles
    if state == "struck":
        controls = list({element.texts: element for element in named}.values())  # a toggle shares its label
    if not controls:
        raise Unclear(f"{name_of(named[0])}, which has no such state")
    if len(controls) > 1:
        raise Unclear(f"{len(controls)} controls that fit {describe_selector(assertion.of)}")
    has = state in controls[0].states
    reader.read.append(whole_of(controls[0]))
    return has == wanted, f"{name_of(controls[0])} is {'' if has else 'not '}{state}"


def _compare(assertion: t.Compare, reader: EvidenceReader) -> Outcome:
    left, right = reader.numbers(assertion.left), reader.numbers(assertion.right)
    right = [each * reader.number(assertion.times or "1") + reader.number(assertion.plus or "0") for each in right]
    if assertion.times:  # a share of an amount is shown rounded
        right = [each.quantize(left[0], ROUND_HALF_UP) if left[0].as_tuple().exponent else each for each in right]
    texts = [match.text for match in reader.values] + ([assertion.right] if isinstance(assertion.right, str) else [])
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


def _changed(assertion: t.Changed, reader: EvidenceReader) -> Outcome:
    now = reader.one(assertion.of)
    if (earlier := reader.observed.earlier()) is None:
        raise Unclear("no earlier action")
    try:
        then = EvidenceReader(earlier).one(assertion.of)
    except Gone:
        raise Unclear(f"no {describe_selector(assertion.of)} before the last action") from None
    seen = f"{listed([then])} before the last action and {listed([now])} now"
    if assertion.op == "!=" and assertion.by is None:
        return tidy(now.text) != tidy(then.text), seen
    old, new = reader.like_numbers([then.text, now.text])
    is_by_so_much = assertion.by is None or abs(new - old) == reader.number(assertion.by)
    return OPERATORS[assertion.op](new, old) and is_by_so_much, seen
