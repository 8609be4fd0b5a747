"""The life of the uiautomator2 jar's server: it lasts as long as the shell stream that started it."""

import json
import socket
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from flowtap.virtual.adb.sockets import Connections
from flowtap.virtual.android import Android
from flowtap.virtual.automation.jar_methods import JarMethods
from flowtap.virtual.automation.rpc import serve_http
from flowtap.virtual.automation.uiautomator import ALREADY_REGISTERED
from flowtap.virtual.faults import Fault
from flowtap.virtual.java import JavaException
from flowtap.virtual.shell.process import HungUp, Process


def run_jar(android: Android, process: Process) -> int:
    if android.faults.strikes(Fault.JAR_CANNOT_START) or not android.booted:
        return process.fail("Aborted", status=134)
    process.print("[server] INFO: [UiAutomator2Server] Starting Server")
    if not android.claim_automation():
        raise JavaException(ALREADY_REGISTERED)
    port = process.args[1] if len(process.args) == 2 and process.args[0] == "-p" else "9008"
    if port in android.ports:
        android.release_automation()
        raise JavaException("java.net.BindException: bind failed: EADDRINUSE (Address already in use)")
    jar = Jar(android, process, port)
    try:
        process.print(f"[server] INFO: http server listening on *:{port}")
        process.hangup.wait()
    finally:
        jar.stop()
    return 0


class Jar:
    """Holds the UiAutomation lock from its making until it stops."""

    def __init__(self, android: Android, process: Process, port: str) -> None:
        self._android = android
        self._process = process
        self._methods = JarMethods(android, process)
        self._connections = Connections()
        self._connected = True
        self._stopping = threading.Lock()
        self._port = port
        android.jar = self
        android.ports[self._port] = self._serve

    def close_port(self) -> None:
        """All that /stop does: the process lives on, and keeps the lock."""
        if self._android.ports.get(self._port) == self._serve:
            self._android.ports.pop(self._port, None)

    def stop(self) -> None:
        with self._stopping:
            if self._android.jar is self:
                self._android.jar = None
                self._android.release_automation()
                self.close_port()
        self._process.hangup.set()
        self._connections.cut_all()

    def method(self, name: str, params: list[Any]) -> Callable[[], object] | None:
        android = self._android
        android.commands.append(f"jsonrpc {name} {json.dumps(params, ensure_ascii=False)}")
        if android.faults.strikes(Fault.JAR_DIES):
            self.stop()
            raise HungUp
        self._connected &= not android.faults.strikes(Fault.JAR_DISCONNECTED)
        if not self._connected:
            return _disconnected
        method = self._methods.named(name)
        return method and partial(method, *params)

    def _serve(self, connection: socket.socket) -> None:
        self._connections.serve(connection, partial(serve_http, self))


def _disconnected() -> None:
    """/ping still answers in this state, and only a restart ends it."""
    raise JavaException("java.lang.IllegalStateException: UiAutomation not connected")
