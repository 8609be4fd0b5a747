"""A sign-up that sends a one-time code, and an inbox in which a test can read it. For sign-up.yaml."""

import json
import secrets
import threading
from collections import defaultdict
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

PAGE = "<!doctype html><meta charset=utf-8><title>Sign up</title><h1>Sign up</h1>"
EMAIL_FORM = "<form method=post><label>Email <input name=email></label> <button>Send me a code</button></form>"
CODE_FORM = """<form method=post><input type=hidden name=email value="{}">
<label>Code <input name=code></label> <button>Confirm</button></form>"""
DELIVERY_S = 0.5

inboxes = defaultdict(list)
members = []


class SignUp(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        if address.path == "/inbox":
            self.reply(json.dumps(inboxes[dict(parse_qsl(address.query)).get("to")]), "application/json")
        else:
            self.reply(PAGE + EMAIL_FORM)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        email = form.get("email", "")
        if "code" not in form:
            mail = {"code": f"{secrets.randbelow(10**6):06}"}
            threading.Timer(DELIVERY_S, inboxes[email].insert, [0, mail]).start()
            self.reply(PAGE + CODE_FORM.format(escape(email)))
        elif {"code": form["code"]} in inboxes[email]:
            members.append(email)
            self.reply(f"{PAGE}<p>Welcome, {escape(email)}</p>")
        else:
            self.reply(f"{PAGE}<p role=alert>That code is wrong</p>{CODE_FORM.format(escape(email))}")

    def reply(self, text, kind="text/html"):
        self.send_response(200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode())


if __name__ == "__main__":
    print("Serving on http://127.0.0.1:8025")
    ThreadingHTTPServer(("127.0.0.1", 8025), SignUp).serve_forever()
