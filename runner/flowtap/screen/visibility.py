"""Which windows and nodes a person can see, and where a tap reaches them."""

from collections import deque
from collections.abc import Sequence

from msgspec import Struct

from flowtap.screen.geometry import area, around, centre, holds, intersection, largest_part, overlaps
from flowtap.screen.tree import Bounds, Node, Point

_BAR_THICKNESS = 0.15  # of the bar's length
_FULL_SCREEN = 0.8  # of the display's area
_PANEL = 0.25  # of the window: a touchable area this large, with content, hides what is under it
_SCRIM = 0.8
_SLIVER = 0.1  # of a node: with less of it showing, it cannot be read or hit
_BANDS = 64
_CONTROLS_PER_BAND = 32  # more than real screens stack; the cap keeps the work linear
_MOST_COVERS = 16
_BODY = 0.5  # of a page: its scrolling area is at least this large
_MOST_COMPARED = 200  # nodes of each page


class WindowStack(Struct, frozen=True):
    display: Bounds
    usable: tuple[Node, ...]  # the app's window or its dialog, then the pop-ups that float over it
    bars: tuple[Bounds, ...]
    keyboard: Bounds | None
    is_dialog: bool


def mark_window(window: Node, *, is_system: bool, is_keyboard: bool) -> None:
    """For parsers: mark a window as a bar or a keyboard, given whose it is. Those apps have other windows too."""
    left, top, right, bottom = window.bounds
    thickness, length = sorted((right - left, bottom - top))
    if is_system and thickness < _BAR_THICKNESS * length and 0 in (left, top):
        window.purpose = "system_bar"
    elif is_keyboard and top > 0:
        window.purpose = "keyboard"


def stack_of(windows: Sequence[Node], size: tuple[int, int] = (0, 0)) -> WindowStack:
    shown = [window for window in windows if window.visible and area(window.bounds)]
    display = around([(0, 0, *size), *(window.bounds for window in shown)])
    apps, bars, keyboard = [], [], None
    for window in shown:
        if window.purpose == "system_bar":
            bars.append(window.bounds)
        elif len(shown) > 1 and (keys := _keyboard_area(window)):
            keyboard = keys
        else:
            apps.append(window)
    apps.sort(key=lambda window: -area(window.bounds))
    base = 0
    for index in range(1, len(apps)):
        if _blocks_input(apps[index], apps[base], display):
            base = index
    is_dialog = bool(apps) and (_floats(apps[base].bounds, display) or apps[base].widget == "dialog")
    return WindowStack(display, tuple(apps[base:]), tuple(bars), keyboard, is_dialog)


def _keyboard_area(window: Node) -> Bounds | None:
    return next((node.bounds for node in window.walk() if node.purpose == "keyboard" and area(node.bounds)), None)


def _floats(box: Bounds, display: Bounds) -> bool:
    return (box[0] > 0 and box[1] > 0) or area(box) < _FULL_SCREEN * area(display)


def _blocks_input(upper: Node, lower: Node, display: Bounds) -> bool:
    """Whether the upper window takes all input, as a dialog does and a tooltip or a snackbar does not."""
    if not overlaps(upper.bounds, lower.bounds):
        return False
    nodes = list(upper.walk())
    has_words = any(node.text or node.description for node in nodes)
    if not has_words or (upper.bounds[3] - upper.bounds[1]) * 8 < display[3]:
        return False
    reach = display[3] // 40
    is_centred = abs(centre(upper.bounds)[0] - centre(lower.bounds)[0]) <= reach
    is_menu = any(node.widget == "list" for node in nodes)
    if not (is_centred or is_menu):
        return False
    return not any(
        node.editable and node.focused and abs(node.bounds[3] - upper.bounds[1]) <= reach for node in lower.walk()
    )


class VisibleNode(Struct, eq=False):
    """A node that is on the display."""

    node: Node
    parent: "VisibleNode | None"
    box: Bounds  # the part inside its window
    children: list["VisibleNode"] = []
    descendants: int = 0
    words: int = 0  # nodes with wording, itself and all below
    controls: int = 0  # nodes below it that take touches
    point: Point | None = None  # None when it is wholly covered


def takes_touches(node: Node) -> bool:
    return node.clickable or node.long_clickable or node.editable


def expose(window: Node, obstacles: Sequence[Bounds]) -> tuple[list[VisibleNode], bool]:
    """The window's nodes in document order, and whether a drawer or a sheet has taken the window over."""
    nodes = _on_display(window)
    for shown in reversed(nodes):
        node = shown.node
        shown.words += bool(node.text or node.description or node.label) and node.purpose != "label"
        if shown.parent:
            shown.parent.descendants += shown.descendants + 1
            shown.parent.words += shown.words
            shown.parent.controls += shown.controls + takes_touches(node)
    if not window.exposure:
        return nodes, _place_points(nodes[0], obstacles)
    covered = {shown for shown in nodes if shown.node.exposure == "covered"}
    for shown in reversed(nodes):  # a group is covered when all its parts are
        if not shown.node.exposure and shown.children and covered.issuperset(shown.children):
            covered.add(shown)
        shown.point = None if shown in covered else shown.node.point or centre(shown.box)
    return nodes, False


def _on_display(window: Node) -> list[VisibleNode]:
    nodes = []
    pending: list[tuple[Node, VisibleNode | None, Bounds]] = [(window, None, window.bounds)]
    while pending:
        node, parent, frame = pending.pop()
        box = node.bounds if window.exposure else intersection(node.bounds, frame)
        # Children are judged on their own: a wrapper with no area can hold real content.
        if node.visible and area(box):
            shown = VisibleNode(node, parent, box)
            nodes.append(shown)
            if parent:
                parent.children.append(shown)
            parent = shown
            frame = box if node.widget == "web_view" else frame  # which also reports what lies beyond its edges
        pending.extend((child, parent, frame) for child in reversed(node.children))
    return nodes


def _place_points(root: VisibleNode, obstacles: Sequence[Bounds]) -> bool:
    """Give each node its point, from the topmost down. Returns whether a drawer or sheet has taken over."""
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


def _page_over_another(drawn: Sequence[VisibleNode], turn: int) -> Bounds | None:
    """The part of a lower page that this one covers. Where their words overlap, it must be opaque."""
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


def _drawing_order(root: VisibleNode) -> list[VisibleNode]:
    drawn, pending = [], [root]
    while pending:
        shown = pending.pop()
        drawn.append(shown)
        pending.extend(reversed(_bottom_to_top(shown)))
    return drawn


def _bottom_to_top(parent: VisibleNode) -> list[VisibleNode]:
    if parent.node.widget == "drawer_layout":  # drawers lie on the content, whatever order the dump gives
        return sorted(parent.children, key=lambda child: (-area(child.box), child.node.drawing_order))
    return sorted(parent.children, key=lambda child: child.node.drawing_order)


def _is_open_drawer(shown: VisibleNode) -> bool:
    layout = shown.parent
    if not (layout and layout.node.widget == "drawer_layout" and len(layout.children) > 1 and shown.words):
        return False
    at_an_edge = (shown.box[0] == layout.box[0]) != (shown.box[2] == layout.box[2])
    return at_an_edge and area(shown.box) >= _PANEL * area(layout.box)


def _is_filled(shown: VisibleNode) -> bool:
    """Whether the node has content all over it, as a page does. A scrim has none, or one smaller panel."""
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
        """The box's centre, or a free part of it if another control would take that tap."""
        point = centre(box)
        if not any(holds(other, point) for other in self._bands[(point[1] - self._top) // self._band_height]):
            return point
        others = dict.fromkeys(other for band in self._across(box) for other in band)
        return centre(largest_part(box, others) or box)

    def _across(self, box: Bounds) -> list[deque[Bounds]]:
        return self._bands[(box[1] - self._top) // self._band_height : (box[3] - self._top) // self._band_height + 1]
