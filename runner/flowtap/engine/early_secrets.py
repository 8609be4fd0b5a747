"""Knowing a flow's passwords before it runs, so that they are hidden even if it stops short of typing them."""

import re
from contextlib import suppress

from flowtap.actions import Action, Described, TypeText
from flowtap.errors import FlowError
from flowtap.flow.model import Act, Do, Flow, Step, steps_with_subflows
from flowtap.planning.rules import actions_for
from flowtap.variables import Variables, placeholders

# Such a name only brings the hiding forward. Any password field causes it once it is typed into.
_PASSWORD_FIELD = re.compile(r"(pass(word|phrase|code)|密码)\W*(field|box|input|框|输入框)?\W*$", re.IGNORECASE)
_MENTION = re.compile(r"pass(word|phrase|code)|密码", re.IGNORECASE)


def learn_passwords(flow: Flow, variables: Variables) -> None:
    """Make a secret of what the flow's steps type into a field that they call a password field."""
    for step in steps_with_subflows(flow):
        for action in _actions_of(step, variables):
            target = action.target if isinstance(action, TypeText) else None
            if isinstance(action, TypeText) and isinstance(target, Described) and _PASSWORD_FIELD.search(target.text):
                _learn(action.text, variables)


def _actions_of(step: Step, variables: Variables) -> tuple[Action, ...]:
    if isinstance(step, Do):
        return (step.action,)
    if not (isinstance(step, Act) and _MENTION.search(step.goal)):
        return ()
    # Rules take long to load, and a sentence that names a secret needs none of this.
    names_secret = any(variables.secrets.is_secret(each.path) for each in placeholders(step.goal))
    return () if names_secret else actions_for(step.goal) or ()


def _learn(template: str, variables: Variables) -> None:
    named = list(placeholders(template))
    if not named:
        variables.secrets.learn_written(variables.fill(template))
    elif all(each.expression is None for each in named):  # an expression has its value only in its step
        with suppress(FlowError):  # nor has a result that is still to come
            variables.typed_as_password(variables.fill(template))
