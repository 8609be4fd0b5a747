"""Laid-out windows and views, with the attributes that Android's accessibility tree reports."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from flowtap.virtual.ui.widget import Widget

Bounds = tuple[int, int, int, int]
WindowKind = Literal["app", "dialog", "keyboard", "status_bar", "navigation_bar"]


@dataclass(slots=True, eq=False)
class ViewNode:
    """One view on the screen. Never changed once a phone has handed it out."""

    class_name: str
    package: str
    bounds: Bounds  # the visible part only
    frame: Bounds  # the whole view, which may reach past a scroll edge
    widget: Widget = field(repr=False)
    index: int = 0  # among its parent's children, counting those that are not shown
    resource_id: str = ""
    text: str = ""  # an empty field reports its hint here, and a password field reports bullets
    content_desc: str = ""
    hint: str = ""
    showing_hint: bool = False
    editable: bool = False
    checkable: bool = False
    checked: bool = False
    clickable: bool = False
    long_clickable: bool = False
    enabled: bool = True
    focusable: bool = False
    focused: bool = False
    scrollable: bool = False
    password: bool = False
    selected: bool = False
    children: tuple[ViewNode, ...] = ()
    pixels_only: tuple[ViewNode, ...] = ()  # drawn and touchable, yet absent from the tree, as on a game's surface
    past_edge: tuple[ViewNode, ...] = ()  # scrolled out of sight, yet in dumps, with its top below its bottom

    def walk(self) -> Iterator[ViewNode]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def layers(self) -> tuple[ViewNode, ...]:
        """What is drawn on this view, from the bottom up."""
        return self.children + self.pixels_only

    def walk_drawn(self) -> Iterator[ViewNode]:
        yield self
        for layer in self.layers:
            yield from layer.walk_drawn()

    @property
    def center(self) -> tuple[int, int]:
        left, top, right, bottom = self.bounds
        return (left + right) // 2, (top + bottom) // 2

    def contains(self, x: float, y: float) -> bool:
        left, top, right, bottom = self.bounds
        return left <= x < right and top <= y < bottom


@dataclass(frozen=True, slots=True, eq=False)
class Window:
    kind: WindowKind
    title: str  # as `dumpsys window` names it: "package/activity" or "Application Not Responding: package"
    root: ViewNode
    active: bool = False  # has the input focus: the only window that `uiautomator dump` shows
    secure: bool = False

    @property
    def package(self) -> str:
        return self.root.package
