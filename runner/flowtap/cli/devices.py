"""What --device names: attached devices, and virtual ones that last as long as the command."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Any

from flowtap.cli import echo
from flowtap.device.connection import Address, Connection
from flowtap.device.registry import PLATFORMS, platform_of, split_device
from flowtap.errors import DeviceError, FlowError
from flowtap.settings import DeviceSettings

if TYPE_CHECKING:
    from flowtap.flow.model import Flow
    from flowtap.session import RunContext, Session
    from flowtap.virtual import VirtualDevice
_MOST_VIRTUAL = 64
_FIRST_PORT = 5554  # in the serial, as for emulators
_VIRTUAL = re.compile(
    r"virtual(?::(?P<count>\d{1,9}))?(?P<variations>(?:,realistic|,(?:bug|change|seed|today)=[^,]*)*)"
)


@contextmanager
def open_devices(
    named: Sequence[str], settings: DeviceSettings, others: Mapping[str, DeviceSettings] | None = None
) -> Iterator[list[Address]]:
    """The addresses of the named devices, in order and each once. Virtual ones are started.

    A name with no platform is of that of `settings`. `others` has the settings of each further platform in use.
    """
    addresses: list[Address] = []
    virtual: list[VirtualDevice] = []
    with ExitStack() as running:
        in_use = {**(others or {}), settings.platform: settings}
        for written in named:
            platform, name = split_device(written)
            platform = platform or (platform_of().section if is_virtual(name) else settings.platform)
            phones = [key for key, each in in_use.items() if not PLATFORMS[key].pool]
            if is_virtual(name) and platform != platform_of().section:
                raise FlowError(f"--device {written}: the virtual device runs {platform_of().name} only")
            if phones and platform not in phones:
                wanted = " and ".join(PLATFORMS[key].name for key in phones)
                raise FlowError(
                    f"--device {written} runs {PLATFORMS[platform].name} flows, and these are for {wanted}. "
                    "Choose with --platform"
                )
            if is_virtual(name):
                virtual += (started := virtual_devices(name, len(virtual)))
                for device in map(running.enter_context, started):
                    addresses.append(Address(device.serial, "127.0.0.1", device.adb_port, private=True))
            else:
                own = in_use.get(platform, settings)
                serials = _all_attached(own) if name == "all" else [PLATFORMS[platform].serial_of(name)]
                addresses += [replace(Address.of(own), serial=serial) for serial in serials]
        yield list(dict.fromkeys(addresses))


@contextmanager
def open_connection(named: Sequence[str], run: "RunContext") -> Iterator[Connection]:
    """The device of a command that works on one, reserved for it."""
    settings = run.settings.device
    if run.project.flags.platforms[1:]:
        raise FlowError("--platform: this command works on one platform")
    with open_devices(named, settings) as addresses:
        if len(addresses) > 1:
            raise FlowError("--device: this command works on one device")
        address = next(iter(addresses), Address.of(settings)).resolved(settings, run.stop)
        with closing(Connection(address, run.stop)) as connection:
            connection.claim(partial(echo, err=True))
            yield connection


@contextmanager
def open_session(named: Sequence[str], run: "RunContext", flow: "Flow | None" = None) -> Iterator["Session"]:
    from flowtap.session import Session

    with open_connection(named, run) as connection, closing(Session(run, connection, flow)) as session:
        yield session


def is_virtual(name: str) -> bool:
    return re.match(r"virtual($|[:,])", split_device(name)[1]) is not None


def virtual_devices(name: str, earlier: int = 0) -> list["VirtualDevice"]:
    """Make virtual devices, not yet started, from virtual[:N][,realistic][,bug=NAME][,change=NAME][,KEY=VALUE]."""
    from flowtap.virtual import INSTANT, REALISTIC, Phone, VirtualDevice

    match = _VIRTUAL.fullmatch(name)
    if not match or not 1 <= (count := int(match["count"] or 1)) <= _MOST_VIRTUAL:
        raise FlowError(
            f"{name}: a virtual device is virtual[:N][,realistic][,bug=NAME][,change=NAME][,seed=N][,today=DATE], "
            f"with N from 1 to {_MOST_VIRTUAL}"
        )
    words = match["variations"].split(",")
    changes, bugs, seeds, days = (
        [word.removeprefix(key) for word in words if word.startswith(key)]
        for key in ("change=", "bug=", "seed=", "today=")
    )
    try:
        dated: dict[str, Any] = {"today": _day(days[-1])} if days else {}
        phones = [Phone(changes, bugs, int(seeds[-1]) if seeds else 0, **dated) for _ in range(count)]
    except ValueError as error:
        raise FlowError(f"{name}: {error}") from None
    latencies = REALISTIC if "realistic" in words else INSTANT
    return [
        VirtualDevice(latencies=latencies, phone=phone, serial=f"emulator-{_FIRST_PORT + 2 * number}")
        for number, phone in enumerate(phones, earlier)
    ]


def _day(text: str) -> date:
    with suppress(ValueError):
        if 1971 <= (day := date.fromisoformat(text)).year <= 2999:
            return day
    raise ValueError("today is a date from 1971 to 2999, such as 2027-03-10")


def _all_attached(settings: DeviceSettings) -> list[str]:
    if serials := PLATFORMS[settings.platform].attached(settings):
        return serials
    raise DeviceError("--device all: no device is ready. See why with `flowtap doctor`, or try --device virtual")
