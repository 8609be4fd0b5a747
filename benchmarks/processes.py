"""Time and peak memory of a whole process."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

FLOWTAP = str(Path(sys.executable).with_name("flowtap"))

# A child's peak memory starts at its parent's, so the parent has to be small.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as file:
    print([time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss], file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""
_RSS_UNITS_IN_MIB = 1024**2 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float  # with that of its children
    peak_mib: float  # of its largest process


def cost_of(command: Sequence[str], folder: Path, environment: Mapping[str, str] | None = None) -> Cost:
    """The command must succeed."""
    with tempfile.NamedTemporaryFile("r") as figures:
        launch = [sys.executable, "-IS", "-c", _LAUNCHER, figures.name, *command]
        done = subprocess.run(launch, cwd=folder, env=environment, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"{' '.join(command)} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
        seconds, cpu_seconds, peak = json.load(figures)
    return Cost(seconds, cpu_seconds, peak / _RSS_UNITS_IN_MIB)
