"""Arithmetic on boxes."""

import re
from collections.abc import Iterable

from flowtap.screen.tree import Bounds, Point

_PARTS_KEPT = 6
_BOUNDS = re.compile(r"\[(-?\d{1,10}),(-?\d{1,10})\]\[(-?\d{1,10}),(-?\d{1,10})\]")


def area(box: Bounds) -> int:
    """The box's area. It is zero for an inverted box, as is reported for rows past a scroll edge."""
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])


def centre(box: Bounds) -> Point:
    return (box[0] + box[2]) // 2, (box[1] + box[3]) // 2


def holds(box: Bounds, point: Point) -> bool:
    return box[0] <= point[0] < box[2] and box[1] <= point[1] < box[3]


def encloses(outer: Bounds, inner: Bounds) -> bool:
    return outer[0] <= inner[0] and outer[1] <= inner[1] and outer[2] >= inner[2] and outer[3] >= inner[3]


def overlaps(a: Bounds, b: Bounds) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def intersection(a: Bounds, b: Bounds) -> Bounds:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def around(boxes: Iterable[Bounds]) -> Bounds:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def same_line(a: Bounds, b: Bounds) -> bool:
    """Whether the middle of one box is level with the other."""
    return a[1] <= centre(b)[1] < a[3] or b[1] <= centre(a)[1] < b[3]


def largest_part(box: Bounds, obstacles: Iterable[Bounds]) -> Bounds | None:
    """A large rectangle of `box` that no obstacle touches, or None when they hide it all."""
    parts = [box]
    for obstacle in obstacles:
        if overlaps(box, obstacle):
            parts = [piece for part in parts for piece in _outside(part, obstacle)]
            parts = sorted(parts, key=area, reverse=True)[:_PARTS_KEPT]
    return parts[0] if parts else None


def _outside(box: Bounds, hole: Bounds) -> list[Bounds]:
    if not overlaps(box, hole):
        return [box]
    left, top, right, bottom = box
    sides = (
        (left, top, right, hole[1]),
        (left, hole[3], right, bottom),
        (left, top, hole[0], bottom),
        (hole[2], top, right, bottom),
    )
    return [side for side in sides if area(side)]


def rough_position(box: Bounds, frame: Bounds) -> str:
    """Which ninth of the frame the box is in, such as "top left"."""
    x, y = centre(box)
    column = min(2, max(0, 3 * (x - frame[0]) // max(1, frame[2] - frame[0])))
    band = min(2, max(0, 3 * (y - frame[1]) // max(1, frame[3] - frame[1])))
    return ("top", "middle", "bottom")[band] + (" left", "", " right")[column]


def parse_bounds(text: str | None) -> Bounds:
    """Parse `[left,top][right,bottom]`. Raises ValueError."""
    if not text:  # Appium lists a toast as a node with no place
        return 0, 0, 0, 0
    match = _BOUNDS.fullmatch(text)
    if not match:
        raise ValueError(f"{text[:40]!r} are not bounds")
    return int(match[1]), int(match[2]), int(match[3]), int(match[4])
