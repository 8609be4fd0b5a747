"""What kind of thing a node is to the person who sees it."""

from typing import cast

from flowtap.screen.exposure import Shown, takes_touches
from flowtap.screen.geometry import area, same_line
from flowtap.screen.rows import is_container
from flowtap.screen.tree import TOGGLES, Role

_SMALLEST_SURFACE = 0.1  # of the window
_SMALLEST_CANVAS = 0.4


def control_role(shown: Shown, is_tab: bool) -> Role | None:
    node = shown.node
    if node.editable:
        return "field"
    if node.widget == "slider":
        return "slider"
    if is_tab:
        return "tab"
    if node.purpose == "menu_entry" and not node.clickable:  # there, "checked" only marks the current page
        return None
    if node.widget in TOGGLES or node.checkable:
        return cast(Role, node.widget) if node.widget in TOGGLES else "checkbox"
    if is_container(node):
        return None
    is_item = shown.parent and shown.parent.node.rows_clickable and not shown.controls
    return "button" if takes_touches(node) or (is_item and shown.words) else None


def tabs_among(siblings: list[Shown]) -> list[Shown]:
    """Controls side by side of which one is selected. That one may be marked as not clickable."""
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
    if any(child.widget == "ocr_text" for child in node.children):
        return True
    if node.widget == "web_view":
        is_empty = shown.words <= bool(node.text or node.description) and not shown.controls
        return is_empty and share >= _SMALLEST_SURFACE
    return node.widget == "surface" and share >= _SMALLEST_SURFACE


def may_be_canvas(shown: Shown, window_area: int) -> bool:
    """A custom view is reported as a bare View, and so is a background: only what lies on it tells them apart."""
    is_bare = shown.node.widget == "custom_view"
    return is_bare and not shown.children and not shown.node.text and area(shown.box) >= _SMALLEST_CANVAS * window_area
