"""Running a program against the screens that its step has just seen. It must do what the step did, and no more."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NoReturn

from flowtap.actions import (
    Action,
    Described,
    HideKeyboard,
    Scroll,
    ScrollUntil,
    Toggle,
    TypeText,
    Wait,
    action_text,
    locators_of,
    with_locators,
)
from flowtap.planning.plan import History, Miss, Outcome, PerformedAction, Plan
from flowtap.planning.programs import NoFit, lists
from flowtap.planning.programs.planner import ProgramPlanner
from flowtap.planning.programs.trace import Stage
from flowtap.planning.snapshot import Located, Snapshot
from flowtap.queries.page import Page
from flowtap.recording.format import Choose, Items, ProgramRecording
from flowtap.screen.locators.target import Spot
from flowtap.screen.rows import Row
from flowtap.screen.tree import Element, Point
from flowtap.variables import Variables

_MOST_PLANS = 2000


def check(
    program: ProgramRecording, goal: str, stages: Sequence[Stage], variables: Variables, of_step: Collection[str]
) -> None:
    """Raises NoFit, which says where the program and the step part."""
    planner, history = _OnSeenScreens(program, variables, of_step, stages), History()
    looked, said = 0, ""
    for _ in range(_MOST_PLANS):
        stage = stages[planner.at]
        snapshot = _PastScreen(stage, looked)
        answer = planner.plan(goal, snapshot, history)
        assert answer is not None
        action = answer.actions[0] if isinstance(answer, Plan) and answer.actions else None
        if isinstance(answer, Plan) and not (action or answer.done):
            said = f" ({answer.thought})"
        elif isinstance(answer, Plan) and action and answer.recorded and _is_incidental(action, snapshot, stage):
            history.performed.append(PerformedAction(answer, action, snapshot.screen, {}, Outcome("done")))
        elif looked < len(stage.scrolls) and (isinstance(answer, Plan) or answer.patient):
            looked += 1
        elif isinstance(answer, Plan) and action and stage.past and _is_same(action, snapshot, stage.past):
            history.performed.append(replace(stage.past, plan=answer, outcome=Outcome("done")))
            planner.at, looked = planner.at + 1, 0
        elif stage.past and (stage.past.outcome.no_effect or isinstance(stage.past.action, Wait | HideKeyboard)):
            planner.at, looked = planner.at + 1, 0
        elif isinstance(answer, Plan) and answer.done and not stage.past:
            return
        else:
            did = f"action {planner.at + 1} was {action_text(stage.past.action)}" if stage.past else "the step was done"
            would = "look for another row" if isinstance(action, Scroll) else action_text(action) if action else "end"
            why = f"is stuck: {answer.error}" if isinstance(answer, Miss) else f"would {would}{said}"
            raise NoFit(f"where {did}, the program {why}")
    raise NoFit("the program does not end")


class _PastScreen(Snapshot):
    """A screen that the step saw earlier. It has no pixels, so it knows only the spots that were touched."""

    def __init__(self, stage: Stage, looked: int) -> None:
        super().__init__(stage.screens[looked], bytes)
        if stage.past and self.screen is stage.screen:
            self._known |= {spot: stage.past.located[name] for name, spot in locators_of(stage.past.action).items()}

    def spot_at(self, point: Point, element: Element | None = None) -> Spot:
        self._known[spot := Spot(point)] = Located(point, element)
        return spot

    def find(self, locator: object) -> Located | None:
        return self._known.get(locator) if isinstance(locator, Spot) else super().find(locator)  # type: ignore[arg-type]


class _OnSeenScreens(ProgramPlanner):
    def __init__(
        self, program: ProgramRecording, variables: Variables, of_step: Collection[str], stages: Sequence[Stage]
    ) -> None:
        super().__init__("recording", program, variables, of_step, _no_device)
        self._stages, self.at = stages, 0

    def whole_list(self, choose: Choose) -> list[Row]:
        """The rows that the step saw of this list: now, and later as it scrolled on."""
        items, rows = choose.items, list[Row]()
        for number, stage in enumerate(self._stages[self.at :]):
            directions = [getattr(each.action, "direction", "") for each in stage.scrolls]
            pages = [*stage.lists, *map(Page, stage.screens if stage.scrolls or not number else ())]
            for page, direction in zip(pages, [""] * (len(pages) - len(directions)) + directions, strict=True):
                rows = _joined(rows, lists.rows_if_any(items, page), at_start=direction in ("up", "left"))
            # Any other action beside the list may have sorted or filtered it.
            if stage.lists or (lists.rows_if_any(items, Page(stage.screen)) and _row_acted_on(stage, items) is None):
                break
        return rows

    def turn_of(self, row: Row, known: Sequence[Row]) -> int:
        for number, stage in enumerate(self._stages[self.at :]):
            acted = stage.element and lists.row_of(stage.element, Page(stage.screen))
            if acted and (acted.node is row.node or lists.may_be(acted, row, known)):
                return number
        return len(self._stages)


def _no_device(*_: object) -> NoReturn:
    raise AssertionError("a check reads no list from the device")


def _row_acted_on(stage: Stage, items: Items) -> Row | None:
    return next((row for row in lists.rows_if_any(items, Page(stage.screen)) if stage.element in row.elements), None)


def _joined(known: list[Row], page: list[Row], *, at_start: bool) -> list[Row]:
    """The known rows, with the page's new ones before or after them."""
    if not known:
        return page
    is_known = [any(lists.may_be(row, old, known) for old in known if old.cells) for row in page]
    first = is_known.index(True) if any(is_known) else len(page) * at_start
    before = page[:first]
    return [*before, *known, *(row for row, was in zip(page[first:], is_known[first:], strict=True) if not was)]


def _is_incidental(action: Action, snapshot: Snapshot, stage: Stage) -> bool:
    """Whether the action changes nothing that matters, so that the step need not have made it."""
    if isinstance(action, Toggle) and not (stage.past and _is_same(action, snapshot, stage.past)):
        found = snapshot.find(action.target)
        return bool(found and found.element and ("checked" in found.element.states) == action.on)
    return isinstance(action, Scroll | ScrollUntil | Wait | HideKeyboard)


def _is_same(action: Action, snapshot: Snapshot, past: PerformedAction) -> bool:
    if isinstance(action, TypeText) and action.target is None and (field := past.located.get("target")):
        return field.element is snapshot.screen.focused_field and action == with_locators(past.action, {"target": None})
    one, other = (
        with_locators(each, dict.fromkeys(locators_of(each), Described(""))) for each in (action, past.action)
    )
    located = snapshot.resolve(action)
    return (
        one == other
        and located is not None
        and all(found.element is past.located[name].element for name, found in located.items())
    )
