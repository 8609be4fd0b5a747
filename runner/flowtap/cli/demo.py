"""flowtap demo"""

from dataclasses import replace
from pathlib import Path

import click

from flowtap.bundled import bundled
from flowtap.cli import echo
from flowtap.cli.options import Choices, ReportingCommand, open_option, out_option
from flowtap.project import PROJECT_FILE, Flags, load_project


@click.command(cls=ReportingCommand)
@out_option
@open_option
@click.option(
    "--bug",
    is_flag=False,
    flag_value="wrong-total",
    metavar="[NAME]",
    help="Seed a bug into the shop, to see it caught. Without a name, wrong-total.",
)
def command(out: Path, show: bool, bug: str | None) -> None:
    """Replay the bundled examples, with no device or model."""
    from flowtap.cli.devices import open_devices
    from flowtap.cli.suites import SuiteCommand, checked_suite, conclude
    from flowtap.suite.cases import Selection, select
    from flowtap.suite.forecast import forecast

    examples = bundled("flows/examples")
    # From the file system's root, so that a project around the installed package is not taken for the examples' own.
    folder = examples if (examples / PROJECT_FILE).exists() else Path(examples.anchor)
    project = load_project(Flags(options={"mode": "replay", "agent.output": ""}), folder=folder, environment={})
    suite = checked_suite(project, ["*.yaml"], examples)
    ready = []
    for case in suite.cases:
        if doubt := next((each for each in forecast(suite.flow(case), project) if each.need != "rules"), None):
            echo(f"{case.path.name} needs a model, and is left out: {doubt.step} ({doubt.why})")
        else:
            ready.append(replace(case, id=case.name))
    variation = f",bug={bug}" if bug else ""
    with open_devices([f"virtual{variation}"] * len(ready), suite.settings.device) as phones:
        suite.cases = [replace(case, address=phone) for case, phone in zip(ready, phones, strict=True)]
        rerun = Choices(Flags(options={"mode": "replay"}), (f"virtual{variation}",))
        summary = SuiteCommand(suite, select(suite, Selection()), (), out, rerun.as_arguments()).run()
    if bug:
        caught = "A flow caught it, so this run fails" if summary.verdict.status == "failed" else "No example caught it"
        echo(f"The shop was given the bug {bug}. {caught}.\n")
    conclude(summary, show=show)
