"""Time limits that cover a whole exchange. A socket's own timeout starts again with every byte."""

import math
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, TypeVar

from flowtap.stop import Stop

T = TypeVar("T")

_STOP_POLL_S = 0.1
_budget_ends: ContextVar[float] = ContextVar("budget_ends", default=math.inf)


def deadline_in(seconds: float) -> float:
    return min(time.monotonic() + seconds, _budget_ends.get())


@contextmanager
def budget(seconds: float) -> Iterator[None]:
    """One limit for all the calls within, so that retries and fallbacks cannot add up."""
    token = _budget_ends.set(deadline_in(seconds))
    try:
        yield
    finally:
        _budget_ends.reset(token)


def attempts(seconds: float, stop: Stop, pause_s: float = 0.05) -> Iterator[None]:
    """Yield until the time is up. The last round begins after that, so it sees the state at the deadline."""
    began = time.monotonic()
    deadline = began + seconds
    yield
    while began < deadline and time.monotonic() + pause_s < _budget_ends.get():
        stop.sleep(pause_s)
        began = time.monotonic()
        yield


class DeadlineSocket(socket.socket):
    """A socket that raises TimeoutError once its deadline has passed, and obeys a stop while it waits."""

    def __init__(self, connected: socket.socket, deadline: float, stop: Stop) -> None:
        super().__init__(fileno=connected.detach())
        self.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.settimeout(_STOP_POLL_S)
        self.deadline = deadline
        self.stop = stop

    def recv(self, *args: Any) -> bytes:
        return self._in_time(super().recv, *args)

    def recv_into(self, *args: Any, **options: Any) -> int:
        return self._in_time(super().recv_into, *args, **options)

    def send(self, data: Any, flags: int = 0) -> int:
        """Send all of the data, since adbutils does not look at the count."""
        rest = memoryview(data)
        while rest:
            rest = rest[self._in_time(super().send, rest, flags) :]
        return len(data)

    def hang_up(self) -> None:
        """End the stream at once, also for a thread that is waiting on it."""
        self.deadline = 0
        with suppress(OSError):
            self.shutdown(socket.SHUT_RDWR)

    def _in_time(self, operation: Callable[..., T], *args: Any, **options: Any) -> T:
        while time.monotonic() < self.deadline:
            self.stop.check()
            if sys.platform == "linux":
                # The adb server holds back the rest of a reply until we acknowledge its start, which else takes 40 ms.
                self.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
            with suppress(TimeoutError):
                return operation(*args, **options)
        raise TimeoutError
