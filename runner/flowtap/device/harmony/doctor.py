"""What `flowtap doctor` adds for HarmonyOS: hdc, its devices, and the crash logs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from flowtap.device.connection import Address
from flowtap.device.doctor import DeviceDoctor, Diagnosis, Finding
from flowtap.device.harmony.driver import HarmonyDriver
from flowtap.device.harmony.hdc import Hdc
from flowtap.device.harmony.platform import HarmonySettings
from flowtap.driver import Driver
from flowtap.errors import FlowtapError
from flowtap.formatting import counted


class HarmonyDoctor(DeviceDoctor):
    settings: HarmonySettings

    def examine(self, addresses: Sequence[Address]) -> Iterator[Finding]:
        try:
            hdc = Hdc(self.settings.hdc_path, self.stop)
            states = hdc.targets()
        except FlowtapError as error:
            yield Finding("hdc", "failed", str(error))
            return
        yield Finding("hdc", "ok", f"{hdc.path} lists {counted(len(states), 'device')}")
        if addresses[0].serial is None and states:
            addresses = [replace(addresses[0], serial=serial) for serial in sorted(states)]
        yield from super().examine(addresses)

    def try_apps(self, driver: Driver) -> Diagnosis:
        assert isinstance(driver, HarmonyDriver)
        if driver.crashes.has_logs:
            return "ok", "crashes and hangs are read from the device's fault logs"
        return "warning", "the fault logs are closed, so a crash has no log and a hang is not seen"
