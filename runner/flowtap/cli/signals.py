"""Ctrl-C, SIGTERM and a closed terminal as a request to stop."""

import signal
import threading
from typing import Any, Self

from flowtap.stopping import Stop


class Signals:
    """While entered, the first signal requests the stop and the next ends the process."""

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
