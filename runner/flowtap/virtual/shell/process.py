"""What a running command has: arguments, streams, an environment, and a client that may hang up."""

import io
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

Sink = Callable[[bytes], object]


class HungUp(Exception):
    """The connection is over, and so is whatever ran on it."""


@dataclass(frozen=True)
class Process:
    stdout: Sink
    stderr: Sink
    stdin: io.BufferedIOBase = field(default_factory=io.BytesIO)
    terminal: Sink | None = None  # /dev/tty, which only some kinds of adb shell have
    hangup: threading.Event = field(default_factory=threading.Event)
    name: str = "sh"
    args: tuple[str, ...] = ()
    environment: dict[str, str] = field(default_factory=dict)

    def print(self, *lines: str) -> int:
        """Returns the status of success, so that a command can end with it."""
        self.stdout("".join(f"{line}\n" for line in lines).encode())
        return 0

    def fail(self, *lines: str, status: int = 1) -> int:
        self.stderr("".join(f"{line}\n" for line in lines).encode())
        return status

    def pause(self, seconds: float | None) -> None:
        """None waits until the client gives up."""
        if self.hangup.wait(seconds):
            raise HungUp


Program = Callable[[Process], int]
