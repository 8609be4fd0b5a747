"""Steps and errors as results."""

from contextlib import suppress

from flowtap.errors import FlowError, FlowtapError, Interrupted, StepFailed
from flowtap.flow.model import Act, Call, Check, Do, Locate, Note, Query, Shell, Sleep, Step
from flowtap.redaction import Secrets
from flowtap.results import Failure, Planner, Status, StepResult
from flowtap.variables import Variables
from flowtap.wording import say

_BY_EFFORT: tuple[Planner, ...] = ("model", "shared", "rules", "recording", "flow")


def blank_result(step: Step, variables: Variables) -> StepResult:
    """The result of a step that has not run."""
    kind, title = _heading(step)
    with suppress(FlowError):  # a step that is skipped may refer to a result that never came
        title = variables.fill(title)
    redact = variables.secrets.redact
    return StepResult(
        kind=kind,
        title=redact(title),
        file=str(step.at.file),
        line=step.at.line,
        source=redact(step.source),
        status="skipped",
        name=getattr(step, "name", None),
    )


def status_of(error: FlowtapError) -> Status:
    return "failed" if isinstance(error, StepFailed) else "interrupted" if isinstance(error, Interrupted) else "unsure"


def failure_of(error: FlowtapError, secrets: Secrets) -> Failure:
    """A device's errors and logs are made beneath the boundary, so they are redacted here."""
    return Failure(
        blame=error.blame,
        message=secrets.redact(str(error)),
        expected=error.expected and secrets.redact(error.expected),
        seen=error.seen and secrets.redact(error.seen),
        candidates=list(error.candidates),
        log=error.log and secrets.redact(error.log),
    )


def planner_of(result: StepResult) -> Planner | None:
    """Where several planners shared a step, the one that cost most."""
    took_part = {each.planner for each in result.rounds}
    return next((planner for planner in _BY_EFFORT if planner in took_part), None)


def _heading(step: Step) -> tuple[str, str]:
    match step:
        case Act():
            return "action", step.goal
        case Do():
            return "action", say(step.action)
        case Check():
            return "assert" if step.wait_ms is None else "wait", step.claim
        case Query():
            return "query", step.demand or ", ".join(name for name, _ in step.fields)
        case Locate():
            return "locate", step.description
        case Sleep():
            return "sleep", f"{step.ms} ms" if isinstance(step.ms, str) else f"{step.ms:g} ms"
        case Shell():
            return "shell", step.command
        case Note():
            return "note", step.title
        case Call():
            return "flow", step.flow.path.name
