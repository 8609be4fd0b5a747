"""Actions on the device and not on its screen. Each state that a flow sets is put back when the flow ends."""

import os
from pathlib import Path
from typing import Any

from flowtap import actions
from flowtap.actions import DeviceAction
from flowtap.device.state import state_value
from flowtap.driver import Driver
from flowtap.engine.input import InputSender
from flowtap.engine.waits import EffectWatch
from flowtap.errors import DeviceError, FlowError, FlowtapError, StepFailed
from flowtap.planning.plan import Outcome
from flowtap.screen import Screen
from flowtap.settings import Limits
from flowtap.variables import Variables, map_texts

_REDRAW_S = 1.0  # Android makes an activity anew after most of these changes


class DeviceControl:
    def __init__(self, device: Driver, limits: Limits, variables: Variables) -> None:
        self._device, self._secrets, self._effect_s = device, variables.secrets, limits.effect_ms / 1000
        self._saved: dict[tuple[str, str], Any] = {}  # by state and app, from before the first change
        self._behind = ""  # the app that was sent to the background
        self.language = ""  # that the flow has set

    def execute(self, action: DeviceAction, screen: Screen, sender: InputSender) -> Outcome:
        action = map_texts(action, self._secrets.reveal)  # only a flow's own words make one of these
        match action:
            case actions.SetDevice():
                self._set(action, screen, sender)
            case actions.Background():
                self._leave(screen, sender)
                if action.ms is not None:
                    sender.observer.wait(action.ms / 1000)
                    self._come_back(sender)
            case actions.Foreground():
                self._come_back(sender)
            case actions.PushFile():
                if not os.path.isfile(action.file):  # noqa: PTH113 - Path.is_file raises on a name that is too long
                    raise FlowError(f"cannot put {action.file} on the device: there is no such file")
                with sender.sending() as device:
                    return Outcome(f"it is at {device.push_file(Path(action.file), action.destination)}")
            case actions.SetCookies() | actions.ClearCookies():
                with sender.sending() as device:
                    device.change_cookies(action)
        return Outcome("done")

    def restore(self) -> FlowtapError | None:
        """Put every state back, the latest first. Returns the first trouble, after trying them all."""
        troubles = []
        while self._saved:
            (name, _), saved = self._saved.popitem()
            try:
                self._device.restore_state(name, saved)
            except FlowtapError as error:
                troubles.append(type(error)(f"could not put {name} back: {error}"))
        self.language = ""
        return next(iter(troubles), None)

    def _set(self, action: actions.SetDevice, screen: Screen, sender: InputSender) -> None:
        values = {name: state_value(name, text) for name, text in action.states}
        app, watch = action.app or sender.watchdog.app or "", EffectWatch(sender.observer, screen, pixels=False)
        for name, value in values.items():
            key = name, app if name == "language" else ""
            with sender.sending() as device:
                if key not in self._saved:
                    self._saved[key] = device.save_state(name, app)
                device.set_state(name, value, app)
        self.language = values.get("language", self.language)
        if not screen.url:  # a page is read only once it is idle
            watch.outcome(min(_REDRAW_S, self._effect_s))

    def _leave(self, screen: Screen, sender: InputSender) -> None:
        app = screen.package
        if not app or self._device.is_system_app(app):
            raise StepFailed("no app is in front, so none can be sent to the background")
        with sender.sending() as device:
            device.press("home")
        if all(now.package == app for now in sender.observer.watch(self._effect_s)):
            raise DeviceError(f"{app} is still in front after Home was pressed")
        self._behind = app

    def _come_back(self, sender: InputSender) -> None:
        if not (app := self._behind or sender.watchdog.app):
            raise FlowError("no app has been in use, so none can be brought back; use launch")
        sender.watchdog.check()  # a launch would hide that it crashed meanwhile
        with sender.sending() as device:
            device.manage(actions.Launch(app))
        if not any(now.package == app or now.has_dialog for now in sender.observer.watch(self._effect_s)):
            raise StepFailed(f"{app} did not come back to the front")
        self._behind = ""
