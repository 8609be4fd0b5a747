"""The virtual phone behind an `hdc` program, with the real one's traps always on.

with FakeHdc(tmp_path) as hdc:
    Harmony().connect(hdc.settings(), Stop())
"""

import json
import math
import socketserver
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from flowtap.device.harmony.platform import HarmonySettings
from flowtap.virtual import Phone
from flowtap.virtual.commands.utilities import utilities
from flowtap.virtual.phone import keys
from flowtap.virtual.shell.files import Files
from flowtap.virtual.shell.interpreter import Shell
from flowtap.virtual.shell.process import Process
from support.hdc_layout import BUNDLES, bundle_of, layout_of
from support.loopback import serving

KEY = "FMR0223C13000649"
_FAULTS = "/data/log/faultlog/faultlogger"
_CLIENT = """#!/usr/bin/env bash
exec 3<>/dev/tcp/127.0.0.1/{port}
printf '%s\\0' $# "$@" >&3
exec cat <&3
"""
_KEYS = {"Back": keys.BACK, "Home": keys.HOME, "10011": keys.APP_SWITCH, "2054": 66, "2055": keys.DELETE, "2050": 62}
_KEYS |= {"2082": keys.MOVE_END, "2014": keys.LEFT, **{str(2017 + letter): 29 + letter for letter in range(26)}}


class FakeHdc:
    def __init__(self, folder, phone=None, *, uitest="6.0.2.1", fault_logs=True):
        self.phone, self.path, self.uitest, self.fault_logs = phone or Phone(), folder / "hdc", uitest, fault_logs
        self.files, self.inputs, self.overlaps = Files(), [], 0
        self.unplugged = self.refuses_input = False
        self.unanswered = None  # the output of the next command with these words is lost
        self._busy = threading.Lock()
        self._tools = utilities(self.files, self.phone.time)
        own = ("uitest", "aa", "bm", "param", "hidumper", "pidof", "snapshot_display", "ls", "head")
        self._programs = self._tools | {name: getattr(self, f"_{name}") for name in own}
        self._programs["hilog"] = lambda process: (
            process.print("I 01201/Ace: a line") if process.args else process.pause(None)
        )
        self._programs["power-shell"] = lambda p: (
            setattr(self.phone, "awake", self.phone.awake or "wakeup" in p.args) or 0
        )

    def __enter__(self):
        self._running = ExitStack()
        port = self._running.enter_context(serving(socketserver.ThreadingTCPServer, _Handler, hdc=self))
        self.path.write_text(_CLIENT.format(port=port))
        self.path.chmod(0o755)
        return self

    def __exit__(self, *_):
        self._running.close()

    def settings(self, **options):
        return HarmonySettings(hdc_path=str(self.path), **options)

    def run(self, words):
        match words:
            case ["list", "targets", "-v"]:
                return f"{KEY}\t\tUSB\t{'Offline' if self.unplugged else 'Connected'}\tlocalhost\n".encode()
            case ["-t", key, *_] if key != KEY or self.unplugged:
                return b"[Fail][E001005] Device not found or connected\n"
            case ["-t", _, "shell", line]:
                output = bytearray()
                Shell(self.files, self._programs).run(line, Process(output.extend, output.extend))
                if self.unanswered and self.unanswered in line:
                    self.unanswered, output = None, b""
                return output.replace(b"\n", b"\r\n")
            case ["-t", _, "file", "recv", remote, local]:
                with suppress(OSError):
                    size = Path(local).write_bytes(self.files.read(remote))
                    return (
                        f"[I][09:30:00] HdcFile::TransferSummary success\nFileTransfer finish, Size:{size}\n".encode()
                    )
                return b"[Fail]Error opening file: no such file or directory\n"
            case ["-t", _, "install", "-r", hap] if Path(hap).stat().st_size:
                self.phone.install(Path(hap).stem)
                return b"[Info]App install path, msg:install bundle successfully.\nAppMod finish\n"
        return b"[Info]msg:error: failed to install bundle.\nAppMod finish\n"

    def _uitest(self, process):
        if not self._busy.acquire(blocking=False):
            self.overlaps += 1
            return process.fail("DumpLayout failed:Get window nodes failed")
        try:
            match process.args:
                case ["--version"]:
                    return process.print(self.uitest)
                case ["dumpLayout", "-p", path]:
                    time.sleep(0.001)  # so that another call can overlap
                    self.files.write(path, json.dumps(layout_of(self.phone), ensure_ascii=False).encode())
                    return process.print(f"DumpLayout saved to:{path}")
                case ["uiInput", *words] if self.refuses_input:
                    return process.print("Failed to inject the event")
                case ["uiInput", *words]:
                    self.inputs.append(words)
                    return process.print("No Error") if self._input(words) else process.fail("Invalid parameters.")
        finally:
            self._busy.release()

    def _input(self, words):
        phone, verb = self.phone, words[0]
        numbers = [int(word) for word in words[1 : 3 if verb == "inputText" else None] if word.isdecimal()]
        if verb not in ("keyEvent", "text") and (0 in numbers or len(numbers) < 2):
            return False
        match words:
            case ["click" | "longClick", _, _]:
                phone.tap(*numbers, 1.5 * (verb == "longClick"))
            case ["doubleClick", _, _]:
                for pause in (0.1, 0):
                    phone.tap(*numbers)
                    time.sleep(pause)
            case ["swipe", _, _, _, _, _]:
                speed = numbers[4] if 200 <= numbers[4] <= 40000 else 600
                phone.swipe(*numbers[:4], math.dist(numbers[:2], numbers[2:4]) / speed)
            case ["drag", _, _, _, _, _]:
                phone.drag(*numbers[:4])
            case ["keyEvent", *chord]:
                phone.key(_KEYS.get(chord[-1], 0), ctrl="2072" in chord)  # Escape and Tab do nothing
            case ["inputText", _, _, text]:
                phone.tap(*numbers)
                phone.type_text(text)
            case ["text", text] if self.uitest >= "5.1.1.1":
                phone.clipboard = text if len(text.encode()) > 200 or not text.isascii() else phone.clipboard
                phone.type_text(text)
            case _:
                return False
        return True

    def _aa(self, process):
        phone, given = self.phone, dict(zip(process.args[1::2], process.args[2::2], strict=False))
        if process.args[0] == "force-stop":
            phone.force_stop(BUNDLES.get(process.args[1], process.args[1]))
            return process.print("force stop process successfully.")
        if phone.locked:
            return process.print("error: failed to start ability.", "Error Code:10106102")
        package = BUNDLES.get(given.get("-b"), given.get("-b"))
        if phone.open_url(given["-U"]) if "-U" in given else given.get("-a") == "Main" and phone.launch(package):
            return process.print("start ability successfully.")
        return process.print("error: failed to start ability.", "Error Code:10104001")

    def _bm(self, process):
        bundle = process.args[-1]
        if process.args == ("dump", "-a"):
            return process.print("ID: 100:", *(f"\t{bundle_of(package)}" for package in self.phone.packages))
        if (package := BUNDLES.get(bundle, bundle)) not in self.phone.packages:
            return process.print("error: failed to get information and the parameters may be wrong.")
        if process.args[0] == "clean":
            self.phone.clear_data(package)
            return process.print("clean bundle data files successfully.")
        modules = [
            {"name": name, "moduleName": name, "mainAbility": f"{bundle}.{main}", "abilityInfos": [{"name": main}]}
            for name, main in (("widgets", "Cards"), ("entry", "Main"))
        ]
        return process.print(
            f"{bundle}:", json.dumps({"versionName": "1.0", "mainEntry": "entry", "hapModuleInfos": modules})
        )

    def _param(self, process):
        known = {
            "const.product.model": "ALN-AL00",
            "const.ohos.apiversion": "20",
            "const.global.language": "en-Latn-US",
        }
        return process.print(known.get(name := process.args[1], f'Get parameter "{name}" fail! errNum is:106!') + " ")

    def _hidumper(self, process):
        if "RenderService" not in process.args:
            return process.print(f"VirtualPixelRatio:  {self.phone.density / 160}")
        power, (width, height) = "ON" if self.phone.awake else "OFF", self.phone.size
        return process.print(f"screen[0]: id=0, powerStatus=POWER_STATUS_{power}, render resolution={width}x{height}")

    def _pidof(self, process):
        pid = self.phone.pid(BUNDLES.get(process.args[0], process.args[0]))
        return process.print(str(pid)) if pid else 1

    def _snapshot_display(self, process):
        self.files.write(process.args[1], self.phone.jpeg())
        return process.print("success: snapshot display 0")

    def _ls(self, process):
        if process.args != (_FAULTS,):
            return self._tools["ls"](process)
        if not self.fault_logs:
            return process.fail(f"ls: {_FAULTS}: Permission denied")
        kinds = {"crash": "jscrash", "hang": "appfreeze"}
        names = (f"{kinds[each.kind]}-{bundle_of(each.package)}-20020-{each.pid}.log" for each in self.phone.incidents)
        return process.print("cppcrash-com.example.lab-20020-20240101.log", *names)

    def _head(self, process):
        return process.print("Reason:TypeError") if _FAULTS in process.args[-1] else self._tools["head"](process)


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        received = b""
        while not (b"\0" in received and received.count(b"\0") > int(received.partition(b"\0")[0])):
            if not (more := self.request.recv(65536)):
                return
            received += more
        with suppress(OSError):
            self.request.sendall(self.server.hdc.run(received.decode().split("\0")[1:-1]))
