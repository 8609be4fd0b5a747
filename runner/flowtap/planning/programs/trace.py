"""What a step did and saw, as a program has to account for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from flowtap.actions import Scroll, ScrollUntil
from flowtap.planning.plan import History, PerformedAction
from flowtap.queries.page import Page
from flowtap.screen import Screen
from flowtap.screen.tree import Element


@dataclass(frozen=True)
class Stage:
    """One action, with the looking around that came before it. The last stage has only the looking."""

    scrolls: Sequence[PerformedAction]
    lists: Sequence[Page]  # that were read from end to end
    past: PerformedAction | None
    screen: Screen

    @property
    def screens(self) -> list[Screen]:
        return [*(each.screen for each in self.scrolls), self.screen]

    @property
    def element(self) -> Element | None:
        target = self.past and self.past.located.get("target")
        return target.element if target else None

    @property
    def types_in_unnamed_focus(self) -> bool:
        field = self.element
        return bool(field and "focused" in field.states and not (field.texts or field.id))


def stages_of(history: History, end: Screen) -> list[Stage]:
    stages: list[Stage] = []
    scrolls: list[PerformedAction] = []
    pages: list[Page] = []
    for index, past in enumerate([*history.performed, None]):
        pages += [page for before, page in history.lists if before == index]
        if past and isinstance(past.action, Scroll | ScrollUntil):
            scrolls.append(past)
        elif past is None or not past.outcome.error:
            stages.append(Stage(scrolls, pages, past, past.screen if past else end))
            scrolls, pages = [], []
    return stages
