"""Whose fault it is when a flow's own shell command fails."""

import re

from flowtap.device.android.adb import Output
from flowtap.errors import FlowError, FlowtapError, StepFailed
from flowtap.formatting import clipped

_CANNOT_RUN = (126, 127)
# The shell names itself in its own complaints, also of a command that is not the last in a pipe or a list.
_FROM_THE_SHELL = re.compile(r"^(/system/bin/)?sh: (?!kill: )", re.MULTILINE)
_USAGE = re.compile(
    r"unknown (command|option)|^usage:|--help|bad argument|invalid (argument|option|command|namespace)"
    r"|argument expected|can't find service",
    re.IGNORECASE | re.MULTILINE,
)


def shell_error(output: Output) -> FlowtapError:
    """A command that never ran says nothing about the app. One that ran and failed may be the flow's check of it."""
    complaint = output.stderr.strip() or output.stdout.strip()
    reason = f"exit code {output.code}: {clipped(complaint, 400)}"
    if output.code in _CANNOT_RUN or _FROM_THE_SHELL.search(output.stderr) or _USAGE.search(complaint):
        return FlowError(f"the shell command is missing or malformed, with {reason}", log=output.text)
    return StepFailed(f"the shell command failed with {reason}", log=output.text)
