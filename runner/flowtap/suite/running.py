"""Many flows on many devices. Each result is handed on as it comes, and not kept."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

import msgspec

from flowtap.device.connection import Address, Connection
from flowtap.engine.outcomes import failure_of
from flowtap.errors import FlowtapError, Interrupted
from flowtap.report.console import Console, Watch
from flowtap.results import Failure, FlowResult, StepResult, Usage
from flowtap.session import RunContext
from flowtap.suite.cases import Case, Suite
from flowtap.suite.jobs import Job, Jobs
from flowtap.suite.selection import Chain
from flowtap.suite.station import Station, own_failure

_MOST_REQUEUES = 2  # a flow that itself brings devices down must not get them all


@dataclass(frozen=True, kw_only=True)
class Policy:
    retries: int = 0
    fail_fast: bool = False
    at_once: int | None = None


class SuiteRun:
    def __init__(
        self,
        suite: Suite,
        run_context: RunContext,
        policy: Policy,
        console: Console,
        blank: Callable[[Case], FlowResult],
        keep: Callable[[FlowResult], None],
    ) -> None:
        """`blank` makes a case's result, with no attempts. `keep` may be given the same flow again, with more."""
        self._suite, self._run_context, self._policy, self._stop = suite, run_context, policy, run_context.stop
        self._console, self._blank, self._keep = console, blank, keep
        self._troubles: list[Failure] = []
        self._told: set[str] = set()
        self._jobs: Jobs
        self.notes: list[str] = []
        self.failure: Failure | None = None  # why flows were left undone
        self.other_usage = Usage()

    def run(self, chains: Sequence[Chain], devices: Sequence[Address] = ()) -> None:
        """With no `devices`, each flow runs on the one that it asks for, and by default one flow at a time."""
        resolved = self._resolved(devices or [chain[0].address for chain in chains])
        addresses = sorted(set(resolved.values()), key=str)
        if devices:
            jobs = [Job(chain, None) for chain in chains]
        else:
            jobs = [Job(chain, resolved[chain[0].address]) for chain in chains if chain[0].address in resolved]
        self._jobs = Jobs(jobs, self._policy.at_once or len(devices) or 1, self._stop)
        stations = [Station(Connection(address, self._stop), self._run_context, self._end) for address in addresses]
        for station in [] if devices else stations:
            # This run needs them all. Claimed in one order, they cannot leave two runs waiting for each other.
            with suppress(FlowtapError):
                station.connection.claim(self._console.note)
        workers = [threading.Thread(target=self._work, args=[station], daemon=True) for station in stations]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
        self.other_usage = sum((station.other_usage for station in stations), Usage())
        self._account(undone=bool(self._jobs.undone) or len(jobs) < len(chains))

    def _resolved(self, addresses: Sequence[Address]) -> dict[Address, Address]:
        resolved = {}
        for address in dict.fromkeys(addresses):
            with self._noting_trouble():
                resolved[address] = address.resolved(self._run_context.settings.device, self._stop)
        return resolved

    def _work(self, station: Station) -> None:
        connection = station.connection
        with self._noting_trouble():
            try:
                if connection.claim(self._console.note, partial(self._jobs.may_need, connection.address)):
                    self._serve(station)
            finally:
                self._jobs.abandon(connection.address)
                connection.close()

    def _serve(self, station: Station) -> None:
        ready = station.set_up()
        while ready and not station.trouble and (job := self._jobs.take(station.connection.address)):
            again = False
            try:
                again = self._run_job(job, station)
            finally:
                self._jobs.end(job, again=again)
        station.tear_down()
        if station.trouble:
            raise station.trouble

    def _end(self, result: FlowResult) -> None:
        self._keep(result)
        self._console.flow_ended(result)

    def _run_job(self, job: Job, station: Station) -> bool:
        """Whether the job must be queued again. A group then starts over, since its state went with the device."""
        for case in job.chain:
            result = job.results.setdefault(case.id, self._blank(case))
            self._attempts(case, result, station)
            if result.attempts[-1].device_lost and job.losses < _MOST_REQUEUES:
                self._requeue(job, result, station)
                return True
            self._end(result)
            if self._policy.fail_fast and result.status != "passed":
                self._jobs.close()
            if self._jobs.closed:
                break
        return False

    def _attempts(self, case: Case, result: FlowResult, station: Station) -> None:
        while True:
            with self._console.attempt(result, station.serial) as watch:
                attempt = station.attempt(partial(self._suite.flow, case), case.row, self._without_repeats(watch))
            result.attempts.append(attempt)
            tries = sum(not each.device_lost for each in result.attempts)
            settled = attempt.status == "passed" or attempt.device_lost or self._stop.requested
            if settled or tries > self._policy.retries:
                return

    def _without_repeats(self, watch: Watch) -> Watch:
        """A missing model or key is explained once, however many flows it stops."""

        def on_step(step: StepResult) -> None:
            if (failure := step.failure) and failure.blame == "model":
                if failure.message in self._told:
                    step = msgspec.structs.replace(step, failure=None)
                self._told.add(failure.message)
            watch.on_step(step)

        return Watch(watch.on_progress, on_step)

    def _requeue(self, job: Job, lost: FlowResult, station: Station) -> None:
        job.losses += 1
        self._console.note(f"{station.serial} was lost during {lost.id}, which is queued again")
        for result in job.results.values():
            attempt = result.attempts[-1]
            if result is lost or attempt.status == "passed":
                attempt.device_lost = True
                attempt.notes.append(f"queued again, since {station.serial} was lost during {lost.id}")
            self._keep(result)

    @contextmanager
    def _noting_trouble(self) -> Iterator[None]:
        try:
            yield
        except Interrupted:
            pass
        except FlowtapError as error:
            self._troubles.append(failure_of(error, self._run_context.secrets()))
        except Exception as error:
            self._troubles.append(own_failure(error, self._run_context.secrets()))

    def _account(self, *, undone: bool) -> None:
        """A device that dropped out spoils the verdict only if flows were left undone."""
        troubles = list({trouble.message: trouble for trouble in self._troubles}.values())
        if troubles and undone:
            self.failure = troubles.pop(0)
        self.notes += [trouble.message for trouble in troubles]
