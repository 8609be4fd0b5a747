"""Turning steps and errors into results."""

from contextlib import suppress

from flowtap.actions import action_text
from flowtap.driver import Driver
from flowtap.engine.context import StepContext
from flowtap.engine.diagnosis import locate_failure
from flowtap.engine.secrets import RedactingDriver
from flowtap.engine.watchdog import Watchdog
from flowtap.errors import (
    CouldNotTell,
    DeviceError,
    FlowtapError,
    Interrupted,
    NeedsModel,
    StepFailed,
    UnreadableScreen,
)
from flowtap.flow import model
from flowtap.flow.model import Act, Assert, Call, Custom, Do, Locate, Note, Query, Script, Shell, Sleep, Step
from flowtap.recording.format import Unrecordable
from flowtap.redaction import Secrets
from flowtap.results import Attempt, Failure, PlannerName, Status, StepResult, has_run, status_of_steps
from flowtap.screen.changes import changes_between
from flowtap.variables import Variables, escaped

_BY_EFFORT: tuple[PlannerName, ...] = ("model", "shared", "rules", "recording", "flow")


def blank_result(step: Step, variables: Variables) -> StepResult:
    """The result of a step that has not run."""
    kind, title = _heading(step)
    with suppress(FlowtapError):  # a step that is skipped may refer to a result that never came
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


def tested_nothing(attempt: Attempt) -> bool:
    """Whether an attempt would pass although only its set-up and tear-down ran."""
    return status_of_steps(attempt.steps) == "passed" and not has_run(step for step in attempt.steps if not step.phase)


def status_of(error: FlowtapError) -> Status:
    return "failed" if isinstance(error, StepFailed) else "interrupted" if isinstance(error, Interrupted) else "unsure"


def failure_of(error: FlowtapError, secrets: Secrets) -> Failure:
    """An error as a failure. A driver's errors and logs may hold secrets, so they are redacted here."""
    return Failure(
        blame=error.blame,
        message=secrets.redact(str(error)),
        expected=error.expected and secrets.redact(error.expected),
        seen=error.seen and secrets.redact(error.seen),
        candidates=list(error.candidates),
        log=error.log and secrets.redact(error.log),
    )


def planner_of(result: StepResult) -> PlannerName | None:
    """The costliest of the planners that took part in a step."""
    took_part = {each.planner for each in result.rounds}
    return next((planner for planner in _BY_EFFORT if planner in took_part), None)


def _heading(step: Step) -> tuple[str, str]:
    match step:
        case Act():
            return "action", step.goal
        case Do():
            return "action", action_text(step.action)
        case model.ScreenCondition():
            return step.keyword, step.claim
        case Assert():
            return "assert" if step.wait_ms is None else "wait", step.claim
        case Query():
            return "query", step.demand or ", ".join(name for name, _ in step.fields)
        case Locate():
            return "locate", step.description
        case Sleep():
            return "sleep", f"{step.ms} ms" if isinstance(step.ms, str) else f"{step.ms:g} ms"
        case Shell():
            return "shell", step.command
        case model.DeviceRequest():
            return "request", f"{step.method} {step.endpoint}"
        case Script():
            return "script", " ".join(step.code.split())
        case Note():
            return "note", step.title
        case Custom():
            arguments = ", ".join(f"{name}: {value}" for name, value in step.arguments.items())
            return "custom", f"{step.function.name} ({arguments})" if arguments else step.function.name
        case model.Http():
            return "http", f"{step.method} {step.url}"
        case model.SetVariables():
            return "set", ", ".join(step.values)
        case model.AssertThat():
            return "assert", escaped(step.expression)
        case model.ValueCondition():
            return step.keyword, escaped(step.template)
        case model.When():
            return _heading(step.condition)
        case model.Repeat():
            if step.condition:
                return "repeat", f"while {_heading(step.condition)[1]}"
            return "repeat", f"{step.times} times" if step.times else f"for each {step.variable}"
        case Call():
            return "flow", step.flow.path.name


def cause_of(error: FlowtapError, watchdog: Watchdog) -> FlowtapError:
    """The error to report. If the app has crashed, that replaces a missing target or tree."""
    if isinstance(error, Interrupted | DeviceError) and not isinstance(error, UnreadableScreen):
        return error
    try:
        watchdog.check()
    except StepFailed as crash:
        error = crash
    except FlowtapError:
        pass
    return watchdog.excused(error)


def excused_by_server(error: FlowtapError, device: Driver) -> FlowtapError:
    """What an app fails to show while its server is down is no evidence against it."""
    with suppress(FlowtapError):
        if error.blame in ("app", "changed", "recording") and (server := device.silent_server()):
            message = f"no server answered at {server}; start it. The step ended with: {error}"
            return CouldNotTell(message, expected=error.expected, seen=error.seen, log=error.log)
    return error


def report_failure(error: FlowtapError, context: StepContext) -> None:
    result = context.result
    result.status, result.failure = status_of(error), failure_of(error, context.variables.secrets)
    if isinstance(error, NeedsModel) and error.blame == "model" and not result.needs_model:
        stored = context.recording.of(Unrecordable)
        result.needs_model = stored[0].reason if stored else "neither a recording nor the rules can serve it"


def add_diagnosis(
    error: FlowtapError, context: StepContext, device: RedactingDriver, package: str | None
) -> str | None:
    """Add what the last action changed, and the app's log, to a failure. Returns the app and its version."""
    failure, screen, before = context.result.failure, context.observer.last, context.observer.before
    assert failure is not None
    if screen:
        locate_failure(failure, error, screen, context)
    if before and screen:
        failure.changes = changes_between(before, screen) or "nothing"
    if package is None or isinstance(error, DeviceError):
        return None
    version, log = device.diagnose(package)
    failure.log = failure.log or context.variables.secrets.redact(log) or None
    return f"{package} {version}".strip()
