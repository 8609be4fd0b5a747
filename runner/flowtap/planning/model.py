"""The planners that ask a model: for a whole goal, or only for where an action's target is."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import Any, TypeVar

import msgspec

from flowtap.actions import (
    Action,
    Described,
    Scroll,
    ScrollUntil,
    TypeText,
    Wait,
    action_text,
    locators_of,
    with_locators,
)
from flowtap.errors import ContextOverflow, CouldNotTell, FlowtapError, NeedsModel, StepFailed
from flowtap.flow.model import Act, Do, Locate
from flowtap.formatting import clipped
from flowtap.llm import BadReply, ImagesRefused, ModelClient, count_tokens
from flowtap.llm.replies import INTEGER, TEXT, Omissible, Schema, choice, record
from flowtap.planning.model_reply import SentScreen, actions_in, plan_schema
from flowtap.planning.plan import History, ListReader, Miss, PerformedAction, Plan
from flowtap.planning.snapshot import Snapshot
from flowtap.queries.page import Page, area_to_walk
from flowtap.screen.element_text import quoted
from flowtap.screen.rows import rows_of
from flowtap.settings import Settings
from flowtap.variables import Variables

T = TypeVar("T")
_SMALL_VIEW_TOKENS = 200
_LOCATION = record(
    why=TEXT,
    on=INTEGER,
    point=TEXT,
    depends=Omissible(choice("nothing", "data", "state")),
    status=choice("found", "absent", "need_all", "need_screenshot"),
)
_MOST_ROWS = 200
_LONGEST_TEXT = 160
_LONGEST_FOLDED = 36
_RECENT_SHARE = 0.7


class HasCondition(Exception):
    """The model says, before anything has been done, that the goal has a condition."""


class _ScreenPrompter:
    """Asks the planning model about a screen: the short view first, and the rest or a picture if needed."""

    def __init__(self, models: ModelClient, settings: Settings, step: Act | Do | Locate) -> None:
        self._models, self._settings, self._step = models, settings, step
        self._whole_for = ""  # a fingerprint
        self._wants_picture = bool(step.images)
        self._context_is_small = False

    def ask(
        self,
        name: str,
        schema: Schema,
        goal: str,
        snapshot: Snapshot,
        accept: Callable[[Any, SentScreen], T],
        values: Callable[[int], dict[str, Any]] = lambda history_tokens: {},
    ) -> T:
        shown = self._shown(goal, snapshot)
        budget = self._settings.limits.history_tokens // (4 if self._context_is_small else 1)
        size = shown.picture and shown.picture.size
        prompt = self._models.prompt(
            name, goal=goal, view=shown.view, picture=size, page=bool(snapshot.screen.url), **values(budget)
        )
        if shown.picture:
            prompt = prompt.with_images(shown.picture.data)
        prompt = prompt.with_references(self._step.images, self._step.at.file.parent)
        try:
            return self._models.ask("planning", prompt, schema, lambda reply: accept(reply, shown))
        except ContextOverflow:
            if self._context_is_small:
                raise
            self._context_is_small = True
        except ImagesRefused:
            if self._step.images or not shown.picture:
                raise
        return self.ask(name, schema, goal, snapshot, accept, values)

    def show_all(self, shown: SentScreen) -> bool:
        """Show the whole view from now on. Returns whether that is more than the model was just shown."""
        more = (
            not shown.view.complete
            and not self._context_is_small
            and self._whole_for != shown.snapshot.screen.fingerprint
        )
        self._whole_for = shown.snapshot.screen.fingerprint
        return more

    def show_picture(self, shown: SentScreen) -> bool:
        self._wants_picture = True
        return shown.picture is None and self._sees

    @property
    def _sees(self) -> bool:
        return self._step.send_screenshot and self._models.sees("planning")

    def _shown(self, goal: str, snapshot: Snapshot) -> SentScreen:
        screen, options = snapshot.screen, self._settings.ui_state
        if self._context_is_small:
            view = screen.view(goal, replace(options, token_budget=_SMALL_VIEW_TOKENS))
        else:
            view = screen.whole_view() if self._whole_for == screen.fingerprint else screen.view(goal, options)
        if not (self._sees and (self._wants_picture or screen.is_drawn)):
            return SentScreen(snapshot, view, None)
        from flowtap.screen.pixels import marked

        return SentScreen(snapshot, view, marked(snapshot.image, view.elements))


def cannot_see() -> CouldNotTell:
    return CouldNotTell(
        "this step depends on pixels that the model cannot be shown: use a model that takes images and allow "
        "screenshots, or install the `ocr` extra",
        blame="model",
    )


class _ModelPlanner:
    def __init__(self, step: Act | Do | Locate, models: ModelClient, settings: Settings, variables: Variables) -> None:
        self.uses_model = models.available("planning")
        self._models, self._variables, self._limit = models, variables, settings.limits.replans
        self._prompter = _ScreenPrompter(models, settings, step)
        self._context = variables.fill(step.context) or (settings.context if isinstance(step, Act) else "")
        self._questions = 0
        self._refusal: tuple[str, Miss] | None = None  # and the screen that it was given for

    def plan(self, goal: str, snapshot: Snapshot, history: History) -> Plan | Miss:
        try:
            self._models.require("planning")
        except NeedsModel as error:
            return Miss(error, patient=False)
        if self._refusal and self._refusal[0] == snapshot.screen.fingerprint:
            return self._refusal[1]
        answer = None
        while answer is None:
            answer = self._ask(goal, snapshot, history)
        self._refusal = (snapshot.screen.fingerprint, answer) if isinstance(answer, Miss) else None
        return answer

    def _ask(self, goal: str, snapshot: Snapshot, history: History) -> Plan | Miss | None:
        """Ask the model once. None means to ask again, with more of the screen."""
        raise NotImplementedError

    @cached_property
    def _today(self) -> str:
        return f"{self._variables.sources.now():%A %Y-%m-%d}"

    def _count_question(self) -> None:
        self._questions += 1
        if self._questions > self._limit + 1:
            message = f"not done after {self._limit + 1} plans, which is all that replanningCycleLimit allows"
            raise StepFailed(message, blame="flow")

    def _repair(self, history: History) -> dict[str, Any]:
        """What a prompt says of a recording that stopped fitting, until something has been done about that."""
        miss, since = history.miss, history.performed[history.missed_after :]
        if not (miss and miss.move) or any(map(_has_acted, since)):
            return {"lost": "", "expected": ""}
        if miss.was_made:
            return {"lost": "", "expected": miss.error.expected}
        return {"lost": action_text(self._variables.fill(miss.move.action)), "expected": ""}

    def _refuse(self, message: str, shown: SentScreen, history: History) -> Miss | None:
        """The miss for a model that gave up. A shortened view or an unseen surface proves nothing absent."""
        if self._prompter.show_all(shown):
            return None
        error: FlowtapError = StepFailed(message, seen=str(shown.snapshot.screen.place()), blame="changed")
        if shown.blind:
            error = cannot_see()
        elif not shown.view.complete:
            error = CouldNotTell("the screen does not fit the model's context", blame="model")
        elif history.miss:
            error.expected, error.candidates = history.miss.error.expected, history.miss.error.candidates
        return Miss(error, final=True)

    def _add_screenshot(self, shown: SentScreen) -> Miss | None:
        return None if self._prompter.show_picture(shown) else Miss(cannot_see(), patient=False, final=True)


class ModelPlanner(_ModelPlanner):
    def __init__(
        self,
        step: Act,
        models: ModelClient,
        settings: Settings,
        variables: Variables,
        read_list: ListReader | None = None,
        *,
        stops_at_condition: bool = False,
    ) -> None:
        """With `stops_at_condition`, planning may raise HasCondition."""
        super().__init__(step, models, settings, variables)
        self._read_list, self._stops_at_condition = read_list, stops_at_condition
        self._notes: dict[str, None] = {}

    def _ask(self, goal: str, snapshot: Snapshot, history: History) -> Plan | Miss | None:
        def values(budget: int) -> dict[str, Any]:
            done = history_lines(history.performed, budget) + ([history.remark] if history.remark else [])
            told = {"notes": list(self._notes), "history": done, "rows": _rows_read(history), "today": self._today}
            return {"context": self._context, **self._repair(history), **told}

        self._count_question()
        reply, actions, shown = self._prompter.ask(
            "plan", plan_schema(snapshot.screen), goal, snapshot, _accept_plan, values
        )
        if reply["depends"] == "condition" and self._stops_at_condition and not history.performed:
            raise HasCondition
        if note := reply["note"].strip():
            self._notes[note] = None
        history.depends |= {reply["depends"]} - {""}
        match reply["status"]:
            case "need_list":
                return self._add_list(shown, history, reply["why"])
            case "need_all":
                self._prompter.show_all(shown)
                return None
            case "need_screenshot":
                return self._add_screenshot(shown)
            case "impossible":
                return self._refuse(f"it cannot be done: {reply['why']}", shown, history)
            case "done" if not actions and not history.performed and self._prompter.show_all(shown):
                return None
            case "done" if not actions and not history.performed and shown.blind:
                return Miss(cannot_see(), final=True)
        return Plan("model", actions, reply["status"] == "done", thought=reply["why"], view=shown.view.text)

    def _add_list(self, shown: SentScreen, history: History, why: str) -> Plan | None:
        screen = shown.snapshot.screen
        self._prompter.show_all(shown)
        area = None if screen.url else area_to_walk(screen, None)
        history.remark = "no list goes on beyond what is shown"
        if area is None or self._read_list is None:
            return None
        listing = self._read_list(screen, area, lambda so_far: len(rows_of(so_far.elements)) > _MOST_ROWS)
        history.lists.append((len(history.performed), Page(screen, listing)))
        return Plan("model", thought=why, view=shown.view.text)  # the list may not be quite where it was


class ModelLocator(_ModelPlanner):
    def __init__(
        self, step: Do | Locate, action: Action, models: ModelClient, settings: Settings, variables: Variables
    ) -> None:
        super().__init__(step, models, settings, variables)
        self._action = variables.fill(action)
        self._found: dict[str, Any] = {}

    def _ask(self, goal: str, snapshot: Snapshot, history: History) -> Plan | Miss | None:
        if history.miss and history.miss.was_made:
            return replace(history.miss, final=True)  # finding the target again would not say which effect is right
        if history.performed:
            error = history.performed[-1].outcome.error
            return Miss(error, patient=False, final=True) if error else Plan("model", done=True)
        field, locator = next(
            (field, locator) for field, locator in locators_of(self._action).items() if field not in self._found
        )
        assert isinstance(locator, Described)
        self._count_question()
        values = {"context": self._context, **self._repair(history), "typing": isinstance(self._action, TypeText)}
        reply, found, shown = self._prompter.ask(
            "locate", _LOCATION, locator.text, snapshot, _accept_place, lambda _: {**values, "today": self._today}
        )
        history.depends |= {reply["depends"]} - {""}
        if reply["status"] == "need_all":
            self._prompter.show_all(shown)
            return None
        if reply["status"] == "need_screenshot":
            return self._add_screenshot(shown)
        if found is None:
            return self._refuse(f"{locator.text} is not on the screen: {reply['why']}", shown, history)
        self._found[field] = found
        if len(self._found) < len(locators_of(self._action)):
            return None
        action, self._found = with_locators(self._action, self._found), {}
        return Plan("model", (action,), thought=reply["why"], view=shown.view.text)


def _accept_plan(reply: Any, shown: SentScreen) -> tuple[Any, tuple[Action, ...], SentScreen]:
    _refuse_needless(reply["status"], shown)
    return reply, actions_in(reply, shown) if reply["status"] in ("continue", "done") else (), shown


def _accept_place(reply: Any, shown: SentScreen) -> tuple[Any, Any, SentScreen]:
    _refuse_needless(reply["status"], shown)
    if reply["status"] != "found":
        return reply, None, shown
    return reply, shown.aimed(int(reply["on"]), reply["point"]), shown


def _refuse_needless(status: str, shown: SentScreen) -> None:
    if (status == "need_all" and shown.view.complete) or (status == "need_screenshot" and shown.picture):
        raise BadReply("you have already been shown that; scroll to see more")


def _has_acted(past: PerformedAction) -> bool:
    return not (past.outcome.error or isinstance(past.action, Scroll | ScrollUntil | Wait))


def _rows_read(history: History) -> list[str]:
    """The rows of the list that was last read whole, while the step is still at work on it."""
    before, page = history.lists[-1] if history.lists else (0, None)
    if page is None or page.listing is None:
        return []
    rows = [" ".join(quoted(cell.text, 60) for cell in row.cells) for row in rows_of(page.listing.elements)]
    left_out = ["(it goes on, and the rest was not read)"] * (len(rows) > _MOST_ROWS)
    return [f"(as read after {before} actions)", *filter(None, rows[:_MOST_ROWS]), *left_out]


def history_lines(performed: Sequence[PerformedAction], budget: int) -> list[str]:
    """The history as lines. Recent actions stay whole, older ones share one line, and repeats collapse."""
    runs = [(told, len(list(same))) for told, same in groupby(map(_told, performed))]
    lines = [f"{did}{_times(count)} -> {outcome}" for (did, outcome), count in runs]
    recent = _tail_within(lines, budget * _RECENT_SHARE) or lines[-1:]
    older = [clipped(did, _LONGEST_FOLDED) + _times(count) for (did, _), count in runs[: len(runs) - len(recent)]]
    if not older:
        return recent
    named = _tail_within(older, budget * (1 - _RECENT_SHARE))
    unnamed = [f"{len(older) - len(named)} more"] if len(named) < len(older) else []
    return ["Earlier: " + "; ".join(unnamed + named), *recent]


def _told(past: PerformedAction) -> tuple[str, str]:
    action = past.action
    if isinstance(action, TypeText):
        action = msgspec.structs.replace(action, text=clipped(action.text, _LONGEST_TEXT))
    return action_text(action), clipped(" ".join(past.outcome.report.split()), _LONGEST_TEXT)


def _tail_within(lines: Sequence[str], budget: float) -> list[str]:
    tail: list[str] = []
    for line in reversed(lines):
        budget -= count_tokens(line) + 1
        if budget < 0:
            break
        tail.insert(0, line)
    return tail


def _times(count: int) -> str:
    return f" (x{count})" if count > 1 else ""
