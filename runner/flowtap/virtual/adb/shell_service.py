"""The `shell:`, `exec:` and `shell,v2:` services: a command line's streams over one socket."""

import io
import queue
import socket
import struct
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from flowtap.virtual.adb.sockets import receive, start_thread
from flowtap.virtual.shell.process import HungUp, Process

Run = Callable[[Process], int]
_STDIN, _STDOUT, _STDERR, _EXIT, _CLOSE_STDIN = range(5)
_FRAME = 64 * 1024


class _Stdin(io.RawIOBase):
    def __init__(self) -> None:
        self.chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()  # an empty one ends the input
        self._rest = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._rest or self.chunks.get()
        if not data:
            self.chunks.put(b"")
        count = min(len(data), len(buffer))
        buffer[:count], self._rest = data[:count], data[count:]
        return count


def serve_plain(run: Run, connection: socket.socket) -> None:
    """On a terminal: both streams mixed, and no exit code."""
    stdin, hangup = _listen(lambda: connection.recv(_FRAME) or receive(connection, 1))
    run(Process(connection.sendall, connection.sendall, stdin, connection.sendall, hangup))


def serve_v2(run: Run, connection: socket.socket, *, pty: bool) -> None:
    sending = threading.Lock()

    def send(stream: int, data: bytes) -> None:
        with sending:
            for at in range(0, len(data), _FRAME):
                frame = data[at : at + _FRAME]
                connection.sendall(struct.pack("<BI", stream, len(frame)) + frame)

    def next_input() -> bytes:
        while True:
            stream, length = struct.unpack("<BI", receive(connection, 5))
            data = receive(connection, length)
            if stream == _CLOSE_STDIN or (stream == _STDIN and data):
                return data

    stdin, hangup = _listen(next_input)
    stdout = partial(send, _STDOUT)
    status = run(Process(stdout, stdout if pty else partial(send, _STDERR), stdin, stdout if pty else None, hangup))
    send(_EXIT, bytes([status % 256]))


def _listen(next_input: Callable[[], bytes]) -> tuple[io.BufferedIOBase, threading.Event]:
    """The client's input, and the event of its leaving."""
    stdin, hangup = _Stdin(), threading.Event()

    def pump() -> None:
        with suppress(HungUp, OSError):
            while True:
                stdin.chunks.put(next_input())
        stdin.chunks.put(b"")
        hangup.set()

    start_thread(pump)
    return io.BufferedReader(stdin), hangup
