"""Building one assertion from the clauses of a model's reply."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args

import msgspec

from flowtap.assertions import claims
from flowtap.assertions import types as t
from flowtap.assertions.anchors import screen_assertion
from flowtap.assertions.claims import unproven_change
from flowtap.assertions.evidence import Observation
from flowtap.assertions.matchers import evaluate
from flowtap.assertions.proof import ProofInput, is_absence, is_screen_assertion, wording_behind
from flowtap.assertions.references import ElementRef, InvalidClause, SelectorBuilder
from flowtap.llm.replies import TEXT, Schema, choice, listing, record
from flowtap.screen.element_text import quoted
from flowtap.screen.locators.selector import Selector, select
from flowtap.screen.view import View
from flowtap.text.values import folded, in_units_of, is_bare_number, number_of, same_amount
from flowtap.variables import Fields, escaped, map_texts, template_of

Kind = Literal[
    "screen", "present", "absent", "value", "sum", "product", "state", "count", "order", "changed",
    "dialog", "no_dialog", "no_error", "spinner", "no_spinner", "unseen", "unstated", "url", "page_title",
]  # fmt: skip

_OF_A_PAGE = ("url", "page_title")
_OF_THE_SCREEN: dict[str, t.Assertion] = {
    "dialog": t.DialogShowing(),
    "no_dialog": t.Not(t.DialogShowing()),
    "no_error": t.Not(t.ErrorShowing()),
    "spinner": t.SpinnerShowing(),
    "no_spinner": t.Not(t.SpinnerShowing()),
}
_COMPARISON = re.compile(r"\s*(!=|<=|>=|==?|<|>|~|has\b)?\s*(.*?)\s*", re.DOTALL)
_ALTERNATIVE = re.compile(r"\b([A-Z])(\d)\b")
_WORDING: Fields = {Selector: ("label", "text", "beside", "row"), t.ScreenIs: ("title", "tab")}


def clause_schema(observed: Observation) -> Schema:
    kinds = (kind for kind in get_args(Kind) if observed.url or kind not in _OF_A_PAGE)
    return record(says=TEXT, test=choice(*kinds), of=listing(TEXT), arg=TEXT, flags=TEXT)


class Clause(msgspec.Struct, frozen=True):
    says: str
    of: tuple[str, ...]
    arg: str
    flags: str
    kind: Kind = msgspec.field(name="test")


class AssertionBuilder:
    """Builds an assertion as a template, which is not yet proven. Raises InvalidClause."""

    def __init__(self, case: ProofInput, values: Mapping[str, str], view: View) -> None:
        self._case, self._values = case, values
        self._selectors = SelectorBuilder(case.claim, values, view, case.observed)

    def assertion(self, clauses: Sequence[Clause]) -> t.Assertion:
        if left_out := claims.words_left_out(self._case.claim, [clause.says for clause in clauses]):
            raise InvalidClause(f"no clause says these words of the claim: {' '.join(left_out)}")
        required: list[t.Assertion] = []
        choices: dict[str, dict[str, list[Clause]]] = defaultdict(lambda: defaultdict(list))
        try:
            for clause in clauses:
                if alternative := _ALTERNATIVE.search(clause.flags):
                    choices[alternative[1]][alternative[2]].append(clause)
                else:
                    required.append(self._clause(clause))
            required += [self._choice(list(alternatives.values())) for alternatives in choices.values()]
            # Decoding holds it to the limits that a lock file is held to.
            assertion = self._anchored(required) if choices else self._as_change(self._anchored(required))
            return msgspec.convert(msgspec.to_builtins(assertion), t.Assertion)  # type: ignore[no-any-return]
        except (ValueError, msgspec.ValidationError) as error:
            raise InvalidClause(str(error)) from None

    def _choice(self, alternatives: Sequence[Sequence[Clause]]) -> t.Assertion:
        holding: list[t.Assertion] = []
        unseen: list[str] = []
        for clauses in alternatives:
            is_stated = all(clause.kind != "unseen" for clause in clauses)
            assertion = self._anchored([*map(self._clause, clauses)]) if is_stated else None
            if assertion and evaluate(self._case.fill(assertion), self._case.observed).truth is not False:
                holding.append(assertion)
            else:
                unseen.append(self._constant(" ".join(clause.says for clause in clauses)))
        if not holding:
            raise InvalidClause("none of the alternatives holds here")
        return t.AnyOf(tuple(holding), tuple(unseen))

    def _anchored(self, assertions: list[t.Assertion]) -> t.Assertion:
        """Join assertions, adding a screen assertion to any absence: that counts only on the right screen."""
        if any(map(is_absence, assertions)):
            assertions = (
                assertions
                if any(map(is_screen_assertion, assertions))
                else [self._templated(self._screen(())), *assertions]
            )
            assertions = assertions if self._case.observed.loading else [*assertions, _OF_THE_SCREEN["no_spinner"]]
        return t.all_of(*dict.fromkeys(assertions))

    def _as_change(self, assertion: t.Assertion) -> t.Assertion:
        """For a claim of change, require the assertion to have been false before the last action."""
        case, filled = self._case, self._case.fill(assertion)
        wording = wording_behind(filled, evaluate(filled, case.observed).evidence)
        if case.observed.before is None or not unproven_change(case.claim, assertion, wording):
            return assertion
        return t.Became(assertion) if evaluate(filled, Observation(case.observed.before)).truth is False else assertion

    def _clause(self, clause: Clause) -> t.Assertion:
        pointed = [self._selectors.pointed(reference) for reference in clause.of]
        if not pointed and clause.kind not in ("screen", "absent", "unseen", *_OF_A_PAGE, *_OF_THE_SCREEN):
            raise InvalidClause(f"a {clause.kind} test needs a reference")
        assertion = self._templated(self._simple(clause, pointed))
        if "new" not in clause.flags or isinstance(assertion, t.Changed):
            return assertion
        if self._case.observed.before is None:
            raise InvalidClause("no action came before this check, so nothing can be new")
        return t.Became(assertion)

    def _simple(self, clause: Clause, pointed: list[ElementRef]) -> t.Assertion:
        selectors, arg = self._selectors, clause.arg.strip()
        scope: t.Scope = "showing" if "showing" in clause.flags else "list"
        column_scope: t.Scope = scope if any(each.every_row for each in pointed) else "showing"
        is_about_view = scope == "showing" and bool(self._case.observed.url)
        match clause.kind:
            case "screen":
                return self._screen(pointed)
            case "present":
                return t.all_of(*(self._present(each, in_view=is_about_view) for each in pointed))
            case "url" | "page_title":
                op, text = _comparison(arg)
                return t.PageSays(clause.kind, self._constant(text), "contains" if op == "has" else "equals")
            case "absent":
                # A search's own field and heading repeat what its list must lack.
                in_list = any(each.every_row and each.match.element.container for each in pointed) or None
                row = selectors.row_name(pointed[0].match.element) if pointed and not in_list else None
                absent = Selector(text=self._filled(arg.strip('"')), row=row, in_list=in_list, in_view=is_about_view)
                return t.Absent(absent, "showing" if row else scope)
            case "value":
                return self._value(pointed, arg, scope)
            case "sum" | "product":
                rest = t.Numbers(tuple(map(self._place, pointed[1:])), clause.kind)
                return t.Compare(t.Numbers((self._place(pointed[0]),)), "=", rest, column_scope)
            case "state":
                state: Any = {"on": "checked", "off": "unchecked"}.get(arg, arg)
                if state not in get_args(t.Condition):
                    raise InvalidClause(f"a state is one of {', '.join(get_args(t.Condition))}")
                return t.all_of(*(t.HasState(selectors.thing(each), state) for each in pointed))
            case "count":
                op, constant = _comparison(arg)
                number = t.Numbers((selectors.value(pointed[1]),)) if pointed[1:] else self._constant(constant)
                return t.Count(selectors.column(pointed[0], any_part=True), _ordering(op), number, scope)
            case "order":
                if arg in ("ascending", "descending", "a-z", "z-a"):
                    by: Any = arg
                    return t.Order(tuple(map(self._place, pointed)), by, column_scope)
                return t.Order(tuple(map(selectors.thing, pointed)), "position")
            case "changed":
                direction: Any = {"+": ">", "-": "<"}.get(arg[:1], "!=")
                subject = selectors.value(selectors.narrowed(pointed[0], ""))
                return t.Changed(subject, direction, self._constant(arg.lstrip("+- ")) or None)
            case "unseen":
                raise InvalidClause("an unseen clause must be flagged as an alternative, such as A2")
            case _:
                return _OF_THE_SCREEN[clause.kind]

    def _screen(self, pointed: Sequence[ElementRef]) -> t.ScreenIs:
        chosen = [each.match.element for each in pointed]
        assertion = screen_assertion(self._case.observed.screen, self._case.seen, chosen)
        if assertion is None:
            raise InvalidClause("this screen has no wording to know it by")
        return assertion

    def _present(self, pointed: ElementRef, *, in_view: bool) -> t.Assertion:
        if pointed.every_row:
            return t.Present(self._selectors.column(pointed, any_part=True))
        if self._selectors.is_data(pointed):
            raise InvalidClause(f"{quoted(pointed.match.text)} is today's data: refer to `all` of its kind")
        return t.Present(msgspec.structs.replace(self._selectors.thing(pointed), in_view=in_view))

    def _value(self, pointed: list[ElementRef], arg: str, list_scope: t.Scope) -> t.Assertion:
        op, text = _comparison(arg)
        wanted = self._filled(text)
        pointed = [self._selectors.narrowed(each, wanted) for each in pointed]
        match = pointed[0].match
        if op == "=" and match.element is self._case.observed.title and folded(match.text) == folded(wanted):
            return t.ScreenIs(title=wanted)
        subject, each, constant = self._place(pointed[0]), pointed[0].every_row, self._constant(text)
        numbers = t.Numbers((subject,), "each" if each else "one")
        scope = list_scope if each or subject.nth == -1 or any(other.every_row for other in pointed) else "showing"
        if len(pointed) > 1:
            if text or len(pointed) > 2:
                raise InvalidClause("a value test has one reference and a constant, or two references")
            other = t.Numbers((self._place(pointed[1]),), "each" if pointed[1].every_row else "one")
            return t.Compare(numbers, _ordering(op), other, scope)
        if op == "~":
            return t.Pattern(subject, text, each, scope)
        if op == "has":
            return t.Value(subject, constant, "contains", each, scope)
        shown = next(iter(select(subject, self._case.observed.with_list))).text
        as_text = folded(shown) == folded(wanted) or same_amount(shown, wanted)
        constant = constant if folded(shown) == folded(wanted) else in_units_of(shown, constant)
        if op not in ("=", "!=") or (is_bare_number(wanted) and number_of(shown) is not None and not as_text):
            return t.Compare(numbers, _ordering(op), constant, scope)
        if op == "!=" and each:
            raise InvalidClause("to say that no row has a text, use absent")
        value = t.Value(subject, constant, "equals", each, scope)
        return value if op == "=" else t.Not(value)

    def _place(self, pointed: ElementRef) -> Selector:
        return self._selectors.column(pointed) if pointed.every_row else self._selectors.value(pointed)

    def _filled(self, text: str) -> str:
        return re.sub(r"\$\{[^{}]*\}", lambda name: self._values.get(name[0], name[0]), text)

    def _constant(self, text: str) -> str:
        """The model's words as a template. A literal of the claim stays one, though a variable may equal it today."""
        pieces = re.split(r"(\$\{[^{}]*\})", text)
        return "".join(piece if piece in self._values else self._template(piece) for piece in pieces)

    def _template(self, text: str) -> str:
        return escaped(text) if claims.spells_out(self._case.claim, text) else template_of(text, self._values)

    def _templated(self, assertion: t.Assertion) -> t.Assertion:
        """The assertion with variables' values turned back into their names, in wording taken from the screen."""
        return map_texts(assertion, str, _WORDING, self._template)


def _comparison(arg: str) -> tuple[str, str]:
    parsed = _COMPARISON.fullmatch(arg)
    assert parsed
    text = parsed[2][1:-1] if len(parsed[2]) > 1 and parsed[2][0] == parsed[2][-1] == '"' else parsed[2]
    return (parsed[1] or "=").replace("==", "="), text


def _ordering(op: str) -> Any:
    if op not in get_args(t.Operator):
        raise InvalidClause(f"{op} does not compare numbers")
    return op
