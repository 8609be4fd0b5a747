"""What kind of thing a node is to the person who sees it."""

from flowtap.screen.exposure import Shown, takes_touches
from flowtap.screen.geometry import area, same_line
from flowtap.screen.rows import is_container
from flowtap.screen.tree import Node, Role

READ_FROM_PIXELS = "flowtap.OcrText"  # the kind of the nodes that `Screen.with_texts` adds
TOGGLES = ("switch", "checkbox", "radio")

_SURFACES = ("SurfaceView", "TextureView", "VideoView", "UnityPlayer", "Canvas", "XComponent")
_WEB_VIEWS = ("WebView", "Web")
_MENU_ENTRY = "design_menu_item_text"  # in Material's drawer, "checked" only marks the current page
_SMALLEST_SURFACE = 0.1  # of the window
_SMALLEST_CANVAS = 0.4


def control_role(shown: Shown, is_tab: bool) -> Role | None:
    node = shown.node
    if node.editable:
        return "field"
    if node.kind.endswith(("SeekBar", "RatingBar", "Slider")):
        return "slider"
    if is_tab:
        return "tab"
    if node.id == _MENU_ENTRY and not node.clickable:
        return None
    if node.checkable or node.kind.endswith(("Switch", "CheckBox", "RadioButton", "Toggle", "Checkbox", "Radio")):
        return "switch" if "Switch" in node.kind or "Toggle" in node.kind else _choice_role(node)
    if is_container(node):
        return None
    # A ListView takes its rows' taps itself, so they are seldom marked clickable.
    is_item = shown.parent and shown.parent.node.kind.endswith(("ListView", "GridView")) and not shown.controls
    return "button" if takes_touches(node) or (is_item and shown.words) else None


def _choice_role(node: Node) -> Role:
    return "radio" if "Radio" in node.kind else "checkbox"


def tabs_among(siblings: list[Shown]) -> list[Shown]:
    """Controls side by side of which one is selected. Android marks that one as not clickable."""
    selected = [shown for shown in siblings if shown.node.selected]
    if len(selected) != 1:
        return []
    current = selected[0]
    others = [s for s in siblings if s is not current and s.node.clickable and s.node.kind == current.node.kind]
    is_bar = others and all(same_line(current.box, other.box) for other in others) and not current.controls
    return [current, *others] if is_bar else []


def is_surface(shown: Shown, window_area: int) -> bool:
    """It draws content that the tree does not describe."""
    node, share = shown.node, area(shown.box) / window_area
    if any(child.kind == READ_FROM_PIXELS for child in node.children):
        return True
    if node.kind.endswith(_WEB_VIEWS):
        is_empty = shown.words <= bool(node.text or node.description) and not shown.controls
        return is_empty and share >= _SMALLEST_SURFACE
    return node.kind.endswith(_SURFACES) and share >= _SMALLEST_SURFACE


def may_be_canvas(shown: Shown, window_area: int) -> bool:
    """A custom view is reported as a bare View, and so is a background: only what lies on it tells them apart."""
    is_bare = shown.node.kind.endswith("View") and not shown.node.kind.startswith(("android.widget", "androidx"))
    return is_bare and not shown.children and not shown.node.text and area(shown.box) >= _SMALLEST_CANVAS * window_area
