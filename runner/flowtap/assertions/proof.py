"""Proving that an assertion says what its claim says, and fails on broken copies of the screen."""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from flowtap.assertions import claims
from flowtap.assertions import types as t
from flowtap.assertions.anchors import other_screens
from flowtap.assertions.evidence import Observation, text_element
from flowtap.assertions.matchers import STATES, evaluate, examine
from flowtap.assertions.types import assertion_text, literal_digits
from flowtap.screen.element_text import name_of, quoted
from flowtap.screen.locators.selector import Match, Selector, is_item, row_anchors, select
from flowtap.screen.screen import Screen
from flowtap.screen.tree import Element, State, Text
from flowtap.text.values import contains, is_bare_number, number_of, numbers_in, with_number

_GARBLED = "§"
_SORTS_LAST = "\ud7a3"
_EXTREMES = ("987654321", "0", "-987654321")
_MOST_PIECES = 30  # of a long column, whose rows are all read by the same code
_MOST_COPIES = 1000


@dataclass(frozen=True)
class ProofInput:
    """A claim, as a template, and all that the run knows when it is judged."""

    claim: str
    observed: Observation
    seen: Sequence[Screen] = ()  # earlier in this run
    fill: Callable[[t.Assertion], t.Assertion] = lambda assertion: assertion


def refusal(assertion: t.Assertion, case: ProofInput) -> str | None:
    """Why the assertion may not be recorded, or None when it is proven."""
    return next(_objections(assertion, case), None)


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
            return isinstance(assertion, t.Absent)


def wording_behind(assertion: t.Assertion, evidence: Sequence[Element]) -> list[str]:
    """The wording that an assertion looks for, and the wording that it found."""
    wording = [*(text for part in t.parts(assertion) for text in _constants_of(part)), *(e.label for e in evidence)]
    return wording + [words for part in t.parts(assertion) if isinstance(part, t.AnyOf) for words in part.unseen]


def _may_be_zero(number: t.Numbers | str) -> bool:
    return isinstance(number, str) and (number == "0" or bool(claims.variables_in(number)))


def _objections(assertion: t.Assertion, case: ProofInput) -> Iterator[str]:
    filled = case.fill(assertion)
    here = evaluate(filled, case.observed)
    if not here.truth:
        yield f"it does not hold here: expected {here.expected}, seen {here.seen}"
    if evaluate(filled, Observation(Screen([]), case.observed.before)).truth:
        yield "it holds on a blank screen"
    yield from _about_constants(assertion, case)
    yield from _about_places(assertion, case, here.evidence)
    yield from _about_names(filled, case, here.evidence)
    yield from _about_part(filled, case, anchored=False)
    wording = wording_behind(filled, here.evidence)
    yield from claims.unmet(case.claim, assertion, wording, follows_action=case.observed.before is not None)


def _about_part(assertion: t.Assertion, case: ProofInput, *, anchored: bool) -> Iterator[str]:
    match assertion:
        case t.AllOf():
            anchored = anchored or any(map(is_screen_assertion, t.clauses(assertion)))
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
                yield f"{assertion_text(assertion)} also holds on {other.place()}"
    if (
        isinstance(assertion, t.Present)
        and not negated
        and not (assertion.what.beside or assertion.what.row or assertion.what.id)
    ):
        wording = assertion.what.label or assertion.what.text or assertion.what.like or ""
        if is_bare_number(wording) and not assertion.what.in_list:
            yield f"{quoted(wording)} could stand anywhere: test it as the value of its label or row"
    for mutation in mutations(assertion, negated, evidence, case.observed):
        if all(evaluate(whole, copy).truth for copy in mutation.copies):
            yield f"{assertion_text(whole)} does not fail {mutation.what}"


def _about_places(assertion: t.Assertion, case: ProofInput, evidence: Sequence[Element]) -> Iterator[str]:
    """Object if the claim names a place in a list and the assertion accepts any place."""
    parts = t.parts(assertion)
    constants = [constant for part in parts for constant in _constants_of(part)]
    is_placed = any(isinstance(part, t.Order) or any(each.nth for each in t.selectors(part)) for part in parts)
    # In "First name", the word belongs to a label.
    named = set(claims.places_named(case.claim)).difference(*map(claims.places_named, constants))
    # A page may lay a list out with no markup that says so.
    if named and not is_placed and any(e.node.exposure or is_item(e, case.observed.with_list) for e in evidence):
        yield "the claim names a place in a list: test the value at that place"


def _about_names(assertion: t.Assertion, case: ProofInput, evidence: Sequence[Element]) -> Iterator[str]:
    """Object to each name in the claim that the assertion ignores, since any other item would then pass."""
    used, elements = wording_behind(assertion, evidence), case.observed.elements
    # That "Total" helps to tell the screen says nothing of the total.
    others = [clause for clause in t.clauses(assertion) if not is_screen_assertion(clause)]
    read = [element for clause in others for element in evaluate(clause, case.observed).evidence]
    tested = [text for clause in others for text in wording_behind(clause, read)]
    for element, name in ((e, piece.text) for e in elements for piece in e.texts):
        if not contains(case.claim, name):
            continue
        is_proper = name in case.claim and (name[0].isupper() or (len(name) > 2 and claims.is_ideographic(name)))
        if is_proper and not any(contains(text, name) for text in used):
            yield f"no test uses {quoted(name)} from the claim"
        is_caption = element.role == "text" and element.row is not None and element is not case.observed.title
        values = select(Selector(beside=name), elements) if is_caption else []
        is_read = any(contains(text, name) for text in tested) or any(value.element in read for value in values)
        if any(numbers_in(value.text) for value in values) and not is_read:
            yield f"no test reads the value of {quoted(name)}, which the claim speaks of"


def _about_constants(assertion: t.Assertion, case: ProofInput) -> Iterator[str]:
    allowed = claims.numbers_allowed(case.claim)
    constants: list[str] = []
    for part in t.parts(assertion):
        texts = _constants_of(part)
        constants += [*texts, *(part.unseen if isinstance(part, t.AnyOf) else ())]
        constants += [part.pattern] if isinstance(part, t.Pattern) else []
        # "None" and "some" need no number in the claim.
        free = {0, 1} if isinstance(part, t.Count) else {0} if isinstance(part, t.Compare) else set()
        for text in texts:
            if claims.numbers_outside_variables(text) - allowed - free and not _is_name(text, part, case.claim):
                yield f"{quoted(text)} is today's data: its number is not in the claim"
        for digits in literal_digits(part.pattern) if isinstance(part, t.Pattern) else ():
            if digits not in case.claim:
                yield f"the pattern holds today's data: {digits} is not in the claim"
        if isinstance(part, t.Absent) and (gone := part.what.label or part.what.text) and not _is_wording(gone, case):
            yield f"{quoted(gone)} is neither quoted in the claim nor was it ever seen, so its absence shows nothing"
    if missing := claims.literals_left_out(case.claim, constants):
        yield f"no test uses {', '.join(missing)} from the claim"


def _constants_of(assertion: t.Assertion) -> list[str]:
    """The wording and numbers in one part, without those of the assertions inside it."""
    texts = [getattr(assertion, name, None) for name in ("title", "tab", "text", "number", "right")]
    texts += [assertion.by] if isinstance(assertion, t.Changed) else []
    for selector in t.selectors(assertion):
        texts += [selector.label, selector.text, selector.beside, selector.row, selector.like, selector.column]
    return [text for text in texts if isinstance(text, str)]


def _is_name(text: str, assertion: t.Assertion, claim: str) -> bool:
    """Whether the text names a row or caption, as "WH-1000 Headphones" may. Its digits are then no data."""
    names = {name for selector in t.selectors(assertion) for name in (selector.row, selector.beside)}
    return text in names and claims.mentions(claim, text)


def _is_wording(text: str, case: ProofInput) -> bool:
    screens = [*case.seen, *([case.observed.before] if case.observed.before else [])]
    seen = any(select(Selector(text=text), screen.elements) for screen in screens)
    return claims.names_exactly(case.claim, text) or seen


@dataclass(frozen=True)
class Mutation:
    """One way to break the app. The assertion must stop holding on at least one of the copies."""

    what: str
    copies: Sequence[Observation]


def mutations(
    assertion: t.Simple, negated: bool, evidence: Sequence[Match], observed: Observation
) -> Iterator[Mutation]:
    match assertion:
        case t.ScreenIs() if not negated:
            named = [Selector(label=label) for label in (assertion.title, assertion.tab) if label]
            for selector in (*named, *assertion.controls):
                yield from _taken_away(select(selector, observed.elements), observed)
        case t.Present() | t.Absent() if isinstance(assertion, t.Absent) != negated:
            yield Mutation("when the thing is put on the screen", [_with_inserted(assertion.what, observed)])
        case t.DialogShowing():
            flipped = copy.copy(observed)
            flipped.has_dialog = not observed.has_dialog
            yield Mutation("when a dialog opens or closes", [flipped])
        case t.PageSays():
            elsewhere = copy.copy(observed)
            elsewhere.url = elsewhere.page_title = assertion.text if negated else _GARBLED
            yield Mutation("on another page", [elsewhere])
        case t.SpinnerShowing():
            flipped = copy.copy(observed)
            flipped.loading = not observed.loading
            yield Mutation("when a spinner starts or stops", [flipped])
        case t.ErrorShowing() if negated:
            yield Mutation("when an error shows", [_with_inserted(Selector(label="Something went wrong"), observed)])
        case t.Count():
            yield from _recounted(assertion, evidence, observed)
        case t.HasState():
            element = evidence[0].element
            flip: set[State] = {STATES[assertion.state][0]} | ({"checked"} if element.node.checkable else set())
            changed = replace(element, states=element.states ^ flip)
            yield Mutation(f"when {name_of(element)} changes its state", [observed.swapped({element: [changed]})])
        case t.Changed():
            unchanged = copy.copy(observed)
            unchanged.before = observed.screen
            yield Mutation("when the last action changes nothing", [unchanged])
        case t.Order(by="position"):
            for match in evidence:
                yield Mutation(f"without {quoted(match.text)}", [_rewritten([match], None, observed)])
        case t.Value() | t.Pattern() | t.Order() | t.Compare():
            # The next row would take a removed one's place, and may rightly say the same.
            if not any(selector.nth for selector in t.selectors(assertion)):
                yield Mutation("when its evidence is removed", [_rewritten(evidence, None, observed)])
            for match in evidence[:_MOST_PIECES]:
                copies = [_rewritten([match], text, observed) for text in _wrong_texts(assertion, match, evidence)]
                yield Mutation(f"when {quoted(match.text)} changes", copies)
        case _:
            yield from _taken_away(evidence, observed)


def _taken_away(matches: Sequence[Match], observed: Observation) -> Iterator[Mutation]:
    """A mutation that removes all the matches at once, since a label may rightly show twice."""
    elements = [match.element for match in matches]
    names = ", ".join(dict.fromkeys(map(name_of, elements)))
    # A message that said the same is evidence too.
    echoes = [message for message in observed.messages if any(match.text in message.label for match in matches)]
    yield Mutation(f"without {names}", [observed.swapped(dict.fromkeys([*elements, *echoes], ()))])


def _recounted(assertion: t.Count, evidence: Sequence[Match], observed: Observation) -> Iterator[Mutation]:
    counted = [match.element for match in select(assertion.of, [match.element for match in evidence])]
    if not counted:
        copies = [_with_inserted(assertion.of, observed, times) for times in (1, _MOST_COPIES)]
    else:
        copies = [
            observed.swapped({counted[0]: ()}),
            observed.swapped(dict.fromkeys(counted, ())),
            observed.swapped({counted[0]: [_twin(counted[0]) for _ in range(_MOST_COPIES)]}),
        ]
    yield Mutation("with any number of them", copies)


def _twin(element: Element) -> Element:
    return replace(element, texts=tuple(replace(piece) for piece in element.texts))


def _wrong_texts(assertion: t.Simple, match: Match, evidence: Sequence[Match]) -> list[str]:
    numeric = isinstance(assertion, t.Compare) or (
        isinstance(assertion, t.Order) and assertion.by in ("ascending", "descending")
    )
    if not numeric:
        return [_GARBLED, "", _SORTS_LAST, *([assertion.text] if isinstance(assertion, t.Value) else [])]
    # "Is not" fails only on the very number that it is compared with.
    rivals = [other.text for other in evidence[:2]]
    rivals += [assertion.right] if isinstance(assertion, t.Compare) and isinstance(assertion.right, str) else []
    return [with_number(match.text, number) for number in (*_EXTREMES, *(str(number_of(text)) for text in rivals))]


def _rewritten(matches: Sequence[Match], text: str | None, observed: Observation) -> Observation:
    """A copy in which these pieces say something else, or are gone."""
    swaps: dict[Element, list[Element]] = {}
    for match in matches:
        element = match.element
        if text is None:
            swaps[element] = []
        elif element.value is not None:
            swaps[element] = [replace(element, value=text)]
        elif match.piece:
            # A value that shares its text with a caption keeps the caption.
            caption = match.piece.text.removesuffix(match.text) if match.piece.text.endswith(match.text) else ""
            new = Text(caption + text, match.node)
            swaps[element] = [
                replace(element, texts=tuple(new if old is match.piece else old for old in element.texts))
            ]
        else:
            swaps[element] = [replace(element, texts=(Text(text, element.node),))]
    return observed.swapped(swaps)


def _with_inserted(selector: Selector, observed: Observation, times: int = 1) -> Observation:
    wording = selector.label or selector.text or (selector.like or "#").replace("#", "7")
    new = text_element(f"{selector.beside}: {wording}" if selector.beside else wording)
    anchors = row_anchors(selector.row, observed.with_list) if selector.row else []
    # It must stand where a list that was read from end to end still has it.
    hosts = [each for each in observed.with_list if each.role != "list" and (each.container or not selector.in_list)]
    host = (anchors or hosts or observed.elements)[0]
    node = replace(new.node, id=selector.id or "", column=selector.column or "", bounds=host.bounds)
    new = replace(host, role=selector.role or "text", texts=(Text(new.label, node),), node=node, value=None)
    new = replace(new, container=host.container or node) if selector.in_list else new
    return observed.swapped({host: [host, *(_twin(new) for _ in range(times))]})
