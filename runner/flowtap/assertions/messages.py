"""What "no error" means without knowing the app's language: no message that the recorded run did not have."""

import re
from collections.abc import Sequence

from flowtap.assertions import types as t
from flowtap.assertions.evidence import Observation
from flowtap.assertions.reader import EvidenceReader, Unclear, Unmet, listed
from flowtap.screen.locators.selector import Match, Selector, pieces_of, select
from flowtap.text.values import folded, format_of, has_format, words

_LONGEST = 200
_SENTENCE = 3  # words. A banner may take taps, but a shorter label is a button's.
# These only ever speak against a screen. Their absence shows nothing.
_ERROR_WORDING = re.compile(
    r"\b(errors?|exception|fail(ed|ure)|went wrong|try again|retry|unable to|could ?n[o']t|can ?not|can't|invalid"
    r"|incorrect|declined|denied|unavailable|timed out|not found|no (internet|connection|network)|oops"
    r"|(has|keeps) stopp(ed|ing)|isn't responding)\b|错误|失败|异常|出错|重试|无法|超时|崩溃|不可用|开小差"
)


def error_wording(observed: Observation) -> list[Match]:
    wording = (match for element in (*observed.elements, *observed.messages) for match in pieces_of(element))
    return [match for match in wording if _ERROR_WORDING.search(folded(match.text))]


def known_messages(observed: Observation, data: Sequence[Selector]) -> t.NothingNew:
    """The assertion that allows what this screen says, and any wording in the places of its `data`."""
    texts = dict.fromkeys(_format(match) for match in _messages(observed, data))
    return t.NothingNew(tuple(texts), tuple(dict.fromkeys(data)), observed.has_dialog)


def nothing_new(assertion: t.NothingNew, reader: EvidenceReader) -> tuple[bool, str]:
    observed = reader.observed

    def unknown(matches: Sequence[Match]) -> list[Match]:
        return [m for m in matches if not any(has_format(_format(m), format_of(text)) for text in assertion.texts)]

    new = unknown(_messages(observed, assertion.data))
    reader.read += [match for match in new if _ERROR_WORDING.search(folded(match.text))]
    if reader.read:
        return False, listed(reader.read)
    if observed.blind:
        raise Unclear(observed.blind)
    if new := [match for match in new if not match.element.actionable or len(words(match.text)) >= _SENTENCE]:
        reader.read += new
        raise Unmet(f"{listed(new)}, which the recorded run did not show")
    if observed.has_dialog and not assertion.dialog:
        raise Unmet("a dialog, which the recorded run did not show")
    return True, "no new message"


def _messages(observed: Observation, data: Sequence[Selector]) -> list[Match]:
    """All wording that could tell of an error."""
    varying = {match.piece for place in data for match in select(place, observed.elements, observed.title)}
    found = (match for element in (*observed.elements, *observed.messages) for match in pieces_of(element))
    return [
        match
        for match in found
        if match.piece and words(format_of(match.text))
        if match.piece not in varying or match.node.purpose in ("alert", "status")
    ]


def _format(match: Match) -> str:
    return format_of(match.text)[:_LONGEST]
