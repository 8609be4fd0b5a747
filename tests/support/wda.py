"""The virtual phone behind WebDriverAgent's protocol, with the real one's traps always on.

with FakeWda() as wda:
    IOS().connect(wda.settings(), Stop())
"""

import base64
import io
import json
import re
import threading
import uuid
from contextlib import ExitStack
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from flowtap.device.ios.platform import IosSettings
from flowtap.virtual import Phone
from flowtap.virtual.phone import keys
from flowtap.virtual.ui.gestures import Touch
from support.loopback import serving
from support.wda_source import SCALE, done_box, rect_of, source_of

BUNDLES = {"com.apple.Preferences": "com.android.settings", "com.example.iShop": "com.example.shop"}
SPRINGBOARD = "com.apple.springboard"
_DEFAULTS = {"snapshotMaxDepth": 50, "waitForIdleTimeout": 10, "animationCoolOffTimeout": 2}
_SESSIONLESS = re.compile(
    r"/(status|session|screenshot|source|alert/\w+|wda/(activeAppInfo|healthcheck|homescreen|locked))"
)
_STATUSES = {"invalid argument": 400, "invalid element state": 400, "unknown error": 500}


class WdaError(Exception):
    pass


class FakeWda:
    def __init__(self, phone=None, *, version="16.7.0", simulator=False, done_button=False):
        self.phone, self.version, self.simulator, self.done_button = phone or Phone(), version, simulator, done_button
        self.session, self.settings_now = None, dict(_DEFAULTS)
        self.requests = []
        self.unplugged = False  # as iproxy then does, it takes each connection and closes it
        self.unanswered = None  # a route that is carried out once with no reply
        self._lock, self._starting, self._behind_alert = threading.Lock(), False, None

    def __enter__(self):
        self._running = ExitStack()
        self.port = self._running.enter_context(serving(ThreadingHTTPServer, _Handler, wda=self))
        return self

    def __exit__(self, *_):
        self._running.close()

    def settings(self, **options):
        return IosSettings(host="127.0.0.1", port=self.port, **options)

    def handle(self, method, path, body):
        with self._lock:
            session, route = re.fullmatch(r"(?:/session/([^/]+))?(.*?)/?", path).groups()
            self.requests.append(route)
            if session and session != self.session:
                raise WdaError("invalid session id", "Session does not exist")
            if (session and route == "/status") or not (session or _SESSIONLESS.fullmatch(route)):
                raise WdaError("unknown command", f"Unhandled endpoint: {path}")
            return self._get(route) if method == "GET" else self._post(route, body)

    def _get(self, route):
        phone = self.phone
        match route.split("/")[1:]:
            case ["status"]:
                ios = {"simulatorVersion": "18.2"} if self.simulator else {}
                return {"ready": True, "os": {"version": "18.2"}, "build": {"version": self.version}, "ios": ios}
            case ["wda", "device", "info"]:
                return {"currentLocale": "en_US", "model": "iPhone", "name": "iPhone 16", "timeZone": "UTC"}
            case ["window", "size"]:
                return dict(zip(("width", "height"), (side // SCALE for side in phone.display_size), strict=True))
            case ["wda", "screen"]:
                return {"scale": 2, "statusBarSize": {"width": 360, "height": 24}}  # as with display zoom
            case ["screenshot"]:
                turned = phone.screenshot().rotate(-90, expand=True) if phone.rotation else None
                return base64.b64encode(_png(turned) if turned else phone.png()).decode()
            case ["orientation"]:
                return "LANDSCAPE" if phone.rotation else "PORTRAIT"
            case ["rotation"]:
                return {"x": 0, "y": 0, "z": 90 * phone.rotation}
            case ["source"]:
                return self._source()
            case ["appium", "settings"]:
                return self.settings_now
            case ["wda", "activeAppInfo"]:
                return {"bundleId": self._bundle(), "pid": phone.pid(phone.foreground)}
            case ["wda", "locked"]:
                return phone.locked
            case ["wda", "healthcheck"]:
                return phone.key(keys.HOME)
            case ["element", "active"]:
                return {"ELEMENT": "field"} if self._field() else None
            case ["element", "field", "rect"]:
                return rect_of(self._field().frame)
            case ["alert", "text"]:
                return "\n".join(node.text for node in self._alert() if node.text and not node.clickable)
            case ["wda", "alert", "buttons"]:
                return [node.text for node in self._alert() if node.clickable]
        raise WdaError("unknown command", f"Unhandled endpoint: {route}")

    def _post(self, route, body):
        phone, package = self.phone, BUNDLES.get(body.get("bundleId"), body.get("bundleId"))
        match route.split("/")[1:]:
            case []:
                self.session = None
            case ["session"]:
                self.session, self.settings_now = str(uuid.uuid4()), dict(_DEFAULTS)
                return {"sessionId": self.session, "capabilities": {}}
            case ["appium", "settings"]:
                self.settings_now |= body.get("settings", {})
                return self.settings_now
            case ["actions"]:
                self._perform([source["actions"] for source in body["actions"]])
            case ["wda", "tap"]:
                phone.tap(body["x"] * SCALE, body["y"] * SCALE)
            case ["wda", "doubleTap"]:
                for pause in (0.1, 0):
                    phone.tap(body["x"] * SCALE, body["y"] * SCALE)
                    threading.Event().wait(pause)
            case ["wda", "dragfromtoforduration"] if body["fromX"] < 10:
                for _ in range(1 + phone.keyboard_shown):
                    phone.key(keys.BACK)
            case ["wda", "dragfromtoforduration"]:
                phone.swipe(*(body[name] * SCALE for name in ("fromX", "fromY", "toX", "toY")))
            case ["wda", "keys"] if isinstance(body["value"], list):
                for character in "".join(body["value"]):
                    phone.key(keys.DELETE) if character == "\b" else phone.type_text(character)
            case ["element", "field", "clear"]:
                phone.set_text("")
            case ["wda", "keyboard", "dismiss"] if body.get("keyNames"):
                phone.type_text("\n")
            case ["wda", "keyboard", "dismiss"]:
                raise WdaError("invalid element state", "Did not know how to dismiss the keyboard")
            case ["wda", "pressButton" | "homescreen"]:
                phone.key(keys.HOME if body.get("name", "home") == "home" else 0)
            case ["alert", "accept"]:
                phone.tap(*next(n for n in self._alert() if n.clickable and body.get("name", n.text) == n.text).center)
            case ["wda", "apps", "launch"]:
                self._starting = phone.pid(package) is None
                if not phone.launch(package):
                    raise WdaError("unknown error", f"Application '{package}' is unknown to FrontBoard")
            case ["wda", "apps", "terminate"]:
                was_running = phone.pid(package) is not None
                phone.force_stop(package)
                return was_running
            case ["wda", "apps", "state"]:
                return 1 if phone.pid(package) is None else 4 if phone.foreground == package else 3
            case ["orientation"]:
                phone.rotation = int(body["orientation"] == "LANDSCAPE")
            case ["wda", "unlock"]:
                phone.awake, phone.locked = True, False
            case ["url"]:
                if not phone.open_url(body["url"]):
                    raise WdaError("unknown error", "The operation could not be completed")
            case _:
                raise WdaError("unknown command", f"Unhandled endpoint: {route}")
        return None

    def _source(self):
        is_childless, self._starting = self._starting, False
        if self.phone.active_window().package == self.phone.foreground:  # a system alert is not in the app's tree
            self._behind_alert = self.phone.windows()
        is_recent = int(self.version.partition(".")[0]) > 9
        windows = () if is_childless else self._behind_alert or ()
        bundle, depth = self._bundle() if is_recent else None, min(62, self.settings_now["snapshotMaxDepth"])
        return source_of(windows, self.phone.display_size, bundle, depth, self.done_button)

    def _bundle(self):
        package = self.phone.foreground
        return SPRINGBOARD if "launcher" in package else {v: k for k, v in BUNDLES.items()}.get(package, package)

    def _field(self):
        if field := self.phone.focused_field():
            return field
        raise WdaError("no such element", "No active element was found")

    def _alert(self):
        if (window := self.phone.active_window()).kind != "dialog":
            raise WdaError("no such alert", "No alert is open")
        return list(window.root.walk())

    def _perform(self, fingers):
        paths = []
        for steps in fingers:
            if [step["type"] for step in (*steps[:2], steps[-1])] != ["pointerMove", "pointerDown", "pointerUp"]:
                raise WdaError("invalid argument", "A finger must move, come down and lift")
            paths.append(path := [Touch(steps[0]["x"] * SCALE, steps[0]["y"] * SCALE, 0)])
            for step in steps[2:-1]:
                x, y = (step["x"] * SCALE, step["y"] * SCALE) if "x" in step else path[-1][:2]
                path.append(Touch(x, y, path[-1].at + step["duration"] / 1000))
        keyboard = next((window for window in self.phone.windows() if window.kind == "keyboard"), None)
        if len(paths) == 2:
            (a, *_, a_end), (b, *_, b_end) = paths
            self.phone.pinch((a.x + b.x) / 2, a.y, (b_end.x - a_end.x) / (b.x - a.x))
        elif self.done_button and keyboard and done_box(keyboard)[1] <= paths[0][0].y < done_box(keyboard)[3]:
            self.phone.key(keys.BACK)
        else:
            self.phone.touch(paths[0])


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        wda, path, status = self.server.wda, urlsplit(self.path).path, 200
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if wda.unplugged:
            return
        try:
            value = wda.handle(self.command, path, body)
        except WdaError as error:
            value = {"error": error.args[0], "message": error.args[1], "traceback": ""}
            status = _STATUSES.get(error.args[0], 404)
        if wda.unanswered and path.endswith(wda.unanswered):
            wda.unanswered = None
            return
        content = json.dumps({"value": value, "sessionId": wda.session}).encode()
        self.send_response(status)
        self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_DELETE = do_GET

    def date_time_string(self, timestamp=None):
        return formatdate(self.server.wda.phone.time(), usegmt=True)

    def log_message(self, *_):
        pass


def _png(image):
    image.save(content := io.BytesIO(), "PNG", compress_level=1)
    return content.getvalue()
