"""Android's options and steps, and connecting to its devices."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, ClassVar, Literal

from flowtap.device.platform import BROWSER_OPTIONS, Platform, phone_refusals
from flowtap.driver import Driver
from flowtap.settings import DeviceSettings
from flowtap.stop import Stop

if TYPE_CHECKING:
    from flowtap.device.doctor import DeviceDoctor


@dataclass(frozen=True)
class AndroidSettings(DeviceSettings):
    platform: str = "android"
    adb_path: str | None = None
    reader: Literal["auto", "jar", "dump", "portal"] = "auto"
    display_id: int | None = None
    keyboard_keys: Literal["esc-first", "back-first"] = "esc-first"
    type_delay_ms: int = 0
    app_names: Mapping[str, str] = field(default_factory=dict)
    allow_shell: bool = True


class Android(Platform[AndroidSettings]):
    name = "Android"
    section = "android"
    settings = AndroidSettings
    options: ClassVar = {
        "serial": "deviceId",
        "host": "remoteAdbHost",
        "port": "remoteAdbPort",
        "adb_path": "androidAdbPath",
        "reader": "reader",
        "display_id": "displayId",
        "hide_keyboard": "autoDismissKeyboard",
        "keyboard_keys": "keyboardDismissStrategy",
        "type_delay_ms": "keyboardTypeDelay",
        "app_names": "appNameMapping",
        "allow_shell": "exposeRunAdbShellAction",
    }
    environment: ClassVar = {
        "ANDROID_SERIAL": "deviceId",
        "MIDSCENE_ADB_PATH": "androidAdbPath",
        "MIDSCENE_ADB_REMOTE_HOST": "remoteAdbHost",
        "MIDSCENE_ADB_REMOTE_PORT": "remoteAdbPort",
    }
    button_steps: ClassVar = {
        "AndroidBackButton": "back",
        "AndroidHomeButton": "home",
        "AndroidRecentAppsButton": "recents",
    }
    own_steps: ClassVar = ("runAdbShell", "RunAdbShell")
    refused_steps: ClassVar = phone_refusals(name, "AndroidBackButton", "AndroidHomeButton")
    refused_options: ClassVar = BROWSER_OPTIONS

    def attached(self, settings: AndroidSettings) -> list[str]:
        from flowtap.device.android.adb import AdbServer

        return sorted(serial for serial, state in AdbServer(settings, Stop()).start().items() if state == "device")

    def resolve(self, settings: AndroidSettings, stop: Stop) -> AndroidSettings:
        from flowtap.device.android.adb import AdbServer

        server = AdbServer(settings, stop)
        return replace(settings, serial=settings.serial or server.choose(None), host=server.host, port=server.port)

    def connect(self, settings: AndroidSettings, stop: Stop) -> Driver:
        from flowtap.device.android.adb import AdbServer
        from flowtap.device.android.driver import AndroidDriver

        server = AdbServer(settings, stop)
        return AndroidDriver(server, server.choose(settings.serial), settings)

    def doctor(self, settings: AndroidSettings, stop: Stop) -> "DeviceDoctor":
        from flowtap.device.android.doctor import AndroidDoctor

        return AndroidDoctor(settings, stop)

    def permission(self, name: str) -> str:
        return name if "." in name or "$" in name else f"android.permission.{name}"
