"""Running a program of this computer, such as hdc or xcrun, within a deadline."""

import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

from flowtap.device.deadlines import deadline_in
from flowtap.stop import Stop

_POLL_S = 0.1


@dataclass(frozen=True)
class Finished:
    code: int
    stdout: str
    stderr: str


def run_program(arguments: Sequence[str], timeout_s: float, stop: Stop) -> Finished:
    """Raises TimeoutError, or another OSError if it cannot start. Only the program is killed, never what it started."""
    stop.check()
    deadline = deadline_in(timeout_s)
    # Files, since a server that the program leaves behind would hold a pipe open.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        process = subprocess.Popen(arguments, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
        waiter = threading.Thread(target=process.wait, daemon=True)  # a wait with a timeout would poll
        waiter.start()
        try:
            while waiter.is_alive():
                stop.check()
                if time.monotonic() > deadline:
                    raise TimeoutError
                waiter.join(_POLL_S)
        finally:
            process.kill()
        stdout.seek(0)
        stderr.seek(0)
        return Finished(process.wait(), stdout.read().decode(errors="replace"), stderr.read().decode(errors="replace"))
