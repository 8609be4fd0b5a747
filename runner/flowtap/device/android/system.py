"""Getting a device ready: booted, awake and unlocked, and leaving its settings as they were."""

import re

from flowtap.device.android.adb import Adb
from flowtap.device.deadlines import attempts
from flowtap.errors import DeviceError
from flowtap.results import DeviceInfo

_BOOT_S = 180
_UNLOCK_S = 3
_USUAL_DENSITY = 420
_SCREEN_ON_MS = 30 * 60 * 1000  # a model can think for longer than a screen stays on
_SERVICES = ("activity", "package", "window")
_ASLEEP = re.compile(r"mWakefulness=(Asleep|Dozing|Dreaming)")
_LOCKED = re.compile(r"m(Showing|Dreaming)Lockscreen=true|KeyguardStateMonitor\s+mIsShowing=true")


class ChangedSettings:
    def __init__(self, adb: Adb) -> None:
        self._adb = adb
        self._originals: dict[tuple[str, str], str] = {}

    def remember(self, table: str, name: str) -> None:
        output = self._adb.query(["settings", "get", table, name])
        if not (output.code or output.stderr):
            self._originals.setdefault((table, name), output.text)

    def raise_to(self, table: str, name: str, least: int) -> None:
        """Raise a setting to at least this value. A device that refuses is still used."""
        self.remember(table, name)
        value = self._originals.get((table, name), "")
        if value.isdecimal() and int(value) < least:
            self._adb.query(["settings", "put", table, name, least])
        else:
            self._originals.pop((table, name), None)

    def restore(self, table: str, name: str) -> None:
        value = self._originals.get((table, name))
        if value == "null":
            self._adb.query(["settings", "delete", table, name])
        elif value is not None:
            self._adb.query(["settings", "put", table, name, value])
        self._originals.pop((table, name), None)

    def restore_all(self) -> None:
        for table, name in list(self._originals):
            self.restore(table, name)


def await_boot(adb: Adb) -> None:
    for tries, _ in enumerate(attempts(_BOOT_S, adb.stop, pause_s=0.5)):
        completed, animation = adb.query_each(["getprop", "sys.boot_completed"], ["getprop", "init.svc.bootanim"])
        # Listing the services is slow, and they can only be missing just after the boot.
        if completed.text == "1" and animation.text in ("stopped", "") and (tries == 0 or _has_services(adb)):
            return
    raise DeviceError(f"device {adb.serial} did not finish booting in {_BOOT_S} s. Restart it")


def _has_services(adb: Adb) -> bool:
    listed = adb.query(["service", "list"]).stdout.split()
    return all(f"{service}:" in listed for service in _SERVICES)


def wake(adb: Adb, changed: ChangedSettings) -> None:
    changed.raise_to("system", "screen_off_timeout", _SCREEN_ON_MS)
    power, windows = adb.query_each(["dumpsys", "power"], ["dumpsys", "window"])
    if not (_ASLEEP.search(power.stdout) or _LOCKED.search(windows.stdout)):
        return
    adb.query(["input", "keyevent", 224], ["wm", "dismiss-keyguard"])
    for _ in attempts(_UNLOCK_S, adb.stop, pause_s=0.2):
        if not _LOCKED.search(adb.query(["dumpsys", "window"]).stdout):
            return
    raise DeviceError(f"device {adb.serial} is locked. Unlock it, or remove its PIN, pattern or password")


def describe(adb: Adb, display_id: int | None) -> DeviceInfo:
    model, api_level, chosen_locale, factory_locale, densities = adb.query_each(
        ["getprop", "ro.product.model"],
        ["getprop", "ro.build.version.sdk"],
        ["getprop", "persist.sys.locale"],
        ["getprop", "ro.product.locale"],
        ["wm", "density", *(["-d", str(display_id)] if display_id else [])],
    )
    density = re.findall(r"density: ([1-9]\d*)", densities.stdout)  # an override comes last, and wins
    return DeviceInfo(
        serial=adb.serial,
        model=model.text,
        api_level=int(api_level.text) if api_level.text.isdecimal() else 0,
        locale=chosen_locale.text or factory_locale.text,
        density=int(density[-1]) if density else _USUAL_DENSITY,
    )
