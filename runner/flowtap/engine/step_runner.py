"""Running one step: its dispatch, timing and failure. Whatever happens, a step ends as a result."""

import time
from collections.abc import Callable
from dataclasses import replace

from flowtap.driver import Driver
from flowtap.engine.context import StepContext
from flowtap.engine.device_control import DeviceControl
from flowtap.engine.executor import Executor
from flowtap.engine.handlers import Handlers
from flowtap.engine.input import InputSender
from flowtap.engine.late_secrets import WrittenFiles
from flowtap.engine.lookahead import ends_a_turn, expects_any_screen, steps_after
from flowtap.engine.observer import Observer
from flowtap.engine.screenshots import StepScreenshots
from flowtap.engine.secret_steps import OpenValues, concealed, redact_result, written_words
from flowtap.engine.secrets import RedactingDriver
from flowtap.engine.step_results import (
    add_diagnosis,
    blank_result,
    cause_of,
    excused_by_server,
    planner_of,
    report_failure,
)
from flowtap.engine.steps.act import offering_files, run_act, run_do, run_locate
from flowtap.engine.steps.assertion import run_assertion
from flowtap.engine.steps.condition import screen_holds, value_holds
from flowtap.engine.steps.custom import CustomCalls
from flowtap.engine.steps.data import run_assert_that, run_set
from flowtap.engine.steps.http import run_http
from flowtap.engine.steps.query import run_query
from flowtap.engine.steps.sleep import run_sleep
from flowtap.engine.toasts import refuse_if_about_toast
from flowtap.engine.watchdog import Watchdog
from flowtap.errors import DeviceLost, FlowtapError, Interrupted, StepFailed
from flowtap.flow import model
from flowtap.flow.model import Act, Assert, Call, Custom, Do, Flow, Locate, Note, Query, Script, Shell, Sleep, Step
from flowtap.llm import ModelClient
from flowtap.planning.reuse import Reuse
from flowtap.recording.store import RecordingStore
from flowtap.recording.variants import StepRecording
from flowtap.report.files import Assets
from flowtap.results import StepResult
from flowtap.settings import Settings
from flowtap.stop import Stop
from flowtap.variables import Variables


class StepRunner:
    def __init__(
        self,
        device: Driver,
        settings: Settings,
        variables: Variables,
        models: ModelClient,
        recordings: RecordingStore,
        stop: Stop,
        *,
        flow: Flow,
        assets: Assets | None,
        written: WrittenFiles,
        reuse: Reuse | None,
        review: bool,
    ) -> None:
        self._settings, self._variables, self._models, self._recordings = settings, variables, models, recordings
        self._stop, self._reuse, self._review, self._started = stop, reuse, review, time.monotonic()
        self.device = RedactingDriver(device, variables, settings.device.is_trusted_site)
        self._open, self._secrets_version = OpenValues(variables), variables.secrets.shared.version
        models.outgoing = lambda values: self._open.outgoing(values, self.observer.last)
        models.incoming = self._open.incoming
        self._flow, self._why_no_toasts = flow, device.why_no_toasts
        self.watchdog = Watchdog(self.device, stop, lambda note: self._context.result.notes.append(note))
        self._handlers = Handlers(flow.handlers, variables, self._handler_context)
        self.observer = Observer(
            self.device, settings.limits, stop, [self.watchdog.intercept, self._handlers.intercept]
        )
        self.control = DeviceControl(self.device, settings.limits, variables)
        self._executor = self._executor_for(self.observer)
        self._screenshots = StepScreenshots(self.device, assets, settings, variables.secrets, written)
        self._executor.before_acting = lambda screen, located: self._screenshots.before(self._context, screen, located)
        self.custom = CustomCalls(variables)
        self._context: StepContext
        self.error: FlowtapError | None = None  # of the last step
        self.app: str | None = None  # package and version, once a step has failed

    def run(self, step: Step, following: Step | None, on_progress: Callable[[StepResult], None]) -> StepResult:
        """Run any step but a `Call` or a block."""
        started = time.monotonic()
        usage, model_s = self._models.usage, self._models.seconds
        self.observer.spent_s.clear()
        self.error = None
        self._variables.next_step()
        result = blank_result(step, self._variables)
        result.start_ms, self._handlers.fired = _ms(started - self._started), result.handled
        self._context = StepContext(
            *(self._settings, self._variables, self._stop, self._models, self.observer, self._executor),
            recording=StepRecording(),
            result=result,
            reuse=self._reuse,
            review=self._review,
            next_screen_varies=isinstance(step, Act | Do)
            and any(map(expects_any_screen, steps_after(step, self._flow))),
            ends_a_turn=isinstance(step, Act | Do) and ends_a_turn(step, self._flow),
            progress=lambda: on_progress(self._open.for_display(result)),
        )
        self._open.begin(step, result.title, self._settings.context)
        self._context.progress()
        try:
            self._stop.check()
            self._redact_kept_screens()
            self._context = replace(self._context, recording=self._recording(step))
            self.device.written = written_words(step, self._settings.context)
            self._dispatch(concealed(step, self._variables), following)
            if result.name and not isinstance(step, Locate | model.Http):
                result.data = self._variables.secrets.conceal_result(result.name, result.data)
            result.status = "passed"
            self._screenshots.after(step, self._context)
        except FlowtapError as error:
            self._fail(error)
        self._open.end()
        self._redact_kept_screens()
        result.planner = result.planner or planner_of(result)
        result.usage = self._models.usage - usage
        result.duration_ms = _ms(time.monotonic() - started)
        spent = {name: _ms(s) for name, s in {**self.observer.spent_s, "model": self._models.seconds - model_s}.items()}
        spent["wait"] = max(0, result.duration_ms - sum(spent.values()))
        result.timing_ms = {name: ms for name, ms in spent.items() if ms}
        return redact_result(result, self._variables.secrets)

    def close(self) -> None:
        """Wait for the last pictures."""
        self._screenshots.close()

    def _dispatch(self, step: Step, following: Step | None) -> None:
        context, variables = self._context, self._variables
        told = [context.result.title, context.settings.context, variables.fill(getattr(step, "context", None) or "")]
        self.device.usable = variables.secrets.named_in("\n".join(told))
        refuse_if_about_toast(step, context, self._why_no_toasts())
        match step:
            case Act():
                with offering_files(step, self.device, variables):
                    run_act(step, context)
            case Do():
                with offering_files(step, self.device, variables):
                    run_do(step, context)
            case Locate():
                run_locate(step, context)
            case model.ScreenCondition():
                context.result.data = screen_holds(step, context)
            case Assert():
                run_assertion(step, context)
            case Query():
                run_query(step, context)
            case Sleep():
                ahead = self._recording(following) if following and context.settings.shorten_sleeps else None
                run_sleep(step, following, ahead or StepRecording(), context)
            case Shell():
                context.result.data = self._executor.shell(variables.fill_shell(step.command), step.timeout_ms / 1000)
            case model.DeviceRequest():
                endpoint, data = variables.fill(step.endpoint), variables.data(step.data)
                context.result.data = self._executor.request(step.method, endpoint, data)
            case Script():
                context.result.data = self._executor.script(variables.fill_script(step.code))
            case Note():
                context.result.notes += filter(None, [variables.fill(step.content)])
                self.observer.look()
            case Custom():
                try:
                    self.custom.run(step, context)
                finally:  # its agent may have run other steps
                    self._context, self.error = context, None
            case model.Http():
                run_http(step, context)
            case model.SetVariables():
                run_set(step, context)
            case model.AssertThat():
                run_assert_that(step, context)
            case model.ValueCondition():
                context.result.data = value_holds(step, context)
            case Call() | model.When() | model.Repeat():
                raise AssertionError("the session opens sub-flows and blocks")

    def _redact_kept_screens(self) -> None:
        """Redact the screens that were read before the latest secret was known."""
        observer, version = self.observer, self._variables.secrets.shared.version
        if version != self._secrets_version:
            self._secrets_version, redacted = version, self.device.redactor.redacted
            observer.last = observer.last and redacted(observer.last)
            observer.before = observer.before and redacted(observer.before)
            observer.expire()

    def _recording(self, step: Step) -> StepRecording:
        if not self._recordings.covers(step):
            return StepRecording()
        size = sorted((self.observer.last or self.observer.look()).size)
        language = (self.control.language or self.device.info().locale).partition("-")[0] or "und"
        return self._recordings.of(step, self._variables, f"{language} {size[0]}x{size[1]}")

    def _executor_for(self, observer: Observer) -> Executor:
        sender = InputSender(self.device, observer, self.watchdog, self._stop)
        return Executor(sender, self._settings, self._variables, self.control)

    def _handler_context(self) -> StepContext:
        self.observer.collect_toast()  # before the handler's own actions would discard it
        observer = Observer(self.device, self._settings.limits, self._stop, [self.watchdog.intercept])
        scratch = StepResult(kind="handler", title="", file="", line=0, source="", status="passed")
        return replace(self._context, observer=observer, executor=self._executor_for(observer), result=scratch)

    def _fail(self, error: FlowtapError) -> None:
        self.error = error = excused_by_server(cause_of(error, self.watchdog), self.device)
        report_failure(error, self._context)
        if (
            self._context.result.kind in ("assert", "wait")
            and isinstance(error, StepFailed)
            and (why := self._why_no_toasts())
        ):
            self._context.result.notes.append(f"if the app shows this as a toast, {why}")
        if isinstance(error, Interrupted | DeviceLost) or self.observer.last is None:
            return
        self.app = add_diagnosis(error, self._context, self.device, self.watchdog.app) or self.app
        self._screenshots.of_failure(self._context)
        if error.picture:
            self._screenshots.of_recording(error.picture, self._context.result)


def _ms(seconds: float) -> int:
    return round(seconds * 1000)
