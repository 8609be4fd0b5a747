"""The adb server: where it is, starting it, and which devices it has."""

import os
import re
import socket
import subprocess
from collections.abc import Mapping
from functools import cache, partial

import adbutils

from flowtap.device.deadlines import DeadlineSocket, attempts, deadline_in
from flowtap.errors import DeviceError, DeviceLost
from flowtap.settings import DeviceSettings
from flowtap.stopping import Stop

TRANSPORT_ERRORS = (adbutils.AdbError, OSError, EOFError)

_ANSWER_S = 3
_DIAL_S = 5
_START_S = 6
_TRANSFER_S = 300
_LOCAL_HOSTS = ("127.0.0.1", "localhost", "::1")
_HANDSHAKING = ("offline", "connecting", "authorizing")
_NETWORK_SERIAL = re.compile(r".+:\d+")


class _Connection(adbutils.AdbConnection):  # type: ignore[misc]
    """The stock one starts an adb server whenever it cannot connect, and sleeps 10 ms as it closes."""

    def __init__(self, connected: DeadlineSocket) -> None:
        self._socket = connected
        super().__init__(*connected.getpeername()[:2])

    def _safe_connect(self) -> DeadlineSocket:
        return self._socket

    def close(self) -> None:
        self._socket.close()


class AdbServer(adbutils.AdbClient):  # type: ignore[misc]
    """An adbutils client whose timeouts are deadlines for a whole call."""

    def __init__(self, settings: DeviceSettings, stop: Stop) -> None:
        super().__init__(*_address(settings))
        self.stop = stop
        self._program = settings.adb_path
        self.server_version = cache(super().server_version)  # else asked before every call

    def make_connection(self, timeout: float | None = _ANSWER_S) -> _Connection:
        """adbutils gives a timeout of None for file transfers."""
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
                if self.host not in _LOCAL_HOSTS:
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
        """A new connection is listed as offline until its handshake ends."""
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


def _address(settings: DeviceSettings) -> tuple[str, int]:
    variable = os.environ.get
    host, _, port = variable("ADB_SERVER_SOCKET", "").removeprefix("tcp:").rpartition(":")
    host = host.strip("[]") or variable("ANDROID_ADB_SERVER_HOST") or variable("ANDROID_ADB_SERVER_ADDRESS", "")
    port = str(settings.adb_port or port or variable("ANDROID_ADB_SERVER_PORT") or 5037)
    if not (port.isdecimal() and 0 < int(port) < 65536):
        raise DeviceError(
            f"{port!r} is not a port for the adb server. "
            "Check remoteAdbPort, ADB_SERVER_SOCKET and ANDROID_ADB_SERVER_PORT"
        )
    return settings.adb_host or host or "127.0.0.1", int(port)
