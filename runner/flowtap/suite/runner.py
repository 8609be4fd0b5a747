"""Running many flows on many devices from one queue. Each result is handed on as it comes, and not kept."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import zip_longest

import msgspec
from msgspec import Struct

from flowtap.device.connection import Address, Connection
from flowtap.engine.step_results import failure_of
from flowtap.errors import FlowtapError, Interrupted
from flowtap.report.console import Console, StepListener
from flowtap.results import Failure, FlowResult, StepResult, Usage
from flowtap.session import RunContext
from flowtap.stop import Stop
from flowtap.suite.cases import Case, Chain, Suite
from flowtap.suite.worker import Worker, own_failure

_POLL_S = 0.05
_MOST_REQUEUES = 2  # a flow that itself brings devices down must not get them all


class Job(Struct, eq=False):
    chain: Chain
    address: Address | None  # None suits any device of its platform
    losses: int = 0
    results: dict[str, FlowResult] = {}  # by id, kept over a lost device

    def suits(self, address: Address) -> bool:
        if self.address and self.address.pool:
            return self.address.pool == address.pool
        return self.address in (None, address) and address.runs == self.chain[0].address.runs


class Jobs:
    def __init__(self, jobs: Iterable[Job], at_once: int, stop: Stop) -> None:
        self._pending, self._at_once, self._stop = deque(jobs), at_once, stop
        self._running: list[Job] = []
        self._abandoned = 0
        self._changed = threading.Condition()
        self._closed = False

    @property
    def closed(self) -> bool:
        return self._closed or self._stop.requested

    @property
    def undone(self) -> int:
        return len(self._pending) + self._abandoned

    def close(self) -> None:
        """Hand out no further job."""
        self._closed = True

    def may_need(self, address: Address) -> bool:
        """Whether a job may yet need this device. One that runs elsewhere comes back if its device is lost."""
        with self._changed:
            return not self.closed and any(
                job.suits(address) for jobs in (self._running, self._pending) for job in jobs
            )

    def take(self, address: Address) -> Job | None:
        """Wait for a job that suits this device. One at a time also means strictly in order."""
        with self._changed:
            while self.may_need(address):
                job = next((job for job in self._pending if job.suits(address)), None)
                if job and len(self._running) < self._at_once and (self._at_once > 1 or job is self._pending[0]):
                    self._pending.remove(job)
                    self._running.append(job)
                    return job
                self._changed.wait(_POLL_S)
        return None

    def end(self, job: Job, *, again: bool) -> None:
        with self._changed:
            self._running.remove(job)
            if again:
                self._pending.appendleft(job)
            else:
                job.results.clear()
            self._changed.notify_all()

    def abandon(self, address: Address) -> None:
        """Give up the jobs that only this device could do."""
        with self._changed:
            others = deque(
                job for job in self._pending if job.address != address or (address.pool and self._at_once > 1)
            )
            self._abandoned += len(self._pending) - len(others)
            self._pending = others
            self._changed.notify_all()


class Policy(Struct, frozen=True, kw_only=True):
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
        """Run the chains. With no `devices`, each runs on the one that it names, by default one at a time."""
        named = [chain[0].address for chain in chains]
        at_once, pooled = self._policy.at_once or len(devices) or 1, [address for address in named if address.pool]
        devices = [each for each in devices if not each.pool and each.runs in {address.runs for address in named}]
        covered = {each.runs for each in devices}
        resolved = self._resolved([*devices, *(address for address in named if address.runs not in covered)])
        addresses = sorted(set(resolved.values()), key=str)
        more = () if self._suite.runs_alone else enumerate(pooled[1:at_once], 2)
        addresses += [replace(address, serial=f"{address.serial} {number}") for number, address in more]
        jobs = [
            Job(chain, None if address.runs in covered else resolved[address])
            for chain, address in zip(chains, named, strict=True)
            if address.runs in covered or address in resolved
        ]
        self._jobs = Jobs(jobs, at_once, self._stop)
        workers = [
            Worker(Connection(address, self._stop), self._run_context, self._end, self._suite.devices.get(address.runs))
            for address in addresses
        ]
        for worker in [] if devices else workers:
            # This run needs them all. Claimed in one order, they cannot leave two runs waiting for each other.
            with suppress(FlowtapError):
                worker.connection.claim(self._console.note)
        threads = [threading.Thread(target=self._work, args=[worker], daemon=True) for worker in workers]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.other_usage = sum((worker.other_usage for worker in workers), Usage())
        self._account(undone=bool(self._jobs.undone) or len(jobs) < len(chains))

    def _resolved(self, addresses: Sequence[Address]) -> dict[Address, Address]:
        resolved = {}
        for address in dict.fromkeys(addresses):
            with self._noting_trouble():
                settings = self._suite.devices.get(address.runs, self._run_context.settings.device)
                resolved[address] = address.resolved(settings, self._stop)
        return resolved

    def _work(self, worker: Worker) -> None:
        connection = worker.connection
        with self._noting_trouble():
            try:
                if connection.claim(self._console.note, partial(self._jobs.may_need, connection.address)):
                    self._serve(worker)
            finally:
                self._jobs.abandon(connection.address)
                connection.close()

    def _serve(self, worker: Worker) -> None:
        ready = worker.set_up()
        while ready and not worker.trouble and (job := self._jobs.take(worker.connection.address)):
            again = False
            try:
                again = self._run_job(job, worker)
            finally:
                self._jobs.end(job, again=again)
        worker.tear_down()
        if worker.trouble:
            raise worker.trouble

    def _end(self, result: FlowResult) -> None:
        self._keep(result)
        self._console.flow_ended(result)

    def _run_job(self, job: Job, worker: Worker) -> bool:
        """Run a job, and return whether to queue it again. A group then starts over, as its state was lost."""
        for case, following in zip_longest(job.chain, job.chain[1:]):
            result = job.results.setdefault(case.id, self._blank(case))
            self._attempts(case, result, worker, ends_file=following is None or following.naming != case.naming)
            if result.attempts[-1].device_lost and job.losses < _MOST_REQUEUES:
                self._requeue(job, result, worker)
                return True
            self._end(result)
            if self._policy.fail_fast and result.status != "passed":
                self._jobs.close()
            if self._jobs.closed:
                break
        return False

    def _attempts(self, case: Case, result: FlowResult, worker: Worker, *, ends_file: bool) -> None:
        while True:
            with self._console.attempt(result, worker.serial) as watch:
                attempt = worker.attempt(partial(self._suite.flow, case), case.row, self._without_repeats(watch))
                result.attempts.append(attempt)
                tries = sum(not each.device_lost for each in result.attempts)
                settled = attempt.status in ("passed", "skipped") or attempt.device_lost or self._stop.requested
                if settled or tries > self._policy.retries:
                    attempt.tasks += worker.leave_file(watch) if ends_file else []
                    return

    def _without_repeats(self, watch: StepListener) -> StepListener:
        """A listener that explains a missing model or key once, however many flows it stops."""

        def on_step(step: StepResult) -> None:
            if (failure := step.failure) and failure.blame == "model":
                if failure.message in self._told:
                    step = msgspec.structs.replace(step, failure=None)
                self._told.add(failure.message)
            watch.on_step(step)

        return StepListener(watch.on_progress, on_step)

    def _requeue(self, job: Job, lost: FlowResult, worker: Worker) -> None:
        job.losses += 1
        self._console.note(f"{worker.serial} was lost during {lost.id}, which is queued again")
        for result in job.results.values():
            attempt = result.attempts[-1]
            if result is lost or attempt.status == "passed":
                attempt.device_lost = True
                attempt.notes.append(f"queued again, since {worker.serial} was lost during {lost.id}")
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
        """Report trouble with devices. It spoils the verdict only if flows were left undone."""
        troubles = list({trouble.message: trouble for trouble in self._troubles}.values())
        if troubles and undone:
            self.failure = troubles.pop(0)
        self.notes += [trouble.message for trouble in troubles]
