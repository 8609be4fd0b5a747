"""What "no error" means without knowing the app's language: no message that the recorded run did not have."""

from collections.abc import Sequence

from flowtap.assertions import types as t
from flowtap.assertions.evidence import Observation
from flowtap.assertions.reader import EvidenceReader, Unclear, Unmet, listed
from flowtap.screen.locators.selector import Match, Selector, is_item, pieces_of, select
from flowtap.screen.tree import Element
from flowtap.text.values import folded, format_of, has_format, reads_as_error, tidy, words

_LONGEST = 200
_SENTENCE = 3  # words. A banner may take taps, but a shorter label is a button's.


def error_wording(observed: Observation) -> list[Match]:
    wording = (match for element in (*observed.elements, *observed.messages) for match in pieces_of(element))
    return [match for match in wording if reads_as_error(match.text)]


def new_errors(observed: Observation) -> list[Match]:
    """Wording of errors that the last action brought. On another screen, or in a row, only an alert is no data."""
    before, typed = observed.before, [folded(text) for text in observed.setting.typed if reads_as_error(text)]
    if before is None:
        return []
    old = {_format(match) for element in before.elements for match in pieces_of(element)}
    stayed = observed.screen.is_at(before.place())

    def is_message(match: Match) -> bool:
        element = match.element
        if element in observed.messages or match.node.purpose in ("alert", "status"):
            return True
        return stayed and element.role == "text" and not is_item(element, observed.elements)

    found = (match for match in error_wording(observed) if _format(match) not in old and is_message(match))
    return [match for match in found if not any(text in folded(match.text) for text in typed)]


def is_about_passing_state(assertion: t.Assertion, evidence: Sequence[Element]) -> bool:
    """Whether a claim is about what shows only while the app works: a toast, a spinner, "Saving…", a locked button."""
    is_toast = all(element.row is None for element in evidence)
    return any(tidy(element.label).endswith("...") for element in evidence) or any(
        isinstance(clause, t.SpinnerShowing)
        or (isinstance(clause, t.Became) and isinstance(clause.of, t.Present) and is_toast)
        or (isinstance(clause, t.HasState) and clause.state == "disabled")
        for clause in t.clauses(assertion)
    )


def known_messages(observed: Observation, data: Sequence[Selector]) -> t.NothingNew:
    """The assertion that allows what this screen says, and any wording in the places of its `data`."""
    texts = dict.fromkeys(_format(match) for match in _messages(observed, data))
    return t.NothingNew(tuple(texts), tuple(dict.fromkeys(data)), observed.has_dialog)


def nothing_new(assertion: t.NothingNew, reader: EvidenceReader) -> tuple[bool, str]:
    observed = reader.observed

    def unknown(matches: Sequence[Match]) -> list[Match]:
        return [m for m in matches if not any(has_format(_format(m), format_of(text)) for text in assertion.texts)]

    new = unknown(_messages(observed, assertion.data))
    reader.read += [match for match in new if reads_as_error(match.text)]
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
        if match.piece not in varying
        or match.node.purpose in ("alert", "status")
        or (reads_as_error(match.text) and not is_item(match.element, observed.elements))
    ]


def _format(match: Match) -> str:
    return format_of(match.text)[:_LONGEST]
