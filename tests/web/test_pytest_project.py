"""A pytest project on Django's admin: recorded once, then replayed with no model on two workers."""

from benchmarks.real_apps.django_admin import APP

from flowtap.recording.lockfile import read_lock
from support.cli import pytest_in
from support.flows import plan

CONFTEST = """
import os, sqlite3, pytest

@pytest.fixture(autouse=True)
def database():
    connection = sqlite3.connect(os.environ["DATABASE"], isolation_level=None, timeout=30)
    connection.execute("INSERT OR IGNORE INTO auth_group (name) VALUES ('Seeded')")
    yield connection
    connection.close()
"""
STEPS = """
import os, sqlite3, flowtap

@flowtap.step("group.add")
def add(name: str):
    database = sqlite3.connect(os.environ["DATABASE"], isolation_level=None, timeout=30)
    number = database.execute("INSERT INTO auth_group (name) VALUES (?)", [name]).lastrowid
    yield {"id": number, "name": name}
    database.execute("DELETE FROM auth_group WHERE id = ?", [number])
"""
TESTS = """
import pytest

@pytest.mark.parametrize("group", ["Readers", "Writers"])
def test_add(agent, database, group):
    agent.ai_act("log in as admin with the password ${ADMIN_PASSWORD}")
    agent.navigate("/admin/auth/group/add/")
    agent.ai_input("Name", group)
    agent.ai_tap('the "Save" button')
    assert database.execute("DELETE FROM auth_group WHERE name = ?", [group]).rowcount == 1
"""
FLOW = """
- group.add: Custom
  name: group
- aiAct: log in as admin with the password ${ADMIN_PASSWORD}
- Navigate: /admin/auth/group/
- aiAssert: the text "${group.name}" is visible
- aiAssert: the text "Seeded" is visible
"""


def test_it_is_recorded_once_and_replays_on_two_workers(cli, admin, monkeypatch):
    url, database = admin
    for name, value in {**APP.variables, "DATABASE": str(cli.folder / "live.db")}.items():
        monkeypatch.setenv(name, value)
    cli.write("flowtap.yaml", f"web: {{url: '{url}'}}\nagent: {{keepScreenshots: none}}")
    for name, text in {"conftest.py": CONFTEST, "flowtap_steps.py": STEPS, "test_groups.py": TESTS}.items():
        cli.write(name, text)
    cli.write("listed.yaml", FLOW, head="web: {}")
    model = cli.model(plan(("type", "Username", "admin"), ("type", "Password", "${ADMIN_PASSWORD}"), ("tap", "Log in")))

    recorded = pytest_in(cli, "--flowtap -k 'Readers or listed'")
    assert (recorded.code, len(recorded.statuses)) == (0, 2), recorded.output
    lock, asked = read_lock(cli.folder / "test_groups.lock"), len(model.requests)
    database.execute("DELETE FROM auth_group WHERE name = 'Seeded'")

    replayed = pytest_in(cli, "--flowtap --flowtap-mode replay -n 2")
    assert (replayed.code, list(replayed.statuses.values())) == (0, ["passed"] * 3), replayed.output
    assert (len(model.requests), read_lock(cli.folder / "test_groups.lock")) == (asked, lock)
    assert database.execute("SELECT count(*) FROM auth_group WHERE name = 'Custom'").fetchone() == (0,)
