"""Records the flows on each app's first release, with the model behind an OpenAI-compatible server."""

from pathlib import Path

from benchmarks.real_apps.apps import APPS, serve
from benchmarks.real_apps.play import browser, play
from benchmarks.recorders import Recorder, print_outcome
from flowtap.project import Flags


def record(path: Path, flags: Flags) -> None:
    app = APPS[path.parent.name]
    with serve(app, app.releases[0]) as site, browser() as connection:
        played = play(path, site, connection, flags)
    print_outcome(path, played, played.attempt)


if __name__ == "__main__":
    flows = [path for app in APPS.values() for path in app.flows]
    Recorder("benchmarks.real_apps.record", __doc__, flows).record_each(record)
