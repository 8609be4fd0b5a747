"""Pop-up handlers: conditional steps that are tested on every reading of the screen, and never recorded."""

from collections.abc import Callable, Sequence

from flowtap.engine.context import StepContext
from flowtap.engine.loop import run_planners
from flowtap.errors import CouldNotTell
from flowtap.flow.model import Handler
from flowtap.planning.conditions import taken
from flowtap.planning.rules import RulePlanner, actions_for, branches_for
from flowtap.recording.format import Branch
from flowtap.screen import Screen
from flowtap.variables import Variables

_MOST_FIRINGS = 3  # of one handler in one step


def handler_problem(handler: Handler) -> str | None:
    """Why a handler cannot be used, if so. It runs between any two readings, so rules must parse it."""
    branches = branches_for(handler.sentence)
    if branches is None or any(branch.then and actions_for(branch.then) is None for branch in branches):
        return """a handler must be plain enough for rules, as in: if "Not now" is visible, tap it"""
    if any(branch.when is None and branch.then for branch in branches):
        return 'a handler cannot have an "otherwise" that acts, since it would act on every screen'
    return None


class Handlers:
    def __init__(self, handlers: Sequence[Handler], variables: Variables, context: Callable[[], StepContext]) -> None:
        """`context` gives a context with an observer of its own, on which no handler fires."""
        self._variables, self._context = variables, context
        self._branches = {handler: _branches(handler) for handler in handlers}
        self._idle_on = ""
        self.fired: list[str] = []  # in the present step

    def intercept(self, screen: Screen) -> bool:
        if not self._branches or screen.fingerprint == self._idle_on:
            return False
        handler = next((handler for handler in self._branches if self._due(handler, screen)), None)
        if handler is None:
            self._idle_on = screen.fingerprint
            return False
        context = self._context()
        if sentence := self._due(handler, context.observer.look()):
            self._fire(handler, sentence, context)
        return True

    def _due(self, handler: Handler, screen: Screen) -> str:
        branch = taken(self._branches[handler], screen, self._variables)
        return branch.then if branch else ""

    def _fire(self, handler: Handler, sentence: str, context: StepContext) -> None:
        name = f'the handler "{handler.name}" ({handler.at})'
        if self.fired.count(handler.name) >= _MOST_FIRINGS:
            raise CouldNotTell(f"{name} has fired {_MOST_FIRINGS} times in this step, and its condition still holds")
        self.fired.append(handler.name)
        spelled = actions_for(self._variables.concealed(sentence))
        try:
            run_planners(
                sentence,
                [RulePlanner("rules", spelled or (), self._variables, last_resort=True)],
                context,
            )
        except CouldNotTell as error:
            error.args = (f"{name}: {error}",)
            raise


def _branches(handler: Handler) -> list[Branch]:
    return [Branch(each.when.assertion, each.then) for each in branches_for(handler.sentence) or () if each.when]
