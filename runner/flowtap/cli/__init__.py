"""The command line. Each command is the `command` of one module, which is imported only when it is used."""

import atexit
import gc
import os
import signal
import sys
from importlib import import_module
from typing import Any

import click

from flowtap.errors import FlowError, FlowtapError, Interrupted, StepFailed

_COMMANDS = (
    "run",
    "validate",
    "do",
    "playground",
    "mcp",
    "screen",
    "init",
    "schema",
    "doctor",
    "review",
    "report",
    "demo",
    "virtual",
)
_EXIT_CODES = {StepFailed: 1, FlowError: 2, Interrupted: 128 + signal.SIGINT, FlowtapError: 3}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"flowtap.cli.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _COMMANDS and not ctx.resilient_parsing:
            from flowtap.flow.problems import near_match, quoted

            hint = near_match(args[0], _COMMANDS) or '; flows are run with "flowtap run PATH"'
            ctx.fail(f"unknown command {quoted(args[0])}{hint}")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        gc.set_threshold(100_000, 1, 1)  # imports and trees make many objects and few cycles
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(_EXIT_CODES[Interrupted])
        except FlowtapError as error:
            echo(str(error), err=True)
            ctx.exit(next(code for kind, code in _EXIT_CODES.items() if isinstance(error, kind)))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="flowtap", message="flowtap %(version)s")
def main() -> None:
    """Plain-language test flows for phones and the web. A model works them out once, and they replay without one."""
    atexit.register(gc.freeze)  # else Python takes every module apart as it exits, for a tenth of a second
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: PTH123, SIM115 - None if it was closed at the start
    sys.stderr = sys.stderr or sys.stdout


def echo(text: str, *, err: bool = False) -> None:
    """Print text that may come from a file or an app, so that it cannot act on the terminal."""
    from flowtap.formatting import printable, write

    write(sys.stderr if err else sys.stdout, printable(text, keep="\n") + "\n")
