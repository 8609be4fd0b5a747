"""Gestures in a page: with the mouse, or with fingers where a phone is emulated."""

import asyncio

from flowtap.device.web.reader import call
from flowtap.device.web.tabs import Tabs
from flowtap.driver import Gesture, Hover, Press, Spread, Stroke
from flowtap.screen.tree import Point

_MOVES = 20
_LIFT_S = 0.6  # a finger must rest this long before a drag


async def perform(tabs: Tabs, gesture: Gesture, has_touch: bool) -> None:
    mouse = tabs.page.mouse
    match gesture:
        case Hover():
            await mouse.move(*gesture.point)
        case Press(secondary=True):
            await mouse.click(*gesture.point, button="right")
        case Press(double=True):
            await mouse.dblclick(*gesture.point)
        case Press() if has_touch:
            await _touch(tabs, [(gesture.point, gesture.point)], gesture.hold_ms / 1000, 0)
        case Press():
            await mouse.click(*gesture.point, delay=gesture.hold_ms)
        case Stroke(style="scroll"):
            await _wheel(tabs, gesture)
        case Stroke() if has_touch:
            await _touch(tabs, [(gesture.start, gesture.end)], _LIFT_S * (gesture.style == "drag"), gesture.duration_ms)
        case Stroke():
            await mouse.move(*gesture.start)
            await mouse.down()
            await mouse.move(*gesture.end, steps=_MOVES)
            await mouse.up()
        case Spread():
            (x, y), near, far = gesture.centre, gesture.start_gap // 2, gesture.end_gap // 2
            await _touch(tabs, [((x + s * near, y), (x + s * far, y)) for s in (-1, 1)], 0, gesture.duration_ms)


async def _wheel(tabs: Tabs, stroke: Stroke) -> None:
    """Scroll with the wheel. A finger would fling, and a short stroke of it would be a tap."""
    page, (x, y) = tabs.page, stroke.start
    axis = int(abs(stroke.end[1] - y) >= abs(stroke.end[0] - x))
    distance = await call(page.main_frame, "roomFor", [x, y, stroke.start[axis] - stroke.end[axis], axis])
    if distance:
        await page.mouse.move(x, y)
        await page.mouse.wheel(distance * (1 - axis), distance * axis)


async def _touch(tabs: Tabs, fingers: list[tuple[Point, Point]], rest_s: float, duration_ms: int) -> None:
    session = await tabs.session()

    async def send(kind: str, share: float | None) -> None:
        points = [
            {"x": start[0] + (end[0] - start[0]) * share, "y": start[1] + (end[1] - start[1]) * share}
            for start, end in fingers
            if share is not None
        ]
        await session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    await send("touchStart", 0)
    await asyncio.sleep(rest_s)
    for move in range(1, _MOVES + 1) if duration_ms else ():
        await asyncio.gather(send("touchMove", move / _MOVES), asyncio.sleep(duration_ms / 1000 / _MOVES))
    await send("touchEnd", None)
