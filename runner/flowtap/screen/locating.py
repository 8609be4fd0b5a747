"""Finds the element that plain words name, with no model."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from flowtap.screen.tree import Element

if TYPE_CHECKING:
    from flowtap.screen import Screen


def locate(screen: "Screen", instruction: str) -> Element | None:
    return named(screen, re.sub(r"^tap ", "", instruction))


def named(
    screen: "Screen", description: str, *, editable: bool = False, fill: Callable[[str], str] = str
) -> Element | None:
    found = [e for e in screen.elements if e.label == fill(description.strip('"')) and editable <= (e.role == "field")]
    return found[0] if len(found) == 1 else None
