"""Trying a device as a run would use it. Each error already says how to fix its cause."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Literal

from flowtap.device.connection import Address, Connection
from flowtap.driver import DeviceInfo, Driver
from flowtap.errors import FlowtapError
from flowtap.formatting import counted, duration
from flowtap.settings import DeviceSettings
from flowtap.stop import Stop

Health = Literal["ok", "warning", "failed"]
Diagnosis = tuple[Health, str]


@dataclass(frozen=True)
class Finding:
    subject: str
    health: Health
    text: str


class DeviceDoctor:
    """The checks that suit any driver. A platform adds its own in a subclass."""

    def __init__(self, settings: DeviceSettings, stop: Stop) -> None:
        self.settings, self.stop = settings, stop

    def examine(self, addresses: Sequence[Address]) -> Iterator[Finding]:
        for address in addresses:
            try:
                yield from self._examine_device(address)
            except FlowtapError as error:
                yield Finding("device", "failed", str(error))

    def describe(self, info: DeviceInfo) -> str:
        return ", ".join(filter(None, [info.serial, info.model, info.locale]))

    def try_reading(self, driver: Driver) -> Diagnosis:
        started = time.monotonic()
        elements = counted(len(driver.read().elements), "element")
        return "ok", f"{driver.info().reader or 'it'} read {elements} in {since(started)}"

    def try_screenshot(self, driver: Driver) -> Diagnosis:
        from flowtap.screen.pixels import is_black

        started = time.monotonic()
        image = driver.screenshot()
        if is_black(image):
            return "warning", "the picture is black, as for a secure window. Use a build that allows screenshots"
        return "ok", f"{len(image) >> 10} KiB in {since(started)}"

    def try_typing(self, driver: Driver, sample: str = "flowtap é 中") -> Diagnosis:
        """Type only into an empty field that already has the focus, and clear it again."""
        field = driver.read().focused_field
        if field is None or field.value or "password" in field.states:
            return "ok", "no text was tried. For that, put the cursor in an empty field and run this again"
        try:
            checked = driver.type_text(sample, "replace")
        finally:
            driver.type_text("", "clear")
        return "ok", f'typed "{sample}" in the focused field{", read it back" * checked} and cleared it'

    def try_apps(self, driver: Driver) -> Diagnosis | None:
        """How well apps can be prepared and watched, on a platform where that varies."""
        return None

    def _examine_device(self, address: Address) -> Iterator[Finding]:
        with closing(Connection(address.resolved(self.settings, self.stop), self.stop)) as connection:
            if not connection.claim(lambda _: None, still_wanted=lambda: False):
                yield Finding(
                    "device", "warning", f"another flowtap run is using {connection.serial}. Try again after it"
                )
                return
            driver = connection.driver(self.settings)
            yield Finding("device", "ok", self.describe(driver.info()))
            yield tried("reader", partial(self.try_reading, driver))
            yield tried("screenshots", partial(self.try_screenshot, driver))
            yield tried("typing", partial(self.try_typing, driver))
            if diagnosis := self.try_apps(driver):
                yield Finding("apps", *diagnosis)


def tried(subject: str, trial: Callable[[], Diagnosis]) -> Finding:
    try:
        return Finding(subject, *trial())
    except FlowtapError as error:
        return Finding(subject, "failed", str(error))


def since(started: float) -> str:
    return duration(round((time.monotonic() - started) * 1000))
