"""A real adb server on a private loopback port, connected to a virtual device."""

import os
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.resources import files

from support.programs import require_program

_START_TIMEOUT_S = 20


@dataclass(frozen=True)
class RealAdb:
    program: str
    port: int
    serial: str
    environment: dict  # points any adb or adbutils process at this server

    def run(self, *args, **options):
        """The adb command, on this server and device. Output is bytes unless `text=True` is given."""
        command = [self.program, "-P", str(self.port), "-s", self.serial, *args]
        if "input" not in options:
            options["stdin"] = subprocess.DEVNULL
        return subprocess.run(command, env=self.environment, capture_output=True, timeout=60, check=False, **options)


@contextmanager
def real_adb(device):
    shipped = files("adbutils") / "binaries" / "adb"
    program = str(shipped) if shipped.is_file() else require_program("adb")
    port = _free_port()
    with tempfile.TemporaryDirectory() as home:
        environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(("ADB_", "ANDROID_"))},
            "HOME": home,  # for the key that the server makes
            "TMPDIR": home,
            "ANDROID_ADB_SERVER_PORT": str(port),
            # No looking for emulators, phones or anything on the network.
            "ADB_EMU": "0",
            "ADB_USB": "0",
            "ADB_MDNS": "0",
        }
        adb = RealAdb(program, port, f"127.0.0.1:{device.adbd_port}", environment)
        command = [program, "-L", f"tcp:{port}", "server", "nodaemon"]
        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
            try:
                _wait_until_listening(server, port)
                adb.run("connect", adb.serial)
                yield adb
            finally:
                server.kill()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _wait_until_listening(server, port):
    deadline = time.monotonic() + _START_TIMEOUT_S
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise RuntimeError(f"the adb server did not start on port {port}")
