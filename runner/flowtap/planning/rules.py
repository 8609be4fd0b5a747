"""The planner that needs no model. It answers only when it understood the whole sentence, and None otherwise."""

from dataclasses import dataclass
from typing import cast

from flowtap.actions import (
    Action,
    Described,
    Direction,
    DoubleTap,
    HideKeyboard,
    Launch,
    LongPress,
    PressKey,
    Scroll,
    ScrollUntil,
    Swipe,
    Tap,
    Toggle,
    TypeText,
    Wait,
)
from flowtap.phrases.claims import claim_in
from flowtap.phrases.commands import Command, commands_in
from flowtap.phrases.conditionals import branches_in
from flowtap.planning.rule_tests import RuleTest, translated

__all__ = ["RuleBranch", "RuleTest", "actions_for", "branches_for", "test_for"]


@dataclass(frozen=True)
class RuleBranch:
    when: RuleTest | None  # None is "otherwise"
    then: str  # a sentence that stands on its own; empty to do nothing


def actions_for(sentence: str) -> tuple[Action, ...] | None:
    """Targets stay in words, to be resolved one at a time on the screen as it then is."""
    commands = commands_in(sentence)
    if commands is None or any(command.verb == "type" and command.text is None for command in commands):
        return None
    return tuple(map(_action, commands))


def test_for(claim: str) -> RuleTest | None:
    parsed = claim_in(claim)
    return translated(parsed) if parsed else None


def branches_for(sentence: str) -> tuple[RuleBranch, ...] | None:
    """The first branch whose condition holds is taken. If none does, there is nothing to do."""
    found = []
    for branch in branches_in(sentence) or ():
        when = translated(branch.when) if branch.when else None
        if branch.when and when is None:
            return None
        found.append(RuleBranch(when.negated() if when and branch.negated else when, branch.then))
    return tuple(found) or None


def _action(command: Command) -> Action:
    target = Described(command.target) if command.target else None
    text, direction = command.text or "", cast(Direction, command.direction)
    match command.verb:
        case "tap" if target:
            return Tap(target)
        case "double_tap" if target:
            return DoubleTap(target)
        case "long_press" if target:
            return LongPress(target)
        case "toggle" if target:
            return Toggle(target, command.on)
        case "type":
            return TypeText(text, target)
        case "clear":
            return TypeText("", target, "clear")
        case "key":
            return PressKey(text)
        case "hide_keyboard":
            return HideKeyboard()
        case "scroll":
            return Scroll(direction, target, command.amount, "dp" if command.unit == "dp" else "px", command.to_end)
        case "scroll_until":
            return ScrollUntil(direction, Described(text), target)
        case "swipe":
            return Swipe(direction, target)
        case "launch":
            return Launch(text)
        case "wait":
            return Wait(command.amount or 0)
    raise AssertionError(f"the wording tables have a verb with no action: {command.verb}")
