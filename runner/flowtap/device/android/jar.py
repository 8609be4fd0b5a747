"""The server from the uiautomator2 wheel: its life on the device, and a JSON-RPC client for it."""

import hashlib
import json
import math
import secrets
import threading
from contextlib import suppress
from functools import cache
from http.client import HTTPException, HTTPResponse
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from flowtap.device.android.adb import CALL_S, TEMPORARY_FOLDER, Adb, ConnectionBroke, NoAnswer, command_line
from flowtap.device.deadlines import DeadlineSocket, attempts, budget
from flowtap.errors import DeviceError
from flowtap.stop import Stop

LOCK_HELD = "another UI automation tool holds the device. Stop Appium, Maestro or uiautomator2, then try again"
CHOOSE_JAR = "set `reader: jar` under `android`, which opens a port on the device"

START_S = 8  # leaves time for a dump within one reading
FIRST_START_S = 30  # Android compiles the jar first

_PORTS = range(10_000, 32_768)  # below those that Linux hands out by itself
_PATH = f"{TEMPORARY_FOLDER}/u2.jar"
_LOCK_RELEASE_S = 1.5
_PORT_TAKEN = "its port was in use"
_SELECTOR_BITS = {"className": 0x10, "description": 0x40, "focused": 0x20000, "resourceId": 0x200000}
_NOT_CONNECTED = "UiAutomation not connected"
_SIGNS_OF_DEATH = ("DeadObjectException", "DeadSystem")

# A call that fails leaves a running server in doubt. One that then answers a ping is slow, until a call succeeds.
_State = Literal["stopped", "running", "in doubt", "slow", "broken", "closed"]


class JarUnavailable(DeviceError):
    """The server cannot be started, so nothing was sent to it."""


class JarRefused(DeviceError):
    """A method threw an exception on the device."""


class _NotListening(ConnectionBroke):
    pass


class _Disconnected(ConnectionBroke):
    """The server has lost its link to Android, and still answers a ping."""


class NotCarriedOut(_Disconnected):
    """The server found its link gone before it passed the call on, so a tap or a key press has not happened."""


class Jar:
    """A server of our own on a random port. Whatever else answers on the device is never sent anything."""

    def __init__(self, adb: Adb) -> None:
        self._adb = adb
        self._lock = threading.Lock()
        self._process: _Process | None = None
        self.port = 0  # another at each start
        self._state: _State = "stopped"

    def start(self, patience_s: float = START_S) -> None:
        with self._lock:
            if self._state == "running":
                return
            if self._state == "in doubt" and self._answers():
                self._state = "slow"
            if self._state == "slow":
                return
            if self._state == "closed":
                raise JarUnavailable("the on-device reader has been stopped")
            try:
                with budget(patience_s):
                    self._restart()
            except (NoAnswer, ConnectionBroke) as error:
                raise JarUnavailable(f"the on-device reader did not start: {error}") from None

    def close(self) -> None:
        with self._lock:
            try:
                self._stop()
            finally:
                self._state = "closed"

    def call(self, method: str, *params: object, timeout_s: float = CALL_S) -> Any:
        """Call a method, sending the request at most once. A server found dead beforehand is restarted."""
        body = _body(method, params)
        self.start()
        try:
            return self._result(body, timeout_s)
        except _NotListening:
            self.start()
            return self._result(body, timeout_s)

    def query(self, method: str, *params: object, timeout_s: float = CALL_S) -> Any:
        """Like `call`, for methods that do no harm when repeated."""
        try:
            return self.call(method, *params, timeout_s=timeout_s)
        except (NoAnswer, ConnectionBroke):
            return self.call(method, *params, timeout_s=timeout_s)

    def call_if_running(self, method: str, *params: object, timeout_s: float) -> Any:
        """Call a method that a run can do without. Its failure never starts or restarts the server."""
        if self._state not in ("running", "in doubt", "slow"):
            raise _NotListening("the on-device reader is not running")
        return _result_of(self._request("POST /jsonrpc/0", timeout_s, _body(method, params)))

    def _result(self, body: str, timeout_s: float) -> Any:
        state: _State = "running"
        try:
            return _result_of(self._request("POST /jsonrpc/0", timeout_s, body))
        except (NoAnswer, ConnectionBroke) as error:
            is_dead = self._state == "slow" or isinstance(error, _Disconnected | _NotListening)
            state = "broken" if is_dead else "in doubt"
            raise
        finally:
            if self._state in ("running", "slow"):
                self._state = state

    def _request(self, request: str, timeout_s: float, body: str = "") -> bytes:
        if self._process is None or self._process.ended:  # another program may have the port by now
            raise _NotListening("the on-device reader has ended")
        return self._exchange(request, timeout_s, body)

    def _exchange(self, request: str, timeout_s: float, body: str = "") -> bytes:
        # The body is ASCII. An empty Accept-Encoding avoids the server's gzip, which leaks.
        headers = (
            f"Host: localhost\r\nAccept-Encoding: \r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
        )
        try:
            with self._adb.explaining("reaching the on-device reader"):
                stream = self._adb.open(f"tcp:{self.port}", timeout_s)
        except ConnectionBroke as error:
            raise _NotListening(str(error)) from None
        with self._adb.explaining("answering through the on-device reader"), stream, HTTPResponse(stream) as response:
            stream.send(f"{request} HTTP/1.1\r\n{headers}\r\n\r\n{body}".encode())
            try:
                response.begin()
                return response.read()
            except HTTPException as error:
                raise EOFError("the answer was cut off") from error

    def _answers(self) -> bool:
        try:
            return self._request("GET /ping", 2) == b"pong"
        except (NoAnswer, ConnectionBroke):
            return False

    def _restart(self) -> None:
        self._stop()
        self._state = "broken"  # until it answers, so that a start which is cut short is cleaned up
        self._install()
        for _ in attempts(_LOCK_RELEASE_S, self._adb.stop, pause_s=0.3):  # the last holder may still be exiting
            complaint = self._launch()
            if complaint not in (LOCK_HELD, _PORT_TAKEN):
                break
        if complaint:
            raise JarUnavailable(f"the on-device reader did not start: {complaint}")
        self._state = "running"

    def _install(self) -> None:
        source, digest = _bundled_jar()
        if digest not in self._adb.query(["toybox", "md5sum", _PATH]).stdout:
            self._adb.push(source, _PATH)

    def _launch(self) -> str | None:
        """Start the server's process. Returns what went wrong, if anything."""
        self.port = secrets.choice(_PORTS)
        line = command_line([f"CLASSPATH={_PATH}", "app_process", "/", "com.wetest.uia2.Main", "-p", self.port])
        with self._adb.explaining("starting the on-device reader"):
            process = self._process = _Process(self._adb.open(f"shell:{line}", CALL_S))
        for _ in attempts(FIRST_START_S, self._adb.stop, pause_s=0.005):
            if process.ended or "already registered" in process.output:
                break
            if f"listening on *:{self.port}" in process.output and self._answers():  # so the answer is its own
                return None
        process.end()
        if "already registered" in process.output:
            return LOCK_HELD
        if "BindException" in process.output:
            return _PORT_TAKEN
        return " ".join(process.output.split())[-300:] or "it printed nothing"

    def _stop(self) -> None:
        if self._state in ("stopped", "closed"):
            return
        process, self._process, self._state = self._process, None, "stopped"
        if process is None or process.ended:
            return
        process.end()
        # The next reader needs its lock, which goes with the process. Asking it to stop would close only the port.
        with suppress(NoAnswer, ConnectionBroke):
            for _ in attempts(1, self._adb.stop, pause_s=0.02):
                self._exchange("GET /ping", 1)
            self._exchange("GET /stop", 1)


class _Process:
    """A program that lives as long as its stream is open and drained, so it cannot outlive us."""

    def __init__(self, stream: DeadlineSocket) -> None:
        self.output = ""
        self._stream = stream
        stream.deadline, stream.stop = math.inf, Stop()
        self._thread = threading.Thread(target=self._drain, daemon=True)
        self._thread.start()

    @property
    def ended(self) -> bool:
        return not self._thread.is_alive()

    def end(self) -> None:
        self._stream.hang_up()
        self._thread.join()

    def _drain(self) -> None:
        with self._stream, suppress(OSError):
            while chunk := self._stream.recv(4096):
                self.output = (self.output + chunk.decode(errors="replace"))[-20_000:]


def selector(**wanted: object) -> dict[str, object]:
    """A selector for the jar, with the mask that names its fields."""
    mask = sum(_SELECTOR_BITS[name] for name in wanted)
    return {"mask": mask, **wanted, "childOrSibling": [], "childOrSiblingSelector": []}


def _body(method: str, params: tuple[object, ...]) -> str:
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})


def _result_of(answer: bytes) -> Any:
    try:
        reply = json.loads(answer)
        if "error" not in reply:
            return reply["result"]
        complaint = " ".join(str(reply["error"].get(key, "")) for key in ("message", "data"))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ConnectionBroke("the on-device reader gave no valid answer. Run the flow again") from None
    summary = complaint.strip().partition("\n")[0][:400]
    if _NOT_CONNECTED in complaint:
        raise NotCarriedOut(f"the on-device reader lost its link to Android ({summary}). Run the flow again")
    if any(sign in complaint for sign in _SIGNS_OF_DEATH):
        raise _Disconnected(f"the on-device reader lost its link to Android ({summary}). Run the flow again")
    raise JarRefused(f"the on-device reader refused: {summary}")


@cache
def _bundled_jar() -> tuple[Path, str]:
    package = find_spec("uiautomator2")  # found, not imported: its client would only cost time
    if not (package and package.origin):
        raise JarUnavailable("the on-device reader is missing. Install the uiautomator2 package")
    source = Path(package.origin).with_name("assets") / "u2.jar"
    with source.open("rb") as file:
        return source, hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
