"""What `run`, `review` and `demo` share: checking a suite, running it, and ending with its verdict."""

import os
import shlex
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from flowtap.cli import say
from flowtap.cli.devices import open_devices
from flowtap.cli.options import Choices
from flowtap.cli.signals import Signals
from flowtap.errors import DeviceError, FlowError
from flowtap.flow import Batch, Project
from flowtap.report.console import open_console
from flowtap.report.github import publish
from flowtap.report.output import OutputFolder
from flowtap.report.stored import read_results
from flowtap.results import RESULTS_VERSION, Failure, FlowResult, RunResult
from flowtap.suite.cases import Case, Suite
from flowtap.suite.connections import Address
from flowtap.suite.inspection import Inspection
from flowtap.suite.rigging import Rigging
from flowtap.suite.running import Policy, SuiteRun
from flowtap.suite.selection import Chain

if TYPE_CHECKING:
    from flowtap.report.summary import Summary


def checked_suite(project: Project, patterns: Iterable[str], base: Path, batch: Batch | None = None) -> Suite:
    """Shows warnings. Raises FlowError with every problem of every file."""
    inspection = Inspection(project, needs_values=True)
    inspection.add(batch.warnings if batch else ())
    files = inspection.files(patterns, base)
    suite = Suite(project, inspection, (f for f in files if not batch or f.path.resolve() != batch.path.resolve()))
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
    choices: Choices
    out: Path
    policy: Policy = field(default_factory=Policy)
    shard: tuple[int, int] | None = None
    rigging: Callable[..., Rigging] = Rigging

    def run(self) -> "Summary":
        """However the run ends, its outputs are written."""
        started, record = time.monotonic(), self._record()
        with Signals() as signals:
            try:
                with open_devices(self.choices.devices, self.suite.settings.device) as devices:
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
        rigging = self.rigging(
            project, suite.settings, signals.stop, referenced=suite.referenced, serials=serials, assets=output.assets
        )
        with open_console(flows=len(record.flows), devices=len(devices) or 1) as console:
            run = SuiteRun(suite, rigging, self.policy, console, self._blank, output.add)
            run.run(self.chains, devices)
        record.failure = run.failure
        record.notes += run.notes
        return output

    def _record(self) -> RunResult:
        return RunResult(
            version=RESULTS_VERSION,
            flowtap=version("flowtap"),
            mode=self.suite.settings.mode,
            started_at=datetime.now(UTC).isoformat(timespec="seconds"),
            shard=self.shard,
            flows=[self._blank(case) for chain in self.chains for case in chain],
        )

    def _blank(self, case: Case) -> FlowResult:
        paths = [*map(os.path.relpath, self.suite.group_before(case)), str(case.path)]
        rerun = f"flowtap run {shlex.join(paths)} {self.choices.as_arguments()}".strip()
        return FlowResult(id=case.id, name=case.name, file=str(case.path), tags=list(case.tags), rerun=rerun)


def conclude(summary: "Summary", *, show: bool = False) -> NoReturn:
    with open_console(flows=0, devices=0) as console:
        console.summary(summary)
    publish(summary, os.environ)
    if show and summary.report:
        click.launch(str(summary.report))
    raise click.exceptions.Exit(summary.verdict.exit_code)
