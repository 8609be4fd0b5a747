"""Which screenshots and trees a step leaves for the report."""

from collections.abc import Callable, Hashable, Mapping

from flowtap.engine.camera import Camera
from flowtap.engine.context import StepContext
from flowtap.flow.model import Note, Shell, Sleep, Step
from flowtap.planning.sight import Located
from flowtap.report.assets import Assets
from flowtap.results import StepResult
from flowtap.screen import Screen
from flowtap.settings import Settings

_FAILURE_PICTURE_S = 3


class Pictures:
    def __init__(self, screenshot: Callable[[], bytes], assets: Assets | None, settings: Settings) -> None:
        self._assets, self._of_every_step = assets, settings.keep_screenshots == "all"
        self._camera = Camera(screenshot, assets) if assets and settings.keep_screenshots != "none" else None
        self._last_to_act: StepResult | None = None

    def before(self, context: StepContext, screen: Screen, located: Mapping[str, Located]) -> None:
        """Called ahead of each action. A step's first one gets the picture."""
        if not (self._camera and self._of_every_step):
            return
        if self._last_to_act is not context.result:
            self._last_to_act = context.result
            outlines = [each.outline for each in located.values()]
            self._camera.attach(context.result, "before", screen, _moment(context, screen), outlines)
        self._camera.hold_still()

    def after(self, step: Step, context: StepContext) -> None:
        wanted = isinstance(step, Note) or (self._of_every_step and not isinstance(step, Sleep | Shell))
        if self._camera and wanted and (screen := context.observer.last):
            self._camera.attach(context.result, "after", screen, _moment(context, screen), context.outlines)

    def of_failure(self, context: StepContext) -> None:
        result, screen = context.result, context.observer.last
        if not (self._assets and screen and result.failure):
            return
        if self._camera:
            self._camera.attach(result, "after", screen, object(), context.outlines)
            self._camera.hold_still(_FAILURE_PICTURE_S)
        try:
            result.failure.tree = self._assets.tree(screen.to_xml())
        except OSError as trouble:
            result.notes.append(f"the screen's tree was not kept: {trouble}")

    def close(self) -> None:
        """Waits for the last pictures."""
        if self._camera:
            self._camera.close()


def _moment(context: StepContext, screen: Screen) -> Hashable:
    return context.observer.actions, screen.fingerprint
