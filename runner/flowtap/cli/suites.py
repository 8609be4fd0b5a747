"""What `run`, `review` and `demo` share: checking a suite, and running it into an output folder."""

import os
import shlex
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import takewhile
from pathlib import Path
from typing import NoReturn

import click
from msgspec.structs import replace

from flowtap.cli import echo
from flowtap.cli.devices import is_virtual, open_devices
from flowtap.device.connection import Address
from flowtap.device.registry import platform_of, split_device
from flowtap.errors import DeviceError, FlowError
from flowtap.formatting import relative
from flowtap.project import Batch, Project
from flowtap.report.console import open_console
from flowtap.report.files import PREVIOUS, RESULTS
from flowtap.report.github import publish
from flowtap.report.output import OutputFolder
from flowtap.report.results_file import read_results
from flowtap.report.summary import Summary
from flowtap.results import RESULTS_VERSION, Failure, FlowResult, Origin, RunResult
from flowtap.session import RunContext
from flowtap.stop import Signals
from flowtap.suite.cases import Case, Chain, Suite
from flowtap.suite.runner import Policy, SuiteRun
from flowtap.suite.validation import Validation

_RERUN_FOLDERS = (Path("flowtap-rerun"), Path("flowtap-rerun-2"))


def checked_suite(
    project: Project, patterns: Iterable[str], base: Path, batch: Batch | None = None, setup: Iterable[str] = ()
) -> Suite:
    """Load and check a suite, and print its warnings. Raises FlowError with every problem of every file."""
    validation = Validation(project, needs_values=True)
    validation.add(batch.warnings if batch else ())
    suite = Suite(project, is_batch=batch is not None)
    suite.add(validation, validation.files(setup, base))
    suite.setup = list(suite.cases)
    files = validation.files(patterns, base)
    suite.add(validation, (f for f in files if not batch or f.path.resolve() != batch.path.resolve()))
    if validation.errors:
        raise FlowError("\n".join(validation.messages))
    for warning in validation.messages:
        echo(warning, err=True)
    return suite


def failed_last_time(out: Path) -> set[str]:
    if not (out / PREVIOUS / RESULTS).exists():
        raise FlowError(f"--last-failed: there is no {RESULTS} in {out}. Give the --out folder of an earlier run")
    return {flow.id for flow in read_results(out / PREVIOUS).flows() if flow.status != "passed"}


@dataclass(frozen=True)
class SuiteCommand:
    suite: Suite
    chains: Sequence[Chain]
    devices: Sequence[str]  # as --device names them
    out: Path
    arguments: str  # for the command that reruns one flow
    policy: Policy = field(default_factory=Policy)
    origin: Origin | None = None  # of a shard
    run_context: Callable[..., RunContext] = RunContext
    asks: bool = False  # it puts questions to the user, which a live display would draw over

    def run(self) -> Summary:
        """Run the suite and write its outputs, however the run ends."""
        started, record = time.monotonic(), blank_run(self.suite)
        record.flows = [self._blank(case) for chain in self.chains for case in chain]
        if self.origin:
            record.shard, record.origins = self.origin.shard, [self.origin]
        with Signals() as signals:
            try:
                with open_devices(self.devices, self.suite.settings.device, self.suite.devices) as devices:
                    output = self._run_on(devices, record, signals)
            except DeviceError as error:
                output, record.failure = OutputFolder(self.out, record), Failure(blame="device", message=str(error))
            record.duration_ms = round((time.monotonic() - started) * 1000)
            record.origins = [replace(origin, ended=time.time()) for origin in record.origins]
            if signals.received:
                record.interrupted, record.signal = True, signals.received
            return output.finish()

    def _run_on(self, devices: Sequence[Address], record: RunResult, signals: Signals) -> OutputFolder:
        suite, project = self.suite, self.suite.project
        covered = {address.runs for address in devices}
        own = (chain[0].address for chain in self.chains if chain[0].address.runs not in covered)
        addresses = [*devices, *dict.fromkeys(each for each in own if not (devices and each.pool))]
        serials = [address.serial for address in addresses if address.serial and not address.pool]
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
        at_once = min(
            len(self.chains) if any(each.pool for each in addresses) else len(addresses),
            self.policy.at_once or len(devices) or 1,
        )
        run_context.keep_redacted(output)
        with open_console(len(record.flows), at_once, live=not self.asks) as console:
            run = SuiteRun(suite, run_context, self.policy, console, self._blank, output.add)
            run.run(self.chains, devices)
        run_context.written.sweep()
        record.failure, record.other_usage = run.failure, run.other_usage
        record.notes += run.notes
        return output

    def _blank(self, case: Case) -> FlowResult:
        return blank_result(self.suite, self.arguments, case, self.out)


def blank_run(suite: Suite) -> RunResult:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return RunResult(version=RESULTS_VERSION, flowtap=version("flowtap"), mode=suite.settings.mode, started_at=now)


def blank_result(suite: Suite, arguments: str, case: Case, out: Path) -> FlowResult:
    """A case's result before it has run, with the command that runs it as here and leaves `out` alone."""
    words = [relative(path) for path in (*suite.group_before(case), case.path)]
    words += ["--row", str(case.row)] if case.row else ["--case", case.title] if case.number else []
    if len(suite.project.flags.platforms) > 1:
        words += ["--platform", case.platform]
        arguments = _for_platform(arguments, case.platform, suite.settings.device.platform)
    for path in dict.fromkeys(each.path for each in takewhile(lambda each: each.path != case.path, suite.setup)):
        words += ["--setup", relative(path)]
    elsewhere = next(folder for folder in _RERUN_FOLDERS if folder.resolve() != out.resolve())
    rerun = " ".join(filter(None, ["flowtap run", shlex.join(words), arguments.strip(), f"--out {elsewhere}"]))
    return FlowResult(id=case.id, name=case.name, file=str(case.path), tags=list(case.tags), rerun=rerun)


def _for_platform(arguments: str, platform: str, first: str) -> str:
    """The arguments without the devices of other platforms. A device that names none is of the `first`."""
    words = shlex.split(arguments)
    for at in reversed([at for at, word in enumerate(words[:-1]) if word == "--device"]):
        if (
            split_device(words[at + 1])[0] or (platform_of().section if is_virtual(words[at + 1]) else first)
        ) != platform:
            del words[at : at + 2]
    return shlex.join(words)


def conclude(summary: Summary, *, show: bool = False) -> NoReturn:
    with open_console() as console:
        console.summary(summary)
    publish(summary, os.environ)
    if show and summary.report:
        import webbrowser

        webbrowser.open(summary.report.absolute().as_uri())
    raise click.exceptions.Exit(summary.verdict.exit_code)
