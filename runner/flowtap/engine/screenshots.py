"""The screenshots and trees that a step leaves for the report. They are taken in the background."""

import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from flowtap.engine.context import StepContext
from flowtap.errors import FlowtapError
from flowtap.flow.model import Note, Shell, Sleep, Step
from flowtap.planning.snapshot import Located
from flowtap.report.files import Assets
from flowtap.results import Picture, StepResult
from flowtap.screen import Screen
from flowtap.screen.tree import Bounds
from flowtap.settings import Settings

_FAILURE_PICTURE_S = 3
_HEAD_START_S = 0.01  # for the request to arrive first: a device grabs the frame at once, and a tap lasts 100 ms


class StepScreenshots:
    def __init__(self, screenshot: Callable[[], bytes], assets: Assets | None, settings: Settings) -> None:
        self._screenshot, self._assets = screenshot, assets
        self._keep = settings.keep_screenshots if assets else "none"
        self._pool = ThreadPoolExecutor(4, "screenshots")
        self._captured = threading.Event()
        self._last: tuple[Hashable, Future[str]] | None = None
        self._last_to_act: StepResult | None = None

    def before(self, context: StepContext, screen: Screen, located: Mapping[str, Located]) -> None:
        """Take the picture before a step's first action. It is called ahead of every action."""
        if self._keep == "all":
            if self._last_to_act is not context.result:
                self._last_to_act = context.result
                self._attach(context, "before", screen, [each.outline for each in located.values()])
            self._captured.wait(_HEAD_START_S)
            self._captured.set()

    def after(self, step: Step, context: StepContext) -> None:
        wanted = isinstance(step, Note) or (self._keep == "all" and not isinstance(step, Sleep | Shell))
        if self._keep != "none" and wanted and (screen := context.observer.last):
            self._attach(context, "after", screen, context.outlines)

    def of_failure(self, context: StepContext) -> None:
        result, screen = context.result, context.observer.last
        if not (self._assets and screen and result.failure):
            return
        if self._keep != "none":
            self._last = None
            self._attach(context, "after", screen, context.outlines)
            self._captured.wait(_FAILURE_PICTURE_S)
            self._last = None
        try:
            result.failure.tree = self._assets.tree(screen.to_xml())
        except OSError as trouble:
            result.notes.append(f"the screen's tree was not kept: {trouble}")

    def close(self) -> None:
        """Wait for the last pictures."""
        self._pool.shutdown()

    def _attach(self, context: StepContext, side: str, screen: Screen, outlines: Sequence[Bounds]) -> None:
        """Take a picture, and add it to the result when it is ready. The last one serves if nothing has changed."""
        result, moment = context.result, (context.observer.actions, screen.fingerprint)
        if self._last is None or self._last[0] != moment:
            self._captured = threading.Event()
            self._last = moment, self._pool.submit(self._take, self._captured)

        def add(taken: Future[str]) -> None:
            try:
                setattr(result, side, Picture(file=taken.result(), size=screen.size, outlines=list(outlines)))
            except (FlowtapError, OSError) as error:
                result.notes.append(f"no screenshot: {error}")

        self._last[1].add_done_callback(add)

    def _take(self, captured: threading.Event) -> str:
        assert self._assets
        try:
            image = self._screenshot()
        finally:
            captured.set()
        return self._assets.picture(image)
