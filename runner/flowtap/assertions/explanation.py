"""An assertion that did not hold, in a person's words. The exact form, with ids and operators, is for lock files."""

from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from flowtap.assertions import types as t
from flowtap.assertions.evidence import Evaluation, Observation
from flowtap.assertions.matchers import evaluate
from flowtap.assertions.reader import EvidenceReader, Gone, Unclear, listed
from flowtap.assertions.types import Assertion, clauses, parts, selectors
from flowtap.assertions.wording import arithmetic, assertion_text
from flowtap.formatting import counted
from flowtap.screen.element_text import quoted
from flowtap.screen.locators.selector import Selector, describe_selector, place_of
from flowtap.text.values import OPERATORS
from flowtap.text.words import split_camel_case

_BOUNDS = {"=": "", "!=": "not ", "<": "less than ", "<=": "at most ", ">": "more than ", ">=": "at least "}
_TAKEN = {"each": "every", "sum": "the sum of every", "min": "the lowest", "max": "the highest"}


class Explanation(Struct, frozen=True):
    expected: str
    seen: str
    subject: str  # the element that was found and is wrong, whichever row it is in
    wanted: tuple[str, ...]  # the wording that it looked for


def explained(assertion: Assertion, observed: Observation, whole: Evaluation) -> Explanation:
    """Explain the clauses that came out as the whole assertion did."""
    found = {clause: evaluate(clause, observed) for clause in clauses(assertion)}
    failing = [clause for clause, evaluation in found.items() if evaluation.truth is whole.truth]
    if not failing:  # it turned on something that this observation does not show, such as a secret
        return Explanation(in_words(assertion), whole.seen, "", ())
    # Later clauses often fail only because the first does. A screen test is no more than its precondition.
    first = next((clause for clause in failing if not isinstance(clause, t.ScreenIs)), failing[0])
    leading = failing[: failing.index(first) + 1]
    about = [each for part in parts(first) for each in selectors(part)][:1] if found[first].evidence else []
    seen = (_seen(clause, found[clause].seen, observed, named=len(failing) > 1) for clause in failing)
    return Explanation(
        expected=", and ".join(map(in_words, failing)),
        seen="; ".join(dict.fromkeys(seen)),
        subject="".join(describe_selector(_in_any_row(each)) for each in about),
        wanted=tuple(text for clause in leading for text in _wording(clause)),
    )


def in_words(assertion: Assertion) -> str:
    scope = " in the whole list" if getattr(assertion, "scope", None) == "list" else ""
    match assertion:
        case t.AllOf():
            return ", and ".join(map(in_words, assertion.of))
        case t.AnyOf():
            return "either " + ", or ".join([*map(in_words, assertion.of), *assertion.unseen])
        case t.Not():
            return f"it is not so that {in_words(assertion.of)}"
        case t.Became():
            return f"{in_words(assertion.of)}, and only since the last action"
        case t.Count():
            times = counted(int(n), "time") if isinstance(n := assertion.number, str) and n.isdecimal() else None
            often = times or f"as many times as {_side(assertion.number)}"
            return f"{_noun(assertion.of)} shows {_BOUNDS[assertion.op]}{often}{scope}"
        case t.Compare():
            right = _side(assertion.right) + arithmetic(assertion)
            return f"{_side(assertion.left)}{scope} is {_BOUNDS[assertion.op]}{right}"
    return _with_nouns(assertion_text(assertion), assertion)


def _seen(clause: Assertion, exact: str, observed: Observation, *, named: bool) -> str:
    try:
        match clause:
            case t.Compare() | t.Not(of=t.Compare()):
                return _compared(next(part for part in parts(clause) if isinstance(part, t.Compare)), observed)
            case t.Count():
                found = EvidenceReader(observed, clause.scope).every(clause.of)
                shown = f"{_noun(clause.of)} shows {counted(len(found), 'time')}" + f": {listed(found)}" * bool(found)
                if isinstance(clause.number, str):
                    return shown
                return f"{shown}, and {_amount(clause.number, observed, clause.scope)}"
            case t.Value(each=False) | t.Pattern(each=False) if named:
                return f"{_noun(clause.of)} is {listed([EvidenceReader(observed, clause.scope).one(clause.of)])}"
            case t.Absent() if named and exact.startswith('"'):
                return f"{exact} is there"
    except (Gone, Unclear):
        pass  # the exact wording says which
    return _with_nouns(exact, clause)


def _compared(compare: t.Compare, observed: Observation) -> str:
    reader = EvidenceReader(observed, compare.scope)
    lefts, rights = reader.numbers(compare.left), reader.numbers(compare.right)
    pairs = [(left, right) for left in lefts for right in rights]
    wrong = next((pair for pair in pairs if not OPERATORS[compare.op](*pair)), pairs[0])
    sides = zip((compare.left, compare.right), wrong, strict=True)
    return ", and ".join(_amount(side, observed, compare.scope, n) for side, n in sides if not isinstance(side, str))


def _amount(side: t.Numbers, observed: Observation, scope: t.Scope, value: Decimal | None = None) -> str:
    """What one side of a comparison came to, as the screen shows it."""
    reader = EvidenceReader(observed, scope)
    values = reader.numbers(side)
    value, shown = values[0] if value is None else value, list(dict.fromkeys(reader.read))
    if side.take == "one":
        return f"{_side(side)} is {listed(shown)}"
    if side.take == "each":
        return f"one {_noun(side.of[0]).removeprefix('the ')} is {listed([shown[values.index(value)]])}"
    return f"{_side(side)} is {value} (from {listed(shown)})"


def _side(side: t.Numbers | str) -> str:
    if isinstance(side, str):
        return side
    nouns = [_noun(each) for each in side.of]
    if side.take in ("one", "product") or (side.take == "sum" and nouns[1:]):
        return (" plus " if side.take == "sum" else " times ").join(nouns)
    return f"{_TAKEN[side.take]} " + " and ".join(noun.removeprefix("the ") for noun in nouns)


def _with_nouns(text: str, assertion: Assertion) -> str:
    """The exact wording, with each selector as a person would name it."""
    named = {describe_selector(each): _noun(each) for part in parts(assertion) for each in selectors(part)}
    for exact in sorted(named, key=len, reverse=True):
        for word in ("no ", "each "):
            text = text.replace(word + exact, word + named[exact].removeprefix("the "))
        text = text.replace(exact, named[exact])
    return text


def _noun(selector: Selector) -> str:
    rows = [selector.row] if selector.row else [name.wording or "" for name in selector.row_has]
    where = f"in the row of {' and '.join(map(quoted, rows))}" * bool(rows)
    where += f" under {quoted(selector.under.wording or '')}" if selector.under else ""
    where += f" on the line of {quoted(selector.level.wording or '')}" if selector.level else ""
    place = {None: "", -1: "last "}.get(selector.nth, f"number {selector.nth} ")
    name = next((text for text in (selector.label, selector.text) if text is not None), None)
    if selector.beside:
        what = describe_selector(Selector(label=selector.beside))
    elif name is not None:
        what = describe_selector(Selector(selector.role, name))
    elif selector.title:
        what = "title"
    elif id := selector.id or (selector.inside and not selector.like and selector.inside[-1]):
        what = " ".join("".join(c if c.isalnum() else " " for c in split_camel_case(id)).lower().split())
    elif selector.column:
        what = quoted(selector.column)
    else:
        bare = Selector(selector.role, like=selector.like, cell=selector.cell) if _names(selector) else None
        what = describe_selector(bare) if bare else "text"
    if name is not None and place_of(selector) and not selector.id:
        where = (f"under {quoted(selector.column)} " if selector.column else "in its list " * (not where)) + where
    article = "the " if place or (name is None and not selector.beside) else ""
    return f"{article}{place}{what} {where.strip()}".strip()


def _names(selector: Selector) -> bool:
    """Whether it says more than where to look."""
    return any(
        (selector.role, selector.label, selector.text, selector.id, selector.beside, selector.like, selector.cell)
    )


def _in_any_row(selector: Selector) -> Selector:
    return (
        replace(selector, row=None, row_has=(), level=None, nth=None)
        if _names(selector) or place_of(selector)
        else selector
    )


def _wording(clause: Assertion) -> list[str]:
    if isinstance(clause, t.Absent | t.Not):
        return []
    texts: list[str | None] = []
    for part in parts(clause):
        texts += [text for each in selectors(part) for text in (each.label, each.text, each.beside, each.row)]
        texts += [part.text] if isinstance(part, t.Value) else [part.title] if isinstance(part, t.ScreenIs) else []
    return [text for text in texts if text]
