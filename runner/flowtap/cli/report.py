"""flowtap report"""

from pathlib import Path

import click

from flowtap.cli.options import DEFAULT_OUT, ReportingCommand, open_option


class _Command(ReportingCommand):
    reads_out = True


@click.command(cls=_Command)
@click.argument("folders", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="DIR...")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help=f"Where to write. [default: DIR if there is one, else {DEFAULT_OUT}]",
)
@open_option
def command(folders: tuple[Path, ...], out: Path | None, show: bool) -> None:
    """Rebuild a report from results, or merge shards into one."""
    from flowtap.cli.suites import conclude
    from flowtap.report.merge import merge

    conclude(merge(folders, out or (folders[0] if len(folders) == 1 else DEFAULT_OUT)), show=show)
