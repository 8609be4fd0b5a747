"""Paints laid-out windows. Every view is drawn inside the bounds that the tree reports for it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from flowtap.virtual.ui.icons import ICONS, Stroke, arc
from flowtap.virtual.ui.metrics import LINE_HEIGHT, wrap
from flowtap.virtual.ui.nodes import ViewNode, Window
from flowtap.virtual.ui.widget import ACCENT, LINE, MUTED, PAPER

Rect = tuple[float, float, float, float]

_DISABLED = "#a9acba"
_SHADE = (0, 0, 0, 110)
_OVERSAMPLING = 3  # Pillow draws lines with hard edges


def paint(size: tuple[int, int], scale: float, windows: Sequence[Window], toast: ViewNode | None) -> Image.Image:
    image = Image.new("RGB", size)
    if not windows or any(window.secure for window in windows):
        return image
    painter = _Painter(image, scale)
    for window in windows:
        if window.kind == "dialog":
            painter.shade((0, 0, *size))
        painter.tree(window.root)
    if toast:
        painter.tree(toast)
    return image


class _Painter:
    def __init__(self, image: Image.Image, scale: float) -> None:
        self._image = image
        self._draw = ImageDraw.Draw(image)
        self._scale = scale

    def shade(self, rect: Rect) -> None:
        ImageDraw.Draw(self._image, "RGBA").rectangle(rect, _SHADE)  # blending is slow, so nothing else has it

    def tree(self, root: ViewNode) -> None:
        for node in root.walk_drawn():
            widget = node.widget
            if not (widget.fill or widget.border or widget.icon or node.text or node.editable):
                continue
            if node.bounds == node.frame and not node.editable:
                self._view(node, node.frame)
            else:
                # Drawing on a cut-out clips whatever reaches past the visible part.
                tile, (x, y, _, _), (left, top, right, bottom) = self._image.crop(node.bounds), node.bounds, node.frame
                _Painter(tile, self._scale)._view(node, (left - x, top - y, right - x, bottom - y))
                self._image.paste(tile, (x, y))

    def _view(self, node: ViewNode, rect: Rect) -> None:
        widget, scale = node.widget, self._scale
        left, top, right, bottom = rect
        if widget.fill or widget.border:
            fill = widget.fill if widget.enabled else LINE
            border = ACCENT if node.focused and widget.border else widget.border
            self._draw.rounded_rectangle((left, top, right - 1, bottom - 1), widget.radius * scale, fill, border, 3)
        across, down = widget.pad[0] * scale, widget.pad[1] * scale
        inner = (left + across, top + down, right - across, bottom - down)
        if widget.icon in ICONS:
            self._strokes(tuple(ICONS[widget.icon]), inner, widget.color)
        elif widget.icon:
            self._control(node, rect)
        if node.editable:
            self._field(node, inner)
        elif node.text and not node.layers:
            self._label(node, inner)

    def _strokes(self, strokes: tuple[Stroke, ...], rect: Rect, color: str) -> None:
        left, top, right, bottom = rect
        side = round(min(right - left, bottom - top))
        corner = round((left + right - side) / 2), round((top + bottom - side) / 2)
        self._image.paste(color, corner, _stencil(strokes, side))

    def _control(self, node: ViewNode, rect: Rect) -> None:
        left, top, right, bottom = rect
        draw, dp, middle, widget = self._draw, self._scale, (top + bottom) / 2, node.widget
        color = ACCENT if node.checked else MUTED
        mark = (left + 2 * dp, middle - 10 * dp, left + 22 * dp, middle + 10 * dp)
        match widget.icon:
            case "scrim":
                self.shade(rect)
            case "switch":
                draw.rounded_rectangle((left, top, right - 1, bottom - 1), 16 * dp, ACCENT if node.checked else LINE)
                draw.circle((right - 16 * dp if node.checked else left + 16 * dp, middle), 11 * dp, PAPER)
            case "checkbox":
                draw.rounded_rectangle(mark, 4 * dp, color if node.checked else None, color, round(2 * dp))
                if node.checked:
                    self._strokes(tuple(ICONS["check"]), mark, PAPER)
            case "radio":
                draw.ellipse(mark, None, color, round(2 * dp))
                if node.checked:
                    draw.circle((left + 12 * dp, middle), 5 * dp, color)
            case "slider":
                knob = min(max(left + (right - left) * widget.level, left + 10 * dp), right - 10 * dp)
                draw.line((left, middle, right, middle), LINE, round(4 * dp))
                draw.line((left, middle, knob, middle), ACCENT, round(4 * dp))
                draw.circle((knob, middle), 10 * dp, ACCENT)
            case "spinner":
                turn = round(widget.level * 10) * 36
                self._strokes((arc(12, 12, 9, turn, turn + 270),), rect, ACCENT)

    def _label(self, node: ViewNode, rect: Rect) -> None:
        left, top, right, bottom = rect
        widget, size = node.widget, node.widget.size * self._scale
        lines = wrap(node.text, widget.size, (right - left) / self._scale)
        y = (top + bottom - (len(lines) - 1) * size * LINE_HEIGHT) / 2
        for line in lines:
            spare = right - left - _font(size, line.isascii()).getlength(line)
            x = left + spare * {"start": 0, "center": 0.5, "end": 1}[widget.align]
            self._words(line, x, y, size, widget.color if widget.enabled else _DISABLED, widget.bold)
            y += size * LINE_HEIGHT

    def _field(self, node: ViewNode, rect: Rect) -> None:
        left, middle, size = rect[0], (rect[1] + rect[3]) / 2, node.widget.size * self._scale
        if node.password and not node.showing_hint:
            for place in range(len(node.text)):
                self._draw.circle((left + (place + 0.5) * size * 0.5, middle), size * 0.16, node.widget.color)
        else:
            self._words(node.text, left, middle, size, MUTED if node.showing_hint else node.widget.color, False)

    def _words(self, words: str, x: float, y: float, size: float, color: str, bold: bool) -> None:
        stencil = _lettering(words, size, bold)
        self._image.paste(color, (round(x) - 2, round(y - stencil.height / 2)), stencil)


@lru_cache(maxsize=64)
def _font(size: float, is_ascii: bool) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    if not is_ascii:
        try:
            return ImageFont.truetype("NotoSansCJK-Regular.ttc", size)
        except OSError:
            pass  # Pillow's own font draws a box for each character that it lacks.
    return ImageFont.load_default(size)


@lru_cache(maxsize=256)
def _lettering(words: str, size: float, bold: bool) -> Image.Image:
    words = words[:200].replace("\n", " ")  # more than fits across any display
    font = _font(size, words.isascii())
    stencil = Image.new("L", (round(font.getlength(words)) + 6, round(size * LINE_HEIGHT)))
    stroke = size / 55 if bold else 0
    ImageDraw.Draw(stencil).text((2, stencil.height / 2), words, 255, font, "lm", stroke_width=stroke)
    return stencil


@lru_cache(maxsize=128)
def _stencil(strokes: tuple[Stroke, ...], side: int) -> Image.Image:
    large = Image.new("L", (side * _OVERSAMPLING,) * 2)
    draw, unit = ImageDraw.Draw(large), large.width / 24
    for stroke in strokes:
        points = [(x * unit, y * unit) for x, y in zip(stroke[::2], stroke[1::2], strict=True)]
        draw.line(points, 255, round(1.8 * unit))
        for point in points:
            draw.circle(point, 0.9 * unit - 1, 255)
    return large.reduce(_OVERSAMPLING)
