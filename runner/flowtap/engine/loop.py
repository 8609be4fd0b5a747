"""The loop: plan, execute, replan. Recordings, rules and models all go through it."""

import time
from collections.abc import Sequence

from msgspec.structs import replace

from flowtap.actions import Action, Direction, Launch, PressKey, ScrollUntil, TypeText, Wait, action_text, locators_of
from flowtap.engine.actionability import NotActionable, await_actionable, hide_keyboard
from flowtap.engine.context import StepContext
from flowtap.engine.diagnosis import action_result
from flowtap.engine.repetition import repetition
from flowtap.errors import FlowtapError, StepFailed
from flowtap.planning.effects import Expected
from flowtap.planning.plan import History, Miss, Outcome, PerformedAction, Plan, Planner
from flowtap.planning.snapshot import Snapshot
from flowtap.recording.format import Move
from flowtap.results import Round
from flowtap.screen import Screen


def run_planners(
    goal: str, planners: Sequence[Planner], context: StepContext, history: History | None = None
) -> History:
    """Run each planner until it is done or stuck. The next one carries on from the screen as it then is."""
    history = history or History()
    misses: list[Miss] = []
    for planner in planners:
        while True:
            answer, snapshot = _next_plan(planner, goal, history, context)
            if isinstance(answer, Miss) and _brought_into_sight(answer, snapshot, context):
                answer, snapshot = _next_plan(planner, goal, history, context)
            if not isinstance(answer, Plan):
                break
            if _execute_plan(goal, answer, snapshot, history, context) and answer.done:
                history.finished_by = answer.planner
                return history
        if answer is None:
            continue
        if answer.final:
            raise answer.error
        misses.append(answer)
        if answer.move and planner is planners[0]:
            history.miss, history.missed_after = answer, len(history.performed)
    raise _explained(misses)


def _next_plan(
    planner: Planner, goal: str, history: History, context: StepContext
) -> tuple[Plan | Miss | None, Snapshot]:
    """Ask a planner. A missing target is waited for: briefly, or longer while the screen is loading."""
    observer, limits = context.observer, context.settings.limits
    if planner.uses_model:
        observer.loaded()
    brief_until = time.monotonic() + limits.find_ms / 1000
    for _ in observer.watch(max(limits.find_ms, limits.load_ms) / 1000):
        last_chance = time.monotonic() > brief_until
        screen = observer.settle()
        snapshot = Snapshot(screen, observer.screenshot, context.recording.values.values())
        answer = planner.plan(goal, snapshot, history)
        if planner.uses_model:
            observer.expire()
        if not (isinstance(answer, Miss) and answer.patient) or _is_in_tree(answer, screen):
            break
        # Only a recording knows that an opaque surface is going to show more.
        loading = answer.move is not None if screen.opaque else screen.busy or screen.blank
        if last_chance and not loading:
            break
    return answer, snapshot


def _is_in_tree(miss: Miss, screen: Screen) -> bool:
    return miss.maybe_hidden is not None and screen.unobstructed().find(miss.maybe_hidden) is not None


def _brought_into_sight(miss: Miss, snapshot: Snapshot, context: StepContext) -> bool:
    """Uncover a target that the keyboard, a smaller screen or a new row may have put out of sight."""
    target, screen = miss.maybe_hidden, snapshot.screen
    if target is None:
        return False
    if screen.keyboard:
        hide_keyboard(context)
        if (screen := context.observer.look()).find(target):
            return True
    beyond = screen.unobstructed().find(target)
    direction: Direction = "up" if beyond and 2 * beyond.point[1] < screen.size[1] else "down"
    search = ScrollUntil(direction, target, limit_ms=context.settings.limits.scroll_ms // 3)
    found = context.executor.execute(search, screen, {}).error is None
    if found:
        context.result.notes.append(f"scrolled to reach the {'recorded ' * bool(miss.move)}{target}")
    return found


def _execute_plan(goal: str, plan: Plan, planned_on: Snapshot, history: History, context: StepContext) -> bool:
    """Execute a plan's actions. Returns False if the planner should see the outcome before the step ends."""
    told = Round(planner=plan.planner, view=plan.view, thought=plan.thought, plan=list(map(action_text, plan.actions)))
    if plan.actions or plan.thought or not history.performed:
        context.result.rounds.append(told)
        context.progress()
    outcomes: list[Outcome] = []
    history.remark, known = "", planned_on.screen
    for action in plan.actions:
        screen = context.observer.look()
        if outcomes and _is_only_typed_on(history.performed[-1], screen):
            known = screen
        unchanged = not outcomes and screen.fingerprint == planned_on.screen.fingerprint
        snapshot = planned_on if unchanged else Snapshot(screen, context.observer.screenshot)
        screen = snapshot.screen
        located = snapshot.resolve(action) if unchanged or still_fits(action, known, screen) else None
        try:
            screen, located = await_actionable(action, screen, located, context) if located else (screen, located)
            outcome = None if located is None else repetition(goal, action, plan, screen, history)
        except NotActionable as refusal:
            outcome = Outcome(f"not done: {refusal.error}", error=refusal.error)
        if located is None:
            history.remark = f"not done, since the screen had changed: {action_text(action)}"
            break
        replaced = None if plan.recorded else _replaced_move(action, history)
        if outcome is None:
            context.result.actions.append(sent := action_result(action, screen, located))
            outcome = context.executor.execute(action, screen, located, plan.expected or _like(replaced))
            sent.outcome, sent.effect, sent.unconfirmed = outcome.report, outcome.effect, outcome.unconfirmed
            context.outlines[:] = [each.outline for each in located.values() if outcome.no_effect]
        _refuse_dead_repair(action, outcome, replaced)
        history.performed.append(PerformedAction(plan, action, screen, located, outcome))
        outcomes.append(outcome)
        if outcome.error:
            break
    told.outcome = "; ".join(filter(None, [*(outcome.report for outcome in outcomes), history.remark]))
    context.progress()
    return not history.remark and not any(outcome.error or outcome.no_effect for outcome in outcomes)


def _explained(misses: Sequence[Miss]) -> FlowtapError:
    """The error for a step that no planner finished: what went wrong first, and why nothing fixed it."""
    first, last = misses[0].error, misses[-1].error
    # With no close candidate it may be a bug, which nobody should be told to record over. Nor is a typo.
    if last is not first and first.blame not in ("changed", "flow"):
        first.args = (f"{first}; {last}",)
    return first


def still_fits(action: Action, planned_on: Screen, now: Screen) -> bool:
    # Choosing a tab leaves the controls around it as they were.
    if isinstance(action, Launch | Wait) or now.is_at(replace(planned_on.place(), tab=now.place().tab)):
        return True
    # Suggestions may cover a form while its field keeps the focus.
    typing = isinstance(action, TypeText) or action == PressKey("enter")
    return typing and not locators_of(action) and now.focused_field is not None


def _is_only_typed_on(past: PerformedAction, now: Screen) -> bool:
    """Whether this is still the form that was typed into, though a live preview may have changed even its title."""
    action, found = past.action, past.located.get("target")
    if not (isinstance(action, TypeText) and action.text and found and found.element):
        return False
    was, field = past.screen.place(), now.focused_field
    is_same_window = (was.package, was.route, was.dialog) == (now.package, now.place().route, now.has_dialog)
    is_same_field = field is not None and (field.id, field.node.ref) == (found.element.id, found.element.node.ref)
    return is_same_window and is_same_field and field is not None and field.value == action.text


def _replaced_move(action: Action, history: History) -> Move | None:
    """The recorded move with an effect that this action stands in for, if any."""
    same_kind = [past for past in history.performed[history.missed_after :] if type(past.action) is type(action)]
    if history.miss and history.miss.move:
        lost = None if same_kind or history.miss.was_made else history.miss.move
    else:
        lost = next(iter(history.set_aside[len(history.performed) :]), None)
    if lost and type(action) is type(lost.action) and lost.changes in ("screen", "content") and not lost.optional:
        return lost
    return None


def _like(move: Move | None) -> tuple[Expected, ...]:
    return (Expected("content"),) if move else ()


def _refuse_dead_repair(action: Action, outcome: Outcome, replaced: Move | None) -> None:
    if replaced and outcome.no_effect:
        new, old = action_text(action), action_text(replaced.action)
        message = f"{new} changes nothing, unlike the recorded move that it would replace, {old}"
        raise StepFailed(message, expected="a change on the screen", seen="no change")
