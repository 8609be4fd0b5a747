"""What an app declares for each frame. Lengths are in density-independent pixels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from flowtap.virtual.ui.field import Field

Axis = Literal["row", "column"]
Align = Literal["start", "center", "end"]
Direction = Literal["left", "right", "up", "down"]
Handler = Callable[[], object]

FILL = -1.0

INK = "#1b1c28"
MUTED = "#686c7d"
ACCENT = "#4f46e5"
TINT = "#ecebfe"
PAPER = "#ffffff"
BACKDROP = "#f4f5f9"
LINE = "#d9dbe5"
DANGER = "#c62839"
SUCCESS = "#13804a"


@dataclass(slots=True, eq=False)
class Scroll:
    """How far a container is scrolled, and how far it can be, in pixels."""

    offset: int = 0
    limit: int = 0

    def move(self, distance: int) -> int:
        """Returns the part of the distance that lies beyond an end."""
        wanted = self.offset + distance
        self.offset = max(0, min(self.limit, wanted))
        return wanted - self.offset


@dataclass(slots=True, eq=False)
class Widget:
    class_name: str = "android.view.View"
    children: Sequence[Widget] = ()
    id: str = ""  # gets the package's prefix, unless it has one or starts with "#" as a web page's ids do
    text: str = ""
    desc: str = ""

    axis: Axis | None = None  # None stacks the children on top of each other
    width: float | None = None  # None is as large as the content; FILL is as large as the parent
    height: float | None = None
    weight: float = 0  # its share of the room left along the parent's axis
    pad: tuple[float, float] = (0, 0)  # at the sides; above and below
    gap: float = 0
    align: Align = "start"  # of the children across the axis, or of the text
    at: tuple[float, float] = (0, 0)  # in a stack: 0 is the left or top edge, 1 the right or bottom edge
    build: Callable[[], Widget] | None = None  # stands in for a list row until that scrolls into view

    fill: str | None = None
    border: str | None = None
    radius: float = 0
    color: str = INK
    size: float = 15
    bold: bool = False
    icon: str = ""
    level: float = 0  # of a slider or a spinner, from 0 to 1

    enabled: bool = True
    checked: bool | None = None
    selected: bool = False
    opaque: bool = False  # its children are drawn and touchable, but not in the tree
    field: Field | None = None
    scroll: Scroll | None = None

    on_tap: Handler | None = None
    on_double_tap: Handler | None = None
    on_long_press: Handler | None = None
    on_swipe: Callable[[Direction], object] | None = None
    on_pinch: Callable[[float], object] | None = None
    on_slide: Callable[[float], object] | None = None
    payload: str = ""  # what dragging it carries
    on_drop: Callable[[str], object] | None = None

    @property
    def takes_touches(self) -> bool:
        handlers = (self.on_tap, self.on_double_tap, self.on_long_press, self.on_swipe, self.on_pinch, self.on_slide)
        return any((*handlers, self.on_drop, self.payload, self.field, self.scroll))
