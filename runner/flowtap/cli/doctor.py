"""flowtap doctor"""

from itertools import chain

import click

from flowtap.cli import say
from flowtap.cli.options import Choices, OptionCommand, shared_options
from flowtap.errors import CouldNotTell
from flowtap.flow import settings_for
from flowtap.stopping import Stop

_MARKS = {"ok": "ok", "warning": "warn", "failed": "FAIL"}


@click.command(cls=OptionCommand)
@shared_options
def command(choices: Choices) -> None:
    """Check adb, devices and models, and give the fixes."""
    from flowtap.authoring.doctor import examine_devices, examine_models
    from flowtap.cli.devices import open_devices
    from flowtap.report.text import counted

    # With no device named, all are checked, and also those that are not ready.
    choices = Choices(choices.flags, tuple(name for name in choices.devices if name != "all"))
    settings, stop, failures = settings_for(choices.project()), Stop(), 0
    with open_devices(choices.devices, settings.device) as named:
        for finding in chain(examine_devices(named, settings.device, stop), examine_models(settings, stop)):
            say(f"{_MARKS[finding.health]:<5} {finding.subject:<12} {finding.text}")
            failures += finding.health == "failed"
    if failures:
        raise CouldNotTell(f"\n{counted(failures, 'problem')} to fix")
