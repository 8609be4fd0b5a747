"""The planner for actions that are already spelled out, by the flow itself or by rules that read its sentence."""

from collections.abc import Sequence

from flowtap.actions import Action, Described, ScrollUntil, Toggle, TypeText, aimed, aims
from flowtap.errors import NeedsModel, StepFailed
from flowtap.phrases import quoted_label
from flowtap.planning.plan import Deed, History, Miss, Plan
from flowtap.planning.sight import Sight
from flowtap.results import Planner
from flowtap.screen.locating import named
from flowtap.variables import Variables
from flowtap.wording import say


class Spelled:
    costly = False

    def __init__(self, name: Planner, actions: Sequence[Action], variables: Variables, *, last_resort: bool) -> None:
        """The actions are templates, and their targets are in words."""
        self._name, self._actions, self._variables, self._last_resort = name, actions, variables, last_resort

    def plan(self, goal: str, sight: Sight, history: History) -> Plan | Miss | None:
        deeds = history.deeds
        if [type(deed.action) for deed in deeds] != [type(action) for action in self._actions[: len(deeds)]]:
            return None
        if history.miss and history.missed_after >= len(self._actions):
            return None  # the recording had more to do than the words spell out, so they do not say that it is done
        if deeds and deeds[-1].plan.planner == self._name and (miss := self._trouble(deeds[-1])):
            return miss
        if len(deeds) == len(self._actions):
            return Plan(self._name, done=True)
        return self._resolved(self._actions[len(deeds)], sight)

    def _resolved(self, template: Action, sight: Sight) -> Plan | Miss:
        found: dict[str, object] = {"shows": template.shows} if isinstance(template, ScrollUntil) else {}
        for field, aim in aims(template).items():
            assert isinstance(aim, Described)
            element = named(sight.screen, aim.text, editable=isinstance(template, TypeText), fill=self._variables.fill)
            if element is None:
                error = NeedsModel(f"no single element on this screen is plainly {self._variables.fill(aim.text)}")
                # Words that rules cannot place will not become clearer; a quoted label may still be on its way.
                return Miss(error, patient=self._last_resort or quoted_label(aim.text) is not None)
            found[field] = sight.aim_at(element)
        return Plan(self._name, (aimed(self._variables.fill(template), found),))

    def _trouble(self, deed: Deed) -> Miss | None:
        action, error = deed.action, deed.outcome.error
        if isinstance(action, Toggle) and deed.outcome.futile:
            return Miss(StepFailed(f"{say(action)}: it did not change"), patient=False, final=True)
        if error is None:
            return None
        if isinstance(action, ScrollUntil) and isinstance(action.shows, Described):
            if quoted_label(action.shows.text) is None:
                return Miss(NeedsModel(f"by its words alone, {error}"), patient=False)
            return Miss(error, patient=False, final=True)
        return Miss(error, patient=False, final=self._name == "flow" or self._last_resort)
