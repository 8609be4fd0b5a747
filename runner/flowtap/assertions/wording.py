"""An assertion's exact form in words, with its ids and operators."""

from flowtap.assertions import types as t
from flowtap.assertions.types import Assertion, Numbers, TextMatch
from flowtap.screen.element_text import quoted
from flowtap.screen.locators.selector import Selector, describe_selector

_VERBS: dict[TextMatch, str] = {
    "equals": "is",
    "differs": "is not",
    "contains": "contains",
    "starts": "starts with",
    "ends": "ends with",
    "letters": "has the letters",
}
_ORDERS = {"position": "in this order", "oldest": "with the earliest first", "newest": "with the latest first"}
_OFFERS = {
    "exactly": "are exactly",
    "exactly_in_order": "are exactly, in this order,",
    "includes": "include",
    "excludes": "include none of",
}


class Wording:
    """Words assertions. A subclass may name their elements in its own way."""

    each = "each "

    def thing(self, selector: Selector) -> str:
        """An element that is known by what it says."""
        return describe_selector(selector)

    def place(self, selector: Selector) -> str:
        """A value that is known by where it stands."""
        return describe_selector(selector)

    def of(self, assertion: Assertion) -> str:
        return self.statement(assertion) + " in the whole list" * (getattr(assertion, "scope", None) == "list")

    def statement(self, assertion: Assertion) -> str:
        each = self.each * getattr(assertion, "each", False)
        match assertion:
            case t.ScreenIs():
                marks = [f"the title {quoted(assertion.title)}"] if assertion.title else []
                marks += [f"{quoted(assertion.tab)} selected"] if assertion.tab else []
                marks += ["a dialog"] * assertion.dialog
                marks += map(self.thing, assertion.controls)
                signs = ", ".join(map(quoted, filter(None, (assertion.heading, *assertion.labels))))
                marks += [f"most of {signs}"] if signs else ["the recorded layout"] * bool(assertion.layout)
                return "the screen with " + ", ".join(marks)
            case t.Present():
                return self.thing(assertion.what)
            case t.Absent():
                return f"no {self.thing(assertion.what)}"
            case t.Value():
                verb = _VERBS[assertion.match]
                return f"{each}{self.place(assertion.of)} {verb} {quoted(assertion.text)}"
            case t.Items():
                order = " in this order" * assertion.ordered
                return f"{self.place(assertion.of)} lists exactly {', '.join(map(quoted, assertion.are))}{order}"
            case t.Pattern():
                return f"{each}{self.place(assertion.of)} matches {quoted(assertion.pattern)}"
            case t.HasState():
                return f"{each}{self.thing(assertion.of)} is {assertion.state}"
            case t.Count():
                return f"the count of {self.thing(assertion.of)} {assertion.op} {self._side(assertion.number)}"
            case t.Order():
                how = _ORDERS.get(assertion.by, f"in {assertion.by} order") + ", with none between" * bool(
                    assertion.among
                )
                return f"{', '.join(map(self.thing if assertion.by == 'position' else self.place, assertion.of))} {how}"
            case t.Unbroken():
                return f"nothing stands between the rows of {self.place(assertion.of)}"
            case t.Offers():
                choices = ", ".join(map(quoted, assertion.are))
                return f"the choices of {self.place(assertion.of)} {_OFFERS[assertion.how]} {choices}"
            case t.Compare():
                return (
                    f"{self._side(assertion.left)} {assertion.op} {self._side(assertion.right)}{arithmetic(assertion)}"
                )
            case t.Changed():
                verb = {"!=": "changed", "<": "went down", ">": "went up"}[assertion.op]
                return f"{self.place(assertion.of)} {verb}" + (f" by {assertion.by}" if assertion.by else "")
            case t.PageSays():
                verb = "is" if assertion.match == "equals" else "contains"
                return (
                    f"the {'URL' if assertion.part == 'url' else 'title of the page'} {verb} {quoted(assertion.text)}"
                )
            case t.DialogShowing():
                return "a dialog"
            case t.SpinnerShowing():
                return "a spinner"
            case t.ErrorShowing():
                return "an error message"
            case t.NothingNew():
                return "no message that the recorded run did not have"
            case t.Looks():
                return f"{self.thing(assertion.of) if assertion.of else 'the screen'} looks as it was recorded"
            case t.Not():
                return f"not: {self.of(assertion.of)}"
            case t.Became():
                return f"only since the last action: {self.of(assertion.of)}"
            case t.AllOf():
                return " and ".join(map(self.of, assertion.of))
            case t.AnyOf():
                return "(" + " or ".join([*map(self.of, assertion.of), *assertion.unseen]) + ")"

    def _side(self, side: Numbers | str) -> str:
        if isinstance(side, str):
            return side
        names = ", ".join(map(self.place, side.of))
        return {"one": names, "each": self.each + names}.get(side.take, f"the {side.take} of {names}")


def assertion_text(assertion: Assertion) -> str:
    return Wording().of(assertion)


def arithmetic(compare: t.Compare) -> str:
    return f" times {compare.times}" * bool(compare.times) + f" plus {compare.plus}" * bool(compare.plus)
