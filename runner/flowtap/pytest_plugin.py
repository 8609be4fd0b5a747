"""Flow files as pytest tests. pytest loads this in every project, so all work waits for --flowtap."""

import pytest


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
        from flowtap.cli.pytest_flows import FlowCollection

        config.pluginmanager.register(FlowCollection(config), "flowtap-flows")
