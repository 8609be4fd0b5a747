"""What the loop will not send, or will not accept, whichever planner asks."""

from msgspec.structs import replace

from flowtap.actions import Action, Launch, PressKey, Scroll, ScrollUntil, TypeText, Wait, aims
from flowtap.errors import StepFailed
from flowtap.planning.plan import History, Outcome, Plan
from flowtap.screen import Screen
from flowtap.wording import say

_MOST_REPEATS = 2


def still_fits(action: Action, planned_on: Screen, now: Screen) -> bool:
    # Choosing a tab leaves the controls around it as they were.
    if isinstance(action, Launch | Wait) or now.is_at(replace(planned_on.place(), tab=now.place().tab)):
        return True
    # Suggestions may cover a form while its field keeps the focus.
    typing = isinstance(action, TypeText) or action == PressKey("enter")
    return typing and not aims(action) and any(e.role == "field" and "focused" in e.states for e in now.elements)


def repetition(action: Action, plan: Plan, screen: Screen, history: History) -> Outcome | None:
    """A model may not send again what changed nothing, since the app may only be slow, nor go round in circles."""
    if plan.planner != "model" or isinstance(action, Wait):
        return None
    same = [deed for deed in history.deeds if deed.action == action and deed.plan is not plan]
    here = [deed for deed in same if deed.screen.fingerprint == screen.fingerprint and deed.outcome.effect != "pixels"]
    if len(here) >= _MOST_REPEATS:
        raise StepFailed(f"going round in circles: {say(action)} was planned a third time on the same screen")
    if here and here[-1].outcome.futile and not isinstance(action, Scroll | ScrollUntil):
        refusal = StepFailed("it changed nothing the first time")
        return Outcome(f"not sent again: {refusal}", futile=True, error=refusal)
    return None


def refuse_dead_repair(action: Action, outcome: Outcome, history: History) -> None:
    """What first stands in for a recorded move must change the screen, as that did."""
    lost = history.miss and history.miss.move
    if not (lost and outcome.futile and lost.changes in ("screen", "content") and type(action) is type(lost.action)):
        return
    if all(type(deed.action) is not type(action) for deed in history.deeds[history.missed_after :]):
        message = f"{say(action)} changes nothing, unlike the recorded move that it would replace, {say(lost.action)}"
        raise StepFailed(message, expected="a change on the screen", seen="no change")
