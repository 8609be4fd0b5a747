"""Runs a flow file on a virtual device within this process, with the default settings and no model."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from flowtap.device import connect
from flowtap.engine.running import run_flow
from flowtap.engine.stepping import Rig
from flowtap.flow import load_flow, load_project, settings_for
from flowtap.llm import Models
from flowtap.recording.book import Recordings
from flowtap.report.assets import Assets
from flowtap.results import Attempt, StepResult
from flowtap.settings import DeviceSettings
from flowtap.stopping import Stop
from flowtap.variables import Variables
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
    flow, variables, stop = load_flow(path, project), Variables(), Stop()
    settings = replace(settings_for(project, flow, variables), **changed)
    where = DeviceSettings(virtual.serial, "127.0.0.1", virtual.adb_port, reader=reader)
    with closing(connect(where, stop)) as device:
        recordings, assets = Recordings(flow, settings.mode), Assets(path.parent / "out")
        rig = Rig(device, settings, variables, Models(settings), recordings, stop, assets, on_step=on_step)
        return run_flow(flow, replace(rig, on_progress=on_progress))
