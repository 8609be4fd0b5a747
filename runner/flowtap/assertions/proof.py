"""Proving that an assertion says what its claim says, and fails on broken copies of the screen."""

from collections.abc import Callable, Collection, Iterator, Sequence
from decimal import Decimal
from itertools import chain

from msgspec import Struct

from flowtap.assertions import claims
from flowtap.assertions import types as t
from flowtap.assertions.anchors import other_screens
from flowtap.assertions.columns import is_on_page
from flowtap.assertions.evidence import Observation
from flowtap.assertions.matchers import evaluate, examine
from flowtap.assertions.mutations import mutations, swaps
from flowtap.assertions.types import literal_digits
from flowtap.assertions.wording import assertion_text
from flowtap.screen.element_text import quoted
from flowtap.screen.locators.selector import Selector, distinct, place_of, select
from flowtap.screen.screen import Screen
from flowtap.screen.tree import Element
from flowtap.text.values import contains, is_bare_number, numbers_in

_LARGEST_IN_WORDS = 100


class ProofInput(Struct, frozen=True):
    """A claim, as a template, and all that the run knows when it is judged."""

    claim: str
    observed: Observation
    seen: Sequence[Screen] = ()  # earlier in this run
    fill: Callable[[t.Assertion], t.Assertion] = lambda assertion: assertion
    relations: Collection[str] = ()  # what a model says that the claim asserts


def refusal(assertion: t.Assertion, case: ProofInput) -> str | None:
    """Why the assertion may not be recorded, or None when it is proven."""
    return next(_objections(assertion, case), None)


def clause_refusal(clause: t.Assertion, case: ProofInput) -> str | None:
    """Why one clause may not be recorded, whatever the others are."""
    filled = case.fill(clause)
    objections = chain(_about_truth(filled, case), _about_data(clause, case), _about_part(filled, case, anchored=True))
    return next(objections, None)


def doubts(assertion: t.Assertion, case: ProofInput) -> list[str]:
    """What only someone who reads the claim's language can settle."""
    # "More than 0" only says that there are some.
    unsaid = (unknown for part, _, unknown in _unknown_numbers(assertion, case) if not _is_some(part))
    numbers = (number for unknown in unsaid for number in unknown)
    notes = [
        f"the claim does not have {number} in digits, so it must give that in another way" for number in set(numbers)
    ]
    read = set(evaluate(case.fill(assertion), case.observed).evidence)
    notes += [
        f"the screen has a value for {quoted(e.label)} that no check reads, which is a gap if the claim means it"
        for e in case.observed.elements
        if is_on_page(e) and contains(case.claim, e.label) and _has_unread_value(e, e.label, case, read)
    ]
    return sorted(set(notes))


def is_screen_assertion(assertion: t.Assertion) -> bool:
    return isinstance(assertion.of if isinstance(assertion, t.Became) else assertion, t.ScreenIs)


def is_absence(assertion: t.Assertion) -> bool:
    """Whether the assertion only says that something is missing, and so would hold on most screens."""
    match assertion:
        case t.Count():
            return assertion.op in ("<", "<=", "!=") or (assertion.op == "=" and _may_be_zero(assertion.number))
        case t.Not():
            return not isinstance(assertion.of, t.Value | t.Pattern | t.HasState | t.Compare | t.Order | t.Changed)
        case t.Became():
            return is_absence(assertion.of)
        case _:
            return isinstance(assertion, t.Absent | t.NothingNew)


def wording_behind(assertion: t.Assertion, evidence: Sequence[Element]) -> list[str]:
    """The wording that an assertion looks for, and the wording that it found."""
    signs = (text for p in t.parts(assertion) if isinstance(p, t.ScreenIs) for text in (p.heading, *p.labels) if text)
    wording = [
        *signs,
        *(text for part in t.parts(assertion) for text in _constants_of(part)),
        *(e.label for e in evidence),
    ]
    return wording + [words for part in t.parts(assertion) if isinstance(part, t.AnyOf) for words in part.unseen]


def _is_some(part: t.Assertion) -> bool:
    return isinstance(part, t.Count) and (part.op, part.number) in ((">", "0"), (">=", "1"))


def _may_be_zero(number: t.Numbers | str) -> bool:
    return isinstance(number, str) and (number == "0" or bool(claims.variables_in(number)))


def _objections(assertion: t.Assertion, case: ProofInput) -> Iterator[str]:
    filled = case.fill(assertion)
    yield from _about_truth(filled, case)
    if evaluate(filled, Observation(Screen([]), case.observed.before)).truth:
        yield "it holds on a blank screen"
    yield from _about_data(assertion, case)
    yield from _about_literals(assertion, case)
    yield from _about_names(filled, case, evaluate(filled, case.observed).evidence)
    yield from _about_part(filled, case, anchored=False)
    yield from _about_rows(filled, case)
    yield from _about_relations(assertion, case)


def _about_truth(assertion: t.Assertion, case: ProofInput) -> Iterator[str]:
    if not (here := evaluate(assertion, case.observed)).truth:
        yield f"it does not hold here: expected {here.expected}, seen {here.seen}"


def _about_part(assertion: t.Assertion, case: ProofInput, *, anchored: bool) -> Iterator[str]:
    match assertion:
        case t.AllOf():
            anchored = anchored or not all(map(is_absence, t.clauses(assertion)))
            for part in assertion.of:
                yield from _about_part(part, case, anchored=anchored)
        case t.AnyOf():
            for branch in assertion.of:
                if not evaluate(branch, case.observed).truth:
                    yield f"the alternative {assertion_text(branch)} does not hold here, so it cannot be proven"
                yield from _about_part(branch, case, anchored=anchored)
        case t.Became():
            yield from _about_part(assertion.of, case, anchored=anchored)
        case _ if is_absence(assertion) and not anchored:
            yield f"{assertion_text(assertion)} is an absence, which needs a screen test beside it"
        case t.Not():
            if isinstance(assertion.of, t.Simple):
                yield from _about_simple(assertion.of, case, negated=True)
            else:
                yield "only a single test can be negated"
        case _:
            yield from _about_simple(assertion, case, negated=False)


def _about_simple(assertion: t.Simple, case: ProofInput, *, negated: bool) -> Iterator[str]:
    whole = t.Not(assertion) if negated else assertion
    evidence = examine(assertion, case.observed)[1].read
    if isinstance(assertion, t.ScreenIs) and not negated:
        for other in other_screens(case.observed.screen, case.seen):
            if evaluate(assertion, Observation(other)).truth:
                yield f"{assertion_text(assertion)} also holds on {other.place()}: point at what only this one has"
    if (
        isinstance(assertion, t.Present)
        and not negated
        and not (assertion.what.beside or assertion.what.row or assertion.what.names or place_of(assertion.what))
    ):
        wording = assertion.what.label or assertion.what.text or assertion.what.like or ""
        if is_bare_number(wording) and not assertion.what.in_list:
            yield f"{quoted(wording)} could stand anywhere: use a value test, with its caption or row in `names`"
    for mutation in mutations(assertion, negated, evidence, case.observed):
        if all(evaluate(whole, copy).truth for copy in mutation.copies):
            yield f"{assertion_text(whole)} does not fail {mutation.what}"


def _about_rows(assertion: t.Assertion, case: ProofInput) -> Iterator[str]:
    """Object if what the claim puts in one row would pass in two."""
    singles = (c for c in t.parts(assertion) if isinstance(c, t.Present | t.Value | t.Compare | t.HasState))
    read = (examine(clause, case.observed)[1].read for clause in singles if not _reads_every_row(clause))
    evidence = [found[0] for found in read if len(distinct(found)) == 1]
    for mutation in (
        () if any(isinstance(part, t.AnyOf) for part in t.parts(assertion)) else swaps(evidence, case.observed)
    ):
        if all(evaluate(assertion, copy).truth for copy in mutation.copies):
            yield f"the test does not fail {mutation.what}: tie each value to its row with `names`"


def _reads_every_row(part: t.Assertion) -> bool:
    sides = (part.left, part.right) if isinstance(part, t.Compare) else ()
    is_column = any(getattr(side, "take", "one") != "one" for side in sides) or getattr(part, "each", False)
    return is_column or isinstance(part, t.Count | t.Order | t.Absent | t.Items | t.Offers | t.Unbroken)


def _is_ordered(part: t.Assertion) -> bool:
    is_listed_so = getattr(part, "ordered", False) or getattr(part, "how", "") == "exactly_in_order"
    return isinstance(part, t.Order) or is_listed_so


def _is(*kinds: type) -> Callable[[t.Assertion], bool]:
    return lambda part: isinstance(part, kinds)


_RELATIONS: dict[str, tuple[Callable[[t.Assertion], bool], str]] = {
    "order": (
        lambda part: _is_ordered(part) or any(each.nth for each in t.selectors(part)),
        "an order test, or items in order",
    ),
    "position": (
        lambda part: _is_ordered(part) or any(each.nth for each in t.selectors(part)),
        "a `list` with its `pick`",
    ),
    "every": (_reads_every_row, "a value or state test with a `list` and the pick every"),
    "only": (
        _is(t.Items, t.Offers, t.Unbroken, t.Count, t.Value, t.HasState),
        "an items test with the op exactly, or a count",
    ),
    "comparison": (_is(t.Compare, t.Count, t.Changed, t.Order, t.Not), "a value, sum or count test that compares"),
    "absence": (lambda part: not isinstance(part, t.Present | t.ScreenIs | t.AllOf | t.AnyOf), "an absent test"),
    "change": (_is(t.Became, t.Changed), "a changed test, or one that was false before the last action"),
    "looks": (_is(t.Looks, t.HasState), "a looks test, and a screenshot for it"),
}


def _about_relations(assertion: t.Assertion, case: ProofInput) -> Iterator[str]:
    for relation in case.relations:
        answers, needed = _RELATIONS[relation]
        if not any(map(answers, t.parts(assertion))) and (relation != "change" or case.observed.before):
            yield f"you gave the relation {relation}, which takes {needed}"


def _about_names(assertion: t.Assertion, case: ProofInput, evidence: Sequence[Element]) -> Iterator[str]:
    """Object to each name in the claim that the assertion ignores, since any other item would then pass."""
    used, elements = wording_behind(assertion, evidence), case.observed.elements
    # That "Total" helps to tell the screen says nothing of the total.
    others = [clause for clause in t.clauses(assertion) if not is_screen_assertion(clause)]
    read = [element for clause in others for element in evaluate(clause, case.observed).evidence]
    tested = [text for clause in others for text in wording_behind(clause, read)]
    lists = {element.container for element in evidence} - {None}
    for element, name in ((e, piece.text) for e in elements for piece in e.texts):
        if not contains(case.claim, name):
            continue
        is_proper = name in case.claim and (name[0].isupper() or (len(name) > 2 and claims.is_ideographic(name)))
        # Some languages capitalise every noun. Whether a page's menu is meant is left to the read-back.
        is_aside = is_on_page(element) and not element.node.heading and element.container not in lists
        if is_proper and not is_aside and not any(contains(text, name) for text in used):
            yield f"no test uses {quoted(name)} from the claim: put it in `names`, or give it a clause of its own"
        is_tested = any(contains(text, name) for text in tested)
        if not (is_aside and others) and not is_tested and _has_unread_value(element, name, case, read):
            yield f"no test reads the value of {quoted(name)}, which the claim speaks of: add a value test"


def _has_unread_value(element: Element, name: str, case: ProofInput, read: Collection[Element]) -> bool:
    is_caption = element.role == "text" and element.row is not None and element is not case.observed.title
    values = select(Selector(beside=name), case.observed.elements) if is_caption else []
    return any(numbers_in(value.text) for value in values) and not any(value.element in read for value in values)


def _unknown_numbers(assertion: t.Assertion, case: ProofInput) -> Iterator[tuple[t.Assertion, str, set[Decimal]]]:
    allowed = claims.numbers_outside_variables(case.claim)
    for part in t.parts(assertion):
        for text in _constants_of(part):
            if (unknown := claims.numbers_outside_variables(text) - allowed) and not _is_name(text, part, case.claim):
                yield part, text, unknown


def _about_data(assertion: t.Assertion, case: ProofInput) -> Iterator[str]:
    for part, text, unknown in _unknown_numbers(assertion, case):
        # "Three", "twice" and "half" have no digits. Whether the claim says them is left to the model.
        is_sayable = all(number <= _LARGEST_IN_WORDS and 4 * number % 1 == 0 for number in unknown)
        # So is whether "12 January" is the row called "2024-01-12".
        is_row = any(text in (each.row, *(name.wording for name in each.names)) for each in t.selectors(part))
        if not (is_row or (is_sayable and isinstance(part, t.Count | t.Compare | t.Changed | t.Value | t.Present))):
            numbers = ", ".join(map(str, sorted(unknown)))
            yield f"{quoted(text)} is today's data, since {numbers} is not in the claim: leave that out"
    for part in t.parts(assertion):
        for digits in literal_digits(part.pattern) if isinstance(part, t.Pattern) else ():
            if digits not in case.claim:
                yield f"the pattern holds today's data: {digits} is not in the claim"
        if (
            isinstance(part, t.Absent)
            and (gone := part.what.label or part.what.text)
            and not _is_wording(gone, part.what, case)
        ):
            yield f"{quoted(gone)} is not named in the claim and was never seen: use a count or no_error instead"


def _about_literals(assertion: t.Assertion, case: ProofInput) -> Iterator[str]:
    constants: list[str] = []
    for part in t.parts(assertion):
        constants += [*_constants_of(part), *(part.unseen if isinstance(part, t.AnyOf) else ())]
        constants += [part.pattern] if isinstance(part, t.Pattern) else []
        constants += [str(len(part.are))] if isinstance(part, t.Items | t.Offers) else []
        constants += [str(each.nth) for each in t.selectors(part) if each.nth]
    if missing := claims.literals_left_out(case.claim, constants):
        yield f"no test uses {', '.join(missing)} from the claim: add it to a clause's `values` or `names`"


def _constants_of(assertion: t.Assertion) -> list[str]:
    """The wording and numbers in one part, without those of the assertions inside it."""
    texts = [getattr(assertion, name, None) for name in ("title", "tab", "text", "number", "right", "times", "plus")]
    texts += assertion.are if isinstance(assertion, t.Items | t.Offers) else ()
    texts += [assertion.by] if isinstance(assertion, t.Changed) else []
    own = [] if isinstance(assertion, t.NothingNew) else t.selectors(assertion)
    for selector in (*own, *(name for each in own for name in each.names)):
        texts += [selector.label, selector.text, selector.beside, selector.row, selector.like, selector.column]
        texts += [selector.but]
    return [text for text in texts if isinstance(text, str)]


def _is_name(text: str, assertion: t.Assertion, claim: str) -> bool:
    """Whether the text names a row or caption, as "WH-1000 Headphones" may. Its digits are then no data."""
    names = {name for selector in t.selectors(assertion) for name in (selector.row, selector.beside)}
    names |= {name.wording for selector in t.selectors(assertion) for name in selector.names}
    columns = {each.column for selector in t.selectors(assertion) for each in (selector, *selector.names)}
    return text in columns or (text in names and claims.mentions(claim, text))


def _is_wording(text: str, selector: Selector, case: ProofInput) -> bool:
    screens = [*case.seen, *([case.observed.before] if case.observed.before else [])]
    seen = any(select(Selector(text=text), screen.elements) for screen in screens)
    return claims.names_exactly(case.claim, text) or seen or bool(place_of(selector) and contains(case.claim, text))
