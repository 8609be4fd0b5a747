"""An adb server for virtual devices: what a client finds on port 5037, with no host process."""

import re
import select
import socket
import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from flowtap.virtual.adb.services import FEATURES, Services
from flowtap.virtual.adb.sockets import Listener, Refused, receive
from flowtap.virtual.shell.process import HungUp

_VERSION = 41
_WATCH_INTERVAL_S = 0.02
_UNAUTHORIZED = (
    "device unauthorized.\nThis adb server's $ADB_VENDOR_KEYS is not set\n"
    "Try 'adb kill-server' if that seems wrong.\nOtherwise check for a confirmation dialog on your device."
)
# A serial may hold colons, as in 127.0.0.1:5555.
_REQUEST = re.compile(r"host(?:-serial:(?P<serial>[^:]+(?::\d+)?)|-transport-id:(?P<id>\d+)|-local)?:(?P<query>.*)")
_TRANSPORT = re.compile(r"(?:tport:serial|transport):(?P<serial>.+)|transport-id:(?P<id>\d+)|(?:tport:|transport-)\w+")


class AdbServer:
    def __init__(self, devices: Sequence[Services]) -> None:
        self._devices = devices
        self._forwards: dict[int, tuple[Services, str, Listener]] = {}
        self._listener = Listener(self._serve)
        self.port = self._listener.port

    def close(self) -> None:
        self._listener.close()
        self._remove_forwards(*self._forwards)

    def _serve(self, connection: socket.socket) -> None:
        try:
            self._answer(connection, _read_request(connection), None)
        except Refused as refusal:
            connection.sendall(b"FAIL" + _sized(str(refusal)))

    def _answer(self, connection: socket.socket, text: str, chosen: Services | None) -> None:
        request = _REQUEST.fullmatch(text)
        if request is None:
            if chosen is None:
                raise Refused("unknown host service")
            service = chosen.open(text)
            connection.sendall(b"OKAY")
            service(connection)
        elif transport := _TRANSPORT.fullmatch(request["query"]):
            device = self._reach(transport)
            transport_id = struct.pack("<Q", self._devices.index(device) + 1)
            connection.sendall(b"OKAY" + (transport_id if text.startswith("host:tport") else b""))
            self._answer(connection, _read_request(connection), device)
        else:
            for reply in self._replies(connection, request, chosen):
                connection.sendall(reply)

    def _replies(self, connection: socket.socket, request: re.Match[str], chosen: Services | None) -> Iterator[bytes]:
        query = request["query"]
        match query.split(":", 1):
            case ["version"]:
                yield _okay(f"{_VERSION:04x}")
            case ["devices" | "devices-l"]:
                yield _okay(self._listing(detailed=query == "devices-l"))
            case ["track-devices"]:
                yield b"OKAY"
                yield from self._listings(connection)
            case ["host-features"]:
                yield _okay(FEATURES)
            case ["features" | "get-state" | "get-serialno" | "get-devpath"]:
                serial = (chosen or self._reach(request)).android.serial
                yield _okay({"features": FEATURES, "get-state": "device", "get-serialno": serial}.get(query, "unknown"))
            case ["wait-for-any-device" | "wait-for-local-device"]:
                yield b"OKAY"
                while not any(device.android.link == "device" for device in self._named(request)):
                    _pause(connection)
                yield b"OKAY"
            case ["forward", ends]:
                yield b"OKAY" + _okay(str(self._forward(chosen or self._reach(request), ends)))
            case ["list-forward"]:
                rows = self._forwards.items()
                yield _okay("".join(f"{to.android.serial} tcp:{port} {remote}\n" for port, (to, remote, _) in rows))
            case ["killforward", local]:
                self._remove_forwards(_port(local))
                yield b"OKAYOKAY"
            case ["killforward-all"]:
                self._remove_forwards(*self._forwards)
                yield b"OKAYOKAY"
            case ["connect", address]:
                yield _okay(f"failed to connect to '{address}': this adb server holds virtual devices only")
            case _:
                raise Refused("unknown host service")

    def _named(self, request: re.Match[str]) -> list[Services]:
        return [
            device
            for number, device in enumerate(self._devices, 1)
            if request["serial"] in (None, device.android.serial)
            and request["id"] in (None, str(number))
            and device.android.link != "gone"
        ]

    def _reach(self, request: re.Match[str]) -> Services:
        devices = self._named(request)
        if len(devices) > 1:
            raise Refused("more than one device/emulator")
        link = devices[0].android.take_request() if devices else "gone"
        if link == "gone":
            raise Refused(
                f"device '{request['serial']}' not found" if request["serial"] else "no devices/emulators found"
            )
        if link != "device":
            raise Refused("device offline" if link == "offline" else _UNAUTHORIZED)
        return devices[0]

    def _listing(self, *, detailed: bool) -> str:
        rows = []
        for number, device in enumerate(self._devices, 1):
            android = device.android
            name = android.properties["ro.product.name"]
            details = f"product:{name} model:{name} device:{android.properties['ro.product.device']}"
            if android.link != "gone":
                long_row = f"{android.serial:22} {android.link} {details} transport_id:{number}\n"
                rows.append(long_row if detailed else f"{android.serial}\t{android.link}\n")
        return "".join(rows)

    def _listings(self, connection: socket.socket) -> Iterator[bytes]:
        while True:
            listing = self._listing(detailed=False)
            yield _sized(listing)
            while listing == self._listing(detailed=False):
                _pause(connection)

    def _forward(self, device: Services, ends: str) -> int:
        local, _, remote = ends.removeprefix("norebind:").partition(";")
        if _port(local) in self._forwards and not ends.startswith("norebind:"):
            self._remove_forwards(_port(local))
        try:
            listener = Listener(partial(_relay, device, remote), _port(local))
        except OSError as error:
            raise Refused(f"cannot bind listener: {error.strerror}") from None
        self._forwards[listener.port] = device, remote, listener
        return listener.port

    def _remove_forwards(self, *ports: int) -> None:
        for port in ports:
            if port not in self._forwards:
                raise Refused(f"listener 'tcp:{port}' not found")
            self._forwards.pop(port)[2].close()


def _relay(device: Services, remote: str, connection: socket.socket) -> None:
    if device.android.take_request() == "device":
        with suppress(Refused):
            device.open(remote)(connection)


def _port(address: str) -> int:
    found = re.fullmatch(r"tcp:(\d+)", address)
    if found is None or int(found[1]) > 0xFFFF:
        raise Refused(f"cannot bind listener: unknown socket specification '{address}'")
    return int(found[1])


def _pause(connection: socket.socket) -> None:
    if select.select([connection], [], [], _WATCH_INTERVAL_S)[0]:
        raise HungUp


def _read_request(connection: socket.socket) -> str:
    length = receive(connection, 4)
    if not re.fullmatch(rb"[0-9a-fA-F]{4}", length):
        raise HungUp
    return receive(connection, int(length, 16)).partition(b"\0")[0].decode(errors="replace")


def _okay(text: str) -> bytes:
    return b"OKAY" + _sized(text)


def _sized(text: str) -> bytes:
    data = text.encode()
    return b"%04x" % len(data) + data
