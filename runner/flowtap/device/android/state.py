"""Setting a device's orientation, theme, network and the like: each is read back, and can be put back."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from flowtap.device.android.adb import CALL_S, TEMPORARY_FOLDER, Adb, Command, command_line
from flowtap.device.android.readers import Readers
from flowtap.device.deadlines import attempts
from flowtap.errors import DeviceError, FlowError, FlowtapError

# The commands that put everything back are noted on the device, so that the next run can do it after a kill.
_NOTE = f"{TEMPORARY_FOLDER}/flowtap-restore"
_CHANGE_S, _NETWORK_S = 5, 30
_FIRST_API = {"darkMode": 29, "network": 28, "location": 31, "language": 33}
_OVER_THE_NETWORK = re.compile(r".+:\d+|.*\._adb.*\._tcp\.?")
_PROVIDERS = ("gps", "network", "fused")
_MOCKING = ("com.android.shell", "android:mock_location")
_TEST_PROVIDERS = ("cmd", "location", "providers")
_AIRPLANE = ("cmd", "connectivity", "airplane-mode")
_ROTATION = ("accelerometer_rotation", "user_rotation")
_SYSTEM_UI = "com.android.systemui"


@dataclass(frozen=True, eq=False)
class Saved:
    app: str
    commands: list[Command]  # that put the state back
    was_online: bool


class States:
    def __init__(self, adb: Adb, readers: Readers, is_system_app: Callable[[str], bool]) -> None:
        self._adb, self._readers, self._is_system_app = adb, readers, is_system_app
        self._pending: list[Saved] = []

    def save(self, name: str, app: str, api_level: int) -> Saved:
        if api_level < _FIRST_API.get(name, 0):
            levels = f"API level {_FIRST_API[name]}, and device {self._adb.serial} has {api_level}"
            raise DeviceError(f"setting {name} takes {levels}")
        if name == "language" and not app:
            raise FlowError('language is set for one app: launch it first, or name it with "app"')
        saved = Saved(app, self._undoing(name, app), name == "network" and self._is_online())
        self._pending.append(saved)
        self._note_pending()
        return saved

    def set(self, name: str, value: str, app: str) -> None:
        is_cut = (name, value) == ("network", "off")
        if is_cut and _OVER_THE_NETWORK.fullmatch(self._adb.serial) and not self._adb.is_emulator:
            raise DeviceError(f"adb reaches {self._adb.serial} over the network that this would cut. Connect it by USB")
        output = self._adb.query(*self._setting(name, value, app))
        for _ in attempts(_NETWORK_S if name == "network" and not output.code else _CHANGE_S, self._adb.stop, 0.1):
            if (now := self._reading(name, app)) == value:
                return
            if output.code:
                break
        locked = name == "orientation" and not output.code
        why = "the app in front may allow only that" if locked else output.gist if output.text else "it gave no reason"
        raise DeviceError(f"device {self._adb.serial} did not set {name} to {value}, and still has {now}: {why}")

    def restore(self, name: str, saved: Saved) -> None:
        if is_stopped := self._adb.stop.requested:
            self._adb.ignore_stop()
        if saved not in self._pending:  # closing the driver has done it
            return
        output = self._adb.query(*saved.commands)
        if not any(self._undoing(name, saved.app) == saved.commands for _ in attempts(_CHANGE_S, self._adb.stop, 0.1)):
            raise DeviceError(output.gist if output.text else "it does not read back as it was")
        self._pending.remove(saved)
        self._note_pending()
        waits = saved.was_online and not is_stopped  # or the next flow would begin offline
        if waits and not any(self._is_online() for _ in attempts(_NETWORK_S, self._adb.stop, 0.1)):
            raise DeviceError(f"the device has not found its network again after {_NETWORK_S} s")

    def restore_all(self) -> None:
        if self._pending:
            self._pending = []
            restore_noted(self._adb)

    def _note_pending(self) -> None:
        line = command_line(*(command for saved in reversed(self._pending) for command in saved.commands))
        noting = f"{command_line(['printf', '%s', line])} > {_NOTE}" if line else f"rm -f {_NOTE}"
        self._adb.run_verbatim(noting, "noting its state", CALL_S)

    def _setting(self, name: str, value: str, app: str) -> list[Command]:
        is_on = value == "on"
        match name:
            case "orientation":
                width, height = self._readers.display.size(0)  # a tablet's own way up is landscape
                return _rotation("0", str(int((value == "landscape") != (width > height))))
            case "darkMode":
                return [["cmd", "uimode", "night", "yes" if is_on else "no"]]
            case "network":
                return _radios(airplane=not is_on, wifi=is_on)  # Wi-Fi can be set to stay on in airplane mode
            case "language":
                tags = ["--locales", value] if value else []  # with none, the app follows the system again
                return [["cmd", "locale", "set-app-locales", app, *self._adb.as_user, *tags]]
            case "fontScale":
                return [["settings", "put", "system", "font_scale", value]]
            case "location":
                commands: list[Command] = [["appops", "set", *_MOCKING, "allow"], _location_switch("true")]
                for provider in _PROVIDERS:
                    commands += [
                        [*_TEST_PROVIDERS, "add-test-provider", provider],
                        [*_TEST_PROVIDERS, "set-test-provider-enabled", provider, "true"],
                        [*_TEST_PROVIDERS, "set-test-provider-location", provider, "--location", value],
                    ]
                return commands
            case "notifications":
                return [["cmd", "statusbar", "expand-notifications" if value == "open" else "collapse"]]
        raise FlowError(f"Android has no {name} to set")

    def _reading(self, name: str, app: str) -> str:
        match name:
            case "orientation":
                return self._orientation()
            case "darkMode":
                return {"yes": "on", "no": "off"}.get(mode := self._night_mode(), mode)
            case "network":
                return "on" if self._is_online() else "off"
            case "language":
                return self._found(r"are \[(.*)\]", "cmd", "locale", "get-app-locales", app, *self._adb.as_user)
            case "fontScale":
                scale = self._stored("system", "font_scale", "1")
                return scale.rstrip("0").rstrip(".") if "." in scale else scale
            case "location":
                dump = self._adb.query(["dumpsys", "location"]).stdout
                found = re.search(r"last mock location=Location\[gps (-?\d+)[.,](\d+),(-?\d+)[.,](\d+)", dump)
                return "{}.{},{}.{}".format(*found.groups()) if found else "none"
        return "open" if self._readers.read().package == _SYSTEM_UI else "closed"

    def _undoing(self, name: str, app: str) -> list[Command]:
        """The commands that lead back to the present state."""
        match name:
            case "orientation":
                return _rotation(*(self._stored("system", key, "0") for key in _ROTATION))
            case "darkMode":
                return [["cmd", "uimode", "night", self._night_mode()]]
            case "network":
                airplane, wifi = self._stored("global", "airplane_mode_on", "0"), self._stored("global", "wifi_on", "0")
                return _radios(airplane=airplane == "1", wifi=wifi in ("1", "2"))
            case "location" if self._reading(name, app) == "none":
                mode = re.search(r"MOCK_LOCATION: (\w+)", self._adb.query(["appops", "get", *_MOCKING]).stdout)
                return [
                    *([*_TEST_PROVIDERS, "remove-test-provider", provider] for provider in _PROVIDERS),
                    _location_switch(self._found("(true|false)", "cmd", "location", "is-location-enabled")),
                    ["appops", "set", *_MOCKING, mode[1] if mode else "default"],
                ]
            case "notifications":
                return self._setting(name, "closed", app)
        return self._setting(name, self._reading(name, app), app)

    def _orientation(self) -> str:
        screen = self._readers.read()
        width, height = screen.size
        if self._is_system_app(screen.package):  # a phone's launcher stays upright, and the next app will turn
            automatic, rotation = (self._stored("system", key, "0") for key in _ROTATION)
            if automatic == "0" and rotation.isdecimal():
                width, height = self._readers.display.size(int(rotation))
        return "landscape" if width > height else "portrait"

    def _night_mode(self) -> str:
        return self._found(r"Night mode: (\w+)", "cmd", "uimode", "night")

    def _is_online(self) -> bool:
        return self._found(r"Active default network: (\w+)", "dumpsys", "connectivity") != "none"

    def _stored(self, table: str, key: str, default: str) -> str:
        value = self._found(r"\A([\w.]+)\s*\Z", "settings", "get", table, key)
        return default if value == "null" else value

    def _found(self, pattern: str, *command: str | int) -> str:
        output = self._adb.query(command)
        if not (found := re.search(pattern, output.stdout)):
            raise DeviceError(f"device {self._adb.serial} did not answer `{command_line(command)}`: {output.gist}")
        return found[1]


def restore_noted(adb: Adb) -> None:
    """Put back what a run has left changed, as one that was killed does. A device that refuses is still used."""
    with suppress(FlowtapError):
        noted = adb.query(["cat", _NOTE])
        if noted.code == 0:
            adb.run_verbatim(f"rm -f {_NOTE}; {noted.stdout}", "putting its state back", CALL_S)


def _rotation(automatic: str, turns: str) -> list[Command]:
    return [["settings", "put", "system", key, value] for key, value in zip(_ROTATION, (automatic, turns), strict=True)]


def _radios(*, airplane: bool, wifi: bool) -> list[Command]:
    return [[*_AIRPLANE, "enable" if airplane else "disable"], ["svc", "wifi", "enable" if wifi else "disable"]]


def _location_switch(value: str) -> Command:
    return ["cmd", "location", "set-location-enabled", value]
