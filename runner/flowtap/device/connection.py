"""Reserving a device across threads and processes, and connecting to it."""

import hashlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from flowtap.device.custom import open_custom
from flowtap.device.registry import PLATFORMS, platform_of
from flowtap.driver import Driver
from flowtap.errors import DeviceError, FlowError
from flowtap.settings import LOCAL_HOSTS, DeviceSettings
from flowtap.stop import Stop

if TYPE_CHECKING:
    from filelock import BaseFileLock

_POLL_S = 0.2


@dataclass(frozen=True, slots=True)
class Address:
    serial: str | None = None  # None is the only device there is
    host: str | None = None
    port: int | None = None
    private: bool = False  # it lives in this process, where no other run can want it
    driver: Callable[[], Driver] | None = None  # the user's own
    pool: str = ""  # the platform that starts it on demand; any other of that pool would do as well
    platform: str = platform_of().section  # of a device that is neither in a pool nor the user's own

    @classmethod
    def of(cls, settings: DeviceSettings) -> "Address":
        if settings.driver:
            return cls(str(settings.driver), private=True, driver=settings.driver)
        if name := PLATFORMS[settings.platform].pool:
            return cls(name, private=True, pool=settings.platform)
        return cls(settings.serial, settings.host, settings.port, platform=settings.platform)

    @property
    def runs(self) -> str:
        """The platform whose flows it runs. The user's own driver runs any."""
        return "" if self.driver else self.pool or self.platform

    def applied(self, settings: DeviceSettings) -> DeviceSettings:
        return replace(settings, serial=self.serial, host=self.host, port=self.port)

    def resolved(self, settings: DeviceSettings, stop: Stop) -> "Address":
        """The address with nothing left to defaults, so that two addresses of one device are equal."""
        if self.driver or self.pool:
            return self
        found = PLATFORMS[self.platform].resolve(self.applied(settings), stop)
        host = LOCAL_HOSTS[0] if found.host == "localhost" else found.host
        return replace(self, serial=found.serial, host=host, port=found.port)


class Connection:
    """One device, at a resolved address."""

    def __init__(self, address: Address, stop: Stop) -> None:
        self.address, self.serial, self._stop = address, address.serial or "", stop
        self._lock: BaseFileLock | None = None
        self._open: tuple[DeviceSettings, Driver] | None = None

    def claim(self, tell: Callable[[str], None], still_wanted: Callable[[], bool] = lambda: True) -> bool:
        """Wait until no other run holds the device. The system frees the claim of a run that was killed."""
        if self.address.private or self._lock or self._try_claim():
            return True
        tell(f"waiting for {self.serial}, which another flowtap run is using")
        while still_wanted():
            self._stop.sleep(_POLL_S)
            if self._try_claim():
                return True
        return False

    def driver(self, settings: DeviceSettings, *, afresh: bool = True) -> Driver:
        """The device's driver, ready for a flow. It connects again only after `drop`, or if the platform must."""
        if self._open and not afresh:
            return self._open[1]
        if self.address.runs not in ("", settings.platform):
            wanted, own = PLATFORMS[settings.platform].name, PLATFORMS[self.address.runs].name
            raise FlowError(f"this flow is for {wanted}, and {self.serial} runs {own} flows")
        settings, custom = self.address.applied(settings), self.address.driver
        platform, opened = PLATFORMS[settings.platform], self._open
        if opened and (
            custom or (type(opened[0]) is type(settings) and platform.for_next_flow(opened[1], opened[0], settings))
        ):
            self._open = settings, opened[1]
        else:
            self.drop()
            self._open = settings, open_custom(custom, self._stop) if custom else platform.connect(settings, self._stop)
        return self._open[1]

    def drop(self) -> None:
        opened, self._open = self._open, None
        if opened:
            opened[1].close()

    def close(self) -> None:
        self.drop()
        if self._lock:
            self._lock.release()
            self._lock = None

    def _try_claim(self) -> bool:
        from filelock import FileLock, Timeout

        host = "" if self.address.host in LOCAL_HOSTS else self.address.host
        name = hashlib.sha256(f"{host}:{self.address.port}/{self.serial}".encode()).hexdigest()[:24]
        lock = FileLock(Path(tempfile.gettempdir(), f"flowtap-device-{name}.lock"), mode=0o666, thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return False
        except OSError as error:
            raise DeviceError(f"cannot reserve {self.serial}: {error}") from None
        self._lock = lock
        return True
