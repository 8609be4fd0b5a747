"""Opening an app by its label, as a person does. No shell command lists labels, but the launcher shows them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from flowtap.actions import KEY_CODES
from flowtap.device.app_names import simplified
from flowtap.device.deadlines import attempts
from flowtap.device.inputs import Inputs
from flowtap.device.protocol import Press, Stroke
from flowtap.device.readers import Readers
from flowtap.screen import Screen
from flowtap.screen.tree import Point
from flowtap.stopping import Stop

_MOVE_S = 1.5
_START_S = 10
_MOST_SWIPES = 12


@dataclass(frozen=True)
class Launcher:
    readers: Readers
    inputs: Inputs
    stop: Stop

    def in_front(self) -> str:
        return self.readers.read_since(self.inputs.last_sent).package

    def open(self, label: str) -> str | None:
        """The package that came up. Swiping up opens the list of all apps, and then scrolls it."""
        screen = self._after(partial(self.inputs.key, KEY_CODES["home"]))
        home, (width, height) = screen.package, screen.size
        swipe = Stroke((width // 2, height * 3 // 4), (width // 2, height // 4), style="scroll")
        for _ in range(_MOST_SWIPES):
            if icon := _icon(screen, label):
                self.inputs.touch(Press(icon))
                packages = (self.readers.read().package for _ in attempts(_START_S, self.stop))
                return next((package for package in packages if package != home), None)
            before, screen = screen, self._after(partial(self.inputs.touch, swipe))
            if screen.fingerprint == before.fingerprint or screen.package != home:
                break
        return None

    def _after(self, send: Callable[[], None]) -> Screen:
        """The screen once it has changed and come to rest."""
        before = last = self.readers.read_since(self.inputs.last_sent)
        send()
        for _ in attempts(_MOVE_S, self.stop):
            previous, last = last, self.readers.read()
            if previous.fingerprint == last.fingerprint != before.fingerprint:
                break
        return last


def _icon(screen: Screen, label: str) -> Point | None:
    wanted = simplified(label)
    icons = (element for element in screen.elements if element.actionable and element.node.kind.endswith("TextView"))
    return next((icon.point for icon in icons if wanted and simplified(icon.node.text) == wanted), None)
