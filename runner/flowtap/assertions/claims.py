"""What a claim's words allow in its assertion, and what they require of it. Claims are templates here."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

from flowtap.assertions import types as t
from flowtap.text.values import contains, folded, is_denied, numbers_in, words
from flowtap.text.words import IDEOGRAPHS

_PLACEHOLDER = re.compile(r"(?<!\$)\$\{[^{}]*\}")
_QUOTED = re.compile(
    r""""([^"]+)"|“([^”]+)”|「([^」]+)」|『([^』]+)』|‘([^’]+)’|(?<![A-Za-z0-9])'(.+?)'(?![A-Za-z0-9])"""
)
_COUNTING = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty"
)
_NUMBER_WORDS = {
    **{word: number for number, word in enumerate(_COUNTING.split())},
    **{word: number for number, word in enumerate("零一二三四五六七八九十")},
    **{"both": 2, "twice": 2, "两": 2, "once": 1, "single": 1},
    **dict.fromkeys(("no", "none", "nothing", "empty", "free", *"没无空"), 0),
}
_ORDINALS = {
    1: r"\b(first|1st|topmost)\b|第[一1]|首[个条项位]|最[上前]",
    2: r"\b(second|2nd)\b|第[二2]",
    3: r"\b(third|3rd)\b|第[三3]",
    4: r"\b(fourth|4th)\b|第[四4]",
    5: r"\b(fifth|5th)\b|第[五5]",
    -1: r"\blast\b|最[后下]",
}
_ANY_ORDINAL = re.compile(r"\d+(st|nd|rd|th)\b|第\d+")
# Words that only hold a sentence together.
_GLUE_WORDS = "a an the and or but also then that both either with while is are be it its there of on in to should"
_GLUE = {*_GLUE_WORDS.split(), *"且并和或者及以而同时的了"}
# Each pattern's last group is its telling word, which may instead be wording on the screen.
_CHANGE = (
    r"\b(?:went|gone|goes) (up|down)\b|\b((?:in|de)creased|(?:in|de)cremented|changed|updated|refreshed|grew|rose)\b"
    r"|\b(?:was|were|been|got) (added|removed|deleted|saved|created)\b|(增加|减少|变[为成化]|更新|刷新)了|已(更新|刷新)"
)
_SORTING = r"\b(sorted|ascending|descending|alphabetical(?:ly)?)\b|([升降]序)"
_COMPARING = (
    r"\b(?:less|more|fewer|greater|higher|lower|cheaper) (than)\b(?! 0| zero)|\bat (most|least(?! 1\b| one))\b"
    r"|\b(plus|sum) |\b(adds?) up\b|([大小高低少多]于|超过|之和)"
)
_EVERY = r"\b(every|each)\b|(每一?[个条项行])"
_STATE = r"\b(?:is|are) (?:turned |switched )?(on|off|(?:un)?checked|(?:un)?ticked|disabled)(?=$|[,.;]| and | but )"
_ABSENCE = r"\bno (longer)\b|\b(?:is|are) (gone)\b|\b(disappeared)\b|\b(?:no|without) (errors?)\b|(消失|不再|不存在)"
_CHOICE = re.compile(
    r"\b(n?or|either|any|one of|if|unless|otherwise|when|may|might)\b|[/或若]|任[一意]|之一|如果|否则|可能"
)

_Kind = Callable[[t.Assertion], bool]


def quotations(claim: str) -> list[str]:
    return [match[match.lastindex or 0] for match in _QUOTED.finditer(claim)]


def unquoted(claim: str) -> str:
    return _QUOTED.sub(" ", _PLACEHOLDER.sub(" ", claim))


def spells_out(claim: str, text: str) -> bool:
    return contains(_PLACEHOLDER.sub(" ", claim), text)


def variables_in(text: str) -> list[str]:
    return _PLACEHOLDER.findall(text)


def numbers_outside_variables(text: str) -> set[Decimal]:
    return set(numbers_in(_PLACEHOLDER.sub(" ", text)))


def numbers_allowed(claim: str) -> set[Decimal]:
    spelled = {Decimal(_NUMBER_WORDS[word]) for word in words(claim) if word in _NUMBER_WORDS}
    return numbers_outside_variables(claim) | spelled


def places_named(claim: str) -> list[int]:
    """The list positions that a claim names: 1 for "the first", -1 for "the last"."""
    return [place for place, pattern in _ORDINALS.items() if re.search(pattern, folded(claim))]


def mentions(claim: str, label: str) -> bool:
    """Whether the claim has the label, or a telling word of it."""
    return contains(claim, label) or bool(_terms(claim) & _terms(label))


def names_exactly(claim: str, text: str) -> bool:
    """Whether the claim gives this as wording, by quotes, a variable or a capital, and does not just describe it."""
    in_quotes = any(folded(text) == folded(quotation) for quotation in quotations(claim))
    return in_quotes or bool(variables_in(text)) or (text[:1].isupper() and text in claim.strip()[1:])


def is_ideographic(text: str) -> bool:
    return re.fullmatch(f"[{IDEOGRAPHS}]+", text) is not None


def words_left_out(claim: str, covered: Sequence[str]) -> list[str]:
    said = {word for text in covered for word in words(text)} | _GLUE
    return [word for word in dict.fromkeys(words(claim)) if word not in said]


def literals_left_out(claim: str, constants: Sequence[str]) -> list[str]:
    """The claim's quotations, variables and numbers that are in none of an assertion's constants."""
    missing = [name for name in variables_in(claim) if not any(name in constant for constant in constants)]
    said = {word for constant in constants for word in words(constant)}
    missing += [f'"{quotation}"' for quotation in quotations(claim) if not said.issuperset(words(quotation))]
    used = {number for constant in constants for number in numbers_outside_variables(constant)}
    wanted = numbers_outside_variables(re.sub(r"\b[A-Za-z]+\d\w*", " ", _ANY_ORDINAL.sub(" ", claim), flags=re.ASCII))
    return missing + [str(number) for number in sorted(wanted - used)]


def _terms(text: str) -> set[str]:
    """Words without a plural ending; for scripts without spaces, pairs of characters."""
    found = [word for word in words(_PLACEHOLDER.sub(" ", text)) if word not in _GLUE and not word.isdigit()]
    pairs = {a + b for a, b in pairwise(found) if len(a) == len(b) == 1}
    return pairs | {word.removesuffix("s") for word in found if len(word) > 1}


def _is(*kinds: type) -> _Kind:
    return lambda assertion: isinstance(assertion, kinds)


def _reads_every_row(assertion: t.Assertion) -> bool:
    columns = isinstance(assertion, t.Compare) and any(
        getattr(s, "take", "one") != "one" for s in (assertion.left, assertion.right)
    )
    return (
        columns or getattr(assertion, "each", False) or isinstance(assertion, t.Count | t.Order | t.Absent | t.HasState)
    )


_DEMANDS: tuple[tuple[str, _Kind, str], ...] = (
    (_SORTING, _is(t.Order), "an order test"),
    (_COMPARING, _is(t.Compare, t.Count, t.Changed, t.Order), "a comparison"),
    (_EVERY, _reads_every_row, "a value test of `all` rows"),
    (_STATE, _is(t.HasState, t.Value, t.Not), "a state test"),
    (_ABSENCE, _is(t.Absent, t.Not, t.Count, t.HasState, t.Changed, t.Became), "a test that it is not there"),
)


def unmet(claim: str, assertion: t.Assertion, wording: Sequence[str], *, follows_action: bool) -> Iterator[str]:
    """What the claim requires and the assertion lacks. `wording` is what the assertion looks for and rests on."""
    parts = t.parts(assertion)
    for pattern, kind, needed in _DEMANDS:
        if (said := _said(pattern, claim, wording)) and not any(map(kind, parts)):
            yield f'"{said}" in the claim needs {needed}'
    if follows_action and (said := unproven_change(claim, assertion, wording)):
        yield f'"{said}" claims a change, but the test held before the last action too: test what that changed'
    if any(map(_is(t.AnyOf), parts)) and not _CHOICE.search(folded(unquoted(claim))):
        yield "the claim offers no alternatives, so every clause must hold"


def unproven_change(claim: str, assertion: t.Assertion, wording: Sequence[str]) -> str | None:
    """The words that claim a change, unless the assertion looks at the screen before."""
    return None if any(map(_is(t.Became, t.Changed), t.parts(assertion))) else _said(_CHANGE, claim, wording)


def _said(pattern: str, claim: str, wording: Sequence[str]) -> str | None:
    text = folded(unquoted(claim))
    for match in re.finditer(pattern, text):
        is_on_screen = any(contains(each, match[match.lastindex or 0]) for each in wording)
        if not (is_on_screen or is_denied(text, match.start())):
            return match[0].strip()
    return None
