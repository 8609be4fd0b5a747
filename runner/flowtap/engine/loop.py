"""Plan, carry out, replan. Recordings, rules and models all go through this one loop."""

import time
from collections.abc import Sequence

from flowtap.actions import ScrollUntil
from flowtap.engine.context import StepContext
from flowtap.engine.guards import refuse_dead_repair, repetition, still_fits
from flowtap.errors import FlowtapError
from flowtap.planning.plan import Deed, History, Miss, Outcome, Plan, Planner
from flowtap.planning.sight import Sight
from flowtap.results import Round
from flowtap.wording import say


def pursue(goal: str, planners: Sequence[Planner], context: StepContext) -> History:
    """Each planner goes on until it is done or stuck. The next one carries on from the screen as it then is."""
    history = History()
    misses: list[Miss] = []
    for planner in planners:
        while True:
            answer, sight = _consult(planner, goal, history, context)
            if isinstance(answer, Miss) and _scrolled_into_sight(answer, sight, context):
                answer, sight = _consult(planner, goal, history, context)
            if not isinstance(answer, Plan):
                break
            if _carry_out(answer, sight, history, context) and answer.done:
                history.finished_by = answer.planner
                return history
        if answer is None:
            continue
        if answer.final:
            raise answer.error
        misses.append(answer)
        if answer.move and planner is planners[0]:
            history.miss, history.missed_after = answer, len(history.deeds)
    raise _explained(misses)


def _consult(planner: Planner, goal: str, history: History, context: StepContext) -> tuple[Plan | Miss | None, Sight]:
    """A missing target is waited for: briefly, or for longer while the screen is plainly still loading."""
    observer, limits = context.observer, context.settings.limits
    if planner.costly:
        observer.loaded()
    brief_until = time.monotonic() + limits.find_ms / 1000
    for _ in observer.watch(max(limits.find_ms, limits.load_ms) / 1000):
        last_chance = time.monotonic() > brief_until
        screen = observer.settle()
        sight = Sight(screen, observer.screenshot, context.recording.values.values())
        answer = planner.plan(goal, sight, history)
        if planner.costly:
            observer.expire()
        if not (isinstance(answer, Miss) and answer.patient):
            break
        # Only a recording knows that an opaque surface is going to show more.
        loading = answer.move is not None if screen.opaque else screen.busy or screen.blank
        if last_chance and not loading:
            break
    return answer, sight


def _scrolled_into_sight(miss: Miss, sight: Sight, context: StepContext) -> bool:
    """A smaller screen or a new row moves a target without changing it."""
    if miss.maybe_hidden is None:
        return False
    search = ScrollUntil("down", miss.maybe_hidden, limit_ms=context.settings.limits.scroll_ms // 3)
    found = context.performer.perform(search, sight.screen, {}).error is None
    if found:
        context.result.notes.append(f"scrolled to reach the recorded {miss.maybe_hidden}")
    return found


def _carry_out(plan: Plan, planned_on: Sight, history: History, context: StepContext) -> bool:
    """False when the planner should see what happened before the step may end."""
    told = Round(planner=plan.planner, view=plan.view, thought=plan.thought, plan=list(map(say, plan.actions)))
    if plan.actions or plan.thought or not history.deeds:
        context.result.rounds.append(told)
        context.progress()
    outcomes: list[Outcome] = []
    history.remark = ""
    for action in plan.actions:
        screen = context.observer.look()
        unchanged = not outcomes and screen.fingerprint == planned_on.screen.fingerprint
        sight = planned_on if unchanged else Sight(screen, context.observer.screenshot)
        screen = sight.screen
        located = sight.resolve(action) if unchanged or still_fits(action, planned_on.screen, screen) else None
        if located is None:
            history.remark = f"not done, since the screen had changed: {say(action)}"
            break
        outcome = repetition(action, plan, screen, history)
        outcome = outcome or context.performer.perform(action, screen, located, plan.recorded)
        refuse_dead_repair(action, outcome, history)
        history.deeds.append(Deed(plan, action, screen, located, outcome))
        outcomes.append(outcome)
        if outcome.error:
            break
    told.outcome = "; ".join(filter(None, [*(outcome.report for outcome in outcomes), history.remark]))
    context.progress()
    return not history.remark and not any(outcome.error or outcome.futile for outcome in outcomes)


def _explained(misses: Sequence[Miss]) -> FlowtapError:
    """The first miss says what went wrong, and the last why nobody could put it right."""
    first, last = misses[0].error, misses[-1].error
    # With no close candidate it may be a bug, which nobody should be told to record over.
    if last is not first and first.blame != "changed":
        first.args = (f"{first}; {last}",)
    return first
