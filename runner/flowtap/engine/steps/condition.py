"""Deciding the condition of a `when` or a `while`. One that cannot be decided is "could not tell", and never false."""

from dataclasses import replace

from flowtap.assertions.from_rules import assertion_for
from flowtap.engine.context import StepContext
from flowtap.engine.steps.assertion import run_assertion
from flowtap.engine.steps.data import shown
from flowtap.errors import CouldNotTell, FlowError, StepFailed
from flowtap.flow.model import ScreenCondition, ValueCondition
from flowtap.planning.conditions import model_branches, taken
from flowtap.recording.format import Branch, BranchRecording
from flowtap.results import PlannerName
from flowtap.screen import Screen

_TEXTS = {"true": True, "false": False, "": False}
_GO_ON = "go on"


def value_holds(step: ValueCondition, context: StepContext) -> bool:
    value = context.variables.data(step.template)
    context.result.title = f"{step.template} is {shown(value, context.variables)}"
    if not isinstance(value, str):
        return bool(value)
    if value.strip().lower() not in _TEXTS:
        raise FlowError(f"{context.result.title}, which is neither true nor false; compare it in ${{= ...}}")
    return _TEXTS[value.strip().lower()]


def screen_holds(step: ScreenCondition, context: StepContext) -> bool:
    """By its recording, by rules, by a test that a model states once, or else by a model's judgement."""
    screen, result = context.observer.loaded(), context.result
    if screen.blank and not screen.opaque:
        raise CouldNotTell(f"could not tell whether: {result.title}", seen="a screen that is empty or still loading")
    stated = _stated(step, screen, context)
    if stated and (branch := taken(stated[1], screen, context.variables)) is not None:
        result.planner, truth = stated[0], bool(branch.then)
    else:
        truth = _judged(step, context)
    result.title += f": {'yes' if truth else 'no'}"
    return truth


def _stated(
    step: ScreenCondition, screen: Screen, context: StepContext
) -> tuple[PlannerName, tuple[Branch, ...]] | None:
    """The claim as a test that can be stored while it is false too, as an assertion cannot."""
    recording, variables = context.recording, context.variables
    if stored := recording.of(BranchRecording):
        return "recording", stored[0].branches
    rule = assertion_for(step.claim) if context.settings.rules else None
    if rule and rule.decides(screen, variables):
        by_rules = (Branch(rule.assertion, _GO_ON),)
        if rule.premises:  # which a later screen may not meet
            recording.keep(BranchRecording(by_rules))
        return "rules", by_rules
    if recording.usable or screen.is_drawn or not (recording.writable and context.models.available("planning")):
        return None
    goal = f"if {variables.fill(step.claim)}, {_GO_ON}"
    branches = model_branches(goal, context.settings.context, screen, context.models, recording.traceable, variables)
    if not isinstance(branches, tuple) or branches[0].when is None or not any(branch.then for branch in branches):
        return None
    branches = tuple(Branch(branch.when, branch.then and _GO_ON) for branch in branches)
    recording.keep(BranchRecording(branches))
    return "model", branches


def _judged(step: ScreenCondition, context: StepContext) -> bool:
    settings, result = context.settings, context.result
    try:
        run_assertion(step, replace(context, settings=replace(settings, limits=replace(settings.limits, check_ms=0))))
    except StepFailed as error:
        if result.planner is None or error.log:  # no verdict was reached: the app has crashed, say
            raise
        if result.planner == "model" and context.recording.writable:
            result.needs_model = "its condition was false, and could not be stated as an exact test"
        return False
    return True
