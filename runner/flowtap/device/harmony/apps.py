"""Launching, stopping and preparing HarmonyOS apps. `aa` and `bm` exit with 0 when they fail."""

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from flowtap.actions import AppAction, ClearData, Grant, Install, Launch, Terminate, Uninstall
from flowtap.device.app_names import PACKAGE, URL, UnknownName, packages_called, simplified
from flowtap.device.deadlines import attempts
from flowtap.device.harmony.crashes import Crashes
from flowtap.device.harmony.hdc import Hdc, command_line
from flowtap.device.harmony.platform import Harmony
from flowtap.errors import DeviceError, FlowError, StepFailed
from flowtap.screen import Screen

_STANDARD_APPS = {
    "settings 设置": "com.huawei.hmos.settings com.ohos.settings",
    "browser 浏览器": "browser",
    "camera 相机": "camera",
    "photos gallery 图库 相册": "photos",
    "contacts phone 联系人 电话": "contacts",
    "messages 信息 短信": "mms",
    "clock 时钟": "clock",
    "calendar 日历": "calendar",
    "calculator 计算器": "calculator",
    "files 文件管理": "filemanager files",
    "notes 备忘录": "notepad",
}
_START_S = 15
_INSTALL_S = 300
_LOCKED = "10106102"


class Apps:
    def __init__(self, hdc: Hdc, crashes: Crashes, read: Callable[[], Screen], names: Mapping[str, str]) -> None:
        self._hdc, self._crashes, self._read = hdc, crashes, read
        self._names = {simplified(name): app for name, app in names.items()}
        self.resumed = ""

    def manage(self, action: AppAction) -> str:
        self.resumed = ""
        if isinstance(action, Install):
            if not Path(action.apk).is_file():
                raise FlowError(f"cannot install {action.apk}: there is no such file")
            self._crashes.expect("")
            self._hdc.install(Path(action.apk), _INSTALL_S)
            return ""
        app = self._names.get(simplified(action.app), action.app.strip())
        if isinstance(action, Launch) and URL.match(app):
            self._crashes.check()
            self._start(app, "-U", app)
            return ""
        name, _, ability = app.partition("/")
        bundle = name if PACKAGE.fullmatch(name) else self._bundle_called(app)
        if isinstance(action, Uninstall) and bundle not in self._installed():
            return bundle
        details = self._details(bundle)  # `aa` says nothing about a misspelt bundle
        self._crashes.excuse(bundle)
        match action:
            case Launch():
                self._launch(bundle, ["-a", ability] if ability else _main_ability(bundle, details))
            case Terminate():
                self._require(f"stop {bundle}", "aa", "force-stop", bundle)
            case ClearData():
                self._require(f"stop {bundle}", "aa", "force-stop", bundle)
                self._require(f"clear the data of {bundle}", "bm", "clean", "-d", "-n", bundle)
            case Uninstall():
                self._require(f"uninstall {bundle}", "bm", "uninstall", "-n", bundle)
            case Grant():
                for permission in action.permissions:
                    self._grant(bundle, Harmony().permission(permission))
        return bundle

    def version(self, bundle: str) -> str:
        return str(self._details(bundle).get("versionName", ""))

    def _launch(self, bundle: str, ability: list[str]) -> None:
        was_running, before = self._crashes.is_running(bundle), self._read()
        self._start(bundle, "-b", bundle, *ability)
        for _ in attempts(_START_S, self._hdc.stop):  # `aa` returns before anything is drawn
            now = self._read()
            if now.package == bundle or (now.has_dialog and now.fingerprint != before.fingerprint):
                break
            if self._crashes.has_incident(bundle):
                return  # the check that follows every action fails the step
        else:
            raise StepFailed(f"{bundle} was started, but did not come to the front within {_START_S} s")
        self.resumed = bundle if was_running else ""

    def _start(self, app: str, *arguments: str) -> None:
        said = self._hdc.send(command_line("aa", "start", *arguments))
        if _LOCKED in said.text:
            raise DeviceError(f"could not launch {app}: the screen is locked. Unlock it, or remove its passcode")
        if "start ability successfully" not in said.text:
            raise StepFailed(f"could not launch {app}: {said.gist}")

    def _require(self, purpose: str, *command: str) -> None:
        if "successfully" not in (said := self._hdc.query(command_line(*command))).text:
            raise DeviceError(f"could not {purpose}: {said.gist}")

    def _grant(self, bundle: str, permission: str) -> None:
        said = self._hdc.query(command_line("atm", "dump", "-t", "-b", bundle))
        if token := re.search(r'"tokenID"\s*:\s*(\d+)', said.text, re.IGNORECASE):
            said = self._hdc.query(command_line("atm", "perm", "-g", "-i", token[1], "-p", permission))
        if not (token and "Success" in said.text):
            advice = "Where `atm` is missing, as on phones from a shop, tap the dialog"
            raise StepFailed(f"could not grant {permission} to {bundle}: {said.gist}. {advice}", blame="flow")

    def _details(self, bundle: str) -> dict[str, Any]:
        said = self._hdc.query(command_line("bm", "dump", "-n", bundle)).text
        try:
            return dict(json.loads(said[said.index("{") :]))
        except ValueError:
            raise StepFailed(
                f"{bundle} is not installed. Install it, or if it is a web address start it with https://", blame="flow"
            ) from None

    def _installed(self) -> list[str]:
        return [word for word in self._hdc.query("bm dump -a").text.split() if PACKAGE.fullmatch(word)]

    def _bundle_called(self, name: str) -> str:
        for group in packages_called(name, self._installed(), _STANDARD_APPS):
            if len(group) > 1:
                raise StepFailed(f'"{name}" could be {" or ".join(group)}. Give the bundle', blame="flow")
            return group[0]
        raise UnknownName(f'no installed app is known as "{name}". Give its bundle, or add it to appNameMapping')


def _main_ability(bundle: str, details: Mapping[str, Any]) -> list[str]:
    """The arguments that name it. Without them, `aa` leaves a chooser on the screen."""
    modules = sorted(details.get("hapModuleInfos", ()), key=lambda each: each.get("name") != details.get("mainEntry"))
    for module in modules:
        main = module.get("mainAbility", "").rpartition(".")[2]  # either name may be the long form
        for ability in module.get("abilityInfos", ()) if main else ():
            if ability.get("name", "").rpartition(".")[2] == main:
                return ["-a", ability["name"], *(["-m", name] if (name := module.get("moduleName")) else [])]
    raise StepFailed(f"{bundle} has no main ability. Name one as {bundle}/SomeAbility", blame="flow")
