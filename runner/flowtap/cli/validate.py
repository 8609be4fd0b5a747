"""flowtap validate"""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import click

from flowtap.cli import echo
from flowtap.cli.options import Choices, platform_option
from flowtap.flow.model import Flow
from flowtap.formatting import counted
from flowtap.project import Flags, Project
from flowtap.suite.validation import Validation


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--locks", is_flag=True, help="Also list the steps that would not replay, and exit 3 if there are any.")
@click.option("--judge", is_flag=True, help="With --locks, accept the steps that `run --judge` would answer.")
@platform_option
def command(paths: tuple[str, ...], locks: bool, judge: bool, platforms: tuple[str, ...]) -> None:
    """Check flow files, with no device, key or variable values."""
    project = Choices(Flags(platforms=platforms)).project(paths)
    validation = Validation(project, needs_values=False)
    files = {found.path: found for found in validation.files(paths, Path())}
    flows = (flow for found in files.values() for flow in validation.flows(found, to_run=False))
    doubts = _doubts(flows, project, validation, judge) if locks else {}
    for _ in flows:  # reading them is the check
        pass
    for message in [*validation.messages, *doubts]:
        echo(message)
    stuck = sum(doubts.values())
    outcome = counted(validation.errors, "error") if validation.errors else "no errors"
    echo(
        f"{counted(len(files), 'file')}: {outcome}" + (f"; {counted(stuck, 'step')} would not replay" if locks else "")
    )
    raise click.exceptions.Exit(2 if validation.errors else 3 if stuck else 0)


def _doubts(flows: Iterable[Flow], project: Project, validation: Validation, judge: bool) -> dict[str, bool]:
    """A line for each step that may not replay, and whether that would stop a replay."""
    from flowtap.suite.forecast import forecast

    doubts = {}
    for flow in chain(filter(None, (project.before_all, project.after_all)), flows):
        with validation.noting():
            for doubt in forecast(flow, project):
                doubts[str(doubt)] = doubt.need == "model" or (doubt.need == "judge" and not judge)
    return doubts
