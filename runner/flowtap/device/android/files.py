"""Putting a file on a device where its pickers and gallery will find it."""

import mimetypes
import posixpath
from pathlib import Path
from urllib.parse import quote

from flowtap.device.android.adb import Adb
from flowtap.errors import DeviceError, FlowError

_FOLDERS = {"image": "Pictures", "video": "Movies", "audio": "Music"}
_SCAN = ("am", "broadcast", "-a", "android.intent.action.MEDIA_SCANNER_SCAN_FILE", "-d")


def push_file(adb: Adb, file: Path, to: str) -> str:
    kind = (mimetypes.guess_type(file.name)[0] or "").partition("/")[0]
    to = to or f"/sdcard/{_FOLDERS.get(kind, 'Download')}/"
    if not to.startswith("/"):
        raise FlowError(f"{to} is not a whole path on the device, such as /sdcard/Documents/")
    is_folder = to.endswith("/") or adb.query(["test", "-d", to]).code == 0
    path = posixpath.join(to, file.name) if is_folder else to
    made = adb.query(["mkdir", "-p", posixpath.dirname(path)], ["touch", path])
    if made.code:
        raise FlowError(f"cannot write {path} on the device: {made.gist}")
    adb.push(file, path)
    if adb.query(["wc", "-c", path]).stdout.split()[:1] != [str(file.stat().st_size)]:
        raise DeviceError(f"{path} did not arrive whole. Check the device's storage")
    adb.query([*_SCAN, f"file://{quote(path)}"])
    return path
