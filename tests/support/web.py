"""Running whole flows in real Chromium, on pages that tell their server what happened to them.

def test_it(web):
    passed(web.run('<button onclick="tell(\'saved\')">Save</button>', "- aiTap: Save"))
    assert web.told == ["saved"]
"""

import json
import textwrap
import threading
import time
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from flowtap.project import load_flow, load_project, parse_steps
from flowtap.report.files import Assets
from flowtap.session import RunContext, Session
from support.flows import QUICK, flow_text
from support.model_server import ModelServer

# Synchronous, so that the server has heard of a change before the page shows it.
_PRELUDE = """<!doctype html><meta charset=utf-8><meta name=viewport content="width=device-width"><script>
function tell(what) { const r = new XMLHttpRequest(); r.open("POST", "/told", false); r.send(JSON.stringify(what)); }
function show(text) { document.body.append(Object.assign(document.createElement("p"), {textContent: text})); }
</script>"""


class Site(ThreadingHTTPServer):
    """`?ms=N` delays a reply, `?status=N` sets its status, and `?to=URL` says where a redirect leads."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages, self.told, self.headers = {}, [], []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        query = {name: values[0] for name, values in parse_qs(address.query).items()}
        time.sleep(int(query.get("ms", 0)) / 1000)
        page = self.server.pages.get(address.path)
        self.server.headers.append(self.headers)
        self._reply(int(query.get("status", 404 if page is None else 200)), _PRELUDE + (page or "Not found"), query)

    do_PUT = do_GET

    def do_POST(self):
        self.server.told.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self._reply(200, "", {})

    def _reply(self, status, text, query):
        with suppress(OSError):
            self.send_response(status)
            if "to" in query:
                self.send_header("Location", query["to"])
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", len(text.encode()))
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class WebBench:
    def __init__(self, folder, site, connection, program):
        self.folder, self.site, self._connection = folder, site, connection
        self.path, self.lock, self.out = folder / "flow.yaml", folder / "flow.lock", folder / "out"
        self.told, self._program = site.told, program

    def run(self, pages=None, steps=None, *, options="", model=None, env=None, limits=None, **settings):
        """`pages` is one page's HTML, or each by its path. None keeps the last pages, or the last steps."""
        self.told.clear()
        if pages is not None:
            self.site.pages = pages if isinstance(pages, dict) else {"/": pages}
        if steps is not None:
            head = f"web:\n  url: {self.site.url}/\n{textwrap.indent(options, '  ')}"
            self.path.write_text(head + flow_text(steps).removeprefix("android:"), encoding="utf-8")
        project = load_project(folder=self.folder, environment={"FLOWTAP_BROWSER": self._program, **(env or {})})

        def adjust(base):
            return replace(
                base,
                model=None if model is None else server.settings("openai"),
                limits=replace(base.limits, **{**QUICK, **(limits or {})}),
                **{"keep_screenshots": "none", **settings},
            )

        with ModelServer(model or ()) as server:
            self.requests = server.requests
            run = RunContext(project, referenced=env or (), assets=Assets(self.out), adjust=adjust)
            self.session = Session(run, self._connection, load_flow(self.path, project))
            return self.session.run_flow()

    @property
    def driver(self):
        return self._connection._open[1]

    def parse(self, step):
        return parse_steps(step, self.path, self.session.project)

    def screen(self, pages, steps="- sleep: 1", **options):
        attempt = self.run(pages, steps, **options)
        assert attempt.status == "passed", attempt
        return self.session.driver.read()

    def lines(self, pages, steps="- sleep: 1"):
        """The view's lines, without their numbers and the page's address."""
        return [line.strip().partition(" ")[2] for line in self.screen(pages, steps).whole_view().text.splitlines()[1:]]
