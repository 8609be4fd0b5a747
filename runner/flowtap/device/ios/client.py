"""WebDriverAgent's protocol. Nothing that changes the device is sent twice, and a lost session is never replaced."""

import json
import socket
import time
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from typing import Any

from flowtap.device.deadlines import DeadlineSocket, deadline_in
from flowtap.errors import DeviceError, DeviceLost, InputInDoubt
from flowtap.formatting import clipped
from flowtap.stop import Stop

CALL_S = 60  # a large tree can take this long
_CONNECT_S = 5
_MOST_BYTES = 64_000_000


class Refused(DeviceError):
    """WebDriverAgent answered with one of its errors."""

    def __init__(self, message: str, error: str = "", **details: Any) -> None:
        super().__init__(message, **details)
        self.error = error


class _NoReply(Exception):
    pass


class Wda:
    def __init__(self, host: str, port: int, stop: Stop) -> None:
        self.host, self.port, self.stop = host, port, stop
        self.session = ""
        self.date = ""  # the device's clock at the last reply, as an HTTP date

    def get(self, route: str) -> Any:
        return self.call("GET", route)["value"]

    def get_if_any(self, route: str) -> Any:
        """The value, or None if there is no such element or alert, or no such route in this version."""
        try:
            return self.get(route)
        except Refused as refusal:
            if refusal.error in ("no such element", "no such alert", "stale element reference", "unknown command"):
                return None
            raise

    def ask(self, route: str, data: object) -> Any:
        """A POST that is harmless to repeat."""
        return self.call("POST", route, data, repeatable=True)["value"]

    def send(self, route: str, data: object, lasts_s: float = 0) -> Any:
        return self.call("POST", route, data, CALL_S + lasts_s)["value"]

    def call(
        self, method: str, route: str, data: object = None, timeout_s: float = CALL_S, *, repeatable: bool = False
    ) -> dict[str, Any]:
        """The whole reply. The route is within the session, unless it is one of those that stand outside."""
        is_outside = route in ("/status", "/session") or route.startswith("/session/")
        path = route if is_outside else f"/session/{self.session}{route}"
        body = None if method == "GET" else json.dumps({} if data is None else data).encode()
        what, deadline = f"{method} {route.partition('?')[0]}", deadline_in(timeout_s)
        for _ in range(2):
            try:
                return self._checked(what, self._exchange(method, path, body, deadline))
            except TimeoutError:
                failure = f"WebDriverAgent did not answer {what} within {timeout_s:g} s"
                kind = DeviceError
            except _NoReply:
                # A forwarder such as iproxy still takes the connection when the phone is gone.
                failure = f"WebDriverAgent at {self.host}:{self.port} broke off {what}. Check the cable and the runner"
                kind = DeviceLost
            if method != "GET" and not repeatable:
                raise InputInDoubt(f"{failure}. It may have arrived, so it was not sent again")
            if kind is DeviceError:
                break
        raise kind(failure)

    def _exchange(self, method: str, path: str, body: bytes | None, deadline: float) -> bytes:
        self.stop.check()
        try:
            patience_s = max(0.001, min(_CONNECT_S, deadline - time.monotonic()))
            connected = socket.create_connection((self.host, self.port), patience_s)
        except (OSError, UnicodeError) as error:
            raise DeviceLost(
                f"cannot reach WebDriverAgent at {self.host}:{self.port}: {error}. "
                "Start it, and for a phone forward its port, as with `iproxy 8100 8100`"
            ) from None
        # A connection for each request, so that one that breaks was never merely idle.
        with closing(HTTPConnection(self.host, self.port)) as connection:
            connection.sock = DeadlineSocket(connected, deadline, self.stop)
            try:
                connection.request(method, path, body, {"Content-Type": "application/json"} if body else {})
                with connection.getresponse() as response:
                    self.date, content = response.getheader("Date", ""), response.read(_MOST_BYTES)
                    if response.length:
                        raise _NoReply
                    return content
            except TimeoutError:
                raise
            except (OSError, HTTPException):
                raise _NoReply from None

    def _checked(self, what: str, content: bytes) -> dict[str, Any]:
        try:
            reply = json.loads(content)
        except (ValueError, RecursionError):
            reply = None
        if not (isinstance(reply, dict) and "value" in reply):
            said = clipped(content[:400].decode(errors="replace"), 80)
            raise DeviceError(f"what answers at {self.host}:{self.port} is no WebDriverAgent: it said {said!r}")
        if not (isinstance(value := reply["value"], dict) and (error := value.get("error"))):
            return reply
        if error == "invalid session id":
            raise DeviceError("WebDriverAgent's session has ended: it was restarted, or another client has taken it")
        raise Refused(f"WebDriverAgent refused {what}: {clipped(str(value.get('message') or error))}", str(error))
