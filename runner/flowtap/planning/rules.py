"""The planner that needs no model."""

import re
from dataclasses import dataclass

from flowtap.actions import Action, Described, Tap
from flowtap.screen import Screen
from flowtap.screen.checks import Present, Selector, Test
from flowtap.variables import Variables


@dataclass(frozen=True)
class RuleTest:
    test: Test

    def decides(self, screen: Screen, variables: Variables) -> bool:
        return True


@dataclass(frozen=True)
class RuleBranch:
    when: RuleTest | None
    then: str


def actions_for(sentence: str) -> tuple[Action, ...] | None:
    match = re.fullmatch(r'tap ("[^"]+")', sentence)
    return (Tap(Described(match[1])),) if match else None


def test_for(claim: str) -> RuleTest | None:
    match = re.fullmatch(r'"([^"]+)" is visible', claim)
    return RuleTest(Present(Selector(text=match[1]))) if match else None


def branches_for(sentence: str) -> tuple[RuleBranch, ...] | None:
    match = re.fullmatch(r'if ("[^"]+" is visible), (tap "[^"]+")', sentence)
    return (RuleBranch(test_for(match[1]), match[2]),) if match else None
