"""Turns widgets into views with bounds."""

from __future__ import annotations

from collections.abc import Iterator

from flowtap.virtual.ui.field import Field
from flowtap.virtual.ui.metrics import LINE_HEIGHT, text_width, wrap
from flowtap.virtual.ui.nodes import Bounds, ViewNode
from flowtap.virtual.ui.widget import FILL, Widget

Box = tuple[float, float, float, float]  # left, top, width and height, in density-independent pixels

_SHARE = {"start": 0.0, "center": 0.5, "end": 1.0}


class Layout:
    """One pass over one window."""

    def __init__(self, package: str, scale: float, focus: Field | None = None) -> None:
        self._package = package
        self._scale = scale
        self._focus = focus
        self._heights: dict[tuple[Widget, float], float] = {}

    def root(self, widget: Widget, box: Box) -> ViewNode:
        frame = self._pixels(box)
        return self._node(widget, box, frame, frame, 0)

    def height(self, widget: Widget, width: float) -> float:
        if widget.height is not None and widget.height != FILL:
            return widget.height
        if (widget, width) not in self._heights:
            self._heights[widget, width] = self._content_height(widget, width - 2 * widget.pad[0]) + 2 * widget.pad[1]
        return self._heights[widget, width]

    def _content_height(self, widget: Widget, width: float) -> float:
        if not widget.children:
            return len(wrap(widget.text, widget.size, width)) * widget.size * LINE_HEIGHT if widget.text else 0
        heights = list(map(self.height, widget.children, self._widths(widget, width)))
        return sum(heights) + _gaps(widget) if widget.axis == "column" else max(heights)

    def _width(self, widget: Widget, room: float) -> float:
        if widget.width is not None:
            return room if widget.width == FILL else widget.width
        widths = [self._width(child, room) for child in widget.children] or [text_width(widget.text, widget.size)]
        content = sum(widths) + _gaps(widget) if widget.axis == "row" else max(widths)
        return min(room, content + 2 * widget.pad[0])

    def _widths(self, parent: Widget, room: float) -> list[float]:
        if parent.axis != "row":
            return [self._width(child, room) for child in parent.children]
        return _shared(parent, [0 if child.weight else self._width(child, room) for child in parent.children], room)

    def _boxes(self, parent: Widget, box: Box) -> Iterator[Box]:
        left, top = box[0] + parent.pad[0], box[1] + parent.pad[1]
        width, height = box[2] - 2 * parent.pad[0], box[3] - 2 * parent.pad[1]
        widths = self._widths(parent, width)
        heights = [
            0 if child.weight and parent.axis == "column" else height if child.height == FILL else self.height(child, w)
            for child, w in zip(parent.children, widths, strict=True)
        ]
        share = _SHARE[parent.align]
        if parent.axis == "column":
            heights = _shared(parent, heights, height)
            top -= self._scrolled(parent, sum(heights) - height)
        elif parent.axis == "row":
            left -= self._scrolled(parent, sum(widths) - width)
        for child, w, h in zip(parent.children, widths, heights, strict=True):
            if parent.axis == "column":
                yield left + (width - w) * share, top, w, h
                top += h + parent.gap
            elif parent.axis == "row":
                yield left, top + (height - h) * share, w, h
                left += w + parent.gap
            else:
                yield left + (width - w) * child.at[0], top + (height - h) * child.at[1], w, h

    def _scrolled(self, parent: Widget, overflow: float) -> float:
        if parent.scroll is None:
            return 0
        parent.scroll.limit = max(0, round((overflow + _gaps(parent)) * self._scale))
        parent.scroll.move(0)
        return parent.scroll.offset / self._scale

    def _pixels(self, box: Box) -> Bounds:
        left, top, width, height = box
        scale = self._scale
        return round(left * scale), round(top * scale), round((left + width) * scale), round((top + height) * scale)

    def _children(self, parent: Widget, box: Box, clip: Bounds) -> tuple[ViewNode, ...]:
        nodes: list[ViewNode] = []
        for index, (child, child_box) in enumerate(zip(parent.children, self._boxes(parent, box), strict=True)):
            frame = self._pixels(child_box)
            bounds = max(frame[0], clip[0]), max(frame[1], clip[1]), min(frame[2], clip[2]), min(frame[3], clip[3])
            if bounds[0] < bounds[2] and bounds[1] < bounds[3]:
                # A recycling list only has the rows on show, so their indexes start at 0.
                widget, position = (child.build(), len(nodes)) if child.build else (child, index)
                nodes.append(self._node(widget, child_box, frame, bounds, position))
            elif frame[1] > clip[3] and parent.axis == "column" and not child.build:
                return (*nodes, self._node(child, child_box, frame, bounds, index))
        return tuple(nodes)

    def _node(self, widget: Widget, box: Box, frame: Bounds, bounds: Bounds, index: int) -> ViewNode:
        children = self._children(widget, box, bounds) if widget.children else ()
        node = ViewNode(widget.class_name, self._package, bounds, frame, widget, index, self._id(widget.id))
        if children and children[-1].bounds[1] > children[-1].bounds[3]:
            children, node.past_edge = children[:-1], () if widget.opaque else children[-1:]
        node.text, node.content_desc = widget.text, widget.desc
        node.enabled, node.selected = widget.enabled, widget.selected
        node.checkable, node.checked = widget.checked is not None, bool(widget.checked)
        node.clickable = bool(widget.on_tap or widget.on_double_tap)
        node.long_clickable = bool(widget.on_long_press or widget.payload)
        node.scrollable = bool(widget.scroll and widget.children and widget.scroll.limit)
        node.focusable = node.clickable or bool(widget.scroll or widget.on_slide)
        node.children, node.pixels_only = ((), children) if widget.opaque else (children, ())
        if field := widget.field:
            node.editable = node.clickable = node.long_clickable = node.focusable = True
            node.text, node.hint, node.showing_hint = field.shown or field.hint, field.hint, not field.text
            node.password, node.focused = field.password, field is self._focus
        return node

    def _id(self, name: str) -> str:
        if not name or ":" in name or name.startswith("#"):
            return name.removeprefix("#")
        return f"{self._package}:id/{name}"


def _gaps(parent: Widget) -> float:
    return parent.gap * (len(parent.children) - 1)


def _shared(parent: Widget, lengths: list[float], room: float) -> list[float]:
    """The lengths, with the room that they leave shared among the children that have a weight."""
    weights = sum(child.weight for child in parent.children)
    if not weights:
        return lengths
    spare = max(0, room - sum(lengths) - _gaps(parent))
    return [length + spare * child.weight / weights for child, length in zip(parent.children, lengths, strict=True)]
