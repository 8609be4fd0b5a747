"""The pytest plugin's device: one for the session, or one for each xdist worker."""

import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from flowtap.cli.devices import is_virtual, open_devices
from flowtap.cli.options import Choices
from flowtap.cli.suites import blank_result, blank_run
from flowtap.device.connection import Address, Connection
from flowtap.engine.outcomes import failure_of
from flowtap.errors import CouldNotTell, FlowtapError
from flowtap.report.output import OutputFolder
from flowtap.results import Attempt, FlowResult
from flowtap.session import RunContext
from flowtap.stopping import Stop
from flowtap.suite.cases import Case, Suite
from flowtap.suite.station import Station


class Worker:
    """Worker `number` of `count`, from 0. Making one opens the output folder, and raises FlowtapError if it cannot."""

    def __init__(self, suite: Suite, choices: Choices, out: Path, number: int = 0, count: int = 1) -> None:
        self._suite, self._arguments, self.stop = suite, choices.as_arguments(), Stop()
        self._began, self._record = time.monotonic(), blank_run(suite)
        self._output = OutputFolder(out, self._record)
        self._running = ExitStack()
        named = choices.devices * count if all(map(is_virtual, choices.devices)) else choices.devices
        devices = self._running.enter_context(open_devices(named, suite.settings.device))
        self._assigned = devices[number % len(devices)] if devices else None
        self._run_context = RunContext(
            suite.project,
            self.stop,
            settings=suite.settings,
            referenced=suite.referenced,
            serials=[address.serial for address in devices if address.serial],
            assets=self._output.assets,
        )
        self._station: Station | None = None
        self._ready = False
        self.failed_hooks: list[FlowResult] = []

    def run(self, case: Case) -> FlowResult:
        result = blank_result(self._suite, self._arguments, case)
        try:
            station = self._station_at(self._assigned or case.address)
            attempt = station.attempt(partial(self._suite.flow, case), case.row)
        except FlowtapError as error:
            attempt = Attempt(status="unsure", failure=failure_of(error, self._run_context.secrets()))
        result.attempts.append(attempt)
        self._output.add(result)
        return result

    def finish(self) -> None:
        with self._running:
            self._leave()
        self._record.interrupted = self.stop.requested
        self._record.duration_ms = round((time.monotonic() - self._began) * 1000)
        self._output.finish()

    def _station_at(self, address: Address) -> Station:
        """A worker holds one device at a time, so that no two workers can wait for each other."""
        address = address.resolved(self._suite.settings.device, self.stop)
        if self._station is None or self._station.connection.address != address:
            self._leave()
            connection = Connection(address, self.stop)
            connection.claim(print)
            self._station = Station(connection, self._run_context, self._note_hook)
            self._ready = self._station.set_up()
        if self._station.trouble or not self._ready:
            raise self._station.trouble or CouldNotTell(f"beforeAll did not pass on {address.serial}")
        return self._station

    def _leave(self) -> None:
        station, self._station = self._station, None
        if station:
            station.tear_down()
            station.connection.close()
            self._record.other_usage += station.other_usage

    def _note_hook(self, hook: FlowResult) -> None:
        self.failed_hooks.append(hook)
        self._output.add(hook)
