"""An Android device behind the Device protocol."""

import atexit
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import msgspec

from flowtap.actions import KEY_CODES, AppAction, TypingMode
from flowtap.device.adb import Adb, ConnectionBroke, NoAnswer
from flowtap.device.apps import Apps
from flowtap.device.deadlines import budget
from flowtap.device.inputs import Inputs
from flowtap.device.jar import JarRefused, JarUnavailable
from flowtap.device.keyboard import Keyboard
from flowtap.device.launcher import Launcher
from flowtap.device.logs import Logs
from flowtap.device.protocol import Gesture, Incident
from flowtap.device.readers import Readers
from flowtap.device.screenshots import Screenshots
from flowtap.device.server import AdbServer
from flowtap.device.system import ChangedSettings, await_boot, describe, wake
from flowtap.device.text_entry import TextEntry
from flowtap.device.typist import Typist
from flowtap.errors import FlowError, FlowtapError, StepFailed
from flowtap.results import DeviceInfo
from flowtap.screen import Screen
from flowtap.settings import DeviceSettings

_COURTESY_S = 2  # for calls whose failure must not hold up a run


class AndroidDevice:
    def __init__(self, server: AdbServer, serial: str, settings: DeviceSettings) -> None:
        adb = self._adb = Adb(server, serial)
        self._allow_shell = settings.allow_shell
        readers = self._readers = Readers(adb, settings)
        self._changed = ChangedSettings(adb)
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
        self._apps = Apps(adb, self._changed, Launcher(readers, inputs, adb.stop), settings.app_names)

    def _prepare(self, settings: DeviceSettings) -> tuple[DeviceInfo, Logs]:
        await_boot(self._adb)
        with ThreadPoolExecutor() as pool:  # all while the reader starts, which takes longest
            info = pool.submit(describe, self._adb, settings.display_id)
            logs = pool.submit(Logs, self._adb)
            awake = pool.submit(wake, self._adb, self._changed)
            self._readers.start()
            awake.result()
            return info.result(), logs.result()

    def info(self) -> DeviceInfo:
        return msgspec.structs.replace(self._info, reader=self._readers.current.name)

    def read(self) -> Screen:
        return self._readers.read()

    def screenshot(self) -> bytes:
        return self._screenshots.take()

    def touch(self, gesture: Gesture) -> None:
        self._inputs.touch(gesture)

    def press(self, key: str) -> None:
        self._inputs.key(KEY_CODES[key])

    def type_text(self, text: str, mode: TypingMode, delay_ms: int | None = None) -> bool:
        entry = TextEntry(self._adb, self._readers, self._inputs, self._type_delay_ms if delay_ms is None else delay_ms)
        typist = Typist(self._readers, self._inputs, entry, self._keyboard, self._info.api_level, self._adb.stop)
        return typist.type(text, mode)

    def hide_keyboard(self) -> None:
        self._keyboard.hide()

    def manage(self, action: AppAction) -> str:
        try:
            return self._apps.manage(action)
        finally:
            self._inputs.note_sent()

    def shell(self, command: str, timeout_s: float) -> str:
        if not self._allow_shell:
            raise FlowError("runAdbShell is turned off by exposeRunAdbShellAction")
        output = self._adb.run_verbatim(command, f"running the flow's command for {timeout_s:g} s", timeout_s)
        self._inputs.note_sent()
        if output.code or output.stderr:
            reason = output.stderr.strip() or output.stdout.strip()
            raise StepFailed(f"the shell command failed with exit code {output.code}: {reason[:400]}", log=output.text)
        return output.stdout

    def take_toast(self) -> str | None:
        toast: str | None = None
        if jar := self._readers.jar:
            with suppress(JarRefused, JarUnavailable, ConnectionBroke, NoAnswer):
                if toast := jar.call("getLastToast", timeout_s=_COURTESY_S):
                    jar.call("clearLastToast", timeout_s=_COURTESY_S)
        return toast or None

    def take_incidents(self) -> list[Incident]:
        return self._logs.take_incidents(self._readers.latest)

    def diagnose(self, package: str) -> tuple[str, str]:
        version = log = ""
        with suppress(FlowtapError), budget(_COURTESY_S):
            log = self._logs.recent()
            version = self._apps.version(package) if package else ""
        return version, log

    def close(self) -> None:
        atexit.unregister(self.close)
        self._adb.ignore_stop()
        for step in (self._readers.close, self._changed.restore_all):
            with suppress(FlowtapError), budget(_COURTESY_S):
                step()
