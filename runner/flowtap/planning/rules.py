"""The planner that needs no model: for actions that a flow spells out, or whose whole sentence rules parse."""

from collections.abc import Sequence
from functools import lru_cache
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from flowtap import actions
from flowtap.actions import (
    Action,
    Described,
    Direction,
    Exact,
    ScrollUntil,
    Toggle,
    TypeText,
    action_text,
    locators_of,
    with_locators,
)
from flowtap.assertions.from_rules import RuleAssertion, translated
from flowtap.errors import NeedsModel, StepFailed
from flowtap.planning.exact import why_not_found
from flowtap.planning.plan import History, Miss, PerformedAction, Plan
from flowtap.planning.snapshot import Snapshot
from flowtap.planning.typos import why_not_named
from flowtap.results import PlannerName
from flowtap.screen import Screen
from flowtap.screen.locators.binding import says
from flowtap.screen.locators.by_text import adjustable, named, part_named
from flowtap.screen.locators.target import Target
from flowtap.screen.tree import Element
from flowtap.text.phrases import quoted_label
from flowtap.text.phrases.claims import branches_in
from flowtap.text.phrases.commands import ParsedCommand, commands_in
from flowtap.variables import Variables


class RuleBranch(Struct, frozen=True):
    when: RuleAssertion | None  # None is "otherwise"
    then: str  # a sentence that stands on its own; empty to do nothing


@lru_cache(256)
def actions_for(sentence: str) -> tuple[Action, ...] | None:
    """The actions that a sentence spells out, with their targets still in words. None if it is not parsed."""
    commands = commands_in(sentence)
    if commands is None or any(command.verb == "type" and command.text is None for command in commands):
        return None
    return tuple(map(_action, commands))


def branches_for(sentence: str) -> tuple[RuleBranch, ...] | None:
    """A conditional sentence's branches, of which the first that holds is taken. None if it is not parsed."""
    found = []
    for branch in branches_in(sentence) or ():
        when = translated(branch.when) if branch.when else None
        if branch.when and when is None:
            return None
        found.append(RuleBranch(when.negated() if when and branch.negated else when, branch.then))
    return tuple(found) or None


def _action(command: ParsedCommand) -> Action:
    target = Described(command.target) if command.target else None
    text, direction = command.text or "", cast(Direction, command.direction)
    match command.verb:
        case "tap" if target:
            return actions.Tap(target)
        case "double_tap" if target:
            return actions.DoubleTap(target)
        case "right_click" if target:
            return actions.RightClick(target)
        case "hover" if target:
            return actions.Hover(target)
        case "long_press" if target:
            return actions.LongPress(target)
        case "toggle" if target:
            return Toggle(target, command.on)
        case "set" if target:
            return actions.SetValue(target, text)
        case "type":
            return TypeText(text, target)
        case "clear":
            return TypeText("", target, "clear")
        case "key":
            return actions.PressKey(text)
        case "hide_keyboard":
            return actions.HideKeyboard()
        case "scroll":
            return actions.Scroll(
                direction, target, command.amount, "dp" if command.unit == "dp" else "px", command.to_end
            )
        case "scroll_until":
            return ScrollUntil(direction, Described(text), target)
        case "swipe":
            return actions.Swipe(direction, target)
        case "launch":
            return actions.Launch(text)
        case "wait":
            return actions.Wait(command.amount or 0)
        case "state":
            name, _, value = text.partition(" ")
            return actions.SetDevice(((name, value),))
        case "background":
            return actions.Background(command.amount)
        case "foreground":
            return actions.Foreground()
    raise AssertionError(f"the wording tables have a verb with no action: {command.verb}")


def _has_control(goal: str, snapshot: Snapshot) -> bool:
    """Whether a control says what the step does, as "Go offline" may in a driver's app."""
    labels = (element.label for element in snapshot.screen.elements if element.actionable)
    return any(says(goal, label) and actions_for(label) for label in labels if label)


class RulePlanner:
    uses_model = False

    def __init__(
        self, name: PlannerName, spelled: Sequence[Action], variables: Variables, *, last_resort: bool
    ) -> None:
        """The actions are templates, and their targets are in words."""
        self._name, self._actions, self._variables, self._last_resort = name, spelled, variables, last_resort

    def plan(self, goal: str, snapshot: Snapshot, history: History) -> Plan | Miss | None:
        performed = history.performed
        if [type(past.action) for past in performed] != [type(action) for action in self._actions[: len(performed)]]:
            return None
        if history.miss and history.miss.was_made:
            return None  # the words do not say which effect is right
        if history.miss and history.missed_after >= len(self._actions):
            return None  # the recording had more to do than the words spell out, so they do not say that it is done
        if performed and performed[-1].plan.planner == self._name and (miss := self._trouble(performed[-1])):
            return miss
        if len(performed) == len(self._actions):
            return Plan(self._name, done=True)
        action = self._actions[len(performed)]
        if isinstance(action, actions.DeviceAction) and self._name == "rules" and _has_control(goal, snapshot):
            return Miss(NeedsModel(f"{goal} may mean the device, or the control of that name here"), patient=False)
        return self._resolved(action, snapshot)

    def _resolved(self, template: Action, snapshot: Snapshot) -> Plan | Miss:
        found: dict[str, object] = {"shows": template.shows} if isinstance(template, ScrollUntil) else {}
        for field, locator in locators_of(template).items():
            if isinstance(locator, Exact):
                if snapshot.find(exact := self._variables.fill(locator)) is None:
                    return Miss(why_not_found(exact, snapshot.screen), final=True)
                continue
            assert isinstance(locator, Described)
            element = self._named(template, locator, snapshot.screen)
            if element is None:
                error = why_not_named(locator.text, snapshot.screen, self._variables.fill)
                # Words that rules cannot place will not become clearer; a quoted label may still be on its way.
                patient = self._last_resort or quoted_label(locator.text) is not None
                return Miss(error, patient=patient, maybe_hidden=self._out_of_sight(template, locator, snapshot.screen))
            found[field] = snapshot.locator_for(element, part_named(element, locator.text, fill=self._variables.fill))
        return Plan(self._name, (with_locators(self._variables.fill(template), found),))

    def _named(self, template: Action, words: Described, screen: Screen) -> Element | None:
        if isinstance(template, actions.SetValue):
            return adjustable(screen, words.text, fill=self._variables.fill)
        return named(screen, words.text, editable=isinstance(template, TypeText), fill=self._variables.fill)

    def _out_of_sight(self, template: Action, words: Described, screen: Screen) -> Target | None:
        """The target, if the tree has it under the keyboard or past the edge of a web view."""
        whole = screen.unobstructed()
        element = self._named(template, words, whole)
        return replace(whole.describe(element), neighbours=(), area="") if element else None

    def _trouble(self, past: PerformedAction) -> Miss | None:
        action, error = past.action, past.outcome.error
        if isinstance(action, Toggle) and past.outcome.no_effect:
            return Miss(StepFailed(f"{action_text(action)}: it did not change"), patient=False, final=True)
        if error is None:
            return None
        if isinstance(action, ScrollUntil) and isinstance(action.shows, Described):
            if quoted_label(action.shows.text) is None:
                return Miss(NeedsModel(f"by its words alone, {error}"), patient=False)
            return Miss(error, patient=False, final=True)
        return Miss(error, patient=False, final=self._name == "flow" or self._last_resort)
