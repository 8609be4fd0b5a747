"""Parsing claims about the screen, and conditional sentences built from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from msgspec import Struct

from flowtap.text.phrases.commands import commands_of
from flowtap.text.phrases.descriptions import Description, describe
from flowtap.text.phrases.grammar import (
    Sentence,
    cuts,
    mentions,
    read,
    readings,
    replaced,
    says,
    series,
    starts_with,
    without,
)


@dataclass(frozen=True)
class Statement:
    verb: str  # present, open, title, url_has, url_is, state, empty, contains, reads, equals
    subject: Description
    wording: str = ""  # of the subject, with quotations still set aside
    text: str = ""  # a value's template, or a state
    negated: bool = False
    in_view: bool = False  # it speaks of what can be seen now, and not of the whole page


class Joined(Struct, frozen=True):
    parts: tuple["Claim", ...]
    any: bool  # "or", not "and"


Claim = Statement | Joined


def claim_in(template: str) -> Claim | None:
    """Parse a claim. Returns None unless every word is accounted for."""
    sentence = read(template)
    if sentence is None:
        return None
    text = next((slots["rest"] for _, slots in readings("preamble", sentence.text)), sentence.text)
    return claim_of(sentence, text)


def claim_of(sentence: Sentence, part: str) -> Claim | None:
    # Clauses that mix "and" with "or" fit neither series, which is right: their grouping is a guess.
    for conjunction in ("and", "or"):
        if clauses := series(conjunction, part, lambda clause: _clause(sentence, clause)):
            return _joined(clauses, any=conjunction == "or")
    return None


def _joined(parts: Sequence[Claim], *, any: bool) -> Claim:
    return parts[0] if len(parts) == 1 else Joined(tuple(parts), any)


def _clause(sentence: Sentence, clause: str) -> Claim | None:
    for verb, slots in readings("claim", clause):
        text = slots.get("text", "")
        if verb in ("present", "absent"):
            if claim := presence_of(
                sentence, slots["subject"], negated=verb == "absent", in_view=mentions("in_view", clause)
            ):
                return claim
        elif text and not (says("verbatim", text) or (verb == "reads" and says("one_word", text))):
            continue
        elif (
            subject := Description() if verb in ("title", "url_has", "url_is") else _subject(sentence, slots["subject"])
        ):
            value = slots.get("state") or sentence.literal(text)
            negated = verb == "not_state"
            verb = "state" if negated else verb
            return Statement(verb, subject, slots.get("subject", ""), value, negated)
    return None


def presence_of(sentence: Sentence, subjects: str, *, negated: bool, in_view: bool = False) -> Claim | None:
    def statement(wording: str) -> Statement | None:
        subject = _subject(sentence, wording)
        if subject is None or not (subject.quoted or subject.kind or subject.id or says("proper_name", wording)):
            return None  # "the products are shown" is about products, not about a heading that says so
        return Statement("present", subject, wording, negated=negated, in_view=in_view)

    for conjunction in ("and", "or"):
        if listed := series(conjunction, subjects, statement):
            # In `the "A" and "B" buttons`, both are buttons.
            kind = listed[0].subject.kind or listed[-1].subject.kind
            listed = [replace(each, subject=replace(each.subject, kind=each.subject.kind or kind)) for each in listed]
            # "There is no A or B" denies both.
            return _joined(listed, any=conjunction == "or" and not negated)
    return None


def _subject(sentence: Sentence, wording: str) -> Description | None:
    subject = describe(sentence, wording)
    if subject is None or subject.is_placed or (not subject.quoted and mentions("qualifier", subject.name)):
        return None
    return subject


class ParsedBranch(Struct, frozen=True):
    when: Claim | None  # None is "otherwise"
    then: str  # a sentence that stands on its own; empty to do nothing
    negated: bool = False  # "unless"


def looks_conditional(template: str) -> bool:
    """Whether a sentence may have a condition. It errs towards yes, or a replay might skip the condition."""
    sentence = read(template)
    text = sentence.text if sentence else template
    # Scrolling until something shows is an action of its own.
    return mentions("condition", text) or (mentions("repetition", text) and not mentions("scrolling", text))


def has_condition(template: str) -> bool:
    """Whether a sentence may do one thing or another, as one that only repeats does not."""
    sentence = read(template)
    return mentions("condition", sentence.text if sentence else template)


def looks_repeated(template: str) -> bool:
    """Whether a sentence asks to go on until something holds."""
    sentence = read(template)
    return mentions("repetition", sentence.text if sentence else template)


def branches_in(template: str) -> list[ParsedBranch] | None:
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


def _branch(sentence: Sentence, part: str) -> tuple[ParsedBranch, bool] | None:
    """A branch, and whether it is introduced as an alternative to those before it."""
    for meaning, slots in readings("branch", part):
        if meaning == "otherwise":
            then = _consequence(sentence, slots["then"], None)
            return None if then is None else (ParsedBranch(None, then), True)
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
                return ParsedBranch(claim, then, negated=meaning == "unless"), starts_with("otherwise", part)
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
