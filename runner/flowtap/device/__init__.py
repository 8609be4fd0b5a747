"""The device protocol, and ADB behind it. adbutils is loaded only once a device is wanted."""

from flowtap.device.protocol import Device
from flowtap.settings import DeviceSettings
from flowtap.stopping import Stop

__all__ = ["Device", "attached_serials", "connect"]


def connect(settings: DeviceSettings, stop: Stop) -> Device:
    """The chosen device: booted, awake and with its reader running. The caller closes it."""
    from flowtap.device.android import AndroidDevice
    from flowtap.device.server import AdbServer

    server = AdbServer(settings, stop)
    return AndroidDevice(server, server.choose(settings.serial), settings)


def attached_serials(settings: DeviceSettings) -> list[str]:
    """The devices that are ready for use."""
    from flowtap.device.server import AdbServer

    states = AdbServer(settings, Stop()).start()
    return sorted(serial for serial, state in states.items() if state == "device")
