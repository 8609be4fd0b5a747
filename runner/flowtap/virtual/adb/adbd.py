"""The device's end of `adb connect`: many streams in packets over one socket."""

import itertools
import os
import socket
import struct
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from flowtap.virtual.adb.services import FEATURES, Services
from flowtap.virtual.adb.sockets import Listener, Refused, cut, receive, start_thread
from flowtap.virtual.shell.process import HungUp

_VERSION = 0x01000001
_MAX_PAYLOAD = 256 * 1024
_HEADER = struct.Struct("<4s5I")
_AUTH_TOKEN, _AUTH_SIGNATURE = 1, 2


def listen_as_adbd(services: Services, port: int) -> Listener:
    listener = Listener(partial(_serve, services), port)
    services.android.on_link_lost.append(listener.connections.cut_all)
    return listener


def _serve(services: Services, connection: socket.socket) -> None:
    transport = _Transport(services, connection)
    try:
        while True:
            command, arg0, arg1, length, _, _ = _HEADER.unpack(receive(connection, _HEADER.size))
            transport.handle(command, arg0, arg1, receive(connection, length))
    finally:
        transport.close()


@dataclass
class _Stream:
    host_id: int
    socket: socket.socket  # a service has the other end
    acknowledged: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(0))


class _Transport:
    def __init__(self, services: Services, connection: socket.socket) -> None:
        self._services = services
        self._connection = connection
        self._sending = threading.Lock()
        self._streams: dict[int, _Stream] = {}
        self._ids = itertools.count(1)
        self._online = False

    def handle(self, command: bytes, arg0: int, arg1: int, payload: bytes) -> None:
        stream = self._streams.get(arg1)
        if command == b"CNXN" or (command, arg0) == (b"AUTH", _AUTH_SIGNATURE):
            self._greet()
        elif command == b"OPEN" and self._online:
            self._open(arg0, payload.partition(b"\0")[0].decode(errors="replace"))
        elif command == b"WRTE" and stream:
            with suppress(OSError):  # the service has ended, and its last words are still on their way
                stream.socket.sendall(payload)
            self._send(b"OKAY", arg1, arg0)
        elif command == b"OKAY" and stream:
            stream.acknowledged.release()
        elif command == b"CLSE":
            self._end(arg1)

    def close(self) -> None:
        for stream_id in list(self._streams):
            self._end(stream_id)

    def _greet(self) -> None:
        android = self._services.android
        link = android.take_request(announce=False)
        if link == "unauthorized":
            self._send(b"AUTH", _AUTH_TOKEN, 0, os.urandom(20))
        elif link == "device":
            names = ("ro.product.name", "ro.product.model", "ro.product.device")
            banner = "".join(f"{name}={android.properties[name]};" for name in names)
            self._online = True
            self._send(b"CNXN", _VERSION, _MAX_PAYLOAD, f"device::{banner}features={FEATURES}".encode())
        else:
            raise HungUp

    def _open(self, host_id: int, name: str) -> None:
        if self._services.android.take_request() != "device":
            raise HungUp
        try:
            service = self._services.open(name)
        except Refused:
            self._send(b"CLSE", 0, host_id)
            return
        ours, theirs = socket.socketpair()
        stream_id = next(self._ids)
        stream = self._streams[stream_id] = _Stream(host_id, ours)
        self._send(b"OKAY", stream_id, host_id)
        start_thread(service, theirs)
        start_thread(self._pass_on, stream_id, stream)

    def _pass_on(self, stream_id: int, stream: _Stream) -> None:
        with stream.socket, suppress(OSError):
            while stream_id in self._streams and (data := stream.socket.recv(_MAX_PAYLOAD)):
                self._send(b"WRTE", stream_id, stream.host_id, data)
                stream.acknowledged.acquire()
        if self._streams.pop(stream_id, None):
            with suppress(OSError):
                self._send(b"CLSE", stream_id, stream.host_id)

    def _end(self, stream_id: int) -> None:
        if stream := self._streams.pop(stream_id, None):
            cut(stream.socket)
            stream.acknowledged.release()

    def _send(self, command: bytes, arg0: int, arg1: int, payload: bytes = b"") -> None:
        # Only the handshake needs its checksum at this version of the protocol.
        checksum = sum(payload) if command in (b"CNXN", b"AUTH") else 0
        magic = int.from_bytes(command, "little") ^ 0xFFFFFFFF
        with self._sending:
            self._connection.sendall(_HEADER.pack(command, arg0, arg1, len(payload), checksum, magic) + payload)
