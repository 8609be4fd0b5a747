"""The files of an output folder. None is named after a flow, and assets are named by their content."""

import hashlib
import io
import re
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from flowtap.errors import FlowError

RESULTS, JUNIT, REPORT = "results.json", "junit.xml", "report.html"
JOURNAL = "results.partial.jsonl"  # a line for each finished flow, until results.json has them all
PREVIOUS = "previous"  # the folder for the outputs of the run before
ASSET = re.compile(r"assets/screen-[0-9a-f]{20}\.(webp|xml)")
_DRAFT = ".draft"
_SHORT_SIDE = 432
_WIDE_SIDE = 1440  # a desktop page has one pixel for each of a phone's three, so it has none to spare


def write_whole(path: Path, parts: Iterable[bytes]) -> None:
    """Write a file atomically. A link in its place is replaced, not followed."""
    draft = path.with_name(path.name + _DRAFT)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.unlink(missing_ok=True)
    try:
        with draft.open("xb") as file:
            file.writelines(parts)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def set_aside(folder: Path) -> None:
    """Move what an earlier run wrote to previous/, so that none of it can pass for this one's."""
    if any(path.exists() and not path.is_dir() for path in (folder, *folder.parents)):
        raise FlowError(f"{folder} cannot be the output folder, since a file is in the way. Choose another with --out")
    previous, outputs = folder / PREVIOUS, _outputs_in(folder)
    keeping = folder / RESULTS in outputs and not any(path.is_symlink() for path in (previous, previous / "assets"))
    for path in _outputs_in(previous) if keeping else ():
        with suppress(OSError):
            path.unlink()
    for path in outputs:
        with suppress(OSError):
            if keeping:
                (moved := previous / path.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
                path.replace(moved)
        with suppress(OSError):  # writing it anew will fail too, and say so
            path.unlink()


def _outputs_in(folder: Path) -> list[Path]:
    paths = [path for path in (*folder.glob("*"), *folder.glob("assets/*")) if not path.is_dir()]
    names = {path: path.relative_to(folder).as_posix().removesuffix(_DRAFT) for path in paths}
    return [path for path, name in names.items() if name in (RESULTS, JUNIT, REPORT, JOURNAL) or ASSET.fullmatch(name)]


class Assets:
    """Stores screenshots and trees. Methods return a path within the output folder, and raise OSError."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._writing = threading.Lock()  # also keeps to one decoded screenshot in memory at a time

    def path(self, name: str) -> Path:
        return self._folder / name

    def picture(self, image: bytes) -> str:
        from PIL import Image, WebPImagePlugin  # named, or Pillow imports all its formats to find it

        name = _name(image, "webp")
        with self._writing:
            if not (self._folder / name).exists():
                with Image.open(io.BytesIO(image)) as picture:
                    width = _WIDE_SIDE if picture.width > picture.height else _SHORT_SIDE
                    scale = min(1.0, width / picture.width)
                    size = picture.width * scale, picture.height * scale
                    picture.thumbnail(size, Image.Resampling.HAMMING, reducing_gap=1.0)
                    small = io.BytesIO()
                    picture.convert("RGB").save(small, WebPImagePlugin.WebPImageFile.format, quality=50, method=0)
                write_whole(self._folder / name, [small.getvalue()])
        return name

    def tree(self, xml: str) -> str:
        content = xml.encode(errors="replace")
        name = _name(content, "xml")
        with self._writing:
            write_whole(self._folder / name, [content])
        return name


def _name(content: bytes, suffix: str) -> str:
    return f"assets/screen-{hashlib.sha256(content).hexdigest()[:20]}.{suffix}"
