"""Sentences that say what is on the screen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from flowtap.phrases.descriptions import Description, describe
from flowtap.phrases.grammar import mentions, readings, says, series
from flowtap.phrases.quoting import Sentence, read


@dataclass(frozen=True)
class Statement:
    verb: str  # present, open, title, state, empty, contains, reads, equals
    subject: Description
    wording: str = ""  # of the subject, with quotations still set aside
    text: str = ""  # a value's template, or a state
    negated: bool = False


@dataclass(frozen=True)
class Joined:
    parts: tuple["Claim", ...]
    any: bool  # "or", not "and"


Claim = Statement | Joined


def claim_in(template: str) -> Claim | None:
    """None unless every word is accounted for."""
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
            if claim := presence_of(sentence, slots["subject"], negated=verb == "absent"):
                return claim
        elif text and not (says("verbatim", text) or (verb == "reads" and says("one_word", text))):
            continue
        elif subject := Description() if verb == "title" else _subject(sentence, slots["subject"]):
            value = slots.get("state") or sentence.literal(text)
            negated = verb == "not_state"
            verb = "state" if negated else verb
            return Statement(verb, subject, slots.get("subject", ""), value, negated)
    return None


def presence_of(sentence: Sentence, subjects: str, *, negated: bool) -> Claim | None:
    def statement(wording: str) -> Statement | None:
        subject = _subject(sentence, wording)
        if subject is None or not (subject.quoted or subject.kind or subject.id or says("proper_name", wording)):
            return None  # "the products are shown" is about products, not about a heading that says so
        return Statement("present", subject, wording, negated=negated)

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
