"""Screenshots and trees in the output folder. Named by their content, so each is stored once."""

import hashlib
import io
import threading
from pathlib import Path

from flowtap.report.files import write_whole

_SHORT_SIDE = 432


class Assets:
    """Methods return a path relative to the output folder, and raise OSError."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._writing = threading.Lock()  # also keeps to one decoded screenshot in memory at a time

    def picture(self, image: bytes) -> str:
        from PIL import Image, WebPImagePlugin  # named, or Pillow imports all its formats to find it

        name = _name(image, "webp")
        with self._writing:
            if not (self._folder / name).exists():
                with Image.open(io.BytesIO(image)) as picture:
                    scale = min(1.0, _SHORT_SIDE / min(picture.size))
                    size = picture.width * scale, picture.height * scale
                    picture.thumbnail(size, Image.Resampling.HAMMING, reducing_gap=1.0)
                    small = io.BytesIO()
                    picture.convert("RGB").save(small, WebPImagePlugin.WebPImageFile.format, quality=50, method=1)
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
