"""Refusing a model's action that had no effect before, or that goes round in circles."""

import re
from collections import Counter

from flowtap.actions import Action, Scroll, ScrollUntil, Wait, action_text
from flowtap.errors import StepFailed
from flowtap.planning.plan import History, Outcome, PerformedAction, Plan
from flowtap.screen import Screen

_MOST_REPEATS = 2
_FIGURE = re.compile(r"\d+")
_COUNT = re.compile(r"(?<![\d.,:/$€£¥#-])\d{1,4}(?![\d%:/-]|[.,]\d)")


def repetition(goal: str, action: Action, plan: Plan, screen: Screen, history: History) -> Outcome | None:
    """The outcome of not sending an action again, or None if it may be sent."""
    if plan.planner != "model" or isinstance(action, Wait):
        return None
    earlier = [past for past in history.performed if past.plan is not plan and past.outcome.effect != "pixels"]
    same = [past for past in earlier if action_text(past.action) == action_text(action)]
    here = [past for past in same if past.action == action and past.screen.fingerprint == screen.fingerprint]
    if len(here) >= _MOST_REPEATS:
        raise _circles(action, "a third time on the same screen")
    if isinstance(action, Scroll | ScrollUntil):
        return None
    if here and here[-1].outcome.no_effect:  # the app may only be slow
        refusal = StepFailed("it changed nothing the first time")
        return Outcome(f"not sent again: {refusal}", no_effect=True, error=refusal)
    alike = [past for past in same if _wording(past.screen) == _wording(screen)]
    if len(alike) < _MOST_REPEATS or _is_counting(goal, alike[-1], screen):
        return None
    if alike[-1].outcome.error and plan.actions.count(action) > 1:
        return None
    if alike[-1].outcome.error:
        raise _circles(action, "again and again, while only a figure on the screen changed")
    refusal = StepFailed("twice it changed only a figure. If the goal needs more of them, plan them all at once")
    return Outcome(f"not sent again: {refusal}", error=refusal)


def _circles(action: Action, how: str) -> StepFailed:
    return StepFailed(f"going round in circles: {action_text(action)} was planned {how}")


def _wording(screen: Screen) -> set[tuple[object, ...]]:
    """What a screen shows, without its counters and the rows that only number themselves."""
    return {(e.role, _FIGURE.sub("", f"{e.label} {e.value}"), e.states - {"focused"}) for e in screen.elements}


def _is_counting(goal: str, last: PerformedAction, screen: Screen) -> bool:
    """Whether the last repeat brought a figure nearer to a number in the goal, as a stepper does."""
    before, now = (
        Counter(int(n[:9]) for e in each.elements for n in _FIGURE.findall(f"{e.label} {e.value}"))
        for each in (last.screen, screen)
    )
    aims = [aim for aim in map(int, _COUNT.findall(goal)) if not (aim in before and aim in now)]
    return any(0 < abs(aim - new) < abs(aim - old) for aim in aims for old in before - now for new in now - before)
