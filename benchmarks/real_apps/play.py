"""Playing one flow on a served app, and reading the app's own state as it goes."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from benchmarks.real_apps.apps import Site
from flowtap.device.connection import Address, Connection
from flowtap.errors import FlowtapError
from flowtap.project import Flags, load_flow, load_project
from flowtap.results import Attempt
from flowtap.session import RunContext, Session
from flowtap.stop import Stop

REPLAY = Flags(options={"mode": "replay"})


@dataclass(frozen=True)
class Played:
    attempt: Attempt
    states: list[object]  # the last is the one that it ended in

    @property
    def status(self) -> str:
        return self.attempt.status

    def __str__(self) -> str:
        step = next((step for step in self.attempt.steps if step.failure), None)
        if step is None:
            return self.status
        return f"{self.status} at line {step.line}: {step.failure.message} (seen: {step.failure.seen})"[:400]


@contextmanager
def browser() -> Iterator[Connection]:
    with closing(Connection(Address("browser", private=True, pool="web"), Stop())) as connection:
        yield connection


def environment(site: Site) -> dict[str, str]:
    return {**os.environ, "APP_URL": site.url, **site.app.variables}


def play(
    path: Path, site: Site, connection: Connection, flags: Flags = REPLAY, *, trace: bool = False, **run
) -> Played:
    """Run the flow on fresh data. With `trace`, the state is read after every step. `run` is for RunContext."""
    site.reset()
    project = load_project(flags, folder=Path(path.anchor), environment=environment(site))
    session, states = Session(RunContext(project, **run), connection, load_flow(path, project)), []

    def note_state(_result: object = None) -> None:
        with suppress(FlowtapError):  # a dialog may be open
            states.append(session.driver.evaluate(site.app.state_script) if site.app.state_script else site.state())

    if trace:
        session.on_step = note_state
    attempt = session.run_flow()
    note_state()
    return Played(attempt, states)
