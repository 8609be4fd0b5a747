"""The system between adb and the apps: its settings, files and log, and the state of its link."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from flowtap.virtual.faults import Fault, Faults
from flowtap.virtual.latencies import Latencies
from flowtap.virtual.log import Log
from flowtap.virtual.phone import Phone
from flowtap.virtual.shell.files import Files

if TYPE_CHECKING:
    from flowtap.virtual.adb.sockets import Service
    from flowtap.virtual.automation.jar import Jar

Link = Literal["device", "offline", "unauthorized", "gone"]

LAUNCHER = "com.android.launcher3"
PORTAL = "com.mobilerun.portal"
PORTAL_SERVICE = f"{PORTAL}/.service.MobilerunAccessibilityService"
LEAK_VIEWER = "leakcanary.internal.activity.LeakLauncherActivity"
KEYBOARD = "com.android.inputmethod.latin/.LatinIME"

_RELEASES = {30: "11", 35: "15"}
_LINK_FAULTS: dict[Fault, Link] = {Fault.GONE: "gone", Fault.OFFLINE: "offline", Fault.UNAUTHORIZED: "unauthorized"}
_KEPT_COMMANDS = 2000


class Android:
    def __init__(self, serial: str, api: int, phone: Phone, latencies: Latencies, faults: Faults, portal: bool) -> None:
        if api not in _RELEASES:
            raise ValueError(f"a virtual device has API level 30 or 35, not {api}")
        self.serial = serial
        self.api = api
        self.phone = phone
        self.latencies = latencies
        self.faults = faults
        self.has_portal = portal
        self.files = Files()
        self.commands: deque[str] = deque(maxlen=_KEPT_COMMANDS)
        self.properties = _properties(serial, api)
        self.log = Log(phone, self.properties)
        self.settings = _settings(portal)
        self.user = 0  # the one in front, who has the apps
        self.displays = {0}
        self.app_display = 0  # the display that the last app was started on
        self.portal_overlay = True
        self.booted = True
        self.mock_location = "default"  # whether the shell may
        self.ports: dict[str, Service] = {}
        self.jar: Jar | None = None
        self.on_link_lost: list[Callable[[], None]] = []
        self._automation = threading.Lock()
        faults.on_order = self._obey_order

    @property
    def link(self) -> Link:
        return next((link for fault, link in _LINK_FAULTS.items() if self.faults.is_due(fault)), "device")

    def take_request(self, *, announce: bool = True) -> Link:
        """Give each fault of the link and the system its chance. A lost link ends every open stream."""
        struck = [link for fault, link in _LINK_FAULTS.items() if self.faults.strikes(fault)]
        if struck:
            if announce:
                self._lose_link()
            return struck[0]
        self.booted = not self.faults.strikes(Fault.BOOTING)
        self._disturb(Fault.ASLEEP, Fault.OTHER_APP_ANR)
        return "device"

    @property
    def packages(self) -> list[str]:
        """Those with no screen of their own too."""
        return ["android", "com.android.systemui", *self.phone.packages, *([PORTAL] if self.has_portal else [])]

    def launchers(self, package: str) -> list[str]:
        """An app's launcher activities."""
        if package not in self.phone.packages:
            return []
        app = self.phone.app(package)
        leak_viewer = [LEAK_VIEWER] if self.faults.is_due(Fault.SEVERAL_LAUNCHERS) else []
        return [*leak_viewer, app.activity, *app.other_launchers]

    def claim_automation(self) -> bool:
        """Android admits one UiAutomation client at a time."""
        return not self.faults.strikes(Fault.LOCK_HELD) and self._automation.acquire(blocking=False)

    def release_automation(self) -> None:
        self._automation.release()

    @property
    def automation_is_held(self) -> bool:
        return self._automation.locked() or self.faults.is_due(Fault.LOCK_HELD)

    def _obey_order(self) -> None:
        if self.link != "device":
            self._lose_link()
        self._disturb(*(fault for fault in (Fault.ASLEEP, Fault.OTHER_APP_ANR) if self.faults.is_due(fault)))

    def _disturb(self, *faults: Fault) -> None:
        if Fault.ASLEEP in faults and self.faults.strikes(Fault.ASLEEP):
            self.phone.awake, self.phone.locked = False, True
        hangs = Fault.OTHER_APP_ANR in faults and self.faults.strikes(Fault.OTHER_APP_ANR)
        if hangs and self.phone.active_window().title != f"Application Not Responding: {LAUNCHER}":
            self.phone.hang(LAUNCHER, dialog=False)

    def _lose_link(self) -> None:
        for cut in self.on_link_lost:
            cut()


def _properties(serial: str, api: int) -> dict[str, str]:
    return {
        "init.svc.bootanim": "stopped",
        "ro.build.version.release": _RELEASES[api],
        "ro.build.version.sdk": str(api),
        "ro.product.brand": "flowtap",
        "ro.product.cpu.abi": "x86_64",
        "ro.product.device": "virtual",
        "ro.product.locale": "en-US",
        "ro.product.manufacturer": "flowtap",
        "ro.product.model": "Virtual phone",
        "ro.product.name": "virtual_phone",
        "ro.serialno": serial,
        "sys.boot_completed": "1",
    }


def _settings(portal: bool) -> dict[str, dict[str, str]]:
    return {
        # Like a new phone, it has no animator_duration_scale until someone writes one.
        "global": {"window_animation_scale": "1.0", "transition_animation_scale": "1.0"}
        | {"airplane_mode_on": "0", "wifi_on": "1"},
        "system": {"accelerometer_rotation": "0", "user_rotation": "0", "screen_off_timeout": "30000"},
        "secure": {"default_input_method": KEYBOARD}
        | ({"enabled_accessibility_services": PORTAL_SERVICE} if portal else {}),
    }
