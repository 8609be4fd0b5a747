"""flowtap init"""

import json
import os
import sys
from importlib import resources
from pathlib import Path

import click

from flowtap.bundled import bundled
from flowtap.cli import echo
from flowtap.cli.schema import FOLDER, SCHEMAS
from flowtap.errors import FlowError
from flowtap.project import PROJECT_FILE

_FIRST_FLOW = "flows/first.yaml"
_WORKFLOW = ".github/workflows/flowtap.yml"
_SKILL = ".claude/skills/flowtap/SKILL.md"


@click.command()
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
@click.option("--ci", is_flag=True, help="Also write a GitHub Actions workflow that replays the flows.")
@click.option("--agent", is_flag=True, help="Also write a skill for coding agents, and print the MCP configuration.")
def command(folder: Path, ci: bool, agent: bool) -> None:
    """Write a project file and a first flow.

    No file is replaced, and a project that has flows gets no further one.
    """
    package = resources.files("flowtap")
    files = {
        PROJECT_FILE: (package / "authoring/starter/flowtap.yaml").read_bytes(),
        _FIRST_FLOW: (package / "authoring/starter/first.yaml").read_bytes(),
        **{f"{FOLDER}/{name}": bundled(f"schemas/{name}").read_bytes() for name in SCHEMAS},
        ".gitignore": b".env\nflowtap-out/\nflowtap-rerun*/\n",
    }
    if not (folder / _FIRST_FLOW).exists() and any(folder.glob("flows/**/*.y*ml")):
        del files[_FIRST_FLOW]  # it would join the project's own suite, and need an Android device
    if ci:
        files[_WORKFLOW] = (package / "templates/github-workflow.yml").read_bytes()
    if agent:
        files[_SKILL] = (package / "templates/skill.md").read_bytes()
    kept = [name for name, content in files.items() if not _create(folder / name, content)]
    for name in files:
        echo(f"{'kept ' if name in kept else 'wrote'} {folder / name}")
    if ".gitignore" in kept:
        echo("\nMake sure that .gitignore has .env, flowtap-out/ and flowtap-rerun*/.")
    if ci:
        echo(f"\nIn {_WORKFLOW}, set FLOWTAP_SOURCE and add the step that builds your APK.")
        echo("For a web app, replace its emulator steps as docs/guide/ci.md shows.")
    if agent:
        server = {"command": sys.executable, "args": ["-m", "flowtap", "mcp", str(folder.absolute())]}
        echo("\nAdd this to your agent's MCP configuration, such as .mcp.json. It needs flowtap[mcp].")
        echo(json.dumps({"mcpServers": {"flowtap": server}}, indent=2))
    if _FIRST_FLOW in files:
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
