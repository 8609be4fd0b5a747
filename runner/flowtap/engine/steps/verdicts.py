"""A model's verdicts on one claim, with the screenshots and whole lists that it asks for."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING

from flowtap.assertions.evidence import Listing, Observation
from flowtap.assertions.judge import Judge, Verdict
from flowtap.assertions.matchers import evaluate
from flowtap.assertions.messages import new_errors
from flowtap.assertions.pictures import Pictures, cut_out
from flowtap.assertions.proof import refusal
from flowtap.assertions.reader import listed
from flowtap.assertions.reply import InvalidClause
from flowtap.assertions.types import Looks, parts
from flowtap.engine.context import StepContext
from flowtap.engine.list_reader import read_list
from flowtap.engine.observer import Observer
from flowtap.flow.model import Assert
from flowtap.llm import ImagesRefused
from flowtap.results import Round
from flowtap.screen.changes import Difference
from flowtap.screen.geometry import overlaps
from flowtap.screen.tree import Bounds, Element
from flowtap.text.values import contains

if TYPE_CHECKING:
    from flowtap.screen.pixels import BlockHashes

_ASSERT_REST_S = 1.0
_NEEDS_PIXELS = "it takes a screenshot to judge"


class ListCache:
    """Reads whole lists, and reads one again only when the screen has changed."""

    def __init__(self, context: StepContext) -> None:
        self._context = context
        self._fingerprint = ""
        self._read: dict[Bounds, Listing] = {}

    def read(self, observed: Observation, area: Element) -> Observation:
        if observed.screen.fingerprint != self._fingerprint:
            self._fingerprint, self._read = observed.screen.fingerprint, {}
        if area.bounds not in self._read:
            self._read[area.bounds] = read_list(self._context, observed.screen, area)
        listings = (*observed.listings, replace(self._read[area.bounds], area=area))
        return observed.but(listings=listings)


class ModelVerdicts:
    def __init__(
        self, step: Assert, context: StepContext, lists: ListCache, pictures: Pictures, *, stating: bool
    ) -> None:
        self._step, self._context, self._lists, self._stating = step, context, lists, stating
        self._pictures = pictures
        self.judge = Judge(step, context.variables, context.models, list(context.observer.earlier.values()))
        self._last: tuple[object, BlockHashes | None, Verdict] | None = None
        self._rested_at = 0.0
        self._pixels_only = False  # the model has asked for a screenshot

    def has_rested(self) -> bool:
        return time.monotonic() >= self._rested_at

    def verdict_on(self, observed: Observation) -> Verdict:
        """Ask the model for its verdict, or repeat the last one if nothing has changed since."""
        look = observed.screen.fingerprint, [message.label for message in observed.messages]
        image = self._screenshot() if self._needs_pixels(observed) else None
        unchanged = self._last is not None and self._last[0] == look and _looks_the_same(self._last[1], image)
        if not unchanged or image:
            rest_s = self._step.interval_ms / 1000 if self._step.wait_ms else _ASSERT_REST_S
            self._rested_at = time.monotonic() + rest_s
        if self._last and unchanged:
            return self._last[2]
        verdict = self._ask(observed, image)
        if verdict.wants_screenshot and image is None and (image := self._screenshot()):
            self._pixels_only = True
            verdict = self._ask(observed, image)
        while verdict.unread_list:
            observed = self._lists.read(observed, verdict.unread_list)
            verdict = self._with_whole_list(observed, image, verdict)
        if verdict.wants_screenshot and image is None:
            verdict = replace(verdict, why=f"{_NEEDS_PIXELS}, and none may be sent to this model: {verdict.why}")
        self._last = look, _hashes(image) if image else None, verdict
        return verdict

    def _with_whole_list(self, observed: Observation, image: bytes | None, first: Verdict) -> Verdict:
        case = self.judge.case(observed, first.relations)
        if first.assertion and (another := evaluate(case.fill(first.assertion), observed).unread_list):
            return replace(first, unread_list=another)
        # An assertion that is proven on all the rows needs no second opinion.
        if first.assertion and not (refusal(first.assertion, case) or self.judge.gap_in(first.assertion, observed)):
            return replace(first, truth=True, unread_list=None)
        return self._ask(observed, image)

    def _ask(self, observed: Observation, image: bytes | None) -> Verdict:
        by_eye = self._pixels_only or self.judge.is_about_colour(observed)
        if observed.screen.blank and image is None:
            return Verdict(None, "the screen is blank, and no screenshot may be sent")

        def keep(element: Element | None) -> str:
            assert image
            if (picture := cut_out(image, observed.screen, element.bounds if element else None)) is None:
                raise InvalidClause("that element is not in view, so mark the clause unstated")
            shown = (e for e in observed.elements if element is None or overlaps(e.bounds, element.bounds))
            texts = [f"{each.label} {each.value or ''}" for each in shown]
            if any(contains(text, value) for text in texts for value in self._context.variables.secrets.in_the_open):
                raise InvalidClause("it shows a variable's value, which no picture may keep: mark the clause unstated")
            return self._pictures.add(picture)

        try:
            stating = self._stating and not self._step.images and (image is not None or not by_eye)
            verdict = self.judge.judge(observed, image, stating=stating, keep=keep)
        except ImagesRefused:
            if image is None:
                raise
            return self._ask(observed, None)
        outcome = {True: "true", False: "false", None: "could not tell"}[verdict.truth]
        self._context.result.rounds.append(
            Round(planner="model", view=verdict.view, thought=verdict.why, outcome=outcome)
        )
        self._context.progress()
        has_picture = verdict.assertion and any(isinstance(part, Looks) for part in parts(verdict.assertion))
        if self._step.images or (by_eye and not has_picture):
            return replace(verdict, assertion=None, unrecordable=_NEEDS_PIXELS)
        return verdict

    def _needs_pixels(self, observed: Observation) -> bool:
        drawn = any(element.role == "surface" for element in observed.elements)
        return bool(
            observed.blind or drawn or self._pixels_only or self._step.images or self.judge.is_about_looks(observed)
        )

    def _screenshot(self) -> bytes | None:
        allowed = self._step.send_screenshot and self._context.models.sees("insight")
        return self._context.observer.screenshot() if allowed else None


def _hashes(image: bytes) -> "BlockHashes":
    from flowtap.screen.pixels import BlockHashes

    return BlockHashes.of(image)


def _looks_the_same(before: "BlockHashes | None", image: bytes | None) -> bool:
    return image is None or (before is not None and before.changed_region(_hashes(image)) is None)


def errors_brought(observed: Observation, observer: Observer, patience_s: float) -> str:
    """The errors that the last action brought, in words. A text is watched, as it may be a turn of some banner."""
    errors = new_errors(observed)
    if errors and not any(each.node.purpose == "alert" or each.element in observed.messages for each in errors):
        for _ in observer.watch(patience_s):
            if all(observer.motion.is_animated(Difference(None, each.element)) for each in errors):
                return ""
    return listed(errors)
