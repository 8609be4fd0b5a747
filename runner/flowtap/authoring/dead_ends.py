"""Which steps can be left out of a flow without changing what the rest of it meets."""

from collections.abc import Collection, Sequence
from itertools import groupby, takewhile

from flowtap.actions import Launch, Terminate
from flowtap.authoring.draft import DraftStep, is_do
from flowtap.flow.model import Do, Query
from flowtap.recording.format import Acted
from flowtap.variables import placeholders


def without_dead_ends(steps: Sequence[DraftStep], unwanted: Collection[DraftStep]) -> list[DraftStep]:
    """Steps that failed or are unwanted go, if they left no trace. So the result may still hold a failed step."""
    kept: list[DraftStep] = []
    unwanted = [each for index, each in enumerate(steps) if each in unwanted and not _is_used(each, steps[index + 1 :])]
    runs = [list(run) for _, run in groupby(steps, lambda each: _is_dead(each, unwanted))]
    for run, following in zip(runs, [*runs[1:], []], strict=False):
        if not _is_dead(run[0], unwanted):
            kept += run
        elif not _is_undone(run, following):
            kept += [each for each in run if each.acts and not _is_undone([each], [])]
    return kept


def _is_dead(step: DraftStep, unwanted: Collection[DraftStep]) -> bool:
    return step.status != "passed" or step in unwanted


def _is_undone(run: Sequence[DraftStep], following: Sequence[DraftStep]) -> bool:
    restarted = bool(following) and _starts_afresh(following[0])
    launched = any(each.status == "passed" and is_do(each.step, Launch, Terminate) for each in run)
    # A switch that was turned on another page does not show here. After a failure, such changes are the undoing.
    lasting = all(each.status == "passed" for each in run) and any(map(_changed_content, run))
    return (restarted or (run[0].before == run[-1].after and not launched)) and not lasting


def _starts_afresh(step: DraftStep) -> bool:
    match step.step:
        case Do(action=Launch(app=app)):
            return ":" in app  # a link leads to its own page
    return is_do(step.step, Terminate)


def _is_used(step: DraftStep, later: Sequence[DraftStep]) -> bool:
    """It is a query whose answer a later step needs."""
    if not isinstance(query := step.step, Query):
        return False
    until_replaced = takewhile(lambda each: getattr(each.step, "name", None) != query.name, later)
    return any(used.name == query.name for each in until_replaced for used in placeholders(each.text))


def _changed_content(step: DraftStep) -> bool:
    moves = (move for variant in step.variants if isinstance(variant, Acted) for move in variant.moves)
    return any(move.changes in ("content", "pixels") for move in moves)
