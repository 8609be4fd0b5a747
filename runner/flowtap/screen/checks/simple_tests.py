"""What each test means that is not made of other tests. Each gives whether it holds, and what was seen."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from flowtap.screen.checks import vocabulary as v
from flowtap.screen.checks.describing import describe_selector
from flowtap.screen.checks.patterns import matches
from flowtap.screen.checks.reading import Gone, Reader, Unclear, like_numbers, listed, number
from flowtap.screen.checks.scene import Scene
from flowtap.screen.checks.selecting import Match, distinct, pieces_of, select, toggle_of, whole_of
from flowtap.screen.checks.wording import OPERATORS, affirms, currencies, folded, measure_of, same_amount, tidy, unit_of
from flowtap.screen.naming import name_of, quoted
from flowtap.screen.tree import State

Outcome = tuple[bool, str]

# Each condition as a state of an element, and whether the element must have it.
STATES: dict[v.Condition, tuple[State, bool]] = {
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


def decide(test: v.Simple, reader: Reader) -> Outcome:
    match test:
        case v.ScreenIs():
            return _screen(test, reader)
        case v.Present():
            return True, listed(reader.affirmed(test.what))
        case v.Absent():
            # A passing "Saving…" is over when it has gone; a passing "Payment failed" still happened.
            shown = [m for m in reader.showing(test.what) if not _is_progress_message(m, reader.scene)]
            found = shown or reader.every(test.what)
            return not found, listed(found) or "none"
        case v.Value():
            return _value(test, reader)
        case v.Pattern():
            return _all_fit(test, reader, lambda match: matches(test.pattern, tidy(match.text)))
        case v.State():
            return _state(test, reader)
        case v.Count():
            return _count(test, reader)
        case v.Order():
            return _order(test, reader)
        case v.Compare():
            return _compare(test, reader)
        case v.Changed():
            return _changed(test, reader)
        case v.DialogShowing():
            return reader.scene.has_dialog or _none(reader), "a dialog" if reader.scene.has_dialog else "no dialog"
        case v.SpinnerShowing():
            return reader.scene.loading or _none(reader), "a spinner" if reader.scene.loading else "no spinner"
        case v.ErrorShowing():
            wording = (match for e in (*reader.elements, *reader.scene.messages) for match in pieces_of(e))
            reader.read += [match for match in wording if _ERROR_WORDING.search(folded(match.text))]
            return bool(reader.read) or _none(reader), listed(reader.read) or "no error message"


def _is_progress_message(match: Match, scene: Scene) -> bool:
    return match.element in scene.messages and tidy(match.text).endswith("...")


def _none(reader: Reader) -> bool:
    if reader.scene.blind:
        raise Unclear(reader.scene.blind)
    return False


def _screen(test: v.ScreenIs, reader: Reader) -> Outcome:
    title = reader.scene.title
    missing = []
    if test.title is not None:
        named = [match for match in (pieces_of(title) if title else []) if folded(match.text) == folded(test.title)]
        reader.read += named
        missing += [] if named else [f"the title {quoted(test.title)}"]
    if test.tab is not None:
        tabs = [m for m in select(v.Selector(label=test.tab), reader.elements) if "selected" in m.element.states]
        reader.read += tabs
        missing += [] if tabs else [f"{quoted(test.tab)} selected"]
    for control in test.controls:
        found = select(control, reader.elements)
        reader.read += found
        missing += [] if found else [describe_selector(control)]
    here = f"the screen {quoted(title.label)}" if title else "a screen with no title"
    return (_none(reader), f"{here}, without {', '.join(missing)}") if missing else (True, here)


def _value(test: v.Value, reader: Reader) -> Outcome:
    if test.match == "contains" and not test.text.strip():
        raise Unclear("nothing to look for: the text is empty")
    return _all_fit(test, reader, lambda match: _says(match, test))


def _all_fit(test: v.Value | v.Pattern, reader: Reader, fits: Callable[[Match], bool]) -> Outcome:
    found = reader.column(test.of) if test.each else [reader.one(test.of)]
    wrong = [match for match in found if not fits(match)]
    return not wrong, listed(wrong or found)


def _says(match: Match, test: v.Value) -> bool:
    if test.match == "contains":
        return affirms(match.text, test.text)
    plain = tidy if match.element.role == "field" else folded  # typed text keeps its case
    return plain(match.text) == plain(test.text) or same_amount(match.text, test.text)


def _state(test: v.State, reader: Reader) -> Outcome:
    state, wanted = STATES[test.state]
    named = list(dict.fromkeys(match.element for match in reader.some(test.of)))
    toggles = list(dict.fromkeys(toggle for e in named if (toggle := toggle_of(e, reader.elements))))
    controls = [element for element in named if element.actionable or state in element.states]
    if state == "checked" or (state == "selected" and toggles and all(state not in e.states for e in named)):
        state, controls = "checked", toggles
    if not controls:
        raise Unclear(f"{name_of(named[0])}, which has no such state")
    if len(controls) > 1:
        raise Unclear(f"{len(controls)} controls that fit {describe_selector(test.of)}")
    has = state in controls[0].states
    reader.read.append(whole_of(controls[0]))
    return has == wanted, f"{name_of(controls[0])} is {'' if has else 'not '}{state}"


def _count(test: v.Count, reader: Reader) -> Outcome:
    wanted = reader.numbers(test.number)
    in_view = distinct(select(test.of, reader.elements))
    # Rows out of sight cannot undo "at least".
    enough = test.op in (">", ">=") and all(OPERATORS[test.op](len(in_view), each) for each in wanted)
    found = in_view if enough else reader.every(test.of)
    reader.read += found if enough else []
    against = "" if isinstance(test.number, str) else f" against {wanted[0]}"
    return all(
        OPERATORS[test.op](len(found), each) for each in wanted
    ), f"{len(found)}{against}: {listed(found) or 'none'}"


def _order(test: v.Order, reader: Reader) -> Outcome:
    if test.by == "position":
        found = [reader.one(selector) for selector in test.of]
        in_order = all(_precedes(a, b, reader) for a, b in pairwise(found))
        return in_order, listed(found) if in_order else "another order"
    found = [match for selector in test.of for match in reader.column(selector)]
    if len(found) < 2:
        raise Unclear(f"only {listed(found)}, which shows no order")
    texts = [match.text for match in found]
    keys: list[Any] = [folded(text) for text in texts] if test.by in ("a-z", "z-a") else [*like_numbers(texts)]
    follows = OPERATORS["<=" if test.by in ("ascending", "a-z") else ">="]
    wrong = next((index for index, pair in enumerate(pairwise(keys)) if not follows(*pair)), None)
    if wrong is None:
        return True, listed(found)
    return False, f"{listed([found[wrong]])} before {listed([found[wrong + 1]])}"


def _precedes(first: Match, second: Match, reader: Reader) -> bool:
    # Rows from several readings share no coordinates.
    if reader.scene.listings and reader.elements is reader.scene.with_list:
        return reader.elements.index(first.element) < reader.elements.index(second.element)
    a, b = first.node.bounds, second.node.bounds
    level = min(a[3], b[3]) - max(a[1], b[1]) > min(a[3] - a[1], b[3] - b[1]) / 2
    return a[0] < b[0] if level else a[1] < b[1]


def _compare(test: v.Compare, reader: Reader) -> Outcome:
    left, right = reader.numbers(test.left), reader.numbers(test.right)
    texts = [match.text for match in reader.read] + ([test.right] if isinstance(test.right, str) else [])
    if len(set().union(*map(currencies, texts))) > 1:
        return False, f"different currencies: {listed(reader.read)}"
    multiplied = any(isinstance(side, v.Numbers) and side.take == "product" for side in (test.left, test.right))
    units = set(map(measure_of if test.op == "=" else unit_of, texts)) - {""}  # 3 items can equal 3 results
    if len(units) > 1 and not multiplied:
        raise Unclear(f"numbers in different units: {listed(reader.read)}")
    wrong = next(((a, b) for a in left for b in right if not OPERATORS[test.op](a, b)), None)
    a, b = wrong or (left[0], right[0])
    return wrong is None, f"{a} against {b}, from {listed(list(dict.fromkeys(reader.read)))}"


def _changed(test: v.Changed, reader: Reader) -> Outcome:
    now = reader.one(test.of)
    if reader.scene.before is None:
        raise Unclear("no action before this check")
    try:
        then = Reader(Scene(reader.scene.before)).one(test.of)
    except Gone:
        raise Unclear(f"no {describe_selector(test.of)} before the last action") from None
    seen = f"{listed([then])} before the last action and {listed([now])} now"
    if test.op == "!=" and test.by is None:
        return tidy(now.text) != tidy(then.text), seen
    old, new = like_numbers([then.text, now.text])
    return OPERATORS[test.op](new, old) and (test.by is None or abs(new - old) == number(test.by)), seen
