"""What a step would do on one screen. The engine runs it as ever, on a device that takes no input."""

from dataclasses import dataclass, replace
from typing import NoReturn

from flowtap.actions import AppAction, TypingMode
from flowtap.device.protocol import Device, Gesture, Incident, Press
from flowtap.engine.running import FlowRun
from flowtap.errors import CouldNotTell, FlowError, Interrupted
from flowtap.flow.model import Call, Check, Flow, Sleep, Step
from flowtap.results import DeviceInfo, StepResult
from flowtap.screen import Screen
from flowtap.screen.tree import Point
from flowtap.settings import DeviceSettings
from flowtap.stopping import Stop
from flowtap.suite.connections import Address, Connection
from flowtap.suite.rigging import Rigging


class _WouldAct(Interrupted):
    """Ends the step at its first action."""


class StillDevice:
    """A `Device` that shows one screen for ever. Only pictures come from the device behind it, if there is one."""

    def __init__(self, screen: Screen, info: DeviceInfo, live: Device | None = None) -> None:
        self._screen, self._info, self._live = screen, info, live
        self.touched: Point | None = None

    def info(self) -> DeviceInfo:
        return self._info

    def read(self) -> Screen:
        return self._screen

    def screenshot(self) -> bytes:
        if self._live is None:
            raise CouldNotTell("this step needs a screenshot, and a saved tree has none")
        return self._live.screenshot()

    def touch(self, gesture: Gesture) -> NoReturn:
        self.touched = gesture.point if isinstance(gesture, Press) else None
        raise _WouldAct("act")

    def press(self, key: str) -> NoReturn:
        raise _WouldAct("act")

    def type_text(self, text: str, mode: TypingMode, delay_ms: int | None = None) -> NoReturn:
        raise _WouldAct("act")

    def hide_keyboard(self) -> NoReturn:
        raise _WouldAct("act")

    def manage(self, action: AppAction) -> NoReturn:
        raise _WouldAct("act")

    def shell(self, command: str, timeout_s: float) -> NoReturn:
        raise _WouldAct("act")

    def take_toast(self) -> None:
        return None

    def take_incidents(self) -> list[Incident]:
        return []

    def diagnose(self, package: str) -> tuple[str, str]:
        return "", ""

    def close(self) -> None:
        pass


class _StillConnection(Connection):
    def __init__(self, still: StillDevice, stop: Stop) -> None:
        super().__init__(Address(still.info().serial, private=True), stop)
        self._still = still

    def device(self, settings: DeviceSettings) -> Device:
        return self._still


@dataclass(frozen=True)
class Preview:
    result: StepResult
    would_act: bool


class Previewer:
    """Recordings are read, and never written."""

    def __init__(self, rigging: Rigging, flow: Flow, device: StillDevice) -> None:
        rig = rigging.rig(flow, _StillConnection(device, rigging.stop), row=1 if flow.rows else 0)
        at_once = replace(rig.settings.limits, check_ms=0, find_ms=0, load_ms=0)  # nothing is going to change
        self.settings = replace(rig.settings, limits=at_once)
        self._recordings = rig.recordings
        self._run = FlowRun(replace(flow, handlers=()), replace(rig, settings=self.settings, knowledge=None))

    @property
    def screen(self) -> Screen:
        """With secrets hidden."""
        return self._run.steps.device.read()

    def preview(self, step: Step) -> Preview:
        if isinstance(step, Call | Sleep):
            raise FlowError(f"{step.at}: this step neither touches nor concludes anything by itself")
        if isinstance(step, Check) and step.wait_ms:
            variants = self._recordings.variants(step)
            self._recordings.adopt(step := replace(step, wait_ms=1), variants)
        (result,) = self._run.step(step)
        return Preview(result, isinstance(self._run.steps.error, _WouldAct))
