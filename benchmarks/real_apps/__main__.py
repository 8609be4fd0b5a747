"""Scores some of the apps, with no timings. The exit code is 1 if a goal is missed."""

import argparse
import sys

from benchmarks.real_apps.apps import APPS
from benchmarks.real_apps.scores import rows
from benchmarks.table import show


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.real_apps", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"only these, of: {', '.join(APPS)}")
    parser.add_argument("--replays", type=int, metavar="N", help="healthy replays of each flow")
    given = parser.parse_args()
    if unknown := [name for name in given.names if name not in APPS]:
        parser.error(f"there is no app {unknown[0]}; choose from {', '.join(APPS)}")
    apps = [app for name, app in APPS.items() if not given.names or name in given.names]
    return show({"": list(rows(False, apps, timed=False, replays=given.replays))})


if __name__ == "__main__":
    sys.exit(main())
