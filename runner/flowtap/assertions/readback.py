"""An assertion in plain words, with what each part picks today, for a model to hold against the claim."""

from flowtap.assertions import types as t
from flowtap.assertions.evidence import Observation
from flowtap.assertions.wording import VERBS, arithmetic, assertion_text
from flowtap.screen.element_text import quoted
from flowtap.screen.locators.selector import Selector, distinct, figure_of, place_of, select
from flowtap.screen.view import View

_MOST_PICKS = 12
_ORDERS = {
    "ascending": "numbers that never go down",
    "descending": "numbers that never go up",
    "oldest": "dates or times with the earliest first",
    "newest": "dates or times with the latest first",
}


class Readback:
    """Words assertions whose variables have been filled in."""

    def __init__(self, observed: Observation, view: View) -> None:
        self._observed = observed
        self._lines = {element: number for number, element in enumerate(view.elements, 1)}

    def of(self, assertion: t.Assertion) -> str:
        in_view = getattr(assertion, "scope", "") == "showing" and self._observed.unread_list() is not None
        return self._of(assertion) + " (of the rows in view)" * in_view

    def _of(self, assertion: t.Assertion) -> str:
        each = "each of " * getattr(assertion, "each", False)
        match assertion:
            case t.AllOf():
                return "; and ".join(map(self.of, assertion.of))
            case t.AnyOf():
                later = [
                    f"{quoted(words)}, which is false today and will be judged when it comes"
                    for words in assertion.unseen
                ]
                return "either (" + ") or (".join([*map(self.of, assertion.of), *later]) + ")"
            case t.Not():
                return f"it is not so that {self.of(assertion.of)}"
            case t.Became():
                return f"({self.of(assertion.of)}), which was not so before the last action"
            case t.ScreenIs():
                return f"this same screen is showing, whatever its data: {assertion_text(assertion)}"
            case t.Present():
                wording = "".join(
                    f", in a sentence like {quoted(each)}" for each in assertion.contexts[:1] if each != "_"
                )
                return f"there is {self._thing(assertion.what)}{wording}"
            case t.Absent():
                return f"there is not {self._thing(assertion.what)}"
            case t.Value():
                return f"{each}{self._place(assertion.of)} {VERBS[assertion.match]} {quoted(assertion.text)}"
            case t.Pattern():
                return f"{each}{self._place(assertion.of)} matches /{assertion.pattern}/"
            case t.Items():
                items, order = ", ".join(map(quoted, assertion.are)), "this" if assertion.ordered else "any"
                return f"{self._place(assertion.of)} are exactly {items}, in {order} order"
            case t.HasState():
                return f"{each}{self._thing(assertion.of)} is {assertion.state}"
            case t.Count():
                return f"the number of {self._thing(assertion.of)} {assertion.op} {self._side(assertion.number)}"
            case t.Order(by="position"):
                between = f", with none of {self._place(assertion.among)} between" if assertion.among else ""
                return " comes before ".join(map(self._thing, assertion.of)) + between
            case t.Order():
                order = _ORDERS.get(assertion.by, f"sorted {assertion.by}")
                return f"{', '.join(map(self._place, assertion.of))} are {order}"
            case t.Compare():
                return (
                    f"{self._side(assertion.left)} {assertion.op} {self._side(assertion.right)}{arithmetic(assertion)}"
                )
            case t.Changed():
                verb = {"!=": "changed", "<": "went down", ">": "went up"}[assertion.op]
                verb += f" by {assertion.by}" if assertion.by else ""
                return f"{self._place(assertion.of)} {verb} with the last action"
            case t.NothingNew():
                return "the screen has no message, error or dialog that it does not have today"
            case t.Looks():
                return f"{self._thing(assertion.of) if assertion.of else 'the screen'} keeps today's pixels"
            case t.DialogShowing() | t.SpinnerShowing() | t.ErrorShowing():
                return f"{assertion_text(assertion)} shows"
            case _:
                return assertion_text(assertion)

    def _thing(self, selector: Selector) -> str:
        noun = selector.role or ("control" if selector.control else "text")
        if selector.wording is None and not selector.like:
            return self._place(selector)
        saying = "that is" if selector.label else "with the words" if selector.text else "like"
        thing = f"a {noun} {saying} {quoted(selector.wording or selector.like or '')}"
        if place := place_of(selector):
            return f"{thing} among {self._place(place)}"
        names = self._names(selector) or (" in a list" if selector.in_list else " anywhere on the screen")
        return f"{thing}{names}{self._picks(selector)}"

    def _place(self, selector: Selector) -> str:
        if selector.title:
            noun = "the screen's title"
        elif selector.beside:
            noun = f"the value beside {quoted(selector.beside)}"
        elif selector.column:
            noun = f"the cells of the column {quoted(selector.column)}"
        elif selector.label and selector.role:
            noun = f"what the {selector.role} {quoted(selector.label)} holds"
        elif selector.inside or selector.id or selector.cell or selector.role:
            noun = "the texts at a fixed place of the layout"
        else:
            noun = "the text"
        noun += f" ({' '.join(selector.inside)})" if selector.inside else ""
        noun += f" with the words {quoted(selector.text)}" if selector.text else ""
        noun += f" written like {quoted(selector.like)}" if selector.like else ""
        which = "" if selector.nth is None else "the last of " if selector.nth < 0 else f"item {selector.nth} of "
        figure = f"number {selector.figure} within " if selector.figure else ""
        return f"{figure}{which}{noun}{self._names(selector)}{self._picks(selector)}"

    def _names(self, selector: Selector) -> str:
        names = [quoted(selector.row)] if selector.row else []
        names += [
            quoted(n.wording or "") + (f" under {quoted(n.column)}" if n.column else "") for n in selector.row_has
        ]
        heading = f" in the card or section headed {quoted(selector.under.wording or '')}" if selector.under else ""
        but = f" other than {quoted(selector.but)}" if selector.but else ""
        return f" in the row that has {' and '.join(names)}" * bool(names) + heading + but

    def _picks(self, selector: Selector) -> str:
        observed = self._observed
        found = distinct(select(selector, (*observed.with_list, *observed.messages), observed.title))
        picks = [f"line {self._lines.get(m.element, '?')} {quoted(figure_of(m, selector).text, 60)}" for m in found]
        if not picks and observed.before and (earlier := select(selector, observed.before.elements)):
            texts = ", ".join(quoted(match.text, 60) for match in earlier[:_MOST_PICKS])
            return f" [today: none; before the last action: {texts}]"
        return f" [today: {', '.join(picks[:_MOST_PICKS]) or 'none'}{', …' * bool(picks[_MOST_PICKS:])}]"

    def _side(self, side: t.Numbers | str) -> str:
        if isinstance(side, str):
            return side
        places = " and ".join(map(self._place, side.of))
        return {"one": places, "each": f"each of {places}"}.get(side.take, f"the {side.take} of {places}")
