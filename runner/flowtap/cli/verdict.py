"""The end of every command that has a verdict."""

import os
from typing import NoReturn

import click

from flowtap.report.console import open_console
from flowtap.report.github import publish
from flowtap.report.summary import Summary


def conclude(summary: Summary, *, show: bool = False) -> NoReturn:
    with open_console() as console:
        console.summary(summary)
    publish(summary, os.environ)
    if show and summary.report:
        import webbrowser

        webbrowser.open(summary.report.absolute().as_uri())
    raise click.exceptions.Exit(summary.verdict.exit_code)
