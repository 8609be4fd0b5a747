"""Reading an iPhone's screen: the app's tree, with the focus and the system's alerts that it lacks, and pictures."""

import base64
import io
from xml.parsers.expat import ExpatError

from flowtap.device.deadlines import attempts
from flowtap.device.ios.client import Refused, Wda
from flowtap.device.ios.parser import MAX_DEPTH, SPRINGBOARD, Entry, read_source, windows_of
from flowtap.errors import DeviceError, UnreadableScreen
from flowtap.screen import Screen
from flowtap.screen.geometry import holds
from flowtap.screen.tree import Bounds, Node, Point

_RETRY_S = 3
_LINE = 44  # points


class Reader:
    def __init__(self, wda: Wda) -> None:
        self._wda = wda
        self._is_landscape = False
        self._alert_buttons: list[Node] = []
        self.is_cut_off = False  # the last tree reached the depth limit
        size = wda.get("/window/size")
        # Display zoom makes this differ from the scale that the device reports.
        self.scale: float = max(_size_of(self._picture())) / max(size["width"], size["height"], 1)

    def read(self) -> Screen:
        app = self._source()
        self._is_landscape = app.frame[2] > app.frame[3]
        self.is_cut_off = any(each.depth >= MAX_DEPTH for each in app.walk())
        if not app.shown("Alert", "Sheet") and (text := self._wda.get_if_any("/alert/text")) is not None:
            return self._system_alert(app, text)
        self._alert_buttons = []
        package = app["bundleId"] or self._wda.get("/wda/activeAppInfo")["bundleId"]
        is_typable = any(each.kind.endswith(("Field", "TextView")) for each in app.walk())
        return Screen(windows_of(app, package, self.scale, self._focus() if is_typable else None))

    def alert_button_at(self, point: Point) -> str | None:
        return next((button.text for button in self._alert_buttons if holds(button.bounds, point)), None)

    def active_element(self) -> str | None:
        found = self._wda.get_if_any("/element/active")
        return str(found["ELEMENT"]) if found else None

    def screenshot(self) -> bytes:
        picture = self._picture()
        width, height = _size_of(picture)
        if not (self._is_landscape and width < height):
            return picture
        from PIL import Image

        upright = io.BytesIO()
        turned = Image.open(io.BytesIO(picture)).rotate(self._wda.get("/rotation")["z"], expand=True)
        turned.save(upright, "PNG", compress_level=1)
        return upright.getvalue()

    def _picture(self) -> bytes:
        try:
            return base64.b64decode(self._wda.get("/screenshot"))
        except (ValueError, TypeError):
            raise DeviceError("WebDriverAgent's screenshot is malformed") from None

    def _source(self) -> Entry:
        for _ in attempts(_RETRY_S, self._wda.stop, pause_s=0.1):
            try:
                app = read_source(str(self._wda.get("/source?format=xml")))
                if app.children:
                    return app
                why = "the tree holds no window"
            except (Refused, ValueError, ExpatError) as error:  # as while an app starts or dies
                why = str(error)
        raise UnreadableScreen(f"cannot read the screen: {why}")

    def _focus(self) -> Bounds | None:
        element = self.active_element()
        if not (rect := element and self._wda.get_if_any(f"/element/{element}/rect")):
            return None
        x, y, width, height = (round(rect[name]) for name in ("x", "y", "width", "height"))
        return x, y, x + width, y + height

    def _system_alert(self, app: Entry, text: str) -> Screen:
        """An alert that is missing from the tree. Its places are made up, so its buttons are pressed by name."""
        lines, names = str(text).splitlines(), self._wda.get_if_any("/wda/alert/buttons") or []
        width, height = (round(side * self.scale) for side in app.frame[2:])
        count = len(lines) + len(names)
        step = min(round(_LINE * self.scale), height // max(count, 1))
        left, right, top = width // 6, width - width // 6, (height - step * count) // 2
        parts = [
            Node((left, top + at * step, right, top + (at + 1) * step), "Button", SPRINGBOARD, text=str(words))
            for at, words in enumerate([*lines, *names])
        ]
        for part in parts[: len(lines)]:
            part.kind = "StaticText"
        self._alert_buttons = parts[len(lines) :]
        for button in self._alert_buttons:
            button.clickable = True
        alert = Node((left, top, right, height - top), "Alert", SPRINGBOARD, widget="dialog", children=tuple(parts))
        return Screen([Node((0, 0, width, height), app.kind, SPRINGBOARD, children=(alert,))])


def _size_of(picture: bytes) -> tuple[int, int]:
    from PIL import Image

    try:
        return Image.open(io.BytesIO(picture)).size
    except OSError:
        raise DeviceError("WebDriverAgent's screenshot is no picture") from None
