"""The figures of the real_apps benchmark. Each play that counts against flowtap is named on standard error."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.real_apps.apps import APPS, App, Site, serve
from benchmarks.real_apps.play import Played, browser, environment, play
from benchmarks.table import Row, median_and_range

_REPLAYS = 10
_TIMED_TURNS = 3
_ON_ANOTHER_RELEASE = ("survive", "stop", "blame the app", "act wrongly")


def rows(
    quick: bool, apps: Sequence[App] = tuple(APPS.values()), *, timed: bool = True, replays: int | None = None
) -> Iterator[Row]:
    """The held-out apps get the same figures as the rest, apart from them."""
    for held_out, prefix in ((False, ""), (True, "Held out: ")):
        if group := [app for app in apps if app.held_out == held_out]:
            yield from (replace(row, measure=prefix + row.measure) for row in _figures(group, quick, timed, replays))


def _figures(apps: Sequence[App], quick: bool, timed: bool, replays: int | None) -> Iterator[Row]:
    counts: Counter[str] = Counter()
    replaying: dict[Path, Played] = {}
    with browser() as connection:
        for app in apps:
            with serve(app, app.releases[0]) as site:
                _healthy(site, connection, replays or (1 if quick else _REPLAYS), replaying, counts)
            _seeded(app, connection, replaying, counts)
            for release in app.releases[1:]:
                with serve(app, release) as site:
                    _other_release(site, connection, replaying, counts)
    yield Row("Flows that replay with no model as written", f"{len(replaying)} of {counts['flows']}")
    yield _never("False alarms in healthy replays", counts["false alarms"], counts["replays"])
    yield _never("Seeded bugs that pass, of those in flows that replay", counts["false passes"], counts["bugs"])
    yield Row("Seeded bugs that end as could not tell", f"{counts['unsure']} of {counts['bugs']}")
    for outcome in _ON_ANOTHER_RELEASE[:2]:
        yield Row(f"On the other release: {outcome}", f"{counts[outcome]} of {counts['moved']}")
    for outcome in _ON_ANOTHER_RELEASE[2:]:
        yield _never(f"On the other release: {outcome}", counts[outcome], counts["moved"])
    if timed and replaying:
        yield from _beside_playwright(apps, replaying, quick)


def _never(measure: str, count: int, of: int) -> Row:
    return Row(measure, f"{count} of {of}", "0", count == 0)


def _tell(path: Path, what: str, played: Played) -> None:
    print(f"{path.parent.name}/{path.stem}, {what}: {played}", file=sys.stderr, flush=True)


def _healthy(site: Site, connection, replays: int, replaying: dict[Path, Played], counts: Counter[str]) -> None:
    for path in site.app.flows:
        counts["flows"] += 1
        first = play(path, site, connection, trace=True)
        if first.status != "passed":
            _tell(path, "first replay", first)
            continue
        replaying[path] = first
        for played in (play(path, site, connection) for _ in range(replays)):
            counts["replays"] += 1
            if played.status != "passed":
                counts["false alarms"] += 1
                _tell(path, "false alarm", played)


def _seeded(app: App, connection, replaying: dict[Path, Played], counts: Counter[str]) -> None:
    """A flow that fails on the healthy app would catch any bug, so its bugs are left out."""
    for bug in app.bugs:
        if path := next((path for path in app.flows if path.stem == bug.flow and path in replaying), None):
            with serve(app, app.releases[0], bug) as site:
                played = play(path, site, connection)
            counts.update(["bugs", "false passes" if played.status == "passed" else played.status])
            if played.status == "passed":
                _tell(path, f"false pass with {bug.name}", played)


def _other_release(site: Site, connection, replaying: dict[Path, Played], counts: Counter[str]) -> None:
    """A flow acts wrongly if it leaves the app in a state that the first release never passed through."""
    for path in (path for path in site.app.flows if path in replaying):
        played, healthy = play(path, site, connection), replaying[path].states
        if played.states[-1] not in (healthy[-1:] if played.status == "passed" else healthy):
            outcome = "act wrongly"
        else:
            outcome = {"passed": "survive", "failed": "blame the app"}.get(played.status, "stop")
        counts.update(["moved", outcome])
        if outcome != "survive":
            _tell(path, f"other release, {outcome}", played)


def _beside_playwright(apps: Sequence[App], replaying: dict[Path, Played], quick: bool) -> Iterator[Row]:
    """Whole processes with default settings, taking turns. The first two flows of each app that replay are timed."""
    ours, theirs = [], []
    for app in apps:
        with serve(app, app.releases[0]) as site, tempfile.TemporaryDirectory() as out:
            for path in [path for path in app.flows if path in replaying][: 1 if quick else 2]:
                flow = ["flowtap", "run", str(path), "--mode", "replay", "--out", out]
                script = ["benchmarks.real_apps.scripts", app.name, path.stem, site.url]
                turns = [(_seconds(flow, site), _seconds(script, site)) for _ in range(1 if quick else _TIMED_TURNS)]
                ours.append(statistics.median(turn[0] for turn in turns))
                theirs.append(statistics.median(turn[1] for turn in turns))
    ratio = sum(ours) / sum(theirs)
    yield Row(f"Replay of {len(ours)} flows", median_and_range(ours, "s", 1))
    yield Row("Their Playwright scripts", median_and_range(theirs, "s", 1))
    yield Row("Replay against Playwright, in total", f"{ratio:.2f}x", "1.3x", ratio <= 1.3)


def _seconds(module: list[str], site: Site) -> float:
    site.reset()
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", *module], env=environment(site), check=True, capture_output=True)
    return time.perf_counter() - started
