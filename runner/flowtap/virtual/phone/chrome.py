"""What Android draws around an app: its decor, the system bars, the keyboard and the lock screen."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from flowtap.virtual.ui.kit import column, icon, icon_button, note, row, spacer, stack, text
from flowtap.virtual.ui.widget import ACCENT, FILL, INK, MUTED, PAPER, Handler, Widget

SYSTEM_UI = "com.android.systemui"
KEYBOARD = "com.android.inputmethod.latin"
STATUS_BAR_HEIGHT = 28
NAVIGATION_BAR_HEIGHT = 48
_TIME = "9:30"


def decor(content: Widget) -> Widget:
    inner = stack(column(stack(content, id="android:id/content"), id="action_bar_root", height=FILL), weight=1)
    return stack(
        column(
            Widget(id="android:id/statusBarBackground", width=FILL, height=STATUS_BAR_HEIGHT),
            inner,
            Widget(id="android:id/navigationBarBackground", width=FILL, height=NAVIGATION_BAR_HEIGHT),
            height=FILL,
        ),
        fill=PAPER,
    )


def dialog_decor(content: Widget) -> Widget:
    return stack(stack(stack(content, id="android:id/content")), fill=PAPER, radius=26)


def splash(picture: str, color: str) -> Widget:
    logo = icon(picture, 112, fill=color, color=PAPER, radius=56, pad=(28, 28), at=(0.5, 0.5))
    return stack(logo, opaque=True)


def status_bar() -> Widget:
    clock = text(_TIME, id="clock", desc=f"{_TIME} AM", size=13, bold=True)
    icons = row(
        icon("wifi", 16, id="wifi_signal", desc="Wifi signal full."),
        icon("battery", 18, id="battery", desc="Battery 100 percent."),
        id="system_icons",
        width=None,
        gap=6,
    )
    contents = row(clock, spacer(), icons, id="status_bar_contents", height=FILL, pad=(20, 0))
    return stack(stack(contents, id="status_bar"), fill=PAPER)


def navigation_bar(back: Handler, home: Handler) -> Widget:
    keys = (
        ("back", "Back", "back", back),
        ("circle", "Home", "home", home),
        ("square", "Overview", "recent_apps", home),
    )
    buttons = [
        icon_button(picture, desc, press, id=name, class_name="android.widget.ImageView", weight=1, color=MUTED)
        for picture, desc, name, press in keys
    ]
    return stack(row(*buttons, id="nav_buttons", pad=(40, 0)), id="navigation_bar_frame", fill=PAPER)


def keyboard(type_text: Callable[[str], object], delete: Handler) -> Widget:
    def key(desc: str, press: Handler, face: Widget, weight: float = 1, fill: str = PAPER) -> Widget:
        face.at = (0.5, 0.5)
        return stack(face, desc=desc, on_tap=press, weight=weight, fill=fill, radius=8, opaque=True)

    def letters(characters: str) -> list[Widget]:
        return [key(char, partial(type_text, char), text(char, size=20)) for char in characters]

    space = key("Space", partial(type_text, " "), note("English"), 5)
    enter = key("Enter", partial(type_text, "\n"), icon("check", color=PAPER), 2, ACCENT)
    rows = (
        letters("qwertyuiop"),
        letters("asdfghjkl"),
        [*letters("zxcvbnm"), key("Delete", delete, icon("back"), 1.5)],
        [*letters("@,"), space, *letters("."), enter],
    )
    keys = column(*(row(*keys, weight=1, gap=5) for keys in rows), id="keyboard_view", height=FILL, pad=(6, 10), gap=9)
    return stack(stack(keys, id="android:id/inputArea"), fill="#e6e8f0")


def lock_screen(unlock: Handler) -> Widget:
    return stack(
        text(_TIME, id="clock_view", size=72, color=PAPER, at=(0.5, 0.25)),
        text("Swipe up to unlock", id="keyguard_indication_text", color=PAPER, at=(0.5, 0.88)),
        id="notification_panel",
        fill=INK,
        on_swipe=lambda direction: direction == "up" and unlock(),
    )


def toast(words: str) -> Widget:
    return stack(text(words, fill="#30323f", color=PAPER, radius=22, pad=(20, 12), size=14, at=(0.5, 0.86)))
