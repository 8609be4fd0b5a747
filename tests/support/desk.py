"""A driver with a desktop's screen, for `--driver`. Its screenshots have twice its pixels, as a sharp display's do."""

import io

from PIL import Image, ImageDraw

from flowtap.driver import Driver, Node, Press, Screen

SIZE = (1440, 800)
BUTTONS = {"Invoices": (20, 80, 200, 112), "Approve": (1280, 720, 1400, 752)}


class Desk(Driver):
    def __init__(self):
        self.page, self.approved = "Dashboard", False

    def _nodes(self):
        nodes = [Node((240, 16, 600, 48), text=self.page), Node(BUTTONS["Invoices"], text="Invoices", clickable=True)]
        if self.page == "Open invoices":
            nodes.append(Node((240, 300, 400, 316), text="Approved" if self.approved else "Waiting"))
            nodes.append(Node(BUTTONS["Approve"], text="Approve", clickable=True))
        return nodes

    def read(self):
        return Screen([Node((0, 0, *SIZE), package="desk", children=tuple(self._nodes()))])

    def screenshot(self):
        image = Image.new("RGB", (2 * SIZE[0], 2 * SIZE[1]), "white")
        draw = ImageDraw.Draw(image)
        for node in self._nodes():
            box = [2 * side for side in node.bounds]
            draw.rectangle(box, "lightblue" if node.clickable else "white")
            draw.text((box[0] + 8, box[1]), node.text, "black", font_size=28)
        image.save(picture := io.BytesIO(), "PNG", compress_level=1)
        return picture.getvalue()

    def touch(self, gesture):
        for label, (left, top, right, bottom) in BUTTONS.items():
            if isinstance(gesture, Press) and left <= gesture.point[0] < right and top <= gesture.point[1] < bottom:
                self.page, self.approved = "Open invoices", label == "Approve"

    def type_text(self, text, mode, delay_ms=None):
        return False
