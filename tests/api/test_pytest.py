"""The pytest plugin, in projects of its own. One on Django's admin is in tests/web."""

import threading
import time

from flowtap.recording.lockfile import read_lock
from flowtap.virtual import Fault
from support.cli import PASSES, pytest_in

CONFTEST = """
import pytest

@pytest.fixture(autouse=True, scope="module")
def once():
    yield

@pytest.fixture(autouse=True)
def elsewhere(monkeypatch, tmp_path):
    monkeypatch.setenv("WORD", "Shop")
    monkeypatch.chdir(tmp_path)
"""
TESTS = """
import pytest

@pytest.mark.smoke
@pytest.mark.parametrize("password", ["first-s3cret", "other-s3cret"])
def test_rows(agent, password):
    agent.launch("shop://account")
    agent.ai_input("Password", "${password}")

@pytest.mark.smoke
class TestKinds:
    def test_python_fails(self, agent):
        agent.ai_assert('the text "Account" is visible')
        assert 1 + 1 == 3

    def test_unsure(self, agent):
        agent.ai_assert("the prices are fair")

    def test_skipped(self, agent):
        pytest.skip()
"""


def test_tests_and_flows_share_fixtures_markers_and_one_report(cli):
    cli.project("variables: {WORD: Nowhere}")
    cli.write("pytest.ini", "[pytest]\nmarkers = smoke")
    cli.write("conftest.py", CONFTEST)
    cli.write("test_shop.py", TESTS)
    cli.write("a.yaml", '- aiAssert: the text "${WORD}" is visible', head="tags: [smoke, xfail, new-tag]")
    cli.write("b.yaml", PASSES)
    ran = pytest_in(cli, "--flowtap --flowtap-device virtual --strict-markers -m smoke")
    assert "1 failed, 3 passed, 1 skipped, 1 deselected, 1 error" in ran.output, ran.output
    statuses = {name.partition("::")[2].partition("[")[0] or name: status for name, status in ran.statuses.items()}
    assert len(ran.statuses) == 5 and statuses == {
        "a.yaml": "passed",
        "test_rows": "passed",
        "TestKinds::test_python_fails": "failed",
        "TestKinds::test_unsure": "unsure",
    }
    assert "s3cret" not in "".join(path.read_text() for path in [*ran.out.glob("*.*"), cli.folder / "test_shop.lock"])
    assert {entry.test for entry in read_lock(cli.folder / "test_shop.lock").steps} == {
        "test_rows",
        "TestKinds::test_python_fails",
    }


def test_a_lost_device_costs_one_test(cli):
    one, _ = cli.attach(2)
    test = """
        import pytest

        @pytest.mark.parametrize("turn", range(6))
        def test_it(agent, turn):
            agent.launch("shop://cart")
            agent.sleep(300)
            agent.ai_assert('the text "Your cart is empty" is visible')
    """
    cli.write("test_it.py", test)

    def unplug():
        deadline = time.monotonic() + 100
        while one.phone.shop.screen != "cart" and time.monotonic() < deadline:
            time.sleep(0.005)
        one.faults.hold(Fault.OFFLINE)

    threading.Thread(target=unplug, daemon=True).start()
    ran = pytest_in(cli, "--flowtap-device all -n 2")
    assert sorted(ran.statuses.values()) == [*["passed"] * 5, "unsure"], ran.output
    assert "5 passed, 1 error" in ran.output


def test_deleted_tests_and_steps_leave_the_lock_file(cli):
    def entries():
        return [(entry.test, entry.step.split()[-1]) for entry in read_lock(cli.folder / "test_it.lock").steps]

    test = "def test_{}(agent):\n    agent.launch('shop://{}')\n    agent.ai_input('{}', 'ann')\n"
    cli.write("test_it.py", "".join(test.format(name, "account", "Email") for name in ("edited", "unselected", "old")))
    assert pytest_in(cli, "--flowtap-device virtual").code == 0
    cli.write(
        "test_it.py", test.format("edited", "account", "Password") + test.format("unselected", "account", "Email")
    )
    assert pytest_in(cli, "--flowtap-device virtual --flowtap-mode record -k edited").code == 0
    assert entries() == [("test_edited", "Password"), ("test_unselected", "Email")]
