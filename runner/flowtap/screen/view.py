"""What a model is shown of a screen."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ViewOptions:
    max_elements: int | None = None
    max_depth: int | None = None
    only_clickable: bool = False
    filter_empty_text: bool = False
    simplified_format: bool = True
    token_budget: int | None = 400
