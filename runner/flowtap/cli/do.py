"""flowtap do"""

import json
from functools import partial
from pathlib import Path

import click

from flowtap.authoring import MAX_STEPS
from flowtap.cli import echo
from flowtap.cli.options import Choices, OptionCommand, shared_options
from flowtap.errors import FlowError, Interrupted
from flowtap.results import StepResult
from flowtap.stop import Signals


@click.command(cls=OptionCommand)
@click.argument("request")
@click.option("--save", "path", type=click.Path(path_type=Path), metavar="FILE", help="Keep the steps as a flow.")
@click.option("--force", is_flag=True, help="Let --save replace a flow and its lock file.")
@click.option(
    "--max-steps", type=click.IntRange(1), default=MAX_STEPS, show_default=True, help="Give up after this many."
)
@shared_options
def command(*, request: str, path: Path | None, force: bool, max_steps: int, choices: Choices) -> None:
    """Carry out a whole request, and keep it as a flow."""
    from flowtap.authoring.draft import Draft
    from flowtap.authoring.draft_file import AlreadyThere, check_destination, replay_advice, save
    from flowtap.authoring.draft_steps import flow_text
    from flowtap.authoring.manager import Manager
    from flowtap.cli.devices import open_session
    from flowtap.formatting import counted, spending
    from flowtap.report.console import failure_lines, step_line
    from flowtap.session import RunContext

    try:
        if path:
            check_destination(path, overwrite=force)
    except AlreadyThere as error:
        raise FlowError(f"{error}. Choose another name, or replace it with --force") from None
    project = choices.with_options({"mode": "auto"}).project([path] if path else [])
    ended: list[StepResult] = []
    tell = partial(echo, err=True)  # only the answers go to standard output

    def on_step(result: StepResult) -> None:
        ended.append(result)
        tell(f"  {step_line(result)}")
        for line in failure_lines(result.failure) if result.failure else ():
            tell(f"       {line}")

    with Signals() as signals:
        try:
            with open_session(choices.devices, RunContext(project, signals.stop)) as session:
                session.on_step, draft = on_step, Draft(session)
                manager = Manager(draft, request, keeping=path is not None, on_thought=tell, max_steps=max_steps)
                try:
                    notes = manager.fulfil()
                finally:
                    if manager.answers:
                        echo(json.dumps(manager.answers, ensure_ascii=False, indent=2))
        except Interrupted:
            tell("Stopped. Nothing was saved.")
            raise click.exceptions.Exit(128 + (signals.received or 0)) from None

    tell(f"\nDone in {counted(len(ended), 'step')}; {spending(session.models.usage)}")
    if path:
        try:
            notes += save(draft, flow_text(manager.request, draft.steps, project), path, overwrite=force)
        except FlowError as error:
            raise FlowError(f"{error}\nThe flow was:\n{flow_text(manager.request, draft.steps, project)}") from None
        tell(f"Saved {path}. {replay_advice(path, project)}")
    for note in notes:
        tell(f"note: {note}")
