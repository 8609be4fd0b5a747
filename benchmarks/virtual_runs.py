"""Runs a flow file on a virtual device within this process, with the default settings and no model."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from flowtap.device.connection import Address
from flowtap.project import load_flow, load_project
from flowtap.report.files import Assets
from flowtap.results import Attempt, StepResult
from flowtap.session import RunContext, Session
from flowtap.settings import Settings
from flowtap.virtual import VirtualDevice


def run_on(
    virtual: VirtualDevice,
    path: Path,
    *,
    reader: Any = "auto",
    on_step: Callable[[StepResult], None] = lambda result: None,
    on_progress: Callable[[StepResult], None] = lambda result: None,
    **changed: Any,
) -> Attempt:
    """`changed` are fields of Settings. Raises DeviceError if the device cannot be connected to."""
    project = load_project(folder=path.parent, environment={})

    def adjust(settings: Settings) -> Settings:
        return replace(settings, device=replace(settings.device, reader=reader), **changed)

    run = RunContext(project, assets=Assets(path.parent / "out"), adjust=adjust)
    with Session.open(run, Address(virtual.serial, "127.0.0.1", virtual.adb_port), load_flow(path, project)) as session:
        session.on_step, session.on_progress = on_step, on_progress
        return session.run_flow()
