"""JavaScript dialogs and file choosers. The browser draws them outside the page, so they get a tree of their own."""

import io
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from playwright.async_api import Dialog, FileChooser

from flowtap.screen.geometry import holds
from flowtap.screen.tree import Bounds, Node, Point

_LINE = 36
_WIDTH = 420
_MOST_FILES = 200

Answer = Callable[[], Awaitable[None]]


@dataclass
class Prompt:
    message: str
    buttons: Mapping[str, Answer]  # Enter presses the first, and Escape the last
    typed: str | None = None  # None where it has no field

    @classmethod
    def of_dialog(cls, dialog: Dialog) -> "Prompt":
        async def accept() -> None:
            await dialog.accept(prompt.typed)

        buttons = {"OK": accept} if dialog.type == "alert" else {"OK": accept, "Cancel": dialog.dismiss}
        prompt = cls(dialog.message, buttons, dialog.default_value if dialog.type == "prompt" else None)
        return prompt

    @classmethod
    def of_chooser(cls, chooser: FileChooser, folder: Path) -> "Prompt":
        inside = (path for path in sorted(folder.rglob("*")) if path.resolve().is_relative_to(folder.resolve()))
        files = {path.relative_to(folder).as_posix(): path for path in inside if path.is_file()}
        shown = [name for name in files if "/." not in f"/{name}"][:_MOST_FILES]
        buttons = {name: partial(chooser.set_files, files[name]) for name in shown}
        return cls("Choose a file", {**buttons, "Cancel": partial(chooser.set_files, [])})

    def window(self, size: Point, url: str) -> Node:
        parts = [Node((0, 0, 0, 0), "text", text=self.message)]
        if self.typed is not None:
            parts.append(Node((0, 0, 0, 0), "input", text=self.typed, label=self.message, editable=True, focused=True))
        parts += [Node((0, 0, 0, 0), "button", text=label, clickable=True) for label in self.buttons]
        width, line = min(_WIDTH, size[0]), max(3, min(_LINE, size[1] // (len(parts) + 1)))
        for number, part in enumerate(parts, 1):
            part.bounds = ((size[0] - width) // 2, number * line, (size[0] + width) // 2, (number + 1) * line)
            part.exposure, part.package = "clear", "web"
        return Node((0, 0, *size), "page", "web", children=tuple(parts), widget="dialog", exposure="clear", url=url)

    def answer_at(self, point: Point, size: Point) -> Answer | None:
        buttons = (part for part in self.window(size, "").children if part.clickable and holds(part.bounds, point))
        return next((self.buttons[button.text] for button in buttons), None)

    def picture(self, size: Point) -> bytes:
        """A drawing of the dialog. The page cannot be captured while one is open."""
        from PIL import Image, ImageDraw, ImageFont

        image, data = Image.new("RGB", size, "gray"), io.BytesIO()
        draw, font = ImageDraw.Draw(image), ImageFont.load_default(15)
        for part in self.window(size, "").children:
            box: Bounds = part.bounds
            draw.rectangle(box, "white", "gray" if part.clickable or part.editable else "white")
            draw.text((box[0] + 12, (box[1] + box[3]) // 2), " ".join(part.text.split())[:52], "black", font, "lm")
        image.save(data, "PNG")
        return data.getvalue()
