"""Running one flow or test after another: the devices, the project's beforeAll and afterAll, and one output folder."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from flowtap.cli import echo
from flowtap.cli.devices import is_virtual, open_devices
from flowtap.cli.options import Choices
from flowtap.cli.suites import blank_result, blank_run
from flowtap.device.connection import Address, Connection
from flowtap.engine.step_results import failure_of
from flowtap.errors import CouldNotTell, DeviceError, FlowtapError
from flowtap.project import Project, settings_for
from flowtap.report.output import OutputFolder
from flowtap.results import Attempt, FlowResult
from flowtap.session import RunContext
from flowtap.settings import Settings
from flowtap.stop import Stop
from flowtap.suite.cases import Case, Suite
from flowtap.suite.worker import Worker

FOLDERS_IN_USE: set[Path] = set()  # by this process


class Host:
    """Worker `number` of `count`, from 0. Making one opens the output folder, and raises FlowtapError if it cannot."""

    def __init__(
        self, suite: Suite, choices: Choices, out: Path, number: int = 0, count: int = 1, stop: Stop | None = None
    ) -> None:
        self._suite, self._arguments, self.stop = suite, choices.as_arguments(), stop or Stop()
        self._began, self._record = time.monotonic(), blank_run(suite)
        self.out, self._output = out, OutputFolder(out, self._record)
        with ExitStack() as running:
            named = choices.devices * count if all(map(is_virtual, choices.devices)) else choices.devices
            devices = running.enter_context(open_devices(named, suite.settings.device, suite.devices))
            first = number % len(devices) if devices else 0
            self._devices = [*devices[first:], *devices[:first]]  # its own, and then those that can stand in for it
            self.run = RunContext(
                suite.project,
                self.stop,
                settings=suite.settings,
                referenced=suite.referenced,
                serials=[address.serial for address in devices if address.serial],
                assets=self._output.assets,
            )
            self._running = running.pop_all()
        self.run.keep_redacted(self._output)
        FOLDERS_IN_USE.add(out)
        self._worker: Worker | None = None
        self._ready = False
        self.failed_hooks: list[FlowResult] = []

    def run_case(self, case: Case) -> FlowResult:
        result = blank_result(self._suite, self._arguments, case, self.out)
        try:
            attempt = self.worker_for(case.address).attempt(partial(self._suite.flow, case), case.row)
        except FlowtapError as error:
            attempt = Attempt(status="unsure", failure=failure_of(error, self.run.secrets()))
        result.attempts.append(attempt)
        self.add(result)
        return result

    def add(self, result: FlowResult) -> None:
        self._output.add(result)

    @contextmanager
    def using(self, project: Project, **device: object) -> Iterator[None]:
        """Let the sessions that start meanwhile have this project, and these settings for their device."""

        def adjust(settings: Settings) -> Settings:
            return replace(settings, device=replace(settings.device, **device))  # type: ignore[arg-type]

        earlier: tuple[Project, Callable[[Settings], Settings]] = self.run.project, self.run.adjust
        self.run.project, self.run.adjust = project, adjust
        try:
            yield
        finally:
            self.run.project, self.run.adjust = earlier

    def worker_for(self, wanted: Address) -> Worker:
        """A worker that is ready. A device that was lost is tried again, and then the others that were named."""
        if wanted.pool or not self._devices or wanted.runs != self._devices[0].runs:
            return self._worker_at(wanted)
        for _ in self._devices[1:]:
            try:
                return self._worker_at(self._devices[0])
            except DeviceError:
                self._devices.append(self._devices.pop(0))
        return self._worker_at(self._devices[0])

    def finish(self) -> None:
        FOLDERS_IN_USE.discard(self.out)
        with self._running:
            self._leave()
        self._record.interrupted = self.stop.requested
        self._record.duration_ms = round((time.monotonic() - self._began) * 1000)
        self.run.written.sweep()
        self._output.finish()

    def _worker_at(self, address: Address) -> Worker:
        """The worker for this device. The previous device is freed first, so that workers cannot deadlock."""
        device = self._suite.devices.get(address.runs) or settings_for(self._suite.project.on(address.runs)).device
        address = address.resolved(device, self.stop)
        if self._worker is None or self._worker.trouble or self._worker.connection.address != address:
            self._leave()
            connection = Connection(address, self.stop)
            connection.claim(partial(echo, err=True))
            self._worker = Worker(connection, self.run, self._note_hook, device)
            self._ready = self._worker.set_up()
        if self._worker.trouble or not self._ready:
            raise self._worker.trouble or CouldNotTell(f"beforeAll did not pass on {address.serial}")
        return self._worker

    def _leave(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            try:
                worker.tear_down()
            finally:
                worker.connection.close()
            self._record.other_usage += worker.other_usage

    def _note_hook(self, hook: FlowResult) -> None:
        self.failed_hooks.append(hook)
        self._output.add(hook)
