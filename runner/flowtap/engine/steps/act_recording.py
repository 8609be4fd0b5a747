"""What a step that acts leaves in its lock file: plain moves, a program, or why it stays with the model."""

from functools import partial

from flowtap.actions import locators_of
from flowtap.engine.context import StepContext
from flowtap.errors import ModelError
from flowtap.planning.dependence import doubt_about_moves
from flowtap.planning.outcomes import went_as
from flowtap.planning.plan import History
from flowtap.planning.recorder import record_actions
from flowtap.recording.format import ActionRecording, ProgramRecording, Unrecordable
from flowtap.recording.keys import has_own_effect
from flowtap.results import Round
from flowtap.screen import Screen
from flowtap.text.phrases import is_navigation, looks_conditional

NO_EXACT_CONDITION = "its condition cannot be stated as an exact test"


def record_step(goal: str, background: str, history: History, context: StepContext, *, had_program: bool) -> None:
    recording = context.recording
    if not _is_new(history, in_branch=bool(recording.branch)):
        if recording.writable and recording.caller and history.finished_by == "recording":
            fitting = (each for each in recording.of(ActionRecording) if went_as(each, history, context.variables))
            if followed := next(fitting, None):
                recording.share(followed)
        return
    end = context.observer.look()
    plain = record_actions(goal, history.performed, end, recording.traceable, context.variables)
    if history.finished_by != "model" and not any(past.plan.planner == "model" for past in history.performed):
        if not had_program:  # whose moves were this day's answer
            by_rules = all(past.plan.planner in ("rules", "flow") for past in history.performed)
            keep(plain, context, by_rules=by_rules and history.finished_by in ("rules", "flow"))
        return
    doubt = doubt_about_moves(goal, background, history, plain, recording.values)
    if recording.key.startswith("act: ") and not recording.branch and looks_conditional(goal):
        doubt = doubt or NO_EXACT_CONDITION
    is_there = is_navigation(goal) and not history.performed
    if not (doubt or had_program or (history.depends - {"nothing"} and not is_there)):
        keep(plain, context)
    elif not history.depends:  # a model that does not say what a step depends on would not say how
        keep(Unrecordable(doubt or "it depends on data"), context)
    elif stored := recording.of(Unrecordable):
        context.result.needs_model = stored[0].reason
    elif recording.writable and (stated := _stated(goal, background, history, end, context)):
        is_plain = isinstance(stated, ProgramRecording) and stated.is_plain
        skips_condition = is_plain and "condition" in history.depends and not recording.branch
        keep(Unrecordable(NO_EXACT_CONDITION) if skips_condition else plain if is_plain else stated, context)


def keep(
    variant: ActionRecording | ProgramRecording | Unrecordable, context: StepContext, *, by_rules: bool = False
) -> None:
    kept = context.recording.keep(variant, by_rules=by_rules)
    if isinstance(kept, ActionRecording) and kept.moves and kept.ends:
        context.observer.when_left(partial(context.recording.forget_end, kept))
    if isinstance(variant, Unrecordable):
        context.result.needs_model = variant.reason


def _stated(
    goal: str, background: str, history: History, end: Screen, context: StepContext
) -> ProgramRecording | Unrecordable | None:
    from flowtap.planning.programs.author import write_program

    try:
        values = context.recording.traceable
        stated = write_program(goal, background, history, end, context.models, values, context.variables)
    except ModelError as error:  # the step itself is done
        context.result.needs_model = f"it was not recorded: {error}"
        return None
    outcome = stated.reason if isinstance(stated, Unrecordable) else "; ".join(map(str, stated.program))
    context.result.rounds.append(Round(planner="model", plan=["state the step as a program"], outcome=outcome))
    return stated


def _is_new(history: History, *, in_branch: bool) -> bool:
    """Whether the step did something that a recording would add to its words or to the last recording."""
    if history.finished_by == "recording":
        return any(past.outcome.unexpected for past in history.performed)
    return (
        history.finished_by not in ("rules", "flow")
        or history.miss is not None
        or any(locators_of(past.action) for past in history.performed)
        or any(has_own_effect(past.action) and past.outcome.effect and not in_branch for past in history.performed)
    )
