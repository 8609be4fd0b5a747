"""Tests in words, for "expected" in a failure."""

from flowtap.screen.checks import vocabulary as v
from flowtap.screen.naming import quoted


def describe(test: v.Test) -> str:
    scope = " in the whole list" if getattr(test, "scope", None) == "list" else ""
    return _described(test) + scope


def describe_selector(selector: v.Selector) -> str:
    name = selector.label if selector.label is not None else selector.text
    parts = [
        selector.nth and ("the last" if selector.nth == -1 else f"number {selector.nth} of"),
        selector.role,
        selector.cell and f"text {selector.cell} of a row",
        name is not None and quoted(name),
        selector.id and f"#{selector.id}",
        selector.like and f"wording like {quoted(selector.like)}",
        selector.beside and f"the value of {quoted(selector.beside)}",
        selector.in_list is not None and ("in a list" if selector.in_list else "outside lists"),
        selector.row and f"in the row of {quoted(selector.row)}",
    ]
    return " ".join(part for part in parts if part)


def _described(test: v.Test) -> str:
    match test:
        case v.ScreenIs():
            marks = [f"the title {quoted(test.title)}"] if test.title else []
            marks += [f"{quoted(test.tab)} selected"] if test.tab else []
            return "the screen with " + ", ".join([*marks, *map(describe_selector, test.controls)])
        case v.Present():
            return describe_selector(test.what)
        case v.Absent():
            return f"no {describe_selector(test.what)}"
        case v.Value():
            verb = "is" if test.match == "equals" else "contains"
            return f"{'each ' * test.each}{describe_selector(test.of)} {verb} {quoted(test.text)}"
        case v.Pattern():
            return f"{'each ' * test.each}{describe_selector(test.of)} matches {quoted(test.pattern)}"
        case v.State():
            return f"{describe_selector(test.of)} is {test.state}"
        case v.Count():
            return f"the count of {describe_selector(test.of)} {test.op} {_side(test.number)}"
        case v.Order():
            how = "in this order" if test.by == "position" else f"in {test.by} order"
            return f"{', '.join(map(describe_selector, test.of))} {how}"
        case v.Compare():
            return f"{_side(test.left)} {test.op} {_side(test.right)}"
        case v.Changed():
            verb = {"!=": "changed", "<": "went down", ">": "went up"}[test.op]
            return f"{describe_selector(test.of)} {verb}" + (f" by {test.by}" if test.by else "")
        case v.DialogShowing():
            return "a dialog"
        case v.SpinnerShowing():
            return "a spinner"
        case v.ErrorShowing():
            return "an error message"
        case v.Not():
            return f"not: {describe(test.of)}"
        case v.Became():
            return f"only since the last action: {describe(test.of)}"
        case v.AllOf():
            return " and ".join(map(describe, test.of))
        case v.AnyOf():
            return "(" + " or ".join([*map(describe, test.of), *test.unseen]) + ")"


def _side(side: v.Numbers | str) -> str:
    if isinstance(side, str):
        return side
    names = ", ".join(map(describe_selector, side.of))
    return {"one": names, "each": f"each {names}"}.get(side.take, f"the {side.take} of {names}")
