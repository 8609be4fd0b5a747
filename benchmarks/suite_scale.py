"""A large suite replayed on eight virtual devices. The runner's process does not hold the devices."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml

from benchmarks.processes import FLOWTAP, Cost, cost_of
from benchmarks.table import Row
from flowtap.virtual import INSTANT, REALISTIC, Latencies, VirtualDevice, VirtualServer

DEVICES = 8
GOAL_S = 600
PRODUCTS = ("Aurora", "Breeze", "Canyon", "Drift", "Ember", "Fjord")
SLEEP_MS = 3000
SLEEP_AFTER = (2, 4, 8, 11)  # 12 s: three sleeps before an action, and one before a check, which is never shortened


def measure(quick: bool = False) -> Iterator[Row]:
    flows, devices = (1, 1) if quick else (300, DEVICES)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _record(folder)
        what = f"{flows} flows of 15 steps on {devices} realistic devices"
        plain = _replay(folder, flows, devices, REALISTIC)
        yield Row(what, _shown(plain), "under 600 s", None if quick else plain.seconds < GOAL_S)
        for shorten in (False, True):
            cost = _replay(folder, flows, devices, REALISTIC, sleeps=True, shorten=shorten)
            yield Row(f"With 12 s of sleeps in each, shortenSleeps {'on' if shorten else 'off'}", _shown(cost))

        usual = max(1, flows // 10)
        few, many = (_replay(folder, count, devices, INSTANT) for count in (usual, usual * 10))
        yield Row(f"{usual} flows on instant devices", _shown(few))
        yield Row(f"{usual * 10} flows on instant devices", _shown(many))
        time, memory = many.seconds / few.seconds, many.peak_mib / few.peak_mib
        yield Row("Time at ten times the flows", f"{time:.1f}x", "at most 12x", None if quick else time <= 12)
        yield Row("Memory at ten times the flows", f"{memory:.2f}x", "at most 1.25x", None if quick else memory <= 1.25)


def _steps(product: str) -> list[dict]:
    name = f"{product} Headphones"
    return [
        {"clearData": "com.example.shop"},
        {"launch": "com.example.shop"},
        {"aiInput": "the search box", "value": product},
        {"aiKeyboardPress": "Enter"},
        {"aiTap": f'"{name}"'},
        {"aiAssert": 'the text "Add to cart" is visible'},
        {"aiTap": '"Add to cart"'},
        {"aiTap": '"Cart"'},
        {"aiTap": '"Increase quantity"'},
        {"aiAssert": f'the text "{name}" is visible'},
        {"aiTap": '"Remove"'},
        {"aiAssert": 'the text "Your cart is empty" is visible'},
        {"aiTap": '"Continue shopping"'},
        {"aiTap": '"Account"'},
        {"aiAssert": 'the text "Welcome back" is visible'},
    ]


def _write(path: Path, product: str, *, sleeps: bool = False) -> None:
    steps = []
    for number, step in enumerate(_steps(product), 1):
        steps += [step, {"sleep": SLEEP_MS}] if sleeps and number in SLEEP_AFTER else [step]
    path.write_text(yaml.safe_dump({"android": {}, "tasks": [{"name": "buy", "flow": steps}]}, sort_keys=False))


def _record(folder: Path) -> None:
    """Rules work these steps out, so no model is needed even for the recording."""
    for product in PRODUCTS:
        _write(folder / f"{product}.yaml", product)
    cost_of([FLOWTAP, "run", ".", "--device", "virtual"], folder, {})


def _replay(
    folder: Path, flows: int, devices: int, latencies: Latencies, *, sleeps: bool = False, shorten: bool = False
) -> Cost:
    """Raises unless every flow passes."""
    with tempfile.TemporaryDirectory(dir=folder) as name:
        suite = Path(name)
        for number in range(flows):
            product = PRODUCTS[number % len(PRODUCTS)]
            _write(suite / f"{number}.yaml", product, sleeps=sleeps)
            shutil.copy(folder / f"{product}.lock", suite / f"{number}.lock")
        phones = [VirtualDevice(latencies=latencies, serial=f"phone-{number}") for number in range(devices)]
        with VirtualServer(phones) as server:
            flags = f"--device all --mode replay --android.remoteAdbPort {server.adb_port}"
            flags += " --agent.shortenSleeps true" * shorten
            return cost_of([FLOWTAP, "run", ".", *flags.split()], suite, {})


def _shown(cost: Cost) -> str:
    return f"{cost.seconds:.0f} s, {cost.cpu_seconds:.0f} s of CPU, {cost.peak_mib:.0f} MiB"
