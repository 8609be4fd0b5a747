"""flowtap init"""

import os
from importlib import resources
from pathlib import Path

import click

from flowtap.bundled import bundled
from flowtap.cli import echo
from flowtap.errors import FlowError
from flowtap.project import PROJECT_FILE

_FIRST_FLOW = "flows/first.yaml"
_WORKFLOW = ".github/workflows/flowtap.yml"
_SCHEMAS = ("flow.schema.json", "project.schema.json")


@click.command()
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
@click.option("--ci", is_flag=True, help="Also write a GitHub Actions workflow that replays the flows.")
def command(folder: Path, ci: bool) -> None:
    """Write a project file and a first flow. No file is replaced."""
    package = resources.files("flowtap")
    files = {
        PROJECT_FILE: (package / "authoring/starter/flowtap.yaml").read_bytes(),
        _FIRST_FLOW: (package / "authoring/starter/first.yaml").read_bytes(),
        # Copies, so that the schema lines resolve in every checkout and with no network.
        **{f".flowtap-schemas/{name}": bundled(f"schemas/{name}").read_bytes() for name in _SCHEMAS},
        ".gitignore": b".env\nflowtap-out/\nflowtap-rerun*/\n",
    }
    if ci:
        files[_WORKFLOW] = (package / "templates/github-workflow.yml").read_bytes()
    kept = [name for name, content in files.items() if not _create(folder / name, content)]
    for name in files:
        echo(f"{'kept ' if name in kept else 'wrote'} {folder / name}")
    if ".gitignore" in kept:
        echo("\nMake sure that .gitignore has .env and flowtap-out/.")
    if ci:
        echo(f"\nIn {_WORKFLOW}, set FLOWTAP_SOURCE and add the step that builds your APK.")
    echo(f"\nNext: flowtap run {folder / _FIRST_FLOW} --device virtual")


def _create(path: Path, content: bytes) -> bool:
    """Write a new file. Returns False if something of that name is there already."""
    if os.path.lexists(path):
        return False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise FlowError(f"{path}: cannot write the file: {error.strerror}") from None
    return True
