"""Touches and keys on their way to the phone, from `input` or from the jar."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from flowtap.virtual.android import Android
from flowtap.virtual.faults import Fault
from flowtap.virtual.java import denial
from flowtap.virtual.phone import Touch
from flowtap.virtual.shell.process import HungUp, Process

Point = tuple[float, float]


def inject(android: Android, sender: Process, event: Callable[[], object], lasts: float = 0) -> None:
    if android.faults.strikes(Fault.BLOCKED_INPUT):
        raise denial("INJECT_EVENTS")
    sender.pause(max(android.latencies.tap, lasts * android.latencies.pace))
    event()


def touch(android: Android, sender: Process, path: Sequence[Touch]) -> None:
    inject(android, sender, lambda: android.phone.touch(path), path[-1].at)
    if android.faults.strikes(Fault.DROP_AFTER_TAP):
        raise HungUp


def path_through(points: Sequence[Point], steps: int, step_time: float, hold: float = 0) -> list[Touch]:
    """Down on the first point, a hold, then the same number of even steps to each next point."""
    places = [
        (x + (to_x - x) * step / steps, y + (to_y - y) * step / steps)
        for (x, y), (to_x, to_y) in pairwise(points)
        for step in range(1, steps + 1)
    ]
    return [Touch(*points[0], 0), *(Touch(*place, hold + n * step_time) for n, place in enumerate(places, 1))]
