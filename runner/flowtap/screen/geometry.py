"""Arithmetic on boxes."""

from collections.abc import Iterable

from flowtap.screen.tree import Bounds, Point


def area(box: Bounds) -> int:
    """Zero for an inverted box, which Android reports for rows past a scroll edge."""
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
