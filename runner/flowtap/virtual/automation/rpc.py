"""The jar's web server: /ping, /stop and JSON-RPC 2.0."""

import json
import socket
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from typing import Any, Protocol

from flowtap.virtual.java import JavaException


class RpcServer(Protocol):
    def method(self, name: str, params: list[Any]) -> Callable[[], object] | None: ...

    def close_port(self) -> None: ...


def serve_http(server: RpcServer, connection: socket.socket) -> None:
    _Handler(connection, ("127.0.0.1", 0), server)  # type: ignore[arg-type]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1
    server: RpcServer  # type: ignore[assignment]

    def do_GET(self) -> None:
        body = {"/ping": "pong", "/stop": "Server stopping..."}.get(self.path)
        self._reply(200 if body else 404, body or "Not Found")
        if self.path == "/stop":
            self.server.close_port()

    def do_POST(self) -> None:
        # With no charset, NanoHTTPD reads a body as ASCII.
        encoding = "utf-8" if self.headers.get_content_charset() == "utf-8" else "ascii"
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(encoding, errors="replace")
        if self.path == "/jsonrpc/0":
            self._reply(200, json.dumps({"jsonrpc": "2.0", **self._outcome(body)}))
        else:
            self._reply(404, "Not Found")

    def log_message(self, format: str, *args: object) -> None:
        pass

    def _outcome(self, body: str) -> dict[str, object]:
        try:
            request = json.loads(body)
            reply = {"id": request.get("id")}
            method = self.server.method(request["method"], list(request.get("params") or ()))
        except (ValueError, LookupError, AttributeError, TypeError):
            return {"id": None, "error": {"code": -32700, "message": "JSON parse error"}}
        if method is None:
            return reply | {"error": {"code": -32601, "message": "method not found"}}
        try:
            return reply | {"result": method()}
        except JavaException as error:
            return reply | {"error": {"code": -32001, "message": str(error).partition(":")[0], "data": error.trace}}
        except (TypeError, ValueError, LookupError):
            return reply | {"error": {"code": -32602, "message": "method parameters invalid"}}

    def _reply(self, status: int, text: str) -> None:
        body = text.encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json" if self.command == "POST" else "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
        self.wfile.flush()
