"""flowtap playground"""

import threading
from contextlib import closing, suppress
from functools import partial

import click

from flowtap.cli import echo
from flowtap.cli.options import Choices, OptionCommand, shared_options
from flowtap.errors import Interrupted
from flowtap.stop import Signals, Stop


@click.command(cls=OptionCommand)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="On 127.0.0.1. [default: a free one]")
@click.option("--open", "show", is_flag=True, help="Show the page in a browser.")
@shared_options
def command(*, port: int, show: bool, choices: Choices) -> None:
    """Build a flow on a local page that shows the device."""
    from flowtap.authoring.playground.controller import Controller
    from flowtap.authoring.playground.runs import Runs
    from flowtap.authoring.playground.server import serving
    from flowtap.cli.devices import open_connection
    from flowtap.session import RunContext

    project = choices.with_options({"mode": "auto"}).project()
    run = RunContext(project, Stop(stopping := threading.Event()))
    with closing(Runs(run, partial(open_connection, choices.devices, run))) as runs:
        controller = Controller(runs, stopping)
        with Signals() as signals, serving(controller, port) as url, suppress(Interrupted):
            echo(f"The playground is at {url}\nWhoever has this address controls the device. Ctrl-C ends it.")
            if show:
                import webbrowser

                webbrowser.open(url)
            while True:
                signals.stop.sleep(1)
    if controller.unsaved:
        echo(f"\nThese steps were not saved:\n\n{controller.unsaved}")
