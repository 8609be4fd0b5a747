"""What the device's log says: crashes, hangs, and its last lines."""

import re
from collections import Counter
from typing import Literal

from flowtap.device.android.adb import Adb
from flowtap.driver import Incident
from flowtap.screen import Screen

_LOG_LINES = 200
_READ_LINES = 2000
# Both events begin with two numbers and the name of the process, as in com.example:service.
_EVENT = re.compile(r"^.*\bam_(crash|anr)\b[^\[\n]*\[-?\d+,-?\d+,([^,:\]]+).*$", re.MULTILINE)
_CRASHED = re.compile(r"^.*(?:Process: |>>> )([\w.]+)\S*(?:, PID| <<<).*$", re.MULTILINE)
_DIALOG = re.compile(r"Window\{\w+ u\d+ (Application (Error|Not Responding): ([\w.]+))")
_CRASH_START = re.compile(r"^.*(?:FATAL EXCEPTION|Fatal signal)", re.MULTILINE)
# adbd and the jar log every request, with the text that is typed, and drown out the app.
_REQUEST_TAGS = ("adbd", "uidumper", "UIAutomatorStub", "UiObject", "UiObject2", "UiDevice")
_OUR_OWN = re.compile(rf" [VDIWE][ /]({'|'.join(_REQUEST_TAGS)}|AccessibilityNodeInfo\w+) *[:(]")

_Trouble = tuple[Literal["crash", "hang"], str]  # with the package


class RequestLog:
    """Keeps typed text and links, which may hold secrets, out of the device's own log."""

    def __init__(self, adb: Adb) -> None:
        self._adb = adb
        self._levels: dict[str, str] = {}

    def silence(self) -> None:
        names = [f"log.tag.{tag}" for tag in _REQUEST_TAGS]
        self._levels = dict(zip(names, self._adb.properties(*names), strict=True))
        self._adb.query(*(["setprop", name, "S"] for name in names))

    def restore(self) -> None:
        if levels := self._levels:
            self._levels = {}
            self._adb.query(*(["setprop", name, level] for name, level in levels.items()))


class Logs:
    """Finds new incidents by comparing log lines, so that nothing depends on the device's clock."""

    def __init__(self, adb: Adb) -> None:
        self._adb = adb
        self._has_events = any(
            not line.startswith("-") for line in self._logcat("-b", "events", "-t", "1").splitlines()
        )
        self._known: Counter[tuple[_Trouble, str]] = Counter()
        self._newly_logged()
        self._standing = self._dialogs()  # an earlier incident still matters while its dialog is up
        self._on_screen: dict[_Trouble, str] = {}
        self._dialog_due: set[_Trouble] = set()

    @property
    def tells_crashes(self) -> bool:
        return self._has_events

    def take_incidents(self, screen: Screen | None) -> list[Incident]:
        """New crashes and hangs, from the log and from the window titles of any error dialogs on screen."""
        found = self._newly_logged()
        self._dialog_due |= found.keys()
        dialogs = self._standing or (self._dialogs() if screen and _shows_error(screen) else {})
        known = self._dialog_due | self._on_screen.keys()
        found |= {trouble: title for trouble, title in dialogs.items() if trouble not in known}
        self._dialog_due -= dialogs.keys()
        self._standing, self._on_screen = {}, dialogs
        return [Incident(kind, name, f"{line}\n{self._log_of(kind, name)}") for (kind, name), line in found.items()]

    def has_incident(self, package: str) -> bool:
        """Whether this app has a crash or hang that `take_incidents` has yet to give."""
        return any(name == package for (_, name), _ in self._logged() - self._known)

    def recent(self) -> str:
        lines = self._logcat("-t", str(_READ_LINES)).splitlines(keepends=True)
        return "".join([line for line in lines if not _OUR_OWN.search(line)][-_LOG_LINES:])

    def _newly_logged(self) -> dict[_Trouble, str]:
        logged = self._logged()
        new = logged - self._known
        self._known |= logged
        return dict(new.keys())

    def _logged(self) -> Counter[tuple[_Trouble, str]]:
        events = _EVENT.finditer(self._logcat("-b", "events", "-s", "am_crash", "am_anr"))
        logged: Counter[tuple[_Trouble, str]] = Counter(
            (("crash" if event[1] == "crash" else "hang", event[2]), event[0]) for event in events
        )
        self._has_events |= bool(logged)
        if not self._has_events:
            logged.update((("crash", crash[1]), crash[0]) for crash in _CRASHED.finditer(self._logcat("-b", "crash")))
        return logged

    def _dialogs(self) -> dict[_Trouble, str]:
        """The error dialogs that are up. Versions of Android list their windows in different places."""
        lists = self._adb.query_each(["dumpsys", "window", "windows"], ["dumpsys", "window", "displays"])
        titles = _DIALOG.findall("".join(output.stdout for output in lists))
        return {("crash" if kind == "Error" else "hang", package): title for title, kind, package in titles}

    def _log_of(self, kind: str, package: str) -> str:
        return _last_crash(self._logcat("-b", "crash"), package) if kind == "crash" else self.recent()

    def _logcat(self, *options: str) -> str:
        return self._adb.query(["logcat", "-d", *options]).stdout


def _shows_error(screen: Screen) -> bool:
    return any(element.id.startswith("aerr_") for element in screen.elements)


def _last_crash(log: str, package: str) -> str:
    starts = [found.start() for found in _CRASH_START.finditer(log)]
    reports = (log[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False))
    ours = [report for report in reports if package in report]
    return "\n".join(ours[-1].splitlines()[:_LOG_LINES]) if ours else ""
