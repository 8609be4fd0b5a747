"""The screenshots and trees that a step leaves for the report. They are taken in the background."""

import io
import pickle
import threading
import zlib
from collections.abc import Hashable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from flowtap.engine.context import StepContext
from flowtap.engine.late_secrets import WrittenFiles
from flowtap.engine.secret_screens import Piece, ScreenRedactor, pieces_of, split_over
from flowtap.engine.secrets import RedactingDriver, toast_area
from flowtap.errors import FlowtapError
from flowtap.flow.model import DataStep, Note, Shell, Sleep, Step
from flowtap.planning.snapshot import Located
from flowtap.redaction import Secrets
from flowtap.report.files import Assets, write_whole
from flowtap.results import ActionResult, Picture, StepResult
from flowtap.screen import Screen
from flowtap.screen.tree import Bounds
from flowtap.settings import Settings

_FAILURE_PICTURE_S = 3
_HEAD_START_S = 0.01  # for the request to arrive first: a device grabs the frame at once, and a tap lasts 100 ms


class StepScreenshots:
    def __init__(
        self,
        device: RedactingDriver,
        assets: Assets | None,
        settings: Settings,
        secrets: Secrets,
        written: WrittenFiles,
    ) -> None:
        self._device, self._assets, self._secrets, self._written = device, assets, secrets, written
        self._keep = settings.keep_screenshots if assets else "none"
        self._pool = ThreadPoolExecutor(4, "screenshots")
        self._captured = threading.Event()
        self._last: tuple[Hashable, Future[str]] | None = None
        self._last_to_act: StepResult | ActionResult | None = None

    def before(self, context: StepContext, screen: Screen, located: Mapping[str, Located]) -> None:
        """Take the picture before an action. The step's own is that of its last, where any failure is."""
        if self._keep == "all":
            actions = context.result.actions
            acting = actions[-1] if actions else context.result  # a scroll in search of something is not listed
            if self._last_to_act is not acting:
                self._last_to_act = acting
                self._attach(context, "before", screen, [each.outline for each in located.values()], acting)
            self._captured.wait(_FAILURE_PICTURE_S if screen.url else _HEAD_START_S)  # a browser draws it on demand
            self._captured.set()

    def after(self, step: Step, context: StepContext) -> None:
        wanted = isinstance(step, Note) or (self._keep == "all" and not isinstance(step, Sleep | Shell | DataStep))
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
            version = self._secrets.shared.version
            result.failure.tree = self._assets.tree(self._device.redactor.redacted(screen).to_xml())
            self._written.add(partial(_redact_tree, self._assets.path(result.failure.tree), self._secrets), version)
        except OSError as trouble:
            result.notes.append(f"the screen's tree was not kept: {trouble}")

    def of_recording(self, picture: bytes, result: StepResult) -> None:
        """Show the picture that a visual check looked for, ahead of the screen that it found."""
        from flowtap.screen.pixels import decoded

        if self._assets and self._keep != "none":
            try:
                result.before = Picture(file=self._assets.picture(picture), size=decoded(picture).size)
            except (FlowtapError, OSError) as error:
                result.notes.append(f"the recorded picture is not shown: {error}")

    def close(self) -> None:
        """Wait for the last pictures."""
        self._pool.shutdown()

    def _attach(
        self,
        context: StepContext,
        side: str,
        screen: Screen,
        outlines: Sequence[Bounds],
        owner: StepResult | ActionResult | None = None,
    ) -> None:
        """Take a picture, and add it to the result when it is ready. The last one serves if nothing has changed."""
        result, moment = context.result, (context.observer.actions, screen.fingerprint)
        if self._last is None or self._last[0] != moment:
            self._captured = threading.Event()
            self._last = moment, self._pool.submit(self._take, self._captured, screen)

        def add(taken: Future[str]) -> None:
            try:
                setattr(owner or result, side, Picture(file=taken.result(), size=screen.size, outlines=list(outlines)))
                if owner and result.actions and owner is result.actions[-1]:
                    result.before = owner.before
            except (FlowtapError, OSError) as error:
                result.notes.append(f"no screenshot: {error}")

        self._last[1].add_done_callback(add)

    def _take(self, captured: threading.Event, screen: Screen) -> str:
        assert self._assets
        version = self._secrets.shared.version
        try:
            capture = self._device.capture()
        finally:
            captured.set()
        name = self._assets.picture(capture.blanked())
        # Any of its texts may yet turn out to be a secret. A long run keeps many, so they are packed.
        shown = [*pieces_of(screen).values(), *(Piece(toast, toast_area(screen)) for toast in capture.toasts)]
        packed = zlib.compress(pickle.dumps(shown), 1)
        self._written.add(
            partial(_redact_picture, self._assets.path(name), screen.size, packed, self._secrets), version
        )
        return name


def _redact_tree(path: Path, secrets: Secrets) -> None:
    screen = Screen.parse(path.read_bytes())
    if (redacted := ScreenRedactor(secrets).redacted(screen)) is not screen:
        write_whole(path, [redacted.to_xml().encode(errors="replace")])


def _redact_picture(path: Path, size: tuple[int, int], packed: bytes, secrets: Secrets) -> None:
    pieces: list[Piece] = pickle.loads(zlib.decompress(packed))
    in_boxes = split_over(pieces, secrets)
    boxes = [piece.bounds for index, piece in enumerate(pieces) if index in in_boxes or secrets.echoes(piece.text)]
    if not boxes:
        return
    from PIL import Image

    with Image.open(io.BytesIO(path.read_bytes())) as picture:
        scale, blanked = picture.width / size[0], io.BytesIO()
        for box in boxes:
            left, top, right, bottom = (round(edge * scale) for edge in box)
            if left < right and top < bottom:
                picture.paste("grey", (left - 1, top - 1, right + 1, bottom + 1))
        picture.save(blanked, picture.format, lossless=True, method=0)
    write_whole(path, [blanked.getvalue()])
