"""flowtap doctor"""

from itertools import chain

import click

from flowtap.cli import say
from flowtap.cli.options import Choices, OptionCommand, shared_options
from flowtap.device.registry import PLATFORMS
from flowtap.errors import CouldNotTell
from flowtap.flow import settings_for
from flowtap.stopping import Stop

_MARKS = {"ok": "ok", "warning": "warn", "failed": "FAIL"}


@click.command(cls=OptionCommand)
@shared_options
def command(choices: Choices) -> None:
    """Check adb, devices and models, and give the fixes."""
    from flowtap.cli.devices import open_devices
    from flowtap.device.connection import Address
    from flowtap.device.doctor import DeviceDoctor
    from flowtap.formatting import counted
    from flowtap.llm.doctor import examine_models

    # With no device named, all are checked, and also those that are not ready.
    choices = Choices(choices.flags, tuple(name for name in choices.devices if name != "all"))
    settings, stop, failures = settings_for(choices.project()), Stop(), 0
    device = settings.device
    doctor = DeviceDoctor(device, stop) if device.driver else PLATFORMS[device.platform].doctor(device, stop)
    with open_devices(choices.devices, device) as named:
        for finding in chain(doctor.examine(named or [Address.of(device)]), examine_models(settings, stop)):
            say(f"{_MARKS[finding.health]:<5} {finding.subject:<12} {finding.text}")
            failures += finding.health == "failed"
    if failures:
        raise CouldNotTell(f"\n{counted(failures, 'problem')} to fix")
