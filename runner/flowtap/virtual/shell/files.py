"""The device's files, as the `shell` user sees them."""

import errno
import os
import posixpath
import stat
import threading
import time
from dataclasses import dataclass, field

_WRITABLE = ("/data/local/tmp", "/sdcard")
_READ_ONLY = ("/", "/data", "/data/local", "/dev", "/system", "/system/bin")
_SHARED_STORAGE = "/storage/emulated/0"


@dataclass(frozen=True)
class File:
    data: bytes | None = None  # None for a folder
    modified: int = field(default_factory=lambda: int(time.time()))

    @property
    def mode(self) -> int:
        return stat.S_IFDIR | 0o771 if self.data is None else stat.S_IFREG | 0o666

    @property
    def size(self) -> int:
        return 4096 if self.data is None else len(self.data)


class Files:
    """Failures are the OSErrors that Linux would give."""

    def __init__(self) -> None:
        self._files = {path: File() for path in (*_READ_ONLY, *_WRITABLE, "/sdcard/Download")}
        self._files["/dev/null"] = File(b"")
        self._lock = threading.RLock()

    def find(self, path: str) -> File | None:
        return self._files.get(_canonical(path)) if path else None

    def is_folder(self, path: str) -> bool:
        file = self.find(path)
        return file is not None and file.data is None

    def read(self, path: str) -> bytes:
        data = self._existing(path).data
        if data is None:
            raise _error(errno.EISDIR)
        return data

    def names_in(self, folder: str) -> list[str]:
        with self._lock:
            if self._existing(folder).data is not None:
                raise _error(errno.ENOTDIR)
            parts = map(posixpath.split, self._files)
            return sorted(name for parent, name in parts if name and parent == _canonical(folder))

    def write(self, path: str, data: bytes, *, append: bool = False) -> None:
        if _canonical(path) == "/dev/null":
            return
        with self._lock:
            if self.is_folder(path):
                raise _error(errno.EISDIR)
            before = self.read(path) if append and self.find(path) else b""
            self._files[self._changeable(path)] = File(before + data)

    def make_folder(self, path: str, *, parents: bool = False) -> None:
        with self._lock:
            if parents and self.is_folder(path):
                return
            if self.find(path):
                raise _error(errno.EEXIST)
            if parents:
                self.make_folder(posixpath.dirname(_canonical(path)), parents=True)
            self._files[self._changeable(path)] = File()

    def remove(self, path: str, *, recursive: bool = False) -> None:
        with self._lock:
            if self._existing(path).data is None and not recursive:
                raise _error(errno.EISDIR)
            path = self._changeable(path)
            for doomed in [known for known in self._files if known == path or known.startswith(f"{path}/")]:
                del self._files[doomed]

    def _existing(self, path: str) -> File:
        file = self.find(path)
        if file is None:
            raise _error(errno.ENOENT)
        return file

    def _changeable(self, path: str) -> str:
        path = _canonical(path)
        if not self.is_folder(posixpath.dirname(path)):
            raise _error(errno.ENOENT)
        if not path.startswith(tuple(f"{folder}/" for folder in _WRITABLE)):
            raise _error(errno.EACCES if path.startswith("/data/") else errno.EROFS)
        return path


def _canonical(path: str) -> str:
    """An adb shell starts in `/`, and this one never leaves it."""
    path = posixpath.normpath("/" + path.lstrip("/"))
    return "/sdcard" + path.removeprefix(_SHARED_STORAGE) if path.startswith(_SHARED_STORAGE) else path


def _error(code: int) -> OSError:
    return OSError(code, os.strerror(code))
