"""Running whole flows on a virtual device, beneath the command line.

with Bench(tmp_path) as bench:
    attempt = bench.run('- aiAction: tap "Cart"', model=[reply, ...], mode="auto")
    assert bench.phone.shop.screen == "cart"
"""

import re
import textwrap
from contextlib import ExitStack
from dataclasses import replace

from flowtap.device import connect
from flowtap.engine.running import run_flow
from flowtap.engine.stepping import Rig
from flowtap.flow import load_flow, load_project, settings_for
from flowtap.llm import Models
from flowtap.recording.book import Recordings
from flowtap.redaction import Secrets
from flowtap.report.assets import Assets
from flowtap.settings import DeviceSettings
from flowtap.stopping import Stop
from flowtap.variables import Variables
from flowtap.virtual import Phone, VirtualDevice
from support.model_server import ModelServer

QUICK = {"check_ms": 400, "find_ms": 400, "load_ms": 1500, "effect_ms": 600}


class Bench:
    def __init__(self, folder, reader="auto", **device):
        self.folder, self._reader = folder, reader
        self.path, self.lock, self.out = folder / "flow.yaml", folder / "flow.lock", folder / "out"
        self.requests = []  # of the last run
        self.stop = Stop()
        self._running = ExitStack()
        self._device_options = device

    def __enter__(self):
        return self.restart(**self._device_options)

    def __exit__(self, *_):
        self._running.close()

    def restart(self, phone=None, **device):
        """A new device, with the same files."""
        self._running.close()
        self.phone = phone or Phone()
        self.virtual = self._running.enter_context(VirtualDevice(phone=self.phone, **device))
        where = DeviceSettings(self.virtual.serial, "127.0.0.1", self.virtual.adb_port, reader=self._reader)
        self.device = connect(where, self.stop)
        self._running.callback(self.device.close)
        return self

    def run(self, text=None, *, model=None, provider="openai", env=None, limits=None, row=0, rig=None, **settings):
        """`text` is a flow or only its steps, and None runs the last one again. `model` is as for ModelServer."""
        if text is not None:
            self.path.write_text(flow_text(text), encoding="utf-8")
        env = env or {}
        project = load_project(folder=self.folder, environment=env)
        flow = load_flow(self.path, project)
        variables = Variables(project.environment, dict(flow.rows[row - 1]) if row else {}, secrets=Secrets(known=env))
        base = settings_for(project, flow, variables)
        with ModelServer(model or ()) as server:
            self.requests = server.requests
            chosen = replace(
                base,
                model=None if model is None else server.settings(provider),
                limits=replace(base.limits, **{**QUICK, **(limits or {})}),
                **{"keep_screenshots": "none", **settings},
            )
            recordings = Recordings(flow, chosen.mode, row)
            parts = self.device, chosen, variables, Models(chosen), recordings, self.stop, Assets(self.out)
            return run_flow(flow, Rig(*parts, **(rig or {})))


def flow_text(text):
    text = textwrap.dedent(text).strip("\n") + "\n"
    if not text.startswith("- "):
        return text
    return "android:\ntasks:\n  - name: test\n    flow:\n" + textwrap.indent(text, "      ")


def number_of(request, *words):
    """The number of the first element in a request's view whose line has all these words."""
    for line in request.rpartition("<screen>")[2].splitlines():
        if all(word in line for word in words) and (match := re.match(r"\s*(\d+)", line)):
            return int(match[1])
    raise AssertionError(f"no line has {words} in:\n{request}")


def plan(*actions, status="done", note="", thought="because"):
    """A planning reply, as a function of the request. Each action is (verb, words on its element's line, arg)."""

    def reply(request):
        def one(verb, words=None, arg=""):
            words = (words,) if isinstance(words, str) else words
            return {"do": verb, "on": number_of(request, *words) if words else 0, "arg": arg}

        return {"thought": thought, "actions": [one(*each) for each in actions], "note": note, "status": status}

    return reply


def pick(*words):
    """A reply that locates one element."""
    return lambda request: {"thought": "there", "on": number_of(request, *words), "point": "", "status": "found"}


def script(*replies):
    """A model that gives these replies in turn. Each is data, or a function of the request."""
    pending = list(replies)

    def answer(request):
        assert pending, f"one request too many:\n{request}"
        reply = pending.pop(0)
        return reply(request) if callable(reply) else reply

    return answer


def failure(attempt):
    return next(step.failure for step in attempt.steps if step.failure)


def passed(attempt):
    """The attempt, which must have passed."""
    assert attempt.status == "passed", attempt.failure or failure(attempt)
    return attempt
