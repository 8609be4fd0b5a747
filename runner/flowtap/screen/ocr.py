"""Reading the text on opaque surfaces, so that it becomes ordinary elements. It needs the `ocr` extra."""

import math
import threading
import time
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from threading import Lock
from typing import TYPE_CHECKING, Any

from flowtap.screen import Screen
from flowtap.screen.geometry import area, around, intersection
from flowtap.screen.tree import Bounds

if TYPE_CHECKING:
    from flowtap.driver import Driver

_LEAST_CONFIDENCE = 0.7
_one_at_a_time = Lock()  # flows on several devices share the engine, which keeps state during a call
_PAGE_S = 2  # a web page's own tree is better than OCR, and usually comes within this time


def available() -> bool:
    return all(find_spec(module) for module in ("rapidocr", "onnxruntime"))


def read_texts(image: bytes, regions: Sequence[Bounds]) -> list[tuple[str, Bounds]]:
    """The lines of text within the regions, top to bottom, with their bounds on the screen."""
    from flowtap.screen.pixels import decoded

    picture = decoded(image)
    lines = []
    for region in filter(area, (intersection(region, (0, 0, *picture.size)) for region in regions)):
        with _one_at_a_time:
            found = _engine()(picture.crop(region))
        for index, text in enumerate(found.txts or ()):
            corners = ((int(x) + region[0], int(y) + region[1]) for x, y in found.boxes[index])
            lines.append((text, around((x, y, x, y) for x, y in corners)))
    return lines


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # Text on a screen is upright, and the classifier that turns it over misreads short labels.
    options = {"log_level": "critical", "use_cls": False, "text_score": _LEAST_CONFIDENCE}
    return RapidOCR(params={f"Global.{name}": value for name, value in options.items()})


class SurfaceReader:
    def __init__(self, device: "Driver") -> None:
        self._device = device
        self._busy = threading.Lock()
        self._last: tuple[bytes, list[tuple[str, Bounds]]] = (b"", [])
        self._page_due = math.inf

    def read(self) -> Screen:
        screen = self._device.read()
        if not screen.awaits_page:
            self._page_due = math.inf
        elif self._page_due == math.inf:
            self._page_due = time.monotonic() + _PAGE_S
        if not screen.opaque or time.monotonic() < self._page_due < math.inf:
            return screen
        if not available():
            return screen
        with self._busy:
            image = self._device.screenshot()
            if image != self._last[0]:
                self._last = image, read_texts(image, screen.opaque)
            return screen.with_texts(self._last[1])
