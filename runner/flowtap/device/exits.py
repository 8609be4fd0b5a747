"""Noticing that an app has crashed, on a device that gives no crash log: its process is gone, and we did not end it."""

import threading
from collections.abc import Callable

from flowtap.driver import Incident


class ExitWatch:
    """Watches only the app that was last in front, since a system may end the others whenever it likes."""

    def __init__(self, is_running: Callable[[str], bool], log: str) -> None:
        self._is_running, self._log = is_running, log
        self._app = ""
        self._incidents: list[Incident] = []
        self._lock = threading.RLock()

    def saw(self, app: str) -> None:
        """Note the app in front. One that was just stopped may still be on the screen."""
        with self._lock:
            if app != self._app and self._is_running(app):
                self.expect(app)

    def expect(self, app: str) -> None:
        """Watch this app from now on, or with an empty name none, as before a step that may end it."""
        with self._lock:
            self.check()
            self._app = app

    def excuse(self, app: str) -> None:
        with self._lock:
            if app == self._app:
                self.expect("")

    def check(self) -> None:
        with self._lock:
            if self._app and not self._is_running(self._app):
                self._incidents.append(Incident("crash", self._app, self._log))
                self._app = ""

    def take_incidents(self) -> list[Incident]:
        with self._lock:
            self.check()
            taken, self._incidents = self._incidents, []
            return taken
