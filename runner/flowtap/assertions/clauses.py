"""Building one assertion from the clauses of a model's reply."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, get_args

import msgspec
from msgspec.structs import replace

from flowtap.assertions import claims
from flowtap.assertions import types as t
from flowtap.assertions.anchors import screen_assertion
from flowtap.assertions.columns import column_selectors, is_in_list
from flowtap.assertions.contexts import with_contexts
from flowtap.assertions.matchers import evaluate
from flowtap.assertions.messages import known_messages
from flowtap.assertions.proof import ProofInput, clause_refusal, is_absence
from flowtap.assertions.references import Pointed
from flowtap.assertions.reply import OF_A_PAGE, Clause, InvalidClause, Reference
from flowtap.assertions.selectors import SelectorBuilder
from flowtap.screen.element_text import quoted
from flowtap.screen.locators.selector import Match, Selector, cells_by_row, list_of, select
from flowtap.screen.tree import Element
from flowtap.screen.view import View
from flowtap.text.values import contains, figures_in, folded, format_of, is_bare_number, number_of, same_amount
from flowtap.variables import Fields, escaped, map_texts, template_of

_OF_THE_SCREEN: dict[str, t.Assertion] = {
    "dialog": t.DialogShowing(),
    "no_dialog": t.Not(t.DialogShowing()),
    "spinner": t.SpinnerShowing(),
    "no_spinner": t.Not(t.SpinnerShowing()),
}
_NEED_NO_REFERENCE = ("screen", "absent", "unseen", "no_error", "looks", *OF_A_PAGE, *_OF_THE_SCREEN)
_ORDERS = {"oldest_first": "oldest", "newest_first": "newest"} | {
    by: by for by in ("ascending", "descending", "a-z", "z-a")
}
_TEXT_OPS = {"contains": "contains", "mentions": "contains", "starts": "starts", "ends": "ends", "letters": "letters"}
_WORDING: Fields = {
    Selector: ("label", "text", "beside", "row", "but"),
    t.ScreenIs: ("title", "tab", "heading", "labels", "route"),
    t.NothingNew: ("texts",),
}
# Keeps the picture of an element, or of the whole screen, and gives its name.
KeepPicture = Callable[[Element | None], str]


class AssertionBuilder:
    """Builds an assertion as a template, which is not yet proven. Raises InvalidClause."""

    def __init__(self, case: ProofInput, values: Mapping[str, str], view: View, keep: KeepPicture | None) -> None:
        self._case, self._values, self._view, self._keep = case, values, view, keep
        self._selectors = SelectorBuilder(case.claim, values, view, case.observed)
        self._built: dict[str, t.Assertion] = {}  # the last reply's clauses, by what a refusal calls them

    def assertion(self, clauses: Sequence[Clause], *, claims_change: bool) -> t.Assertion:
        self._built, faults = {}, []
        choices: dict[str, dict[str, list[Clause]]] = defaultdict(lambda: defaultdict(list))
        try:
            for number, clause in enumerate(clauses, 1):
                name = f"clause {number}" + f" ({quoted(clause.says)})" * bool(clause.says)
                try:
                    if clause.choice:
                        choices[clause.choice[0]][clause.choice[1:]].append(clause)
                    if not (clause.choice and (clause.kind == "unseen" or not clause.of)):
                        built = self._clause(clause)
                        self._built |= {} if clause.choice else {name: built}
                except (InvalidClause, ValueError) as error:
                    faults.append(f"{name}: {error}")
            if faults:
                raise InvalidClause("; ".join(faults))
            required = list(self._built.values())
            required += [self._choice(list(alternatives.values())) for alternatives in choices.values()]
            assertion = self._anchored(required)
            assertion = self._as_change(assertion) if claims_change and not choices else assertion
            # Decoding holds it to the limits that a lock file is held to.
            return msgspec.convert(msgspec.to_builtins(assertion), t.Assertion)  # type: ignore[no-any-return]
        except (ValueError, msgspec.ValidationError) as error:
            raise InvalidClause(str(error)) from None

    def faults(self) -> str:
        """Why each of the last reply's clauses would be refused by itself, so that one answer can mend them all."""
        found = {name: clause_refusal(built, self._case) for name, built in self._built.items()}
        return "; ".join(f"{name}: {reason}" for name, reason in found.items() if reason)

    def _choice(self, alternatives: Sequence[Sequence[Clause]]) -> t.Assertion:
        holding: list[t.Assertion] = []
        unseen: list[str] = []
        for clauses in alternatives:
            is_stated = all(clause.kind != "unseen" for clause in clauses)
            assertion = self._anchored([*map(self._clause, clauses)]) if is_stated else None
            if assertion and self._truth(assertion) is not False:
                holding.append(assertion)
            else:
                unseen.append(self._constant(" ".join(clause.says for clause in clauses)))
        if not holding:
            raise InvalidClause("none of the alternatives holds here")
        return t.AnyOf(tuple(holding), tuple(unseen))

    def _anchored(self, assertions: list[t.Assertion]) -> t.Assertion:
        """Join assertions. An absence counts only on the right screen, so something must say which that is."""
        if any(map(is_absence, assertions)):
            if all(map(is_absence, assertions)):
                assertions = [self._templated(self._screen((), with_rows=False)), *assertions]
            assertions = assertions if self._case.observed.loading else [*assertions, _OF_THE_SCREEN["no_spinner"]]
        return t.all_of(*dict.fromkeys(assertions))

    def _as_change(self, assertion: t.Assertion) -> t.Assertion:
        """For a claim of change, require the assertion to have been false before the last action."""
        earlier = self._case.observed.earlier()
        if earlier is None or any(isinstance(part, t.Became | t.Changed) for part in t.parts(assertion)):
            return assertion
        return t.Became(assertion) if evaluate(self._case.fill(assertion), earlier).truth is False else assertion

    def _clause(self, clause: Clause) -> t.Assertion:
        if not clause.of and clause.kind not in _NEED_NO_REFERENCE:
            raise InvalidClause(f"a {clause.kind} test needs a reference in `of`")
        clause, tabs = self._without_tabs(clause)
        assertion = self._templated(t.all_of(self._simple(clause), *tabs))
        if clause.op != "mentions":
            assertion = with_contexts(assertion, self._case.observed, self._case.fill, self._template)
        if "new" not in clause.flags or isinstance(assertion, t.Changed):
            return assertion
        if self._case.observed.before is None:
            raise InvalidClause("no action came before this check, so nothing can be `new`: drop that flag")
        return t.Became(assertion)

    def _without_tabs(self, clause: Clause) -> tuple[Clause, list[t.Assertion]]:
        """What lies under a tab is tied to it by the tab's being selected, and not by its place."""
        elements = {name: self._view.element(name.line) for reference in clause.of for name in reference.names}
        tabs = [
            name for name, e in elements.items() if e and e.actionable and "selected" in e.states and not is_in_list(e)
        ]
        rows = {element.row for each in clause.of if (element := self._view.element(each.line))} - {None}
        tabs = [name for name in tabs if getattr(elements[name], "row", None) not in rows]
        of = tuple(replace(each, names=tuple(name for name in each.names if name not in tabs)) for each in clause.of)
        pointed = (self._selectors.pointed(Reference(tab.line, tab.text, (), (), "this")) for tab in tabs)
        return replace(clause, of=of), [t.HasState(self._selectors.only_thing(each), "selected") for each in pointed]

    def _simple(self, clause: Clause) -> t.Assertion:
        selectors, op, first = self._selectors_for(clause), clause.op, next(iter(clause.values), "")
        wanted = self._filled(first) or "#" if clause.kind in ("value", "changed", "items") else ""
        wanted = self._filled(first) if clause.kind == "present" else wanted
        pointed = [selectors.pointed(reference, wanted) for reference in clause.of]
        scope: t.Scope = "showing" if "in_view" in clause.flags else "list"
        column_scope: t.Scope = scope if any(each.pick in ("every", "last") for each in pointed) else "showing"
        in_view = scope == "showing" and bool(self._case.observed.url)
        match clause.kind:
            case "screen":
                return self._screen(pointed)
            case "present":
                return t.all_of(*(self._present(each, op, column_scope, in_view=in_view) for each in pointed))
            case "url" | "page_title":
                return t.PageSays(clause.kind, self._constant(first), "contains" if op in _TEXT_OPS else "equals")
            case "items" | "absent" if pointed and pointed[0].match.node.options and not pointed[0].members:
                how: Any = (
                    "excludes"
                    if clause.kind == "absent"
                    else op
                    if op in ("includes", "exactly_in_order")
                    else "exactly"
                )
                return t.Offers(selectors.value(pointed[0]), how, tuple(map(self._constant, clause.values)))
            case "absent" if not clause.values:
                raise InvalidClause(
                    "absent needs the texts in `values`; for nothing at all, use count with the value 0"
                )
            case "absent":
                where = next(iter(pointed), None)
                texts = map(self._filled, clause.values)
                return t.all_of(*(self._absent(selectors.absent(text, where), scope, in_view) for text in texts))
            case "items":
                return self._items(pointed[0], clause, scope)
            case "value":
                return self._value(pointed, clause, column_scope)
            case "sum" | "product":
                rest = t.Numbers(tuple(map(self._number, pointed[1:])), clause.kind)
                return t.Compare(t.Numbers((self._number(pointed[0]),)), "=", rest, column_scope)
            case "state":
                return t.all_of(*(self._state(each, op, column_scope) for each in pointed))
            case "count":
                number = t.Numbers((self._number(pointed[1]),)) if pointed[1:] else self._constant(first)
                return t.Count(selectors.column(pointed[0], may_be_empty=True), _ordering(op or "="), number, scope)
            case "order":
                return self._order(pointed, clause, scope)
            case "changed":
                direction: Any = {"up": ">", "down": "<"}.get(op, "!=")
                is_numeric = direction != "!=" or first
                subject = self._number(pointed[0]) if is_numeric else selectors.value(pointed[0])
                return t.Changed(subject, direction, self._constant(first.lstrip("+- ")) or None)
            case "no_error":
                return known_messages(self._case.observed, self._places_of_data(pointed))
            case "looks":
                return t.all_of(*(self._looks(each) for each in pointed or [None]))  # type: ignore[list-item]
            case "unseen":
                raise InvalidClause("an unseen clause must be an alternative: set its `choice`, such as A2")
            case _:
                return _OF_THE_SCREEN[clause.kind]

    def _selectors_for(self, clause: Clause) -> SelectorBuilder:
        """A list that has no items left is learnt from the screen before the last action."""
        earlier = self._case.observed.earlier()

        def is_gone(reference: Reference) -> bool:
            return bool(earlier) and self._view.element(reference.line) in earlier.elements  # type: ignore[union-attr]

        if earlier is None or earlier.screen is self._case.observed.screen or not any(map(is_gone, clause.of)):
            return self._selectors
        if clause.kind not in ("absent", "count") or clause.of[1:]:
            raise InvalidClause("a line that is gone serves only as the list of an `absent` or `count` test")
        return SelectorBuilder(self._case.claim, self._values, self._view, earlier)

    def _screen(self, pointed: Sequence[Pointed], *, with_rows: bool = True) -> t.ScreenIs:
        chosen = [each.match.element for each in pointed]
        named = [element for element in chosen if contains(self._filled(self._case.claim), element.label)]
        assertion = screen_assertion(self._case.observed.screen, self._case.seen, chosen, named, with_rows=with_rows)
        if assertion is None:
            raise InvalidClause("this screen has no wording to know it by")
        return assertion

    def _present(self, pointed: Pointed, op: str, scope: t.Scope, *, in_view: bool) -> t.Assertion:
        if pointed.pick == "every":
            return t.Present(self._selectors.column(pointed))
        if pointed.pick != "this":
            place = self._selectors.value(pointed)
            return t.Value(place, self._template(pointed.words), "contains" if pointed.part else "equals", False, scope)
        if self._selectors.is_data(pointed):
            raise InvalidClause(f"{quoted(pointed.match.text)} is today's data: give its `list`, and pick every")
        control = op == "control" and pointed.match.element.actionable
        return t.Present(replace(self._selectors.thing(pointed), in_view=in_view, control=control or None))

    def _absent(self, selector: Selector, scope: t.Scope, in_view: bool) -> t.Assertion:
        selector = replace(selector, in_view=in_view)
        if not select(anyhow := replace(selector, role=None), self._case.observed.with_list):
            selector = anyhow  # it may come back as a plain text where its like are links
        is_listed = selector.inside or selector.column or selector.id or selector.in_list
        if is_listed and select(selector, self._case.observed.with_list):  # "Bread rolls" is another item than "Bread"
            selector = replace(selector, label=selector.text, text=None)
        return t.Absent(selector, "showing" if selector.row or selector.row_has else scope)

    def _items(self, pointed: Pointed, clause: Clause, scope: t.Scope) -> t.Assertion:
        column, wanted = self._selectors.column(pointed), [self._filled(text) for text in clause.values]
        shown = {folded(match.text) for match in select(column, self._case.observed.with_list)}
        if not wanted:
            raise InvalidClause("an items test needs the items in `values`; for an empty list, use count")
        if clause.op == "includes":
            each = ({"label" if folded(text) in shown else "text": text} for text in wanted)
            return t.all_of(*(t.Present(replace(column, **wording)) for wording in each))
        match: Any = "equals" if shown.issuperset(map(folded, wanted)) else "contains"
        return t.Items(column, tuple(map(self._constant, clause.values)), match, clause.op == "exactly_in_order", scope)

    def _state(self, pointed: Pointed, state: Any, scope: t.Scope) -> t.Assertion:
        if state not in get_args(t.Condition):
            raise InvalidClause(f"the op of a state is one of {', '.join(get_args(t.Condition))}")
        if pointed.pick == "every":
            return t.HasState(self._selectors.column(pointed), state, True, scope)
        return t.HasState(self._selectors.only_thing(pointed), state)

    def _order(self, pointed: Sequence[Pointed], clause: Clause, scope: t.Scope) -> t.Assertion:
        if clause.op == "unbroken":
            return t.Unbroken(self._selectors.column(pointed[0]), scope)
        if by := _ORDERS.get(clause.op):
            is_column = not pointed[1:] or pointed[0].pick == "every"
            places = tuple(map(self._selectors.column if is_column else self._selectors.value, pointed))
            if by in ("ascending", "descending"):
                places = tuple(self._as_number(place, each) for place, each in zip(places, pointed, strict=True))
            dates, language = (*clause.values, "ymd", "en")[0], (*clause.values[1:], "en")[0]
            options: Any = {"dates": dates, "language": language} if by in ("oldest", "newest") else {}
            return t.Order(places, by, scope if is_column else "showing", **options)  # type: ignore[arg-type]
        among = self._selectors.column(pointed[0]) if clause.op == "right_before" else None
        return t.Order(tuple(map(self._selectors.only_thing, pointed)), "position", among=among)

    def _value(self, pointed: Sequence[Pointed], clause: Clause, scope: t.Scope) -> t.Assertion:
        op, each = clause.op or "=", pointed[0].pick == "every"
        if pointed[2:] or not (pointed[1:] or clause.values):
            raise InvalidClause("a value test has one reference and a constant in `values`, or two references")
        if pointed[1:]:
            left, right = (t.Numbers((self._number(p),), "each" if p.pick == "every" else "one") for p in pointed)
            return t.Compare(left, _ordering(op), right, scope, *self._arithmetic(clause.values))
        wanted, constant, subject = (
            self._filled(clause.values[0]),
            self._constant(clause.values[0]),
            self._place(pointed[0]),
        )
        if op == "matches":
            return t.Pattern(subject, clause.values[0], each, scope)
        if op in _TEXT_OPS:
            return t.Value(subject, constant, _TEXT_OPS[op], each, scope)  # type: ignore[arg-type]
        shown = next((m.text for m in self._select(subject) if m.is_at(pointed[0].match)), pointed[0].match.text)
        is_text = folded(shown) == folded(wanted) or not (is_bare_number(wanted) and figures_in(shown))
        if op not in ("=", "!=") or clause.values[1:] or not (is_text or same_amount(shown, wanted)):
            numbers = t.Numbers((self._as_number(subject, pointed[0], wanted),), "each" if each else "one")
            return t.Compare(numbers, _ordering(op), constant, scope, *self._arithmetic(clause.values[1:]))
        if op == "!=" and each:
            return t.Value(subject, constant, "differs", each, scope)
        value = t.Value(subject if is_text else self._as_number(subject, pointed[0]), constant, "equals", each, scope)
        return value if op == "=" else t.Not(value)

    def _arithmetic(self, values: Sequence[str]) -> tuple[str | None, str | None]:
        times, plus, *_ = (*map(self._constant, values), "", "")
        return None if times in ("", "1") else times, None if plus in ("", "0") else plus

    def _looks(self, pointed: Pointed | None) -> t.Looks:
        if self._keep is None:
            raise InvalidClause("a looks test needs a screenshot: ask for one with the verdict screenshot")
        if pointed is None:
            return t.Looks(self._keep(None))
        if pointed.match.element.offscreen:
            raise InvalidClause(f"{quoted(pointed.match.text)} is offscreen, so mark the clause unstated")
        return t.Looks(self._keep(pointed.match.element), self._selectors.only_thing(pointed))

    def _places_of_data(self, pointed: Sequence[Pointed]) -> list[Selector]:
        """The places that the model calls data, and those in the rows of lists."""
        elements, examples = self._case.observed.elements, [each.match for each in pointed]
        # One of each build will do, since a place stands for its whole column.
        rows = {
            (list_of(m.element), m.node.kind, m.node.id, m.node.column, index): m for index, m in _row_texts(elements)
        }
        places = (next(column_selectors([m], elements, is_list=False), None) for m in (*examples, *rows.values()))
        return [place for place in places if place]

    def _place(self, pointed: Pointed) -> Selector:
        return self._selectors.column(pointed) if pointed.pick == "every" else self._selectors.value(pointed)

    def _number(self, pointed: Pointed) -> Selector:
        return self._as_number(self._place(pointed), pointed)

    def _as_number(self, place: Selector, pointed: Pointed, wanted: str = "") -> Selector:
        """The place of a number, with how it is written there, and which it is of several."""
        found = self._select(place)
        shown = next((match.text for match in found if match.is_at(pointed.match)), pointed.match.text)
        formats, figures, figure = {format_of(match.text) for match in found}, figures_in(shown), None
        if len(figures) > 1 and (pointed.part or number_of(shown) is None):
            figure = _which_figure(shown, pointed.part or wanted)
        is_regular = len(formats) == 1 and not place.like and "${" not in shown
        return replace(place, written=format_of(shown) if is_regular else None, figure=figure)

    def _select(self, selector: Selector) -> list[Match]:
        return select(selector, self._case.observed.with_list, self._case.observed.title)

    def _truth(self, assertion: t.Assertion) -> bool | None:
        return evaluate(self._case.fill(assertion), self._case.observed).truth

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


def _row_texts(elements: Sequence[Element]) -> Iterator[tuple[int, Match]]:
    return (
        each for cells in cells_by_row([e for e in elements if is_in_list(e)]).values() for each in enumerate(cells)
    )


def _which_figure(shown: str, part: str) -> int:
    """Which number of the text the part holds, counted from 1."""
    text, part = folded(shown), folded(part)
    starts = [found.start() for found in re.finditer(rf"(?<![\d.,]){re.escape(part)}(?!\d)", text)]
    if len(starts) != 1 or len(figures_in(part)) != 1:
        raise InvalidClause(f"{quoted(shown)} has several numbers: put one, with the word beside it, in `text`")
    return len(figures_in(text[: starts[0]])) + 1


def _ordering(op: str) -> Any:
    if op not in get_args(t.Operator):
        raise InvalidClause(f"the op {op} does not compare numbers: use one of {' '.join(get_args(t.Operator))}")
    return op
