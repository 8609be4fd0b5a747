"""Running single steps on one device. Whatever happens, a step ends as a result."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from flowtap.device.protocol import Device
from flowtap.engine.acting import run_act, run_do, run_locate
from flowtap.engine.boundary import GuardedDevice, concealed
from flowtap.engine.camera import Camera
from flowtap.engine.checking import run_check
from flowtap.engine.context import Review, StepContext
from flowtap.engine.handlers import Handlers
from flowtap.engine.observing import Observer
from flowtap.engine.outcomes import blank_result, failure_of, planner_of, status_of
from flowtap.engine.performing import Performer
from flowtap.engine.querying import run_query
from flowtap.engine.sleeping import run_sleep
from flowtap.engine.watchdog import Watchdog
from flowtap.errors import DeviceError, DeviceLost, FlowtapError, Interrupted, NeedsModel, StepFailed, UnreadableScreen
from flowtap.flow.model import Act, Call, Check, Do, Handler, Locate, Note, Query, Shell, Sleep, Step
from flowtap.llm import Models
from flowtap.planning.sharing import SharedKnowledge
from flowtap.planning.sight import Located
from flowtap.recording.book import Recordings
from flowtap.recording.format import Unrecordable
from flowtap.recording.step import StepRecording
from flowtap.report.assets import Assets
from flowtap.results import StepResult, Usage
from flowtap.screen import Screen
from flowtap.screen.changes import changes_between
from flowtap.settings import Settings
from flowtap.stopping import Stop
from flowtap.variables import Variables

_FAILURE_PICTURE_S = 3


@dataclass(frozen=True)
class Rig:
    """All that one attempt at a flow runs with."""

    device: Device
    settings: Settings
    variables: Variables
    models: Models
    recordings: Recordings
    stop: Stop
    assets: Assets | None = None
    knowledge: SharedKnowledge | None = None
    review: Review | None = None
    on_progress: Callable[[StepResult], None] = lambda result: None  # a step has begun, or has a new round
    on_step: Callable[[StepResult], None] = lambda result: None  # a step has ended


class StepRunner:
    def __init__(self, rig: Rig, handlers: tuple[Handler, ...] = ()) -> None:
        self._rig, self._started = rig, time.monotonic()
        self._models = rig.models.session(rig.stop)
        self.device = GuardedDevice(rig.device, rig.variables.secrets)
        self.watchdog = Watchdog(self.device, rig.stop, lambda note: self._context.result.notes.append(note))
        self._handlers = Handlers(handlers, rig.variables, self._handler_context)
        interceptors = [self.watchdog.intercept, self._handlers.intercept]
        self.observer = Observer(self.device, rig.settings.limits, rig.stop, interceptors)
        self._performer = self._performer_for(self.observer)
        self._performer.before_acting = self._picture_before
        self._camera = rig.assets and Camera(self.device.screenshot, rig.assets)
        self._context: StepContext
        self._acted = False  # in the present step
        self.error: FlowtapError | None = None  # of the last step
        self.app: str | None = None  # package and version, once a step has failed

    def run(self, step: Step, following: Step | None = None) -> StepResult:
        """Any step but a `Call`."""
        rig, started = self._rig, time.monotonic()
        usage, model_s = self._models.usage, self._models.seconds
        self.observer.spent_s.clear()
        self.error, self._acted = None, False
        result = blank_result(step, rig.variables)
        result.start_ms, self._handlers.fired = _ms(started - self._started), result.handled
        self._context = StepContext(
            *(rig.settings, rig.variables, rig.stop, self._models, self.observer, self._performer),
            recording=StepRecording(),
            result=result,
            knowledge=rig.knowledge if rig.settings.mode == "auto" else None,
            review=rig.review,
            progress=lambda: rig.on_progress(result),
        )
        rig.on_progress(result)
        try:
            rig.stop.check()
            self._context = replace(self._context, recording=self._recording(step))
            self._dispatch(concealed(step, rig.variables), following)
            result.status = "passed"
            self._picture_after(step)
        except FlowtapError as error:
            self._fail(error)
        result.planner = result.planner or planner_of(result)
        result.usage = _usage_since(usage, self._models.usage)
        result.duration_ms = _ms(time.monotonic() - started)
        spent = {name: _ms(s) for name, s in {**self.observer.spent_s, "model": self._models.seconds - model_s}.items()}
        spent["wait"] = max(0, result.duration_ms - sum(spent.values()))
        result.timing_ms = {name: ms for name, ms in spent.items() if ms}
        return result

    def close(self) -> None:
        """Waits for the last pictures."""
        if self._camera:
            self._camera.close()

    def _dispatch(self, step: Step, following: Step | None) -> None:
        context, variables = self._context, self._rig.variables
        told = [context.result.title, context.settings.context, variables.fill(getattr(step, "context", None) or "")]
        self.device.usable = variables.secrets.named_in("\n".join(told))
        match step:
            case Act():
                run_act(step, context)
            case Do():
                run_do(step, context)
            case Locate():
                run_locate(step, context)
            case Check():
                run_check(step, context)
            case Query():
                run_query(step, context)
            case Sleep():
                ahead = self._recording(following) if following and context.settings.shorten_sleeps else None
                run_sleep(step, following, ahead or StepRecording(), context)
            case Shell():
                context.result.data = self._performer.shell(variables.fill_shell(step.command), step.timeout_ms / 1000)
            case Note():
                context.result.notes += filter(None, [variables.fill(step.content)])
                self.observer.look()
            case Call():
                raise AssertionError("the flow runner opens sub-flows")

    def _recording(self, step: Step) -> StepRecording:
        if not self._rig.recordings.covers(step):
            return StepRecording()
        size = sorted((self.observer.last or self.observer.look()).size)
        language = self.device.info().locale.partition("-")[0] or "und"
        return self._rig.recordings.of(step, self._rig.variables, f"{language} {size[0]}x{size[1]}")

    def _performer_for(self, observer: Observer) -> Performer:
        rig = self._rig
        return Performer(self.device, observer, self.watchdog, rig.settings, rig.variables, rig.stop)

    def _handler_context(self) -> StepContext:
        self.observer.collect_toast()  # before the handler's own actions would discard it
        observer = Observer(self.device, self._rig.settings.limits, self._rig.stop, [self.watchdog.intercept])
        scratch = StepResult(kind="handler", title="", file="", line=0, source="", status="passed")
        return replace(self._context, observer=observer, performer=self._performer_for(observer), result=scratch)

    def _fail(self, error: FlowtapError) -> None:
        result = self._context.result
        if isinstance(error, UnreadableScreen) or not isinstance(error, Interrupted | DeviceError):
            error = self.watchdog.excused(self._crash_behind(error))
        self.error, result.status = error, status_of(error)
        result.failure = failure = failure_of(error, self._rig.variables.secrets)
        if isinstance(error, NeedsModel) and not result.needs_model:
            stored = self._context.recording.of(Unrecordable)
            result.needs_model = stored[0].reason if stored else "neither a recording nor the rules can serve it"
        screen, before = self.observer.last, self.observer.before
        if isinstance(error, Interrupted | DeviceLost) or screen is None:
            return
        failure.changes = (changes_between(before, screen) or "nothing") if before else None
        if (package := self.watchdog.app) and not isinstance(error, DeviceError):
            version, log = self.device.diagnose(package)
            self.app = f"{package} {version}".strip()
            failure.log = failure.log or self._rig.variables.secrets.redact(log) or None
        if self._camera and self._rig.settings.keep_screenshots != "none":
            self._camera.attach(result, "after", screen, object(), self._context.outlines)
            self._camera.hold_still(_FAILURE_PICTURE_S)
        try:
            failure.tree = self._rig.assets.tree(screen.to_xml()) if self._rig.assets else None
        except OSError as trouble:
            result.notes.append(f"the screen's tree was not kept: {trouble}")

    def _crash_behind(self, error: FlowtapError) -> FlowtapError:
        """A target or a tree that went missing because the app died is the app's failure."""
        try:
            self.watchdog.check()
        except StepFailed as crash:
            return crash
        except FlowtapError:
            pass
        return error

    def _picture_before(self, screen: Screen, located: Mapping[str, Located]) -> None:
        if self._camera and self._rig.settings.keep_screenshots == "all":
            if not self._acted:
                outlines = [each.outline for each in located.values()]
                self._camera.attach(self._context.result, "before", screen, self._moment(screen), outlines)
            self._camera.hold_still()
        self._acted = True

    def _picture_after(self, step: Step) -> None:
        keep, screen = self._rig.settings.keep_screenshots, self.observer.last
        wanted = keep != "none" if isinstance(step, Note) else keep == "all" and not isinstance(step, Sleep | Shell)
        if self._camera and screen and wanted:
            self._camera.attach(self._context.result, "after", screen, self._moment(screen), self._context.outlines)

    def _moment(self, screen: Screen) -> Any:
        return self.observer.actions, screen.fingerprint


def _usage_since(earlier: Usage, now: Usage) -> Usage:
    return Usage(
        calls=now.calls - earlier.calls,
        input_tokens=now.input_tokens - earlier.input_tokens,
        output_tokens=now.output_tokens - earlier.output_tokens,
    )


def _ms(seconds: float) -> int:
    return round(seconds * 1000)
