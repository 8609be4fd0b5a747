"""An assertion in plain words, with what each part picks today, for a model to hold against the claim."""

from flowtap.assertions import types as t
from flowtap.assertions.evidence import Observation
from flowtap.assertions.wording import Wording, assertion_text
from flowtap.screen.element_text import quoted
from flowtap.screen.locators.selector import Selector, distinct, figure_of, place_of, select
from flowtap.screen.view import View

_MOST_PICKS = 12


class Readback(Wording):
    """Words assertions whose variables have been filled in."""

    each = "each of "

    def __init__(self, observed: Observation, view: View) -> None:
        self._observed = observed
        self._lines = {element: number for number, element in enumerate(view.elements, 1)}

    def of(self, assertion: t.Assertion) -> str:
        in_view = getattr(assertion, "scope", "") == "showing" and self._observed.unread_list() is not None
        return self.statement(assertion) + " (of the rows in view)" * (in_view and not self._observed.url)

    def statement(self, assertion: t.Assertion) -> str:
        match assertion:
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
                return f"there is {self.thing(assertion.what)}{wording}"
            case t.Absent():
                return f"there is not {self.thing(assertion.what)}"
            case t.Order(among=Selector() as among):
                return f"{super().statement(assertion)} of {self.place(among)}"
            case t.NothingNew():
                return "the screen has no message, error or dialog that it does not have today"
            case t.DialogShowing() | t.SpinnerShowing() | t.ErrorShowing():
                return f"{assertion_text(assertion)} shows"
            case _:
                return super().statement(assertion)

    def thing(self, selector: Selector) -> str:
        noun = selector.role or ("control" if selector.control else "text")
        if selector.wording is None and not selector.like:
            return self.place(selector)
        saying = "that is" if selector.label else "with the words" if selector.text else "like"
        thing = f"a {noun} {saying} {quoted(selector.wording or selector.like or '')}"
        if place := place_of(selector):
            return f"{thing} among {self.place(place)}"
        names = self._names(selector) or (" in a list" if selector.in_list else " anywhere on the screen")
        return f"{thing}{names}{self._picks(selector)}"

    def place(self, selector: Selector) -> str:
        if selector.title:
            noun = "the screen's title"
        elif selector.beside and selector.offset:
            noun = f"the value in the tile captioned {quoted(selector.beside)}"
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
        heading += f" on the same line as {quoted(selector.level.wording or '')}" if selector.level else ""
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
