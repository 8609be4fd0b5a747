"""The variables that a flow needs from outside."""

from collections.abc import Collection

from flowtap.flow.model import Flow, Problem
from flowtap.flow.problems import in_order, near_match, quoted


def variable_names(flow: Flow) -> frozenset[str]:
    """Every name that the flow refers to, through its options, sub-flows, set-up and handlers too."""
    return frozenset(reference.name for reference in flow.references)


def unknown_variables(flow: Flow, available: Collection[str], *, warning: bool = False) -> tuple[Problem, ...]:
    """Each use of a variable that has no default, that the flow does not supply, and that is not `available`."""
    unknown = [
        reference
        for reference in flow.references
        if reference.need == "missing"
        or (reference.need == "required" and reference.name not in available and reference.path not in available)
    ]
    if not unknown:
        return ()
    hints = {name: _hint(name, flow, available) for name in {reference.name for reference in unknown}}
    return in_order(
        Problem(each.at, f"unknown variable {quoted(each.name)}{hints[each.name]}", warning) for each in unknown
    )


def _hint(name: str, flow: Flow, available: Collection[str]) -> str:
    if name in flow.own_names:
        return "; it has no value yet at this point"
    if name in available:
        return "; this value is needed at load, so it must come from the environment"
    return near_match(name, (*available, *flow.own_names)) or "; set it, give it a default, or write $${ for a plain ${"
