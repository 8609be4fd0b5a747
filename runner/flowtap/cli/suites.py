"""What `run`, `review` and `demo` share: checking a suite, and running it into an output folder."""

import shlex
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from flowtap.cli import say
from flowtap.cli.devices import open_devices
from flowtap.cli.signals import Signals
from flowtap.device.connection import Address
from flowtap.errors import DeviceError, FlowError
from flowtap.flow import Batch, Project
from flowtap.formatting import relative
from flowtap.report.console import Console, PlainDisplay, open_console
from flowtap.report.output import OutputFolder
from flowtap.report.stored import read_results
from flowtap.report.summary import Summary
from flowtap.results import RESULTS_VERSION, Failure, FlowResult, RunResult
from flowtap.session import RunContext
from flowtap.suite.cases import Case, Suite
from flowtap.suite.inspection import Inspection
from flowtap.suite.running import Policy, SuiteRun
from flowtap.suite.selection import Chain


def checked_suite(project: Project, patterns: Iterable[str], base: Path, batch: Batch | None = None) -> Suite:
    """Shows warnings. Raises FlowError with every problem of every file."""
    inspection = Inspection(project, needs_values=True)
    inspection.add(batch.warnings if batch else ())
    files = inspection.files(patterns, base)
    suite = Suite(project)
    suite.add(inspection, (f for f in files if not batch or f.path.resolve() != batch.path.resolve()))
    if inspection.errors:
        raise FlowError("\n".join(inspection.messages))
    for warning in inspection.messages:
        say(warning, err=True)
    return suite


def failed_last_time(out: Path) -> set[str]:
    return {flow.id for flow in read_results(out).flows() if flow.status != "passed"}


@dataclass(frozen=True)
class Launch:
    suite: Suite
    chains: Sequence[Chain]
    devices: Sequence[str]  # as --device names them
    out: Path
    arguments: str  # for the command that reruns one flow
    policy: Policy = field(default_factory=Policy)
    shard: tuple[int, int] | None = None
    run_context: Callable[..., RunContext] = RunContext
    asks: bool = False  # it puts questions to the user, which a live display would draw over

    def run(self) -> Summary:
        """However the run ends, its outputs are written."""
        started, record = time.monotonic(), blank_run(self.suite)
        record.shard, record.flows = self.shard, [self._blank(case) for chain in self.chains for case in chain]
        with Signals() as signals:
            try:
                with open_devices(self.devices, self.suite.settings.device) as devices:
                    output = self._run_on(devices, record, signals)
            except DeviceError as error:
                output, record.failure = OutputFolder(self.out, record), Failure(blame="device", message=str(error))
            record.duration_ms = round((time.monotonic() - started) * 1000)
            if signals.received:
                record.interrupted, record.signal = True, signals.received
            return output.finish()

    def _run_on(self, devices: Sequence[Address], record: RunResult, signals: Signals) -> OutputFolder:
        suite, project = self.suite, self.suite.project
        addresses = devices or dict.fromkeys(chain[0].address for chain in self.chains)
        serials = [address.serial for address in addresses if address.serial]
        for serial in serials:
            project.device_values(serial, serials)  # raises for a device that has no value
        output = OutputFolder(self.out, record)
        run_context = self.run_context(
            project,
            signals.stop,
            settings=suite.settings,
            referenced=suite.referenced,
            serials=serials,
            assets=output.assets,
        )
        with self._console(len(record.flows), min(len(addresses), self.policy.at_once or len(devices) or 1)) as console:
            run = SuiteRun(suite, run_context, self.policy, console, self._blank, output.add)
            run.run(self.chains, devices)
        record.failure, record.other_usage = run.failure, run.other_usage
        record.notes += run.notes
        return output

    def _blank(self, case: Case) -> FlowResult:
        return blank_result(self.suite, self.arguments, case)

    def _console(self, flows: int, devices: int) -> AbstractContextManager[Console]:
        return (
            nullcontext(Console(PlainDisplay(sys.stdout), flows, devices))
            if self.asks
            else open_console(flows, devices)
        )


def blank_run(suite: Suite) -> RunResult:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return RunResult(version=RESULTS_VERSION, flowtap=version("flowtap"), mode=suite.settings.mode, started_at=now)


def blank_result(suite: Suite, arguments: str, case: Case) -> FlowResult:
    paths = [relative(path) for path in (*suite.group_before(case), case.path)]
    rerun = f"flowtap run {shlex.join(paths)} {arguments}".strip()
    return FlowResult(id=case.id, name=case.name, file=str(case.path), tags=list(case.tags), rerun=rerun)
