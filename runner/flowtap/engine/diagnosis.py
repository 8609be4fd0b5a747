"""What reports need to tell of an action or a failure: where it happened, to what, and what was recorded there."""

import re
from collections.abc import Mapping
from contextlib import suppress

from msgspec.structs import replace

from flowtap.actions import Action, TypeText, action_text, with_locators
from flowtap.assertions.evidence import Observation
from flowtap.assertions.explanation import in_words
from flowtap.assertions.matchers import evaluate
from flowtap.assertions.types import ErrorShowing
from flowtap.engine.context import StepContext
from flowtap.errors import FlowError, FlowtapError
from flowtap.planning.snapshot import Located
from flowtap.recording.format import ActionRecording, AssertionRecording
from flowtap.results import ActionResult, Failure
from flowtap.screen import Screen
from flowtap.screen.locators.selector import Selector, is_item, select

_QUOTED = re.compile(r'"([^"\\]+)"')


def action_result(action: Action, screen: Screen, located: Mapping[str, Located]) -> ActionResult:
    """The result of an action that is about to be sent."""
    told = ActionResult(text=action_text(action), screen=str(screen.place()))
    if (found := located.get("target")) and found.element:
        target = screen.describe(found.element)
        if is_item(found.element, screen.elements):
            told.item = next(iter((*target.row, *target.texts)), "")
        general = replace(action, text="…") if isinstance(action, TypeText) else action
        told.control = action_text(with_locators(general, {"target": replace(target, row=())}))
    return told


def locate_failure(failure: Failure, error: FlowtapError, screen: Screen, context: StepContext) -> None:
    """Add to a failure what its screen shows and lacks. `screen` is the last one that was read."""
    actions, redact = context.result.actions, context.variables.secrets.redact
    # A crash leaves some other screen behind.
    failure.screen = actions[-1].screen if error.log and actions else str(screen.place())
    if (shown := evaluate(ErrorShowing(), Observation(screen))).truth:
        failure.error = shown.seen
    failure.subject = redact(error.subject)
    if actions and actions[-1].effect != "screen" and error.blame == "app" and not _QUOTED.search(error.expected or ""):
        failure.subject = actions[-1].control or actions[-1].text
    wanted = _QUOTED.findall(error.expected or "") if error.wanted is None else error.wanted
    texts = dict.fromkeys(map(redact, wanted))
    failure.lacking = [text for text in texts if not select(Selector(text=text), screen.elements)]
    with suppress(FlowError):  # a variable of the recording may be the very thing that is wrong
        failure.recorded = redact(_recorded(error, context))


def _recorded(error: FlowtapError, context: StepContext) -> str:
    """What the step's recording has at the point where it failed."""
    fill = context.variables.fill
    for check in context.recording.of(AssertionRecording):
        return in_words(fill(check.assertion))
    for recording in context.recording.of(ActionRecording):
        replayed = sum(len(each.plan) for each in context.result.rounds if each.planner == "recording")
        # The app's failure follows a move, and any other keeps the next one from being made.
        index = max(0, replayed - (error.blame == "app"))
        for move in recording.moves[index : index + 1]:
            then = next((later.at for later in recording.moves[index + 1 :]), recording.ends)
            effect = f", which led to the {fill(then)}" if move.changes == "screen" and then else ""
            effect = effect or ", which changed what it showed" * bool(move.changes)
            return f"on the {fill(move.at)}, {action_text(fill(move.action))}{effect}"
    return ""
