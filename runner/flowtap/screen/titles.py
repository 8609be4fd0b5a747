"""The heading that names a screen or a dialog."""

from collections.abc import Sequence

from flowtap.screen.rows import holds_items
from flowtap.screen.tree import Bounds, Element
from flowtap.screen.wording import is_name

_HEADER = 0.2  # of the frame's height
_LONGEST_TITLE = 60


def in_header(element: Element, frame: Bounds) -> bool:
    return element.bounds[1] - frame[1] < _HEADER * (frame[3] - frame[1])


def title_of(elements: Sequence[Element], frame: Bounds, is_dialog: bool) -> Element | None:
    headings = [
        element
        for element in elements
        if element.role == "text"
        and (is_dialog or (in_header(element, frame) and len(element.label) <= _LONGEST_TITLE))
        and not (element.container and holds_items(element.container))
        and is_name(element.label)
    ]
    if not headings:
        return None
    # A banner may sit above the title, and a section's heading, also called a title, below it.
    first = min(headings, key=lambda e: (bool(e.container and e.container.scrollable), e.bounds[1]))
    reach = first.bounds[3] + first.bounds[3] - first.bounds[1]
    near = [e for e in headings if e.container is first.container and e.bounds[1] < reach]
    is_banner = any(word in first.id.lower() for word in ("banner", "status", "message"))
    named = [e for e in near if "title" in e.id.lower() and "subtitle" not in e.id.lower()]
    return named[0] if named and (is_banner or named[0].bounds[1] < first.bounds[3]) else first
