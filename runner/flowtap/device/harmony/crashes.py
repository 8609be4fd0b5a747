"""Crashes and hangs: new files among the device's fault logs, or where those are closed to us, a process that ended."""

import re

from flowtap.device.exits import ExitWatch
from flowtap.device.harmony.hdc import Hdc, command_line
from flowtap.driver import Incident

_FOLDER = "/data/log/faultlog/faultlogger"
_FAULT = re.compile(r"(jscrash|cppcrash|appfreeze)-(\S+?)-\d+-\d+\S*")
_LOG_LINES = 60


class Crashes(ExitWatch):
    def __init__(self, hdc: Hdc) -> None:
        super().__init__(self.is_running, f"Its process has ended, and no step ended it. {_FOLDER} cannot be read.")
        self._hdc = hdc
        listing = hdc.query(f"ls {_FOLDER}")
        self.has_logs = listing.code == 0
        self._known = {found[0] for found in _FAULT.finditer(listing.text)}
        self._pending: list[Incident] = []

    def is_running(self, bundle: str) -> bool:
        return self._hdc.query(command_line("pidof", bundle)).text.strip()[:1].isdecimal()

    def saw(self, app: str) -> None:
        if not self.has_logs:
            super().saw(app)

    def has_incident(self, bundle: str) -> bool:
        self._pending = self.take_incidents()
        return any(incident.package == bundle for incident in self._pending)

    def take_incidents(self) -> list[Incident]:
        taken, self._pending = [*self._pending, *super().take_incidents()], []
        for found in _FAULT.finditer(self._hdc.query(f"ls {_FOLDER}").text if self.has_logs else ""):
            if found[0] not in self._known:
                self._known.add(found[0])
                log = self._hdc.query(command_line("head", "-n", _LOG_LINES, f"{_FOLDER}/{found[0]}")).text
                taken.append(Incident("hang" if found[1] == "appfreeze" else "crash", found[2], log or found[0]))
        return taken
