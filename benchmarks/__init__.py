"""Benchmarks: `python -m benchmarks --help`. They borrow the scripted model and the adb server of the tests."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
