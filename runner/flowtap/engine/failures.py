"""What a step's result says of its failure."""

from flowtap.engine.boundary import GuardedDevice
from flowtap.engine.context import StepContext
from flowtap.engine.outcomes import failure_of, status_of
from flowtap.engine.watchdog import Watchdog
from flowtap.errors import DeviceError, FlowtapError, Interrupted, NeedsModel, StepFailed, UnreadableScreen
from flowtap.recording.format import Unrecordable
from flowtap.screen.changes import changes_between


def cause_of(error: FlowtapError, watchdog: Watchdog) -> FlowtapError:
    """A target or a tree that went missing because the app died is the app's failure."""
    if isinstance(error, Interrupted | DeviceError) and not isinstance(error, UnreadableScreen):
        return error
    try:
        watchdog.check()
    except StepFailed as crash:
        error = crash
    except FlowtapError:
        pass
    return watchdog.excused(error)


def report_failure(error: FlowtapError, context: StepContext) -> None:
    result = context.result
    result.status, result.failure = status_of(error), failure_of(error, context.variables.secrets)
    if isinstance(error, NeedsModel) and not result.needs_model:
        stored = context.recording.of(Unrecordable)
        result.needs_model = stored[0].reason if stored else "neither a recording nor the rules can serve it"


def add_diagnosis(error: FlowtapError, context: StepContext, device: GuardedDevice, package: str | None) -> str | None:
    """What the last action changed, and the app's log. Returns the app's package and version."""
    failure, screen, before = context.result.failure, context.observer.last, context.observer.before
    assert failure is not None
    if before and screen:
        failure.changes = changes_between(before, screen) or "nothing"
    if package is None or isinstance(error, DeviceError):
        return None
    version, log = device.diagnose(package)
    failure.log = failure.log or context.variables.secrets.redact(log) or None
    return f"{package} {version}".strip()
