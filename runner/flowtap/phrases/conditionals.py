"""Sentences that say what to do depending on what is on the screen."""

from dataclasses import dataclass

from flowtap.phrases.claims import Claim, Statement, claim_of, presence_of
from flowtap.phrases.commands import commands_of
from flowtap.phrases.grammar import cuts, mentions, readings, replaced, says, series, starts_with, without
from flowtap.phrases.quoting import Sentence, read


@dataclass(frozen=True)
class Branch:
    when: Claim | None  # None is "otherwise"
    then: str  # a sentence that stands on its own; empty to do nothing
    negated: bool = False  # "unless"


def looks_conditional(template: str) -> bool:
    """Errs towards yes, since a conditional that is recorded as a plain action would replay without its test."""
    sentence = read(template)
    text = sentence.text if sentence else template
    # Scrolling until something shows is an action of its own.
    return mentions("condition", text) or (mentions("repetition", text) and not mentions("scrolling", text))


def looks_repeated(template: str) -> bool:
    """It goes on until something holds, however many times that takes."""
    sentence = read(template)
    return mentions("repetition", sentence.text if sentence else template)


def branches_in(template: str) -> list[Branch] | None:
    """The branches in order, of which the first that holds is taken. None unless every condition is understood."""
    sentence = read(template)
    if sentence is None or not mentions("condition", sentence.text):
        return None
    text = without("lead_in", sentence.text)
    found = series("branch_break", text, lambda part: _branch(sentence, part))
    if not found or found[0][0].when is None or any(branch.when is None for branch, _ in found[:-1]):
        return None
    # "If A, tap X. If B, tap Y" may ask for both, so it is no chain.
    if any(branch.when and branch.then and not chained for branch, chained in found[1:]):
        return None
    return [branch for branch, _ in found]


def _branch(sentence: Sentence, part: str) -> tuple[Branch, bool] | None:
    """A branch, and whether it is introduced as an alternative to those before it."""
    for meaning, slots in readings("branch", part):
        if meaning == "otherwise":
            then = _consequence(sentence, slots["then"], None)
            return None if then is None else (Branch(None, then), True)
        if "then" in slots and len(commands_of(sentence, slots["then"]) or ()) != 1:
            continue  # a condition after several actions may govern the last or all of them
        if meaning == "if_there":
            claim = _target_is_there(sentence, slots["then"])
            options = [(claim, slots["then"])]
        elif "both" in slots:
            both = slots["both"]
            options = [(claim_of(sentence, both[:start]), both[end:]) for start, end in cuts("consequence", both)[:8]]
        else:
            options = [(claim_of(sentence, slots["when"]), slots["then"])]
        for claim, action in options:
            if claim and (then := _consequence(sentence, action, claim)) is not None:
                return Branch(claim, then, negated=meaning == "unless"), starts_with("otherwise", part)
    return None


def _target_is_there(sentence: Sentence, action: str) -> Claim | None:
    target = next((slots["target"] for _, slots in readings("touch", action)), None)
    return presence_of(sentence, target, negated=False) if target else None


def _consequence(sentence: Sentence, action: str, claim: Claim | None) -> str | None:
    action = without("lead_in", action.strip())
    if says("move_on", action):
        return "" if claim is None or (isinstance(claim, Statement) and claim.negated) else None
    if says("bare_verb", action):
        action += " it"
    if mentions("pronoun", action):
        if not isinstance(claim, Statement) or not claim.wording or mentions("next", action):
            return None
        action = replaced("pronoun", action, claim.wording)
    if mentions("condition", action) or mentions("sentence_break", action):
        return None  # how far the condition reaches would be a guess
    commands = commands_of(sentence, action)
    if commands is None and (mentions("clause_break", action) or not starts_with("verb", action)):
        return None
    return "" if commands == [] else sentence.restore(action)
