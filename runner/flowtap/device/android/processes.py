"""Which apps belong to the system, and noticing that the app in front has died without a word in the log."""

import re
from functools import cached_property

from flowtap.device.android.adb import Adb
from flowtap.driver import Incident

_PLATFORM = re.compile(r"android|system|com\.(google\.)?android\.(systemui|permissioncontroller)")
_HOME = ("-a", "android.intent.action.MAIN", "-c", "android.intent.category.HOME")
_COMPONENT = re.compile(r"^\s*([\w.]+)/\S+\s*$", re.MULTILINE)


class Processes:
    def __init__(self, adb: Adb) -> None:
        self._adb = adb
        self._launched: set[str] = set()
        self._followed: tuple[str, set[str]] | None = None  # the app in front, and its process ids

    @cached_property
    def system_apps(self) -> set[str]:
        """The launcher and the keyboard, as the device names them."""
        home = ["cmd", "package", "resolve-activity", "--brief", *self._adb.as_user, *_HOME]
        return set(
            _COMPONENT.findall(self._adb.query(home, ["settings", "get", "secure", "default_input_method"]).stdout)
        )

    def is_system_app(self, package: str) -> bool:
        return package not in self._launched and (bool(_PLATFORM.fullmatch(package)) or package in self.system_apps)

    def note_launch(self, package: str) -> None:
        """An app that a flow launches is under test, even if it is a launcher or a keyboard."""
        self._launched.add(package)

    def follow(self, package: str) -> None:
        if self._followed is None or self._followed[0] != package:
            self._followed = (package, self._ids(package)) if package and not self.is_system_app(package) else None

    def forget(self) -> None:
        """Stop following the app. Call it before an action that may rightly end it."""
        self._followed = None

    def death(self, in_front: str, *, is_logged: bool) -> Incident | None:
        """The crash of the followed app, if it has died. Where crashes are logged, the app in front is not checked."""
        if self._followed is None or (is_logged and self._followed[0] == in_front):
            return None
        package, ids = self._followed
        has_died = bool(ids) and ids.isdisjoint(self._ids(package))
        if has_died or package != in_front:  # in the background, Android may end it at any time
            self.forget()
        return Incident("crash", package, f"the process of {package} has died") if has_died else None

    def _ids(self, package: str) -> set[str]:
        return set(filter(str.isdecimal, self._adb.query(["pidof", package]).stdout.split()))
