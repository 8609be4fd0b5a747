"""Launching, stopping, installing and preparing apps. Android's words decide the outcome, not its exit codes."""

import re
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from flowtap.actions import AppAction, ClearData, Grant, Install, Launch, Terminate
from flowtap.device.adb import TEMPORARY_FOLDER, Adb
from flowtap.device.app_names import packages_called, simplified
from flowtap.device.launcher import Launcher
from flowtap.device.system import ChangedSettings
from flowtap.errors import Blame, DeviceError, FlowError, StepFailed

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
        """Android stops and grants to a misspelt package without a word."""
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
