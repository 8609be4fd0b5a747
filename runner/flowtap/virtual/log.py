"""The ring buffers behind logcat."""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, takewhile

from flowtap.virtual.java import JavaException
from flowtap.virtual.phone import Incident, Phone

SYSTEM_PID = 512
_APP_FLAGS = 952745542
_KEPT_LINES = 1000


@dataclass(frozen=True, eq=False)
class LogLine:
    time: float
    buffer: str
    priority: str
    tag: str
    pid: int
    message: str

    @property
    def stamp(self) -> str:
        return f"{time.strftime('%m-%d %H:%M:%S', time.gmtime(self.time))}.{int(self.time % 1 * 1000):03d}"


class Log:
    def __init__(self, phone: Phone, properties: Mapping[str, str]) -> None:
        self._phone = phone
        self._properties = properties
        self._buffers: defaultdict[str, deque[LogLine]] = defaultdict(lambda: deque(maxlen=_KEPT_LINES))
        self._last_incident: Incident | None = None
        self._lock = threading.RLock()
        self.write("I", "boot_progress_enable_screen", SYSTEM_PID, "9000", "events")

    def write(self, priority: str, tag: str, pid: int, text: str, buffer: str = "main", at: float = 0.0) -> None:
        if self._properties.get(f"log.tag.{tag}") == "S":
            return
        at = at or self._phone.time()
        with self._lock:
            self._buffers[buffer].extend(
                LogLine(at, buffer, priority, tag, pid, message) for message in text.splitlines()
            )

    def lines(self) -> list[LogLine]:
        with self._lock:
            newest_first = reversed(list(self._phone.incidents))
            for incident in reversed(list(takewhile(lambda each: each is not self._last_incident, newest_first))):
                self._report(incident)
                self._last_incident = incident
            return sorted(chain(*self._buffers.values()), key=lambda line: line.time)

    def clear(self) -> None:
        with self._lock:
            self.lines()
            self._buffers.clear()

    def _report(self, incident: Incident) -> None:
        kind, package, pid, at, detail, _ = incident
        if kind == "crash":
            heading = f"FATAL EXCEPTION: main\nProcess: {package}, PID: {pid}"
            self.write("E", "AndroidRuntime", pid, f"{heading}\n{JavaException(detail).trace}", "crash", at)
            tag, event = "am_crash", f"[{pid},0,{package},{_APP_FLAGS},{detail.replace(': ', ',', 1)},Binder.java,1154]"
        else:
            self.write(
                "E", "ActivityManager", SYSTEM_PID, f"ANR in {package}\nPID: {pid}\nReason: {detail}", "system", at
            )
            tag, event = "am_anr", f"[0,{pid},{package},{_APP_FLAGS},{detail}]"
        self.write("I", tag, SYSTEM_PID, event, "events", at)
