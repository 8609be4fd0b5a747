"""Every error that a user can meet, sorted by who must act."""

from collections.abc import Sequence
from typing import Literal

# "changed" is an element that is gone: a bug or a redesign. The step fails if that makes its claim false.
Blame = Literal["app", "changed", "recording", "flow", "device", "model"]


class FlowtapError(Exception):
    """An error that is shown as its message, never as a traceback."""

    blame: Blame = "flow"
    subject = ""  # of a check: the element that was found and is wrong
    wanted: tuple[str, ...] | None = None  # of a check: the wording that it looked for
    picture: bytes | None = None  # of a visual check: the pixels that it looked for

    def __init__(
        self,
        message: str,
        *,
        expected: str | None = None,
        seen: str | None = None,
        candidates: Sequence[str] = (),
        log: str | None = None,
        blame: Blame | None = None,
    ) -> None:
        super().__init__(message)
        self.expected = expected
        self.seen = seen
        self.candidates = tuple(candidates)
        self.log = log
        self.blame = blame or self.blame


class FlowError(FlowtapError):
    """A flow file, the project file or the command line is wrong. Exit code 2."""


class StepFailed(FlowtapError, AssertionError):
    """The app did not do what the flow says. Exit code 1."""

    blame: Blame = "app"


class CouldNotTell(FlowtapError):
    """There is no evidence either way: never a pass, and not the app's failure. Exit code 3."""


class RecordingMiss(CouldNotTell):
    """The recording does not fit this screen, or cannot be read."""

    blame: Blame = "recording"


class DeviceError(CouldNotTell):
    blame: Blame = "device"


class DeviceLost(DeviceError):
    """The device is offline or gone, so another may take over its flow."""


class InputInDoubt(DeviceError):
    """Input may or may not have arrived. It is never sent again, but its effect can show that it did."""


class ScreenshotForbidden(DeviceError):
    """The screenshot is black, as for a secure window."""


class UnreadableScreen(DeviceError):
    """The tree is cut off, malformed or missing, which is not the same as empty."""


class ModelError(CouldNotTell):
    blame: Blame = "model"


class NeedsModel(ModelError):
    """Only a model could do this step, and none is set or allowed."""


class ContextOverflow(ModelError):
    """The prompt does not fit the server's context."""


class Interrupted(FlowtapError):
    """The user or a signal stopped the run."""
