"""logcat, with its buffers, times and tag filters."""

import getopt
import re

from flowtap.virtual.android import Android
from flowtap.virtual.log import LogLine
from flowtap.virtual.shell.process import Process

_PRIORITIES = "VDIWEFS"
_DEFAULT_BUFFERS = ["main", "system", "crash"]
_FOLLOW_INTERVAL_S = 0.05
_FORMATS = {
    "threadtime": "{0.stamp} {0.pid:5} {0.pid:5} {0.priority} {0.tag:8}: {0.message}",
    "epoch": "{0.time:19.3f} {0.pid:5} {0.pid:5} {0.priority} {0.tag:8}: {0.message}",
    "time": "{0.stamp} {0.priority}/{0.tag:8}({0.pid:5}): {0.message}",
    "brief": "{0.priority}/{0.tag:8}({0.pid:5}): {0.message}",
    "tag": "{0.priority}/{0.tag:8}: {0.message}",
    "raw": "{0.message}",
}


def logcat(android: Android, process: Process) -> int:
    try:
        pairs, filters = getopt.gnu_getopt(list(process.args), "b:cdst:T:v:", ["pid="])
    except getopt.GetoptError as error:
        return process.fail(f"logcat: Unknown option '{error.opt}'.")
    options = dict(pairs)
    buffers = [name for flag, names in pairs if flag == "-b" for name in names.split(",")] or _DEFAULT_BUFFERS
    form = _FORMATS.get(options.get("-v", "threadtime"))
    since = options.get("-t") or options.get("-T") or "0.0"
    if form is None:
        return process.fail(f"logcat: Invalid parameter '{options['-v']}' to -v.")
    if not re.fullmatch(r"\d+|\d+\.\d+|\d\d-\d\d \d\d:\d\d:\d\d\.\d+", since):
        return process.fail(f"logcat: -T '{since}' not in time format.")
    if "-c" in options:
        android.log.clear()
        return 0
    floors = {"*": "S" if "-s" in options else "V"} | {
        spec.partition(":")[0]: spec.partition(":")[2] for spec in filters
    }

    def buffered() -> list[LogLine]:
        lines = [line for line in android.log.lines() if line.buffer in buffers or "all" in buffers]
        return [line for line in lines if options.get("--pid") in (None, str(line.pid))]

    def show(lines: list[LogLine]) -> None:
        shown = [line for line in lines if _rank(line.priority) >= _rank(floors.get(line.tag, floors["*"]))]
        process.print(*map(form.format, shown))

    seen = buffered()
    process.print(*dict.fromkeys(f"--------- beginning of {line.buffer}" for line in _since(seen, since)))
    show(_since(seen, since))
    while "-d" not in options and "-t" not in options:
        process.pause(_FOLLOW_INTERVAL_S)
        old, seen = set(seen), buffered()
        show([line for line in seen if line not in old])
    return 0


def _rank(priority: str) -> int:
    return _PRIORITIES.find(priority.upper())


def _since(lines: list[LogLine], since: str) -> list[LogLine]:
    """A bare number counts lines: only with a fraction is it a time."""
    if since.isdecimal():
        return lines[-int(since) :]
    if " " in since:
        return [line for line in lines if line.stamp >= since[: len(line.stamp)]]
    return [line for line in lines if line.time >= float(since)]
