"""flowtap mcp"""

import os
from importlib.util import find_spec
from pathlib import Path

import click

from flowtap.cli.options import Choices, OptionCommand, shared_options
from flowtap.errors import FlowError


@click.command(cls=OptionCommand)
@click.argument("folder", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--trust-hooks", is_flag=True, help="Let the hooks in flowtap.yaml have any step, such as a shell command."
)
@shared_options
def command(*, folder: Path, trust_hooks: bool, choices: Choices) -> None:
    """Serve a coding agent over standard input and output, for the project in FOLDER."""
    if not find_spec("mcp"):
        raise FlowError("this command needs the MCP SDK. Install it with: pip install 'flowtap[mcp]'")
    from flowtap.cli.mcp.server import server_for

    os.chdir(folder)
    server_for(choices, trust_hooks=trust_hooks).run()
