"""The services that a device opens for its host, and the state of the link between them."""

from functools import partial

from flowtap.virtual.adb.shell_service import serve_plain, serve_v2
from flowtap.virtual.adb.sockets import Connections, Refused, Service
from flowtap.virtual.adb.sync import serve_sync
from flowtap.virtual.android import Android
from flowtap.virtual.commands import programs_of
from flowtap.virtual.shell.interpreter import Shell
from flowtap.virtual.shell.process import Process

FEATURES = "shell_v2,cmd"
_PID = 451


class Services:
    def __init__(self, android: Android) -> None:
        self.android = android
        self._programs = programs_of(android)
        self._streams = Connections()
        android.on_link_lost.append(self._streams.cut_all)

    def open(self, name: str) -> Service:
        service = self._find(name)
        return lambda connection: self._streams.serve(connection, service)

    def _find(self, name: str) -> Service:
        kind, _, argument = name.partition(":")
        kind, *options = kind.split(",")
        if kind == "shell" and "v2" in options and argument:
            return partial(serve_v2, partial(self._run, argument), pty="pty" in options)
        if kind in ("shell", "exec") and argument:
            return partial(serve_plain, partial(self._run, argument))
        if kind == "sync":
            return partial(serve_sync, self.android)
        if kind == "tcp" and (listening := self.android.ports.get(argument)):
            return listening
        raise Refused("closed")

    def _run(self, command: str, process: Process) -> int:
        self.android.commands.append(command)
        self.android.log.write("I", "adbd", _PID, f"adbd service requested {f'shell,v2,raw:{command}'!r}")
        return Shell(self.android.files, self._programs).run(command, process)
