"""flowtap run"""

import os
import re
import shlex
from pathlib import Path

import click

from flowtap.cli.options import Choices, SuiteOptionCommand, mode_option, open_option, out_option, shared_options
from flowtap.project import load_batch, with_dotenv


def _shard(_context: click.Context, _option: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter("it is I/N with I from 1 to N, such as 2/4")
    return int(match[1]), int(match[2])


def _tags(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [tag.strip() for text in given for tag in text.split(",")]


@click.command(cls=SuiteOptionCommand, epilog="Any option can be a flag: --android.deviceId ID, --limits.flowMs 60000.")
@click.argument("paths", nargs=-1, metavar="PATH...")
@shared_options
@mode_option
@click.option("--judge", is_flag=True, help="In replay, let a model answer assertions and queries that need one.")
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Generate the same values as an earlier run.")
@out_option
@open_option
@click.option("--tag", "tags", multiple=True, callback=_tags, metavar="A,B", help="Only flows with one of these tags.")
@click.option("--exclude-tag", "excluded", multiple=True, callback=_tags, metavar="A,B", help="Tags to leave out.")
@click.option("--last-failed", is_flag=True, help="Only flows that did not pass in the output folder's last run.")
@click.option("--row", type=click.IntRange(1), metavar="N", help="Only this row of a flow's table.")
@click.option("--case", "titles", multiple=True, metavar="NAME", help="Only the case of this name. May be repeated.")
@click.option("--shard", callback=_shard, metavar="I/N", help="Run part I of N.")
@click.option("--retry", type=click.IntRange(0), metavar="N", help="Further attempts for a flow that does not pass.")
@click.option("--fail-fast/--continue-on-error", default=None, help="Stop after a failed flow, or go on (default).")
@click.option("--concurrent", type=click.IntRange(1), metavar="N", help="The most flows at once.")
@click.option("--config", type=click.Path(path_type=Path), metavar="FILE", help="A Midscene batch file.")
@click.option("--files", is_flag=True, help="The paths that follow are relative to the batch file, if there is one.")
@click.option("--summary", metavar="FILE", help="Also write a summary in Midscene's form.")
@click.option("--setup", multiple=True, metavar="FILE", help="A flow to run before the others. May be repeated.")
@click.option("--headed", is_flag=True, help="Show the browser.")
@click.option("--keep-window", is_flag=True, help="Show the browser, and leave it open at the end.")
@click.option("--share-browser-context", "shared", is_flag=True, help="Keep cookies and storage from flow to flow.")
@click.option("--dotenv-debug", is_flag=True, hidden=True, expose_value=False)
def command(
    *,
    paths: tuple[str, ...],
    choices: Choices,
    mode: str | None,
    judge: bool,
    seed: int | None,
    out: Path,
    show: bool,
    tags: list[str],
    excluded: list[str],
    last_failed: bool,
    row: int | None,
    titles: tuple[str, ...],
    shard: tuple[int, int] | None,
    retry: int | None,
    fail_fast: bool | None,
    concurrent: int | None,
    config: Path | None,
    files: bool,
    summary: str | None,
    setup: tuple[str, ...],
    headed: bool,
    keep_window: bool,
    shared: bool,
) -> None:
    """Run flow files, folders and globs."""
    from flowtap.cli.suites import SuiteCommand, checked_suite, conclude, failed_last_time
    from flowtap.formatting import relative
    from flowtap.report.shards import new_origin
    from flowtap.suite.cases import Selection, digest_of, select
    from flowtap.suite.midscene import summary_path, write_summary
    from flowtap.suite.runner import Policy

    batch, base = None, Path()
    if config:
        environment = with_dotenv(os.environ, [Path()], override=choices.flags.dotenv_override)
        batch = load_batch(config, environment)
        base = config.parent if files or not paths else base
        if not paths:
            setup, paths = (*setup, *batch.patterns[: batch.setups]), batch.patterns[batch.setups :]
        summary = batch.summary if summary is None else summary
        retry, concurrent = batch.retry if retry is None else retry, concurrent or batch.concurrent
        fail_fast = not batch.continue_on_error if fail_fast is None else fail_fast
    if not (paths or (batch and setup)):
        raise click.UsageError("name a flow file, a folder or a glob, or give --config")

    switches = {"judge": judge, "web.headed": headed, "web.keepWindow": keep_window, "web.shareBrowserContext": shared}
    choices = choices.with_options({"mode": mode, **{name: "true" for name, is_on in switches.items() if is_on}})
    choices = choices.with_options({"seed": None if seed is None else str(seed)})
    project = choices.project([base / (paths or setup)[0]], batch)
    suite = checked_suite(project, paths, base, batch, setup)
    ids = failed_last_time(out) if last_failed else None
    selection = Selection(tags=tags, excluded_tags=excluded, ids=ids, row=row, titles=titles, shard=shard)
    chains = select(suite, selection)
    origin = shard and new_origin(shard, digest_of(suite, selection), out, project.environment)
    arguments = choices.as_arguments()
    if batch:  # a rerun needs its options, and must leave its summary alone
        arguments += " " + shlex.join(["--config", relative(batch.path), *(["--summary", ""] if batch.summary else [])])
    policy = Policy(retries=retry or 0, fail_fast=bool(fail_fast), at_once=concurrent)
    ended = SuiteCommand(suite, chains, choices.devices, out, arguments, policy, origin).run()
    if summary:
        outputs = {case.id: case.output for case in suite.cases if case.output and case.output.exists()}
        path = summary_path(summary, project.environment)
        ended.run.notes += write_summary(path, out, outputs, ended.report)
    conclude(ended, show=show)
