"""Launching, stopping and preparing iOS apps, and noticing their crashes."""

from collections.abc import Mapping
from pathlib import Path

from flowtap.actions import AppAction, ClearData, Grant, Install, Launch, Terminate, Uninstall
from flowtap.device.app_names import PACKAGE, URL, UnknownName, simplified
from flowtap.device.exits import ExitWatch
from flowtap.device.ios.client import Refused, Wda
from flowtap.device.ios.platform import IOS
from flowtap.device.ios.simulator import Simulator
from flowtap.errors import FlowError, StepFailed

_APPLE_APPS = {
    "settings 设置": "Preferences",
    "safari browser 浏览器": "mobilesafari",
    "maps 地图": "Maps",
    "photos 照片 相册": "mobileslideshow",
    "camera 相机": "camera",
    "calendar 日历": "mobilecal",
    "contacts 通讯录": "MobileAddressBook",
    "messages 信息": "MobileSMS",
    "phone 电话": "mobilephone",
    "mail 邮件": "mobilemail",
    "notes 备忘录": "mobilenotes",
    "reminders 提醒事项": "reminders",
    "clock 时钟": "mobiletimer",
    "calculator 计算器": "calculator",
    "files 文件": "DocumentsApp",
    "appstore": "AppStore",
}
_NOT_RUNNING = (0, 1)
_NO_LOG = (
    "Its process has ended, and no step ended it. WebDriverAgent gives no crash log: "
    "see Xcode's Devices window, or for a simulator ~/Library/Logs/DiagnosticReports."
)


class Apps:
    def __init__(self, wda: Wda, simulator: Simulator | None, names: Mapping[str, str]) -> None:
        self._wda, self._simulator = wda, simulator
        self._names = {name: f"com.apple.{app}" for known, app in _APPLE_APPS.items() for name in known.split()}
        self._names |= {simplified(name): app for name, app in names.items()}
        self.exits = ExitWatch(self._is_running, _NO_LOG)
        self.resumed = ""

    def manage(self, action: AppAction) -> str:
        self.resumed = ""
        if isinstance(action, Install):
            self.exits.expect("")
            self._simulator_for("install").install(Path(action.apk))
            return ""
        app = self._names.get(simplified(action.app), action.app.strip())
        if isinstance(action, Launch) and URL.match(app):
            self.exits.check()
            self._start(app, "/url", {"url": app})
            return ""
        if not PACKAGE.fullmatch(app):
            raise UnknownName(
                f'no app is known as "{app}". Give its bundle id, add it to appNameMapping, or tap its icon'
            )
        self.exits.excuse(app)  # a crash so far is kept, which starting it again would hide
        match action:
            case Launch():
                was_running = self._is_running(app)
                self._start(app, "/wda/apps/launch", {"bundleId": app})
                self.exits.expect(app)
                self.resumed = app if was_running else ""
            case Terminate():
                self._terminate(app)
            case ClearData():
                simulator = self._simulator_for("clearData")
                self._terminate(app)
                simulator.clear_data(app)
            case Uninstall():
                self._simulator_for("uninstall").uninstall(app)
            case Grant():  # which may end the app
                self._simulator_for("grant").grant(app, [IOS().permission(name) for name in action.permissions])
        return app

    def _start(self, app: str, route: str, data: object) -> None:
        try:
            self._wda.send(route, data)
        except Refused as refusal:
            raise StepFailed(f"could not launch {app}: {refusal}") from None

    def _terminate(self, app: str) -> None:
        self._wda.ask("/wda/apps/terminate", {"bundleId": app})

    def _is_running(self, app: str) -> bool:
        return self._wda.ask("/wda/apps/state", {"bundleId": app}) not in _NOT_RUNNING

    def _simulator_for(self, step: str) -> Simulator:
        if self._simulator is None:
            raise FlowError(f"{step} needs a simulator. On a real iPhone or iPad, prepare the app before the run")
        return self._simulator
