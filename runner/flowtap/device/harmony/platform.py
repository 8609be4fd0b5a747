"""HarmonyOS's options, steps and keys, and connecting to its devices."""

import string
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, ClassVar

from flowtap.actions import KEYS, Action, LongPress, Pinch, PushFile, SetDevice
from flowtap.device.platform import BROWSER_OPTIONS, Platform, phone_refusals
from flowtap.driver import Driver
from flowtap.settings import DeviceSettings
from flowtap.stop import Stop

if TYPE_CHECKING:
    from flowtap.device.doctor import DeviceDoctor

_USUAL_HOLD_MS = 2000  # of a long press that gives no duration


@dataclass(frozen=True)
class HarmonySettings(DeviceSettings):
    platform: str = "harmony"
    hdc_path: str | None = None
    type_delay_ms: int = 0
    app_names: Mapping[str, str] = field(default_factory=dict)


class Harmony(Platform[HarmonySettings]):
    name = "HarmonyOS"
    section = "harmony"
    settings = HarmonySettings
    options: ClassVar = {
        "serial": "deviceId",
        "hdc_path": "hdcPath",
        "hide_keyboard": "autoDismissKeyboard",
        "type_delay_ms": "keyboardTypeDelay",
        "app_names": "appNameMapping",
    }
    recording_prefix = "harmony:"
    keys: ClassVar = (*(key for key in KEYS if key not in ("menu", "search")), *string.digits)
    own_steps: ClassVar = ("runHdcShell", "RunHdcShell")
    button_steps: ClassVar = {
        "HarmonyBackButton": "back",
        "HarmonyHomeButton": "home",
        "HarmonyRecentAppsButton": "recents",
    }
    refused_steps: ClassVar = phone_refusals(name)
    refused_options: ClassVar = BROWSER_OPTIONS

    def objection(self, action: Action) -> str:
        if isinstance(action, SetDevice):
            return f"cannot set {action.states[0][0]} on HarmonyOS, since hdc has no command for it"
        if isinstance(action, PushFile):
            return "cannot run on HarmonyOS, whose apps do not see the files that hdc sends"
        if isinstance(action, Pinch):
            return "needs two fingers, and hdc gives HarmonyOS only one"
        if isinstance(action, LongPress) and action.duration_ms > _USUAL_HOLD_MS:
            return "cannot hold this long on HarmonyOS, where a long press always lasts 1500 ms"
        return ""

    def permission(self, name: str) -> str:
        return name if "." in name or "$" in name else f"ohos.permission.{name.upper()}"

    def attached(self, settings: HarmonySettings) -> list[str]:
        from flowtap.device.harmony.hdc import Hdc

        return sorted(key for key, state in Hdc(settings.hdc_path, Stop()).targets().items() if state == "Connected")

    def resolve(self, settings: HarmonySettings, stop: Stop) -> HarmonySettings:
        from flowtap.device.harmony.hdc import Hdc

        return replace(settings, serial=settings.serial or Hdc(settings.hdc_path, stop).choose(None))

    def connect(self, settings: HarmonySettings, stop: Stop) -> Driver:
        from flowtap.device.harmony.driver import HarmonyDriver

        return HarmonyDriver(settings, stop)

    def doctor(self, settings: HarmonySettings, stop: Stop) -> "DeviceDoctor":
        from flowtap.device.harmony.doctor import HarmonyDoctor

        return HarmonyDoctor(settings, stop)
