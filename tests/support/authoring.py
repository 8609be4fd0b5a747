"""A scripted manager, and a playground on a virtual device."""

import http.client
import json
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

from flowtap.authoring.draft import Draft
from flowtap.authoring.playground.controller import Controller
from flowtap.authoring.playground.server import serving
from flowtap.cli.devices import open_session
from flowtap.project import load_project
from flowtap.session import RunContext
from flowtap.stop import Stop


def directs(*steps, status="continue", drop=(), thought="thinking"):
    """A manager's reply. Each step is (kind, text) or (kind, text, name)."""
    written = [{"kind": kind, "text": text, "name": "".join(name)} for kind, text, *name in steps]
    return {"why": thought, "steps": written, "drop": list(drop), "status": status}


@dataclass
class Playground:
    url: str
    controller: Controller

    @property
    def steps(self):
        return [(each.text, each.status) for each in self.controller.draft.steps]

    def fetch(self, path, body=None, headers=None):
        """`path` is below the page's address, unless it starts with a slash."""
        parts = urlsplit(self.url)
        connection = http.client.HTTPConnection(parts.netloc, timeout=20)
        target = path if path.startswith("/") else parts.path + path
        connection.request("GET" if body is None else "POST", target, body, headers or {})
        with connection.getresponse() as response:
            answer = response.status, response.read().decode()
        connection.close()
        return answer

    def send(self, do, *, wait=True, **fields):
        """The status, and the error if there is one."""
        status, body = self.fetch("command", json.dumps({"do": do, **fields}))
        if wait:
            until(lambda: not self.controller.busy)
        return status, json.loads(body).get("error")


@contextmanager
def playground(serial="one"):
    """In the folder, and with the device and model, of the `cli` fixture."""
    stopping = threading.Event()
    with open_session([serial], RunContext(load_project(), Stop(stopping))) as session:
        controller = Controller(Draft(session), stopping)
        with serving(controller) as url:
            yield Playground(url, controller)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
