"""One run of the flow by either runner, on a device and an adb server that both share."""

import json
import math
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Protocol

from PIL import Image

from benchmarks.processes import Cost, cost_of
from benchmarks.side_by_side.decisions import ROWS, Decisions
from flowtap.llm import count_tokens
from flowtap.virtual import INSTANT, Phone, VirtualDevice
from flowtap.virtual.latencies import Latencies
from support.model_server import ModelServer, Request
from support.real_adb import RealAdb, real_adb

FLOW = Path(__file__).with_name("flow.yaml")

_PATCH = 32  # Qwen3-VL takes one token for each square of this many pixels
_ANDROID_HOME_KEY = 3
# Nothing else is passed on, so that the user's own model settings and proxies take no part.
_KEPT_VARIABLES = ("PATH", "HOME", "TMPDIR", "LANG", "TIKTOKEN_CACHE_DIR", "ANDROID_ADB_SERVER_PORT", "ADB_")


class Runner(Protocol):
    def command(self, adb: RealAdb, model_url: str) -> tuple[Sequence[str], dict[str, str]]:
        """And the variables that it needs."""

    def reply(self, request: str, decisions: Decisions) -> object: ...

    def queried_rows(self, folder: Path) -> object: ...


@dataclass(frozen=True)
class Run:
    cost: Cost
    calls: int
    tokens: int
    written: int  # bytes in its folder afterwards, the flow aside


class Stage:
    def __init__(self, phone: Phone, adb: RealAdb) -> None:
        self._phone, self._adb = phone, adb

    def run(self, runner: Runner, folder: Path) -> Run:
        """Raises unless the run passes, reads the right rows and leaves the app as the flow says."""
        phone = self._phone
        phone.key(_ANDROID_HOME_KEY)
        phone.clear_data(phone.settings.package)
        switches = phone.settings.switches | {"USB debugging": True, "Stay awake": True}
        _expect("the app before the run differs from the goal", phone.settings.switches != switches, True)
        decisions = Decisions(phone)
        with ModelServer(lambda request: runner.reply(request, decisions)) as model:
            command, variables = runner.command(self._adb, model.url)
            kept = {name: value for name, value in self._adb.environment.items() if name.startswith(_KEPT_VARIABLES)}
            cost = cost_of(command, folder, kept | variables)
        _expect("the switches", phone.settings.switches, switches)
        _expect("the page", (phone.foreground, phone.settings.screen), (phone.settings.package, "Developer options"))
        _expect("the query's answer", runner.queried_rows(folder), ROWS)
        written = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) - FLOW.stat().st_size
        return Run(cost, len(model.requests), sum(map(tokens_in, model.requests)), written)


@contextmanager
def open_stage(latencies: Latencies = INSTANT) -> Iterator[Stage]:
    with VirtualDevice(phone=Phone(start=None), latencies=latencies) as device, real_adb(device) as adb:
        yield Stage(device.phone, adb)


@contextmanager
def folder_with_flow() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(FLOW, folder)
        yield Path(folder)


def tokens_in(request: Request) -> int:
    """Every message, the reply's schema and the images."""
    contents = [message["content"] for message in request.body["messages"]]
    parts = [part for content in contents for part in ([{"text": content}] if isinstance(content, str) else content)]
    texts = [part["text"] for part in parts if "text" in part]
    texts += [json.dumps(request.schema, separators=(",", ":"))] if request.schema else []  # as the SDK sends it
    sizes = [Image.open(BytesIO(image)).size for image in request.images]
    return sum(map(count_tokens, texts)) + sum(math.prod(round(side / _PATCH) for side in size) for size in sizes)


def _expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise RuntimeError(f"{what}: expected {wanted}, found {found}")
