"""The one queue that all devices pull from."""

import threading
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from flowtap.device.connection import Address
from flowtap.results import FlowResult
from flowtap.stopping import Stop
from flowtap.suite.selection import Chain

_POLL_S = 0.05


@dataclass(eq=False, slots=True)
class Job:
    chain: Chain
    address: Address | None  # None suits any device
    losses: int = 0
    results: dict[str, FlowResult] = field(default_factory=dict)  # by id, kept over a lost device

    def suits(self, address: Address) -> bool:
        return self.address in (None, address)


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
        """No further job is handed out."""
        self._closed = True

    def may_need(self, address: Address) -> bool:
        """A job that is running elsewhere counts, since it comes back if its device is lost."""
        with self._changed:
            return not self.closed and any(
                job.suits(address) for jobs in (self._running, self._pending) for job in jobs
            )

    def take(self, address: Address) -> Job | None:
        """Waits for a job. One at a time also means strictly in order."""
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
            others = deque(job for job in self._pending if job.address != address)
            self._abandoned += len(self._pending) - len(others)
            self._pending = others
            self._changed.notify_all()
