"""Steps that act: which planners serve them, and what is recorded of the outcome."""

from dataclasses import replace
from itertools import count

from flowtap.actions import Action, Described, Find, Wait, aims
from flowtap.engine.branching import Conditions, conditions_of
from flowtap.engine.context import StepContext
from flowtap.engine.loop import pursue
from flowtap.errors import StepFailed
from flowtap.flow.model import Act, Do, Locate
from flowtap.phrases import looks_conditional
from flowtap.planning.asking import ModelLocator, ModelPlanner
from flowtap.planning.distilling import distil
from flowtap.planning.plan import History, Planner
from flowtap.planning.replaying import Replay
from flowtap.planning.rules import actions_for
from flowtap.planning.spelled import Spelled
from flowtap.recording.format import Acted, Unrecordable
from flowtap.results import Repair
from flowtap.screen import Screen
from flowtap.screen.target import Target
from flowtap.wording import say


def run_act(step: Act, context: StepContext) -> None:
    if not step.context:
        context = replace(context, recording=context.recording.under(context.settings.context))
    if _is_conditional(step.goal) and (conditions := conditions_of(step, context)):
        _follow(conditions, step, context)
    else:
        _serve_sentence(step, step.goal, context)


def run_do(step: Do, context: StepContext) -> None:
    if aims(step.action):
        _serve_spelled(step, step.action, context)
    else:
        pursue("", [Spelled("flow", [step.action], context.variables, last_resort=True)], context)


def run_locate(step: Locate, context: StepContext) -> None:
    found = _serve_spelled(step, Find(Described(step.description)), context).deeds[-1].located["target"]
    left, top, right, bottom = found.element.bounds if found.element else (*found.point, *found.point)
    rect = {"left": left, "top": top, "width": right - left, "height": bottom - top}
    context.result.data = {"rect": rect, "center": [(left + right) // 2, (top + bottom) // 2]}


def _is_conditional(sentence: str) -> bool:
    return looks_conditional(sentence) and actions_for(sentence) is None


def _follow(conditions: Conditions, step: Act, context: StepContext) -> None:
    most = context.settings.limits.replans + 1
    for turn in count():
        branch = conditions.choose(context)
        if branch is None:
            pursue(context.variables.fill(step.goal), [_model(step, context)], context)
        if branch is None or not branch.then:
            return
        if turn == most:
            raise StepFailed(f"its condition still holds after {most} turns, which is all replanningCycleLimit allows")
        history = _serve_sentence(step, branch.then, replace(context, recording=context.recording.for_branch(branch)))
        if not branch.again:
            return
        if not _made_headway(history, context.observer.look()):
            raise StepFailed(f"{context.variables.fill(branch.then)} changed nothing, so it is not repeated")


def _made_headway(history: History, now: Screen) -> bool:
    return any(
        deed.outcome.effect or deed.screen.fingerprint != now.fingerprint or isinstance(deed.action, Wait)
        for deed in history.deeds
    )


def _model(step: Act, context: StepContext) -> Planner:
    return ModelPlanner(step, context.models, context.settings, context.variables)


def _serve_sentence(step: Act, sentence: str, context: StepContext) -> History:
    if _is_conditional(sentence):
        history = pursue(context.variables.fill(sentence), [_model(step, context)], context)
        _record(Unrecordable("its condition cannot be stated as an exact test"), context)
        return history
    background = context.variables.fill(step.context) or context.settings.context
    return _serve(step, sentence, actions_for(sentence), _model(step, context), context, background)


def _serve_spelled(step: Do | Locate, action: Action, context: StepContext) -> History:
    model = ModelLocator(step, action, context.models, context.settings, context.variables)
    return _serve(step, say(action), (action,), model, context)


def _serve(
    step: Act | Do | Locate,
    sentence: str,
    actions: tuple[Action, ...] | None,
    model: Planner,
    context: StepContext,
    background: str = "",
) -> History:
    """`actions` are those that the sentence spells out, if it does."""
    recording, variables = context.recording, context.variables
    rules = None
    if actions is not None and context.settings.rules and not step.images:
        rules = Spelled("rules", actions, variables, last_resort=not model.costly)
    own = Replay(
        "recording",
        recording.of(Acted),
        variables,
        rules=rules,
        same_outcome=lambda variant: not recording.reused and not recording.borrowed(variant),
    )
    knowledge = None if step.images else context.knowledge
    shared = knowledge and knowledge.planner(recording, variables, actions or ())
    goal = variables.fill(sentence)
    history = pursue(goal, [planner for planner in (own, rules, shared, model) if planner], context)
    _note_differences(history, context)

    aimed_at_nothing = not (history.miss or any(aims(deed.action) for deed in history.deeds))
    if history.finished_by != "recording" and not (history.finished_by == "rules" and aimed_at_nothing):
        end = context.observer.look()
        _record(distil(goal, background, history.deeds, end, recording.traceable, variables), context)
    return history


def _record(variant: Acted | Unrecordable, context: StepContext) -> None:
    context.recording.keep(variant)
    if isinstance(variant, Unrecordable):
        context.result.needs_model = variant.reason


def _note_differences(history: History, context: StepContext) -> None:
    """Healing hides nothing."""
    if history.miss and history.miss.move:
        instead = "; ".join(say(deed.action) for deed in history.deeds[history.missed_after :]) or "nothing"
        context.result.repairs.append(Repair(before=say(history.miss.move.action), after=instead))
    for deed in history.deeds:
        aim, found = aims(deed.action).get("target"), deed.located.get("target")
        if deed.plan.recorded and isinstance(aim, Target) and found and found.element:
            now = deed.screen.describe(found.element)
            if now.texts[:1] != aim.texts[:1]:
                context.result.notes.append(f"the recorded {aim} was found as {now}")
