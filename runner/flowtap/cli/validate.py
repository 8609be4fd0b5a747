"""flowtap validate"""

from pathlib import Path

import click

from flowtap.cli import say
from flowtap.cli.options import Choices
from flowtap.suite.inspection import Inspection


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--locks", is_flag=True, help="Also list the steps that would not replay without a model.")
def command(paths: tuple[str, ...], locks: bool) -> None:
    """Check flow files, with no device, key or variable values."""
    project = Choices().project(paths)
    inspection = Inspection(project, needs_values=False)
    files = dict.fromkeys(found.path for found in inspection.files(paths, Path()))
    flows = filter(None, map(inspection.flow, files))
    for _ in flows:
        pass
    for message in inspection.messages:
        say(message)
    if inspection.errors:
        raise click.exceptions.Exit(2)
