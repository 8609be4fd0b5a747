"""The adb server and its devices. All shell text is quoted here, and all transport errors are explained here."""

import os
import re
import shlex
import socket
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import Context
from functools import cache, cached_property, partial
from pathlib import Path
from typing import cast

from msgspec import Struct

from flowtap.device.android.platform import AndroidSettings
from flowtap.device.deadlines import DeadlineSocket, attempts, deadline_in
from flowtap.device.imports import deferred
from flowtap.errors import DeviceError, DeviceLost, FlowError
from flowtap.settings import LOCAL_HOSTS
from flowtap.stop import Stop

with deferred("requests"):  # only its downloads need that, and it is half of its start-up
    import adbutils

TRANSPORT_ERRORS = (adbutils.AdbError, OSError, EOFError)

_ANSWER_S = 3
_DIAL_S = 5
_START_S = 6
_TRANSFER_S = 300
_HANDSHAKING = ("offline", "connecting", "authorizing")
_NETWORK_SERIAL = re.compile(r".+:\d+")
Command = Sequence[str | int]

CALL_S = 10
TEMPORARY_FOLDER = "/data/local/tmp"
_MAX_LINE_BYTES = 60_000  # a request to the adb server has a 16-bit length


class _Connection(adbutils.AdbConnection):  # type: ignore[misc]
    """An adb connection that, unlike adbutils' own, neither starts a server nor sleeps as it closes."""

    def __init__(self, connected: DeadlineSocket) -> None:
        self._socket = connected
        super().__init__(*connected.getpeername()[:2])

    def _safe_connect(self) -> DeadlineSocket:
        return self._socket

    def close(self) -> None:
        self._socket.close()


class AdbServer(adbutils.AdbClient):  # type: ignore[misc]
    """An adbutils client whose timeouts are deadlines for a whole call."""

    def __init__(self, settings: AndroidSettings, stop: Stop) -> None:
        super().__init__(*_address(settings))
        self.stop = stop
        self._program = settings.adb_path
        self.server_version = cache(super().server_version)  # else asked before every call

    def make_connection(self, timeout: float | None = _ANSWER_S) -> _Connection:
        """Open a connection with a deadline. adbutils gives a timeout of None for file transfers."""
        connected = socket.create_connection((self.host, self.port), _ANSWER_S)
        return _Connection(DeadlineSocket(connected, deadline_in(timeout or _TRANSFER_S), self.stop))

    def states(self) -> dict[str, str]:
        return {device.serial: device.state for device in self.list()}

    def start(self) -> dict[str, str]:
        """The state of each device, from a server that is started first if it is local and not running."""
        try:
            try:
                return self.states()
            except ConnectionRefusedError:
                if self.host not in LOCAL_HOSTS:
                    raise
            self._run_start_server()
            return self._settled_states()
        except (*TRANSPORT_ERRORS, ValueError) as error:
            raise DeviceError(
                f"the adb server at {self.host}:{self.port} does not answer ({error}). "
                "Check its address, or restart it with `adb kill-server`"
            ) from None

    def choose(self, wanted: str | None) -> str:
        states = self.start()
        serial = wanted or os.environ.get("ANDROID_SERIAL") or _only_device(states)
        if states.get(serial) != "device" and _NETWORK_SERIAL.fullmatch(serial):
            states = self._dial(serial)
        if trouble := trouble_with(serial, states):
            raise trouble
        return serial

    def _dial(self, serial: str) -> dict[str, str]:
        try:
            answer = self.connect(serial, _DIAL_S)
            states = self._settled_states(serial)
        except TRANSPORT_ERRORS as error:
            states, answer = {}, str(error)
        if serial not in states:
            raise DeviceLost(
                f"`adb connect {serial}` failed ({answer}). Check the address, and that network debugging is on"
            )
        return states

    def _settled_states(self, serial: str | None = None) -> dict[str, str]:
        """The devices' states once their handshakes end. Until then a new connection is listed as offline."""
        for _ in attempts(2, self.stop):
            states = self.states()
            if not any(state in _HANDSHAKING for name, state in states.items() if serial in (None, name)):
                break
        return states

    def _run_start_server(self) -> None:
        try:
            command = [self._program or adbutils.adb_path(), "-P", str(self.port), "start-server"]
            quiet = subprocess.DEVNULL
            self.stop.call(partial(subprocess.run, command, stdin=quiet, stdout=quiet, stderr=quiet, timeout=_START_S))
        except (adbutils.AdbError, OSError, subprocess.TimeoutExpired) as error:
            raise DeviceError(
                f"no adb server is running, and the adb program could not be run ({error}). "
                "Install Android's platform-tools and put adb on PATH, or set androidAdbPath"
            ) from None


def trouble_with(serial: str, states: Mapping[str, str]) -> DeviceError | None:
    match states.get(serial):
        case "device":
            return None
        case None:
            others = f"attached: {', '.join(sorted(states))}" if states else "no device is attached"
            return DeviceLost(f"device {serial} is not connected ({others}). Plug it in, or start the emulator")
        case "unauthorized" | "authorizing":
            return DeviceError(f'device {serial} is unauthorized. Unlock it and accept "Allow USB debugging"')
        case "no":  # the first word of "no permissions"
            return DeviceError(f"this user may not open device {serial}. Add a udev rule for it and plug it in again")
        case state:
            return DeviceLost(f"device {serial} is {state}. Run `adb reconnect offline`, or restart the device")


def _only_device(states: Mapping[str, str]) -> str:
    if not states:
        raise DeviceError(
            "no device is attached. Start an emulator, plug in a phone with USB debugging on, or try --device virtual"
        )
    if len(states) > 1:
        raise DeviceError(f"several devices are attached ({', '.join(sorted(states))}). Choose one with --device")
    return next(iter(states))


def _address(settings: AndroidSettings) -> tuple[str, int]:
    variable = os.environ.get
    host, _, port = variable("ADB_SERVER_SOCKET", "").removeprefix("tcp:").rpartition(":")
    host = host.strip("[]") or variable("ANDROID_ADB_SERVER_HOST") or variable("ANDROID_ADB_SERVER_ADDRESS", "")
    port = str(settings.port or port or variable("ANDROID_ADB_SERVER_PORT") or 5037)
    if not (port.isdecimal() and 0 < int(port) < 65536):
        raise DeviceError(
            f"{port!r} is not a port for the adb server. "
            "Check remoteAdbPort, ADB_SERVER_SOCKET and ANDROID_ADB_SERVER_PORT"
        )
    return settings.host or host or "127.0.0.1", int(port)


class ConnectionBroke(DeviceError):
    """One call was refused or cut short, though the device is still attached."""


class NoAnswer(DeviceError):
    """One call ran out of time, though the device is still attached."""


class Output(Struct, frozen=True):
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
        """The output on one line and without stack frames, for a message."""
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

    @cached_property
    def as_user(self) -> Command:
        """The option that names the user in front. Without it `pm` takes the first user, or all and is denied one."""
        user = self.query(["am", "get-current-user"]).stdout.strip()
        return ["--user", user if user.isdecimal() else 0]

    @cached_property
    def is_emulator(self) -> bool:
        """By its own properties: a serial only says how adb reaches it. Android 12 renamed the property."""
        return "1" in self.properties("ro.kernel.qemu", "ro.boot.qemu")

    def properties(self, *names: str) -> list[str]:
        """The values of system properties, in one round trip. One that is not set is empty."""
        lines = self.query(*(["getprop", name] for name in names)).stdout.splitlines()
        return [*map(str.strip, lines), *[""] * len(names)][: len(names)]

    def ignore_stop(self) -> None:
        """Stop obeying a request to stop, so that cleaning up can go on."""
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
        """Run independent queries side by side."""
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
