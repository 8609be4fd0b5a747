import textwrap

import pytest

from flowtap.flow.problems import InvalidFile
from flowtap.project import load_flow, load_project


class Folder:
    """A project folder to write files into, with an environment of its own."""

    def __init__(self, path):
        self.path = path

    def write(self, name, text):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
        return file

    def project(self, flags=None, batch=None, **environment):
        return load_project(flags, folder=self.path, environment=environment, batch=batch)

    def load(self, text, flags=None, **environment):
        return load_flow(self.write("flow.yaml", text), self.project(flags, **environment))

    def steps(self, text, **environment):
        """The first step stands on line 4, with its dash in column 7."""
        return self.load(self.around(text), **environment).tasks[0].steps

    def around(self, steps):
        return (
            "tasks:\n  - name: one\n    flow:\n" + textwrap.indent(textwrap.dedent(steps).strip("\n"), " " * 6) + "\n"
        )

    def refusal(self, text, **environment):
        with pytest.raises(InvalidFile) as raised:
            self.load(text, **environment)
        return self.shown(raised.value.problems)

    def shown(self, problems):
        return [str(problem).replace(f"{self.path}/", "") for problem in problems]


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
