"""`@flowtap.step`"""

from collections.abc import Callable
from typing import Any, TypeVar

from flowtap.flow.step_functions import DECLARED, StepFunction

F = TypeVar("F", bound=Callable[..., Any])


def step(name: str, *, timeout: float = 120_000) -> Callable[[F], F]:
    """Make a function in flowtap_steps.py a step of the project's flows. `timeout` is in milliseconds.

    The function's parameters are the step's arguments. Two are given by flowtap instead: `agent`, and `cleanup`, an
    ExitStack that is closed when the flow ends.
    """
    if not isinstance(name, str) or not name or name != name.strip() or not name.isprintable():
        raise TypeError('a step needs a name, as in @flowtap.step("order.prepare")')
    if not timeout > 0:
        raise ValueError("a step's timeout is a number of milliseconds above 0")

    def declare(function: F) -> F:
        DECLARED.append(StepFunction(name, function, timeout, _inner_agent))
        return function

    return declare


def _inner_agent(session: Any, call: Any) -> object:
    from flowtap.api.inner import InnerAgent

    return InnerAgent(session, call)
