"""flowtap doctor"""

import io
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import get_args

import click

from flowtap.cli import echo
from flowtap.cli.devices import open_devices
from flowtap.cli.options import Choices, OptionCommand, shared_options
from flowtap.device.connection import Address
from flowtap.device.doctor import DeviceDoctor, Diagnosis, Finding, since, tried
from flowtap.device.registry import PLATFORMS
from flowtap.errors import CouldNotTell
from flowtap.formatting import counted
from flowtap.llm import ImagesRefused, ModelClient, Models, Prompt
from flowtap.llm.replies import BOOLEAN, record
from flowtap.project import settings_for
from flowtap.settings import ModelRole, Settings
from flowtap.stop import Stop

_MARKS = {"ok": "ok", "warning": "warn", "failed": "FAIL"}
_QUESTION = Prompt("This is a test of the connection.", 'Reply in JSON, with "ready" set to true.')


@click.command(cls=OptionCommand)
@shared_options
def command(choices: Choices) -> None:
    """Check devices, browsers and models, and give the fixes."""
    # With no device named, all are checked, and also those that are not ready.
    choices = Choices(choices.flags, tuple(name for name in choices.devices if name != "all"))
    settings, stop, failures = settings_for(choices.project()), Stop(), 0
    device = settings.device
    doctor = DeviceDoctor(device, stop) if device.driver else PLATFORMS[device.platform].doctor(device, stop)
    with open_devices(choices.devices, device) as named:
        for finding in chain(doctor.examine(named or [Address.of(device)]), _examine_models(settings, stop)):
            echo(f"{_MARKS[finding.health]:<5} {finding.subject:<12} {finding.text}")
            failures += finding.health == "failed"
    if failures:
        raise CouldNotTell(f"\n{counted(failures, 'problem')} to fix")


def _examine_models(settings: Settings, stop: Stop) -> Iterator[Finding]:
    """Ask each model one small question, however many roles it has."""
    models = Models(replace(settings, mode="auto"))
    roles: dict[object, list[ModelRole]] = {}
    for role in get_args(ModelRole):
        roles.setdefault(models.endpoint(role), []).append(role)
    for shared in roles.values():
        which, endpoint = ", ".join(shared), models.endpoint(shared[0])
        if endpoint is None:
            advice = "Recordings and plainly worded steps need none. For the rest, pass --model PROVIDER:NAME"
            yield Finding("model", "warning", f"none is set for {which}. {advice}")
        else:
            finding = tried("model", partial(_ask, models.client(stop), shared[0]))
            yield replace(finding, text=f"{endpoint.name} ({which}): {finding.text}")


def _ask(models: ModelClient, role: ModelRole) -> Diagnosis:
    from PIL import Image

    def ask(prompt: Prompt) -> None:
        models.ask(role, prompt, record(ready=BOOLEAN), bool)

    started, picture = time.monotonic(), io.BytesIO()
    Image.new("RGB", (64, 64), "white").save(picture, "PNG")
    try:
        ask(_QUESTION.with_images(picture.getvalue()) if models.sees(role) and role != "manager" else _QUESTION)
    except ImagesRefused:
        ask(_QUESTION)
        return "warning", "it answers, but takes no images. For games, icons and colours, choose a model with vision"
    return "ok", f"answered in {since(started)}"
