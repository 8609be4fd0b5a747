"""What the driver's calls cost on the virtual device, and how long it takes to give up on a stalled one."""

import statistics
import time
from collections.abc import Callable
from contextlib import closing, suppress

from flowtap.device import Device, connect
from flowtap.device.protocol import Press
from flowtap.errors import DeviceError
from flowtap.settings import DeviceSettings
from flowtap.stopping import Stop
from flowtap.virtual import Fault, VirtualDevice


def median_ms(call: Callable[[], object], rounds: int) -> float:
    times = []
    for _ in range(rounds):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


def seconds_to_give_up(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    with suppress(DeviceError):
        call()
        raise SystemExit("a stalled call succeeded")
    return time.perf_counter() - started


def report_calls(device: Device) -> None:
    calls: dict[str, Callable[[], object]] = {
        "tap": lambda: device.touch(Press((540, 2000))),
        "read": device.read,
        "take_toast": device.take_toast,
        "take_incidents": device.take_incidents,
    }
    for name, call in calls.items():
        print(f"{name}: {median_ms(call, 200):.1f} ms")


def main() -> None:
    with VirtualDevice() as virtual:
        virtual.phone.open_url("lab://receipt")
        settings = DeviceSettings(serial=virtual.serial, adb_host="127.0.0.1", adb_port=virtual.adb_port)
        print(f"connect and close: {median_ms(lambda: connect(settings, Stop()).close(), 20):.0f} ms")
        with closing(connect(settings, Stop())) as device:
            report_calls(device)
            for fault, call in ((Fault.STALLED_CAPTURE, device.screenshot), (Fault.STALLED_READ, device.read)):
                virtual.faults.hold(fault)
                print(f"{fault}: {seconds_to_give_up(call):.1f} s")


if __name__ == "__main__":
    main()
