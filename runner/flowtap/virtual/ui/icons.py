"""Line drawings on a grid of 24 by 24."""

from __future__ import annotations

import math

Stroke = tuple[float, ...]  # x, y, x, y, ...


def arc(x: float, y: float, radius: float, start: float = 0, end: float = 360, squeeze: float = 1) -> Stroke:
    angles = (math.radians(start + (end - start) * step / 36) for step in range(37))
    return tuple(n for a in angles for n in (x + radius * squeeze * math.cos(a), y + radius * math.sin(a)))


def _box(left: float, top: float, right: float, bottom: float) -> Stroke:
    return left, top, right, top, right, bottom, left, bottom, left, top


def _rays(inner: float, outer: float) -> list[Stroke]:
    turns = [(math.cos(step * math.pi / 4), math.sin(step * math.pi / 4)) for step in range(8)]
    return [(12 + x * inner, 12 + y * inner, 12 + x * outer, 12 + y * outer) for x, y in turns]


ICONS: dict[str, list[Stroke]] = {
    "back": [(20, 12, 4, 12), (11, 5, 4, 12, 11, 19)],
    "battery": [_box(2, 7, 19, 17), (22, 10, 22, 14), (6, 12, 15, 12)],
    "bolt": [(13, 2, 4, 14, 11, 14, 10, 22, 20, 10, 13, 10, 13, 2)],
    "calendar": [_box(4, 5, 20, 21), (4, 10, 20, 10), (8, 2, 8, 6), (16, 2, 16, 6)],
    "cart": [(2, 3, 5, 3, 8, 16, 19, 16, 22, 7, 6, 7), arc(9, 20.5, 1), arc(18, 20.5, 1)],
    "check": [(4, 13, 9, 18, 20, 6)],
    "circle": [arc(12, 12, 8)],
    "close": [(6, 6, 18, 18), (18, 6, 6, 18)],
    "filter": [(3, 6, 21, 6), (7, 12, 17, 12), (10, 18, 14, 18)],
    "flask": [(8, 3, 16, 3), (10, 3, 10, 9, 4, 21, 20, 21, 14, 9, 14, 3), (7, 15, 17, 15)],
    "gear": [arc(12, 12, 2.5), arc(12, 12, 7), *_rays(7.5, 10)],
    "globe": [arc(12, 12, 10), arc(12, 12, 10, squeeze=0.45), (2, 12, 22, 12)],
    "grid": [_box(x, y, x + 6, y + 6) for x in (4, 14) for y in (4, 14)],
    "headphones": [(3, 16, *arc(12, 12, 9, 180, 360), 21, 16), _box(3, 14, 7, 21), _box(17, 14, 21, 21)],
    "home": [(4, 10, 12, 3, 20, 10, 20, 21, 15, 21, 15, 14, 9, 14, 9, 21, 4, 21, 4, 10)],
    "info": [arc(12, 12, 10), (12, 11, 12, 17), (12, 7, 12, 7.3)],
    "minus": [(5, 12, 19, 12)],
    "next": [(9, 5, 16, 12, 9, 19)],
    "person": [arc(12, 7, 4), arc(12, 22, 7.5, 185, 355)],
    "plus": [(5, 12, 19, 12), (12, 5, 12, 19)],
    "previous": [(15, 5, 8, 12, 15, 19)],
    "refresh": [arc(12, 12, 8, 20, 325), (20, 3, 20, 9, 14, 9)],
    "search": [arc(10.5, 10.5, 7), (16, 16, 21, 21)],
    "speaker": [_box(5, 2, 19, 22), arc(12, 15, 3.5), arc(12, 7, 0.8)],
    "square": [_box(5, 5, 19, 19)],
    "star": [(12, 2, 15, 9, 22, 9.5, 17, 14, 18.5, 21, 12, 17.5, 5.5, 21, 7, 14, 2, 9.5, 9, 9, 12, 2)],
    "sun": [arc(12, 12, 4), *_rays(7.5, 10)],
    "watch": [
        arc(12, 12, 6.5),
        (9, 6, 9.5, 1, 14.5, 1, 15, 6),
        (9, 18, 9.5, 23, 14.5, 23, 15, 18),
        (12, 9, 12, 12, 14, 13),
    ],
    "wifi": [arc(12, 20, 15, 228, 312), arc(12, 20, 9, 228, 312), arc(12, 18.5, 0.8)],
}
