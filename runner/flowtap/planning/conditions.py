"""Conditional sentences as branches whose conditions are tested afresh on every run."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, cast

from flowtap.assertions.evidence import Observation
from flowtap.assertions.from_rules import assertion_for
from flowtap.assertions.secrets import evaluate_template
from flowtap.assertions.types import Compare, Numbers, Operator
from flowtap.llm import BadReply, ModelClient
from flowtap.llm.replies import BOOLEAN, INTEGER, TEXT, Omissible, listing, record
from flowtap.planning.rules import branches_for
from flowtap.recording.format import Branch
from flowtap.screen import Screen
from flowtap.screen.locators.selector import Selector
from flowtap.text.phrases import looks_conditional
from flowtap.text.values import folded
from flowtap.variables import Variables, template_of

_BRANCHES = record(branches=listing(record(when=TEXT, then=TEXT, again=BOOLEAN)), holds=INTEGER, first=Omissible(TEXT))
_COMPARISON = re.compile(r'"([^"]{1,200})" ([<>]=?) (-?\d+(?:\.\d+)?|\$\{[^{}]+\})')
NOTHING = Branch()


def taken(branches: Sequence[Branch], screen: Screen, variables: Variables) -> Branch | None:
    """The first branch whose condition holds, or `NOTHING`. None when that cannot be told."""
    for branch in branches:
        truth = evaluate_template(branch.when, Observation(screen), variables).truth if branch.when else True
        if truth is not False:
            return branch if truth else None
    return NOTHING


def rule_branches(sentence: str, screen: Screen, variables: Variables) -> tuple[tuple[Branch, ...], bool] | None:
    """The branches up to the first that rules cannot decide on this screen, and whether those are all."""
    parsed = branches_for(sentence)
    if parsed is None:
        return None
    branches: list[Branch] = []
    for branch in parsed:
        if branch.when and not branch.when.decides(screen, variables):
            return tuple(branches), False
        branches.append(Branch(branch.when.assertion if branch.when else None, branch.then))
    return tuple(branches), True


def model_branches(
    goal: str,
    context: str,
    screen: Screen,
    models: ModelClient,
    values: Mapping[str, str],
    variables: Variables,
    done: str = "",
) -> tuple[Branch, ...] | str | None:
    """Have a model restate the sentence in wording that rules parse. None if that would not be exact.

    A sentence in their place has to be carried out first, and is then given as `done`.
    """
    view = screen.whole_view()
    known = folded(f"{goal}\n{context}\n{view.text}")

    def branch(when: str, then: str, again: bool) -> Branch | None:
        then = template_of(then.strip(), values)
        if when.strip() == "otherwise":
            return Branch(None, then, again)
        if compared := _COMPARISON.fullmatch(template_of(when.strip(), values)):
            test = Compare(Numbers((Selector(beside=compared[1]),)), cast(Operator, compared[2]), compared[3])
            # A program repeats until a number is reached, with no limit of plans.
            return None if again else Branch(test, then)
        rule = assertion_for(template_of(when, values))
        if rule is None or not rule.decides(screen, variables):
            raise BadReply(f"{when!r} is not in one of the given forms")
        # A guessed label would never show, and its branch would be skipped for ever.
        guessed = any(folded(label) not in known for label in re.findall(r'"([^"]+)"', when))
        return None if guessed else Branch(rule.assertion, then, again)

    def accept(reply: Any) -> tuple[Branch, ...] | str | None:
        if (first := reply["first"].strip()) and not done:
            return None if looks_conditional(first) else template_of(first, values)
        stated = [branch(each["when"], each["then"], each["again"]) for each in reply["branches"]]
        branches = tuple(each for each in stated if each is not None)
        if not branches or len(branches) < len(stated):
            return None
        if not 0 <= reply["holds"] <= len(branches):
            raise BadReply("holds is the number of a branch, or 0")
        believed = branches[int(reply["holds"]) - 1] if reply["holds"] else NOTHING
        found = taken(branches, screen, variables)
        return branches if found and found.then == believed.then else None

    prompt = models.prompt("branches", goal=goal, context=context, view=view, done=done)
    return models.ask("planning", prompt, _BRANCHES, accept)
