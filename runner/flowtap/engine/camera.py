"""Pictures for the report, taken beside the steps and not in their way."""

import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Literal

from flowtap.errors import FlowtapError
from flowtap.report.assets import Assets
from flowtap.results import Picture, StepResult
from flowtap.screen import Screen
from flowtap.screen.tree import Bounds

_HEAD_START_S = 0.01  # for the request to arrive first: a device grabs the frame at once, and a tap lasts 100 ms


class Camera:
    def __init__(self, screenshot: Callable[[], bytes], assets: Assets) -> None:
        self._screenshot, self._assets = screenshot, assets
        self._pool = ThreadPoolExecutor(4, "camera")
        self._taken = threading.Event()
        self._last: tuple[Hashable, Future[str]] | None = None

    def attach(
        self,
        result: StepResult,
        side: Literal["before", "after"],
        screen: Screen,
        moment: Hashable,
        outlines: Sequence[Bounds] = (),
    ) -> None:
        """The result gets its picture when that is ready. Calls for the same `moment` share one."""
        if self._last is None or self._last[0] != moment:
            self._taken = threading.Event()
            self._last = moment, self._pool.submit(self._take, self._taken)

        def developed(shot: Future[str]) -> None:
            try:
                setattr(result, side, Picture(file=shot.result(), size=screen.size, outlines=list(outlines)))
            except (FlowtapError, OSError) as error:
                result.notes.append(f"no screenshot: {error}")

        self._last[1].add_done_callback(developed)

    def hold_still(self, seconds: float = _HEAD_START_S) -> None:
        """Give a picture that is being taken a moment, before the screen is changed."""
        if self._last is not None:
            self._taken.wait(seconds)
            self._taken.set()

    def close(self) -> None:
        self._pool.shutdown()

    def _take(self, taken: threading.Event) -> str:
        try:
            image = self._screenshot()
        finally:
            taken.set()
        return self._assets.picture(image)
