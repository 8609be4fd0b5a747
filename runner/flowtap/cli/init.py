"""flowtap init"""

import json
import os
import shlex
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
@click.option("--web.url", "url", metavar="URL", help="Start a project for the web app at this address.")
@click.option("--ci", is_flag=True, help="Also write a GitHub Actions workflow that replays the flows.")
@click.option("--agent", is_flag=True, help="Also write a skill for coding agents, and print the MCP configuration.")
def command(folder: Path, url: str | None, ci: bool, agent: bool) -> None:
    """Write a project file and a first flow, for Android unless --web.url is given.

    No file is replaced, and a project that has flows gets no further one.
    """
    package = resources.files("flowtap")
    files = {
        PROJECT_FILE: (package / "authoring/starter/flowtap.yaml").read_bytes(),
        _FIRST_FLOW: (package / "authoring/starter/first.yaml").read_bytes(),
        **{f"{FOLDER}/{name}": bundled(f"schemas/{name}").read_bytes() for name in SCHEMAS},
        ".gitignore": b".env\nflowtap-out/\nflowtap-rerun*/\n",
    }
    if url is not None:
        files |= _for_the_web(url, files[PROJECT_FILE], has_project=os.path.lexists(folder / PROJECT_FILE))
    if not (folder / _FIRST_FLOW).exists() and any(folder.glob("flows/**/*.y*ml")):
        del files[_FIRST_FLOW]  # it would join the project's own suite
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
        echo(f"\nNext: flowtap run {shlex.quote(str(folder / _FIRST_FLOW))}{'' if url else ' --device virtual'}")


def _for_the_web(url: str, project: bytes, *, has_project: bool) -> dict[str, bytes]:
    """The address goes in the project file, where every command finds it, unless that file is the user's own."""
    if not (url.startswith(("http://", "https://")) and url.isprintable()):
        raise click.BadParameter("an address begins with http:// or https://", param_hint="--web.url")
    section = f"web:\n  url: {json.dumps(url, ensure_ascii=False)}\n".encode()
    flow = (resources.files("flowtap") / "authoring/starter/first-web.yaml").read_bytes()
    return {
        PROJECT_FILE: project.replace(b"mode: auto\n", b"mode: auto\n\n" + section),
        _FIRST_FLOW: flow.replace(b"web: {}\n", section) if has_project else flow,
    }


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
