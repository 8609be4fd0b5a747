"""The driver for an iPhone, an iPad or a simulator."""

import re
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any
from zoneinfo import ZoneInfo

from flowtap.actions import AppAction, TypingMode
from flowtap.device.deadlines import budget
from flowtap.device.ios.apps import Apps
from flowtap.device.ios.client import Refused, Wda
from flowtap.device.ios.inputs import Inputs, IosTypist
from flowtap.device.ios.parser import MAX_DEPTH, SPRINGBOARD
from flowtap.device.ios.platform import IosSettings
from flowtap.device.ios.reader import Reader
from flowtap.device.ios.simulator import Simulator
from flowtap.driver import DeviceInfo, Driver, Gesture, Incident
from flowtap.errors import DeviceError, FlowError, FlowtapError, StepFailed
from flowtap.screen import Screen
from flowtap.stop import Stop

# flowtap waits for a still screen itself, and an endless animation would use up both of WebDriverAgent's waits.
_SETTINGS = {"snapshotMaxDepth": MAX_DEPTH, "waitForIdleTimeout": 0, "animationCoolOffTimeout": 0}
_FIRST_WITH_HINTS = (9, 7)
_COURTESY_S = 2


class IosDriver(Driver):
    platform = "iOS"
    touch_slop_dp = 10

    def __init__(self, settings: IosSettings, stop: Stop) -> None:
        assert settings.host and settings.port
        wda = self._wda = Wda(settings.host, settings.port, stop)
        self._settings = settings
        self._earlier: dict[str, Any] = {}  # the settings of a session that is the user's
        try:
            status = wda.get("/status")
            self._open_session()
            self._unlock()
            device, self.reader = wda.get("/wda/device/info"), Reader(wda)
            self.version = str(status["build"].get("version", ""))
            is_simulator = "simulatorVersion" in status.get("ios", {}) or device.get("isSimulator")
            self._zone = str(device.get("timeZone", ""))
            self._info = DeviceInfo(
                serial=settings.serial or "",
                model=f"{device['model']}{' simulator' if is_simulator else ''}, iOS {status['os']['version']}",
                locale=device["currentLocale"].partition("@")[0].replace("_", "-"),
                density=round(160 * self.reader.scale),
                reader="WebDriverAgent",
            )
            self.simulator = Simulator(device["name"], stop) if is_simulator else None
        except BaseException as error:
            self.close()
            if isinstance(error, LookupError | TypeError | AttributeError):
                raise DeviceError(f"what answers at {wda.host}:{wda.port} is no WebDriverAgent that we know") from None
            raise
        self.has_hints = tuple(map(int, re.findall(r"\d+", self.version))) >= _FIRST_WITH_HINTS
        self._inputs, self._apps = Inputs(wda, self.reader), Apps(wda, self.simulator, settings.app_names)

    def _open_session(self) -> None:
        wda = self._wda
        if self._settings.session:
            wda.session = self._settings.session
            self._earlier = {name: value for name, value in wda.get("/appium/settings").items() if name in _SETTINGS}
        else:  # with no bundleId, which would restart that app and stop it at the end
            wda.session = wda.ask("/session", {"capabilities": {"alwaysMatch": {}}})["sessionId"]
        wda.ask("/appium/settings", {"settings": _SETTINGS})

    def _unlock(self) -> None:
        if self._wda.get_if_any("/wda/locked"):
            with suppress(Refused):
                self._wda.send("/wda/unlock", {})
            if self._wda.get("/wda/locked"):
                raise DeviceError("the device is locked. Unlock it, and set Auto-Lock to Never")

    def info(self) -> DeviceInfo:
        return self._info

    def now(self) -> datetime:
        self._wda.get("/status")
        try:
            return parsedate_to_datetime(self._wda.date).astimezone(ZoneInfo(self._zone)).replace(tzinfo=None)
        except (ValueError, LookupError, OSError):
            raise DeviceError(f"the device did not give its date: {self._wda.date!r} in {self._zone!r}") from None

    def read(self) -> Screen:
        screen = self.reader.read()
        if not self.is_system_app(screen.package):
            self._apps.exits.saw(screen.package)
        return screen

    def screenshot(self) -> bytes:
        return self.reader.screenshot()

    def touch(self, gesture: Gesture) -> None:
        self._inputs.touch(gesture)

    def press(self, key: str) -> None:
        self._inputs.press(key)
        if key == "recents":  # from where the flow may close the app
            self._apps.exits.expect("")

    def type_text(self, text: str, mode: TypingMode, delay_ms: int | None = None) -> bool:
        delay_ms = self._settings.type_delay_ms if delay_ms is None else delay_ms
        return IosTypist(self._wda, self.reader, self.read, delay_ms, self.has_hints).type(text, mode)

    def hide_keyboard(self) -> None:
        self._inputs.hide_keyboard(self.read(), is_tablet=self._info.model.startswith("iPad"))

    def manage(self, action: AppAction) -> str:
        return self._apps.manage(action)

    def request(self, method: str, endpoint: str, data: Any) -> Any:
        if not re.fullmatch(r"[!-~]+", endpoint):
            raise FlowError("the endpoint must be a path such as /wda/screen, with no spaces and only ASCII")
        if endpoint.endswith("/terminate"):
            self._apps.exits.expect("")
        try:
            return self._wda.call(method, "/" + endpoint.removeprefix("/"), data)
        except Refused as refusal:
            is_malformed = refusal.error in ("unknown command", "invalid argument")
            raise (FlowError if is_malformed else StepFailed)(str(refusal)) from None

    def save_state(self, name: str, app: str) -> Any:
        if name != "orientation":
            raise FlowError(f"{name} cannot be set on iOS")
        return self._wda.get("/orientation")

    def set_state(self, name: str, value: str, app: str) -> None:
        with suppress(Refused):
            self._wda.ask("/orientation", {"orientation": value.upper()})
        if value.upper() not in str(self._wda.get("/orientation")):
            raise StepFailed(f"the app did not turn to {value}. It may not allow that")

    def restore_state(self, name: str, saved: Any) -> None:
        stop, self._wda.stop = self._wda.stop, Stop()
        try:
            self._wda.ask("/orientation", {"orientation": saved})
        finally:
            self._wda.stop = stop

    def resumed_app(self) -> str:
        return self._apps.resumed

    def take_incidents(self) -> list[Incident]:
        return self._apps.exits.take_incidents()

    def is_system_app(self, package: str) -> bool:
        is_sheet = package.startswith("com.apple.") and "Service" in package  # which ends when it is closed
        return package in ("", SPRINGBOARD) or is_sheet or "WebDriverAgentRunner" in package

    def close(self) -> None:
        wda = self._wda
        wda.stop = Stop()
        with suppress(FlowtapError), budget(_COURTESY_S):
            if self._earlier:
                wda.ask("/appium/settings", {"settings": self._earlier})
            elif wda.session and not self._settings.session:
                wda.call("DELETE", "")
