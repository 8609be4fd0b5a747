"""Launching, stopping, installing and preparing apps, by package or by the name that people use."""

import re
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import Struct

from flowtap.actions import AppAction, ClearData, Grant, Install, Launch, Terminate, Uninstall
from flowtap.device.android.adb import TEMPORARY_FOLDER, Adb, Command, NoAnswer
from flowtap.device.android.inputs import KEY_CODES, Inputs
from flowtap.device.android.logs import Logs
from flowtap.device.android.readers import Readers
from flowtap.device.app_names import URL, UnknownName, packages_called, simplified
from flowtap.device.deadlines import attempts
from flowtap.driver import Press, Stroke
from flowtap.errors import DeviceError, FlowError, StepFailed
from flowtap.screen import Screen
from flowtap.screen.tree import Point
from flowtap.stop import Stop

# Android's standard apps, whose packages differ by vendor. A bare word matches a part of a package's name.
STANDARD_APPS = {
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
_LAUNCHER = ("-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER")
_AS_FROM_LAUNCHER = (*_LAUNCHER, "-f", "0x10200000")
_LEAK_VIEWER = re.compile(r"/(com\.squareup\.)?leakcanary\.")  # LeakCanary gives a debug build a second icon
_PACKAGE = re.compile(r"[A-Za-z]\w*(\.\w+)+", re.ASCII)
_COMPONENT = re.compile(r"^\s*([\w.]+/\S+)\s*$", re.MULTILINE)
_START_FAILED = re.compile(r"^(Error|Exception|Security exception|java\.lang\.).*", re.MULTILINE)
_STARTED_IN = re.compile(r"^Activity: ([\w.]+)/", re.MULTILINE)
_CHOOSER_PACKAGES = ("android", "com.android.intentresolver")


class Launcher(Struct, frozen=True):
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


def _has_opened(package: str, before: Screen | None, now: Screen) -> bool:
    """Whether the app is in front, or a dialog has come over it. Any app may answer a URL."""
    has_changed = before is not None and now.fingerprint != before.fingerprint
    return now.package == package or (has_changed and (now.has_dialog or not package))


class Apps:
    def __init__(self, adb: Adb, logs: Logs, launcher: Launcher, names: Mapping[str, str]) -> None:
        self._adb = adb
        self._logs = logs
        self._launcher = launcher
        self._names = {simplified(name): app for name, app in names.items()}
        self.resumed = ""  # the package that the last launch may only have brought to the front

    def manage(self, action: AppAction) -> str:
        self.resumed = ""
        if isinstance(action, Install):
            self._install(Path(action.apk))
            return ""
        app = self._names.get(simplified(action.app), action.app.strip())
        if isinstance(action, Launch):
            return self._launch(app)
        user = self._adb.as_user
        if isinstance(action, Uninstall) and _PACKAGE.fullmatch(app) and app not in self._packages(app):
            return app  # as on a new emulator, before the first install
        try:
            package = self._installed_package(app.partition("/")[0])
        except UnknownName:
            if not (package := self._open_by_label(app) or ""):  # only opening it tells its package
                raise
        match action:
            case Terminate():
                self._silently(f"stop {package}", "am", "force-stop", *user, package)
            case ClearData():
                output = self._adb.query(["pm", "clear", *user, package], timeout_s=_LAUNCH_S)
                if "Success" not in output.stdout:
                    raise DeviceError(
                        f"could not clear the data of {package}: {output.gist}. "
                        "Some phones allow it only with their developer option for permission monitoring turned off"
                    )
            case Uninstall():
                output = self._adb.run(["pm", "uninstall", *user, package], timeout_s=_LAUNCH_S)
                if package in self._packages(package):
                    raise DeviceError(f"could not uninstall {package}: {output.gist}")
            case Grant(permissions=permissions):
                for name in permissions:
                    permission = name if "." in name else f"android.permission.{name.upper()}"
                    self._silently(f"grant {permission} to {package}", "pm", "grant", *user, package, permission)
        return package

    def package_of(self, app: str) -> str:
        return self._installed_package(self._names.get(simplified(app), app.strip()))

    def version(self, package: str) -> str:
        found = re.search(r"versionName=(.+)", self._adb.query(["dumpsys", "package", package]).stdout)
        return found[1].strip() if found else ""

    def _launch(self, app: str) -> str:
        if URL.match(app):
            return self._start(app, "", ["-a", "android.intent.action.VIEW", "-d", app])
        if "/" in app:
            package = app.partition("/")[0]
            self._start(app, package, ["-n", app])
            return package
        try:
            package = app if _PACKAGE.fullmatch(app) else self._package_called(app)
        except UnknownName:
            if opened := self._open_by_label(app):
                self.resumed = opened  # a tap on an icon does not tell
                return opened
            raise
        components = self._launcher_activities(package)
        if not components:
            self._installed_package(package)
            raise StepFailed(f"{package} has no launcher activity. Name one as {package}/.SomeActivity", blame="flow")
        if len(components) > 1:
            raise StepFailed(
                f"{package} has several launcher activities: {' and '.join(components)}. Name one", blame="flow"
            )
        self._start(package, package, [*_AS_FROM_LAUNCHER, "-n", components[0]])
        return package

    def _open_by_label(self, label: str) -> str | None:
        was_in_front = self._launcher.in_front()
        if package := self._launcher.open(label):
            self._names[simplified(label)] = package
        elif _PACKAGE.fullmatch(was_in_front):
            with suppress(StepFailed):  # a launcher or a system dialog cannot be launched
                self._launch(was_in_front)
        return package

    def _start(self, app: str, package: str, intent: Command) -> str:
        """Start an activity of `package`, which for a URL is empty. Returns the package that opened, if known."""
        readers = self._launcher.readers
        before, display = readers.latest, ["--display", str(readers.display.id)] if readers.display.id else []
        try:
            output = self._adb.run(["am", "start", "-W", *display, *intent], timeout_s=_LAUNCH_S)
        except NoAnswer:  # it waits for a first frame, which some apps never report
            if self._logs.has_incident(package):
                return package  # as when `am` returns: the check for crashes that follows fails the step
            if not _has_opened(package, before, readers.read()):
                raise
            self.resumed = package
            return package
        if _START_FAILED.search(output.text) or output.code:
            raise StepFailed(f"could not launch {app}: {output.gist}")
        self.resumed = package if "Warning: Activity not started" in output.text else ""
        started = _STARTED_IN.search(output.stdout)
        return started[1] if started and started[1] not in _CHOOSER_PACKAGES else ""

    def _launcher_activities(self, package: str) -> list[str]:
        query = ["cmd", "package", "query-activities", "--brief", *self._adb.as_user, *_LAUNCHER, package]
        components = dict.fromkeys(_COMPONENT.findall(self._adb.query(query).stdout))
        return [component for component in components if not _LEAK_VIEWER.search(component)]

    def _packages(self, *containing: str) -> set[str]:
        output = self._adb.query(["pm", "list", "packages", *self._adb.as_user, *containing])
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
        for group in packages_called(name, self._packages(), STANDARD_APPS):
            launchable = [package for package in group if self._launcher_activities(package)]
            if len(launchable) == 1:
                return launchable[0]
            if launchable:
                raise StepFailed(f'"{name}" could be {" or ".join(launchable)}. Give the package', blame="flow")
        raise UnknownName(f'no installed app is known as "{name}". Give its package, or add it to appNameMapping')

    def _install(self, apk: Path) -> None:
        if not apk.is_file():
            raise FlowError(f"cannot install {apk}: there is no such file")
        path = f"{TEMPORARY_FOLDER}/flowtap-{uuid.uuid4().hex}.apk"
        self._adb.push(apk, path)
        output = self._adb.run(
            ["pm", "install", *self._adb.as_user, "-r", "-t", path], ["rm", "-f", path], timeout_s=_INSTALL_S
        )
        if not re.search(r"^Success", output.stdout, re.MULTILINE):
            raise DeviceError(f"could not install {apk.name}: {output.gist}")

    def _silently(self, purpose: str, *command: str | int) -> None:
        output = self._adb.query(command)
        if output.text or output.code:
            raise StepFailed(f"could not {purpose}: {output.gist}", blame="flow")
