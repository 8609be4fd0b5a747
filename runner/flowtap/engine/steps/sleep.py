"""A flow's own `sleep`, which lasts exactly as long as it says unless shortening is switched on."""

import math
import time

from flowtap.actions import locators_of
from flowtap.engine.context import StepContext
from flowtap.errors import FlowError
from flowtap.flow.model import Assert, Sleep, Step
from flowtap.recording.format import ActionRecording, Move
from flowtap.recording.variants import StepRecording
from flowtap.screen.locators.target import Target

_WATCHED_S = 6  # messages that follow an action are over by then


def run_sleep(step: Sleep, following: Step | None, its_recording: StepRecording, context: StepContext) -> None:
    seconds = _milliseconds(step, context) / 1000
    deadline = time.monotonic() + seconds
    moves = [variant.moves[0] for variant in its_recording.of(ActionRecording) if variant.moves]
    if context.settings.shorten_sleeps and moves and _target_arrives(moves[0], seconds, context):
        context.result.notes.append("ended early, since the next step's target was there")
        return
    if isinstance(following, Assert) and context.observer.before is not None:
        context.observer.wait(min(_WATCHED_S, deadline - time.monotonic()), watching=True)
    context.observer.wait(deadline - time.monotonic())


def _milliseconds(step: Sleep, context: StepContext) -> float:
    text = context.variables.fill(str(step.ms))
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise FlowError(f"sleep needs a number of milliseconds, and {step.ms} is {text!r}")
    return value


def _target_arrives(template: Move, seconds: float, context: StepContext) -> bool:
    move = context.variables.fill(template)
    target = locators_of(move.action).get("target")
    if not isinstance(target, Target):
        return False
    for _ in context.observer.watch(seconds):
        screen = context.observer.settle()
        element = screen.find(target)
        if element and "disabled" not in element.states and not screen.busy and screen.is_at(move.at):
            return True
    return False
