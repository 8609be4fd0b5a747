"""flowtap schema"""

import json

import click

from flowtap.bundled import bundled
from flowtap.cli import echo
from flowtap.cli.options import Choices
from flowtap.errors import FlowError
from flowtap.flow.custom_steps import with_custom_steps
from flowtap.formatting import counted, relative
from flowtap.report.files import write_whole

# Copies, so that a file's schema line resolves in every checkout and with no network.
FOLDER = ".flowtap-schemas"
SCHEMAS = ("flow.schema.json", "project.schema.json")


@click.command()
def command() -> None:
    """Write the schemas for editors, with the project's own steps."""
    project = Choices().project()
    functions = project.files.custom_steps.functions
    for name in SCHEMAS:
        path, content = project.folder / FOLDER / name, bundled(f"schemas/{name}").read_bytes()
        if name == SCHEMAS[0] and functions:
            content = json.dumps(with_custom_steps(json.loads(content), functions.values()), indent=1).encode()
        try:
            write_whole(path, [content])
        except OSError as error:
            raise FlowError(f"{path}: cannot write the file: {error.strerror}") from None
    echo(f"wrote {relative(project.folder / FOLDER)}, with {counted(len(functions), 'step')} of this project")
