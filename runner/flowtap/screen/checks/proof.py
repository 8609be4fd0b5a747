"""The proof that a test says what its claim says, and can fail. Only a test that passes it is recorded."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from flowtap.screen.checks import claims, demands
from flowtap.screen.checks import vocabulary as v
from flowtap.screen.checks.anchors import other_screens
from flowtap.screen.checks.describing import describe
from flowtap.screen.checks.evaluation import evaluate, examine
from flowtap.screen.checks.mutations import mutations
from flowtap.screen.checks.patterns import literal_digits
from flowtap.screen.checks.scene import Scene
from flowtap.screen.checks.selecting import is_item, select
from flowtap.screen.checks.wording import contains, is_bare_number, numbers_in
from flowtap.screen.naming import quoted
from flowtap.screen.screen import Screen
from flowtap.screen.tree import Element


@dataclass(frozen=True)
class Case:
    """A claim, as a template, and all that the run knows when it is judged."""

    claim: str
    scene: Scene
    seen: Sequence[Screen] = ()  # earlier in this run
    fill: Callable[[v.Test], v.Test] = lambda test: test


def refusal(test: v.Test, case: Case) -> str | None:
    """Why the test may not be kept, or None when it is proven."""
    return next(_objections(test, case), None)


def is_screen_test(test: v.Test) -> bool:
    return isinstance(test.of if isinstance(test, v.Became) else test, v.ScreenIs)


def is_absence(test: v.Test) -> bool:
    """Whether it would hold on nearly any other screen too."""
    match test:
        case v.Count():
            return test.op in ("<", "<=", "!=") or (test.op == "=" and _may_be_zero(test.number))
        case v.Not():
            return not isinstance(test.of, v.Value | v.Pattern | v.State | v.Compare | v.Order | v.Changed)
        case v.Became():
            return is_absence(test.of)
        case _:
            return isinstance(test, v.Absent)


def wording_behind(test: v.Test, evidence: Sequence[Element]) -> list[str]:
    """What a test looks for, and what it found."""
    wording = [*(text for part in v.parts(test) for text in _constants_of(part)), *(e.label for e in evidence)]
    return wording + [words for part in v.parts(test) if isinstance(part, v.AnyOf) for words in part.unseen]


def _may_be_zero(number: v.Numbers | str) -> bool:
    return isinstance(number, str) and (number == "0" or bool(claims.variables_in(number)))


def _objections(test: v.Test, case: Case) -> Iterator[str]:
    filled = case.fill(test)
    here = evaluate(filled, case.scene)
    if not here.truth:
        yield f"it does not hold here: expected {here.expected}, seen {here.seen}"
    if evaluate(filled, Scene(Screen([]), case.scene.before)).truth:
        yield "it holds on a blank screen"
    yield from _about_constants(test, case)
    yield from _about_places(test, case, here.evidence)
    yield from _about_names(filled, case, here.evidence)
    yield from _about_part(filled, case, anchored=False)
    wording = wording_behind(filled, here.evidence)
    yield from demands.unmet(case.claim, test, wording, follows_action=case.scene.before is not None)


def _about_part(test: v.Test, case: Case, *, anchored: bool) -> Iterator[str]:
    match test:
        case v.AllOf():
            anchored = anchored or any(map(is_screen_test, v.clauses(test)))
            for part in test.of:
                yield from _about_part(part, case, anchored=anchored)
        case v.AnyOf():
            for branch in test.of:
                if not evaluate(branch, case.scene).truth:
                    yield f"the alternative {describe(branch)} does not hold here, so it cannot be proven"
                yield from _about_part(branch, case, anchored=anchored)
        case v.Became():
            yield from _about_part(test.of, case, anchored=anchored)
        case _ if is_absence(test) and not anchored:
            yield f"{describe(test)} is an absence, which needs a screen test beside it"
        case v.Not():
            if isinstance(test.of, v.Simple):
                yield from _about_simple(test.of, case, negated=True)
            else:
                yield "only a single test can be negated"
        case _:
            yield from _about_simple(test, case, negated=False)


def _about_simple(test: v.Simple, case: Case, *, negated: bool) -> Iterator[str]:
    whole = v.Not(test) if negated else test
    evidence = examine(test, case.scene)[1].read
    if isinstance(test, v.ScreenIs) and not negated:
        for other in other_screens(case.scene.screen, case.seen):
            if evaluate(test, Scene(other)).truth:
                yield f"{describe(test)} also holds on {other.place()}"
    if isinstance(test, v.Present) and not negated and not (test.what.beside or test.what.row or test.what.id):
        wording = test.what.label or test.what.text or test.what.like or ""
        if is_bare_number(wording) and not test.what.in_list:
            yield f"{quoted(wording)} could stand anywhere: test it as the value of its label or row"
    for mutation in mutations(test, negated, evidence, case.scene):
        if all(evaluate(whole, copy).truth for copy in mutation.copies):
            yield f"{describe(whole)} does not fail {mutation.what}"


def _about_places(test: v.Test, case: Case, evidence: Sequence[Element]) -> Iterator[str]:
    """That "the first item is X" needs more than an X somewhere in the list."""
    parts = v.parts(test)
    constants = [constant for part in parts for constant in _constants_of(part)]
    is_placed = any(isinstance(part, v.Order) or any(each.nth for each in v.selectors(part)) for part in parts)
    # In "First name", the word belongs to a label.
    named = set(claims.places_named(case.claim)).difference(*map(claims.places_named, constants))
    if named and not is_placed and any(is_item(element, case.scene.with_list) for element in evidence):
        yield "the claim names a place in a list: test the value at that place"


def _about_names(test: v.Test, case: Case, evidence: Sequence[Element]) -> Iterator[str]:
    """A test of "the page of the Oak Lamp" that never looks for that name would pass on any product's page."""
    used, elements = wording_behind(test, evidence), case.scene.elements
    # That "Total" helps to tell the screen says nothing of the total.
    others = [clause for clause in v.clauses(test) if not is_screen_test(clause)]
    read = [element for clause in others for element in evaluate(clause, case.scene).evidence]
    tested = [text for clause in others for text in wording_behind(clause, read)]
    for element, name in ((e, piece.text) for e in elements for piece in e.texts):
        if not contains(case.claim, name):
            continue
        is_proper = name in case.claim and (name[0].isupper() or (len(name) > 2 and claims.is_ideographic(name)))
        if is_proper and not any(contains(text, name) for text in used):
            yield f"no test uses {quoted(name)} from the claim"
        is_caption = element.role == "text" and element.row is not None and element is not case.scene.title
        values = select(v.Selector(beside=name), elements) if is_caption else []
        is_read = any(contains(text, name) for text in tested) or any(value.element in read for value in values)
        if any(numbers_in(value.text) for value in values) and not is_read:
            yield f"no test reads the value of {quoted(name)}, which the claim speaks of"


def _about_constants(test: v.Test, case: Case) -> Iterator[str]:
    allowed = claims.numbers_allowed(case.claim)
    constants: list[str] = []
    for part in v.parts(test):
        texts = _constants_of(part)
        constants += [*texts, *(part.unseen if isinstance(part, v.AnyOf) else ())]
        constants += [part.pattern] if isinstance(part, v.Pattern) else []
        # "None" and "some" need no number in the claim.
        free = {0, 1} if isinstance(part, v.Count) else {0} if isinstance(part, v.Compare) else set()
        for text in texts:
            if claims.numbers_outside_variables(text) - allowed - free and not _is_name(text, part, case.claim):
                yield f"{quoted(text)} is today's data: its number is not in the claim"
        for digits in literal_digits(part.pattern) if isinstance(part, v.Pattern) else ():
            if digits not in case.claim:
                yield f"the pattern holds today's data: {digits} is not in the claim"
        if isinstance(part, v.Absent) and (gone := part.what.label or part.what.text) and not _is_wording(gone, case):
            yield f"{quoted(gone)} is neither quoted in the claim nor was it ever seen, so its absence shows nothing"
    if missing := claims.literals_left_out(case.claim, constants):
        yield f"no test uses {', '.join(missing)} from the claim"


def _constants_of(test: v.Test) -> list[str]:
    """The wording and numbers in one part, without those of the tests inside it."""
    texts = [getattr(test, name, None) for name in ("title", "tab", "text", "number", "right")]
    texts += [test.by] if isinstance(test, v.Changed) else []
    for selector in v.selectors(test):
        texts += [selector.label, selector.text, selector.beside, selector.row, selector.like]
    return [text for text in texts if isinstance(text, str)]


def _is_name(text: str, test: v.Test, claim: str) -> bool:
    """A label like "WH-1000 Headphones" may name the row of a claim about "headphones"; its digits are no price."""
    names = {name for selector in v.selectors(test) for name in (selector.row, selector.beside)}
    return text in names and claims.mentions(claim, text)


def _is_wording(text: str, case: Case) -> bool:
    screens = [*case.seen, *([case.scene.before] if case.scene.before else [])]
    seen = any(select(v.Selector(text=text), screen.elements) for screen in screens)
    return claims.names_exactly(case.claim, text) or seen
