"""Whether the screen that an assertion identifies is showing."""

import base64
import re
import zlib
from collections.abc import Sequence

from flowtap.assertions.evidence import Observation
from flowtap.assertions.reader import EvidenceReader
from flowtap.assertions.types import ScreenIs
from flowtap.screen import Screen
from flowtap.screen.element_text import quoted
from flowtap.screen.locators.selector import Selector, describe_selector, select
from flowtap.screen.places import route_of
from flowtap.screen.tree import Element
from flowtap.text.similarity import Likeness, likeness
from flowtap.text.values import folded, format_of

_LONGEST_LABEL = 200
# Shares of ids in common. Two screens of one build share those of their frame, and so lie in between.
_SAME_LAYOUT = 0.6
_REBUILT = 0.3
_HALF = 0.5
_NEARLY_ALL = 0.85
_ENOUGH_LABELS = 4  # to outvote a title


def layout_of(screen: Screen) -> str:
    """A digest of the ids in the app's windows, with two characters for each."""
    ids = {node.id for window in screen.windows if window.package == screen.package for node in window.walk()}
    digests = {base64.urlsafe_b64encode(zlib.crc32(id.encode(errors="replace")).to_bytes(4))[:2] for id in ids if id}
    return b"".join(sorted(digests)).decode()


def is_showing(assertion: ScreenIs, reader: EvidenceReader) -> tuple[bool, str]:
    title, missing = reader.observed.title, []
    named = [] if assertion.title is None else [Selector(label=assertion.title, title=True)]
    for required in (*named, *assertion.controls):
        found = select(required, reader.elements, title)
        reader.read += found
        missing += [] if found else [describe_selector(required)]
    missing += ["a dialog"] if assertion.dialog and not reader.observed.has_dialog else []
    has_signs = bool(assertion.heading or assertion.labels or assertion.layout)
    if assertion.tab is not None:
        tabs = select(Selector(label=assertion.tab), reader.elements)
        reader.read += (selected := [match for match in tabs if "selected" in match.element.states])
        missing += [] if selected or (has_signs and not tabs) else [f"{quoted(assertion.tab)} selected"]
    if has_signs and not _has_enough_signs(assertion, reader.observed):
        gone = [text for text in (assertion.heading, *assertion.labels) if text and not _shows(text, reader.elements)]
        missing += map(quoted, gone) if gone else ["its title and layout"]
    here = f"the screen {quoted(title.label)}" if title else "a screen with no title"
    return (False, f"{here}, without {', '.join(missing)}") if missing else (True, here)


def resembles(assertion: ScreenIs, observed: Observation) -> bool:
    """Whether the screen may be the recorded one after a redesign."""
    has_labels = any(_shows(label, observed.elements) for label in assertion.labels)
    return has_labels or bool(_has_title(assertion, observed)) or assertion.route == route_of(observed.url)


def _has_enough_signs(assertion: ScreenIs, observed: Observation) -> bool:
    """Whether enough signs still show. A release keeps most labels, whereas another screen keeps only the ids."""
    has_title = _has_title(assertion, observed)
    recorded, now = (set(re.findall("..", each)) for each in (assertion.layout, layout_of(observed.screen)))
    layout = len(recorded & now) / len(recorded | now) if recorded else 1
    found = [_shows(label, observed.elements) for label in assertion.labels]
    labels = sum(found) / len(found) if found else layout
    if assertion.route not in (None, route_of(observed.url)):
        return bool(has_title) and labels >= _NEARLY_ALL
    if has_title:
        return labels >= (_NEARLY_ALL if _REBUILT <= layout < _SAME_LAYOUT else _HALF)
    if layout < _REBUILT:
        return labels >= _NEARLY_ALL and len(found) >= _ENOUGH_LABELS
    return has_title is None and layout >= _SAME_LAYOUT and labels >= _HALF


def _has_title(assertion: ScreenIs, observed: Observation) -> bool | None:
    title = assertion.title or assertion.heading
    return None if title is None else observed.title is not None and _shows(title, [observed.title])


def _shows(label: str, elements: Sequence[Element]) -> bool:
    texts = [piece.text for element in elements for piece in element.texts if len(piece.text) <= _LONGEST_LABEL]
    wanted, texts = folded(label), [*texts, *(format_of(text) for text in texts if "#" in label)]
    return wanted in map(folded, texts) or any(likeness(label, text) >= Likeness.EQUIVALENT for text in texts)
