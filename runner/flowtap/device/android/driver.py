"""The driver for an Android device."""

import atexit
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec

from flowtap.actions import AppAction, Launch, TypingMode
from flowtap.device.android.adb import Adb, AdbServer, ConnectionBroke, NoAnswer
from flowtap.device.android.apps import Apps, Launcher
from flowtap.device.android.files import push_file
from flowtap.device.android.inputs import KEY_CODES, Inputs, Keyboard
from flowtap.device.android.jar import CHOOSE_JAR, JarRefused
from flowtap.device.android.logs import Logs, RequestLog
from flowtap.device.android.platform import AndroidSettings
from flowtap.device.android.processes import Processes
from flowtap.device.android.readers import Readers, Screenshots
from flowtap.device.android.shell_errors import shell_error
from flowtap.device.android.state import Saved, States, restore_noted
from flowtap.device.android.system import await_boot, describe, hidden_error_dialogs, screen_timeout, wake
from flowtap.device.android.text_input import Clipboard, TextEntry, TextInput
from flowtap.device.deadlines import budget
from flowtap.driver import Driver, Gesture, Incident
from flowtap.errors import DeviceError, FlowError, FlowtapError
from flowtap.formatting import clipped
from flowtap.results import DeviceInfo
from flowtap.screen import Screen

_COURTESY_S = 2  # for calls whose failure must not hold up a run
_TOAST_S = 5
_SENDS_INPUT = re.compile(r"\b(input|monkey|am +start\S*) ")


class AndroidDriver(Driver):
    platform = "Android"

    def __init__(self, server: AdbServer, serial: str, settings: AndroidSettings) -> None:
        adb = self._adb = Adb(server, serial)
        self._allow_shell = settings.allow_shell
        readers = self._readers = Readers(adb, settings)
        self._timeout, self._request_log, self._clipboard = screen_timeout(adb), RequestLog(adb), Clipboard(readers)
        self._processes, self._error_dialogs = Processes(adb), hidden_error_dialogs(adb)
        self._toast_missed: tuple[int, float] | None = None  # the jar's port, and the time
        self._states = States(adb, readers, self.is_system_app)
        atexit.register(self.close)
        try:
            self._info, self._logs = self._prepare(settings)
        except BaseException:
            self.close()
            raise
        inputs = self._inputs = Inputs(adb, readers, self._info, settings.display_id)
        self._keyboard = Keyboard(adb, readers, inputs, back_first=settings.keyboard_keys == "back-first")
        self._type_delay_ms = settings.type_delay_ms
        self._screenshots = Screenshots(adb, readers, settings.display_id)
        self._apps = Apps(adb, self._logs, Launcher(readers, inputs, adb.stop), settings.app_names)

    def _prepare(self, settings: AndroidSettings) -> tuple[DeviceInfo, Logs]:
        await_boot(self._adb)
        with ThreadPoolExecutor() as pool:  # all while the reader starts, which takes longest
            info = pool.submit(describe, self._adb, settings.display_id)
            logs = pool.submit(self._open_logs)
            awake = pool.submit(wake, self._adb, self._timeout)
            silenced = pool.submit(self._request_log.silence)
            pool.submit(restore_noted, self._adb)
            system_apps = pool.submit(lambda: self._processes.system_apps)
            self._readers.start(awake.result)
            system_apps.result()
            awake.result()
            silenced.result()
            return info.result(), logs.result()

    def _open_logs(self) -> Logs:
        logs = Logs(self._adb)
        if logs.tells_crashes and self._adb.is_emulator:  # a phone's other apps are its owner's, not to be ended
            self._error_dialogs.change()
        return logs

    def info(self) -> DeviceInfo:
        return msgspec.structs.replace(self._info, reader=self._readers.current.name)

    def now(self) -> datetime:
        said = self._adb.query(["date", "+%Y-%m-%dT%H:%M:%S"]).stdout.strip()
        try:
            return datetime.fromisoformat(said)
        except ValueError:
            raise DeviceError(f"the device did not give its date: {clipped(said, 80)}") from None

    def read(self) -> Screen:
        return self._readers.read()

    def screenshot(self) -> bytes:
        return self._screenshots.take()

    def touch(self, gesture: Gesture) -> None:
        self._follow_app()
        self._inputs.touch(gesture)

    def press(self, key: str) -> None:
        if key in ("back", "home", "recents"):  # some apps end their own process when they are left
            self._processes.forget()
        else:
            self._follow_app()
        self._inputs.key(KEY_CODES[key])

    def type_text(self, text: str, mode: TypingMode, delay_ms: int | None = None) -> bool:
        delay_ms = self._type_delay_ms if delay_ms is None else delay_ms
        entry = TextEntry(self._adb, self._readers, self._inputs, self._clipboard, delay_ms)
        typist = TextInput(self._readers, self._inputs, entry, self._keyboard, self._info.api_level, self._adb.stop)
        return typist.type(text, mode)

    def hide_keyboard(self) -> None:
        self._keyboard.hide()

    def has_unseen_keyboard(self) -> bool:
        return not self._readers.jar and self._keyboard.is_shown()

    def manage(self, action: AppAction) -> str:
        self._processes.forget()
        try:
            package = self._apps.manage(action)
        finally:
            self._inputs.note_sent()
        if isinstance(action, Launch):
            self._processes.note_launch(package)
        return package

    def shell(self, command: str, timeout_s: float) -> str:
        if not self._allow_shell:
            raise FlowError("runAdbShell is turned off by exposeRunAdbShellAction")
        self._processes.forget()
        output = self._adb.run_verbatim(command, f"running the flow's command for {timeout_s:g} s", timeout_s)
        self._inputs.note_sent()
        self._readers.display.forget_size()  # the command may have changed it
        if output.code or output.stderr:
            raise shell_error(output)
        return output.stdout

    def save_state(self, name: str, app: str) -> Saved:
        package = self._apps.package_of(app) if app and name == "language" else ""
        return self._states.save(name, package, self._info.api_level)

    def set_state(self, name: str, value: str, app: str) -> None:
        self._processes.forget()  # an app may start anew to take up a language
        try:
            self._states.set(name, value, self._apps.package_of(app) if name == "language" else "")
        finally:
            self._inputs.note_sent()

    def restore_state(self, name: str, saved: Saved) -> None:
        self._states.restore(name, saved)
        self._inputs.note_sent()

    def push_file(self, file: Path, to: str) -> str:
        return push_file(self._adb, file, to)

    def take_toast(self) -> str | None:
        if not (jar := self._readers.jar):
            return None
        try:
            if toast := jar.call_if_running("getLastToast", timeout_s=_TOAST_S):
                jar.call_if_running("clearLastToast", timeout_s=_TOAST_S)
        except (JarRefused, ConnectionBroke, NoAnswer):
            self._toast_missed = self._toast_missed or (jar.port, time.monotonic())
            return None
        missed, self._toast_missed = self._toast_missed, None
        # A toast that could not be cleared before some input is no evidence of what that input did.
        is_old = missed is not None and missed[0] == jar.port and missed[1] < self._inputs.last_sent
        return None if is_old else toast or None

    def why_no_toasts(self) -> str:
        return "" if self._readers.jar else f"the {self._readers.current.name} reader sees no toasts: {CHOOSE_JAR}"

    def resumed_app(self) -> str:
        return self._apps.resumed

    def shows_unread_toast(self) -> bool:
        return not self._readers.jar and " Toast}" in self._adb.query(["dumpsys", "window", "windows"]).stdout

    def take_incidents(self) -> list[Incident]:
        screen = self._readers.latest
        incidents = self._logs.take_incidents(screen)
        death = screen and self._processes.death(screen.package, is_logged=self._logs.tells_crashes)
        if not self._logs.tells_crashes:
            self._follow_app()
        return [*incidents, death] if death and all(each.package != death.package for each in incidents) else incidents

    def _follow_app(self) -> None:
        if screen := self._readers.latest:
            self._processes.follow(screen.package)

    def diagnose(self, package: str) -> tuple[str, str]:
        version = log = ""
        with suppress(FlowtapError), budget(_COURTESY_S):
            log = self._logs.recent()
            version = self._apps.version(package) if package else ""
        return version, log

    def reads_when_idle(self) -> bool:
        return self._readers.current.name == "dump"

    def is_system_app(self, package: str) -> bool:
        return self._processes.is_system_app(package)

    def may_change_screen(self, command: str) -> bool:
        return bool(_SENDS_INPUT.search(command))

    def close(self) -> None:
        atexit.unregister(self.close)
        self._adb.ignore_stop()
        self._states.restore_all()
        for step in (
            self._clipboard.restore,
            self._readers.close,
            self._timeout.restore,
            self._error_dialogs.restore,
            self._request_log.restore,
        ):
            with suppress(FlowtapError), budget(_COURTESY_S):
                step()
