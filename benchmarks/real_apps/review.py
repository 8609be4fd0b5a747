"""How many flows are green on an app's other release after one review. It works on copies of the lock files."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.real_apps.apps import APPS, App, serve
from benchmarks.real_apps.play import browser, play
from benchmarks.table import Row, show
from flowtap.project import Flags
from flowtap.suite.review import Reviewer

_GOAL = 0.95


def outcome(app: App, path: Path, flags: Flags) -> str:
    """Green means that a replay with no model passes, and leaves the app as the first release did."""
    with tempfile.TemporaryDirectory() as folder, browser() as connection:
        copy = Path(shutil.copytree(path.parent, Path(folder, app.name)), path.name)
        with serve(app, app.releases[0]) as site:
            if (first := play(copy, site, connection)).status != "passed":
                return "left out"
        with serve(app, app.releases[1]) as site:
            result, played = "survives", play(copy, site, connection)
            if played.status != "passed":
                agreeing = Reviewer(lambda _lock, _diff: True)
                reviewed = play(copy, site, connection, flags, recordings=agreeing.recordings, review=True)
                result, played = "repaired", play(copy, site, connection) if reviewed.status == "passed" else reviewed
    if played.status != "passed" or played.states[-1] != first.states[-1]:
        result = "not green"
    print(f"{app.name}/{path.stem}, {result}: {played}", file=sys.stderr, flush=True)
    return result


def rows(model: str, base_url: str | None, names: Sequence[str] = (), at_once: int = 1) -> list[Row]:
    flags = Flags(model=model, base_url=base_url, options={"mode": "auto", "agent.reuseRecordings": "false"})
    flows = [(app, path) for app in APPS.values() if app.releases[1:] for path in app.flows]
    flows = [(app, path) for app, path in flows if not names or {app.name, path.stem} & set(names)]
    with ThreadPoolExecutor(at_once) as pool:
        outcomes = list(pool.map(lambda each: outcome(*each, flags), flows))
    found = []
    for held_out, prefix in ((False, ""), (True, "Held out: ")):
        own = [each for (app, _), each in zip(flows, outcomes, strict=True) if app.held_out == held_out]
        if moved := len(own) - own.count("left out"):
            green = own.count("survives") + own.count("repaired")
            measure = f"{prefix}On the other release: green after one review"
            value = f"{green} of {moved}, of which {own.count('repaired')} needed it"
            found.append(Row(measure, value, f"{_GOAL:.0%}", green >= _GOAL * moved))
    return found


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.real_apps.review", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these apps or flows")
    parser.add_argument("--model", required=True, metavar="PROVIDER:NAME")
    parser.add_argument("--base-url", metavar="URL")
    parser.add_argument("--at-once", type=int, default=1, metavar="N")
    given = parser.parse_args()
    return show({"real_apps": rows(given.model, given.base_url, given.names, given.at_once)})


if __name__ == "__main__":
    sys.exit(main())
