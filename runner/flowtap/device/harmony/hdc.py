"""The hdc program. It exits with 0 whatever happens, so success is only ever read from its output."""

import os
import re
import secrets
import shlex
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from flowtap.device.programs import run_program
from flowtap.errors import DeviceError, DeviceLost, InputInDoubt
from flowtap.formatting import clipped
from flowtap.stop import Stop

CALL_S = 60
_LIST_S = 20
_SDK_FOLDERS = (
    "/Applications/DevEco-Studio.app/Contents/sdk/default/openharmony/toolchains",
    "~/Library/HarmonyOS/next/command-line-tools/sdk/default/openharmony/toolchains",
)
# The server says these before anything has gone to the device.
_NOT_SENT = re.compile(
    r"Not match target|need connect-key|E001005|E00000[23]|device unauthorized|Connect server failed"
)


@dataclass(frozen=True)
class Output:
    text: str  # with the errors mixed in
    code: int

    @property
    def gist(self) -> str:
        return clipped(" ".join(self.text.split())) or f"exit code {self.code}"


def command_line(*words: str | int) -> str:
    """The only way in which a value reaches the device's shell."""
    return shlex.join(map(str, words))


class Hdc:
    def __init__(self, path: str | None, stop: Stop, serial: str = "") -> None:
        self.serial, self.stop = serial, stop
        folders = [os.environ.get("HDC_HOME"), *_SDK_FOLDERS, os.environ.get("PATH")]
        search = os.pathsep.join(os.path.expanduser(each) for each in folders if each)  # noqa: PTH111 - PATH is a list
        if not (found := shutil.which(path) if path else shutil.which("hdc", path=search)):
            raise DeviceError(
                f"cannot find {path or 'hdc'}. It comes with DevEco Studio: put it on the PATH, or set hdcPath"
            )
        self.path = found

    def targets(self) -> dict[str, str]:
        """Each device's key and state."""
        said = self._call(["list", "targets", "-v"], _LIST_S)
        if said is None or "[Fail]" in said or "Connect server failed" in said:
            raise DeviceLost(
                f"hdc cannot list its devices: {clipped((said or 'no answer').strip())}. Try `hdc kill -r`"
            )
        rows = (line.split() for line in said.splitlines() if "\t" in line)
        return {row[0]: row[2] for row in rows if len(row) > 2 and row[1] != "UART"}

    def choose(self, serial: str | None) -> str:
        states = self.targets()
        ready = [key for key, state in states.items() if state == "Connected"]
        if serial in ready or (serial is None and len(ready) == 1):
            return serial or ready[0]
        if serial is None and ready:
            raise DeviceError(f"several devices are connected: {', '.join(ready)}. Choose one with --device")
        if "Unauthorized" in ([states.get(serial)] if serial else states.values()):
            raise DeviceLost("the device does not trust this computer yet. Unlock it, and accept its question")
        named = f"the HarmonyOS device {serial} is not" if serial else "no HarmonyOS device is"
        raise DeviceLost(f"{named} connected. Turn on USB debugging, and see `hdc list targets -v`")

    def query(self, line: str, timeout_s: float = CALL_S) -> Output:
        """Run a shell line that is harmless to repeat."""
        try:
            return self.send(line, timeout_s)
        except InputInDoubt:
            self.choose(self.serial)
        try:
            return self.send(line, timeout_s)
        except InputInDoubt as error:
            raise DeviceError(str(error).partition(". It may")[0]) from None

    def send(self, line: str, timeout_s: float = CALL_S) -> Output:
        """Run a shell line once. hdc drops its exit status, so the line prints it after a marker."""
        marker = f"flowtap-{secrets.token_hex(4)}:"
        said = self._call(["-t", self.serial, "shell", f"{line}; echo {marker}$?"], timeout_s)
        if found := re.search(rf"{marker}(\d+)", said or ""):
            return Output(found.string[: found.start()], int(found[1]))
        self._refuse_if_lost(said)
        why = f"did not answer within {timeout_s:g} s" if said is None else "broke off a command"
        raise InputInDoubt(f"{self.serial} {why}. It may have arrived, so it was not sent again")

    def fetch(self, remote: str) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            local = Path(folder, "fetched")
            said = self._call(["-t", self.serial, "file", "recv", remote, str(local)], CALL_S)
            if said and "FileTransfer finish" in said and local.is_file():
                return local.read_bytes()
        self._refuse_if_lost(said)
        raise DeviceError(f"could not fetch {remote}: {clipped((said or 'no answer').strip())}")

    def install(self, package: Path, timeout_s: float) -> None:
        said = self._call(["-t", self.serial, "install", "-r", str(package.absolute())], timeout_s)
        if not (said and "install bundle successfully" in said):
            self._refuse_if_lost(said)
            raise DeviceError(f"could not install {package.name}: {clipped((said or 'no answer').strip())}")

    def _refuse_if_lost(self, said: str | None) -> None:
        if said and _NOT_SENT.search(said[:300]):
            raise DeviceLost(f"{self.serial} is not connected: {clipped(said.strip(), 120)}")

    def _call(self, arguments: list[str], timeout_s: float) -> str | None:
        """All that hdc printed, or None if it had to be killed."""
        try:
            finished = run_program([self.path, *arguments], timeout_s, self.stop)
        except TimeoutError:
            return None
        except (OSError, ValueError) as error:
            raise DeviceError(f"cannot run {self.path}: {error}") from None
        return (finished.stdout + finished.stderr).replace("\r\n", "\n")
