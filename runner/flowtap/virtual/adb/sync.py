"""The `sync:` service, behind push and pull."""

import posixpath
import socket
import struct

from flowtap.virtual.adb.sockets import receive
from flowtap.virtual.android import Android
from flowtap.virtual.shell.files import File, Files

_CHUNK = 64 * 1024


def serve_sync(android: Android, connection: socket.socket) -> None:
    files = android.files
    while True:
        request, length = _header(connection)
        path = receive(connection, length).decode(errors="replace")
        match request:
            case b"STAT":
                connection.sendall(b"STAT" + _status(files.find(path)))
            case b"LIST":
                connection.sendall(_listing(files, path))
            case b"RECV":
                connection.sendall(_contents(files, path))
            case b"SEND":
                path = path.rpartition(",")[0]
                android.commands.append(f"push {path}")
                connection.sendall(_stored(files, path, _upload(connection)))
            case _:
                return


def _listing(files: Files, folder: str) -> bytes:
    names = [".", "..", *files.names_in(folder)] if files.is_folder(folder) else []
    entries = (b"DENT" + _status(files.find(f"{folder}/{name}")) + _sized(name.encode()) for name in names)
    return b"".join(entries) + b"DONE" + bytes(16)


def _contents(files: Files, path: str) -> bytes:
    try:
        data = files.read(path)
    except OSError as error:
        return b"FAIL" + _sized(f"open failed: {error.strerror}".encode())
    chunks = (b"DATA" + _sized(data[at : at + _CHUNK]) for at in range(0, len(data), _CHUNK))
    return b"".join(chunks) + b"DONE" + bytes(4)


def _upload(connection: socket.socket) -> bytes:
    chunks = []
    while (header := _header(connection))[0] == b"DATA":
        chunks.append(receive(connection, header[1]))
    return b"".join(chunks)


def _stored(files: Files, path: str, data: bytes) -> bytes:
    try:
        files.make_folder(posixpath.dirname(path), parents=True)
        files.write(path, data)
    except OSError as error:
        return b"FAIL" + _sized(f"couldn't create file: {error.strerror}".encode())
    return b"OKAY" + bytes(4)


def _header(connection: socket.socket) -> tuple[bytes, int]:
    return struct.unpack("<4sI", receive(connection, 8))


def _status(file: File | None) -> bytes:
    return struct.pack("<III", file.mode, file.size, file.modified) if file else bytes(12)


def _sized(data: bytes) -> bytes:
    return struct.pack("<I", len(data)) + data
