"""flowtap validate"""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import click

from flowtap.cli import say
from flowtap.cli.options import Choices
from flowtap.flow import Flow, Project
from flowtap.formatting import counted
from flowtap.suite.inspection import Inspection


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--locks", is_flag=True, help="Also list the steps that would not replay, and exit 3 if there are any.")
@click.option("--judge", is_flag=True, help="With --locks, accept the steps that `run --judge` would answer.")
def command(paths: tuple[str, ...], locks: bool, judge: bool) -> None:
    """Check flow files, with no device, key or variable values."""
    project = Choices().project(paths)
    inspection = Inspection(project, needs_values=False)
    files = dict.fromkeys(found.path for found in inspection.files(paths, Path()))
    flows = filter(None, map(inspection.flow, files))
    doubts = _doubts(flows, project, inspection, judge) if locks else {}
    for _ in flows:  # reading them is the check
        pass
    for message in [*inspection.messages, *doubts]:
        say(message)
    stuck = sum(doubts.values())
    outcome = counted(inspection.errors, "error") if inspection.errors else "no errors"
    say(f"{counted(len(files), 'file')}: {outcome}" + (f"; {counted(stuck, 'step')} would not replay" if locks else ""))
    raise click.exceptions.Exit(2 if inspection.errors else 3 if stuck else 0)


def _doubts(flows: Iterable[Flow], project: Project, inspection: Inspection, judge: bool) -> dict[str, bool]:
    """Each line, and whether its step would stop a replay."""
    from flowtap.suite.forecast import forecast

    doubts = {}
    for flow in chain(filter(None, (project.before_all, project.after_all)), flows):
        with inspection.noting():
            for doubt in forecast(flow, project):
                doubts[str(doubt)] = doubt.need == "model" or (doubt.need == "judge" and not judge)
    return doubts
