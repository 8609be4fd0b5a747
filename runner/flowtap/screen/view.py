"""What a model is shown of a screen."""

from dataclasses import dataclass

from flowtap.screen.tree import Element


@dataclass(frozen=True)
class ViewOptions:
    max_elements: int | None = None
    max_depth: int | None = None
    only_clickable: bool = False
    filter_empty_text: bool = False
    simplified_format: bool = True
    token_budget: int | None = 700


@dataclass(frozen=True)
class View:
    text: str
    elements: tuple[Element, ...]  # in the order of their numbers, which start at 1
    complete: bool  # nothing was left out or shortened

    def element(self, number: int) -> Element | None:
        return self.elements[number - 1] if 1 <= number <= len(self.elements) else None
