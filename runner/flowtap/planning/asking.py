"""The planners that ask a model: for a whole goal, or only for where a spelled-out action's target is."""

from typing import Any

from flowtap.actions import Action, Described, TypeText, aimed, aims
from flowtap.errors import CouldNotTell, FlowtapError, NeedsModel, StepFailed
from flowtap.flow.model import Act, Do, Locate
from flowtap.llm import BadReply, ModelSession
from flowtap.llm.schemas import INTEGER, TEXT, choice, record
from flowtap.planning.history import history_lines
from flowtap.planning.plan import History, Miss, Plan
from flowtap.planning.replies import PLAN, actions_in
from flowtap.planning.showing import Showing, Shown, cannot_see
from flowtap.planning.sight import Sight
from flowtap.settings import Settings
from flowtap.variables import Variables
from flowtap.wording import say

_LOCATION = record(thought=TEXT, on=INTEGER, point=TEXT, status=choice("found", "absent", "need_screenshot"))


class _Asking:
    def __init__(self, step: Act | Do | Locate, models: ModelSession, settings: Settings, variables: Variables) -> None:
        self.costly = models.available("planning")
        self._models, self._variables, self._limit = models, variables, settings.limits.replans
        self._showing = Showing(models, settings, step)
        self._context = variables.fill(step.context) or (settings.context if isinstance(step, Act) else "")
        self._questions = 0
        self._refusal: tuple[str, Miss] | None = None  # and the screen that it was given for

    def plan(self, goal: str, sight: Sight, history: History) -> Plan | Miss:
        try:
            self._models.require("planning")
        except NeedsModel as error:
            return Miss(error, patient=False)
        if self._refusal and self._refusal[0] == sight.screen.fingerprint:
            return self._refusal[1]
        answer = None
        while answer is None:
            answer = self._ask(goal, sight, history)
        self._refusal = (sight.screen.fingerprint, answer) if isinstance(answer, Miss) else None
        return answer

    def _ask(self, goal: str, sight: Sight, history: History) -> Plan | Miss | None:
        """None asks again, with more of the screen."""
        raise NotImplementedError

    def _count_question(self) -> None:
        self._questions += 1
        if self._questions > self._limit + 1:
            message = f"not done after {self._limit + 1} plans, which is all that replanningCycleLimit allows"
            raise StepFailed(message, blame="flow")

    def _lost(self, history: History) -> str:
        move = history.miss and history.miss.move
        return say(self._variables.fill(move.action)) if move else ""

    def _refuse(self, message: str, shown: Shown, history: History) -> Miss | None:
        """Nothing is taken to be absent from a shortened view, or from a surface that nobody has looked at."""
        if self._showing.show_all(shown):
            return None
        error: FlowtapError = StepFailed(message, seen=str(shown.sight.screen.place()), blame="changed")
        if shown.blind:
            error = cannot_see()
        elif not shown.view.complete:
            error = CouldNotTell("the screen does not fit the model's context", blame="model")
        elif history.miss:
            error.expected, error.candidates = history.miss.error.expected, history.miss.error.candidates
        return Miss(error, final=True)

    def _look_closer(self, shown: Shown) -> Miss | None:
        return None if self._showing.show_picture(shown) else Miss(cannot_see(), patient=False, final=True)


class ModelPlanner(_Asking):
    def __init__(self, step: Act, models: ModelSession, settings: Settings, variables: Variables) -> None:
        super().__init__(step, models, settings, variables)
        self._notes: dict[str, None] = {}

    def _ask(self, goal: str, sight: Sight, history: History) -> Plan | Miss | None:
        def values(budget: int) -> dict[str, Any]:
            done = history_lines(history.deeds, budget) + ([history.remark] if history.remark else [])
            return {"context": self._context, "lost": self._lost(history), "notes": list(self._notes), "history": done}

        self._count_question()
        reply, actions, shown = self._showing.ask("plan", PLAN, goal, sight, _accept_plan, values)
        if note := reply["note"].strip():
            self._notes[note] = None
        match reply["status"]:
            case "need_all":
                self._showing.show_all(shown)
                return None
            case "need_screenshot":
                return self._look_closer(shown)
            case "impossible":
                return self._refuse(f"it cannot be done: {reply['thought']}", shown, history)
            case "done" if not actions and not history.deeds and self._showing.show_all(shown):
                return None
            case "done" if not actions and not history.deeds and shown.blind:
                return Miss(cannot_see(), final=True)
        return Plan("model", actions, reply["status"] == "done", thought=reply["thought"], view=shown.view.text)


class ModelLocator(_Asking):
    def __init__(
        self, step: Do | Locate, action: Action, models: ModelSession, settings: Settings, variables: Variables
    ) -> None:
        super().__init__(step, models, settings, variables)
        self._action = variables.fill(action)
        self._found: dict[str, Any] = {}

    def _ask(self, goal: str, sight: Sight, history: History) -> Plan | Miss | None:
        if history.deeds:
            error = history.deeds[-1].outcome.error
            return Miss(error, patient=False, final=True) if error else Plan("model", done=True)
        field, aim = next((field, aim) for field, aim in aims(self._action).items() if field not in self._found)
        assert isinstance(aim, Described)
        self._count_question()
        values = {"context": self._context, "lost": self._lost(history), "typing": isinstance(self._action, TypeText)}
        reply, found, shown = self._showing.ask("locate", _LOCATION, aim.text, sight, _accept_place, lambda _: values)
        if reply["status"] == "need_screenshot":
            return self._look_closer(shown)
        if found is None:
            return self._refuse(f"{aim.text} is not on the screen: {reply['thought']}", shown, history)
        self._found[field] = found
        if len(self._found) < len(aims(self._action)):
            return None
        action, self._found = aimed(self._action, self._found), {}
        return Plan("model", (action,), thought=reply["thought"], view=shown.view.text)


def _accept_plan(reply: Any, shown: Shown) -> tuple[Any, tuple[Action, ...], Shown]:
    _refuse_needless(reply["status"], shown)
    return reply, actions_in(reply, shown) if reply["status"] in ("continue", "done") else (), shown


def _accept_place(reply: Any, shown: Shown) -> tuple[Any, Any, Shown]:
    _refuse_needless(reply["status"], shown)
    if reply["status"] != "found":
        return reply, None, shown
    return reply, shown.aim(int(reply["on"])) if reply["on"] else shown.aim_at_point(reply["point"]), shown


def _refuse_needless(status: str, shown: Shown) -> None:
    if (status == "need_all" and shown.view.complete) or (status == "need_screenshot" and shown.picture):
        raise BadReply("you have already been shown that; scroll to see more")
