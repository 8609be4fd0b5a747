"""Choosing the branch of a conditional step: by its recorded conditions, else by rules, other flows or a model."""

from collections.abc import Sequence

from flowtap.engine.context import StepContext
from flowtap.flow.model import Act
from flowtap.planning.conditions import NOTHING, model_branches, rule_branches, taken
from flowtap.recording.format import Branch, Branched, Unrecordable
from flowtap.results import Planner, Round
from flowtap.screen import Screen


def choose_branch(step: Act, context: StepContext) -> Branch | None:
    """None when only a model that sees this very screen can tell."""
    recording, variables = context.recording, context.variables
    screen = _readable(context)
    for stored in recording.of(Branched)[:1]:
        return _follow("recording", stored.branches, screen, context)

    if context.settings.rules and (parsed := rule_branches(step.goal, screen, variables)):
        branches, complete = parsed
        if complete:
            recording.keep(Branched(branches))
        if complete or taken(branches, screen, variables) is not NOTHING:
            return _follow("rules", branches, screen, context)

    if context.knowledge and not step.images and (shared := context.knowledge.conditions(recording, variables, screen)):
        recording.keep(shared)
        return _follow("shared", shared.branches, screen, context)

    context.models.require("planning")
    if recording.of(Unrecordable) or not recording.writable or screen.opaque or screen.blank:
        return None
    goal, background = variables.fill(step.goal), variables.fill(step.context) or context.settings.context
    stated = model_branches(goal, background, screen, context.models, recording.values, variables)
    if stated is None:
        return None
    recording.keep(Branched(stated))
    return _follow("model", stated, screen, context)


def _readable(context: StepContext) -> Screen:
    screen = context.observer.look()
    return context.observer.loaded() if screen.blank or screen.opaque else screen


def _follow(planner: Planner, branches: Sequence[Branch], screen: Screen, context: StepContext) -> Branch | None:
    branch = taken(branches, screen, context.variables)
    if branch is not None:
        outcome = f"so: {context.variables.fill(branch.then)}" if branch.then else "so there is nothing to do"
        context.result.rounds.append(Round(planner=planner, plan=["test the condition"], outcome=outcome))
    return branch
