"""What a test is evaluated on, and what comes of it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from flowtap.screen.tree import Element

if TYPE_CHECKING:
    from flowtap.screen import Screen


@dataclass(frozen=True)
class Scene:
    screen: "Screen"
    before: "Screen | None" = None  # ahead of the last action
    messages: tuple[str, ...] = ()  # toasts and brief texts since then


@dataclass(frozen=True)
class Finding:
    truth: bool | None  # None is "could not tell"
    expected: str
    seen: str
    evidence: tuple[Element, ...] = ()
    unseen_branch: bool = False  # unsure for one reason alone: an alternative of the claim has no test yet
