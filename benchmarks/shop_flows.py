"""The recorded flows in benchmarks/flows, for benchmarks that run them on variations of the apps."""

import shutil
import tempfile
from pathlib import Path

from benchmarks.virtual_runs import run_on
from flowtap.virtual import VirtualDevice

FOLDER = Path(__file__).parent / "flows"
NAMES = sorted(path.stem for path in FOLDER.glob("*.yaml"))


def run_copy(name, phone, edit=str, **settings):
    """On a copy, so that the recording stays as it is whatever the mode."""
    with tempfile.TemporaryDirectory() as scratch, VirtualDevice(phone=phone) as virtual:
        flow = Path(scratch, f"{name}.yaml")
        flow.write_text(edit((FOLDER / flow.name).read_text(encoding="utf-8")), encoding="utf-8")
        shutil.copy(FOLDER / f"{name}.lock", scratch)
        return run_on(virtual, flow, **{"mode": "replay", "keep_screenshots": "none", **settings})


def reason(attempt):
    step = next(step for step in attempt.steps if step.failure)
    return f"{step.title}: {step.failure.message}"
