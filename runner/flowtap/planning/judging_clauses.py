"""A model's clauses, which point at numbered elements, made into one test."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args

import msgspec

from flowtap.llm.schemas import TEXT, choice, listing, record
from flowtap.planning.judging_selectors import Misstated, Pointed, Selectors
from flowtap.screen.checks import Scene, claims, evaluate
from flowtap.screen.checks import vocabulary as v
from flowtap.screen.checks.anchors import screen_test
from flowtap.screen.checks.demands import unproven_change
from flowtap.screen.checks.proof import Case, is_absence, is_screen_test, wording_behind
from flowtap.screen.checks.selecting import select
from flowtap.screen.checks.wording import folded, in_units_of, is_bare_number, number_of, same_amount
from flowtap.screen.naming import quoted
from flowtap.screen.view import View
from flowtap.variables import Fields, escaped, map_texts, template_of

Kind = Literal[
    "screen", "present", "absent", "value", "sum", "product", "state", "count", "order", "changed",
    "dialog", "no_dialog", "no_error", "spinner", "no_spinner", "unseen", "unstated",
]  # fmt: skip

CLAUSE = record(says=TEXT, test=choice(*get_args(Kind)), of=listing(TEXT), arg=TEXT, flags=TEXT)

_OF_THE_SCREEN: dict[str, v.Test] = {
    "dialog": v.DialogShowing(),
    "no_dialog": v.Not(v.DialogShowing()),
    "no_error": v.Not(v.ErrorShowing()),
    "spinner": v.SpinnerShowing(),
    "no_spinner": v.Not(v.SpinnerShowing()),
}
_COMPARISON = re.compile(r"\s*(!=|<=|>=|==?|<|>|~|has\b)?\s*(.*?)\s*", re.DOTALL)
_ALTERNATIVE = re.compile(r"\b([A-Z])(\d)\b")
_WORDING: Fields = {v.Selector: ("label", "text", "beside", "row"), v.ScreenIs: ("title", "tab")}


class Clause(msgspec.Struct, frozen=True):
    says: str
    test: Kind
    of: tuple[str, ...]
    arg: str
    flags: str


class Statement:
    """Raises Misstated. The test is a template, and is not yet proven."""

    def __init__(self, case: Case, values: Mapping[str, str], view: View) -> None:
        self._case, self._values = case, values
        self._selectors = Selectors(case.claim, values, view, case.scene)

    def test(self, clauses: Sequence[Clause]) -> v.Test:
        if left_out := claims.words_left_out(self._case.claim, [clause.says for clause in clauses]):
            raise Misstated(f"no clause says these words of the claim: {' '.join(left_out)}")
        required: list[v.Test] = []
        choices: dict[str, dict[str, list[Clause]]] = defaultdict(lambda: defaultdict(list))
        try:
            for clause in clauses:
                if alternative := _ALTERNATIVE.search(clause.flags):
                    choices[alternative[1]][alternative[2]].append(clause)
                else:
                    required.append(self._clause(clause))
            required += [self._choice(list(alternatives.values())) for alternatives in choices.values()]
            # Decoding holds it to the limits that a lock file is held to.
            test = self._anchored(required) if choices else self._as_change(self._anchored(required))
            return msgspec.convert(msgspec.to_builtins(test), v.Test)  # type: ignore[no-any-return]
        except (ValueError, msgspec.ValidationError) as error:
            raise Misstated(str(error)) from None

    def _choice(self, alternatives: Sequence[Sequence[Clause]]) -> v.Test:
        holding: list[v.Test] = []
        unseen: list[str] = []
        for clauses in alternatives:
            is_stated = all(clause.test != "unseen" for clause in clauses)
            test = self._anchored([*map(self._clause, clauses)]) if is_stated else None
            if test and evaluate(self._case.fill(test), self._case.scene).truth is not False:
                holding.append(test)
            else:
                unseen.append(self._constant(" ".join(clause.says for clause in clauses)))
        if not holding:
            raise Misstated("none of the alternatives holds here")
        return v.AnyOf(tuple(holding), tuple(unseen))

    def _anchored(self, tests: list[v.Test]) -> v.Test:
        """An absence counts only on the right screen, once that has loaded."""
        if any(map(is_absence, tests)):
            tests = tests if any(map(is_screen_test, tests)) else [self._templated(self._screen(())), *tests]
            tests = tests if self._case.scene.loading else [*tests, _OF_THE_SCREEN["no_spinner"]]
        return v.all_of(*dict.fromkeys(tests))

    def _as_change(self, test: v.Test) -> v.Test:
        """A claim of change must be false before the action, whether or not the model flagged it."""
        case, filled = self._case, self._case.fill(test)
        wording = wording_behind(filled, evaluate(filled, case.scene).evidence)
        if case.scene.before is None or not unproven_change(case.claim, test, wording):
            return test
        return v.Became(test) if evaluate(filled, Scene(case.scene.before)).truth is False else test

    def _clause(self, clause: Clause) -> v.Test:
        pointed = [self._selectors.pointed(reference) for reference in clause.of]
        if not pointed and clause.test not in ("screen", "absent", "unseen", *_OF_THE_SCREEN):
            raise Misstated(f"a {clause.test} test needs a reference")
        test = self._templated(self._simple(clause, pointed))
        if "new" not in clause.flags or isinstance(test, v.Changed):
            return test
        if self._case.scene.before is None:
            raise Misstated("no action came before this check, so nothing can be new")
        return v.Became(test)

    def _simple(self, clause: Clause, pointed: list[Pointed]) -> v.Test:
        selectors, arg = self._selectors, clause.arg.strip()
        scope: v.Scope = "showing" if "showing" in clause.flags else "list"
        column_scope: v.Scope = scope if any(each.every_row for each in pointed) else "showing"
        match clause.test:
            case "screen":
                return self._screen(pointed)
            case "present":
                return v.all_of(*map(self._present, pointed))
            case "absent":
                # A search's own field and heading repeat what its list must lack.
                in_list = any(each.every_row and each.match.element.container for each in pointed) or None
                row = selectors.row_name(pointed[0].match.element) if pointed and not in_list else None
                absent = v.Selector(text=self._filled(arg.strip('"')), row=row, in_list=in_list)
                return v.Absent(absent, "showing" if row else scope)
            case "value":
                return self._value(pointed, arg, scope)
            case "sum" | "product":
                rest = v.Numbers(tuple(map(self._place, pointed[1:])), clause.test)
                return v.Compare(v.Numbers((self._place(pointed[0]),)), "=", rest, column_scope)
            case "state":
                state: Any = {"on": "checked", "off": "unchecked"}.get(arg, arg)
                if state not in get_args(v.Condition):
                    raise Misstated(f"a state is one of {', '.join(get_args(v.Condition))}")
                return v.all_of(*(v.State(selectors.thing(each), state) for each in pointed))
            case "count":
                op, constant = _comparison(arg)
                number = v.Numbers((selectors.value(pointed[1]),)) if pointed[1:] else self._constant(constant)
                return v.Count(selectors.column(pointed[0], any_part=True), _ordering(op), number, scope)
            case "order":
                if arg in ("ascending", "descending", "a-z", "z-a"):
                    by: Any = arg
                    return v.Order(tuple(map(self._place, pointed)), by, column_scope)
                return v.Order(tuple(map(selectors.thing, pointed)), "position")
            case "changed":
                direction: Any = {"+": ">", "-": "<"}.get(arg[:1], "!=")
                subject = selectors.value(selectors.narrowed(pointed[0], ""))
                return v.Changed(subject, direction, self._constant(arg.lstrip("+- ")) or None)
            case "unseen":
                raise Misstated("an unseen clause must be flagged as an alternative, such as A2")
            case _:
                return _OF_THE_SCREEN[clause.test]

    def _screen(self, pointed: Sequence[Pointed]) -> v.ScreenIs:
        chosen = [each.match.element for each in pointed]
        test = screen_test(self._case.scene.screen, self._case.seen, chosen)
        if test is None:
            raise Misstated("this screen has no wording to know it by")
        return test

    def _present(self, pointed: Pointed) -> v.Test:
        if pointed.every_row:
            return v.Present(self._selectors.column(pointed, any_part=True))
        if self._selectors.is_data(pointed):
            raise Misstated(f"{quoted(pointed.match.text)} is today's data: refer to `all` of its kind")
        return v.Present(self._selectors.thing(pointed))

    def _value(self, pointed: list[Pointed], arg: str, list_scope: v.Scope) -> v.Test:
        op, text = _comparison(arg)
        wanted = self._filled(text)
        pointed = [self._selectors.narrowed(each, wanted) for each in pointed]
        match = pointed[0].match
        if op == "=" and match.element is self._case.scene.title and folded(match.text) == folded(wanted):
            return v.ScreenIs(title=wanted)
        subject, each, constant = self._place(pointed[0]), pointed[0].every_row, self._constant(text)
        numbers = v.Numbers((subject,), "each" if each else "one")
        scope = list_scope if each or subject.nth == -1 or any(other.every_row for other in pointed) else "showing"
        if len(pointed) > 1:
            if text or len(pointed) > 2:
                raise Misstated("a value test has one reference and a constant, or two references")
            other = v.Numbers((self._place(pointed[1]),), "each" if pointed[1].every_row else "one")
            return v.Compare(numbers, _ordering(op), other, scope)
        if op == "~":
            return v.Pattern(subject, text, each, scope)
        if op == "has":
            return v.Value(subject, constant, "contains", each, scope)
        shown = next(iter(select(subject, self._case.scene.with_list))).text
        as_text = folded(shown) == folded(wanted) or same_amount(shown, wanted)
        constant = constant if folded(shown) == folded(wanted) else in_units_of(shown, constant)
        if op not in ("=", "!=") or (is_bare_number(wanted) and number_of(shown) is not None and not as_text):
            return v.Compare(numbers, _ordering(op), constant, scope)
        if op == "!=" and each:
            raise Misstated("to say that no row has a text, use absent")
        value = v.Value(subject, constant, "equals", each, scope)
        return value if op == "=" else v.Not(value)

    def _place(self, pointed: Pointed) -> v.Selector:
        return self._selectors.column(pointed) if pointed.every_row else self._selectors.value(pointed)

    def _filled(self, text: str) -> str:
        return re.sub(r"\$\{[^{}]*\}", lambda name: self._values.get(name[0], name[0]), text)

    def _constant(self, text: str) -> str:
        """The model's words as a template. A literal of the claim stays one, though a variable may equal it today."""
        pieces = re.split(r"(\$\{[^{}]*\})", text)
        return "".join(piece if piece in self._values else self._template(piece) for piece in pieces)

    def _template(self, text: str) -> str:
        return escaped(text) if claims.spells_out(self._case.claim, text) else template_of(text, self._values)

    def _templated(self, test: v.Test) -> v.Test:
        """The assertion with variables' values turned back into their names, in wording taken from the screen."""
        return map_texts(test, str, _WORDING, self._template)


def _comparison(arg: str) -> tuple[str, str]:
    parsed = _COMPARISON.fullmatch(arg)
    assert parsed
    text = parsed[2][1:-1] if len(parsed[2]) > 1 and parsed[2][0] == parsed[2][-1] == '"' else parsed[2]
    return (parsed[1] or "=").replace("==", "="), text


def _ordering(op: str) -> Any:
    if op not in get_args(v.Operator):
        raise Misstated(f"{op} does not compare numbers")
    return op
