"""flowtap review"""

from functools import partial
from pathlib import Path
from typing import Any

import click

from flowtap.cli import echo
from flowtap.cli.options import Choices, SuiteOptionCommand, out_option, shared_options
from flowtap.errors import NeedsModel
from flowtap.project import Project
from flowtap.stop import Stop


@click.command(cls=SuiteOptionCommand)
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@shared_options
@out_option
@click.option("--last-failed", is_flag=True, help="Only flows that did not pass in the output folder's last run.")
@click.option("--yes", is_flag=True, help="Agree to every change.")
def command(*, paths: tuple[str, ...], choices: Choices, out: Path, last_failed: bool, yes: bool) -> None:
    """Repair recorded actions, assertions and queries after a redesign.

    A model works out again what no longer fits. Each lock file's diff is shown, and written if you agree. An assertion
    that is false still fails.
    """
    from flowtap.cli.suites import SuiteCommand, checked_suite, conclude, failed_last_time
    from flowtap.session import RunContext
    from flowtap.suite.cases import Selection, select
    from flowtap.suite.review import Reviewer
    from flowtap.suite.runner import Policy

    reviewers: list[Reviewer] = []

    def run_context(project: Project, stop: Stop, **parts: Any) -> RunContext:
        reviewers.append(reviewer := Reviewer(partial(_ask, stop, yes)))
        return RunContext(project, stop, recordings=reviewer.recordings, review=True, **parts)

    choices = choices.with_options({"mode": "auto"})
    suite = checked_suite(choices.project(paths), paths, Path())
    if not (suite.settings.model or "insight" in suite.settings.role_models):
        raise NeedsModel("a review needs a model: pass --model PROVIDER:NAME, with its key in the environment")
    chains = select(suite, Selection(ids=failed_last_time(out) if last_failed else None))
    arguments, policy = choices.as_arguments(), Policy(at_once=1)
    run = SuiteCommand(suite, chains, choices.devices, out, arguments, policy, run_context=run_context, asks=True).run()
    if not all(agreed for reviewer in reviewers for agreed in reviewer.decisions.values()):
        echo("A repair was not agreed to, so its flow will stop again.")
        raise SystemExit(1)
    conclude(run)


def _ask(stop: Stop, yes: bool, lock: Path, diff: list[str]) -> bool:
    echo(f"\n{lock}:")
    for line in diff:
        echo(f"  {line}")
    try:
        agreed = yes or stop.call(partial(click.confirm, "Write these changes?"))
    except click.Abort:
        echo("\nNobody answered. In a script, agree with --yes.")
        agreed = False
    echo("The changes are written.\n" if agreed else "The lock file stays as it was.\n")
    return agreed
