"""flowtap review"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from flowtap.cli import echo
from flowtap.cli.options import Choices, SuiteOptionCommand, out_option, shared_options
from flowtap.errors import NeedsModel
from flowtap.flow.model import Assert
from flowtap.project import Project
from flowtap.stop import Stop

if TYPE_CHECKING:
    from flowtap.assertions.types import Assertion


@click.command(cls=SuiteOptionCommand)
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@shared_options
@out_option
@click.option("--last-failed", is_flag=True, help="Only flows that did not pass in the output folder's last run.")
@click.option("--yes", is_flag=True, help="Agree to every change.")
def command(*, paths: tuple[str, ...], choices: Choices, out: Path, last_failed: bool, yes: bool) -> None:
    """Judge failed checks again after a redesign.

    Each new test is shown against the old one, and recorded if you agree. Nothing else is healed or written.
    """
    from flowtap.cli.suites import SuiteCommand, checked_suite, conclude, failed_last_time
    from flowtap.session import RunContext
    from flowtap.suite.cases import Selection, select
    from flowtap.suite.review import Reviewer
    from flowtap.suite.runner import Policy

    def run_context(project: Project, stop: Stop, **parts: Any) -> RunContext:
        reviewer = Reviewer(partial(_ask, stop, yes))
        return RunContext(project, stop, recordings=reviewer.recordings, review=reviewer.review, **parts)

    choices = choices.with_options({"mode": "replay", "judge": "true"})
    suite = checked_suite(choices.project(paths), paths, Path())
    if not (suite.settings.model or "insight" in suite.settings.role_models):
        raise NeedsModel("a review needs a model: pass --model PROVIDER:NAME, with its key in the environment")
    chains = select(suite, Selection(ids=failed_last_time(out) if last_failed else None))
    arguments, policy = choices.as_arguments(), Policy(at_once=1)
    conclude(
        SuiteCommand(suite, chains, choices.devices, out, arguments, policy, run_context=run_context, asks=True).run()
    )


def _ask(stop: Stop, yes: bool, check: Assert, old: "Assertion", new: "Assertion") -> bool:
    from flowtap.assertions.types import assertion_text

    echo(f"\n{check.at}: the recorded test fails, but the model finds the claim true")
    echo(f"  claim: {check.claim}\n  old:   {assertion_text(old)}\n  new:   {assertion_text(new)}")
    try:
        agreed = yes or stop.call(partial(click.confirm, "Record the new test?"))
    except click.Abort:
        echo("\nNobody answered. In a script, agree with --yes.")
        agreed = False
    echo("The new test is recorded.\n" if agreed else "The old test stays.\n")
    return agreed
