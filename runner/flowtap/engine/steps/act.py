"""Steps that act: choosing their planners, following their conditions, and recording what they did."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from msgspec import Struct

from flowtap.actions import Action, Described, Exact, Find, Wait, action_text, locators_of
from flowtap.driver import Driver
from flowtap.engine.context import StepContext
from flowtap.engine.list_reader import read_list
from flowtap.engine.loop import run_planners
from flowtap.engine.steps.act_programs import ProgramChoice
from flowtap.engine.steps.act_recording import NO_EXACT_CONDITION, keep, record_step
from flowtap.errors import FlowError, NeedsModel, StepFailed
from flowtap.flow.model import Act, Do, Locate
from flowtap.planning.conditions import NOTHING, model_branches, rule_branches, taken
from flowtap.planning.model import HasCondition, ModelLocator, ModelPlanner
from flowtap.planning.outcomes import Strictness, trouble_with
from flowtap.planning.plan import History, OnDemand, Planner
from flowtap.planning.replay import ReplayPlanner
from flowtap.planning.rules import RulePlanner, actions_for
from flowtap.recording.format import ActionRecording, Branch, BranchRecording, ProgramRecording, Unrecordable
from flowtap.results import PlannerName, Repair, Round
from flowtap.screen import Screen
from flowtap.screen.element_text import name_of
from flowtap.screen.locators.target import Target
from flowtap.text.phrases import has_condition, looks_conditional
from flowtap.variables import Variables


class _Conditions(Struct, frozen=True):
    planner: PlannerName
    branches: tuple[Branch, ...]
    first: str = ""  # a sentence that is carried out before the first test

    def choose(self, context: StepContext) -> Branch | None:
        """The branch to take on the present screen, or None if the screen cannot tell."""
        branch = taken(self.branches, context.observer.loaded(), context.variables)
        if branch is not None:
            outcome = f"so: {context.variables.fill(branch.then)}" if branch.then else "so there is nothing to do"
            context.result.rounds.append(Round(planner=self.planner, plan=["test the condition"], outcome=outcome))
        return branch


def run_act(step: Act, context: StepContext) -> None:
    context = replace(context, recording=context.recording.under("" if step.context else context.settings.context))
    recording, by_words = context.recording, _is_conditional(step.goal)
    is_conditional = (by_words or recording.of(BranchRecording)) and not recording.of(ProgramRecording)
    if is_conditional and (conditions := _conditions_of(step, context)):
        _follow(conditions, step, context)
    elif by_words or step.images or not recording.writable or recording.of(Unrecordable):
        _run_sentence(step, step.goal, context)
    else:
        try:
            _run_goal(step, step.goal, context, stops_at_condition=True)
        except HasCondition:  # in words that rules do not know
            if conditions := _conditions_by_model(step, context.observer.loaded(), context):
                _follow(conditions, step, context)
            else:
                _run_goal(step, step.goal, context)


def run_do(step: Do, context: StepContext) -> None:
    if locators_of(step.action):
        _run_action(step, step.action, context)
    else:
        spelled = RulePlanner("flow", [step.action], context.variables, last_resort=True)
        _run_and_record("", "", [_replaying(spelled, context), spelled], context)


def run_locate(step: Locate, context: StepContext) -> None:
    found = _run_action(step, Find(Described(step.description)), context).performed[-1].located["target"]
    left, top, right, bottom = found.element.bounds if found.element else (*found.point, *found.point)
    rect = {"left": left, "top": top, "width": right - left, "height": bottom - top}
    context.result.data = {"rect": rect, "center": [(left + right) // 2, (top + bottom) // 2]}


@contextmanager
def offering_files(step: Act | Do, driver: Driver, variables: Variables) -> Iterator[None]:
    """Answer any file chooser that the step opens. A step that names files must open one."""
    if not (step.files or step.files_folder):
        yield
        return
    files = [Path(name).absolute() for name in variables.fill(step.files)]
    folder = Path(variables.fill(step.files_folder)).absolute() if step.files_folder else None
    for path in filter(None, [*files, folder]):
        if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
            raise FlowError(f"cannot find {path}, which the step offers to a file chooser")
    driver.offer_files(files, folder)
    try:
        yield
    finally:
        were_taken = driver.offer_files((), None)
    if files and not were_taken:
        raise StepFailed("no file chooser opened, so the files were not given to the page")


def _is_conditional(sentence: str) -> bool:
    return looks_conditional(sentence) and actions_for(sentence) is None


def _follow(conditions: _Conditions, step: Act, context: StepContext) -> None:
    if conditions.branches == (only := Branch(None, step.goal.strip()),):  # it only looked conditional
        _run_goal(step, only.then, replace(context, recording=context.recording.for_branch(only)))
        return
    begun = None
    if conditions.first:
        before = context.recording.for_branch(Branch(None, conditions.first))
        begun = _run_goal(step, conditions.first, replace(context, recording=before))
    if not conditions.branches:
        if not isinstance(
            stated := _stated_by_model(step, context.observer.loaded(), context, conditions.first), tuple
        ):
            _left_to_model(step, step.goal, context, begun)
            return
        conditions = _kept("model", stated, context, conditions.first)
    most = context.settings.limits.replans + 1
    for turn in count():
        branch = conditions.choose(context)
        if branch is None:
            run_planners(context.variables.fill(step.goal), [_model(step, context)], context, begun)
        if branch is None or not branch.then:
            return
        if turn == most:
            raise StepFailed(f"its condition still holds after {most} turns, which is all replanningCycleLimit allows")
        history = _run_sentence(step, branch.then, replace(context, recording=context.recording.for_branch(branch)))
        if not branch.again:
            return
        if not _made_progress(history, context.observer.look()):
            raise StepFailed(f"{context.variables.fill(branch.then)} changed nothing, so it is not repeated")


def _made_progress(history: History, now: Screen) -> bool:
    return any(
        past.outcome.effect or past.screen.fingerprint != now.fingerprint or isinstance(past.action, Wait)
        for past in history.performed
    )


def _model(step: Act, context: StepContext, *, stops_at_condition: bool = False) -> Planner:
    known = context.models, context.settings, context.variables
    return ModelPlanner(step, *known, partial(read_list, context), stops_at_condition=stops_at_condition)


def _run_sentence(step: Act, sentence: str, context: StepContext) -> History:
    # A program can go on until something holds, but it follows only the way that its recorded run took.
    if _is_conditional(sentence) and has_condition(sentence):
        return _left_to_model(step, sentence, context)
    return _run_goal(step, sentence, context)


def _left_to_model(step: Act, sentence: str, context: StepContext, begun: History | None = None) -> History:
    history = run_planners(context.variables.fill(sentence), [_model(step, context)], context, begun)
    keep(Unrecordable(NO_EXACT_CONDITION), context)
    return history


def _run_goal(step: Act, sentence: str, context: StepContext, *, stops_at_condition: bool = False) -> History:
    background = context.variables.fill(step.context) or context.settings.context
    model = _model(step, context, stops_at_condition=stops_at_condition)
    return _run(step, sentence, partial(actions_for, sentence), model, context, background)


def _run_action(step: Do | Locate, action: Action, context: StepContext) -> History:
    if any(isinstance(locator, Exact) for locator in locators_of(action).values()):  # nothing may stand in for it
        own = RulePlanner("flow", [action], context.variables, last_resort=True)
        goal = context.variables.fill(action_text(action))
        return _run_and_record(goal, "", [_replaying(own, context), own], context)
    model = ModelLocator(step, action, context.models, context.settings, context.variables)
    return _run(step, action_text(action), lambda: (action,), model, context)


def _run(
    step: Act | Do | Locate,
    sentence: str,
    spell: Callable[[], tuple[Action, ...] | None],
    model: Planner,
    context: StepContext,
    background: str = "",
) -> History:
    """Run the planners for a sentence and record the result. `spell` gives the actions that it spells out."""
    recording, variables = context.recording, context.variables

    def by_rules(_screen: Screen) -> Planner | None:
        actions = spell()
        return None if actions is None else RulePlanner("rules", actions, variables, last_resort=not model.uses_model)

    rules = OnDemand(by_rules) if context.settings.rules and not step.images else None
    reuse = None if step.images else context.reuse
    program = ProgramChoice(context, reuse, partial(_strictness, context))
    shared = reuse.planner(recording, variables, spell) if reuse else None
    planners: list[Planner | None] = (
        [program] if program.chosen else [_replaying(rules, context), rules, program, shared]
    )
    may_need_more = context.review and model.uses_model and spell() is None
    goal, in_turn = variables.fill(sentence), [*filter(None, planners), model]
    return _run_and_record(goal, background, in_turn, context, program, finisher=model if may_need_more else None)


def _replaying(rules: Planner | None, context: StepContext) -> ReplayPlanner:
    variants = context.recording.of(ActionRecording)
    return ReplayPlanner(
        "recording", variants, context.variables, rules=rules, strictness=partial(_strictness, context)
    )


def _strictness(context: StepContext, variant: ActionRecording | ProgramRecording) -> Strictness:
    recording = context.recording
    if (recording.branch and recording.reused) or context.ends_a_turn:
        return "any"  # the last turn of a loop ends elsewhere, and a branch may meet another dialog each time
    if context.review:
        return "open"
    is_shared = recording.reused or recording.from_other_row(variant)
    is_own = recording.shares(variant) or (variant.caller == recording.caller and not recording.from_other_row(variant))
    if is_shared and (not is_own or variant in recording.fresh):
        # Version 1 does not say who recorded a step.
        return "any" if not variant.caller else "open" if recording.writable else "borrowed"
    return "varies" if context.next_screen_varies or recording.branch else "own"


def _run_and_record(
    goal: str,
    background: str,
    planners: Sequence[Planner],
    context: StepContext,
    choice: ProgramChoice | None = None,
    finisher: Planner | None = None,
) -> History:
    """`finisher` carries on where a recording's last move has a new effect, such as asking for a confirmation."""
    set_aside = next((variant.moves for variant in context.recording.in_other_languages()), ())
    try:
        history = run_planners(goal, planners, context, History(set_aside=set_aside))
    except NeedsModel as error:
        if why := context.recording.why_unusable() or next((e.reason for e in context.recording.of(Unrecordable)), ""):
            context.result.needs_model = why
            error.args = (f"{why}; {error}",)
        raise
    last = history.performed[-1] if history.performed and history.finished_by == "recording" else None
    if finisher and last and last.outcome.unexpected:
        history.miss, history.missed_after = trouble_with(last, ["borrowed"]), len(history.performed)
        run_planners(goal, [finisher], context, history)
    _note_differences(history, context)
    program = choice and choice.chosen
    if program and choice and choice.is_done and history.finished_by == "shared":
        keep(program, context)
    else:
        record_step(goal, background, history, context, had_program=program is not None)
    if program and history.finished_by == "model" and not context.result.repairs:
        instead = "; ".join(action_text(past.action) for past in history.performed if past.plan.planner == "model")
        context.result.repairs.append(Repair(before="; ".join(map(str, program.program)), after=instead or "nothing"))
    return history


def _note_differences(history: History, context: StepContext) -> None:
    """Add any repair or reworded target to the step's result, so that reports show it."""
    for past in history.performed:
        if past.outcome.unexpected and (history.miss or context.review):
            what, then = action_text(past.action), past.plan.expected[0].then
            was = f"{what}, which led to the {then}" if then and past.plan.expected[0].leaves else what
            context.result.repairs.append(Repair(before=was, after=f"{what}, after which: {past.outcome.report}"))
    if history.miss and history.miss.move and not history.miss.was_made:
        instead = "; ".join(action_text(past.action) for past in history.performed[history.missed_after :]) or "nothing"
        was = action_text(history.miss.move.action)
        if was == instead:  # the words hide what differs
            redone = history.performed[history.missed_after]
            which = "".join(f", which is {name_of(each.element)}" for each in redone.located.values() if each.element)
            was, instead = (
                f"{was}, as recorded on the {history.miss.move.at}",
                f"{instead} on the {redone.screen.place()}{which}",
            )
        context.result.repairs.append(Repair(before=was, after=instead))
    for past in history.performed:
        locator, found = locators_of(past.action).get("target"), past.located.get("target")
        if past.plan.recorded and isinstance(locator, Target) and found and found.element:
            now = past.screen.describe(found.element)
            if now.texts[:1] != locator.texts[:1]:
                context.result.notes.append(f"the recorded {locator} was found as {now}")


def _conditions_of(step: Act, context: StepContext) -> _Conditions | None:
    """A step's conditions: recorded, else from rules, other flows or a model. None if none can be stated."""
    recording, variables = context.recording, context.variables
    if stored := recording.of(BranchRecording):
        return _Conditions("recording", stored[0].branches, stored[0].first)
    if step.images or (recording.of(ActionRecording) and not has_condition(step.goal)):
        return None  # no assertion can say whether the screen looks like a picture, and "until" may be only a word

    screen = context.observer.loaded()
    parsed = rule_branches(step.goal, screen, variables) if context.settings.rules else None
    branches, complete = parsed or ((), False)
    if complete:
        return _kept("rules", branches, context)
    if context.reuse and (shared := context.reuse.conditions(recording, variables, screen)):
        return _kept("shared", shared.branches, context, shared.first)
    if stated := _conditions_by_model(step, screen, context):
        return stated
    # The first few branches are enough for this run if one of them holds.
    return _Conditions("rules", branches) if taken(branches, screen, variables) is not NOTHING else None


def _conditions_by_model(step: Act, screen: Screen, context: StepContext) -> _Conditions | None:
    if not (stated := _stated_by_model(step, screen, context)):
        return None
    return _Conditions("model", (), stated) if isinstance(stated, str) else _kept("model", stated, context)


def _stated_by_model(
    step: Act, screen: Screen, context: StepContext, done: str = ""
) -> tuple[Branch, ...] | str | None:
    recording, variables = context.recording, context.variables
    worth_keeping = recording.writable and not recording.of(Unrecordable)
    if not (worth_keeping and context.models.available("planning")) or screen.opaque or screen.blank:
        return None
    goal, background = variables.fill(step.goal), variables.fill(step.context) or context.settings.context
    return model_branches(
        goal, background, screen, context.models, recording.traceable, variables, variables.fill(done)
    )


def _kept(planner: PlannerName, branches: tuple[Branch, ...], context: StepContext, first: str = "") -> _Conditions:
    context.recording.keep(BranchRecording(branches, first), by_rules=planner == "rules")
    return _Conditions(planner, branches, first)
