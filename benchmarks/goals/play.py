"""Playing a goal's flow on an app that holds data set A or B. The goal is the flow's last step."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import date
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks.goals import django_admin, ihatemoney, shop, todomvc
from benchmarks.goals.judging import Played, State, judge
from benchmarks.real_apps import apps as real_apps
from benchmarks.real_apps.play import browser, environment
from flowtap.device.connection import Address, Connection
from flowtap.project import Flags, load_flow, load_project
from flowtap.session import RunContext, Session
from flowtap.stop import Stop
from flowtap.virtual import VirtualDevice

APPS = {"shop": shop, "django_admin": django_admin, "todomvc": todomvc, "ihatemoney": ihatemoney}
_ZONES = {"A": "Pacific/Pago_Pago", "B": "Pacific/Kiritimati"}  # 25 hours apart, so never on the same date


def flows(app: str) -> list[Path]:
    return [Path(__file__).parent / "flows" / app / f"{name}.yaml" for name in APPS[app].ORACLES]


@contextmanager
def time_zone(data_set: str) -> Iterator[None]:
    """Sets the zone of this whole process, and so of the servers and browsers that it starts."""
    try:
        with patch.dict(os.environ, TZ=_ZONES[data_set]):
            time.tzset()
            yield
    finally:
        time.tzset()


@contextmanager
def player(app: str, data_set: str) -> Iterator[Callable[[Path, Flags], Played]]:
    """Gives a function that plays a flow on fresh data."""
    if app == "shop":
        yield partial(_on_phone, data_set)
    else:
        served = real_apps.APPS[app]
        with real_apps.serve(served, served.releases[0]) as site, browser() as connection:
            yield partial(_on_site, site, connection, data_set)


def _on_phone(data_set: str, path: Path, flags: Flags) -> Played:
    with VirtualDevice(phone=shop.phone_with(data_set)) as device:
        address = Address(device.serial, "127.0.0.1", device.adb_port, private=True)
        with closing(Connection(address, Stop())) as connection:
            session = _session(path, flags, connection, os.environ)
            return _play(path, session, lambda: shop.read(device.phone), shop.DATA[data_set].today)


def _on_site(site: real_apps.Site, connection: Connection, data_set: str, path: Path, flags: Flags) -> Played:
    app, today = APPS[site.app.name], date.today()
    site.reset()
    variables = app.seed(site, data_set, today) or {}
    session = _session(path, flags, connection, environment(site) | variables)
    return _play(path, session, lambda: app.read(site, session.driver), today)


def _session(path: Path, flags: Flags, connection: Connection, variables: Mapping[str, str]) -> Session:
    project = load_project(flags, folder=Path(path.anchor), environment=variables)
    return Session(RunContext(project), connection, load_flow(path, project))


def _play(path: Path, session: Session, read: Callable[[], State], today: date) -> Played:
    states: list[State] = []
    session.on_step = lambda _result: states.append(read())
    attempt = session.run_flow()
    if attempt.steps[-1].status == "skipped":
        return Played(attempt, {}, {})
    return judge(attempt, APPS[path.parent.name].ORACLES[path.stem], states[-2], read(), today)
