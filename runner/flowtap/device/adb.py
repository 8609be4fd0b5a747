"""One device over adb. All text for its shell is quoted here, and all transport trouble is explained here."""

import shlex
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import Context
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import adbutils

from flowtap.device.deadlines import DeadlineSocket
from flowtap.device.server import TRANSPORT_ERRORS, AdbServer, trouble_with
from flowtap.errors import DeviceError, DeviceLost, FlowError
from flowtap.stopping import Stop

Command = Sequence[str | int]

CALL_S = 10
TEMPORARY_FOLDER = "/data/local/tmp"
_MAX_LINE_BYTES = 60_000  # a request to the adb server has a 16-bit length


class ConnectionBroke(DeviceError):
    """One call was refused or cut short, though the device is still attached."""


class NoAnswer(DeviceError):
    """One call ran out of time, though the device is still attached."""


@dataclass(frozen=True)
class Output:
    code: int
    data: bytes
    stderr: str

    @property
    def stdout(self) -> str:
        return self.data.decode(errors="replace")

    @property
    def text(self) -> str:
        """Both streams, since Android's versions disagree on where an error goes."""
        return f"{self.stdout}\n{self.stderr}".strip()

    @property
    def gist(self) -> str:
        """For a message: the output on one line, without stack frames."""
        lines = (line.strip() for line in self.text.splitlines())
        return " ".join(line for line in lines if line and not line.startswith("at "))[:400] or f"exit code {self.code}"


def command_line(*commands: Command) -> str:
    """The commands in turn, as shell text in which every word stands for itself."""
    return "; ".join(shlex.join(map(str, command)) for command in commands)


class Adb:
    def __init__(self, server: AdbServer, serial: str) -> None:
        self.serial = serial
        self._server = server
        self._device = adbutils.AdbDevice(server, serial)
        with self.explaining("listing its features"):
            features = self._device.get_features()
        if "shell_v2" not in features:
            raise DeviceError(f"device {serial} is too old. Use Android 7 (API 24) or later")

    @property
    def stop(self) -> Stop:
        return self._server.stop

    def ignore_stop(self) -> None:
        """Cleaning up must go on after a stop."""
        self._server.stop = Stop()

    def run(self, *commands: Command, timeout_s: float = CALL_S) -> Output:
        """Run commands once, in one round trip. The exit code is that of the last."""
        return self.run_verbatim(command_line(*commands), f"running `{commands[0][0]}`", timeout_s)

    def query(self, *commands: Command, timeout_s: float = CALL_S) -> Output:
        """Like `run`, for commands that do no harm when repeated."""
        try:
            return self.run(*commands, timeout_s=timeout_s)
        except ConnectionBroke:
            return self.run(*commands, timeout_s=timeout_s)

    def query_each(self, *commands: Command) -> list[Output]:
        """Independent queries, side by side."""
        with ThreadPoolExecutor(len(commands)) as pool:
            return list(pool.map(self.query, commands))

    def run_verbatim(self, line: str, doing: str, timeout_s: float) -> Output:
        # An empty line would open an interactive shell, and the device reads a line only as far as a NUL.
        size = len(line.encode(errors="replace"))
        if not line.strip() or size > _MAX_LINE_BYTES or any(c == "\0" or "\ud800" <= c <= "\udfff" for c in line):
            raise FlowError(f"a device command must be 1 to {_MAX_LINE_BYTES:,} bytes of valid text with no NUL")
        with self.explaining(doing):
            result = self._device.shell2(line, timeout=timeout_s, encoding=None, v2=True)
        return Output(result.returncode, result.stdout, result.stderr.decode(errors="replace"))

    def push(self, source: Path, destination: str) -> None:
        with self.explaining(f"receiving {source.name} (is its storage full?)"):
            self._device.sync.push(source, destination, mode=0o644)

    def open(self, service: str, timeout_s: float) -> DeadlineSocket:
        """A stream to a service on the device. The caller wraps its use in `explaining`."""
        connection = self._device.open_transport(timeout=timeout_s)
        try:
            connection.send_command(service)
            connection.check_okay()
        except BaseException:
            connection.close()
            raise
        return cast(DeadlineSocket, connection.conn)

    @contextmanager
    def explaining(self, doing: str) -> Iterator[None]:
        """Turn a transport error into one that says what became of the device."""
        try:
            yield
        except TRANSPORT_ERRORS as error:
            # A fresh context, because the budget of the call that failed may be spent.
            raise Context().run(self._explain, error, doing) from None

    def _explain(self, error: Exception, doing: str) -> DeviceError:
        try:
            states = self._server.states()
        except TRANSPORT_ERRORS:
            return DeviceLost(f"the adb server of device {self.serial} is gone. Start it with `adb start-server`")
        if trouble := trouble_with(self.serial, states):
            return trouble
        if isinstance(error, TimeoutError | adbutils.AdbTimeout):
            return NoAnswer(f"device {self.serial} stalled while {doing}. If it stays that slow, restart it")
        return ConnectionBroke(
            f"the connection to device {self.serial} broke while it was {doing} ({error}). Check its cable or network"
        )
