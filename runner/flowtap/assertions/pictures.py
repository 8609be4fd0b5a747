"""The pictures of visual claims, which lie in a folder beside the lock file."""

import hashlib
import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from flowtap.errors import UnreadableScreen
from flowtap.screen import Screen
from flowtap.screen.geometry import area, around, intersection
from flowtap.screen.tree import Bounds

if TYPE_CHECKING:
    from PIL.Image import Image

# Of 255. Smoothing moves single pixels a little; another digit moves some a lot, and another colour all of them.
_PIXEL_TOLERANCE = 24
_MEAN_TOLERANCE = 1.5


def pictures_beside(lock: Path) -> Path:
    return lock.with_suffix(".pictures")


def remove_unused(lock: Path, old_text: str, new_text: str) -> None:
    """Delete the pictures that a lock file no longer names. Any others may belong to a run that is under way."""
    for name in re.findall(r"picture: ([0-9a-f]{16}\.png)", old_text):
        if name not in new_text:
            (pictures_beside(lock) / name).unlink(missing_ok=True)


def cut_out(screenshot: bytes, screen: Screen, bounds: Bounds | None) -> "Image | None":
    """The pixels of an element. With none, those of all elements, which leaves out the clock in the status bar."""
    from flowtap.screen.pixels import decoded

    picture, display = decoded(screenshot), (0, 0, *screen.size)
    box = intersection(bounds or around([e.bounds for e in screen.elements] or [display]), display)
    if not area(box):
        return None
    left, top, right, bottom = (round(side * picture.width / screen.size[0]) for side in box)
    return picture.crop((left, top, right, bottom))


def is_same_picture(one: "Image", other: "Image") -> bool:
    from PIL import ImageChops, ImageStat

    if one.size != other.size:
        return False
    difference = ImageStat.Stat(ImageChops.difference(one, other))
    return max(high for _, high in difference.extrema) <= _PIXEL_TOLERANCE and max(difference.mean) <= _MEAN_TOLERANCE


class Pictures:
    """One step's pictures. New ones are written only when their assertion is recorded."""

    def __init__(self, lock: Path | None) -> None:
        self._folder = lock and pictures_beside(lock)
        self._new: dict[str, bytes] = {}

    def add(self, picture: "Image") -> str:
        data = io.BytesIO()
        picture.save(data, "PNG")
        name = hashlib.sha256(data.getvalue()).hexdigest()[:16] + ".png"
        self._new[name] = data.getvalue()
        return name

    def data(self, name: str) -> bytes | None:
        try:
            return self._new.get(name) or ((self._folder / name).read_bytes() if self._folder else None)
        except OSError:
            return None

    def shows(self, name: str, cut: Callable[[], "Image | None"]) -> bool | None:
        from flowtap.screen.pixels import decoded

        try:
            recorded = decoded(self.data(name) or b"")
        except UnreadableScreen:
            return None
        return (now := cut()) is not None and is_same_picture(recorded, now)

    def save(self, name: str) -> None:
        """Raises OSError."""
        if self._folder and name in self._new:
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / name).write_bytes(self._new[name])
