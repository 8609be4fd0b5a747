"""The conditions of a conditional step: from its recording, else from rules, other flows or a model."""

from dataclasses import dataclass

from flowtap.engine.context import StepContext
from flowtap.flow.model import Act
from flowtap.planning.conditions import NOTHING, model_branches, rule_branches, taken
from flowtap.recording.format import Branch, Branched, Unrecordable
from flowtap.results import Planner, Round
from flowtap.screen import Screen


@dataclass(frozen=True)
class Conditions:
    planner: Planner
    branches: tuple[Branch, ...]

    def choose(self, context: StepContext) -> Branch | None:
        """None when this screen cannot tell."""
        branch = taken(self.branches, context.observer.loaded(), context.variables)
        if branch is not None:
            outcome = f"so: {context.variables.fill(branch.then)}" if branch.then else "so there is nothing to do"
            context.result.rounds.append(Round(planner=self.planner, plan=["test the condition"], outcome=outcome))
        return branch


def conditions_of(step: Act, context: StepContext) -> Conditions | None:
    """None when only a model that sees each screen can tell."""
    recording, variables = context.recording, context.variables
    if stored := recording.of(Branched):
        return Conditions("recording", stored[0].branches)
    if step.images:
        return None  # no test can say whether the screen looks like a picture

    screen = context.observer.loaded()
    parsed = rule_branches(step.goal, screen, variables) if context.settings.rules else None
    branches, complete = parsed or ((), False)
    if complete:
        return _kept("rules", branches, context)
    if context.knowledge and (shared := context.knowledge.conditions(recording, variables, screen)):
        return _kept("shared", shared.branches, context)
    if stated := _stated_by_model(step, screen, context):
        return _kept("model", stated, context)
    # The first few branches are enough for this run if one of them holds.
    return Conditions("rules", branches) if taken(branches, screen, variables) is not NOTHING else None


def _stated_by_model(step: Act, screen: Screen, context: StepContext) -> tuple[Branch, ...] | None:
    recording, variables = context.recording, context.variables
    worth_keeping = recording.writable and not recording.of(Unrecordable)
    if not (worth_keeping and context.models.available("planning")) or screen.opaque or screen.blank:
        return None
    goal, background = variables.fill(step.goal), variables.fill(step.context) or context.settings.context
    return model_branches(goal, background, screen, context.models, recording.traceable, variables)


def _kept(planner: Planner, branches: tuple[Branch, ...], context: StepContext) -> Conditions:
    context.recording.keep(Branched(branches))
    return Conditions(planner, branches)
