"""Records the goals on data set A, and says whether the oracle accepts each run. The exit code is 1 if one does not."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.goals.play import APPS, flows, player, time_zone
from benchmarks.real_apps import apps as real_apps
from flowtap.project import Flags


def record(path: Path, flags: Flags) -> bool:
    with player(path.parent.name, "A") as play:
        played = play(path, flags)
    accepted = played.outcome == "right"
    verdict = "the oracle accepts it" if accepted else f"the oracle does NOT accept it: {played}"
    unrecorded = [f"\n    line {step.line}: {step.needs_model}" for step in played.attempt.steps if step.needs_model]
    print(f"{path.parent.name}/{path.stem}: {verdict}", *unrecorded, flush=True)
    return accepted


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.goals.record", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these apps or flows")
    parser.add_argument("--model", required=True, metavar="PROVIDER:NAME")
    parser.add_argument("--base-url", required=True, metavar="URL")
    parser.add_argument("--at-once", type=int, default=1, metavar="N")
    given = parser.parse_args()
    goals = [path for app in APPS for path in flows(app)]
    if unknown := set(given.names) - {*APPS, *(path.stem for path in goals)}:
        parser.error(f"there is no app or flow {min(unknown)}")
    wanted = [path for path in goals if not given.names or {path.parent.name, path.stem} & set(given.names)]
    for app in real_apps.APPS.values():  # now, because two threads would both install it
        if any(path.parent.name == app.name for path in wanted):
            real_apps.install(app, app.releases[0])
    options = {"mode": "record", "agent.reuseRecordings": "false"}
    flags = Flags(model=given.model, base_url=given.base_url, options=options)
    with time_zone("A"), ThreadPoolExecutor(given.at_once) as pool:
        accepted = list(pool.map(lambda path: record(path, flags), wanted))
    print(f"The oracles accept {sum(accepted)} of {len(accepted)}.")
    return int(not all(accepted))


if __name__ == "__main__":
    sys.exit(main())
