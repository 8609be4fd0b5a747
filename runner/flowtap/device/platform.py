"""What a platform supplies to the rest of flowtap."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from flowtap.actions import KEYS
from flowtap.driver import Driver
from flowtap.settings import DeviceSettings
from flowtap.stop import Stop

if TYPE_CHECKING:
    from flowtap.device.doctor import DeviceDoctor

S = TypeVar("S", bound=DeviceSettings)


class Platform(ABC, Generic[S]):
    """One platform. Every command loads this, so it imports its driver only in the methods that need it."""

    name: ClassVar[str]
    section: ClassVar[str]  # its key in flow files, the project file and flags
    settings: type[S]
    options: ClassVar[Mapping[str, str]]  # each field of its settings, and the option that sets it
    environment: ClassVar[Mapping[str, str]] = {}  # each environment variable, and the option that it sets
    keys: ClassVar[Sequence[str]] = KEYS
    button_steps: ClassVar[Mapping[str, str]] = {}  # each step that presses a system button, and its key
    refused_steps: ClassVar[Mapping[str, str]] = {}  # each step that it cannot do, and the error at load

    @abstractmethod
    def attached(self, settings: S) -> list[str]:
        """The serials of the devices that are ready for use."""

    @abstractmethod
    def resolve(self, settings: S, stop: Stop) -> S:
        """The settings with the serial, host and port filled in where they were left to defaults."""

    @abstractmethod
    def connect(self, settings: S, stop: Stop) -> Driver:
        """A driver for the device, ready for input. The caller closes it."""

    @abstractmethod
    def doctor(self, settings: S, stop: Stop) -> "DeviceDoctor":
        """The checks that `flowtap doctor` makes."""

    def permission(self, name: str) -> str:
        """A permission's full name."""
        return name
