"""Ready-made widgets, with the classes and the nesting that Android's own have. Keywords go to Widget."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from flowtap.virtual.ui.field import Field
from flowtap.virtual.ui.widget import ACCENT, BACKDROP, FILL, INK, LINE, MUTED, PAPER, TINT, Handler, Scroll, Widget

RECYCLER = "androidx.recyclerview.widget.RecyclerView"
Child = Widget | None  # None is left out, for content that shows only sometimes


def _widget(class_name: str, children: Iterable[Child], given: dict[str, Any], **defaults: Any) -> Widget:
    return Widget(**{"class_name": class_name, "children": [child for child in children if child], **defaults, **given})


def column(*children: Child, **given: Any) -> Widget:
    return _widget("android.widget.LinearLayout", children, given, axis="column", width=FILL)


def row(*children: Child, **given: Any) -> Widget:
    return _widget("android.widget.LinearLayout", children, given, axis="row", width=FILL, align="center")


def stack(*children: Child, **given: Any) -> Widget:
    return _widget("android.widget.FrameLayout", children, given, width=FILL, height=FILL)


def card(*children: Child, **given: Any) -> Widget:
    look = {"fill": PAPER, "radius": 16, "pad": (16, 14), "gap": 8}
    return _widget("androidx.cardview.widget.CardView", children, given, axis="column", width=FILL, **look)


def scroller(scroll: Scroll, *children: Child, **given: Any) -> Widget:
    content = column(*children, pad=(16, 12), gap=12)
    return _widget("android.widget.ScrollView", [content], given, axis="column", width=FILL, weight=1, scroll=scroll)


def recycler(scroll: Scroll, rows: Iterable[Child], **given: Any) -> Widget:
    return _widget(RECYCLER, rows, given, axis="column", width=FILL, weight=1, scroll=scroll)


def carousel(scroll: Scroll, items: Iterable[Child], **given: Any) -> Widget:
    return _widget(RECYCLER, items, given, axis="row", width=FILL, gap=8, scroll=scroll)


def lazy(height: float, build: Callable[[], Widget]) -> Widget:
    return Widget(width=FILL, height=height, build=build)


def spacer() -> Widget:
    return Widget(weight=1)


def text(words: str, **given: Any) -> Widget:
    return _widget("android.widget.TextView", (), given, text=words)


def heading(words: str, **given: Any) -> Widget:
    return text(words, **{"size": 19, "bold": True, **given})


def note(words: str, **given: Any) -> Widget:
    return text(words, **{"size": 13, "color": MUTED, **given})


def icon(name: str, side: float = 24, **given: Any) -> Widget:
    return _widget("android.widget.ImageView", (), given, icon=name, width=side, height=side)


def icon_button(name: str, desc: str, on_tap: Handler, **given: Any) -> Widget:
    look = {"width": 48, "height": 48, "pad": (12, 12)}
    return _widget("android.widget.ImageButton", (), given, icon=name, desc=desc, on_tap=on_tap, **look)


def button(label: str, on_tap: Handler, **given: Any) -> Widget:
    look = {"width": FILL, "height": 48, "pad": (16, 0), "radius": 24, "fill": ACCENT, "color": PAPER, "bold": True}
    return _widget("android.widget.Button", (), given, text=label, on_tap=on_tap, align="center", **look)


def link(label: str, on_tap: Handler, **given: Any) -> Widget:
    return button(label, on_tap, **{"width": None, "height": 44, "fill": None, "color": ACCENT, **given})


def chip(label: str, on_tap: Handler, **given: Any) -> Widget:
    look = {"fill": ACCENT, "color": PAPER} if given.get("selected") else {"fill": TINT}
    return link(label, on_tap, **{"height": 36, "radius": 18, "size": 14, "bold": False, **look, **given})


def edit(field: Field, **given: Any) -> Widget:
    look = {"width": FILL, "height": 52, "pad": (16, 0), "radius": 12, "fill": PAPER, "border": LINE, "size": 16}
    return _widget("android.widget.EditText", (), given, field=field, **look)


def switch(on: bool, **given: Any) -> Widget:
    return _widget("android.widget.Switch", (), given, icon="switch", checked=on, width=52, height=32)


def checkbox(label: str, on: bool, on_tap: Handler, **given: Any) -> Widget:
    look = {"icon": "checkbox", "width": FILL, "height": 44, "pad": (36, 0)}
    return _widget("android.widget.CheckBox", (), given, text=label, checked=on, on_tap=on_tap, **look)


def radio(label: str, on: bool, on_tap: Handler, **given: Any) -> Widget:
    return checkbox(label, on, on_tap, class_name="android.widget.RadioButton", icon="radio", **given)


def slider(level: float, on_slide: Callable[[float], object], **given: Any) -> Widget:
    look = {"icon": "slider", "width": FILL, "height": 40}
    return _widget("android.widget.SeekBar", (), given, level=level, on_slide=on_slide, **look)


def spinner(now: float) -> Widget:
    return icon("spinner", 48, class_name="android.widget.ProgressBar", id="progress", level=now % 1)


def pair(label: str, value: str, value_id: str = "", **look: Any) -> Widget:
    return row(text(label, weight=1, **look), text(value, id=value_id, **look))


def list_item(title: str, summary: str = "", *, lead: Child = None, trail: Child = None, **given: Any) -> Widget:
    """A preference row: the row takes the tap, and its words and its switch are passive children."""
    words = column(
        text(title, id="android:id/title", size=17),
        note(summary, id="android:id/summary") if summary else None,
        class_name="android.widget.RelativeLayout",
        weight=1,
    )
    return row(
        lead and row(lead, id="icon_frame", width=None),
        words,
        trail and row(trail, id="android:id/widget_frame", width=None),
        **{"pad": (20, 14), "gap": 16, **given},
    )


def toolbar(title: str, back: Handler | None, *actions: Child) -> Widget:
    up = icon_button("back", "Navigate up", back) if back else Widget(width=12)
    bar = row(up, text(title, size=21, bold=True), spacer(), *actions, height=56, pad=(4, 0))
    bar.class_name, bar.id = "android.view.ViewGroup", "toolbar"
    return column(bar, id="app_bar", fill=PAPER)


def scaffold(*children: Child, **given: Any) -> Widget:
    return column(*children, **{"class_name": "android.view.ViewGroup", "height": FILL, "fill": BACKDROP, **given})


def empty_state(picture: str, title: str, advice: str, action: Child = None) -> Widget:
    words = heading(title, id="empty_title"), note(advice, id="empty_message", align="center")
    art = icon(picture, 96, fill=TINT, color=ACCENT, radius=48, pad=(24, 24))
    return column(art, *words, action, id="empty_view", weight=1, pad=(32, 72), gap=12, align="center")


def alert(title: str, message: str, *buttons: Widget) -> Widget:
    return column(
        column(heading(title, id="android:id/alertTitle"), id="android:id/topPanel"),
        column(text(message, id="android:id/message", color=INK), id="android:id/contentPanel"),
        row(spacer(), *buttons, id="android:id/buttonPanel"),
        id="android:id/parentPanel",
        pad=(24, 20),
        gap=14,
    )


def sheet(dismiss: Handler, *children: Child) -> Widget:
    """A bottom sheet. It shares its page's window, so what it covers stays in the tree."""
    scrim = Widget(id="touch_outside", width=FILL, height=FILL, icon="scrim", on_tap=dismiss)
    panel = card(*children, id="design_bottom_sheet", class_name="android.widget.FrameLayout", at=(0, 1), pad=(24, 20))
    return stack(scrim, panel, id="coordinator")
