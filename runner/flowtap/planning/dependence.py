"""Whether a step's actions can be replayed as they are. The model says so, and what the step did can add doubt."""

import re
from collections.abc import Mapping

from flowtap.actions import Ranked, TypeText, action_text, locators_of
from flowtap.planning.plan import History
from flowtap.planning.recorder import is_copied
from flowtap.recording.doubts import is_listed, picked, picked_date
from flowtap.recording.format import ActionRecording, Unrecordable
from flowtap.recording.variants import deciding
from flowtap.text.phrases.dependence import date_in, suggests_data
from flowtap.text.values import words
from flowtap.variables import texts_in


def doubt_about_moves(
    goal: str, background: str, history: History, plain: ActionRecording | Unrecordable, values: Mapping[str, str]
) -> str:
    """Why the moves may be right only for this run's data, if anything suggests that."""
    if isinstance(plain, Unrecordable):
        return ""
    told, own = f"{goal}\n{background}", [past for past in history.performed if not past.outcome.error]
    ranks = sum(isinstance(each, Ranked) for move in plain.moves for each in locators_of(move.action).values())
    rows = [
        what
        for past in own
        if (found := past.located.get("target")) and (what := picked(told, past.action, is_listed(found.element)))
    ]
    if len(rows) > ranks and suggests_data(goal):
        return f"it seems to choose {rows[-1]} by data"
    for index, past in enumerate(own):
        if date := picked_date(told, past.action):
            return f"it picks {date}, which the step does not name"
        typed = past.action.text if isinstance(past.action, TypeText) and past.plan.planner == "model" else ""
        if is_copied(typed, told, [each.screen for each in own[: index + 1]]):
            return f"it types a value read from the screen, in {past.screen.place()}; capture that with aiString"
    actions = [*(past.action for past in own), *(move.action for move in plain.moves)]
    done = " ".join(texts_in([deciding(each) for each in actions]))
    if any(date_in(value) and name not in done for name, value in values.items()) and history.depends:
        return "it works from a date that will be another"
    # A number in the goal that a control already shows is a part of the goal that no move looks after.
    left = {word for word in words(goal) if word.isdecimal()} - set(re.findall(r"\d+", done))
    for past in own[:1] if len({action_text(each.action) for each in own}) == len(own) else ():
        for element in past.screen.elements:
            if element.actionable and (element.value or element.label) in left:
                return f"it relies on {element.value or element.label} being chosen already"
    return ""
