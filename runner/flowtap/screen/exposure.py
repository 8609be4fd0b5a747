"""Which nodes can be seen, and where a tap reaches them."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from flowtap.screen.geometry import area, centre, holds, intersection, largest_part
from flowtap.screen.tree import Bounds, Node, Point

_PANEL = 0.25  # of the window: a touchable area this large, with content, hides what is under it
_SCRIM = 0.8
_BANDS = 64
_CONTROLS_PER_BAND = 32  # more than real screens stack; the cap keeps the work linear
_MOST_COVERS = 16


@dataclass(slots=True, eq=False)
class Shown:
    """A node that is on the display."""

    node: Node
    parent: "Shown | None"
    box: Bounds  # the part inside its window
    children: list["Shown"] = field(default_factory=list)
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
    covers = list(obstacles)
    controls = _ControlsAbove(root.box)
    whole = area(root.box)
    taken_over = False
    words_above = 0
    pending = [(root, False)]
    while pending:
        shown, children_done = pending.pop()
        if shown.children and not children_done:
            pending.append((shown, True))
            pending.extend((child, False) for child in _bottom_to_top(shown))
            continue
        node, share = shown.node, area(shown.box) / whole
        visible = largest_part(shown.box, covers)
        if visible is None:
            continue
        shown.point = controls.clear_point(visible) if takes_touches(node) else centre(visible)
        words_above += bool(node.text or node.description)
        if takes_touches(node):
            controls.add(shown.box)
        if len(covers) >= _MOST_COVERS:
            continue
        if shown.parent and _is_open_drawer(shown):
            covers.append(shown.parent.box)
            taken_over = True
        elif node.clickable and share >= _SCRIM and not shown.children and words_above > 1:
            covers.append(shown.box)
            taken_over = taken_over or _has_words_below(shown)
        elif share >= _PANEL and shown.words > 1 and (node.clickable or node.kind.endswith("Dialog")):
            covers.append(shown.box)
            taken_over = taken_over or node.kind.endswith("Dialog") or (share >= _SCRIM and _dims(shown))
    return taken_over


def _bottom_to_top(parent: Shown) -> Iterable[Shown]:
    if parent.node.kind.endswith("DrawerLayout"):  # drawers lie on the content, whatever order the dump gives
        return sorted(parent.children, key=lambda child: -area(child.box))
    return sorted(parent.children, key=lambda child: child.node.drawing_order)


def _is_open_drawer(shown: Shown) -> bool:
    layout = shown.parent
    if not (layout and layout.node.kind.endswith("DrawerLayout") and len(layout.children) > 1 and shown.words):
        return False
    at_an_edge = (shown.box[0] == layout.box[0]) != (shown.box[2] == layout.box[2])
    return at_an_edge and area(shown.box) >= _PANEL * area(layout.box)


def _has_words_below(shown: Shown) -> bool:
    """A scrim dims something, unlike a background that merely takes touches."""
    siblings = list(_bottom_to_top(shown.parent)) if shown.parent else [shown]
    return any(sibling.words for sibling in siblings[: siblings.index(shown)]) or shown.node.id == "touch_outside"


def _dims(shown: Shown) -> bool:
    return (
        len(shown.children) == 1 and area(shown.children[0].box) < _SCRIM * area(shown.box) and _has_words_below(shown)
    )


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
