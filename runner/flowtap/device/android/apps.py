"""Launching, stopping, installing and preparing apps, by package or by the name that people use."""

import re
import uuid
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from flowtap.actions import AppAction, ClearData, Grant, Install, Launch, Terminate
from flowtap.device.android.adb import TEMPORARY_FOLDER, Adb
from flowtap.device.android.inputs import KEY_CODES, Inputs
from flowtap.device.android.readers import Readers
from flowtap.device.android.system import ChangedSettings
from flowtap.device.deadlines import attempts
from flowtap.driver import Press, Stroke
from flowtap.errors import Blame, DeviceError, FlowError, StepFailed
from flowtap.screen import Screen
from flowtap.screen.tree import Point
from flowtap.stop import Stop

# Android's standard apps, whose packages differ by vendor. A bare word matches a part of a package's name.
_STANDARD_APPS = {
    "settings 设置 系统设置": "com.android.settings settings",
    "browser webbrowser internet 浏览器": "com.android.chrome browser sbrowser firefox",
    "chrome googlechrome 谷歌浏览器": "com.android.chrome",
    "camera 相机": "com.google.android.GoogleCamera camera camera2",
    "phone dialer 电话 拨号": "dialer",
    "contacts 联系人 通讯录": "contacts",
    "messages sms 短信 信息": "messaging mms",
    "clock alarm 时钟 闹钟": "deskclock clockpackage alarmclock clock",
    "calendar 日历": "calendar",
    "calculator 计算器": "calculator calculator2 popupcalculator",
    "files filemanager 文件 文件管理": "documentsui nbu.files myfiles fileexplorer filemanager",
    "photos gallery 相册 图库": "photos gallery gallery3d",
    "maps googlemaps 地图": "maps",
    "gmail": "com.google.android.gm",
    "email mail 邮件": "com.google.android.gm email",
    "playstore googleplay googleplaystore": "com.android.vending",
}
_MOVE_S = 1.5
_APP_START_S = 10
_MOST_SWIPES = 12
_LAUNCH_S = 30
_INSTALL_S = 300
_LAUNCHER = "android.intent.category.LAUNCHER"
_AS_FROM_LAUNCHER = ("-a", "android.intent.action.MAIN", "-c", _LAUNCHER, "-f", "0x10200000")
_PACKAGE = re.compile(r"[A-Za-z]\w*(\.\w+)+", re.ASCII)
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:\S")
_COMPONENT = re.compile(r"^\s*([\w.]+/\S+)\s*$", re.MULTILINE)
_START_FAILED = re.compile(r"^(Error|Exception|Security exception|java\.lang\.).*", re.MULTILINE)
_STARTED_IN = re.compile(r"^Activity: ([\w.]+)/", re.MULTILINE)
_CHOOSER_PACKAGES = ("android", "com.android.intentresolver")


def simplified(name: str) -> str:
    bare = re.sub(r"^the\s+|\s+app(lication)?$|(?<=[^\x00-\x7f])(app|应用)$", "", name.strip().casefold())
    return re.sub(r"[\W_]+", "", bare)


def packages_called(name: str, installed: Collection[str]) -> list[list[str]]:
    """Groups of installed packages that the name could mean, the likeliest group first."""
    wanted = simplified(name)
    known = [clues.split() for names, clues in _STANDARD_APPS.items() if wanted in names.split()]
    clues = [simplified(clue) for clue in (*(known[0] if known else ()), wanted)]
    parts = {package: _runs_of_parts(package) for package in sorted(installed)}
    return [group for clue in clues if (group := [package for package in parts if clue in parts[package]])]


def _runs_of_parts(package: str) -> set[str]:
    parts = [simplified(part) for part in package.split(".")]
    return {"".join(parts[start:end]) for end in range(2, len(parts) + 1) for start in range(end)}


@dataclass(frozen=True)
class Launcher:
    readers: Readers
    inputs: Inputs
    stop: Stop

    def in_front(self) -> str:
        return self.readers.read_since(self.inputs.last_sent).package

    def open(self, label: str) -> str | None:
        """Open an app by its label in the launcher, since no command lists labels. Returns its package."""
        screen = self._after(partial(self.inputs.key, KEY_CODES["home"]))
        home, (width, height) = screen.package, screen.size
        swipe = Stroke((width // 2, height * 3 // 4), (width // 2, height // 4), style="scroll")
        for _ in range(_MOST_SWIPES):
            if icon := _icon(screen, label):
                self.inputs.touch(Press(icon))
                packages = (self.readers.read().package for _ in attempts(_APP_START_S, self.stop))
                return next((package for package in packages if package != home), None)
            before, screen = screen, self._after(partial(self.inputs.touch, swipe))
            if screen.fingerprint == before.fingerprint or screen.package != home:
                break
        return None

    def _after(self, send: Callable[[], None]) -> Screen:
        """Send input, and return the screen once it has changed and come to rest."""
        before = last = self.readers.read_since(self.inputs.last_sent)
        send()
        for _ in attempts(_MOVE_S, self.stop):
            previous, last = last, self.readers.read()
            if previous.fingerprint == last.fingerprint != before.fingerprint:
                break
        return last


def _icon(screen: Screen, label: str) -> Point | None:
    wanted = simplified(label)
    icons = (element for element in screen.elements if element.actionable and element.node.kind.endswith("TextView"))
    return next((icon.point for icon in icons if wanted and simplified(icon.node.text) == wanted), None)


class _UnknownName(StepFailed):
    blame: Blame = "flow"


class Apps:
    def __init__(self, adb: Adb, changed: ChangedSettings, launcher: Launcher, names: Mapping[str, str]) -> None:
        self._adb = adb
        self._changed = changed
        self._launcher = launcher
        self._names = {simplified(name): app for name, app in names.items()}

    def manage(self, action: AppAction) -> str:
        if isinstance(action, Install):
            self._install(Path(action.apk))
            return ""
        app = self._names.get(simplified(action.app), action.app.strip())
        if isinstance(action, Launch):
            return self._launch(app)
        try:
            package = self._installed_package(app.partition("/")[0])
        except _UnknownName:
            if not (package := self._open_by_label(app) or ""):  # only opening it tells its package
                raise
        match action:
            case Terminate():
                self._silently(f"stop {package}", "am", "force-stop", package)
            case ClearData():
                output = self._adb.query(["pm", "clear", package], timeout_s=_LAUNCH_S)
                if "Success" not in output.stdout:
                    raise DeviceError(
                        f"could not clear the data of {package}: {output.gist}. "
                        "Some phones allow it only with their developer option for permission monitoring turned off"
                    )
            case Grant(permissions=permissions):
                for name in permissions:
                    permission = name if "." in name else f"android.permission.{name.upper()}"
                    self._silently(f"grant {permission} to {package}", "pm", "grant", package, permission)
        return package

    def version(self, package: str) -> str:
        found = re.search(r"versionName=(.+)", self._adb.query(["dumpsys", "package", package]).stdout)
        return found[1].strip() if found else ""

    def _launch(self, app: str) -> str:
        if _URL.match(app):
            return self._start(app, "-a", "android.intent.action.VIEW", "-d", app)
        if "/" in app:
            self._start(app, "-n", app)
            return app.partition("/")[0]
        try:
            package = app if _PACKAGE.fullmatch(app) else self._package_called(app)
        except _UnknownName:
            if opened := self._open_by_label(app):
                return opened
            raise
        component = self._launcher_activity(package)
        if component is None:
            self._installed_package(package)
            raise StepFailed(f"{package} has no launcher activity. Name one as {package}/.SomeActivity", blame="flow")
        if component.partition("/")[0] in _CHOOSER_PACKAGES:
            self._start_one_of_several(package)
        else:
            self._start(package, *_AS_FROM_LAUNCHER, "-n", component)
        return package

    def _open_by_label(self, label: str) -> str | None:
        was_in_front = self._launcher.in_front()
        if package := self._launcher.open(label):
            self._names[simplified(label)] = package
        elif _PACKAGE.fullmatch(was_in_front):
            with suppress(StepFailed):  # a launcher or a system dialog cannot be launched
                self._launch(was_in_front)
        return package

    def _start(self, app: str, *intent: str) -> str:
        output = self._adb.run(["am", "start", "-W", *intent], timeout_s=_LAUNCH_S)
        if _START_FAILED.search(output.text) or output.code:
            raise StepFailed(f"could not launch {app}: {output.gist}")
        started = _STARTED_IN.search(output.stdout)
        return started[1] if started and started[1] not in _CHOOSER_PACKAGES else ""

    def _start_one_of_several(self, package: str) -> None:
        self._changed.remember("system", "accelerometer_rotation")  # monkey turns it on
        output = self._adb.run(["monkey", "-p", package, "-c", _LAUNCHER, "--pct-syskeys", 0, 1], timeout_s=_LAUNCH_S)
        self._changed.restore("system", "accelerometer_rotation")
        if "Events injected: 1" not in output.text:
            raise StepFailed(f"could not launch {package}: {output.gist}")

    def _launcher_activity(self, package: str) -> str | None:
        output = self._adb.query(["cmd", "package", "resolve-activity", "--brief", "-c", _LAUNCHER, package])
        found = _COMPONENT.search(output.stdout)
        return found[1] if found else None

    def _packages(self, *containing: str) -> set[str]:
        output = self._adb.query(["pm", "list", "packages", *containing])
        if output.code:
            raise DeviceError(f"the device cannot list its apps: {output.gist}. Restart it")
        return {line.removeprefix("package:") for line in output.stdout.split()}

    def _installed_package(self, app: str) -> str:
        """The app's package, checked to be installed. Android says nothing about a misspelt one."""
        if not _PACKAGE.fullmatch(app):
            return self._package_called(app)
        if app not in self._packages(app):
            raise StepFailed(
                f"{app} is not installed. Install it, or if it is a web address start it with https://", blame="flow"
            )
        return app

    def _package_called(self, name: str) -> str:
        for group in packages_called(name, self._packages()):
            launchable = [package for package in group if self._launcher_activity(package)]
            if len(launchable) == 1:
                return launchable[0]
            if launchable:
                raise StepFailed(f'"{name}" could be {" or ".join(launchable)}. Give the package', blame="flow")
        raise _UnknownName(f'no installed app is known as "{name}". Give its package, or add it to appNameMapping')

    def _install(self, apk: Path) -> None:
        if not apk.is_file():
            raise FlowError(f"cannot install {apk}: there is no such file")
        path = f"{TEMPORARY_FOLDER}/flowtap-{uuid.uuid4().hex}.apk"
        self._adb.push(apk, path)
        output = self._adb.run(["pm", "install", "-r", "-t", path], ["rm", "-f", path], timeout_s=_INSTALL_S)
        if not re.search(r"^Success", output.stdout, re.MULTILINE):
            raise DeviceError(f"could not install {apk.name}: {output.gist}")

    def _silently(self, purpose: str, *command: str) -> None:
        output = self._adb.query(command)
        if output.text or output.code:
            raise StepFailed(f"could not {purpose}: {output.gist}", blame="flow")
