"""Records the goals on data set A, and says whether the oracle accepts each run. The exit code is 1 if one does not."""

import sys
from pathlib import Path

from benchmarks.goals.play import APPS, flows, player, time_zone
from benchmarks.real_apps import apps as real_apps
from benchmarks.recorders import Recorder, print_outcome
from flowtap.project import Flags


def record(path: Path, flags: Flags) -> bool:
    with player(path.parent.name, "A") as play:
        played = play(path, flags)
    accepted = played.outcome == "right"
    verdict = "the oracle accepts it" if accepted else f"the oracle does NOT accept it: {played}"
    print_outcome(path, verdict, played.attempt)
    return accepted


def main() -> int:
    recorder = Recorder("benchmarks.goals.record", __doc__, [path for app in APPS for path in flows(app)])
    for app in real_apps.APPS.values():  # now, because two threads would both install it
        if any(path.parent.name == app.name for path in recorder.flows):
            real_apps.install(app, app.releases[0])
    with time_zone("A"):
        accepted = recorder.record_each(record)
    print(f"The oracles accept {sum(accepted)} of {len(accepted)}.")
    return int(not all(accepted))


if __name__ == "__main__":
    sys.exit(main())
