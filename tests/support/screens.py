"""Small screens for tests. Nodes with no `bounds` are laid out for you: stacked, or side by side in a `row`.

screen(text("Shop"), scrolling(row(text("Lamp"), text("$20"), button("Add", id="add"))), button("Cart"))
"""

from dataclasses import replace

from flowtap.device.android.parser import with_roles
from flowtap.screen import Screen
from flowtap.screen.tree import Node

WIDTH, HEIGHT = 1080, 2400
PACKAGE = "com.example.app"
_LINE = 120
_UNPLACED = (0, 0, 0, 0)
_ROW = "android.widget.TableRow"


def node(kind, *children, bounds=_UNPLACED, **fields):
    return Node(bounds, kind if "." in kind else f"android.widget.{kind}", children=children, **fields)


def text(words, **fields):
    return node("TextView", text=words, **fields)


def button(label="", **fields):
    return node("Button", text=label, clickable=True, **fields)


def icon(description="", **fields):
    return node("ImageButton", description=description, clickable=True, **fields)


def field(hint="", value="", **fields):
    """Like Android, it reports its hint as its text while it is empty."""
    return node("EditText", text=value or hint, hint=hint, editable=True, clickable=True, **fields)


def switch(label="", checked=False, **fields):
    return node("Switch", text=label, checkable=True, checked=checked, clickable=True, **fields)


def checkbox(label="", checked=False, **fields):
    return node("CheckBox", text=label, checkable=True, checked=checked, clickable=True, **fields)


def spinner(**fields):
    return node("ProgressBar", **fields)


def surface(bounds=(0, 0, WIDTH, HEIGHT), **fields):
    return node("android.view.SurfaceView", bounds=bounds, **fields)


def group(*children, **fields):
    return node("LinearLayout", *children, **fields)


def row(*children, **fields):
    return node(_ROW, *children, **fields)


def scrolling(*rows, scrollable=True, **fields):
    """A list. Pass `scrollable=False` for one whose rows all fit."""
    return node("androidx.recyclerview.widget.RecyclerView", *rows, scrollable=scrollable, **fields)


def window(*children, bounds=(0, 0, WIDTH, HEIGHT), package=PACKAGE):
    return with_roles(_placed(node("FrameLayout", *children), bounds, package))


def dialog(*children, package=PACKAGE):
    return window(*children, bounds=(90, 800, WIDTH - 90, 1600), package=package)


def keyboard(top=1500):
    return window(button("q"), bounds=(0, top, WIDTH, HEIGHT), package="com.example.inputmethod")


def status_bar(clock="9:41"):
    return window(text(clock, id="clock"), bounds=(0, 0, WIDTH, 60), package="com.android.systemui")


def screen(*children, over=(), package=PACKAGE):
    """One app window, with other windows `over` it: `over=[dialog(...), keyboard()]`."""
    return Screen([window(*children, package=package), *over])


def _height(item):
    if item.bounds != _UNPLACED:
        return 0
    heights = [_height(child) for child in item.children]
    return max(_LINE, max(heights, default=0) if item.kind == _ROW else sum(heights))


def _placed(item, bounds, package):
    left, top, right, bottom = bounds = bounds if item.bounds == _UNPLACED else item.bounds
    children = []
    for index, child in enumerate(item.children):
        if item.kind == _ROW:
            width = (right - left) // len(item.children)
            slot = (left + index * width, top, left + (index + 1) * width, bottom)
        else:
            slot = (left, top, right, top + _height(child))
            top = slot[3]
        children.append(_placed(child, slot, package))
    return replace(item, bounds=bounds, package=item.package or package, children=tuple(children))
