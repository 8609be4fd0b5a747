"""How long a change on the virtual device takes to show on the playground's page, in Chromium."""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.table import Row, median_and_range
from flowtap.virtual import VirtualDevice

_GOAL_MS = 300
_MEASURE = "Playground: from a change on the device to its picture on the page"
_NEXT_FRAME = """() => void (window.shown = new Promise((resolve) => document.getElementById("frame")
    .addEventListener("load", () => requestAnimationFrame(() => resolve(Date.now())), { once: true })))"""


def measure(quick: bool = False) -> list[Row]:
    with VirtualDevice() as device, _playground(device) as url, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(url)
        page.locator("#frame").wait_for()
        samples = list(_latencies_ms(device, page, 6 if quick else 30))
    return [Row(_MEASURE, median_and_range(samples, "ms"), f"{_GOAL_MS} ms", median(samples) <= _GOAL_MS)]


def _latencies_ms(device: VirtualDevice, page: Page, changes: int) -> Iterator[float]:
    chance = random.Random(0)
    for number in range(changes):
        time.sleep(chance.uniform(0.4, 0.6))  # out of step with the polling
        page.evaluate(_NEXT_FRAME)
        changed = time.time()
        device.phone.open_url("shop://products" if number % 2 else "shop://cart")
        yield page.evaluate("() => window.shown") - changed * 1000


@contextmanager
def _playground(device: VirtualDevice) -> Iterator[str]:
    where = ["--device", device.serial, "--android.remoteAdbHost=127.0.0.1"]
    command = [sys.executable, "-m", "flowtap", "playground", *where, f"--android.remoteAdbPort={device.adb_port}"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process,
    ):
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()
