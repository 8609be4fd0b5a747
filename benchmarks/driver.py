"""What the driver's calls cost on the virtual device, and how long it takes to give up on a stalled one."""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress

from benchmarks.table import Row
from flowtap.device.android.platform import AndroidSettings
from flowtap.device.registry import PLATFORMS
from flowtap.driver import Driver, Press
from flowtap.errors import DeviceError
from flowtap.stop import Stop
from flowtap.virtual import Fault, VirtualDevice

connect = PLATFORMS["android"].connect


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
        raise RuntimeError("a stalled call succeeded")
    return time.perf_counter() - started


def call_costs(device: Driver, rounds: int) -> Iterator[Row]:
    calls: dict[str, Callable[[], object]] = {
        "tap": lambda: device.touch(Press((540, 2000))),
        "read": device.read,
        "take_toast": device.take_toast,
        "take_incidents": device.take_incidents,
    }
    for name, call in calls.items():
        yield Row(name, f"{median_ms(call, rounds):.1f} ms")


def measure(quick: bool = False) -> Iterator[Row]:
    with VirtualDevice() as virtual:
        virtual.phone.open_url("lab://receipt")
        settings = AndroidSettings(serial=virtual.serial, host="127.0.0.1", port=virtual.adb_port)
        yield Row("connect and close", f"{median_ms(lambda: connect(settings, Stop()).close(), 20):.0f} ms")
        with closing(connect(settings, Stop())) as device:
            yield from call_costs(device, 20 if quick else 200)
            if quick:
                return
            for fault, call in ((Fault.STALLED_CAPTURE, device.screenshot), (Fault.STALLED_READ, device.read)):
                virtual.faults.hold(fault)
                yield Row(f"giving up on {fault}", f"{seconds_to_give_up(call):.1f} s")
