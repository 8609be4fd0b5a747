"""The newest Midscene Android release on npm, and the scripted model's replies to it."""

import json
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from benchmarks.side_by_side.decisions import Decisions
from benchmarks.side_by_side.runs import FLOW
from support.model_server import KEY
from support.real_adb import RealAdb

_PACKAGE = "@midscene/android"
_CACHE = Path(__file__).parents[2] / ".cache" / "midscene"
_PLAYER = "play.mjs"
_INSTALL_S = 600
_RESULT = "midscene_run/result.json"


class NotInstalled(Exception):
    pass


@dataclass(frozen=True)
class Midscene:
    version: str
    node_version: str

    def command(self, adb: RealAdb, model_url: str) -> tuple[list[str], dict[str, str]]:
        variables = {
            "MIDSCENE_MODEL_NAME": "scripted",
            "MIDSCENE_MODEL_FAMILY": "qwen3-vl",
            "MIDSCENE_MODEL_BASE_URL": model_url,
            "MIDSCENE_MODEL_API_KEY": KEY,
            "MIDSCENE_ADB_PATH": adb.program,
            "MIDSCENE_ADB_REMOTE_PORT": str(adb.port),
        }
        return ["node", str(_CACHE / _PLAYER), FLOW.name, adb.serial, _RESULT], variables

    def reply(self, request: str, decisions: Decisions) -> object:
        if goals := re.findall(r"<user_instruction>(.*)</user_instruction>", request):
            label = decisions.next_tap(goals[-1])
            if label is None:
                return '<thought>because</thought><complete success="true"></complete>'
            where = json.dumps({"locate": {"prompt": label, "bbox": _box(label, decisions)}})
            action = f"<action-type>Tap</action-type><action-param-json>{where}</action-param-json>"
            return f"<thought>because</thought><log>tap {label}</log>{action}"
        if demands := re.findall(r"<DATA_DEMAND>\n(.*?)</DATA_DEMAND>", request, re.DOTALL):
            is_claim = "StatementIsTruthy" in demands[-1]
            answer = {"StatementIsTruthy": decisions.is_debugging_on()} if is_claim else decisions.row_titles()
            return f"<thought>as shown</thought><data-json>{json.dumps(answer)}</data-json>"
        return {"bbox": _box(decisions.label_of(request.rpartition("Find: ")[2].strip()), decisions), "errors": []}

    def queried_rows(self, folder: Path) -> object:
        return json.loads((folder / _RESULT).read_bytes())["rows"]


def install() -> Midscene:
    """Into a folder that git ignores. No package's install script is run."""
    if not (shutil.which("node") and shutil.which("npm")):
        raise NotInstalled("Node is not installed")
    _CACHE.mkdir(parents=True, exist_ok=True)
    quietly = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund", "--no-update-notifier"]
    try:
        command = ["npm", "install", "--prefix", str(_CACHE), *quietly, f"{_PACKAGE}@latest"]
        subprocess.run(command, capture_output=True, check=True, timeout=_INSTALL_S)
    except subprocess.SubprocessError:
        raise NotInstalled(f"`npm install {_PACKAGE}` failed") from None
    shutil.copy(Path(__file__).with_name(_PLAYER), _CACHE)  # where its imports resolve
    manifest = json.loads((_CACHE / "node_modules" / _PACKAGE / "package.json").read_bytes())
    return Midscene(manifest["version"], subprocess.check_output(["node", "--version"], text=True).strip("v\n"))


def _box(label: str, decisions: Decisions) -> list[int]:
    """In thousandths of the screen, as this model family answers."""
    phone = decisions.phone
    return [round(1000 * edge / side) for edge, side in zip(phone.find(label).bounds, phone.size * 2, strict=True)]
