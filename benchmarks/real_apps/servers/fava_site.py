"""Serves Fava with a copy of the household's ledger. Arguments: the data folder and the port."""

import inspect
import shutil
import sys
from pathlib import Path

from fava.application import create_app

if __name__ == "__main__":
    data, port = Path(sys.argv[1]), int(sys.argv[2])
    shutil.copyfile(Path(__file__).with_name("household.beancount"), data / "live.beancount")
    # The newer release's own watcher reports a change late, so a page could still show the data from before a reset.
    options = {"poll_watcher": True} if "poll_watcher" in inspect.signature(create_app).parameters else {}
    create_app([str(data / "live.beancount")], load=True, **options).run("127.0.0.1", port, threaded=True)
