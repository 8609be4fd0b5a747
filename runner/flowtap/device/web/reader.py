"""Reading a page and its frames into nodes. The scripts in page/ do the work inside each frame."""

import asyncio
import json
import time
from typing import Any
from weakref import WeakKeyDictionary

from playwright.async_api import Error, Frame

from flowtap.device.web.tabs import LOAD_LIMIT_S, Tabs
from flowtap.errors import UnreadableScreen
from flowtap.screen.geometry import holds, intersection
from flowtap.screen.tree import Bounds, Exposure, Node, Point

PACKAGE = "web"  # never the host, which differs between a laptop, CI and staging
_API = 'window[Symbol.for("flowtap")]'
_MOTION_S = 1.0  # after input; a page that still moves then is animated for good
_FRAME_LIMIT_S = 2
_RETRY_S = 0.01
_REUSE_S = 0.4  # a page cannot notice every change, such as a new style rule, so a reading does not serve for long


async def call(frame: Frame, function: str, argument: Any = None) -> Any:
    """Call one of the functions that page/input.js offers."""
    return await frame.evaluate(f"argument => {_API}.{function}(argument)", argument)


class PageReader:
    def __init__(self, tabs: Tabs) -> None:
        self._tabs = tabs
        self._frames: list[Frame] = []  # a node's ref names one by its position
        self._frame_refs: WeakKeyDictionary[Frame, int] = WeakKeyDictionary()
        self.size: Point = (1440, 800)
        self._stirs = 0  # how often a frame was found moving or loading
        self._last: tuple[Node | None, float, object] = None, 0, None  # a still page, its time and the browser's state

    async def read(self) -> tuple[Node, bool]:
        """The page in front once it has loaded, or the dialog over it; and whether it has come to rest."""
        tabs, deadline, trouble = self._tabs, time.monotonic() + LOAD_LIMIT_S, "it is still being received"
        while time.monotonic() < deadline:
            await tabs.idle()
            if tabs.prompt:
                return tabs.prompt.window(self.size, tabs.page.url), True
            try:
                if reading := await tabs.unless_prompted(self._attempt()):
                    return reading
            except Error as error:  # the page was left in the middle of the reading
                trouble = error.message.partition("\n")[0]
            await asyncio.sleep(_RETRY_S)
        raise UnreadableScreen(f"cannot read the page: {trouble}")

    async def call_on(self, node: Node, function: str) -> None:
        frame, _, ref = node.ref.partition(":")
        await call(self._frames[int(frame)], function, int(ref))

    async def _attempt(self) -> tuple[Node, bool] | None:
        """The page, or None if it is worth reading again."""
        tabs, events = self._tabs, self._tabs.events
        frame = tabs.page.main_frame
        window, read_at, state = self._last
        is_fresh = time.monotonic() < read_at + _REUSE_S and state == self._state()
        if window and is_fresh and await call(frame, "isAsRead") and window is self._last[0]:
            return window, True
        self._last, state = (None, 0, None), self._state()
        patience_s = max(0, tabs.acted_at + _MOTION_S - time.monotonic())
        data = json.loads(await call(frame, "read", patience_s * 1000))
        stirs, ignored_ms = self._stirs, data.get("ignoredMs")
        is_ignored = ignored_ms is not None and ignored_ms / 1000 < time.monotonic() - tabs.acted_at
        is_patient = time.monotonic() < tabs.acted_at + max(tabs.idle_s, _MOTION_S)
        is_half_parsed = data["state"] == "loading" and tabs.is_loading
        is_on_its_way = data["state"] != "complete" or events != tabs.events or data["isBareBackdrop"]
        if is_half_parsed or (is_patient and is_on_its_way):
            return None
        window = await self._node(data["page"], frame, (0, 0), None, "clear")
        window.url, window.title, window.loading = data["url"], data["title"], data["isBusy"] or tabs.is_loading
        window.widget = "dialog" if data["isModal"] else ""
        window.pending = window.pending or data["isPending"] or tabs.is_writing
        has_frames = any(node.kind == "iframe" for node in window.walk())  # which answer and change by themselves
        window.unanswered = is_ignored and not has_frames
        self.size = window.bounds[2:]
        is_still = _is_still(data) and (events, stirs) == (tabs.events, self._stirs)
        self._last = window if is_still and not has_frames else None, time.monotonic(), state
        return window, is_still

    def _state(self) -> object:
        return self._tabs.page, self._tabs.acted_at, self._tabs.events, self._tabs.is_loading

    async def _node(
        self, data: dict[str, Any], frame: Frame, origin: Point, view: Bounds | None, most: Exposure
    ) -> Node:
        """`origin` and `view` are those of the frame, and `most` is its exposure, which its content cannot beat."""
        children = [await self._node(child, frame, origin, view, most) for child in data.pop("children", ())]
        ref, inner, point = data.pop("ref", None), data.pop("frame", None), data.pop("point", None)
        fields = {name: value for name, value in data.items() if value is not None}
        fields |= {"bounds": _moved(data["bounds"], origin), "options": tuple(data.get("options", ()))}
        node = Node(**fields, package=PACKAGE, children=tuple(children), pending=any(each.pending for each in children))
        if ref:
            if frame not in self._frames:
                self._frames.append(frame)
            node.ref = f"{self._frames.index(frame)}:{ref}"
        if point:
            node.point = (int(point[0] + origin[0]), int(point[1] + origin[1]))
        if most == "covered":
            node.exposure = "covered"
        elif view and node.point and node.exposure != "covered" and not holds(view, node.point):
            node.exposure, node.point = "offscreen", None
        if inner:
            corner, showing = _moved([*inner["origin"], 0, 0], origin)[:2], _moved(inner["view"], origin)
            await self._fill_frame(node, frame, ref, corner, intersection(showing, view or showing))
        return node

    async def _fill_frame(self, node: Node, parent: Frame, ref: int, origin: Point, view: Bounds) -> None:
        """Give an iframe's node its content. One that cannot be read is an opaque surface."""
        try:
            async with asyncio.timeout(_FRAME_LIMIT_S):
                for frame in parent.child_frames:
                    if frame not in self._frame_refs:
                        element = await frame.frame_element()
                        self._frame_refs[frame] = await element.evaluate(f"element => {_API}.refOf(element)")
                    if self._frame_refs[frame] == ref and frame.url:
                        data = json.loads(await call(frame, "read", 0))
                        self._stirs += not _is_still(data)
                        page = await self._node(data["page"], frame, origin, view, node.exposure)
                        node.children, node.scrollable = page.children, page.scrollable
                        node.pending = data["isPending"] or page.pending
                        node.widget = "scroll_view" if page.scrollable else ""
                        return
        except (Error, TimeoutError):
            self._stirs += 1
        node.widget = "surface"


def _is_still(data: dict[str, Any]) -> bool:
    return bool(data["isStill"] and data["state"] == "complete")


def _moved(box: list[float], by: Point) -> Bounds:
    return round(box[0] + by[0]), round(box[1] + by[1]), round(box[2] + by[0]), round(box[3] + by[1])
