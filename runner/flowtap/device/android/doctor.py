"""What `flowtap doctor` adds for Android: the adb server, the reader and blocked input."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from flowtap.device.android.adb import CALL_S, AdbServer
from flowtap.device.android.jar import CHOOSE_JAR
from flowtap.device.android.platform import AndroidSettings
from flowtap.device.connection import Address
from flowtap.device.doctor import DeviceDoctor, Diagnosis, Finding
from flowtap.driver import DeviceInfo, Driver
from flowtap.errors import FlowtapError, StepFailed
from flowtap.formatting import counted
from flowtap.stop import Stop


class AndroidDoctor(DeviceDoctor):
    settings: AndroidSettings

    def __init__(self, settings: AndroidSettings, stop: Stop) -> None:
        super().__init__(replace(settings, allow_shell=True), stop)

    def examine(self, addresses: Sequence[Address]) -> Iterator[Finding]:
        """Check the server, then the devices named, or all of its devices if none is."""
        first = addresses[0]
        try:
            server = AdbServer(replace(self.settings, host=first.host, port=first.port), self.stop)
            states = server.start()
        except FlowtapError as error:
            yield Finding("adb", "failed", str(error))
            return
        yield Finding("adb", "ok", f"its server at {server.host}:{server.port} lists {counted(len(states), 'device')}")
        if first.serial is None and states:
            addresses = [replace(first, serial=serial) for serial in sorted(states)]
        yield from super().examine(addresses)

    def describe(self, info: DeviceInfo) -> str:
        return f"{info.serial}: {info.model}, API {info.api_level}, {info.locale}"

    def try_reading(self, driver: Driver) -> Diagnosis:
        health, told = super().try_reading(driver)
        if driver.info().reader == "dump" and self.settings.reader == "auto":
            return "warning", (
                f"{told}, so runs are slow and see no toasts. On a phone, install and enable Portal, or {CHOOSE_JAR}. "
                "On an emulator the jar did not start. See why with: flowtap doctor --android.reader jar"
            )
        return health, told

    def try_typing(self, driver: Driver, sample: str = "flowtap é 中") -> Diagnosis:
        try:
            driver.shell("input keyevent KEYCODE_WAKEUP", CALL_S)  # changes nothing, since the screen is on
        except StepFailed:
            return (
                "failed",
                'the device refuses keys from adb. Turn on "USB debugging (Security settings)" and reboot it',
            )
        ascii_only = driver.info().reader == "dump"
        told = "the device takes keys; " + super().try_typing(driver, sample.split()[0] if ascii_only else sample)[1]
        return ("warning", f"{told}. Text beyond ASCII needs Portal or `reader: jar`") if ascii_only else ("ok", told)
