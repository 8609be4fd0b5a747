"""flowtap playground"""

import threading
from contextlib import suppress

import click

from flowtap.cli import say
from flowtap.cli.options import Choices, OptionCommand, shared_options
from flowtap.cli.signals import Signals
from flowtap.errors import Interrupted
from flowtap.stopping import Stop


@click.command(cls=OptionCommand)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="On 127.0.0.1. [default: a free one]")
@click.option("--open", "show", is_flag=True, help="Show the page in a browser.")
@shared_options
def command(*, port: int, show: bool, choices: Choices) -> None:
    """Build a flow on a local page that shows the device."""
    from flowtap.authoring.playground.server import serving
    from flowtap.authoring.playground.workbench import Workbench
    from flowtap.authoring.session import Draft
    from flowtap.cli.devices import open_session
    from flowtap.session import RunContext

    project = choices.with_options({"mode": "auto"}).project()
    stop = Stop(stopping := threading.Event())
    with open_session(choices.devices, RunContext(project, stop)) as session:
        workbench = Workbench(Draft(session), stopping)
        with Signals() as signals, serving(workbench, port) as url, suppress(Interrupted):
            say(f"The playground is at {url}\nWhoever has this address controls the device. Ctrl-C ends it.")
            if show:
                import webbrowser

                webbrowser.open(url)
            while True:
                signals.stop.sleep(1)
    if workbench.unsaved:
        say(f"\nThese steps were not saved:\n\n{workbench.unsaved}")
