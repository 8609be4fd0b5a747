"""Ending work early: on a signal, on a user's Stop, or when a flow runs out of time."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from flowtap.errors import CouldNotTell, Interrupted

T = TypeVar("T")
_POLL_S = 0.05


class Stop:
    """Every wait goes through one of these, so that every wait can be cut short."""

    def __init__(self, requested: threading.Event | None = None, limit_s: float = math.inf) -> None:
        self._requested = requested or threading.Event()
        self._limit_s = limit_s
        self._deadline = time.monotonic() + limit_s

    def within(self, limit_s: float) -> "Stop":
        """The same stop, which also ends after a time limit."""
        return Stop(self._requested, limit_s)

    def renew(self) -> None:
        """Start the time limit again."""
        self._deadline = time.monotonic() + self._limit_s

    def request(self) -> None:
        self._requested.set()

    @property
    def requested(self) -> bool:
        return self._requested.is_set()

    def check(self) -> None:
        if self.requested:
            raise Interrupted("stopped")
        if time.monotonic() >= self._deadline:
            raise CouldNotTell(f"the flow ran past its time limit of {self._limit_s:g} s")

    def sleep(self, seconds: float) -> None:
        self._requested.wait(max(0.0, min(seconds, self._deadline - time.monotonic())))
        self.check()

    def call(self, blocking: Callable[[], T]) -> T:
        """Run a call that cannot be cancelled, and walk away from it when stopped."""
        self.check()
        future: Future[T] = Future()

        def run() -> None:
            try:
                future.set_result(blocking())
            except BaseException as error:
                future.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        while not wait([future], _POLL_S).done:
            self.check()
        return future.result()
