"""Whether the screen that an assertion identifies is showing."""

from flowtap.assertions.reader import EvidenceReader
from flowtap.assertions.types import ScreenIs
from flowtap.screen.element_text import quoted
from flowtap.screen.locators.selector import Selector, describe_selector, select
from flowtap.screen.places import route_of


def is_showing(assertion: ScreenIs, reader: EvidenceReader) -> tuple[bool, str]:
    title = reader.observed.title
    missing = []
    for required in (
        *[Selector(label=assertion.title, title=True)] * (assertion.title is not None),
        *assertion.controls,
    ):
        found = select(required, reader.elements, title)
        reader.read += found
        missing += [] if found else [describe_selector(required)]
    if assertion.tab is not None:
        tabs = [m for m in select(Selector(label=assertion.tab), reader.elements) if "selected" in m.element.states]
        reader.read += tabs
        missing += [] if tabs else [f"{quoted(assertion.tab)} selected"]
    if share_of_signs(assertion, reader) <= 0.5:
        missing += [describe_selector(sign) for sign in assertion.signs if not select(sign, reader.elements, title)]
    here = f"the screen {quoted(title.label)}" if title else "a screen with no title"
    return (False, f"{here}, without {', '.join(missing)}") if missing else (True, here)


def share_of_signs(assertion: ScreenIs, reader: EvidenceReader) -> float:
    votes = [bool(select(sign, reader.elements, reader.observed.title)) for sign in assertion.signs]
    votes += [route_of(reader.observed.url) == assertion.route] * 2 if assertion.route else []
    return sum(votes) / len(votes) if votes else 1
