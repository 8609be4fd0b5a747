"""The one way in which input reaches the device."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from flowtap.driver import Driver, Gesture
from flowtap.engine.observing import Observer
from flowtap.engine.watchdog import Watchdog
from flowtap.stopping import Stop


@dataclass(frozen=True)
class Hands:
    _device: Driver
    observer: Observer
    watchdog: Watchdog
    _stop: Stop

    @contextmanager
    def sending(self) -> Iterator[Driver]:
        """From here on, no earlier reading of the screen counts."""
        self._stop.check()
        self.observer.outdate()
        self.watchdog.sending()
        with self.observer.timing("act"):
            yield self._device

    def touch(self, gesture: Gesture) -> None:
        with self.sending() as device:
            device.touch(gesture)

    def pixels(self, dp: int | None) -> int:
        return (dp or 0) * self._device.info().density // 160

    def slop(self, plus_dp: int = 0) -> int:
        """The pixels of a stroke that are ignored before a list follows the finger."""
        return self.pixels(self._device.touch_slop_dp + plus_dp)
