"""A virtual device as its users hold it: something to start, to reach over ADB, and to look inside."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import Self

from flowtap.virtual.adb.adbd import listen_as_adbd
from flowtap.virtual.adb.server import AdbServer
from flowtap.virtual.adb.services import Services
from flowtap.virtual.android import Android
from flowtap.virtual.faults import Faults
from flowtap.virtual.latencies import INSTANT, Latencies
from flowtap.virtual.phone import Phone


class VirtualDevice:
    """While entered, it listens on loopback: as an adb server on `adb_port`, and for `adb connect` on `adbd_port`."""

    adb_port: int

    def __init__(
        self,
        api: int = 35,
        latencies: Latencies = INSTANT,
        faults: Faults | None = None,
        phone: Phone | None = None,
        *,
        serial: str = "emulator-5554",
        portal: bool = False,
        emulator: bool = True,
        adbd_port: int = 0,
    ) -> None:
        self.serial = serial
        self.adbd_port = adbd_port
        self.phone = phone or Phone()
        self.faults = faults or Faults()
        self.android = Android(serial, api, self.phone, latencies, self.faults, portal)
        if emulator:
            self.android.properties["ro.kernel.qemu" if api == 30 else "ro.boot.qemu"] = "1"
        self.commands = self.android.commands
        if latencies != INSTANT:
            self.phone.transition_time, self.phone.launch_time = latencies.transition, latencies.launch

    def __enter__(self) -> Self:
        self._server = VirtualServer([self]).__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.__exit__()


class VirtualServer:
    """Runs any number of virtual devices behind one adb server."""

    adb_port: int

    def __init__(self, devices: Sequence[VirtualDevice]) -> None:
        if len({device.serial for device in devices}) < len(devices):
            raise ValueError("virtual devices on one server need different serials")
        self.devices = devices

    def __enter__(self) -> Self:
        services = [Services(device.android) for device in self.devices]
        with ExitStack() as stack:
            server = stack.enter_context(closing(AdbServer(services)))
            self.adb_port = server.port
            for device, its_services in zip(self.devices, services, strict=True):
                adbd = stack.enter_context(closing(listen_as_adbd(its_services, device.adbd_port)))
                device.adb_port, device.adbd_port = server.port, adbd.port
            self._running = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()
