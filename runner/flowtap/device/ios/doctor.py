"""What `flowtap doctor` adds for iOS: WebDriverAgent's version, the depth limit and simctl."""

from flowtap.device.doctor import DeviceDoctor, Diagnosis
from flowtap.device.ios.driver import IosDriver
from flowtap.device.ios.parser import MAX_DEPTH
from flowtap.driver import Driver


class IosDoctor(DeviceDoctor):
    def try_reading(self, driver: Driver) -> Diagnosis:
        assert isinstance(driver, IosDriver)
        health, told = super().try_reading(driver)
        if driver.reader.is_cut_off:
            return "warning", f"{told}, and iOS leaves out what is nested deeper than {MAX_DEPTH} views. Flatten them"
        if not driver.has_hints:
            return "warning", f"{told}. Before version 9.7 it gives a placeholder as the field's value, so update it"
        return health, told

    def try_apps(self, driver: Driver) -> Diagnosis:
        assert isinstance(driver, IosDriver)
        if driver.simulator is None:
            return "ok", "this is no simulator, so install, clearData and grant cannot be used"
        return "ok", f"install, clearData and grant go to the simulator {driver.simulator.udid}"
