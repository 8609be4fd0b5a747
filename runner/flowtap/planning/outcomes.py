"""Checking that a replayed move has the effect that was recorded for it."""

from collections.abc import Callable, Sequence
from typing import Literal

from flowtap.actions import Scroll, ScrollUntil, SetValue, Toggle, TypeText, action_text, locators_of
from flowtap.errors import FlowtapError, RecordingMiss, StepFailed
from flowtap.planning.effects import Expected
from flowtap.planning.plan import History, Miss, PerformedAction
from flowtap.recording.format import ActionRecording, Move
from flowtap.screen import Screen
from flowtap.screen.locators.target import Place, Spot, Target
from flowtap.variables import Variables, placeholders, texts_in

# How far a run has to lead where a recording did:
#   own       it is this flow's, with these inputs, so it must
#   borrowed  another caller or row made it, and this one has to be recorded if it leads elsewhere
#   open      the same, and this run may record it
#   varies    the flow says that the next screen varies, so only the step's last screen is free
#   any       any effect will do
Strictness = Literal["own", "borrowed", "open", "varies", "any"]


def expected_of(
    move: Move,
    alive: Sequence[tuple[ActionRecording, int]],
    screen: Screen,
    strictness: Callable[[ActionRecording], Strictness],
    variables: Variables,
) -> tuple[Expected, ...]:
    """What the move may do here. `alive` has each variant that the step is following, with its next move's index."""
    same = [(each, at) for each, at in alive if each.moves[at].action == move.action]
    same = [(each, at) for each, at in same if screen.is_at(variables.fill(each.moves[at].at))] or same
    same = [(each, at) for each, at in same if strictness(each) == "own"] or same
    return tuple(dict.fromkeys(_expected(each, at, strictness(each), variables) for each, at in same))


def went_as(variant: ActionRecording, history: History, variables: Variables) -> bool:
    """Whether a replayed step made this variant's moves, each with the effect that it has there."""
    moves = iter(enumerate(variant.moves))
    for past in history.performed:
        made, change = past.plan.recorded, past.outcome.change
        at = next((index for index, move in moves if made and move.action == made.action), None)
        if at is None or (change and not _expected(variant, at, "own", variables).fit(change)):
            return False
    return bool(history.performed)


def _expected(variant: ActionRecording, at: int, strictness: Strictness, variables: Variables) -> Expected:
    move, rest = variant.moves[at], variant.moves[at + 1 :]
    then = rest[0].at if rest else variant.ends
    is_free = strictness == "any" or (strictness == "varies" and not rest)
    if isinstance(move.action, TypeText) and (is_free or next(placeholders(move.action.text), None)):
        return Expected(None)  # how an app answers depends on the text
    if strictness == "any" or move.optional or isinstance(move.action, Scroll | ScrollUntil | SetValue):
        return Expected(move.changes and "content")
    if strictness == "varies" and not rest:
        return Expected(move.changes and "content", () if move.changes == "screen" else variables.fill(move.parts))
    here, then = variables.fill((move.at, then if then and _says_anything(then) else None))
    return Expected(
        None if isinstance(move.action, TypeText) else move.changes,
        variables.fill(move.parts),
        here,
        then,
        chosen_by_data=_is_chosen_by_data(move),
    )


def _says_anything(place: Place) -> bool:
    return bool(place.title or place.tab or place.landmarks or place.ids or place.content or place.route)


def _is_chosen_by_data(move: Move) -> bool:
    locator = locators_of(move.action).get("target")
    if isinstance(locator, Target):
        return any(next(placeholders(text), None) for text in texts_in([locator.texts, locator.row]))
    return locator is not None and not isinstance(locator, Spot)


def trouble_with(past: PerformedAction, strictness: Sequence[Strictness]) -> Miss | None:
    """Why the step cannot go on as recorded after this action, if so."""
    move, outcome = past.plan.recorded, past.outcome
    assert move is not None
    if outcome.error and isinstance(past.action, ScrollUntil):
        return Miss(RecordingMiss(f"the recorded {outcome.error}", blame="changed"), patient=False, move=move)
    failure = outcome.error
    if outcome.no_effect and (move.changes or isinstance(past.action, Toggle)) and not failure:
        message = f"{action_text(past.action)} changed the screen when it was recorded, and now changes nothing"
        failure = StepFailed(message, expected="a change on the screen", seen="no change")
    if failure:
        return Miss(failure, patient=False, final=True)
    if not outcome.unexpected or ("open" in strictness and "own" not in strictness):
        return None
    error = _other_effect(past, is_own="own" in strictness or "varies" in strictness)
    return Miss(error, patient=False, final=isinstance(error, StepFailed), move=move, was_made=True)


def _other_effect(past: PerformedAction, *, is_own: bool) -> FlowtapError:
    expected, outcome, what = past.plan.expected[0], past.outcome, action_text(past.action)
    was = f"the {expected.then}" if expected.then else "another screen"
    if is_own and expected.changes == "screen" and outcome.effect != "screen":
        message = f"{what} led to another screen when it was recorded, and now stays on this one"
        return StepFailed(message, expected=was, seen=outcome.report)
    did = f"led to {was}" if expected.leaves else "changed another part of this screen"
    if wrong := next((part for part in expected.parts if outcome.change and outcome.change.has_gone_wrong(part)), None):
        did, was = ("removed only its own row", "one row fewer") if wrong.alone else ("showed no error", str(wrong))
    elif expected.parts and not expected.leaves:
        was = " or ".join(dict.fromkeys(f"a change in {part}" for part in expected.parts))
    elif not expected.leaves:
        was = "a change on the same screen"
    if is_own:
        message = f"{what} has another effect: when it was recorded, it {did}"
        return RecordingMiss(message, expected=was, seen=outcome.report, blame="changed")
    message = f"{what} {did} for the flow or row that recorded it. If this one should differ, run it with --mode auto"
    return RecordingMiss(message, expected=was, seen=outcome.report, blame="changed")
