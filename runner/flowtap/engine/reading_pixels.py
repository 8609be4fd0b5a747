"""Where the `ocr` extra is installed, the text on an opaque surface becomes ordinary elements."""

import threading

from flowtap.device.protocol import Device
from flowtap.screen import Screen
from flowtap.screen.tree import Bounds


class SurfaceReader:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._busy = threading.Lock()
        self._last: tuple[bytes, list[tuple[str, Bounds]]] = (b"", [])

    def read(self) -> Screen:
        screen = self._device.read()
        if not screen.opaque:
            return screen
        from flowtap.screen import ocr

        if not ocr.available():
            return screen
        with self._busy:
            image = self._device.screenshot()
            if image != self._last[0]:
                self._last = image, ocr.read_texts(image, screen.opaque)
            return screen.with_texts(self._last[1])
