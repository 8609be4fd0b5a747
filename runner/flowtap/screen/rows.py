"""Lists, and the rows and cards that group a screen's content."""

from collections import Counter
from collections.abc import Sequence

from flowtap.screen.exposure import Shown
from flowtap.screen.geometry import area, same_line
from flowtap.screen.tree import Node

_MOST_WORDS_IN_A_CARD = 12
_MOST_PARTS_IN_A_LINE = 6
_EDGE_SLACK = 2  # pixels


def holds_items(node: Node) -> bool:
    """Its children are items of data, not the parts of a layout."""
    return node.widget in ("list", "grid")


def is_container(node: Node) -> bool:
    is_control = node.editable or node.widget in ("dropdown", "slider") or (node.text and not node.children)
    return not is_control and (node.scrollable or holds_items(node) or node.widget in ("scroll_view", "pager"))


def runs_sideways(node: Node) -> bool:
    """The tree does not say which way a list scrolls, but its class or the layout of its rows does."""
    if node.horizontal or node.widget == "pager":
        return True
    rows = [child.bounds for child in node.children if area(child.bounds)]
    return len(rows) > 1 and max(row[1] for row in rows) < min(row[3] for row in rows)


def edge_of(row: Node, container: Node | None) -> int | None:
    """The index, within bounds, of the side on which a row may go on beyond its list."""
    if container is None or not container.scrollable:
        return None
    box, frame = row.bounds, container.bounds
    axis = 0 if runs_sideways(container) else 1
    if box[axis + 2] >= frame[axis + 2] - _EDGE_SLACK:
        return axis + 2
    return axis if box[axis] <= frame[axis] + _EDGE_SLACK else None


def group(nodes: Sequence[Shown]) -> dict[Shown, tuple[Node | None, Node | None]]:
    """The row and the container of each node. The outermost row wins, until another list begins."""
    groups: dict[Shown, tuple[Node | None, Node | None]] = {nodes[0]: (None, None)}
    window = area(nodes[0].box)
    for parent in nodes:
        row, container = groups[parent]
        is_list = is_container(parent.node)
        if is_list:
            container = parent.node
        if not parent.children or (row and not (is_list and _is_repetitive(parent))):
            groups.update(dict.fromkeys(parent.children, (row, container)))
            continue
        shapes = Counter(map(_shape, parent.children))
        for child in parent.children:
            is_small = child.words <= _MOST_WORDS_IN_A_CARD and 2 * area(child.box) <= window
            repeats = shapes[_shape(child)] > 1
            if holds_items(parent.node) or (is_list and parent.node.widget == "lazy_list"):
                is_row = is_small or repeats
            else:
                is_row = is_small and _has_parts(child) and (_is_card(child, repeats) or _is_line(child))
            groups[child] = (child.node if is_row else None, container)
    return groups


def _is_repetitive(parent: Shown) -> bool:
    return holds_items(parent.node) or len(parent.children) > 1


def _shape(shown: Shown) -> tuple[object, ...]:
    first = shown.children[0].node if shown.children else shown.node
    return shown.node.kind, shown.node.id, first.kind, first.id, shown.controls > 0


def _has_parts(shown: Shown) -> bool:
    return shown.words > 0 and shown.words + shown.controls > 1 and bool(shown.children)


def _is_card(shown: Shown, repeats: bool) -> bool:
    """A table of labels and values is no card: each of its lines is a row."""
    is_table = not shown.controls and sum(map(_is_line, shown.children)) > 1
    looks_so = repeats or shown.node.widget == "card"
    return shown.node.clickable or (looks_so and not is_table)


def _is_line(shown: Shown) -> bool:
    parts = [child for child in shown.children if child.words or child.controls or child.node.clickable]
    return 1 < len(parts) <= _MOST_PARTS_IN_A_LINE and all(same_line(parts[0].box, part.box) for part in parts[1:])
