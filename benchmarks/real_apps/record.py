"""Records the flows on each app's first release, with the model behind an OpenAI-compatible server."""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.real_apps.apps import APPS, App, serve
from benchmarks.real_apps.play import browser, play
from flowtap.project import Flags


def record(app: App, path: Path, flags: Flags) -> None:
    with serve(app, app.releases[0]) as site, browser() as connection:
        played = play(path, site, connection, flags)
    unrecorded = [f"\n    line {step.line}: {step.needs_model}" for step in played.attempt.steps if step.needs_model]
    print(f"{app.name}/{path.stem}: {played}", *unrecorded, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.real_apps.record", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these apps or flows")
    parser.add_argument("--model", required=True, metavar="PROVIDER:NAME")
    parser.add_argument("--base-url", required=True, metavar="URL")
    parser.add_argument("--at-once", type=int, default=1, metavar="N")
    given = parser.parse_args()
    options = {"mode": "record", "agent.reuseRecordings": "false"}
    flags = Flags(model=given.model, base_url=given.base_url, options=options)
    flows = [(app, path) for app in APPS.values() for path in app.flows]
    wanted = [(app, path) for app, path in flows if not given.names or {app.name, path.stem} & set(given.names)]
    with ThreadPoolExecutor(given.at_once) as pool:
        list(pool.map(lambda each: record(*each, flags), wanted))


if __name__ == "__main__":
    main()
