"""flowtap virtual"""

from contextlib import ExitStack, suppress

import click

from flowtap.cli import echo
from flowtap.errors import DeviceError, Interrupted
from flowtap.stop import Signals


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="For adb connect. [default: a free one]")
@click.option("--bug", "bugs", multiple=True, metavar="NAME", help="Seed a bug. May be repeated.")
@click.option("--change", "changes", multiple=True, metavar="NAME", help="Make a harmless change. May be repeated.")
@click.option("--today", metavar="DATE", help="The date on the device. [default: 2027-03-09]")
@click.option("--realistic", is_flag=True, help="Be as slow as a real device.")
def command(port: int, bugs: tuple[str, ...], changes: tuple[str, ...], today: str | None, realistic: bool) -> None:
    """Leave a virtual device running for any `adb connect`."""
    from flowtap.cli.devices import virtual_devices

    variations = [
        *(f"bug={name}" for name in bugs),
        *(f"change={name}" for name in changes),
        *([f"today={today}"] if today else []),
        *["realistic"] * realistic,
    ]
    (device,) = virtual_devices(",".join(["virtual", *variations]))
    device.adbd_port = port
    with Signals() as signals, ExitStack() as running:
        try:
            running.enter_context(device)
        except OSError as error:
            raise DeviceError(f"cannot listen on port {port}: {error.strerror}") from None
        echo(f"A virtual device is running; Ctrl-C ends it.\n  adb connect 127.0.0.1:{device.adbd_port}")
        flags = f"--device {device.serial} --android.remoteAdbPort {device.adb_port}"
        echo(f"With no adb installed:\n  flowtap run PATH {flags}")
        with suppress(Interrupted):
            while True:
                signals.stop.sleep(60)
