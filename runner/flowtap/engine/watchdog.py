"""Crashes and hangs. One of the app under test fails the step, and another app's dialog is dismissed."""

from collections.abc import Callable
from contextlib import suppress

from flowtap.driver import Driver, Press
from flowtap.errors import DeviceError, FlowtapError, InputInDoubt, NeedsModel, RecordingMiss, StepFailed
from flowtap.screen import Screen
from flowtap.screen.tree import Purpose
from flowtap.stop import Stop

_BUTTONS: tuple[Purpose, ...] = ("error_wait", "error_close")
_MOST_DISMISSALS = 3  # in a row
_CLOSING_READS = 10
_ABOUT_THE_APP = (StepFailed, NeedsModel, RecordingMiss)  # a lost tap also shows as a missing target


class _AppDied(StepFailed):
    pass


class Watchdog:
    def __init__(self, device: Driver, stop: Stop, note: Callable[[str], None]) -> None:
        self._device, self._stop, self._note = device, stop, note
        self._under_test: dict[str, None] = {}
        self._early_hangs: dict[str, StepFailed] = {}  # from before it was known which app is under test
        self._dismissals = 0
        self._input_in_flight = False  # sent since the last clear reading, or awaited by a field with the focus
        self.input_in_doubt = False

    @property
    def app(self) -> str | None:
        """The app that the flow used last."""
        return next(reversed(self._under_test), None)

    def watch(self, package: str) -> None:
        if package and not self._device.is_system_app(package):
            self._under_test.pop(package, None)
            self._under_test[package] = None
            if hang := self._early_hangs.pop(package, None):
                raise hang

    def sending(self) -> None:
        self._input_in_flight = True

    def excused(self, error: FlowtapError) -> FlowtapError:
        """Blame the device instead of the app if another app's dialog may have taken some input."""
        if not (self.input_in_doubt and isinstance(error, _ABOUT_THE_APP)) or isinstance(error, _AppDied):
            return error
        message = f"{error}; but another app's error dialog may have taken a tap or some keys. Run the flow again"
        return DeviceError(message, expected=error.expected, seen=error.seen)

    def check(self) -> bool:
        """Raise if the app under test has crashed or hung. Returns True if another app has."""
        incidents = self._device.take_incidents()
        for incident in incidents:
            what = f"{incident.package} {'crashed' if incident.kind == 'crash' else 'stopped responding'}"
            if incident.package in self._under_test:
                raise _AppDied(what, log=incident.log)
            if incident.kind == "hang" and not self._under_test:
                self._early_hangs[incident.package] = _AppDied(what, log=incident.log)
            self.input_in_doubt |= self._input_in_flight and incident.kind == "hang"
            self._note(what)
        return bool(incidents)

    def intercept(self, screen: Screen) -> bool:
        button = _dialog_button(screen)
        if button is None:
            self._dismissals = 0
            self._input_in_flight = screen.focused_field is not None
            self.watch(screen.package)
            return False
        self.check()
        self.input_in_doubt |= self._input_in_flight
        self._dismissals += 1
        if self._dismissals > _MOST_DISMISSALS:
            raise DeviceError("another app's error dialog keeps coming back; restart the device")
        with suppress(InputInDoubt):  # the next reading tells
            self._device.touch(Press(button))
        self._note("dismissed another app's error dialog")
        for _ in range(_CLOSING_READS):  # a second tap would land on what lies beneath
            if _dialog_button(self._device.read()) is None:
                break
            self._stop.sleep(0.1)
        return True


def _dialog_button(screen: Screen) -> tuple[int, int] | None:
    points = {each.node.purpose: each.point for each in screen.elements if each.node.purpose in _BUTTONS}
    return next((points[name] for name in _BUTTONS if name in points), None)
