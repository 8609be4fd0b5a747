"""Screenshots and trees in the output folder. Named by their content, so each is stored once."""

import hashlib
import io
import threading
from pathlib import Path

_SHORT_SIDE = 432


class Assets:
    """Methods return a path relative to the output folder, and raise OSError."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._encoding = threading.Lock()  # one decoded screenshot in memory at a time

    def picture(self, image: bytes) -> str:
        from PIL import Image

        name = _name(image, "webp")
        with self._encoding:
            if not (self._folder / name).exists():
                with Image.open(io.BytesIO(image)) as picture:
                    scale = min(1.0, _SHORT_SIDE / min(picture.size))
                    picture.thumbnail((picture.width * scale, picture.height * scale), reducing_gap=1.0)
                    small = io.BytesIO()
                    picture.convert("RGB").save(small, "WEBP", quality=50, method=1)
                self._write(name, small.getvalue())
        return name

    def tree(self, xml: str) -> str:
        name = _name(xml.encode(), "xml")
        self._write(name, xml.encode())
        return name

    def _write(self, name: str, content: bytes) -> None:
        path = self._folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def _name(content: bytes, suffix: str) -> str:
    return f"assets/{hashlib.sha256(content).hexdigest()[:20]}.{suffix}"
