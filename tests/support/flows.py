"""Running whole flows on a virtual device, beneath the command line.

with Bench(tmp_path) as bench:
    attempt = bench.run('- aiAction: tap "Cart"', model=[reply, ...], mode="auto")
    assert bench.phone.shop.screen == "cart"
"""

import re
import textwrap
from contextlib import ExitStack
from dataclasses import replace

from flowtap.device.android.platform import AndroidSettings
from flowtap.device.connection import Address, Connection
from flowtap.project import load_flow, load_project
from flowtap.report.files import Assets
from flowtap.session import RunContext, Session
from flowtap.stop import Stop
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
        self._connection = Connection(Address(self.virtual.serial, "127.0.0.1", self.virtual.adb_port), self.stop)
        self.device = self._connection.driver(AndroidSettings(reader=self._reader))
        self._running.callback(self._connection.close)
        return self

    def run(self, text=None, *, model=None, provider="openai", env=None, limits=None, row=0, **settings):
        """`text` is a flow or only its steps, and None runs the last one again. `model` is as for ModelServer.

        `settings` are fields of Settings, the session's `on_step` and `on_progress`, or the run's `review`.
        """
        if text is not None:
            self.path.write_text(flow_text(text), encoding="utf-8")
        project = load_project(folder=self.folder, environment=env or {})
        listeners = {name: settings.pop(name) for name in ("on_step", "on_progress") if name in settings}
        review = settings.pop("review", False)

        def adjust(base):
            return replace(
                base,
                model=None if model is None else server.settings(provider),
                device=replace(base.device, reader=self._reader) if base.device.platform == "android" else base.device,
                limits=replace(base.limits, **{**QUICK, **(limits or {})}),
                **{"keep_screenshots": "none", **settings},
            )

        with ModelServer(model or ()) as server:
            self.requests = server.requests
            run = RunContext(
                project, self.stop, referenced=env or (), assets=Assets(self.out), review=review, adjust=adjust
            )
            session = Session(run, self._connection, load_flow(self.path, project), row=row)
            vars(session).update(listeners)
            return session.run_flow()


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


def plan(*actions, status="done", note="", thought="because", **more):
    """A planning reply, as a function of the request. Each action is (verb, words on its element's line, arg)."""

    def reply(request):
        def one(verb, words=None, arg=""):
            words = (words,) if isinstance(words, str) else words
            return {"do": verb, "on": number_of(request, *words) if words else 0, "arg": arg}

        return {"why": thought, "actions": [one(*each) for each in actions], "note": note, "status": status, **more}

    return reply


def pick(*words):
    """A reply that locates one element."""
    return lambda request: {"why": "there", "on": number_of(request, *words), "point": "", "status": "found"}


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
