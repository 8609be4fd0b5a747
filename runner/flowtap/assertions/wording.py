"""An assertion's exact form in words, with its ids and operators."""

from flowtap.assertions import types as t
from flowtap.assertions.types import Assertion, Numbers, TextMatch
from flowtap.screen.element_text import quoted
from flowtap.screen.locators.selector import describe_selector

VERBS: dict[TextMatch, str] = {
    "equals": "is",
    "contains": "contains",
    "starts": "starts with",
    "ends": "ends with",
    "letters": "has the letters",
}
_ORDERS = {"position": "in this order", "oldest": "with the earliest first", "newest": "with the latest first"}


def assertion_text(assertion: Assertion) -> str:
    scope = " in the whole list" if getattr(assertion, "scope", None) == "list" else ""
    return _described(assertion) + scope


def _described(assertion: Assertion) -> str:
    match assertion:
        case t.ScreenIs():
            marks = [f"the title {quoted(assertion.title)}"] if assertion.title else []
            marks += [f"{quoted(assertion.tab)} selected"] if assertion.tab else []
            marks += ["a dialog"] * assertion.dialog
            marks += map(describe_selector, assertion.controls)
            signs = ", ".join(map(quoted, filter(None, (assertion.heading, *assertion.labels))))
            marks += [f"most of {signs}"] if signs else ["the recorded layout"] * bool(assertion.layout)
            return "the screen with " + ", ".join(marks)
        case t.Present():
            return describe_selector(assertion.what)
        case t.Absent():
            return f"no {describe_selector(assertion.what)}"
        case t.Value():
            verb = VERBS[assertion.match]
            return f"{'each ' * assertion.each}{describe_selector(assertion.of)} {verb} {quoted(assertion.text)}"
        case t.Items():
            order = " in this order" * assertion.ordered
            return f"{describe_selector(assertion.of)} lists only {', '.join(map(quoted, assertion.are))}{order}"
        case t.Pattern():
            return f"{'each ' * assertion.each}{describe_selector(assertion.of)} matches {quoted(assertion.pattern)}"
        case t.HasState():
            return f"{'each ' * assertion.each}{describe_selector(assertion.of)} is {assertion.state}"
        case t.Count():
            return f"the count of {describe_selector(assertion.of)} {assertion.op} {_side(assertion.number)}"
        case t.Order():
            how = _ORDERS.get(assertion.by, f"in {assertion.by} order") + ", with none between" * bool(assertion.among)
            return f"{', '.join(map(describe_selector, assertion.of))} {how}"
        case t.Compare():
            return f"{_side(assertion.left)} {assertion.op} {_side(assertion.right)}{arithmetic(assertion)}"
        case t.Changed():
            verb = {"!=": "changed", "<": "went down", ">": "went up"}[assertion.op]
            return f"{describe_selector(assertion.of)} {verb}" + (f" by {assertion.by}" if assertion.by else "")
        case t.PageSays():
            verb = "is" if assertion.match == "equals" else "contains"
            return f"the {'URL' if assertion.part == 'url' else 'title of the page'} {verb} {quoted(assertion.text)}"
        case t.DialogShowing():
            return "a dialog"
        case t.SpinnerShowing():
            return "a spinner"
        case t.ErrorShowing():
            return "an error message"
        case t.NothingNew():
            return "no message that the recorded run did not have"
        case t.Looks():
            return f"{describe_selector(assertion.of) if assertion.of else 'the screen'} looks as it was recorded"
        case t.Not():
            return f"not: {assertion_text(assertion.of)}"
        case t.Became():
            return f"only since the last action: {assertion_text(assertion.of)}"
        case t.AllOf():
            return " and ".join(map(assertion_text, assertion.of))
        case t.AnyOf():
            return "(" + " or ".join([*map(assertion_text, assertion.of), *assertion.unseen]) + ")"


def arithmetic(compare: t.Compare) -> str:
    return f" times {compare.times}" * bool(compare.times) + f" plus {compare.plus}" * bool(compare.plus)


def _side(side: Numbers | str) -> str:
    if isinstance(side, str):
        return side
    names = ", ".join(map(describe_selector, side.of))
    return {"one": names, "each": f"each {names}"}.get(side.take, f"the {side.take} of {names}")
