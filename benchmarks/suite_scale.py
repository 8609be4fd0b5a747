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
GOAL_S = 360
PRODUCTS = ("Aurora", "Breeze", "Canyon", "Drift", "Ember", "Fjord")
SHORT = 3  # steps in a flow where the number of flows is what is measured


def measure(quick: bool = False) -> Iterator[Row]:
    flows, devices = (1, 1) if quick else (300, DEVICES)
    cost = _replay(flows, devices, REALISTIC)
    what = f"{flows} flows of 15 steps on {devices} realistic devices"
    yield Row(what, _shown(cost), f"under {GOAL_S} s", None if quick else cost.seconds < GOAL_S)
    few, many = (_replay(count, devices, INSTANT, SHORT) for count in (flows, flows * 10))
    yield Row(f"{flows:,} flows of {SHORT} steps on instant devices", _shown(few))
    yield Row(f"{flows * 10:,} such flows", _shown(many))
    time, memory = many.seconds / few.seconds, many.peak_mib / few.peak_mib
    yield Row("Time at ten times the flows", f"{time:.1f}x", "at most 12x", None if quick else time <= 12)
    yield Row("Memory at ten times the flows", f"{memory:.2f}x", "at most 2x", None if quick else memory <= 2)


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


def _replay(flows: int, devices: int, latencies: Latencies, steps: int | None = None) -> Cost:
    """Raises unless every flow passes. Rules work these steps out, so even the recording needs no model."""
    with tempfile.TemporaryDirectory() as name:
        recorded, suite = Path(name, "recorded"), Path(name, "suite")
        recorded.mkdir()
        suite.mkdir()
        for product in PRODUCTS:
            flow = {"android": {}, "tasks": [{"name": "buy", "flow": _steps(product)[:steps]}]}
            (recorded / f"{product}.yaml").write_text(yaml.safe_dump(flow, sort_keys=False))
        cost_of([FLOWTAP, "run", ".", "--device", "virtual"], recorded, {})
        for number in range(flows):
            for kind in ("yaml", "lock"):
                shutil.copy(recorded / f"{PRODUCTS[number % len(PRODUCTS)]}.{kind}", suite / f"{number}.{kind}")
        phones = [VirtualDevice(latencies=latencies, serial=f"phone-{number}") for number in range(devices)]
        with VirtualServer(phones) as server:
            flags = f"--device all --mode replay --android.remoteAdbPort {server.adb_port}"
            return cost_of([FLOWTAP, "run", ".", *flags.split()], suite, {})


def _shown(cost: Cost) -> str:
    return f"{cost.seconds:.0f} s, {cost.cpu_seconds:.0f} s of CPU, {cost.peak_mib:.0f} MiB"
