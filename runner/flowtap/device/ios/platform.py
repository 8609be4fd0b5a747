"""iOS's options, steps and keys, and the address of its WebDriverAgent."""

import re
import string
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, ClassVar

from flowtap.actions import Action, Grant, PushFile, SetDevice
from flowtap.device.platform import BROWSER_OPTIONS, Platform, phone_refusals
from flowtap.driver import Driver
from flowtap.errors import DeviceError, FlowError
from flowtap.settings import DeviceSettings
from flowtap.stop import Stop

if TYPE_CHECKING:
    from flowtap.device.doctor import DeviceDoctor

_DEFAULT_PORT = 8100
_LOCAL_HOSTS = ("localhost", "127.0.0.1")
_SERVICES = (
    *("all", "calendar", "contacts", "contacts-limited", "location", "location-always", "photos", "photos-add"),
    *("media-library", "microphone", "motion", "reminders", "siri"),
)


@dataclass(frozen=True)
class IosSettings(DeviceSettings):
    platform: str = "ios"
    session: str | None = None  # the user's own, which is left open
    type_delay_ms: int = 0
    app_names: Mapping[str, str] = field(default_factory=dict)


class IOS(Platform[IosSettings]):
    name = "iOS"
    section = "ios"
    settings = IosSettings
    options: ClassVar = {
        "host": "wdaHost",
        "port": "wdaPort",
        "session": "sessionId",
        "hide_keyboard": "autoDismissKeyboard",
        "type_delay_ms": "keyboardTypeDelay",
        "app_names": "appNameMapping",
    }
    recording_prefix = "ios:"
    keys: ClassVar = (
        *("home", "back", "recents", "volume_up", "volume_down", "enter", "backspace", "delete", "space", "tab"),
        *string.ascii_lowercase,
        *string.digits,
    )
    own_steps: ClassVar = ("runWdaRequest", "RunWdaRequest")
    button_steps: ClassVar = {"IOSHomeButton": "home", "IOSAppSwitcher": "recents"}
    refused_steps: ClassVar = phone_refusals(name)
    refused_options: ClassVar = BROWSER_OPTIONS

    def conflicts(self, options: Mapping[str, object]) -> dict[str, str]:
        name = "iOSDeviceClassOverride"
        return {name: f"{name} names JavaScript; give a driver of your own with --driver"} if options.get(name) else {}

    def objection(self, action: Action) -> str:
        if isinstance(action, PushFile):
            return "cannot run on iOS, since WebDriverAgent takes no files"
        states = [name for name, _ in action.states] if isinstance(action, SetDevice) else []
        if others := [name for name in states if name != "orientation"]:
            return f"cannot set {others[0]} on iOS, where only the orientation can be set"
        named = action.permissions if isinstance(action, Grant) else ()
        if unknown := [name for name in named if name not in _SERVICES and "$" not in name]:
            return f'cannot grant "{unknown[0]}" on iOS, so tap its alert. A simulator grants {", ".join(_SERVICES)}'
        return ""

    def permission(self, name: str) -> str:
        return name if "$" in name else name.lower().replace("_", "-")

    def serial_of(self, name: str) -> str:
        found = re.fullmatch(r"(?:([\w.-]+):)?(\d{1,5})", name, re.ASCII)
        if not (found and 0 < int(found[2]) < 65536):
            raise FlowError(f"--device {name}: name an iOS device by its WebDriverAgent's PORT or HOST:PORT")
        return name if found[1] and found[1] not in _LOCAL_HOSTS else found[2]

    def attached(self, settings: IosSettings) -> list[str]:
        raise DeviceError("--device all: iOS devices cannot be listed. Give each WebDriverAgent's port with --device")

    def resolve(self, settings: IosSettings, stop: Stop) -> IosSettings:
        host, port = settings.host or _LOCAL_HOSTS[0], settings.port or _DEFAULT_PORT
        if settings.serial:
            named, _, number = self.serial_of(settings.serial).rpartition(":")
            host, port = named or host, int(number)
        return replace(settings, serial=f"{port}" if host in _LOCAL_HOSTS else f"{host}:{port}", host=host, port=port)

    def connect(self, settings: IosSettings, stop: Stop) -> Driver:
        from flowtap.device.ios.driver import IosDriver

        return IosDriver(self.resolve(settings, stop), stop)

    def doctor(self, settings: IosSettings, stop: Stop) -> "DeviceDoctor":
        from flowtap.device.ios.doctor import IosDoctor

        return IosDoctor(settings, stop)
