"""Ending work early: on a signal, on a user's Stop, or when a flow runs out of time."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import Any, Self, TypeVar

from flowtap.errors import CouldNotTell, Interrupted

T = TypeVar("T")
_POLL_S = 0.05


class Stop:
    """A request to stop, and a time limit. Every wait goes through one, so that it can be cut short."""

    def __init__(self, requested: threading.Event | None = None) -> None:
        self._requested = requested or threading.Event()
        self._limit, self._deadline = "", math.inf

    def fork(self) -> "Stop":
        """A stop that shares this one's requests, and has a time limit of its own."""
        return Stop(self._requested)

    def set_limit(self, seconds: float) -> None:
        """Start a time limit, counted from now."""
        self._limit, self._deadline = f"the flow ran past its time limit of {seconds:g} s", time.monotonic() + seconds

    @contextmanager
    def limited(self, seconds: float) -> Iterator[None]:
        """A time limit for one step, within that of its flow."""
        outer = self._limit, self._deadline
        if (deadline := time.monotonic() + seconds) < self._deadline:
            self._limit, self._deadline = f"the step ran past its time limit of {seconds:g} s", deadline
        try:
            yield
        finally:
            self._limit, self._deadline = outer

    def request(self) -> None:
        self._requested.set()

    @property
    def requested(self) -> bool:
        return self._requested.is_set()

    def check(self) -> None:
        if self.requested:
            raise Interrupted("stopped")
        if time.monotonic() >= self._deadline:
            raise CouldNotTell(self._limit)

    def sleep(self, seconds: float) -> None:
        self._requested.wait(max(0.0, min(seconds, self._deadline - time.monotonic())))
        self.check()

    def call(self, blocking: Callable[[], T], limit_s: float = math.inf) -> T:
        """Run a call that cannot be cancelled. Walk away from it when stopped, or with TimeoutError at the limit."""
        self.check()
        future: Future[T] = Future()

        def run() -> None:
            try:
                future.set_result(blocking())
            except BaseException as error:
                future.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        self.wait_for(future, limit_s)
        return future.result(0)

    def wait_for(self, future: Future[T], limit_s: float = math.inf) -> bool:
        """Wait until the future is done. Returns False if the limit passes first."""
        deadline = time.monotonic() + limit_s
        while not wait([future], _POLL_S).done:
            self.check()
            if time.monotonic() > deadline:
                return False
        return True


class Signals:
    """While entered, turns the first signal into a request to stop. The next one ends the process."""

    def __init__(self) -> None:
        self.stop = Stop()
        self.received: int | None = None
        self._earlier: dict[signal.Signals, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            numbers = [signal.SIGINT, signal.SIGTERM]
            if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
                numbers.append(signal.SIGHUP)
            self._earlier = {number: signal.signal(number, self._receive) for number in numbers}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._earlier.items():
            signal.signal(number, handler)

    def _receive(self, number: int, _: object) -> None:
        self.received = number
        signal.signal(number, signal.SIG_DFL)
        self.stop.request()
