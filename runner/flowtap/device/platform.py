"""What a platform supplies to the rest of flowtap."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from flowtap.actions import KEYS, Action
from flowtap.driver import Driver
from flowtap.settings import DeviceSettings
from flowtap.stop import Stop

if TYPE_CHECKING:
    from flowtap.device.doctor import DeviceDoctor

S = TypeVar("S", bound=DeviceSettings)
BROWSER_OPTIONS = dict.fromkeys(("fileChooserAccept", "fileChooserAllowedDir", "viewport"), "needs a browser")
_BROWSER_STEPS = ("Reload", "GoForward", "setCookies", "clearCookies")


class Platform(ABC, Generic[S]):
    """One platform. Every command loads this, so it imports its driver only in the methods that need it."""

    name: ClassVar[str]
    section: ClassVar[str]  # its key in flow files, the project file and flags
    aliases: ClassVar[Mapping[str, Mapping[str, str]]] = {}  # other keys for it, and the options that each implies
    renamed: ClassVar[Mapping[str, str]] = {}  # each option of its section whose name means something else elsewhere
    settings: type[S]
    options: ClassVar[Mapping[str, str]]  # each field of its settings, and the option that sets it
    environment: ClassVar[Mapping[str, str]] = {}  # each environment variable, and the option that it sets
    paths: ClassVar[Sequence[str]] = ()  # the options that name a file or a folder to read
    opening: ClassVar[str] = "launch"  # the option that names what a flow opens
    must_open: ClassVar[bool] = False  # nothing shows until then, so it is required, and comes before any set-up
    pool: ClassVar[str] = ""  # what it starts for each flow that runs at once, if it has no devices
    recording_prefix: ClassVar[str] = ""  # such as "ios:", which keeps its recordings apart in a shared lock file
    keys: ClassVar[Sequence[str]] = KEYS
    combines_keys: ClassVar[bool] = False
    own_steps: ClassVar[Sequence[str]] = ()  # these and its button steps are refused on other platforms
    button_steps: ClassVar[Mapping[str, str]] = {}  # each step that presses a system button, and its key
    refused_steps: ClassVar[Mapping[str, str]] = {}  # each step that it cannot do, and the error at load
    refused_options: ClassVar[Mapping[str, str]] = {}  # likewise for the options of steps

    def conflicts(self, options: Mapping[str, object]) -> dict[str, str]:
        """Each of a flow's options that cannot be honoured, and why."""
        return {}

    def objection(self, action: Action) -> str:
        """Why a step's action cannot be done, as the rest of a sentence that starts with the step's key."""
        return ""

    def serial_of(self, name: str) -> str:
        """The serial of the device that --device names. Raises FlowError."""
        return name

    def runs_alone(self, settings: S) -> bool:
        """Whether flows with these settings must take turns on one member of the pool."""
        return False

    def attached(self, settings: S) -> list[str]:
        """The serials of the devices that are ready for use."""
        return []

    def resolve(self, settings: S, stop: Stop) -> S:
        """The settings with the serial, host and port filled in where they were left to defaults."""
        return settings

    @abstractmethod
    def connect(self, settings: S, stop: Stop) -> Driver:
        """A driver for the device, ready for input. The caller closes it."""

    def for_next_flow(self, driver: Driver, old: S, new: S) -> bool:
        """Make an open driver ready for another flow. Returns False if that takes a new one."""
        return old == new

    def doctor(self, settings: S, stop: Stop) -> "DeviceDoctor":
        """The checks that `flowtap doctor` makes."""
        from flowtap.device.doctor import DeviceDoctor

        return DeviceDoctor(settings, stop)

    def permission(self, name: str) -> str:
        """A permission's full name."""
        return name


def phone_refusals(
    name: str, back: str = "aiKeyboardPress: Back", home: str = "aiKeyboardPress: Home"
) -> dict[str, str]:
    """The steps that no phone can do, each with its error. `back` and `home` are this one's steps for those keys."""
    return {
        "javascript": f"javascript steps need a web page, and cannot run on {name}",
        **{step: f"{step} needs a mouse, and cannot run on {name}" for step in ("aiHover", "Hover")},
        **{step: f'{step} needs a mouse; on {name} use "aiLongPress"' for step in ("aiRightClick", "RightClick")},
        **{step: f"{step} needs a browser, and cannot run on {name}" for step in _BROWSER_STEPS},
        "Navigate": f'Navigate needs a browser; on {name} use "launch"',
        "GoBack": f'GoBack needs a browser; on {name} use "{back}"',
        "back": f'unknown step "back"; did you mean "{back}"?',
        "home": f'unknown step "home"; did you mean "{home}"?',
    }
