"""What the device's log says: crashes, hangs, and its last lines."""

import re

from flowtap.device.adb import Adb
from flowtap.device.protocol import Incident

_LOG_LINES = 200
# Both events begin with two numbers and the name of the process, as in com.example:service.
_EVENT = re.compile(r"^.*\bam_(crash|anr)\b[^\[\n]*\[-?\d+,-?\d+,([^,:\]]+).*$", re.MULTILINE)
_DIALOG = re.compile(r"Window\{\w+ u\d+ (Application (Error|Not Responding): ([\w.]+))")
_CRASH_START = re.compile(r"^.*(?:FATAL EXCEPTION|Fatal signal)", re.MULTILINE)


class Logs:
    """An event is new if it was not there last time, so nothing depends on the device's clock."""

    def __init__(self, adb: Adb) -> None:
        self._adb = adb
        self._known = {event[0] for event in self._events()}
        self._standing = self._dialogs()

    def take_incidents(self) -> list[Incident]:
        events = [event for event in self._events() if event[0] not in self._known]
        found = [*self._standing, *((event[0], event[1] == "crash", event[2]) for event in events)]
        incidents = [self._incident(*details) for details in found]
        self._standing = set()
        self._known.update(event[0] for event in events)
        return incidents

    def recent(self) -> str:
        return self._logcat("-t", str(_LOG_LINES))

    def _events(self) -> list[re.Match[str]]:
        return list(_EVENT.finditer(self._logcat("-b", "events", "-s", "am_crash", "am_anr")))

    def _dialogs(self) -> set[tuple[str, bool, str]]:
        """An earlier incident still matters while its dialog is up. Versions differ in which list has its window."""
        lists = self._adb.query_each(["dumpsys", "window", "windows"], ["dumpsys", "window", "displays"])
        titles = _DIALOG.findall("".join(output.stdout for output in lists))
        return {(title, kind == "Error", package) for title, kind, package in titles}

    def _incident(self, line: str, crashed: bool, package: str) -> Incident:
        if not crashed:
            return Incident("hang", package, f"{line}\n{self.recent()}")
        return Incident("crash", package, f"{line}\n{_last_crash(self._logcat('-b', 'crash'), package)}")

    def _logcat(self, *options: str) -> str:
        return self._adb.query(["logcat", "-d", *options]).stdout


def _last_crash(log: str, package: str) -> str:
    starts = [found.start() for found in _CRASH_START.finditer(log)]
    reports = (log[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False))
    ours = [report for report in reports if package in report]
    return "\n".join(ours[-1].splitlines()[:_LOG_LINES]) if ours else ""
