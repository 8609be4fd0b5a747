"""Refusing a step about a toast where none could be seen. It would pass or fail whatever the app did."""

import re

from flowtap.assertions.claims import unquoted
from flowtap.engine.context import StepContext
from flowtap.errors import DeviceError
from flowtap.flow.model import Act, Assert, Query, Step
from flowtap.text.phrases import looks_conditional

_TOAST = re.compile(r"(?<![a-z])toasts?(?![a-z])|吐司", re.IGNORECASE)


def refuse_if_about_toast(step: Step, context: StepContext, why_unseen: str) -> None:
    if not (why_unseen and _TOAST.search(unquoted(_question_in(step)))):
        return
    if not any(_TOAST.search(element.label) for element in context.observer.look().elements):  # as on a menu
        raise DeviceError(f"this step is about a toast, and {why_unseen}")


def _question_in(step: Step) -> str:
    match step:
        case Assert():
            return step.claim
        case Query():
            return " ".join([step.demand, *(meaning for _, meaning in step.fields)])
        case Act() if looks_conditional(step.goal):
            return step.goal
    return ""
