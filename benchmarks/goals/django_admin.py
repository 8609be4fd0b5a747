"""Two data sets for Django's admin, and the oracles of its goals. None needs the date, as the site keeps to UTC."""

import sqlite3
from contextlib import closing
from datetime import date

from benchmarks.goals.judging import Oracle, State, delete, keyed
from benchmarks.real_apps.apps import Site
from flowtap.driver import Driver

# First name, last name, whether it has an email address, staff, active. The username is the first name.
USERS = {
    "A": [
        ("Alice", "Young", True, True, True),
        ("Bruno", "Keller", True, False, True),
        ("Carla", "Mendes", False, True, True),
        ("Dmitri", "Adler", True, False, False),
        ("Erin", "Walsh", False, False, False),
        ("Farah", "Nasser", True, False, True),
    ],
    "B": [
        ("Zoe", "Martin", True, False, True),
        ("Alice", "Young", False, False, False),
        ("Anton", "Berg", True, True, True),
        ("Bruno", "Santos", False, True, True),
        ("Carla", "Mendes", True, False, True),
        ("Erin", "Walsh", True, True, True),
        ("Farah", "Nasser", True, False, False),
        ("Hugo", "Lind", True, True, False),
        ("Mei", "Tanaka", False, False, True),
    ],
}
GROUPS = {
    "A": ["Editors", "Sprint 1", "Sprint 2", "Sprint 3", "Support"],
    "B": ["Editors", "Interns", "Sprint 8", "Sprint 9", "Sprint 11", "Sprint 12", "Support"],
}


def seed(site: Site, data_set: str, _today: date) -> None:
    with closing(sqlite3.connect(site.data / "live.db")) as database, database:
        database.executescript(
            "DELETE FROM auth_user_groups; DELETE FROM auth_group; DELETE FROM auth_user WHERE username != 'admin'"
        )
        database.executemany("INSERT INTO auth_group (name) VALUES (?)", [(name,) for name in GROUPS[data_set]])
        database.executemany(
            "INSERT INTO auth_user"
            " (username, first_name, last_name, email, is_staff, is_active, is_superuser, password, date_joined)"
            " VALUES (?, ?, ?, ?, ?, ?, 0, '!', '2024-03-01 09:00:00')",
            [
                (first.lower(), first, last, f"{first.lower()}@example.com" if has_email else "", staff, active)
                for first, last, has_email, staff, active in USERS[data_set]
            ],
        )


def read(site: Site, _driver: Driver) -> State:
    state = site.state()
    return state | {"users": keyed(state["users"], "username"), "groups": keyed(state["groups"], "name")}


def _swap_names(site: State, _today: date) -> None:
    user = site["users"]["bruno"]
    user["first_name"], user["last_name"] = user["last_name"], user["first_name"]


def _next_sprint(site: State, _today: date) -> None:
    highest = max(int(name.split()[1]) for name in site["groups"] if name.startswith("Sprint "))
    name = f"Sprint {highest + 1}"
    site["groups"][name] = {"name": name}


ORACLES: dict[str, Oracle] = {
    "delete_inactive": lambda site, _: delete(site["users"], lambda user: not user["is_active"]),
    "next_sprint": _next_sprint,
    "delete_without_email": lambda site, _: delete(site["users"], lambda user: not user["email"]),
    "promote_last_user": lambda site, _: site["users"][max(site["users"])].update(is_staff=1),
    "swap_names": _swap_names,
}
