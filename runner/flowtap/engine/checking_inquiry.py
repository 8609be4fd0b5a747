"""Fetches what a model needs to judge a claim, and asks it once for each look of the screen."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING

from flowtap.engine.context import StepContext
from flowtap.engine.lists import read_list
from flowtap.flow.model import Check
from flowtap.llm import ImagesRefused
from flowtap.planning.judging import Judge, Ruling
from flowtap.results import Round
from flowtap.screen.checks import Listing, Scene, evaluate
from flowtap.screen.checks.proof import refusal
from flowtap.screen.tree import Bounds, Element

if TYPE_CHECKING:
    from flowtap.screen.pixels import BlockHashes

_ASSERT_REST_S = 1.0
_NEEDS_PIXELS = "it takes a screenshot to judge"


class Lists:
    """A list is walked again only when the screen has changed."""

    def __init__(self, context: StepContext) -> None:
        self._context = context
        self._fingerprint = ""
        self._read: dict[Bounds, Listing] = {}

    def read(self, scene: Scene, area: Element) -> Scene:
        if scene.screen.fingerprint != self._fingerprint:
            self._fingerprint, self._read = scene.screen.fingerprint, {}
        if area.bounds not in self._read:
            self._read[area.bounds] = read_list(self._context, area)
        listings = (*scene.listings, replace(self._read[area.bounds], area=area))
        return Scene(scene.screen, scene.before, [message.label for message in scene.messages], listings)


class Inquiry:
    def __init__(self, step: Check, context: StepContext, lists: Lists, *, stating: bool) -> None:
        self._step, self._context, self._lists, self._stating = step, context, lists, stating
        self.judge = Judge(step, context.variables, context.models, list(context.observer.earlier.values()))
        self._last: tuple[object, BlockHashes | None, Ruling] | None = None
        self._rested_at = 0.0
        self._pixels_only = False  # the model has asked for a screenshot

    def has_rested(self) -> bool:
        return time.monotonic() >= self._rested_at

    def ruling_on(self, scene: Scene) -> Ruling:
        """The last ruling again, if nothing has changed since."""
        look = scene.screen.fingerprint, [message.label for message in scene.messages]
        image = self._screenshot() if self._needs_pixels(scene) else None
        unchanged = self._last is not None and self._last[0] == look and _looks_the_same(self._last[1], image)
        if not unchanged or image:
            rest_s = self._step.interval_ms / 1000 if self._step.wait_ms else _ASSERT_REST_S
            self._rested_at = time.monotonic() + rest_s
        if self._last and unchanged:
            return self._last[2]
        ruling = self._ask(scene, image)
        if ruling.wants_screenshot and image is None and (image := self._screenshot()):
            self._pixels_only = True
            ruling = self._ask(scene, image)
        while ruling.unread_list:
            scene = self._lists.read(scene, ruling.unread_list)
            ruling = self._with_whole_list(scene, image, ruling)
        if ruling.wants_screenshot and image is None:
            ruling = replace(ruling, why=f"{_NEEDS_PIXELS}, and none may be sent to this model: {ruling.why}")
        self._last = look, _hashes(image) if image else None, ruling
        return ruling

    def _with_whole_list(self, scene: Scene, image: bytes | None, first: Ruling) -> Ruling:
        case = self.judge.case(scene)
        if first.test and (another := evaluate(case.fill(first.test), scene).unread_list):
            return replace(first, unread_list=another)
        # A test that is proven on all the rows needs no second opinion.
        if first.test and refusal(first.test, case) is None:
            return replace(first, truth=True, unread_list=None)
        return self._ask(scene, image)

    def _ask(self, scene: Scene, image: bytes | None) -> Ruling:
        by_eye = self._pixels_only or bool(self._step.images) or self.judge.is_about_colour(scene)
        if scene.screen.blank and image is None:
            return Ruling(None, "the screen is blank, and no screenshot may be sent")
        try:
            ruling = self.judge.rule_on(scene, image, stating=self._stating and not by_eye)
        except ImagesRefused:
            if image is None:
                raise
            return self._ask(scene, None)
        outcome = {True: "true", False: "false", None: "could not tell"}[ruling.truth]
        self._context.result.rounds.append(
            Round(planner="model", view=ruling.view, thought=ruling.why, outcome=outcome)
        )
        self._context.progress()
        return replace(ruling, test=None, unrecordable=_NEEDS_PIXELS) if by_eye else ruling

    def _needs_pixels(self, scene: Scene) -> bool:
        drawn = any(element.role == "surface" for element in scene.elements)
        return bool(scene.blind or drawn or self._pixels_only or self._step.images or self.judge.is_about_looks(scene))

    def _screenshot(self) -> bytes | None:
        allowed = self._step.send_screenshot and self._context.models.sees("insight")
        return self._context.observer.screenshot() if allowed else None


def _hashes(image: bytes) -> "BlockHashes":
    from flowtap.screen.pixels import BlockHashes

    return BlockHashes.of(image)


def _looks_the_same(before: "BlockHashes | None", image: bytes | None) -> bool:
    return image is None or (before is not None and before.changed_region(_hashes(image)) is None)
