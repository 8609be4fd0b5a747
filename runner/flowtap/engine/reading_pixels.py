"""Where the `ocr` extra is installed, the text on an opaque surface becomes ordinary elements."""

import math
import threading
import time

from flowtap.driver import Driver
from flowtap.planning.sight import awaits_page
from flowtap.screen import Screen
from flowtap.screen.tree import Bounds

_PAGE_S = 2  # a web page's own tree is better than OCR, and usually comes within this time


class SurfaceReader:
    def __init__(self, device: Driver) -> None:
        self._device = device
        self._busy = threading.Lock()
        self._last: tuple[bytes, list[tuple[str, Bounds]]] = (b"", [])
        self._page_due = math.inf

    def read(self) -> Screen:
        screen = self._device.read()
        if not awaits_page(screen):
            self._page_due = math.inf
        elif self._page_due == math.inf:
            self._page_due = time.monotonic() + _PAGE_S
        if not screen.opaque or time.monotonic() < self._page_due < math.inf:
            return screen
        from flowtap.screen import ocr

        if not ocr.available():
            return screen
        with self._busy:
            image = self._device.screenshot()
            if image != self._last[0]:
                self._last = image, ocr.read_texts(image, screen.opaque)
            return screen.with_texts(self._last[1])
