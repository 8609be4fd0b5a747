"""Which nodes can be seen, and where a tap reaches them."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from flowtap.screen.geometry import area, around, centre, holds, intersection, largest_part
from flowtap.screen.tree import Bounds, Node, Point

_PANEL = 0.25  # of the window: a touchable area this large, with content, hides what is under it
_SCRIM = 0.8
_SLIVER = 0.1  # of a node: with less of it showing, it cannot be read or hit
_BANDS = 64
_CONTROLS_PER_BAND = 32  # more than real screens stack; the cap keeps the work linear
_MOST_COVERS = 16
_BODY = 0.5  # of a page: its scrolling area is at least this large
_MOST_COMPARED = 200  # nodes of each page


@dataclass(slots=True, eq=False)
class Shown:
    """A node that is on the display."""

    node: Node
    parent: "Shown | None"
    box: Bounds  # the part inside its window
    children: list["Shown"] = field(default_factory=list)
    descendants: int = 0
    words: int = 0  # nodes with wording, itself and all below
    controls: int = 0  # nodes below it that take touches
    point: Point | None = None  # None when it is wholly covered


def takes_touches(node: Node) -> bool:
    return node.clickable or node.long_clickable or node.editable


def expose(window: Node, obstacles: Sequence[Bounds]) -> tuple[list[Shown], bool]:
    """The window's nodes in document order, and whether a drawer or a sheet has taken the window over."""
    nodes = _on_display(window)
    for shown in reversed(nodes):
        node = shown.node
        shown.words += bool(node.text or node.description)
        if shown.parent:
            shown.parent.descendants += shown.descendants + 1
            shown.parent.words += shown.words
            shown.parent.controls += shown.controls + takes_touches(node)
    return nodes, _aim(nodes[0], obstacles)


def _on_display(window: Node) -> list[Shown]:
    nodes = []
    pending: list[tuple[Node, Shown | None]] = [(window, None)]
    while pending:
        node, parent = pending.pop()
        box = intersection(node.bounds, window.bounds)
        # Children are judged on their own: a wrapper with no area can hold real content.
        if node.visible and area(box):
            shown = Shown(node, parent, box)
            nodes.append(shown)
            if parent:
                parent.children.append(shown)
            parent = shown
        pending.extend((child, parent) for child in reversed(node.children))
    return nodes


def _aim(root: Shown, obstacles: Sequence[Bounds]) -> bool:
    """Gives each node its point, from the topmost down, so that all that could hide a node is known by then."""
    drawn = _drawing_order(root)
    covers = [(len(drawn), box) for box in obstacles]  # each with its turn in the drawing order
    controls = _ControlsAbove(root.box)
    has_words_above = is_dimmed = taken_over = False
    for turn, shown in reversed(list(enumerate(drawn))):
        node, share = shown.node, area(shown.box) / area(root.box)
        visible = largest_part(shown.box, (box for later, box in covers if later > turn + shown.descendants))
        if visible is None or area(visible) < _SLIVER * area(shown.box):
            taken_over = taken_over or (is_dimmed and bool(node.text or node.description))
            continue
        shown.point = centre(visible)
        if takes_touches(node):
            shown.point = controls.clear_point(visible)
            controls.add(shown.box)
        is_scrim = node.clickable and share >= _SCRIM and has_words_above and not _is_filled(shown)
        is_panel = node.clickable and share >= _PANEL and shown.words > 1
        has_words_above = has_words_above or shown.words > 0
        is_dimmed = is_dimmed or is_scrim
        if shown.parent and _is_open_drawer(shown):
            cover, taken_over = shown.parent.box, True
        elif shown.words and (node.widget == "dialog" or node.purpose == "alert_panel"):
            cover, taken_over = shown.box, True
        elif is_scrim or is_panel:
            cover = shown.box
        elif share >= _SCRIM and (page := _page_over_another(drawn, turn)):
            cover = page
        else:
            continue
        if len(covers) < _MOST_COVERS:
            covers.append((turn, cover))
    return taken_over


def _page_over_another(drawn: Sequence[Shown], turn: int) -> Bounds | None:
    """What a page covers of the one it is laid over. No app prints words on words, so where they clash it is opaque."""
    page = drawn[turn]
    if not page.parent:
        return None
    # Only a stated order will do: a guess that is the wrong way round would hide the page that shows.
    below = [s for s in page.parent.children[:_MOST_COMPARED] if 0 < s.node.drawing_order < page.node.drawing_order]
    if not any(sibling.words for sibling in below):
        return None
    parts = [part for part in drawn[turn : turn + min(page.descendants + 1, _MOST_COMPARED)] if part.point]
    bodies = [p.box for p in parts if _scrolls(p.node) and area(p.box) >= _BODY * area(page.box)]
    words = [part.box for part in parts if part.node.text]
    under = drawn[max(0, turn - min(_MOST_COMPARED, sum(s.descendants + 1 for s in below))) : turn]
    clashes = sum(any(_clash(other.box, box) for box in words) for other in under if bodies and other.node.text)
    return around([*bodies, *words, *(p.box for p in parts if takes_touches(p.node))]) if clashes > 1 else None


def _scrolls(node: Node) -> bool:
    return node.scrollable or node.widget == "scroll_view"


def _clash(a: Bounds, b: Bounds) -> bool:
    return 3 * area(intersection(a, b)) > min(area(a), area(b))


def _drawing_order(root: Shown) -> list[Shown]:
    drawn, pending = [], [root]
    while pending:
        shown = pending.pop()
        drawn.append(shown)
        pending.extend(reversed(_bottom_to_top(shown)))
    return drawn


def _bottom_to_top(parent: Shown) -> list[Shown]:
    if parent.node.widget == "drawer_layout":  # drawers lie on the content, whatever order the dump gives
        return sorted(parent.children, key=lambda child: (-area(child.box), child.node.drawing_order))
    return sorted(parent.children, key=lambda child: child.node.drawing_order)


def _is_open_drawer(shown: Shown) -> bool:
    layout = shown.parent
    if not (layout and layout.node.widget == "drawer_layout" and len(layout.children) > 1 and shown.words):
        return False
    at_an_edge = (shown.box[0] == layout.box[0]) != (shown.box[2] == layout.box[2])
    return at_an_edge and area(shown.box) >= _PANEL * area(layout.box)


def _is_filled(shown: Shown) -> bool:
    """A page has content all over it. A scrim has none, or one smaller panel."""
    while len(shown.children) == 1 and shown.children[0].box == shown.box and not shown.children[0].node.clickable:
        shown = shown.children[0]
    return len(shown.children) > 1 or any(area(child.box) >= _SCRIM * area(shown.box) for child in shown.children)


class _ControlsAbove:
    """The controls met so far, filed by horizontal band."""

    def __init__(self, window: Bounds) -> None:
        self._top = window[1]
        self._band_height = (window[3] - window[1]) // _BANDS + 1
        self._bands: list[deque[Bounds]] = [deque(maxlen=_CONTROLS_PER_BAND) for _ in range(_BANDS)]

    def add(self, box: Bounds) -> None:
        for band in self._across(box):
            band.append(box)

    def clear_point(self, box: Bounds) -> Point:
        """The centre, unless another control would take that tap."""
        point = centre(box)
        if not any(holds(other, point) for other in self._bands[(point[1] - self._top) // self._band_height]):
            return point
        others = dict.fromkeys(other for band in self._across(box) for other in band)
        return centre(largest_part(box, others) or box)

    def _across(self, box: Bounds) -> list[deque[Bounds]]:
        return self._bands[(box[1] - self._top) // self._band_height : (box[3] - self._top) // self._band_height + 1]
