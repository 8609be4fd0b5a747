"""Trying each thing that a run depends on. The errors of the layers below already say how to put them right."""

import io
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, get_args

from PIL import Image

from flowtap.device.protocol import Device
from flowtap.device.server import AdbServer
from flowtap.errors import FlowtapError, StepFailed
from flowtap.llm import ImagesRefused, Models, ModelSession, Prompt
from flowtap.llm.schemas import BOOLEAN, record
from flowtap.report.text import counted, duration
from flowtap.screen.pixels import is_black
from flowtap.settings import DeviceSettings, ModelRole, Settings
from flowtap.stopping import Stop
from flowtap.suite.connections import Address, Connection

Health = Literal["ok", "warning", "failed"]
_Outcome = tuple[Health, str]

_SAMPLE = "flowtap é 中"
_KEY_S = 10
_QUESTION = Prompt("This is a test of the connection.", 'Reply in JSON, with "ready" set to true.')


@dataclass(frozen=True)
class Finding:
    subject: str
    health: Health
    text: str


def examine_devices(named: list[Address], settings: DeviceSettings, stop: Stop) -> Iterator[Finding]:
    """Those named, else the one in the settings, else all that are attached."""
    addresses = named or [Address.of(settings)]
    try:
        server = AdbServer(addresses[0].applied(settings), stop)
        states = server.start()
    except FlowtapError as error:
        yield Finding("adb", "failed", str(error))
        return
    yield Finding("adb", "ok", f"its server at {server.host}:{server.port} lists {counted(len(states), 'device')}")
    if addresses[0].serial is None and states:
        addresses = [replace(addresses[0], serial=serial) for serial in sorted(states)]
    for address in addresses:
        try:
            yield from _examine_device(address, replace(settings, allow_shell=True), stop)
        except FlowtapError as error:
            yield Finding("device", "failed", str(error))


def examine_models(settings: Settings, stop: Stop) -> Iterator[Finding]:
    """One small question to each model, however many roles it has."""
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
            finding = _tried("model", partial(_ask, models.session(stop), shared[0]))
            yield replace(finding, text=f"{endpoint.name} ({which}): {finding.text}")


def _examine_device(address: Address, settings: DeviceSettings, stop: Stop) -> Iterator[Finding]:
    with closing(Connection(address.resolved(settings, stop), stop)) as connection:
        if not connection.claim(lambda _: None, still_wanted=lambda: False):
            yield Finding("device", "warning", f"another flowtap run is using {connection.serial}. Try again after it")
            return
        device = connection.device(settings)
        info = device.info()
        yield Finding("device", "ok", f"{info.serial}: {info.model}, API {info.api_level}, {info.locale}")
        yield _tried("reader", partial(_read, device, settings))
        yield _tried("screenshots", partial(_capture, device))
        yield _tried("typing", partial(_type, device))


def _tried(subject: str, trial: Callable[[], _Outcome]) -> Finding:
    try:
        return Finding(subject, *trial())
    except FlowtapError as error:
        return Finding(subject, "failed", str(error))


def _read(device: Device, settings: DeviceSettings) -> _Outcome:
    started = time.monotonic()
    screen, reader = device.read(), device.info().reader
    told = f"{reader} read {counted(len(screen.elements), 'element')} in {_since(started)}"
    if reader == "dump" and settings.reader == "auto":
        why = "See why with: flowtap doctor --android.reader jar"
        return "warning", f"{told}. The faster jar did not start, so runs are slow and see no toasts. {why}"
    return "ok", told


def _capture(device: Device) -> _Outcome:
    started = time.monotonic()
    image = device.screenshot()
    if is_black(image):
        return "warning", "the picture is black, as for a secure window (FLAG_SECURE). Use a build without that flag"
    return "ok", f"{len(image) >> 10} KiB in {_since(started)}"


def _type(device: Device) -> _Outcome:
    """Text goes only into an empty field that already has the focus, and is taken out again."""
    try:
        device.shell("input keyevent KEYCODE_WAKEUP", _KEY_S)  # changes nothing, since the screen is on
    except StepFailed:
        return "failed", 'the device refuses keys from adb. Turn on "USB debugging (Security settings)" and reboot it'
    focused = (each for each in device.read().elements if each.role == "field" and "focused" in each.states)
    if any(not each.value and "password" not in each.states for each in focused):
        sample = _SAMPLE if device.info().reader != "dump" else _SAMPLE.split()[0]
        try:
            device.type_text(sample, "replace")
        finally:
            device.type_text("", "clear")
        told = f'typed "{sample}" in the focused field, read it back and cleared it'
    else:
        told = "the device takes keys. To try text too, put the cursor in an empty field and run this again"
    if device.info().reader == "dump":
        return "warning", f"{told}. Text beyond ASCII needs the jar or Portal as the reader"
    return "ok", told


def _ask(models: ModelSession, role: ModelRole) -> _Outcome:
    def ask(prompt: Prompt) -> None:
        models.ask(role, prompt, record(ready=BOOLEAN), bool)

    started, picture = time.monotonic(), io.BytesIO()
    Image.new("RGB", (64, 64), "white").save(picture, "PNG")
    try:
        ask(_QUESTION.with_images(picture.getvalue()) if models.sees(role) and role != "manager" else _QUESTION)
    except ImagesRefused:
        ask(_QUESTION)
        return "warning", "it answers, but takes no images. For games, icons and colours, choose a model with vision"
    return "ok", f"answered in {_since(started)}"


def _since(started: float) -> str:
    return duration(round((time.monotonic() - started) * 1000))
