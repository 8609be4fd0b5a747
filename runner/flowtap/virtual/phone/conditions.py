"""What apps can find out about the phone and its surroundings, and the notification shade."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from flowtap.virtual.ui.kit import column, note, stack, text
from flowtap.virtual.ui.widget import FILL, PAPER, TINT, Widget


class Notification(NamedTuple):
    package: str
    title: str
    text: str


@dataclass
class Conditions:
    airplane_mode: bool = False
    wifi: bool = True  # it stays on in airplane mode, as on a phone that has been told to keep it
    night_mode: str = "no"
    font_scale: float = 1.0
    app_locales: dict[str, str] = field(default_factory=dict)
    location_enabled: bool = True
    test_providers: dict[str, tuple[float, float] | None] = field(default_factory=dict)
    shade_open: bool = False
    notifications: list[Notification] = field(default_factory=list)

    def notify(self, package: str, title: str, words: str) -> None:
        self.notifications.append(Notification(package, title, words))

    @property
    def online(self) -> bool:
        return self.wifi or not self.airplane_mode

    @property
    def location(self) -> tuple[float, float] | None:
        return self.test_providers.get("gps") if self.location_enabled else None


def shade(notifications: Sequence[Notification], open_one: Callable[[Notification], None]) -> Widget:
    def card(each: Notification) -> Widget:
        words = text(each.title, id="android:id/title", bold=True), note(each.text, id="android:id/text")
        on_tap = partial(open_one, each)
        return column(*words, id="expandableNotificationRow", on_tap=on_tap, fill=PAPER, pad=(16, 16), radius=20)

    rows = [*map(card, notifications)] or [note("No notifications", id="no_notifications")]
    cards = column(*rows, id="notification_stack_scroller", height=FILL, pad=(16, 64), gap=8)
    return stack(cards, id="notification_panel", fill=TINT)
