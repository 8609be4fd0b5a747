import os
import shutil

import pytest


def require_program(name):
    """The program's path. Without it the test is skipped, except under .ci/run, which installs them all."""
    path = shutil.which(name)
    if path is None:
        missing = pytest.fail if os.environ.get("FLOWTAP_REQUIRE_PROGRAMS") else pytest.skip
        missing(f"{name} is not installed")
    return path


def light_browser():
    """Chromium's headless shell, which opens a page in half the time, or else Chromium itself."""
    return shutil.which("chromium-headless-shell") or require_program("chromium")
