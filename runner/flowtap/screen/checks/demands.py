"""Wording in a claim that only some kinds of test can answer for, whatever a model says that its test covers."""

import re
from collections.abc import Callable, Iterator, Sequence

from flowtap.screen.checks import claims
from flowtap.screen.checks import vocabulary as v
from flowtap.screen.checks.wording import contains, folded, is_denied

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

_Kind = Callable[[v.Test], bool]


def _is(*kinds: type) -> _Kind:
    return lambda test: isinstance(test, kinds)


def _reads_every_row(test: v.Test) -> bool:
    columns = isinstance(test, v.Compare) and any(getattr(s, "take", "one") != "one" for s in (test.left, test.right))
    return columns or getattr(test, "each", False) or isinstance(test, v.Count | v.Order | v.Absent | v.State)


_DEMANDS: tuple[tuple[str, _Kind, str], ...] = (
    (_SORTING, _is(v.Order), "an order test"),
    (_COMPARING, _is(v.Compare, v.Count, v.Changed, v.Order), "a comparison"),
    (_EVERY, _reads_every_row, "a value test of `all` rows"),
    (_STATE, _is(v.State, v.Value, v.Not), "a state test"),
    (_ABSENCE, _is(v.Absent, v.Not, v.Count, v.State, v.Changed, v.Became), "a test that it is not there"),
)


def unmet(claim: str, test: v.Test, wording: Sequence[str], *, follows_action: bool) -> Iterator[str]:
    """`wording` is what the test looks for and rests on."""
    parts = v.parts(test)
    for pattern, kind, needed in _DEMANDS:
        if (said := _said(pattern, claim, wording)) and not any(map(kind, parts)):
            yield f'"{said}" in the claim needs {needed}'
    if follows_action and (said := unproven_change(claim, test, wording)):
        yield f'"{said}" claims a change, but the test held before the last action too: test what that changed'
    if any(map(_is(v.AnyOf), parts)) and not _CHOICE.search(folded(claims.unquoted(claim))):
        yield "the claim offers no alternatives, so every clause must hold"


def unproven_change(claim: str, test: v.Test, wording: Sequence[str]) -> str | None:
    """The words that claim a change, unless the test looks at the screen before."""
    return None if any(map(_is(v.Became, v.Changed), v.parts(test))) else _said(_CHANGE, claim, wording)


def _said(pattern: str, claim: str, wording: Sequence[str]) -> str | None:
    text = folded(claims.unquoted(claim))
    for match in re.finditer(pattern, text):
        is_on_screen = any(contains(each, match[match.lastindex or 0]) for each in wording)
        if not (is_on_screen or is_denied(text, match.start())):
            return match[0].strip()
    return None
