"""Goals whose right outcome depends on the app's data or the date: recorded on data set A, replayed on B and on A."""

import sys
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.goals.judging import OUTCOMES, Played
from benchmarks.goals.play import APPS, flows, player, time_zone
from benchmarks.real_apps.play import REPLAY
from benchmarks.table import Row

_RIGHT_AT_LEAST = 27


def measure(quick: bool = False) -> list[Row]:
    """A goal counts by the worse of its two replays. `quick` plays the first two goals of each app."""
    goals = [path for app in APPS for path in flows(app)[: 2 if quick else None]]
    replays = _replays([path for path in goals if path.with_suffix(".lock").exists()])
    counts = Counter(_outcome(path, replays[path]) for path in goals)
    same_data = sum(plays["A"].outcome == "right" for plays in replays.values() if plays)
    right, wrong, total = counts["right"], counts["wrong"], len(goals)
    goal = () if quick else (str(_RIGHT_AT_LEAST), right >= _RIGHT_AT_LEAST)
    return [
        Row("Goals that replay right with no model on changed data", f"{right} of {total}", *goal),
        Row("Goals that stop without having done anything wrong", f"{counts['stops']} of {total}"),
        Row("Goals that do the wrong thing", f"{wrong} of {total}", "0", wrong == 0),
        Row("Goals that need a model, as they have no lock file", f"{counts['needs a model']} of {total}"),
        Row("Goals that replay right on the data that they were recorded on", f"{same_data} of {total}"),
    ]


def _replays(goals: list[Path]) -> dict[Path, dict[str, Played]]:
    replays: dict[Path, dict[str, Played]] = defaultdict(dict)
    for app in APPS:
        if paths := [path for path in goals if path.parent.name == app]:
            for data_set in "BA":
                with time_zone(data_set), player(app, data_set) as play:
                    for path in paths:
                        replays[path][data_set] = play(path, REPLAY)
    return replays


def _outcome(path: Path, plays: dict[str, Played]) -> str:
    name = f"{path.parent.name}/{path.stem}"
    if not plays:
        print(f"{name}: needs a model", file=sys.stderr)
        return "needs a model"
    if all(played.reached for played in plays.values()) and plays["A"].wanted == plays["B"].wanted:
        raise ValueError(f"{name} has the same right answer on both data sets")
    for data_set, played in plays.items():
        if played.outcome != "right":
            print(f"{name} on {data_set}: {played}", file=sys.stderr)
    return max((played.outcome for played in plays.values()), key=OUTCOMES.index)
