"""The `agent` fixture, and flow files as tests. pytest loads this in every project, so it does nothing unasked."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from flowtap.api.agent import Agent
    from flowtap.api.pytest_run import PytestRun


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("flowtap")
    group.addoption("--flowtap", action="store_true", help="Collect .yaml and .yml files as flowtap flows.")
    group.addoption(
        "--flowtap-device",
        action="append",
        default=[],
        metavar="SERIAL",
        help="An adb serial, all or virtual. May be repeated: each xdist worker takes one.",
    )
    group.addoption("--flowtap-mode", choices=["auto", "replay", "record", "live"], help="How recordings are used.")
    group.addoption("--flowtap-model", metavar="PROVIDER:NAME", help="The main model.")
    group.addoption("--flowtap-out", default="flowtap-out", metavar="DIR", help="The folder for flowtap's own reports.")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("flowtap"):
        from flowtap.api.pytest_flows import FlowCollection

        config.pluginmanager.register(FlowCollection(config, _run(config)), "flowtap-flows")


@pytest.fixture
def flowtap_options() -> Mapping[str, Any]:
    """Override this to give the agent a `web` address, a Playwright `page`, `options` or `variables`."""
    return {}


@pytest.fixture
def agent(request: pytest.FixtureRequest, flowtap_options: Mapping[str, Any]) -> Iterator["Agent"]:
    """A flowtap.Agent, whose steps are recorded in a lock file beside the test's module."""
    yield from _run(request.config).agent(request.node, **flowtap_options)


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    if folder := getattr(node, "workeroutput", {}).get("flowtap_out"):
        _run(node.config).worker_folders.append(folder)


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report: pytest.TestReport) -> tuple[str, str, str] | None:
    return ("error", "E", "ERROR") if getattr(report, "flowtap_unsure", False) and report.failed else None


def _run(config: pytest.Config) -> "PytestRun":
    from flowtap.api.pytest_run import PytestRun

    if not config.pluginmanager.has_plugin("flowtap-run"):
        config.pluginmanager.register(PytestRun(config), "flowtap-run")
    run = config.pluginmanager.get_plugin("flowtap-run")
    assert isinstance(run, PytestRun)
    return run
