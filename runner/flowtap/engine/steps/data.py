"""`set`, `assertThat`, and the truth of an expression."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from flowtap.engine.context import StepContext
from flowtap.errors import FlowError, StepFailed
from flowtap.expressions import names_in
from flowtap.flow.model import AssertThat, SetVariables
from flowtap.formatting import clipped
from flowtap.variables import Variables

_QUOTATION = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")
# A variable with the parts that are taken of it. A method's name is not one.
_PATH = re.compile(r"(?<![\w.])(\w+)(?:\.\w+\b(?!\()|\[-?\d+\])*")


def run_set(step: SetVariables, context: StepContext) -> None:
    variables, values = context.variables, {}
    for name, template in step.values.items():
        values[name] = variables.secrets.conceal_result(name, variables.data({name: template})[name])
        variables.store(name, values[name])
    context.result.data = values
    context.result.title = ", ".join(f"{name} = {shown(value, variables)}" for name, value in values.items())


def run_assert_that(step: AssertThat, context: StepContext) -> None:
    variables = context.variables
    is_true, values = holds(step.expression, variables), values_in(step.expression, variables)
    context.result.evidence = values
    if not is_true:
        message = variables.fill(step.message) if step.message else f"not true: {step.expression}"
        raise StepFailed(message, expected=step.expression, seen="; ".join(values) or "false")


def holds(expression: str, variables: Variables, extra: Mapping[str, Any] = {}) -> bool:
    """Whether the expression is true. Any other type is an error, or a quoted comparison would always pass."""
    value = variables.evaluate(expression, extra)
    if not isinstance(value, bool):
        raise FlowError(f"`{expression}` gives {shown(value, variables)}, which is neither true nor false; compare it")
    return value


def values_in(expression: str, variables: Variables, extra: Mapping[str, Any] = {}) -> list[str]:
    """What each variable of an expression holds, for a report."""
    names, values = names_in(expression), {}
    for path in _PATH.finditer(_QUOTATION.sub("''", expression)):
        if path[1] in names and path[1] != "fake":
            with suppress(FlowError):  # it may be one that the expression allows to be unset
                values[path[0]] = shown(variables.evaluate(path[0], extra), variables)
    return [f"{path} is {value}" for path, value in values.items()]


def shown(value: Any, variables: Variables) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return clipped(variables.secrets.redact(text), 200)  # once cut, a secret would not be known
