"""Loopback listeners and the few things that every service does with a socket."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress

from flowtap.virtual.shell.process import HungUp

LOOPBACK = "127.0.0.1"
Service = Callable[[socket.socket], None]


class Refused(Exception):
    """A request that adb turns down, in adb's words."""


class Connections:
    """Sockets being served, which can all be cut at once."""

    def __init__(self) -> None:
        self._open: set[socket.socket] = set()

    def serve(self, connection: socket.socket, service: Service) -> None:
        self._open.add(connection)
        try:
            with suppress(HungUp, OSError):
                service(connection)
        finally:
            self._open.discard(connection)
            cut(connection)
            connection.close()

    def cut_all(self) -> None:
        for connection in self._open.copy():
            cut(connection)


class Listener:
    """Serves each connection on a thread of its own. Unlike socketserver, it stops without waiting for a poll."""

    def __init__(self, service: Service, port: int = 0) -> None:
        self.connections = Connections()
        self._service = service
        self._socket = socket.create_server((LOOPBACK, port), backlog=128)
        self.port: int = self._socket.getsockname()[1]
        self._closing = False
        self._accepting = start_thread(self._accept)

    def close(self) -> None:
        self._closing = True
        # Closing a socket does not wake its `accept` on every system; a caller does.
        with suppress(OSError), socket.create_connection((LOOPBACK, self.port)):
            self._accepting.join()
        self._socket.close()
        self.connections.cut_all()

    def _accept(self) -> None:
        while not self._closing:
            with suppress(ConnectionError):
                connection, _ = self._socket.accept()
                start_thread(self.connections.serve, connection, self._serve)

    def _serve(self, connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if not self._closing:
            self._service(connection)


def start_thread(work: Callable[..., object], *args: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=args, name="virtual-device", daemon=True)
    thread.start()
    return thread


def receive(connection: socket.socket, count: int) -> bytes:
    data = bytearray()
    while len(data) < count:
        chunk = connection.recv(min(count - len(data), 1 << 16))
        if not chunk:
            raise HungUp
        data += chunk
    return bytes(data)


def cut(connection: socket.socket) -> None:
    """Wakes every thread that waits on the socket, which closing it would not."""
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
