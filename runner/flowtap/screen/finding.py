"""Finding a recorded element again."""

from dataclasses import dataclass

from flowtap.screen.naming import name_of
from flowtap.screen.tree import Element


@dataclass(frozen=True)
class Candidate:
    element: Element
    close: bool

    def __str__(self) -> str:
        return name_of(self.element)
