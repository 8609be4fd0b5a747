"""A scripted manager, and a playground on a virtual device."""

import asyncio
import http.client
import json
import threading
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from urllib.parse import urlsplit

import aiohttp

from flowtap.authoring.playground.controller import Controller
from flowtap.authoring.playground.runs import Runs
from flowtap.authoring.playground.server import serving
from flowtap.cli.devices import open_connection
from flowtap.device.custom import load_factory
from flowtap.project import Flags, load_project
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
        return [(each.text, status) for each, status in self.controller.draft.statuses().items()]

    @property
    def state(self):
        """What a page that opens now is told."""

        async def first():
            async with aiohttp.ClientSession() as client, client.ws_connect(self.url + "live") as live:
                return await anext(each.json() async for each in live if isinstance(each.data, str))

        return asyncio.run(first())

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
def playground(serial="one", driver=None, options=()):
    """In the folder, and with the device and model, of the `cli` fixture."""
    stopping = threading.Event()
    run = RunContext(load_project(Flags(driver=driver and load_factory(driver), options=dict(options))), Stop(stopping))
    with closing(Runs(run, partial(open_connection, [serial] if serial and not driver else [], run))) as runs:
        controller = Controller(runs, stopping)
        with serving(controller) as url:
            yield Playground(url, controller)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
