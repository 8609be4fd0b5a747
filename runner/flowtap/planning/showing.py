"""Showing a model the screen: the small view first, and the rest or a screenshot when that will not do."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

from flowtap.actions import Aim
from flowtap.errors import ContextOverflow, CouldNotTell
from flowtap.flow.model import Act, Do, Locate
from flowtap.llm import BadReply, ImagesRefused, ModelSession
from flowtap.llm.schemas import Schema
from flowtap.planning.sight import Sight, is_drawn
from flowtap.screen.view import View
from flowtap.settings import Settings

if TYPE_CHECKING:
    from flowtap.screen.pixels import MarkedImage

T = TypeVar("T")
_POINT = re.compile(r"\s*\(?\s*(\d{1,5})\s*,\s*(\d{1,5})\s*\)?\s*")
_SMALL_VIEW_TOKENS = 200


@dataclass(frozen=True)
class Shown:
    """What one request held. A reply's numbers and points mean something only here."""

    sight: Sight
    view: View
    picture: "MarkedImage | None"

    @property
    def blind(self) -> bool:
        """Part of the screen is in neither the view nor a picture."""
        screen = self.sight.screen
        return self.picture is None and (screen.blank or bool(screen.opaque))

    def aim(self, number: int) -> Aim:
        element = self.view.element(number)
        if element is None:
            raise BadReply(f"there is no element {number}")
        return self.sight.aim_at(element)

    def aim_at_point(self, text: str) -> Aim:
        match = _POINT.fullmatch(text)
        if self.picture is None or match is None:
            raise BadReply("name an element by its number" + (', or a point as "x,y"' if self.picture else ""))
        point = int(match[1]), int(match[2])
        if point[0] >= self.picture.size[0] or point[1] >= self.picture.size[1]:
            raise BadReply(f"{text} is outside the screenshot")
        x, y = self.picture.to_screen(point)
        element = self.sight.screen.element_at(x, y)
        if element is not None and element.actionable and element.texts and element.role != "surface":
            return self.sight.aim_at(element)
        return self.sight.spot_at((x, y))


class Showing:
    """One step's questions to the planning model."""

    def __init__(self, models: ModelSession, settings: Settings, step: Act | Do | Locate) -> None:
        self._models, self._settings, self._step = models, settings, step
        self._whole_for = ""  # a fingerprint
        self._wants_picture = bool(step.images)
        self._cramped = False

    def ask(
        self,
        name: str,
        schema: Schema,
        goal: str,
        sight: Sight,
        accept: Callable[[Any, Shown], T],
        values: Callable[[int], dict[str, Any]] = lambda history_tokens: {},
    ) -> T:
        shown = self._shown(goal, sight)
        budget = self._settings.limits.history_tokens // (4 if self._cramped else 1)
        size = shown.picture and shown.picture.size
        prompt = self._models.prompt(name, goal=goal, view=shown.view, picture=size, **values(budget))
        if shown.picture:
            prompt = prompt.with_images(shown.picture.data)
        prompt = prompt.with_references(self._step.images, self._step.at.file.parent)
        try:
            return self._models.ask("planning", prompt, schema, lambda reply: accept(reply, shown))
        except ContextOverflow:
            if self._cramped:
                raise
            self._cramped = True
        except ImagesRefused:
            if self._step.images or not shown.picture:
                raise
        return self.ask(name, schema, goal, sight, accept, values)

    def show_all(self, shown: Shown) -> bool:
        """True if the next question will show more than this one did."""
        more = not shown.view.complete and not self._cramped and self._whole_for != shown.sight.screen.fingerprint
        self._whole_for = shown.sight.screen.fingerprint
        return more

    def show_picture(self, shown: Shown) -> bool:
        self._wants_picture = True
        return shown.picture is None and self._sees

    @property
    def _sees(self) -> bool:
        return self._step.send_screenshot and self._models.sees("planning")

    def _shown(self, goal: str, sight: Sight) -> Shown:
        screen, options = sight.screen, self._settings.ui_state
        if self._cramped:
            view = screen.view(goal, replace(options, token_budget=_SMALL_VIEW_TOKENS))
        else:
            view = screen.whole_view() if self._whole_for == screen.fingerprint else screen.view(goal, options)
        if not (self._sees and (self._wants_picture or is_drawn(screen))):
            return Shown(sight, view, None)
        from flowtap.screen.pixels import marked

        return Shown(sight, view, marked(sight.image, view.elements))


def cannot_see() -> CouldNotTell:
    return CouldNotTell(
        "this step depends on pixels that the model cannot be shown: use a model that takes images and allow "
        "screenshots, or install the `ocr` extra",
        blame="model",
    )
