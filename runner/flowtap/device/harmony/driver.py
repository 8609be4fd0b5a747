"""The driver for a HarmonyOS device."""

import re
from contextlib import suppress
from datetime import datetime

from flowtap.actions import AppAction, TypingMode
from flowtap.device.deadlines import attempts, budget
from flowtap.device.harmony import inputs
from flowtap.device.harmony.apps import Apps
from flowtap.device.harmony.crashes import Crashes
from flowtap.device.harmony.hdc import Hdc, command_line
from flowtap.device.harmony.parser import SYSTEM_UI
from flowtap.device.harmony.platform import HarmonySettings
from flowtap.device.harmony.uitest import Uitest
from flowtap.driver import DeviceInfo, Driver, Gesture, Incident, Stroke
from flowtap.errors import DeviceError, FlowError, FlowtapError, StepFailed
from flowtap.formatting import clipped
from flowtap.screen import Screen
from flowtap.stop import Stop

_PARAMETERS = ("const.product.model", "const.ohos.apiversion", "persist.global.language", "const.global.language")
_FIRST_TYPING_AT_FOCUS = (5, 1, 1, 1)
_USUAL_WIDTH_DP = 380
_KEYBOARD_S = 1.5
_COURTESY_S = 3
_CANNOT_RUN = (126, 127)
_SENDS_INPUT = re.compile(r"\b(uiInput|uinput|aa +start)\b")


class HarmonyDriver(Driver):
    platform = "HarmonyOS"
    touch_slop_dp = 5
    marks_passwords = False

    def __init__(self, settings: HarmonySettings, stop: Stop) -> None:
        hdc = self._hdc = Hdc(settings.hdc_path, stop)
        hdc.serial = hdc.choose(settings.serial)
        self._type_delay_ms, self._uitest = settings.type_delay_ms, Uitest(hdc)
        try:
            if self._uitest.wake() and SYSTEM_UI.search(self._uitest.read().package):  # the lock screen
                width, height = self._uitest.size
                self.touch(Stroke((width // 2, height * 4 // 5), (width // 2, height // 4)))
            self._info, self.crashes = self._described(), Crashes(hdc)
            version = re.search(r"\d+(\.\d+)+", hdc.query("uitest --version").text)
        except BaseException:
            self.close()
            raise
        self._types_at_focus = bool(version and tuple(map(int, version[0].split("."))) >= _FIRST_TYPING_AT_FOCUS)
        self._apps = Apps(hdc, self.crashes, self.read, settings.app_names)

    def _described(self) -> DeviceInfo:
        said = self._hdc.query("; echo @@; ".join(f"param get {name}" for name in _PARAMETERS)).text
        model, api, chosen, default = ("" if "fail" in each else each.strip() for each in said.split("@@"))
        display = self._hdc.query("hidumper -s DisplayManagerService -a -a").text
        ratio = re.search(r"(?:VirtualPixelRatio|Density):\s*([1-9](?:\.\d+)?)\s", display)
        return DeviceInfo(
            serial=self._hdc.serial,
            model=model,
            api_level=int(api) if api.isdecimal() else 0,
            locale=chosen or default,
            density=round(160 * (float(ratio[1]) if ratio else max(1, min(self._uitest.size) / _USUAL_WIDTH_DP))),
            reader="uitest",
        )

    def info(self) -> DeviceInfo:
        return self._info

    def now(self) -> datetime:
        said = self._hdc.query("date +%Y-%m-%dT%H:%M:%S").text.strip()
        try:
            return datetime.fromisoformat(said)
        except ValueError:
            raise DeviceError(f"the device did not give its date: {clipped(said, 80)}") from None

    def read(self) -> Screen:
        screen = self._uitest.read()
        if not (self.is_system_app(screen.package) or screen.has_dialog):  # a dialog's own process ends with it
            self.crashes.saw(screen.package)
        return screen

    def screenshot(self) -> bytes:
        return self._uitest.screenshot()

    def touch(self, gesture: Gesture) -> None:
        inputs.touch(self._uitest, gesture)

    def press(self, key: str) -> None:
        if key in ("back", "recents"):  # which may rightly end the app
            self.crashes.expect("")
        inputs.press(self._uitest, key)

    def type_text(self, text: str, mode: TypingMode, delay_ms: int | None = None) -> bool:
        delay_ms = self._type_delay_ms if delay_ms is None else delay_ms
        typist = inputs.HarmonyTypist(self._uitest, self.read, self._hdc.stop, delay_ms, self._types_at_focus)
        return typist.type(text, mode)

    def hide_keyboard(self) -> None:
        """Escape does nothing in a field, and Back with no keyboard would leave the page."""
        if self.read().keyboard:
            inputs.press(self._uitest, "back")
            for _ in attempts(_KEYBOARD_S, self._hdc.stop):
                if not self.read().keyboard:
                    break

    def manage(self, action: AppAction) -> str:
        return self._apps.manage(action)

    def shell(self, command: str, timeout_s: float) -> str:
        self.crashes.expect("")
        with self._uitest.turn:  # the command may call it
            said = self._hdc.send(command_line("sh", "-c", command), timeout_s)
        if said.code in _CANNOT_RUN:
            raise FlowError(f"the shell command is missing or malformed: {said.gist}", log=said.text)
        if said.code or said.text.startswith("error: "):  # as `aa` and `bm` fail, with the status 0
            raise StepFailed(f"the shell command failed with exit code {said.code}: {said.gist}", log=said.text)
        return said.text

    def why_no_toasts(self) -> str:
        return "hdc cannot see HarmonyOS's toasts"

    def resumed_app(self) -> str:
        return self._apps.resumed

    def take_incidents(self) -> list[Incident]:
        return self.crashes.take_incidents()

    def diagnose(self, package: str) -> tuple[str, str]:
        version = log = ""
        with suppress(FlowtapError), budget(_COURTESY_S):
            log = self._hdc.query("hilog -z 200").text
            version = self._apps.version(package) if package else ""
        return version, log

    def is_system_app(self, package: str) -> bool:
        return not package or bool(SYSTEM_UI.search(package)) or "inputmethod" in package

    def may_change_screen(self, command: str) -> bool:
        return bool(_SENDS_INPUT.search(command))

    def close(self) -> None:
        self._hdc.stop = Stop()
        with suppress(FlowtapError), budget(_COURTESY_S):
            self._uitest.let_sleep()
