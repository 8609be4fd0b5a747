"""Getting a device ready: booted, awake and unlocked, and leaving its settings as they were."""

import re
from collections.abc import Callable

from flowtap.device.android.adb import Adb
from flowtap.device.deadlines import attempts
from flowtap.errors import DeviceError
from flowtap.results import DeviceInfo

_BOOT_S = 180
_UNLOCK_S = 3
_USUAL_DENSITY = 420
_SCREEN_ON_MS = 30 * 60 * 1000  # a model can think for longer than a screen stays on
_UNSET, _NO_VALUE = "null", "none"  # as Android prints a setting that is not set, and as that is noted
_POLICY = ("dumpsys", "window", "policy")  # the whole dump opens with a copy of the state at the last ANR
_SERVICES = ("activity", "package", "window")
_ASLEEP = re.compile(r"mWakefulness=(Asleep|Dozing|Dreaming)")
_LOCKED = re.compile(r"m(Showing|Dreaming)Lockscreen=true|KeyguardStateMonitor\s+mIsShowing=true")


class BorrowedSetting:
    """A setting that is changed for the run. Its old value is noted on the device, to be restored even after a kill."""

    def __init__(self, adb: Adb, table: str, name: str, value: int) -> None:
        self._adb, self._value = adb, str(value)
        self._setting, self._note = (table, name), ("global", f"flowtap_{name}")
        self._original = ""

    def change(self, needs_change: Callable[[str], bool] = lambda value: True) -> None:
        """Change the setting, and note its old value. A device that refuses is still used."""
        now, noted = self._adb.query_each(["settings", "get", *self._setting], ["settings", "get", *self._note])
        value = now.text if now.text != self._value else "" if noted.text == _UNSET else noted.text
        if value and needs_change(value):
            self._original = value = _NO_VALUE if value == _UNSET else value
            self._adb.query(["settings", "put", *self._note, value], ["settings", "put", *self._setting, self._value])

    def restore(self) -> None:
        if self._original:
            put_back = (
                ["delete", *self._setting] if self._original == _NO_VALUE else ["put", *self._setting, self._original]
            )
            self._adb.query(["settings", *put_back], ["settings", "delete", *self._note])
            self._original = ""


def screen_timeout(adb: Adb) -> BorrowedSetting:
    return BorrowedSetting(adb, "system", "screen_off_timeout", _SCREEN_ON_MS)


def hidden_error_dialogs(adb: Adb) -> BorrowedSetting:
    """With it, an app that hangs is ended at once, and no dialog of its can take a tap that was meant for another."""
    return BorrowedSetting(adb, "global", "hide_error_dialogs", 1)


class Display:
    """The display's size. `wm size` gives it unrotated."""

    def __init__(self, adb: Adb, display_id: int) -> None:
        self._adb = adb
        self.id = display_id
        self._size: tuple[int, int] | None = None

    def size(self, rotation: int) -> tuple[int, int]:
        if self._size is None:
            output = self._adb.query(["wm", "size", *(["-d", str(self.id)] if self.id else [])])
            sizes = re.findall(r"size: (\d+)x(\d+)", output.stdout)  # an override comes last, and wins
            if not sizes:
                return 0, 0
            self._size = int(sizes[-1][0]), int(sizes[-1][1])
        return self._size[::-1] if rotation % 2 else self._size

    def forget_size(self) -> None:
        self._size = None


def await_boot(adb: Adb) -> None:
    for tries, _ in enumerate(attempts(_BOOT_S, adb.stop, pause_s=0.5)):
        completed, animation = adb.properties("sys.boot_completed", "init.svc.bootanim")
        # Listing the services is slow, and they can only be missing just after the boot.
        if completed == "1" and animation in ("stopped", "") and (tries == 0 or _has_services(adb)):
            return
    raise DeviceError(f"device {adb.serial} did not finish booting in {_BOOT_S} s. Restart it")


def _has_services(adb: Adb) -> bool:
    listed = adb.query(["service", "list"]).stdout.split()
    return all(f"{service}:" in listed for service in _SERVICES)


def wake(adb: Adb, timeout: BorrowedSetting) -> None:
    timeout.change(lambda value: value.isdecimal() and int(value) < _SCREEN_ON_MS)
    power, windows = adb.query_each(["dumpsys", "power"], _POLICY)
    if not (_ASLEEP.search(power.stdout) or _LOCKED.search(windows.stdout)):
        return
    adb.query(["input", "keyevent", 224], ["wm", "dismiss-keyguard"])
    for _ in attempts(_UNLOCK_S, adb.stop, pause_s=0.2):
        if not _LOCKED.search(adb.query(_POLICY).stdout):
            return
    raise DeviceError(f"device {adb.serial} is locked. Unlock it, or remove its PIN, pattern or password")


def describe(adb: Adb, display_id: int | None) -> DeviceInfo:
    model, api_level, chosen_locale, factory_locale = adb.properties(
        "ro.product.model", "ro.build.version.sdk", "persist.sys.locale", "ro.product.locale"
    )
    densities = adb.query(["wm", "density", *(["-d", str(display_id)] if display_id else [])])
    density = re.findall(r"density: ([1-9]\d*)", densities.stdout)  # an override comes last, and wins
    return DeviceInfo(
        serial=adb.serial,
        model=model,
        api_level=int(api_level) if api_level.isdecimal() else 0,
        locale=chosen_locale or factory_locale,
        density=int(density[-1]) if density else _USUAL_DENSITY,
    )
