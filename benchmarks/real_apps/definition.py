"""What describes an app and its bugs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

HERE = Path(__file__).parent


class Edit(NamedTuple):
    """Replaces the only occurrence of `anchor` in one file of the app's code."""

    file: str
    anchor: str
    replacement: str


@dataclass(frozen=True)
class Bug:
    """A regression in the first release. A careful person who follows `flow` (a file's stem) sees it fail."""

    name: str
    flow: str
    what: str
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class App:
    name: str
    installer: Literal["pip", "npm"]
    # The pinned packages of each release, the one that flows are recorded on first.
    packages: Mapping[str, tuple[str, ...]]
    # Takes the app's code, an empty data folder and a port. Prepares the folder, and gives the server's command.
    command: Callable[[Path, Path, int], list[str]]
    bugs: tuple[Bug, ...]
    # Where the app's code lies inside the installed folder.
    code: str = "."
    # An app has one of these: a reader of the data folder, or an expression to evaluate in the page.
    read_state: Callable[[Path], object] | None = None
    state_script: str | None = None
    # Puts the data folder back as it was at the start. A new browser does that for an app with a state script.
    reset: Callable[[Path], None] | None = None
    variables: Mapping[str, str] = field(default_factory=dict)
    # Its flows and bugs were written without knowing what flowtap can record, so it is scored apart.
    held_out: bool = False

    @property
    def releases(self) -> tuple[str, ...]:
        return tuple(self.packages)

    @property
    def flows(self) -> tuple[Path, ...]:
        return tuple(sorted((HERE / "flows" / self.name).glob("*.yaml")))


def bug(name: str, flow: str, what: str, file: str, anchor: str, replacement: str) -> Bug:
    """A bug of one edit."""
    return Bug(name, flow, what, (Edit(file, anchor, replacement),))
